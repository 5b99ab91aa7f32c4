//! Which columns of a table of measurements are read, and the same columns in the tables after it.

use super::guess::columns::Wanted;
use super::source::Source;
use super::table::Table;
use crate::cli::message::Outcome;
use crate::cli::options::{Opt, Options};

/// Groups the rows by their file, unless the table has a column with this title.
pub(super) const FILE: &str = "file";

/// The columns that say whose a number is, as flags name them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Labels<'a> {
    pub groups: &'a [String],
    pub has_names: bool,
    pub name: Option<&'a str>,
    pub kept: &'a [String],
}

/// The titles of the columns that were read. One that has none is empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct Titles {
    pub values: String,
    pub groups: Vec<String>,
    pub name: String,
    pub kept: Vec<String>,
    conditions: Vec<String>,
}

impl Titles {
    /// A title matches another that adds a unit, as "latency (µs)" does, which may not be its own.
    pub(super) fn names_other_values_than(&self, other: &Self) -> bool {
        !self.values.is_empty() && self.values.to_lowercase() != other.values.to_lowercase()
    }
}

#[derive(Clone, Copy)]
enum Grouping {
    Column(usize),
    File,
}

pub(super) struct Layout {
    /// The column of the numbers.
    pub column: usize,
    groups: Vec<Grouping>,
    pub name: Option<usize>,
    pub kept: Vec<usize>,
    file: String,
}

impl Layout {
    /// Opens a table and finds its columns: by the flags, or by their titles in an `earlier` table.
    pub fn open(
        source: Source,
        options: &Options,
        wanted: Wanted,
        labels: Labels,
        earlier: Option<&Titles>,
    ) -> Outcome<(Table, Self)> {
        let Some(titles) = earlier else { return Self::find(source, options, wanted, labels) };

        let mut options = options.clone();
        for (condition, title) in options.conditions.iter_mut().zip(&titles.conditions) {
            condition.column = title_or(title, &condition.column).to_owned();
        }
        let each_title_or = |titles: &[String], given: &[String]| {
            let pairs = titles.iter().zip(given);
            pairs.map(|(title, given)| title_or(title, given).to_owned()).collect::<Vec<_>>()
        };
        let labels = Labels {
            groups: &each_title_or(&titles.groups, labels.groups),
            has_names: labels.has_names,
            name: if titles.name.is_empty() { labels.name } else { Some(&titles.name) },
            kept: &each_title_or(&titles.kept, labels.kept),
        };
        if titles.values.is_empty() {
            return Self::find(source, &options, wanted, labels);
        }

        let wanted = Wanted { given: Some(&titles.values), ..wanted };
        Self::find(source, &options, wanted, labels)
    }

    fn find(
        source: Source,
        options: &Options,
        wanted: Wanted,
        labels: Labels,
    ) -> Outcome<(Table, Self)> {
        let mut named: Vec<&str> = wanted.given.into_iter().chain(labels.name).collect();
        named.extend(labels.groups.iter().chain(labels.kept).map(String::as_str));
        let table = Table::open(source, options, &named)?;
        let columns = &table.columns;

        let mut groups = Vec::new();
        for given in labels.groups {
            if given.eq_ignore_ascii_case(FILE) && columns.with_title(given).is_empty() {
                groups.push(Grouping::File);
            } else {
                groups.push(Grouping::Column(columns.named(given, Opt::By)?));
            }
        }
        let mut kept = Vec::new();
        for given in labels.kept {
            kept.push(columns.named(given, Opt::Keep)?);
        }
        let file = table.origin.to_string();
        let mut layout = Self { column: 0, groups, name: None, kept, file };

        let mut taken = layout.group_columns();
        layout.column = columns.required(wanted, &taken)?;
        taken.push(layout.column);
        if labels.has_names {
            layout.name = columns.names(labels.name, &taken)?;
        }
        Ok((table, layout))
    }

    pub fn titles(&self, table: &Table) -> Titles {
        let title = |column: usize| table.columns.all[column].title.clone();
        let group_title = |group: &Grouping| match *group {
            Grouping::Column(column) => title(column),
            Grouping::File => FILE.to_owned(),
        };
        Titles {
            values: title(self.column),
            groups: self.groups.iter().map(group_title).collect(),
            name: self.name.map(title).unwrap_or_default(),
            kept: self.kept.iter().copied().map(title).collect(),
            conditions: table.selection.columns().map(title).collect(),
        }
    }

    /// The table's own columns among those that make the groups.
    pub fn group_columns(&self) -> Vec<usize> {
        let column = |group: &Grouping| match *group {
            Grouping::Column(column) => Some(column),
            Grouping::File => None,
        };
        self.groups.iter().filter_map(column).collect()
    }

    /// A group's labels, from its `cells` in [`Self::group_columns`].
    pub fn group_labels<'a>(&'a self, cells: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        let mut cells = cells.into_iter();
        let label = |group: &Grouping| match group {
            Grouping::Column(_) => cells.next().unwrap_or_default(),
            Grouping::File => self.file.as_str(),
        };
        self.groups.iter().map(label).collect()
    }
}

fn title_or<'a>(title: &'a str, given: &'a str) -> &'a str {
    if title.is_empty() { given } else { title }
}
