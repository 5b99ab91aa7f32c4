//! From bytes to rows, a file for each format.

pub(super) mod delimited;
pub(super) mod delimiter;
pub(super) mod workbook;
