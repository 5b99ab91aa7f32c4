//! Spreads the work on a table over several threads, and keeps the results in the order of the file.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::budget::Workers;
use crate::budget::workers::cores;
use crate::cli::format::{Batch, Chunk, Chunks, Wanted};
use crate::cli::message::{Code, Failure, Message, Outcome};

const MAX_THREADS: usize = 8;

/// How far the threads may run ahead of the caller: in chunks, and in batches of one chunk.
const CHUNKS_AHEAD: usize = 12;
const BATCHES_AHEAD: usize = 16;

/// Calls `update` with each item's index and the item.
pub(super) fn update_each<T: Send>(items: &mut [T], update: impl Fn(usize, &mut T) + Sync) {
    Workers::on_every_core().update_each(items, update).expect("nothing cancels these workers");
}

/// The value at each index below `count`.
pub(super) fn tabulate<T: Clone + Default + Send>(
    count: usize,
    value: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    Workers::on_every_core().tabulate(count, value).expect("nothing cancels these workers")
}

/// Each chunk's results come on a channel of their own, which `None` ends. A thread queues that
/// channel under the same lock as it takes the chunk, so the queue is in the order of the file.
struct Feed<T> {
    chunks: Chunks,
    queue: SyncSender<Receiver<Option<Outcome<T>>>>,
}

/// `columns` are those that `map` looks at, if not all. The threads end once the caller stops.
pub(super) fn map_batches<T: Send + 'static>(
    chunks: Chunks,
    columns: Option<Vec<usize>>,
    map: impl Fn(&Batch) -> Outcome<T> + Send + Sync + 'static,
) -> Outcome<impl Iterator<Item = Outcome<T>>> {
    let (queue, channels) = mpsc::sync_channel(CHUNKS_AHEAD);
    let shared = Arc::new((Mutex::new(Feed { chunks, queue }), columns, map));
    for _ in 0..cores().min(MAX_THREADS) {
        let shared = Arc::clone(&shared);
        let work = move || {
            let (feed, columns, map) = &*shared;
            let wanted = columns.as_deref().map_or(Wanted::All, Wanted::Columns);
            while let Some((chunk, results)) = take_chunk(feed) {
                decode(chunk, wanted, map, &results);
            }
        };
        thread::Builder::new().spawn(work).map_err(|error| failed(&error.to_string()))?;
    }
    // A channel that closes before its end belongs to a thread that panicked.
    let results = |channel: Receiver<_>| {
        std::iter::from_fn(move || {
            channel.recv().unwrap_or_else(|_| Some(Err(failed("it stopped"))))
        })
    };
    Ok(channels.into_iter().flat_map(results))
}

type Results<T> = SyncSender<Option<Outcome<T>>>;
type NextChunk = Outcome<Box<dyn Chunk>>;

/// Gives nothing once the file or the caller has ended.
fn take_chunk<T>(feed: &Mutex<Feed<T>>) -> Option<(NextChunk, Results<T>)> {
    let mut feed = feed.lock().ok()?;
    let chunk = feed.chunks.next()?;
    let (sender, receiver) = mpsc::sync_channel(BATCHES_AHEAD);
    feed.queue.send(receiver).ok()?;
    Some((chunk, sender))
}

fn decode<T>(
    chunk: NextChunk,
    wanted: Wanted,
    map: impl Fn(&Batch) -> Outcome<T>,
    results: &Results<T>,
) {
    let mut send = |batch: &Batch| match results.send(Some(map(batch))) {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    };
    let decoded = chunk.and_then(|chunk| chunk.decode(wanted, &mut send));
    // The caller may have stopped, and then wants no more. It stops at an error in any case.
    let _ = results.send(decoded.err().map(Err));
}

fn failed(cause: &str) -> Failure {
    Failure::other(Message::error(Code::CannotRead, format!("a thread could not read: {cause}")))
}
