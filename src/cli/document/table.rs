//! A table whose columns are declared once, for people and for CSV alike.

use std::borrow::Cow;

use crate::cli::text::{fitted, percent, short_count, signed_percent};

/// Any wider and one long name would push the figures off the screen.
const WIDEST_TEXT: usize = 48;

pub(in crate::cli) enum Cell<'a> {
    /// Users' text, or a word of ours.
    Text(Cow<'a, str>),
    /// A number that every format gives as it is written here.
    Exact(Cow<'a, str>),
    /// A whole number that may be too long to read.
    Count(&'a str),
    Share(Option<f64>),
    Deviation(Option<f64>),
    Real(Option<f64>),
}

impl Cell<'_> {
    pub fn exact(number: impl ToString) -> Self {
        Self::Exact(number.to_string().into())
    }

    /// For people, with this many decimal places in a share.
    fn show(self, places: usize) -> String {
        match self {
            Self::Text(text) => fitted(&text, WIDEST_TEXT),
            Self::Exact(number) => fitted(&number, usize::MAX),
            Self::Count(digits) => short_count(digits),
            Self::Share(Some(share)) => percent(share, places),
            Self::Deviation(Some(deviation)) => signed_percent(deviation),
            Self::Real(Some(real)) => format!("{real:.4}"),
            _ => "-".to_owned(),
        }
    }
}

pub(in crate::cli) struct Column<'a> {
    /// The title in CSV, which leaves the column out if this is empty.
    pub key: &'static str,
    /// The title for people, likewise.
    pub title: &'static str,
    pub cell: Box<dyn Fn(usize) -> Cell<'a> + 'a>,
}

pub(in crate::cli) struct Table<'a> {
    pub rows: usize,
    /// In the order for people.
    pub columns: Vec<Column<'a>>,
    /// The keys that open the CSV, in order. Any other follows them, so no column ever moves.
    pub key_order: &'static str,
    /// The decimal places of shares.
    pub places: usize,
    /// The rows to show people, and those to sum up in one more, where not all are shown.
    pub cut: Option<(Vec<usize>, Vec<usize>)>,
    /// Whether a row is to stand out.
    pub is_marked: Box<dyn Fn(usize) -> bool + 'a>,
}

impl<'a> Table<'a> {
    pub fn new(rows: usize, key_order: &'static str) -> Self {
        Self {
            rows,
            columns: Vec::new(),
            key_order,
            places: 2,
            cut: None,
            is_marked: Box::new(|_| false),
        }
    }

    pub fn add(
        &mut self,
        key: &'static str,
        title: &'static str,
        cell: impl Fn(usize) -> Cell<'a> + 'a,
    ) {
        self.columns.push(Column { key, title, cell: Box::new(cell) });
    }

    fn titled(&self) -> impl Iterator<Item = &Column<'a>> {
        self.columns.iter().filter(|column| !column.title.is_empty())
    }

    /// The titles for people, and whether each column holds text and not figures.
    pub fn titles(&self) -> impl Iterator<Item = (&str, bool)> {
        self.titled().map(|column| {
            (column.title, self.rows > 0 && matches!((column.cell)(0), Cell::Text(_)))
        })
    }

    /// The rows for people, and whether each is marked.
    pub fn lines(&self) -> impl Iterator<Item = (Vec<String>, bool)> {
        let count = self.cut.as_ref().map_or(self.rows, |(listed, _)| listed.len());
        let line = |place: usize| {
            let row = self.cut.as_ref().map_or(place, |(listed, _)| listed[place]);
            let cells = self.titled().map(|column| (column.cell)(row).show(self.places));
            (cells.collect(), (self.is_marked)(row))
        };
        (0..count).map(line).chain(self.cut.iter().map(|(_, rest)| (self.sum_up(rest), false)))
    }

    /// Of many rows together, only the shares mean something.
    fn sum_up(&self, rows: &[usize]) -> Vec<String> {
        let sum = |column: &Column| {
            let share = |&row: &usize| {
                if let Cell::Share(share) = (column.cell)(row) { share } else { None }
            };
            rows.iter().filter_map(share).reduce(|a, b| a + b).map(|sum| percent(sum, self.places))
        };
        let sums = self.titled().skip(1).map(|column| sum(column).unwrap_or_default());
        std::iter::once(format!("the other {}", rows.len())).chain(sums).collect()
    }
}
