//! The one judgement of what a row is, wherever it stands and however long its table.
//!
//! The judge is shown the selected rows in order. It holds the latest back, since they may turn out
//! to be the table's footer, and gives each row of data back once more data has followed it.

use std::collections::{HashSet, VecDeque};

use super::doubts::Doubts;
use super::labels::{
    hints_at_summary, hints_at_total, is_further_statistic, is_statistic, is_total, may_be_summary,
};
use super::summaries::{LARGEST_SMALL_SUM, Sections, Sum, TotalRow};
use super::words::{self, REMARK};
use crate::cli::input::Origin;
use crate::cli::input::row::{Content, Row};
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::{Action, Mark, Opt};
use crate::cli::text::counted;
use crate::error::quoted;

/// The rows at the end that may be a total and its footnotes.
pub(crate) const FOOTER_ROWS: usize = 32;

/// This many rows that are left out get a note each, and the rest share one.
const MOST_NOTES: usize = 40;

/// What the numbers of a column are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quantity {
    /// Such as votes or payments, which people add up.
    PartsOfAWhole,
    /// Such as latencies or scores.
    Measurements,
}

/// What a row is, by its own cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Data,
    Total,
    /// It is counted, with a warning unless many rows are like it.
    Odd,
}

/// What the judge knows of a table.
pub(crate) struct Rules {
    pub origin: Origin,
    /// The column of the numbers.
    pub column: usize,
    pub mark: Mark,
    pub quantity: Quantity,
    /// What the user said to do with totals.
    pub action: Option<Action>,
    /// Whether a flag has left rows out, so that no total need add up.
    pub is_filtered: bool,
    /// Whether the last row that is selected may be far from the table's end.
    pub has_conditions: bool,
    /// The values that `--where` asks for. A row with such a label is data, whatever the word.
    pub asked_for: Vec<String>,
    /// Whether a program wrote the table, as JSON or Parquet, so that it has no remarks.
    pub is_machine_made: bool,
    /// A column in which an empty cell has a meaning, and so is nothing odd.
    pub may_be_empty: Option<usize>,
    /// The columns of words, if nearly every row fills one.
    pub name_columns: Vec<usize>,
    /// The columns before the number that hold ids or dates.
    pub digit_columns: Vec<usize>,
}

impl Rules {
    /// The row's number, or a sum of no rows if it has none.
    pub fn figure(&self, row: &Row) -> Sum {
        let number = row.cell(self.column).number();
        match number.and_then(|(number, _)| number.roughly(self.mark)) {
            Some((value, slack)) => Sum { value, rows: 1, slack },
            None => Sum::default(),
        }
    }

    /// Runs of plain rows never come here. So each test below needs its counterpart in the scanners
    /// that find them, which must hand over every row that it could catch.
    pub(super) fn verdict(&self, row: &Row) -> Verdict {
        if self.action == Some(Action::Keep) || self.is_asked_for(row.label()) {
            return Verdict::Data;
        }
        if row.len() > 1 && is_total(row.label()) {
            return Verdict::Total;
        }
        if self.is_machine_made {
            return Verdict::Data;
        }
        let has_words_for_digits = self.digit_columns.iter().any(|&column| {
            let cell = row.cell(column);
            !cell.is_absent() && !cell.starts_with_digit() && cell.content() == Content::Text
        });
        let mut others = (0..row.len()).filter(|&column| column != self.column);
        // "Average" in a later cell is a rating, and not the row's label.
        let is_rating = |text: &str| is_statistic(text) && text != row.label();
        let says_so = others.any(|column| {
            let text = row.cell(column).text;
            may_be_summary(text.as_bytes())
                && hints_at_summary(text)
                && !is_rating(text)
                && !self.is_asked_for(text)
        });
        if has_words_for_digits || says_so || self.is_nameless(row) {
            Verdict::Odd
        } else {
            Verdict::Data
        }
    }

    fn is_asked_for(&self, label: &str) -> bool {
        self.asked_for.iter().any(|value| value == label)
    }

    fn is_nameless(&self, row: &Row) -> bool {
        !self.name_columns.is_empty()
            && self.name_columns.iter().all(|&column| row.cell(column).is_empty())
    }

    /// Whether a row at the end is a remark.
    fn is_remark(&self, row: &Row, is_below_total: bool, is_below_gap: bool) -> bool {
        let label = row.label();
        if self.is_machine_made {
            return false;
        }
        let is_apart = is_below_total || is_below_gap && label.split(' ').count() > 3;
        self.is_only_words(row) && (is_sentence(row) || is_footnote(row, is_apart))
            || is_below_total && words::is_about(label)
    }

    /// Whether a row starts with words, and has no number where the data has.
    fn is_only_words(&self, row: &Row) -> bool {
        !row.cell(self.column).is_number()
            && row.filled().next().is_some_and(|cell| cell.text == row.label())
    }

