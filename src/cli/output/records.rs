//! CSV that a spreadsheet can open without running anything.

use std::io::{self, Write};

use crate::cli::text::printable;

/// A column's title, and its field for a row's index.
type Field<'a> = (&'static str, Box<dyn Fn(usize) -> String + 'a>);

pub(in crate::cli) struct Records<'a> {
    rows: usize,
    fields: Vec<Field<'a>>,
}

impl<'a> Records<'a> {
    pub(super) fn new(rows: usize) -> Self {
        Self { rows, fields: Vec::new() }
    }

    /// A column of users' text. What would be taken for a formula gets an apostrophe before it.
    pub(super) fn text<T: AsRef<str>>(
        &mut self,
        title: &'static str,
        field: impl Fn(usize) -> T + 'a,
    ) {
        self.plain(title, move |row| {
            let text = printable(field(row).as_ref()).into_owned();
            let is_formula =
                text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            if is_formula { format!("'{text}") } else { text }
        });
    }

    /// A column of numbers, or of our own words.
    pub(super) fn plain<T: ToString>(
        &mut self,
        title: &'static str,
        field: impl Fn(usize) -> T + 'a,
    ) {
        self.fields.push((title, Box::new(move |row| field(row).to_string())));
    }

    /// A column of doubles, each in the fewest digits that read back as it.
    pub(super) fn real(&mut self, title: &'static str, field: impl Fn(usize) -> Option<f64> + 'a) {
        self.plain(title, move |row| {
            field(row).map(|real| format!("{real:?}")).unwrap_or_default()
        });
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        // The conversion that the crate offers would hide a closed pipe.
        let cause = |error: csv::Error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        };
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(self.fields.iter().map(|&(title, _)| title)).map_err(cause)?;
        for row in 0..self.rows {
            writer.write_record(self.fields.iter().map(|(_, field)| field(row))).map_err(cause)?;
        }
        writer.flush()
    }
}
