//! Shows that a row of JSON or Parquet is no total. Only its label could make it one, and that is
//! its first cell of words.

use crate::cli::input::guess::labels::may_be_summary;

/// What one cell says, the cells being asked from the left until one settles it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    /// It is the label, and no summary's.
    Plain,
    /// The careful reader has to judge the row.
    Doubtful,
    /// It is no summary's, but a later cell may be the label.
    Unsettled,
}

impl Label {
    #[inline(always)]
    pub fn of(cell: &[u8]) -> Self {
        if may_be_summary(cell) {
            return Self::Doubtful;
        }
        // With a digit it may be a number or a date, unless it is a path.
        let is_words = cell.first().is_some_and(|&first| {
            first == b'/' || first.is_ascii_alphabetic() && !cell.iter().any(u8::is_ascii_digit)
        });
        if is_words { Self::Plain } else { Self::Unsettled }
    }
}
