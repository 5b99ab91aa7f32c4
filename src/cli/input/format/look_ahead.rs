//! Reads blocks of text and finds their runs on other threads, while the caller takes them in order.

use std::io;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};

use super::plain::BlockWithRuns;
use crate::budget::workers::cores;

/// Enough for the threads to go on while a batch is being counted.
const BLOCKS_AHEAD: usize = 32;
pub(super) const MOST_THREADS: usize = 8;

type BlockOrError = io::Result<BlockWithRuns>;
pub(super) type BlockStream = Box<dyn Iterator<Item = BlockOrError> + Send>;

/// Knows the plain rows of one format.
pub(super) trait RunFinder: Clone + Send + 'static {
    /// Sets the block's runs, from a position on. The last block has none, since totals stand there.
    fn find_runs(&self, block: &mut BlockWithRuns, from: usize);
}

/// Each block comes back on a channel of its own. A thread queues that channel under the same lock
/// as it reads the block, so the queue is in the order of the text whichever thread ends first.
struct Feed {
    blocks: BlockStream,
    queue: SyncSender<Receiver<BlockOrError>>,
}

/// The same blocks in the same order, each with its runs of rows that `scanner` finds.
pub(super) fn with_runs(blocks: BlockStream, scanner: &impl RunFinder) -> BlockStream {
    let (queue, channels) = mpsc::sync_channel(BLOCKS_AHEAD);
    let feed = Arc::new(Mutex::new(Feed { blocks, queue }));
    for _ in 0..cores().min(MOST_THREADS) {
        let feed = Arc::clone(&feed);
        let scanner = scanner.clone();
        let _ = std::thread::Builder::new().spawn(move || scan_blocks(&feed, &scanner));
    }

    // The feed is ours alone if no thread could be started. Then the caller does the reading.
    let unshared = Arc::into_inner(feed).and_then(|feed| feed.into_inner().ok());
    let unread = unshared.map(|feed| feed.blocks);

    let scanned = channels.into_iter().map(|channel| {
        channel.recv().unwrap_or_else(|_| Err(io::Error::other("a reading thread failed")))
    });
    Box::new(scanned.chain(unread.into_iter().flatten()))
}

fn scan_blocks(feed: &Mutex<Feed>, scanner: &impl RunFinder) {
    while let Some((mut block, channel)) = take_block(feed) {
        if let Ok(block) = &mut block {
            scanner.find_runs(block, 0);
        }
        // The caller may have stopped at an error, and then wants no more.
        let _ = channel.send(block);
    }
}

/// The next block and the channel to return it on, unless the text or the caller has ended.
fn take_block(feed: &Mutex<Feed>) -> Option<(BlockOrError, SyncSender<BlockOrError>)> {
    let mut feed = feed.lock().ok()?;
    let block = feed.blocks.next()?;
    let (sender, receiver) = mpsc::sync_channel(1);
    feed.queue.send(receiver).ok()?;
    Some((block, sender))
}
