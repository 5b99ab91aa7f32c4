//! A table whose columns are declared once, for people and for CSV alike.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::cli::number::Number;
use crate::cli::text::{fitted, percent, printable, separated, short_count, signed_percent};

/// Any wider and one long name would push the figures off the screen.
const WIDEST_TEXT: usize = 48;

pub(in crate::cli) enum Cell<'a> {
    /// Users' text, or a word of ours.
    Text(Cow<'a, str>),
    /// Users' text that is never cut short.
    Names(Cow<'a, str>),
    /// A number that every format gives as it is written here.
    Exact(Cow<'a, str>),
    /// Likewise, and not yet written.
    Number(Number),
    /// A whole number that may be too long to read.
    Count(&'a str),
    Share(f64),
    Deviation(f64),
    Real(f64),
    /// There is no such figure.
    Absent,
}

impl Cell<'_> {
    pub fn exact(number: impl ToString) -> Self {
        Self::Exact(number.to_string().into())
    }

    pub fn share(share: Option<f64>) -> Self {
        share.map_or(Self::Absent, Self::Share)
    }

    pub fn deviation(deviation: Option<f64>) -> Self {
        deviation.map_or(Self::Absent, Self::Deviation)
    }

    /// For people, with this many decimal places in a share.
    fn show(self, places: usize, medium: Medium) -> String {
        match self {
            Self::Text(text) => medium.text(&text),
            Self::Names(text) => printable(&text).into_owned(),
            Self::Exact(number) => medium.number(&printable(&number)),
            Self::Number(number) => medium.number(&number.to_string()),
            Self::Count(digits) => medium.number(&short_count(digits)),
            Self::Share(share) => percent(share, places),
            Self::Deviation(deviation) => signed_percent(deviation),
            Self::Real(real) => format!("{real:.4}"),
            Self::Absent => "-".to_owned(),
        }
    }
}

/// Where people read a table.
#[derive(Clone, Copy)]
pub(in crate::cli) enum Medium {
    /// Long text is cut short, and numbers are written as they would be typed.
    Terminal,
    /// Long text wraps, and large numbers have separators.
    Page,
}

impl Medium {
    fn text(self, text: &str) -> String {
        match self {
            Self::Terminal => fitted(text, WIDEST_TEXT),
            Self::Page => printable(text).into_owned(),
        }
    }

    fn number(self, number: &str) -> String {
        match self {
            Self::Terminal => number.to_owned(),
            Self::Page => separated(number),
        }
    }
}

/// How a column's shares add up, for the one row that stands for those not listed.
#[derive(Clone, Copy)]
pub(in crate::cli) enum Summed {
    /// Their sum would mean nothing, as with chances.
    Never,
    /// Each is the share of one of its row's members.
    ByMember,
    /// Each is the share of its whole row.
    ByRow,
}

pub(in crate::cli) struct Column<'a> {
    /// The header in CSV, which has only the columns with one.
    pub key: Option<String>,
    /// The header for people, likewise.
    pub header: Option<String>,
    /// What stands above the header. Neighbours with the same heading share it, and stay together.
    pub heading: Option<String>,
    /// Its cell in each of the lines below the last row.
    footers: Vec<Box<dyn Fn() -> String + Send + Sync + 'a>>,
    summed: Summed,
    pub cell: Box<dyn Fn(usize) -> Cell<'a> + Send + Sync + 'a>,
}

impl<'a> Column<'a> {
    pub fn key(&mut self, key: impl Into<String>) -> &mut Self {
        self.key = Some(key.into());
        self
    }

    pub fn header(&mut self, header: impl Into<String>) -> &mut Self {
        self.header_if(true, header)
    }

    pub fn header_if(&mut self, is_shown: bool, header: impl Into<String>) -> &mut Self {
        self.header = is_shown.then(|| header.into());
        self
    }

    pub fn heading(&mut self, heading: impl Into<String>) -> &mut Self {
        self.heading = Some(heading.into());
        self
    }

    /// Adds a cell below those that it has.
    pub fn footer(&mut self, footer: impl Into<String>) -> &mut Self {
        let footer = footer.into();
        self.footer_with(move || footer.clone())
    }

    /// Likewise, for a cell that is slow to work out, and that CSV would not need.
    pub fn footer_with(&mut self, footer: impl Fn() -> String + Send + Sync + 'a) -> &mut Self {
        self.footers.push(Box::new(footer));
        self
    }

    pub fn summed(&mut self, summed: Summed) -> &mut Self {
        self.summed = summed;
        self
    }
}

/// One line of a table, as people read it.
pub(in crate::cli) struct Line {
    pub cells: Vec<String>,
    /// Whether it is to stand out.
    pub is_marked: bool,
}

pub(in crate::cli) struct Table<'a> {
    pub rows: usize,
    /// In the order for people.
    pub columns: Vec<Column<'a>>,
    /// The keys that open the CSV, in order. Any other follows them, so no column ever moves.
    pub key_order: &'static [&'static str],
    /// The decimal places of shares.
    pub places: usize,
    /// The rows to give, if not all in their own order.
    pub listed: Option<Vec<usize>>,
    /// The rows to show people as one, after those.
    pub summed_up: Vec<usize>,
    /// How many members each row has, or none for one each.
    pub headcounts: &'a [u32],
    /// Whether a row is to stand out.
    pub is_marked: Box<dyn Fn(usize) -> bool + Send + Sync + 'a>,
}

impl<'a> Table<'a> {
    pub fn new(rows: usize) -> Self {
        Self {
            rows,
            columns: Vec::new(),
            key_order: &[],
            places: 2,
            listed: None,
            summed_up: Vec::new(),
            headcounts: &[],
            is_marked: Box::new(|_| false),
        }
    }

