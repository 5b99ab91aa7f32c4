//! What the first rows of a table show: its delimiter, its header, its columns and the style of
//! their numbers. These are pure functions, which give an answer or a question.

mod columns;
pub(super) mod delimiter;
mod digits;
pub(super) mod header;
pub(super) mod labels;
mod number;
mod row;
mod style;
pub(super) mod sums;
pub(super) mod words;

pub(super) use self::columns::{Column, Columns};
pub(super) use self::number::{Evidence, Written, is_currency};
pub(super) use self::row::{Cell, Content, Row, trim, trim_bytes};
pub(super) use self::style::{Problem, Style};
