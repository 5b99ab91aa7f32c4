//! Searches row groups for runs on other threads, while the caller takes them in order.

use std::ops::Range;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};

use parquet::errors::Result;

use super::file::File;
use super::guard::guarded;
use super::plain::{Batch, RowGroupSearch};
use crate::budget::workers::cores;
use crate::cli::input::format::look_ahead::MOST_THREADS;
use crate::cli::input::format::{Pattern, Run};

/// How far a thread may get into a row group that the caller has not yet reached.
const BATCHES_AHEAD: usize = 64;

/// The queue holds a row group for each thread, and this many more. The spare ones keep the threads
/// busy while the caller pauses.
const SPARE_ROW_GROUPS: usize = 4;

/// As for blocks of text, each row group has a channel of its own, and these are queued in order.
struct Feed {
    row_groups: Range<usize>,
    queue: SyncSender<Receiver<Batch>>,
}

pub(super) struct Runs {
    batches: Box<dyn Iterator<Item = Batch>>,
    batch: Batch,
}

impl Runs {
    pub fn find(file: &Arc<File>, rows: Range<u64>, pattern: &Pattern) -> Self {
        let first = file.row_groups.partition_point(|group| group.end <= rows.start);
        let row_groups = first..file.row_groups.partition_point(|group| group.start < rows.end);
        let threads = cores().min(MOST_THREADS).min(row_groups.len());
        let (queue, channels) = mpsc::sync_channel(threads + SPARE_ROW_GROUPS);
        let feed = Arc::new(Mutex::new(Feed { row_groups, queue }));
        for _ in 0..threads {
            let feed = Arc::clone(&feed);
            let file = Arc::clone(file);
            let rows = rows.clone();
            let pattern = pattern.clone();
            // With no thread there are no runs, and the careful reader takes every row.
            let _ = std::thread::Builder::new().spawn(move || {
                while let Some((row_group, channel)) = take_row_group(&feed) {
                    // The careful reader will come to any damage, and report it.
                    let _ = guarded(|| search(&file, row_group, &rows, &pattern, &channel));
                }
            });
        }
        Self { batches: Box::new(channels.into_iter().flatten()), batch: Batch::default() }
    }

    /// Takes the run that starts at this row, if there is one. Rows are asked for in order.
    pub fn take_at(&mut self, row: u64) -> Option<Run> {
        while self.batch.end <= row {
            self.batch = self.batches.next()?;
        }
        let runs = &mut self.batch.runs;
        let passed = runs.partition_point(|&(start, _)| start < row);
        runs.drain(..passed);
        if runs.front()?.0 != row {
            return None;
        }
        runs.pop_front().map(|(_, run)| run)
    }
}

/// The next row group and the channel for its batches, unless the file or the caller has ended.
fn take_row_group(feed: &Mutex<Feed>) -> Option<(usize, SyncSender<Batch>)> {
    let mut feed = feed.lock().ok()?;
    let row_group = feed.row_groups.next()?;
    let (sender, receiver) = mpsc::sync_channel(BATCHES_AHEAD);
    feed.queue.send(receiver).ok()?;
    Some((row_group, sender))
}

/// Sends the batches of those `rows` that are in a row group.
fn search(
    file: &File,
    row_group: usize,
    rows: &Range<u64>,
    pattern: &Pattern,
    channel: &SyncSender<Batch>,
) -> Result<()> {
    let group = &file.row_groups[row_group];
    let rows = rows.start.max(group.start)..rows.end.min(group.end);
    let mut search = RowGroupSearch::open(file, row_group, rows, pattern)?;
    while let Some(batch) = search.next_batch()? {
        if channel.send(batch).is_err() {
            break;
        }
    }
    Ok(())
}
