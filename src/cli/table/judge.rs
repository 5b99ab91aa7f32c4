//! Decides what each held row is: data, something to skip with a note, or a question.
//!
//! The rules about a row's form, and about rows with no number, are here. Those that need
//! arithmetic are in [`super::totals`].

use std::collections::HashSet;

use indexmap::IndexMap;

use super::filter::{Test, Verdict};
use super::open::{Table, wrong_encoding};
use super::origin::skip_lines;
use super::reading::Reading;
use super::scan::{Entry, Held, Tally, holds_rows};
use super::totals::{self, Finding, Item, Says, Totals};
use crate::cli::detect::labels::{self, Label};
use crate::cli::detect::{Content, Row, Style, words};
use crate::cli::format::{Kind, Stored, Value};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::{Action, Condition, Delimiter, Opt};
use crate::cli::text::counted;
use crate::error::quoted;

/// This many rows that are skipped get a note each, and the rest share one.
const MAX_NOTES: usize = 20;

pub(super) struct Judge<'a> {
    table: &'a Table,
    reading: &'a Reading,
    tests: &'a [Test],
    /// Words that would be labels, and are ordinary values in this table.
    series: &'a HashSet<String>,
    /// The columns of words that name the rows, if nearly every row fills one.
    name_columns: Vec<usize>,
    /// One question for each kind and column, with the lines of all the rows that raise it.
    questions: IndexMap<(Code, Option<usize>), (Message, Vec<u64>)>,
    skipped_rows: usize,
}

/// What a row is by its form.
enum Form {
    /// It may be data.
    Ordinary,
    /// This completes "line 7, ...".
    Skipped(&'static str),
    Question(Message),
}

impl<'a> Judge<'a> {
    pub fn new(
        table: &'a Table,
        reading: &'a Reading,
        tests: &'a [Test],
        series: &'a HashSet<String>,
    ) -> Self {
        let mut name_columns = match reading.names {
            Some(names) if !reading.are_measurements => vec![names],
            _ => table.columns.matching(&[reading.main], |column| column.could_be_names()),
        };
        let is_nameless = |row: &&Row| name_columns.iter().all(|&name| row.cell(name).is_empty());
        let nameless = table.sample.iter().filter(is_nameless).count();
        if reading.are_measurements && nameless > (table.sample.len() / 10).max(2)
            || nameless == table.sample.len()
        {
            name_columns.clear();
        }
        Self {
            table,
            reading,
            tests,
            series,
            name_columns,
            questions: IndexMap::new(),
            skipped_rows: 0,
        }
    }

    /// Whether the rows so far raise a question, whatever follows them.
    pub fn would_ask(&self, entries: &[Entry], style: &Style) -> bool {
        let rows = entries
            .iter()
            .filter_map(|entry| if let Entry::Row { row, .. } = entry { Some(row) } else { None });
        let is_in_doubt = |row: &&Row| match self.form(row) {
            Form::Ordinary => {
                let cell = row.cell(self.reading.main);
                let is_allowed =
                    cell.is_absent() && self.table.skips_absent() || self.label(row).is_some();
                style.number(cell.value()).is_none() && !is_allowed
            }
            Form::Skipped(_) => false,
            Form::Question(_) => true,
        };
        // A few of the last could be footnotes.
        rows.filter(is_in_doubt).count() > 1000
    }

    /// Reports the notes and the questions. The rows may have cells that are not numbers.
    pub fn data_rows(mut self, batches: Vec<Vec<Entry>>, tally: &mut Tally) -> Vec<Row> {
        let mut items = Vec::with_capacity(batches.iter().map(Vec::len).sum());
        let mut next_line = self.table.first_line;
        let mut are_all_plain = true;
        for entry in batches.into_iter().flatten() {
            match entry {
                Entry::Run(run) => {
                    next_line = run.last_line + 1;
                    items.push(Item::of_run(run));
                }
                Entry::Row { mut row, reason } => {
                    row.after_gap = row.line > next_line;
                    next_line = row.line + 1;
                    // The scan has found no comment, label or stray quote in a plain row.
                    if reason != Held::InDoubt && row.is_readable() && row.len() == self.table.width
                    {
                        items.push(self.item(row, None));
                        continue;
                    }
                    are_all_plain = false;
                    let label = self.label(&row);
                    match self.form(&row) {
                        Form::Ordinary => items.push(self.item(row, label)),
                        Form::Skipped(what) => self.skip(&row, what, tally),
                        Form::Question(question) => self.ask(question, &row),
                    }
                }
            }
        }
        if !are_all_plain {
            self.remove_rows_without_numbers(&mut items, tally);
        }

        let is_always_data = self.reading.are_measurements && self.table.is_written_by_a_program();
        if !is_always_data && self.table.options.total_row != Some(Action::Keep) {
            let totals = Totals { table: self.table, reading: self.reading };
            let has_rows_in_question = !self.questions.is_empty();
            for (place, finding) in totals.find(&mut items) {
                let Some(row) = items[place].row.take() else { continue };
                // The total may agree once those rows are settled.
                if finding == Finding::Mismatch && has_rows_in_question {
                    continue;
                }
                match totals::outcome(finding, &row, self.table.options.total_row) {
                    Ok(what) => self.skip(&row, what, tally),
                    Err(question) => self.ask(question.in_column(self.reading.main), &row),
                }
            }
        }
        self.report();
        items.into_iter().filter_map(|item| item.row).collect()
    }

