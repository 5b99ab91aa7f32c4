//! From a position in a request back to a line of the table.

use super::Origin;

pub(crate) struct Places {
    pub origin: Origin,
    /// The line of each person's first row.
    pub lines: Vec<u64>,
}
