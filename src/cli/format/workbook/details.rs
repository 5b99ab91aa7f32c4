//! What a sheet says beside its values: what is hidden or merged, and how numbers are shown.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::number_format::NumberFormat;
use crate::cli::format::contents::Markup;

/// What is charged for an entry in one of the collections of [`Details`].
pub(super) const DETAIL_BYTES: u64 = 32;

/// Where a cell is, counted from 0. Places sort in reading order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub row: u32,
    pub column: u32,
}

impl From<(u32, u32)> for Place {
    /// From calamine's row and column.
    fn from((row, column): (u32, u32)) -> Self {
        Self { row, column }
    }
}

/// A rectangle of cells, by its top left and bottom right.
#[derive(Debug, Clone, Copy)]
pub(super) struct Area {
    pub first: Place,
    pub last: Place,
}

#[derive(Default)]
pub(super) struct Details {
    pub markup: Markup,
    pub merged: Vec<Area>,
    /// The formulas with no saved result.
    pub uncalculated: Vec<Place>,
    /// Empty for an .xlsx, since calamine gives its formats.
    pub formats: BTreeMap<Place, Rc<NumberFormat>>,
}

impl Details {
    pub fn format_at(&self, place: Place) -> Option<&NumberFormat> {
        self.formats.get(&place).map(Rc::as_ref)
    }
}
