//! A table as people save it: its columns, and then its rows one at a time.

use std::fmt::Display;

use super::Origin;
use super::condition::Test;
use super::format::{self, Pattern, Rows};
use super::guess::columns::Columns;
use super::guess::judge::{self, Quantity, Rules};
use super::guess::labels;
use super::guess::style::Style;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::{Action, Delimiter, Opt, Options, Relation};

use super::row::{Content, Row, Stored};
use super::sample::{self, MOST_COLUMNS, Sample};
use super::selection::Selection;
use super::source::Source;
use crate::error::quoted;

pub(crate) struct Table {
    pub origin: Origin,
    pub columns: Columns,
    /// A column in which an empty cell has a meaning, and so casts no doubt on its row.
    pub may_be_empty: Option<usize>,
    pub(super) options: Options,
    /// The column of `--count-by`.
    counted: Option<usize>,
    /// The most cells that a row may fill. More is a sign of a delimiter inside a cell.
    most_cells: usize,
    /// The cells in most rows of data, empty ones included.
    usual_cells: usize,
    /// The first rows of data, which were read to work out the columns.
    sample: std::vec::IntoIter<Row>,
    /// The rows after the sample.
    pub(super) rest: Box<dyn Rows>,
    pub(super) selection: Selection,
}

/// What [`Table::step`] came to.
pub(super) enum Step {
    Selected,
    /// A comment, or a row that fails a condition.
    LeftOut,
    End,
}

/// Whether `--skip-empty` looks at a column. It does not at those beside the main one, such as portions.
#[derive(Clone, Copy)]
pub(super) enum SkipEmpty {
    Checks,
    Ignores,
}

impl Table {
    /// Reads up to the first row of data. `titles` are the columns that the user named.
    pub fn open(source: Source, options: &Options, titles: &[&str]) -> Outcome<Self> {
        let origin = source.origin.clone();
        let mut titles = titles.to_vec();
        titles.extend(options.count_by.as_deref());
        let mut rest = format::open(source, options, &titles)?;
        let sample = Sample::read(&mut *rest, options, &titles, &origin)?;
        if options.decimal_mark.is_some()
            && !origin.is_second_table
            && sample.has_only_stored_numbers()
        {
            let text = "it has no effect, since the numbers are not stored as text";
            origin.report(Message::warning(Code::NoEffect, text).about(Opt::DecimalMark));
        }

        let usual_cells = sample.usual_cells();
        let most_cells = match (rest.delimiter(), &sample.header) {
            (None, _) => usize::MAX,
            (Some(_), Some(header)) => header.len(),
            (Some(_), None) => usual_cells,
        };
        let mut columns = Columns::new(origin.clone(), sample.header.as_ref(), &sample.data);
        columns.announce();
        columns.has_paths = rest.titles().is_some();
        columns.is_access_log = rest.delimiter() == Some(Delimiter::Space)
            && sample.header.is_none()
            && sample.data.iter().flat_map(Row::cells).any(|cell| cell.text.contains(" HTTP/"));

        let mut tests = Vec::new();
        for condition in &options.conditions {
            let column = columns.named(&condition.column, Opt::Where)?;
            let style = style_of(column, &columns, &*rest, options, &origin);
            tests.push(Test::new(column, condition.clone(), style, &sample.data)?);
        }
        // What a program wrote has no comments, and no header among its rows.
        let selection = if rest.titles().is_some() {
            Selection::new(origin.clone(), tests, options.hash_rows.or(Some(Action::Keep)), None)
        } else {
            Selection::new(origin.clone(), tests, options.hash_rows, sample.header)
        };

        let counted = options.count_by.as_ref().map(|given| columns.named(given, Opt::CountBy));
        let counted = counted.transpose()?;
        if counted.is_some() {
            columns.add_counts();
        }
        Ok(Self {
            origin,
            columns,
            may_be_empty: None,
            options: options.clone(),
            counted,
            most_cells,
            usual_cells,
            sample: sample.data.into_iter(),
            rest,
            selection,
        })
    }

    pub fn style(&self, column: usize) -> Style {
        style_of(column, &self.columns, &*self.rest, &self.options, &self.origin)
    }

