//! What every format gives: chunks that decode to batches, and a few facts about the file.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};

use super::batch::Batch;
use crate::cli::message::{Message, Outcome};
use crate::cli::options::Delimiter;

/// As many columns as a spreadsheet has.
pub(in crate::cli) const MAX_COLUMNS: usize = 1 << 14;

/// A piece of a file that any thread can decode, as often as it likes.
pub(in crate::cli) trait Chunk: Send {
    /// Calls `visit` with each batch of rows in order, until it breaks.
    fn decode(&self, wanted: Wanted, visit: &mut Visit) -> Outcome<()>;
}

pub(in crate::cli) type Visit<'a> = dyn FnMut(&Batch) -> ControlFlow<()> + 'a;

/// Getting the next chunk should take little work, since only one thread at a time can do it.
pub(in crate::cli) type Chunks = Box<dyn Iterator<Item = Outcome<Box<dyn Chunk>>> + Send>;

/// Which cells the caller will look at.
#[derive(Clone, Copy)]
pub(in crate::cli) enum Wanted<'a> {
    /// Every column, of about this many rows at the start.
    Sample(usize),
    All,
    Columns(&'a [usize]),
}

/// An open table. A format's messages name no file, since the caller adds that.
pub(in crate::cli) struct Contents {
    pub chunks: Chunks,
    pub kind: Kind,
    pub notes: Vec<Message>,
}

pub(in crate::cli) enum Kind {
    Delimited(Delimiter),
    Sheet(Markup),
    /// JSON and Parquet, which name their columns apart from their rows.
    Records {
        names: Vec<String>,
        /// How many rows there are, if the file says.
        rows: Option<usize>,
    },
    /// One JSON object, read as the columns "name" and "value".
    Map,
}

/// What a sheet hides, and how it shows its numbers. Rows and columns count from 0, ascending.
#[derive(Debug, Clone, Default)]
pub(in crate::cli) struct Markup {
    pub rows: Vec<Range<u32>>,
    pub columns: Vec<Range<u32>>,
    /// By column, the most decimal places that its formats show, of those with a fixed count.
    pub shown_places: BTreeMap<u32, u32>,
}

impl Markup {
    pub fn has_line(&self, line: u64) -> bool {
        let next = self.rows.partition_point(|rows| u64::from(rows.end) < line);
        self.rows.get(next).is_some_and(|rows| u64::from(rows.start) < line)
    }

    pub fn has_column(&self, column: usize) -> bool {
        self.columns.iter().any(|columns| columns.contains(&(column as u32)))
    }
}