    /// Whether a row goes on with a remark above it, as the further lines of a citation do.
    fn continues_a_remark(&self, row: &Row) -> bool {
        let is_alone = row.filled().count() == 1;
        !self.is_machine_made && is_alone && !row.cell(self.column).is_number()
    }

    /// Stops at a row that may be a total, or data.
    pub(super) fn doubt(&self, line: u64, cell: &str, problem: &str) -> Failure {
        let error = Message::error(Code::TotalMismatch, format_args!("{} {problem}", quoted(cell)))
            .at_line(line)
            .in_column(self.column)
            .suggest(Suggestion::set(Opt::TotalRow, "skip").to("leave it out"))
            .suggest(Suggestion::set(Opt::TotalRow, "keep").to("count it"));
        self.origin.refuse(error)
    }
}

pub(crate) struct Judge {
    pub rules: Rules,
    /// Where most rows are called a total, that is the name of a series.
    is_total_a_series: bool,
    /// The labels such as "mean" that several of the first rows have, and so name a series.
    repeated_statistics: HashSet<String>,
    held: VecDeque<(Row, Verdict)>,
    sections: Sections,
    doubts: Doubts,
    left_out: usize,
}

impl Judge {
    /// `first_rows` are only looked at here, and must still be shown.
    pub fn new(rules: Rules, first_rows: &[Row]) -> Self {
        let totals = first_rows.iter().filter(|row| rules.verdict(row) == Verdict::Total).count();
        let mut seen = HashSet::new();
        let statistics = first_rows.iter().map(Row::label).filter(|label| is_statistic(label));
        let repeated = statistics.filter(|&label| !seen.insert(label));
        Self {
            repeated_statistics: repeated.map(str::to_owned).collect(),
            is_total_a_series: totals > first_rows.len() / 2 + 1,
            held: VecDeque::new(),
            sections: Sections::default(),
            doubts: Doubts::new(rules.quantity),
            left_out: 0,
            rules,
        }
    }

    /// Takes the next row. Returns an earlier one, if that is now known to be data.
    pub fn show(&mut self, row: Row) -> Outcome<Option<Row>> {
        let verdict = match self.rules.verdict(&row) {
            Verdict::Total if self.is_total_a_series => Verdict::Data,
            verdict => verdict,
        };
        self.held.push_back((row, verdict));
        if self.held.len() > FOOTER_ROWS { self.release_oldest() } else { Ok(None) }
    }

    /// Whether plain rows may go by unseen from here. Those below a total may be its remarks.
    pub fn accepts_a_run(&self) -> bool {
        self.held.iter().all(|&(_, verdict)| verdict != Verdict::Total)
    }

    /// Takes the sum of some plain rows. Returns the data among the rows held, which come before.
    pub fn show_run(&mut self, sum: Sum) -> Outcome<Vec<Row>> {
        let data = self.release(self.held.len())?;
        self.sections.add_data(sum);
        self.doubts.add_run(sum);
        Ok(data)
    }

    /// Leaves the footer out, checks the totals and warns of doubts. Returns the last rows of data.
    pub fn finish(mut self) -> Outcome<Vec<Row>> {
        let rows = self.held.len();
        let data_end = (0..rows).find(|&start| self.is_footer_from(start)).unwrap_or(rows);
        let mut footer = self.held.split_off(data_end);
        let has_closing_total = footer.iter().any(|&(_, verdict)| verdict == Verdict::Total);

        let mut data = self.release(data_end.saturating_sub(1))?;
        if !has_closing_total && self.ends_with_unlabelled_total()? {
            footer.insert(0, self.held.remove(0).expect("it ends with a row"));
        }
        data.extend(self.release(self.held.len())?);

        // Of the totals in the footer, only the first need add up.
        if let Some((row, _)) = footer.iter().find(|&&(_, verdict)| verdict == Verdict::Total) {
            self.add_total(row)?;
        }
        self.sections.finish(&self.rules)?;
        for (row, _) in &footer {
            self.note_left_out(row);
        }
        if self.left_out > MOST_NOTES {
            let more = counted(self.left_out - MOST_NOTES, "more row");
            self.rules
                .origin
                .note(Code::RowsSkipped, format_args!("skipped {more} of totals or remarks"));
        }
        self.doubts.warn(&self.rules);
        Ok(data)
    }

    /// The data among so many of the oldest rows held.
    fn release(&mut self, rows: usize) -> Outcome<Vec<Row>> {
        let mut data = Vec::new();
        for _ in 0..rows {
            data.extend(self.release_oldest()?);
        }
        Ok(data)
    }

