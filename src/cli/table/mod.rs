//! Reads a table to the right answer, or to a question.
//!
//! [`open`] finds the header and the columns in a sample. [`read`] is the one loop over the batches
//! of every format: [`scan`] filters and parses them on several threads, and [`judge`] and
//! [`totals`] decide about each row that is not plainly data. [`roster`] and [`measurements`] give
//! the rows to a job.

mod across;
mod cells;
mod choose;
mod excerpt;
mod filter;
mod judge;
mod largest;
mod listing;
pub(super) mod measurements;
mod moment;
mod open;
mod origin;
mod parallel;
mod read;
mod reading;
mod roster;
mod scan;
#[cfg(test)]
mod tests;
mod totals;

pub(super) use self::across::Across;
pub(super) use self::cells::Blanks;
pub(super) use self::choose::Role;
pub(super) use self::excerpt::{all_cells, excerpt};
pub(super) use self::filter::{Test, Verdict};
pub(super) use self::open::Table;
pub(super) use self::origin::{Origin, Places, skip_lines};
pub(super) use self::reading::Reading;
pub(super) use self::roster::{Roster, name_key};