    fn form(&self, row: &Row) -> Form {
        let table = self.table;
        let main = self.reading.main;
        if table.header.as_ref().is_some_and(|header| row.repeats_header(header)) {
            return Form::Skipped("the header again");
        }
        if let Some(form) = self.comment(row) {
            return form;
        }
        if let Some(form) = self.filter(row) {
            return form;
        }
        if let Kind::Sheet(markup) = &table.kind
            && markup.has_line(row.line)
            && table.options.hidden_rows.is_none()
        {
            let question = Message::error(Code::HiddenRows, "this row is hidden in the workbook")
                .suggest(Suggestion::set(Opt::HiddenRows, "skip").to("leave hidden rows out"))
                .suggest(Suggestion::set(Opt::HiddenRows, "keep").to("count hidden rows"));
            return Form::Question(question);
        }

        let used = [main]
            .into_iter()
            .chain(self.reading.names)
            .chain(self.reading.numeric.iter().copied());
        for column in used.chain(self.reading.texts.iter().copied()) {
            if let Some(question) = self.unreadable(row, column) {
                return Form::Question(question);
            }
        }
        let has_number = row.cell(main).starts_with_digit() || row.cell(main).is_number();
        match table.delimiter().and_then(|delimiter| self.misshapen(row, delimiter)) {
            Some(question) if has_number || !is_sentence(row) => Form::Question(question),
            _ => Form::Ordinary,
        }
    }

    fn comment(&self, row: &Row) -> Option<Form> {
        if row.is_code_fence() {
            return Some(Form::Skipped("a code fence"));
        }
        let main = self.reading.main;
        let first = row.cell(0).text;
        let rest = first.strip_prefix('#')?;
        // A name such as "#1 Ward", or a failed formula.
        let is_numbered =
            main > 0 && row.len() > 1 && rest.starts_with(|c: char| c.is_ascii_digit());
        let is_data =
            is_numbered || words::is_formula_error(first) || self.table.is_written_by_a_program();
        match self.table.options.hash_rows {
            Some(Action::Skip) => Some(Form::Skipped("a comment")),
            Some(Action::Keep) => None,
            None if is_data => None,
            None if !row.cell(main).is_number() => Some(Form::Skipped("a comment")),
            None if self.reading.are_measurements && rest.starts_with([' ', '#']) => {
                Some(Form::Skipped("a comment"))
            }
            None => Some(Form::Question(
                Message::error(
                    Code::CommentOrData,
                    format_args!("{} may be a name or a comment", quoted(first)),
                )
                .suggest(Suggestion::set(Opt::HashRows, "keep").to("count such rows"))
                .suggest(Suggestion::set(Opt::HashRows, "skip").to("leave such rows out")),
            )),
        }
    }

    /// The scan has left out every row that fails a condition, so only the doubts remain.
    fn filter(&self, row: &Row) -> Option<Form> {
        for test in self.tests {
            let cell = row.cell(test.column);
            if let Some(question) = self.unreadable(row, test.column) {
                return Some(Form::Question(question));
            }
            let text = quoted(cell.text);
            let question = match test.apply(cell.value()) {
                Verdict::Met | Verdict::Failed => continue,
                Verdict::Incomparable(_) if self.label(row).is_some() || is_remark(row, false) => {
                    return Some(Form::Skipped(
                        "a total or a remark that the filter does not match",
                    ));
                }
                Verdict::Incomparable(reason) => {
                    Message::error(Code::NotComparable, format_args!("{text} is {reason}"))
                }
                Verdict::OtherCase => {
                    let Condition { column, value, .. } = &test.condition;
                    let same = Condition { value: cell.text.to_owned(), ..test.condition.clone() };
                    let text = format!(
                        "{text} differs only in letter case from the filter's {}",
                        quoted(value)
                    );
                    let mut question = Message::error(Code::FilterCase, text);
                    if test.asks_for(value) {
                        question = question.suggest(
                            Suggestion::set(Opt::Where, same).to("choose this spelling instead"),
                        );
                    }
                    let other =
                        Suggestion::set(Opt::Where, format_args!("{column}!={}", cell.text));
                    question.suggest(other.to("leave this spelling out"))
                }
            };
            return Some(Form::Question(question.in_column(test.column)));
        }
        None
    }

