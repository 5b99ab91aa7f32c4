//! What a sheet says beside its values: what is hidden or merged, and which formulas have no result.

use std::collections::BTreeSet;
use std::ops::Range;

/// Where a cell is, counted from 0. Places sort in reading order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub row: u32,
    pub column: u32,
}

impl Place {
    /// The row as messages count it, from 1.
    pub fn line(self) -> u64 {
        u64::from(self.row) + 1
    }
}

impl From<(u32, u32)> for Place {
    /// From calamine's row and column.
    fn from((row, column): (u32, u32)) -> Self {
        Self { row, column }
    }
}

/// A rectangle of cells, by its top left and bottom right.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Area {
    pub first: Place,
    pub last: Place,
}

#[derive(Debug, Default)]
pub(crate) struct Markup {
    /// Counted from 0, ascending.
    pub hidden_rows: Vec<Range<u32>>,
    pub hidden_columns: Vec<Range<u32>>,
    pub merged: Vec<Area>,
    /// The columns in which some number is shown with two decimal places.
    pub columns_with_cents: BTreeSet<u32>,
    pub(super) uncalculated: BTreeSet<Place>,
    /// In an .ods. The other kinds have them in their styles.
    pub(super) percentages: BTreeSet<Place>,
}
