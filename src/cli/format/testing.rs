//! Shows the rows of a format as text, for its tests.

use std::io::Cursor;
use std::ops::ControlFlow;

use super::batch::{Stored, Value};
use super::contents::{Contents, Wanted};
use super::memory::Memory;
use super::source::Source;
use crate::cli::message::Outcome;

pub(super) fn source_of(bytes: impl Into<Vec<u8>>) -> Source {
    Source::stream("test".into(), Cursor::new(bytes.into()), &Memory::default())
}

/// Each row as its line and its fields: "2: Ann|Number 5".
pub(super) fn rows_of(contents: Contents, wanted: Wanted) -> Outcome<Vec<String>> {
    let shown = |value: Value| match value {
        Value::Written(text, Stored::Text) => String::from_utf8_lossy(text).into_owned(),
        Value::Written(text, stored) => format!("{stored:?} {}", String::from_utf8_lossy(text)),
        binary => format!("{binary:?}"),
    };
    let mut rows = Vec::new();
    for chunk in contents.chunks {
        chunk?.decode(wanted, &mut |batch| {
            for row in (0..batch.rows()).map(|index| batch.row(index)) {
                let fields: Vec<_> = (0..row.width()).map(|at| shown(row.value(at))).collect();
                rows.push(format!("{}: {}", row.line(), fields.join("|")));
            }
            ControlFlow::Continue(())
        })?;
    }
    Ok(rows)
}