    fn unreadable(&self, row: &Row, column: usize) -> Option<Message> {
        let cell = row.cell(column);
        if cell.is_undecoded {
            return Some(wrong_encoding(row, column));
        }
        (cell.stored == Stored::Repeated).then(|| {
            let key = quoted(self.table.columns.header(column));
            Message::error(Code::RepeatedKey, format_args!("the key {key} has two values"))
                .in_column(column)
        })
    }

    fn misshapen(&self, row: &Row, delimiter: Delimiter) -> Option<Message> {
        let table = self.table;
        let columns = &table.columns;
        let is_checked = |column: usize| columns.all.get(column).is_none_or(|it| !it.is_ignored);
        if let Some(column) = (0..row.len())
            .find(|&it| is_checked(it) && row.cell(it).has_line_break() && holds_rows(row.cell(it)))
        {
            let text = "a quoted field holds what look like other rows; if its quotes are stray, remove them";
            let mut question = Message::error(Code::StrayQuote, text);
            if column < columns.len() {
                question = question.suggest(
                    table.set_to(Opt::SkipColumn, column).when("the column holds free text"),
                );
            }
            return Some(question);
        }
        // An unquoted "1,234" may push nothing but an empty field off the end.
        let splits_a_number = delimiter == Delimiter::Comma
            && row.len() > table.width
            && row.cell(self.reading.main + 1).starts_with_digit()
            && table.sample.iter().any(|other| other.len() < row.len());
        // Between spaces an empty field leaves no trace, and those after it move to the left.
        let has_a_gap =
            delimiter == Delimiter::Space && row.len() < table.width && row.has_number();
        (row.span() > table.width || splits_a_number || has_a_gap).then(|| {
            let advice = if has_a_gap { "" } else { "; quote any field that holds the delimiter" };
            let text = format!(
                "this row has {} and the table has {}{advice}",
                counted(row.len(), "field"),
                table.width
            );
            Message::error(Code::RowLength, text)
        })
    }

    /// "Average" or "All" after other words is a rating or a choice, and not the row's label.
    fn label(&self, row: &Row) -> Option<Label> {
        row.cells().enumerate().find_map(|(column, cell)| {
            let label = labels::of(cell.text).filter(|_| column != self.reading.main)?;
            let is_ordinary_word = label == Label::Statistic
                || !cell.text.contains(' ') && !words::TOTAL.occur_in(cell.text);
            let is_rating = is_ordinary_word && cell.text != row.label();
            (!is_rating && !self.series.contains(cell.text)).then_some(label)
        })
    }

    fn item(&self, mut row: Row, label: Option<Label>) -> Item {
        let is_nameless = !self.name_columns.is_empty()
            && self.name_columns.iter().all(|&it| row.cell(it).is_empty());
        // Such as "Last updated, 2030" below a blank line.
        let is_dated_remark = row.after_gap
            && row.cell(self.reading.main).is_number()
            && words::REMARK.occur_in(row.label());
        let says = match label {
            Some(Label::Summary) => Says::Summary,
            Some(Label::Statistic) => Says::Statistic,
            None if is_nameless => Says::NoName,
            None if is_dated_remark => Says::Summary,
            None => Says::Nothing,
        };
        // With `--count-by`, each row that has a name gets a 1 in a further column.
        if self.table.options.count_by.is_some() {
            let is_one =
                says == Says::Nothing && !(row.filled().count() == 1 && is_remark(&row, false));
            row.resize(self.reading.main);
            row.push(if is_one { Value::Integer(1) } else { Value::EMPTY });
        }
        Item::of_row(row, says)
    }