    fn release_oldest(&mut self) -> Outcome<Option<Row>> {
        let Some((row, verdict)) = self.held.pop_front() else { return Ok(None) };
        if verdict == Verdict::Total {
            self.add_total(&row)?;
            self.note_left_out(&row);
            return Ok(None);
        }
        let figure = self.rules.figure(&row);
        self.sections.add_data(figure);
        self.doubts.add_row(&row, figure, verdict);
        Ok(Some(row))
    }

    fn add_total(&mut self, row: &Row) -> Outcome<()> {
        let text = row.cell(self.rules.column).text.to_owned();
        let total = TotalRow { line: row.line, text, figure: self.rules.figure(row) };
        self.sections.add_total(total, &self.rules)
    }

    fn note_left_out(&mut self, row: &Row) {
        self.left_out += 1;
        if self.left_out <= MOST_NOTES {
            let note = format!("skipped line {}, a total or a remark: {}", row.line, row.quoted());
            self.rules.origin.note(Code::RowsSkipped, note);
        }
    }

    /// Whether all the rows held from `start` on are totals, statistics and remarks.
    fn is_footer_from(&self, start: usize) -> bool {
        let mut is_below_total = false;
        let mut is_below_gap = false;
        // "Max" alone is a name, and just above "Min" or anywhere below "Average" it is not.
        let first_two = self.held.range(start..).take(2);
        let mut is_among_statistics =
            first_two.filter(|(row, _)| is_further_statistic(row.label())).count() == 2;
        for (place, (row, verdict)) in self.held.range(start..).enumerate() {
            is_below_gap |= row.after_gap;
            let is_closing_statistic = self.is_closing_statistic(row.label(), is_among_statistics);
            is_among_statistics |= is_closing_statistic;
            let belongs = *verdict == Verdict::Total
                || is_closing_statistic
                || self.rules.is_remark(row, is_below_total, is_below_gap)
                || place > 0 && self.rules.continues_a_remark(row);
            if !belongs {
                return false;
            }
            is_below_total |= *verdict == Verdict::Total;
        }
        true
    }

    fn is_closing_statistic(&self, label: &str, is_among_statistics: bool) -> bool {
        let times_held = self.held.iter().filter(|(row, _)| row.label() == label).count();
        let names_a_series = times_held > 1
            || self.repeated_statistics.contains(label)
            || self.rules.is_asked_for(label);
        let says_so = is_statistic(label) || is_among_statistics && is_further_statistic(label);
        says_so && !names_a_series && self.rules.action != Some(Action::Keep)
    }

    /// Whether the one row still held is a total, in a table with none that is labelled so.
    fn ends_with_unlabelled_total(&self) -> Outcome<bool> {
        let rules = &self.rules;
        let Some((last, _)) = self.held.back().filter(|_| !self.sections.has_any()) else {
            return Ok(false);
        };
        if let Some(action) = rules.action {
            return Ok(action == Action::Skip);
        }
        if rules.is_machine_made && rules.quantity == Quantity::Measurements {
            return Ok(false);
        }
        let figure = rules.figure(last);
        let sum = self.sections.sum_of_data();

        let is_nameless = rules.is_nameless(last);
        let says_so = last.texts().any(hints_at_total);
        if sum.rows >= 2 && (is_nameless || says_so) && figure.nearly_equals(sum) {
            return Ok(true);
        }

        let is_beyond_chance = sum.rows >= 4 && sum.value > LARGEST_SMALL_SUM;
        let is_guessed = rules.quantity == Quantity::PartsOfAWhole && !rules.is_machine_made;
        if is_guessed && is_beyond_chance && figure.equals(sum) {
            let problem = "is the sum of the rows above it, but is not labelled as a total";
            return Err(rules.doubt(last.line, last.cell(rules.column).text, problem));
        }
        Ok(false)
    }
}

/// Whether a row with one cell of words reads as a remark, and not as a name.
pub(crate) fn is_lone_remark(row: &Row) -> bool {
    row.filled().count() == 1 && (is_sentence(row) || is_footnote(row, false))
}

/// A name is short and mostly in capitals. A sentence has many small words, or some and a full stop.
fn is_sentence(row: &Row) -> bool {
    let small_words =
        row.label().split(' ').filter(|word| word.starts_with(char::is_lowercase)).count();
    let is_all_text =
        row.filled().count() == 1 || row.filled().all(|cell| cell.content() == Content::Text);
    let has_full_stop = row.texts().last().is_some_and(|text| text.ends_with(['.', '!']));
    small_words > 3 && is_all_text || small_words > 1 && has_full_stop
}

/// "Source: ...", or a lone cell that is marked as a note or stands apart from the data.
fn is_footnote(row: &Row, is_apart: bool) -> bool {
    let label = row.label();
    let starts_as_remark = words::words(label).next().is_some_and(|word| REMARK.has(word));
    let is_alone = row.filled().count() == 1;
    starts_as_remark || is_alone && (is_apart || label.starts_with(['*', '©', '(']))
}
