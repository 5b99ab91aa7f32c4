//! All that the reader has to work out: the header, the columns, the style of the numbers, and
//! which rows are no data.

pub(crate) mod columns;
pub(crate) mod doubts;
pub(crate) mod header;
pub(crate) mod style;
pub(crate) mod summaries;
pub(crate) mod words;