    /// How rows are judged by their numbers in `column`. `first_rows` show what the data is like.
    pub(super) fn rules(
        &self,
        column: usize,
        style: &Style,
        quantity: Quantity,
        first_rows: &[Row],
    ) -> Rules {
        let mut name_columns = self
            .columns
            .matching(&[column], |other| other.texts - other.dates > other.numbers + other.dates);
        let is_nameless = |row: &&Row| name_columns.iter().all(|&name| row.cell(name).is_empty());
        if first_rows.iter().filter(is_nameless).count() > (first_rows.len() / 10).max(2) {
            name_columns.clear();
        }

        // Up to a tenth of a column of ids may be the words of totals.
        let mut digit_columns = self.columns.matching(&[], |other| {
            let words = other.texts - other.dates;
            other.numbers + other.dates > (10 * words).max(2)
        });
        digit_columns.retain(|&other| other < column);

        let conditions = self.options.conditions.iter();
        let asked_for =
            conditions.filter(|it| it.relation == Relation::Equal && !it.value.is_empty());
        Rules {
            origin: self.origin.clone(),
            column,
            mark: style.mark(),
            quantity,
            action: self.options.total_row,
            is_filtered: self.options.leaves_rows_out() || self.counted.is_some(),
            has_conditions: !self.options.conditions.is_empty(),
            asked_for: asked_for.map(|condition| condition.value.clone()).collect(),
            is_machine_made: self.rest.titles().is_some(),
            may_be_empty: self.may_be_empty,
            name_columns,
            digit_columns,
        }
    }

    /// The column of `--sum-by` or `--count-by`. It names the rows, so a `name_flag` may only name
    /// it too.
    pub(super) fn summed_column(&self, name_flag: Option<&str>) -> Outcome<Option<usize>> {
        let (summed, flag) = match (self.counted, &self.options.sum_by) {
            (Some(counted), _) => (counted, Opt::CountBy),
            (None, Some(given)) => (self.columns.named(given, Opt::SumBy)?, Opt::SumBy),
            (None, None) => return Ok(None),
        };
        if name_flag.is_some() && self.columns.names(name_flag, &[])? != Some(summed) {
            return Err(Message::conflict(Opt::NameColumn, flag).into());
        }
        Ok(Some(summed))
    }

    /// What plain rows are like in this table, once its sample has been read.
    pub(super) fn pattern(
        &self,
        rules: &Rules,
        groups: &[usize],
        skips_empty: bool,
    ) -> Option<Pattern> {
        let cells = if rules.is_machine_made { self.columns.len() } else { self.usual_cells };
        let mut needed = self.selection.columns().chain([rules.column]).chain(groups.to_vec());
        let is_sample_left = self.sample.len() > 0;
        if is_sample_left
            || cells > self.most_cells.min(MOST_COLUMNS)
            || needed.any(|at| at >= cells)
            || self.selection.tests.len() > u64::BITS as usize
        {
            return None;
        }
        // These take out rows that look plain: the last one, or those of JSON that start with "#".
        let skips_hashes = rules.is_machine_made && self.options.hash_rows == Some(Action::Skip);
        if rules.action == Some(Action::Skip) || skips_hashes {
            return None;
        }

        let conditions = self.selection.tests.iter().map(Test::for_plain_rows);
        let within_row = |columns: &[usize]| {
            columns.iter().copied().filter(|&column| column < cells).collect::<Vec<_>>()
        };
        Some(Pattern {
            cells,
            column: rules.column,
            mark: rules.mark,
            name_columns: within_row(&rules.name_columns),
            digit_columns: within_row(&rules.digit_columns),
            conditions: conditions.collect::<Option<_>>()?,
            groups: groups.to_vec(),
            skips_empty,
        })
    }

    /// Overwrites `row` with the next that is selected, if there is one. `column` holds the numbers.
    pub(super) fn read(&mut self, row: &mut Row, column: usize) -> Outcome<bool> {
        loop {
            match self.step(row, column)? {
                Step::Selected => return Ok(true),
                Step::LeftOut => continue,
                Step::End => return Ok(false),
            }
        }
    }

    /// Overwrites `row` with the next, selected or not.
    pub(super) fn step(&mut self, row: &mut Row, column: usize) -> Outcome<Step> {
        if let Some(sampled) = self.sample.next() {
            *row = sampled;
        } else if sample::next_row(&mut *self.rest, row, &self.options)? {
            sample::check_width(row, &self.origin)?;
        } else {
            return Ok(Step::End);
        }
        if !self.selection.keeps(row, column)? {
            return Ok(Step::LeftOut);
        }
        if let Some((counted, counts)) = self.counted.zip(self.columns.counts) {
            self.check_cells_as_read(row, counted)?;
            let is_one = !row.cell(counted).is_empty()
                && !labels::is_total(row.label())
                && !judge::is_lone_remark(row);
            row.resize(counts);
            row.push(if is_one { "1" } else { "" }, Stored::Number);
        }
        Ok(Step::Selected)
    }

    /// Refuses a row of data that has more cells than the table. `column` holds the numbers.
    pub(super) fn check_cell_count(&self, row: &Row, column: usize) -> Outcome<()> {
        // A row that is counted was checked before it got its count.
        if self.counted.is_some() { Ok(()) } else { self.check_cells_as_read(row, column) }
    }