    /// Skips totals and footnotes that have no number. Any other such row may be a missing voter.
    fn remove_rows_without_numbers(&mut self, items: &mut Vec<Item>, tally: &mut Tally) {
        let main = self.reading.main;
        let has_number =
            |row: &Row| row.cell(main).starts_with_digit() || row.cell(main).is_number();
        let is_data = |item: &Item| {
            item.says == Says::Nothing && item.row.as_ref().map_or(item.data.rows > 0, has_number)
        };
        let footer_start = items.iter().rposition(is_data).map_or(0, |last| last + 1);
        let mut is_apart = false;
        let mut is_below_remark = false;
        let mut place = 0;
        items.retain(|item| {
            place += 1;
            let Some(row) = &item.row else { return true };
            let is_in_footer = place > footer_start;
            let is_labelled = matches!(item.says, Says::Summary | Says::Statistic);
            is_apart |= is_in_footer
                && (is_labelled || row.after_gap && row.label().split(' ').count() > 3);
            // A program that writes a workbook leaves its closing formulas without results.
            let is_bare_formula = is_labelled && row.cell(main).stored == Stored::Uncalculated;
            if has_number(row) && !is_bare_formula {
                return true;
            }
            let is_lone_text = row.filled().count() == 1 && !row.label().is_empty();
            let is_footnote =
                is_in_footer && (is_remark(row, is_apart) || is_below_remark && is_lone_text);
            let is_a_title = is_lone_text && is_sentence(row) && (row.after_gap || row.len() == 1);
            if is_labelled || !self.table.is_written_by_a_program() && (is_footnote || is_a_title) {
                is_below_remark = is_in_footer;
                self.skip(row, "a title, a total or a footnote with no number", tally);
                return false;
            }
            let is_left_out = self.table.skips_absent() && row.cell(main).is_absent();
            if is_left_out {
                tally.add_absent(row.line);
            }
            if is_left_out && self.reading.lists_left_out && !self.reading.keeps_absent {
                tally.list(row, "no amount");
            }
            !is_left_out || self.reading.keeps_absent
        });
    }

    fn skip(&mut self, row: &Row, what: &'static str, tally: &mut Tally) {
        if self.reading.lists_left_out {
            tally.list(row, what);
        }
        self.skipped_rows += 1;
        if self.skipped_rows <= MAX_NOTES {
            let text = format!("skipped line {}, {what}: {}", row.line, row.quoted());
            self.table.origin.note(Code::RowsSkipped, text);
        }
    }

    fn ask(&mut self, question: Message, row: &Row) {
        let key = (question.code, question.column);
        self.questions
            .entry(key)
            .or_insert_with(|| (question.at_line(row.line), Vec::new()))
            .1
            .push(row.line);
    }

    fn report(&mut self) {
        let origin = &self.table.origin;
        if let Some(more @ 1..) = self.skipped_rows.checked_sub(MAX_NOTES) {
            origin.note(
                Code::RowsSkipped,
                format_args!("skipped {} of such kinds", counted(more, "more row")),
            );
        }
        for (mut question, lines) in std::mem::take(&mut self.questions).into_values() {
            if lines.len() > 1 {
                question.text +=
                    &format!(" (and {} like it)", counted(lines.len() - 1, "more row"));
            }
            if !matches!(
                question.code,
                Code::HiddenRows | Code::CommentOrData | Code::FilterCase | Code::WhichEncoding
            ) {
                question.suggestions.insert(0, skip_lines(lines));
            }
            origin.report(question);
        }
    }
}

/// A name is short and mostly in capitals. A sentence has many small words, or some and a full stop.
fn is_sentence(row: &Row) -> bool {
    let small_words =
        row.label().split(' ').filter(|word| word.starts_with(char::is_lowercase)).count();
    let is_all_text = row.filled().all(|cell| cell.content() == Content::Text);
    let has_full_stop = row.texts().last().is_some_and(|text| text.ends_with(['.', '!']));
    small_words > 3 && is_all_text || small_words > 1 && has_full_stop
}

/// A sentence, "Source: ...", or a lone cell that is marked as a note or `is_apart` from the data.
fn is_remark(row: &Row, is_apart: bool) -> bool {
    let label = row.label();
    let starts_with_words = row.filled().next().is_some_and(|cell| cell.text == label);
    let starts_as_remark = words::words(label).next().is_some_and(|word| words::REMARK.has(word));
    let is_alone = row.filled().count() == 1;
    let is_note = is_alone && (is_apart || label.starts_with(['*', '©', '(']))
        || is_apart && words::is_about(label);
    starts_with_words && (is_sentence(row) || starts_as_remark || is_note)
}
