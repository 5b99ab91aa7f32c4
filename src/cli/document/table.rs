//! A table whose columns are declared once, for people and for CSV alike.

use std::borrow::Cow;
use std::rc::Rc;

use crate::cli::text::{fitted, percent, short_count, signed_percent};

/// Any wider and one long name would push the figures off the screen.
const WIDEST_TEXT: usize = 48;

pub(in crate::cli) enum Cell<'a> {
    /// Users' text, or a word of ours.
    Text(Cow<'a, str>),
    /// Users' text that is never cut short.
    Names(Cow<'a, str>),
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
            Self::Exact(text) | Self::Names(text) => fitted(&text, usize::MAX),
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
    pub key: String,
    /// The title for people, likewise.
    pub title: String,
    /// What stands above the title, where columns share one.
    pub heading: String,
    /// What stands below the last row.
    pub footer: String,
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
    /// How many times each row counts in that sum, if not once.
    pub repeats: &'a [u32],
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
            repeats: &[],
            is_marked: Box::new(|_| false),
        }
    }

    pub fn add(
        &mut self,
        key: impl Into<String>,
        title: impl Into<String>,
        cell: impl Fn(usize) -> Cell<'a> + 'a,
    ) {
        let (key, title, cell) = (key.into(), title.into(), Box::new(cell));
        self.columns.push(Column {
            key,
            title,
            heading: String::new(),
            footer: String::new(),
            cell,
        });
    }

    /// One table for CSV from several, whose labels make its last column, `key`.
    pub fn stack(key: &str, parts: Vec<(&'a str, Self)>) -> Self {
        let rows = parts
            .iter()
            .enumerate()
            .flat_map(|(part, (_, table))| (0..table.rows).map(move |row| (part, row)));
        let rows: Rc<[_]> = rows.collect();
        let (mut stack, parts) = (Self::new(rows.len(), parts[0].1.key_order), Rc::new(parts));
        for column in parts.iter().flat_map(|(_, table)| &table.columns) {
            if !column.key.is_empty() && stack.columns.iter().all(|other| other.key != column.key) {
                let (key, rows, parts) = (column.key.clone(), rows.clone(), parts.clone());
                stack.add(&column.key, "", move |row| {
                    let (part, row) = rows[row];
                    let column = parts[part].1.columns.iter().find(|column| column.key == key);
                    column.map_or(Cell::Real(None), |column| (column.cell)(row))
                });
            }
        }
        stack.add(key, "", move |row| Cell::Exact(parts[rows[row].0].0.into()));
        stack
    }

    /// The columns for people.
    pub fn titled(&self) -> impl Iterator<Item = &Column<'a>> {
        self.columns.iter().filter(|column| !column.title.is_empty())
    }

    /// Whether a column holds text and not figures.
    pub fn is_text(&self, column: &Column) -> bool {
        self.rows > 0 && matches!((column.cell)(0), Cell::Text(_) | Cell::Names(_))
    }

    /// A line with one part of each column, unless all are empty.
    pub fn margin(&self, part: for<'c> fn(&'c Column<'a>) -> &'c str) -> Option<Vec<String>> {
        let line: Vec<_> = self.titled().map(|column| fitted(part(column), WIDEST_TEXT)).collect();
        line.iter().any(|cell| !cell.is_empty()).then_some(line)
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
                if let Cell::Share(share) = (column.cell)(row) {
                    Some(share? * f64::from(*self.repeats.get(row).unwrap_or(&1)))
                } else {
                    None
                }
            };
            rows.iter().filter_map(share).reduce(|a, b| a + b).map(|sum| percent(sum, self.places))
        };
        let sums = self.titled().skip(1).map(|column| sum(column).unwrap_or_default());
        std::iter::once(format!("the other {}", rows.len())).chain(sums).collect()
    }
}