    fn check_cells_as_read(&self, row: &Row, column: usize) -> Outcome<()> {
        // An unquoted "1,234" may push nothing but an empty cell off the end.
        let splits_a_number = row.len() > self.most_cells.max(self.usual_cells)
            && self.rest.delimiter() == Some(Delimiter::Comma)
            && row.cell(column + 1).starts_with_digit();
        if row.span() <= self.most_cells && !splits_a_number {
            return Ok(());
        }
        let cause = format!(
            "this row has {} cells where the table has {}; quote any cell that holds the delimiter",
            row.len(),
            self.most_cells
        );
        Err(self.refuse_row(row, Message::error(Code::RowLength, cause)))
    }

    /// Refuses rows that name two currencies in `column`.
    pub(super) fn check_one_currency(&self, rows: &[Row], column: usize) -> Outcome<()> {
        let mut filled = rows.iter().filter(|row| !row.cell(column).text.is_empty());
        let Some(first) = filled.next().map(|row| row.cell(column).text) else { return Ok(()) };
        let Some(other) = filled.find(|row| !row.cell(column).text.eq_ignore_ascii_case(first))
        else {
            return Ok(());
        };

        let cause = format!(
            "{} and {} are two currencies, which cannot be added",
            quoted(first),
            quoted(other.cell(column).text)
        );
        let condition = format!("{}={first}", self.columns.for_a_flag(column));
        let error = Message::error(Code::MixedCurrencies, cause)
            .at_line(other.line)
            .in_column(column)
            .suggest(Suggestion::set(Opt::Where, condition).to("settle one at a time"));
        Err(self.origin.refuse(error))
    }

    /// Says which column was taken for `what`.
    pub(super) fn note_column(&self, what: &str, column: usize) {
        let cause = match self.counted {
            Some(counted) if self.columns.counts == Some(column) => {
                format!("the {what} are counts of the rows, by {}", self.columns.describe(counted))
            }
            _ => format!("the {what} are in {}", self.columns.describe(column)),
        };
        self.origin.report(Message::note(Code::ColumnUsed, cause).in_column(column));
    }

    /// Says why a row has no number in `column`.
    pub(super) fn no_number(&self, row: &Row, column: usize, checked: SkipEmpty) -> Failure {
        let cell = row.cell(column);
        let text = quoted(cell.text);
        let described = self.columns.describe(column);
        let not_a_number =
            Message::error(Code::NotANumber, format_args!("{text} in {described} is not a number"));
        let skip_line = Suggestion::set(Opt::SkipLines, row.line).when("this row is no data");
        let if_absent = match checked {
            SkipEmpty::Checks => Suggestion::option(Opt::SkipEmpty).to("leave such rows out"),
            SkipEmpty::Ignores => skip_line.clone(),
        };

        let error = match cell.stored {
            Stored::Uncalculated => Message::error(
                Code::MissingNumber,
                format_args!(
                    "{described} has a formula with no saved result; open the workbook, recalculate it and save it"
                ),
            ),
            Stored::Date => Message::error(
                Code::NotANumber,
                format_args!("{text} in {described} is a date, and not a number"),
            ),
            _ if cell.is_empty() => {
                Message::error(Code::MissingNumber, format_args!("{described} is empty"))
                    .suggest(if_absent)
            }
            _ if cell.is_absent() => not_a_number.suggest(if_absent),
            _ if cell.text.contains('"') => Message::error(
                Code::StrayQuote,
                format_args!("{text} in {described} has a stray quote"),
            ),
            _ if row.line == 1 && self.rest.titles().is_none() => not_a_number.suggest(
                Suggestion::set(Opt::HeaderLine, 1).when("this line is a header or a title"),
            ),
            _ => not_a_number.suggest(skip_line),
        };
        self.refuse_row(row, error.in_column(column))
    }

    /// Stops at one cell, for a cause that has no remedy among the options.
    pub(super) fn wrong_cell(
        &self,
        code: Code,
        row: &Row,
        column: usize,
        cause: impl Display,
    ) -> Failure {
        self.origin.refuse(Message::error(code, cause).at_line(row.line).in_column(column))
    }

    /// Words alone below a blank row are more likely the start of something else than a slip.
    fn refuse_row(&self, row: &Row, mut error: Message) -> Failure {
        let is_words =
            row.filled().all(|cell| cell.content() == Content::Text && !cell.is_absent());
        if row.after_gap && is_words {
            let skip_rest = Suggestion::set(Opt::SkipLines, format_args!("{}-", row.line));
            error = error.suggest(skip_rest.when("a second table starts here"));
        }
        self.origin.refuse(error.at_line(row.line))
    }
}

fn style_of(
    column: usize,
    columns: &Columns,
    rows: &dyn Rows,
    options: &Options,
    origin: &Origin,
) -> Style {
    let delimiter = rows.delimiter().unwrap_or(Delimiter::None);
    Style::new(origin.clone(), column, columns.describe(column), delimiter, options.decimal_mark)
}