    /// Adds a column, which appears nowhere until it is given a key or a header.
    pub fn add(&mut self, cell: impl Fn(usize) -> Cell<'a> + Send + Sync + 'a) -> &mut Column<'a> {
        self.columns.push(Column {
            key: None,
            header: None,
            heading: None,
            footers: Vec::new(),
            summed: Summed::Never,
            cell: Box::new(cell),
        });
        self.columns.last_mut().expect("one was just added")
    }

    /// Adds a column that is copied from the input. In CSV it keeps its header, unless another
    /// column has that already: then "name" becomes "name_2".
    pub fn add_kept(&mut self, header: &str, text: impl Fn(usize) -> &'a str + Send + Sync + 'a) {
        let header = if header.is_empty() { "kept" } else { header };
        let mut key = header.to_owned();
        let mut number = 1;
        while self.keyed(&key).is_some() {
            number += 1;
            key = format!("{header}_{number}");
        }
        self.add(move |row| Cell::Text(text(row).into())).key(key).header(header);
    }

    /// One table for CSV from several, whose labels make its last column, `label_key`.
    pub fn stack(label_key: &str, parts: Vec<(&'a str, Self)>) -> Self {
        let (labels, tables): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let tables = Arc::new(tables);
        let mut origins = Vec::new();
        for (part, table) in tables.iter().enumerate() {
            origins.extend(table.listed_rows().map(|row| (part, row)));
        }
        let origins = Arc::new(origins);

        let mut stack = Self::new(origins.len());
        stack.key_order = tables[0].key_order;
        let columns = tables.iter().flat_map(|table| &table.columns);
        let keys: IndexSet<_> = columns.filter_map(|column| column.key.clone()).collect();
        for key in keys {
            let wanted = key.clone();
            let origins = origins.clone();
            let tables = tables.clone();
            let cell = move |row: usize| {
                let (part, row) = origins[row];
                tables[part].keyed(&wanted).map_or(Cell::Absent, |column| (column.cell)(row))
            };
            stack.add(cell).key(key);
        }
        stack.add(move |row| Cell::Exact(labels[origins[row].0].into())).key(label_key);
        stack
    }

    fn keyed(&self, key: &str) -> Option<&Column<'a>> {
        self.columns.iter().find(|column| column.key.as_deref() == Some(key))
    }

    /// Puts every column from `start` on under one heading.
    pub fn head_columns_from(&mut self, start: usize, heading: &str) {
        for column in &mut self.columns[start..] {
            column.heading(heading);
        }
    }

    /// The columns for people.
    pub fn shown(&self) -> impl Iterator<Item = &Column<'a>> {
        self.columns.iter().filter(|column| column.header.is_some())
    }

    /// For each of those, whether it holds text and not figures.
    pub fn text_columns(&self) -> Vec<bool> {
        let is_text = |column: &Column| {
            self.rows > 0 && matches!((column.cell)(0), Cell::Text(_) | Cell::Names(_))
        };
        self.shown().map(is_text).collect()
    }

    pub fn headings(&self, medium: Medium) -> Vec<Option<String>> {
        self.shown().map(|column| Some(medium.text(column.heading.as_ref()?))).collect()
    }

    pub fn headers(&self, medium: Medium) -> Vec<String> {
        self.shown().filter_map(|column| Some(medium.text(column.header.as_ref()?))).collect()
    }

    /// The lines below the rows.
    pub fn footers(&self, medium: Medium) -> Vec<Vec<String>> {
        let lines = self.shown().map(|column| column.footers.len()).max().unwrap_or(0);
        let cell = |column: &Column, line: usize| match column.footers.get(line) {
            Some(footer) => medium.number(&footer()),
            None => String::new(),
        };
        (0..lines).map(|line| self.shown().map(|column| cell(column, line)).collect()).collect()
    }

    pub fn listed_rows(&self) -> impl Iterator<Item = usize> {
        let count = self.listed.as_ref().map_or(self.rows, Vec::len);
        (0..count).map(|place| self.listed.as_ref().map_or(place, |listed| listed[place]))
    }

    /// The rows for people.
    pub fn lines(&self, medium: Medium) -> impl Iterator<Item = Line> {
        self.listed_rows().map(move |row| self.line(row, medium)).chain(self.line_for_the_rest())
    }

    fn line(&self, row: usize, medium: Medium) -> Line {
        let cells = self.shown().map(|column| (column.cell)(row).show(self.places, medium));
        Line { cells: cells.collect(), is_marked: (self.is_marked)(row) }
    }

    fn line_for_the_rest(&self) -> Option<Line> {
        if self.summed_up.is_empty() {
            return None;
        }
        let mut cells = vec![format!("the other {}", self.summed_up.len())];
        for column in self.shown().skip(1) {
            let sum = self.summed_up.iter().filter_map(|&row| self.share_of_row(column, row));
            // Rounding in the sum must not take it past the whole.
            let sum = sum.reduce(|sum, share| (sum + share).min(1.0));
            cells.push(sum.map(|sum| percent(sum, self.places)).unwrap_or_default());
        }
        Some(Line { cells, is_marked: false })
    }

    fn share_of_row(&self, column: &Column, row: usize) -> Option<f64> {
        let members = match column.summed {
            Summed::Never => return None,
            Summed::ByMember => self.headcounts.get(row).copied().unwrap_or(1),
            Summed::ByRow => 1,
        };
        match (column.cell)(row) {
            Cell::Share(share) => Some(share * f64::from(members)),
            _ => None,
        }
    }
}
