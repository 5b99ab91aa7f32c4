//! All that the reader has to work out: the header, the columns, the style of the numbers, and
//! which rows are no data.

pub(crate) mod columns;
mod doubts;
pub(crate) mod header;
pub(crate) mod judge;
pub(crate) mod labels;
pub(crate) mod series;
pub(crate) mod style;
pub(crate) mod summaries;
mod sums;
pub(crate) mod words;
