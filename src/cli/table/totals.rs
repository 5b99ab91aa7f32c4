//! Finds the rows that sum the others up. Only arithmetic removes a row: its label just says which
//! arithmetic to try, and makes a question of a row for which none agrees.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::open::Table;
use super::parallel::update_each;
use super::reading::Reading;
use super::scan::Run;
use crate::cli::detect::sums::{self, Sum};
use crate::cli::detect::{Row, Style, labels, words};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::{Action, Mark, Opt};

/// A total may add up this many of the sections above it, or else all of them.
const MAX_SECTIONS: usize = 64;

/// What a row's words say of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Says {
    Nothing,
    Summary,
    Statistic,
    NoName,
}

/// One row, or a run of rows that are not held.
pub(super) struct Item {
    pub row: Option<Row>,
    pub says: Says,
    pub data: Sum,
    left_out: Sum,
}

impl Item {
    pub fn of_row(row: Row, says: Says) -> Self {
        Self { row: Some(row), says, data: Sum::default(), left_out: Sum::default() }
    }

    pub fn of_run(run: Run) -> Self {
        Self { row: None, says: Says::Nothing, data: run.data, left_out: run.left_out }
    }

    fn is_data(&self) -> bool {
        self.says == Says::Nothing
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    Total,
    Statistic,
    /// Its label is a summary's, and the arithmetic does not agree.
    Mismatch,
    UnlabelledSum,
    NoName,
    /// It follows the table's total, as "Registered voters" may.
    BelowTotal,
}

/// What to say of a row that is skipped, or else the question about it.
pub(super) fn outcome(
    finding: Finding,
    row: &Row,
    action: Option<Action>,
) -> Result<&'static str, Box<Message>> {
    let (code, problem) = match finding {
        Finding::Total => return Ok("a total"),
        Finding::Statistic => return Ok("a statistic of the rows above it"),
        Finding::Mismatch | Finding::UnlabelledSum if action == Some(Action::Skip) => {
            return Ok("a total");
        }
        Finding::BelowTotal => {
            let text =
                format!("the row {} is below the total, and is not part of it", row.quoted());
            let count = Suggestion::set(Opt::TotalRow, "skip").to("leave out only the total");
            return Err(Message::error(Code::SumOfRows, text).suggest(count).into());
        }
        Finding::Mismatch => (
            Code::TotalMismatch,
            "is labelled as a total or a summary, but does not agree with the other rows",
        ),
        Finding::UnlabelledSum => {
            (Code::SumOfRows, "is the sum of other rows, but is not labelled as a total")
        }
        Finding::NoName => (Code::UnnamedRow, "has no name, and the other rows have one"),
    };
    let mut question = Message::error(code, format_args!("the row {} {problem}", row.quoted()));
    if finding != Finding::NoName {
        question = question
            .suggest(Suggestion::set(Opt::TotalRow, "skip").to("leave out every row like a total"));
    }
    Err(question.suggest(Suggestion::set(Opt::TotalRow, "keep").to("count every such row")).into())
}

pub(super) struct Totals<'a> {
    pub table: &'a Table,
    pub reading: &'a Reading,
}

impl Totals<'_> {
    /// The places of the rows that are not data, ascending.
    pub fn find(&self, items: &mut [Item]) -> Vec<(usize, Finding)> {
        let style = self.style(items, self.reading.main);
        let has_labels = AtomicBool::new(false);
        update_each(items, |_, item| {
            if !item.is_data() {
                has_labels.store(true, Ordering::Relaxed);
            }
            if let Some(row) = &item.row {
                item.data = figure(row, self.reading.main, &style);
                // A cell that is no number gets a question of its own.
                if item.data.rows == 0 {
                    item.says = Says::Nothing;
                }
            }
        });
        // Among measurements a label may well be missing, and only the ends of the table matter.
        let has_number = |item: &Item| item.data.rows > 0;
        if self.reading.are_measurements
            && let Some((first, last)) =
                items.iter().position(has_number).zip(items.iter().rposition(has_number))
        {
            for item in
                items[..last].iter_mut().skip(first + 1).filter(|it| it.says == Says::NoName)
            {
                item.says = Says::Nothing;
            }
        }

        let mut found = Vec::new();
        if has_labels.into_inner() {
            found.extend(closing_statistics(items));
            found.extend(self.labelled_totals(items));
        }
        let mut rows = Vec::with_capacity(items.len());
        let mut figures = Vec::with_capacity(items.len());
        let mut unseen = Sum::default();
        for (place, item) in items.iter().enumerate() {
            if item.row.is_none() {
                unseen = unseen + item.data;
            } else if item.is_data() && has_number(item) {
                rows.push(place);
                figures.push(item.data);
            }
        }
        if self.table.options.count_by.is_none() {
            found.extend(
                sums::find(&figures, unseen)
                    .into_iter()
                    .map(|it| (rows[it], Finding::UnlabelledSum)),
            );
        }
        found.sort_by_key(|&(place, _)| place);
        if let [(total, Finding::Total)] = found[..]
            && self.closes_the_table(items, total)
        {
            let below = rows.iter().filter(|&&place| place > total);
            found.extend(below.map(|&place| (place, Finding::BelowTotal)));
        }
        found
    }

    /// Whether the only total among votes or claims reads as the end of them. A subtotal does not,
    /// and a ledger may go on after any total.
    fn closes_the_table(&self, items: &[Item], total: usize) -> bool {
        let options = &self.table.options;
        if self.reading.are_measurements || self.reading.are_expenses || options.total_row.is_some()
        {
            return false;
        }
        let label = items[total].row.as_ref().map_or("", Row::label);
        let starts_as_total = words::words(label).next().is_some_and(|it| words::TOTAL.has(it));
        let above = items[..total].iter().fold(Sum::default(), |sum, item| sum + item.data);
        starts_as_total && !label.eq_ignore_ascii_case("subtotal") && above.rows > 1
    }

    fn style(&self, items: &[Item], column: usize) -> Style {
        let cells = items.iter().filter_map(|item| Some(item.row.as_ref()?.cell(column)));
        Style::of(cells.take(100_000), self.table.delimiter(), self.table.options.decimal_mark)
    }

    /// The labelled and unnamed rows cut the data into sections. Each must be the sum of some
    /// sections just above it, of the one below it, or of all.
    fn labelled_totals(&self, items: &[Item]) -> Vec<(usize, Finding)> {
        let cuts: Vec<_> = (0..items.len())
            .filter(|&it| matches!(items[it].says, Says::Summary | Says::NoName))
            .collect();
        if cuts.is_empty() {
            return Vec::new();
        }
        let mut before = vec![(Sum::default(), Sum::default())];
        for item in items {
            let (data, left_out) = before[before.len() - 1];
            before.push(if item.is_data() {
                (data + item.data, left_out + item.left_out)
            } else {
                (data, left_out)
            });
        }
        let others: Vec<_> =
            self.reading.numeric.iter().map(|&it| (it, self.style(items, it))).collect();

        let mut found = Vec::new();
        for (number, &place) in cuts.iter().enumerate() {
            let total = &items[place];
            let agrees = |range: Range<usize>| {
                let data = before[range.end].0 - before[range.start].0;
                let left_out = before[range.end].1 - before[range.start].1;
                let min_rows = if total.says == Says::NoName { 2 } else { 1 };
                data.rows >= min_rows
                    && total.data.nearly_equals(data)
                    && agrees_in(&others, total, &items[range])
                    || left_out.rows > 0 && total.data.nearly_equals(data + left_out)
            };
            let starts = cuts[..number].iter().rev().take(MAX_SECTIONS).copied().chain([0]);
            let below = place..cuts.get(number + 1).copied().unwrap_or(items.len());
            let is_total =
                starts.map(|start| start..place).chain([below, 0..items.len()]).any(agrees);
            found.push((
                place,
                match total.says {
                    _ if is_total => Finding::Total,
                    Says::NoName => Finding::NoName,
                    _ => Finding::Mismatch,
                },
            ));
        }
        found
    }
}

/// The row's number, or a sum of no rows if it has none.
fn figure(row: &Row, column: usize, style: &Style) -> Sum {
    let cell = row.cell(column);
    let Some(number) = style.number(cell.value()) else { return Sum::default() };
    let is_whole = cell.text.bytes().all(|byte| byte.is_ascii_digit());
    let last_place = || cell.number()?.0.last_place(style.mark.unwrap_or(Mark::Point));
    Sum {
        value: number.roughly(),
        rows: 1,
        slack: if is_whole { 0.0 } else { last_place().unwrap_or(0.0) },
    }
}

/// Whether the total adds up these rows in each other column where it has a number.
fn agrees_in(columns: &[(usize, Style)], total: &Item, items: &[Item]) -> bool {
    let Some(total) = &total.row else { return true };
    columns.iter().all(|(column, style)| {
        let rows = items.iter().filter(|item| item.is_data()).filter_map(|item| item.row.as_ref());
        let sum = rows.fold(Sum::default(), |sum, row| sum + figure(row, *column, style));
        let stated = figure(total, *column, style);
        stated.rows == 0 || stated.nearly_equals(sum)
    })
}

/// An average or a median may close the table, with other statistics beside it. Those are then
/// marked as statistics too. One that stands anywhere else is a question.
fn closing_statistics(items: &mut [Item]) -> Vec<(usize, Finding)> {
    let is_other =
        |item: &Item| item.row.as_ref().is_some_and(|row| labels::is_other_statistic(row.label()));
    let may_close = |item: &Item| !item.is_data() || item.data.rows == 0 || is_other(item);
    let footer_start = items.iter().rposition(|item| !may_close(item)).map_or(0, |last| last + 1);
    let is_statistic = |item: &Item| item.says == Says::Statistic;

    let mut agreeing = items.len();
    if let Some(first) = items[footer_start..].iter().position(is_statistic) {
        // Someone called Max may stand just above the average, so each start is tried.
        let first = footer_start + first;
        let agree = |start: usize, statistics: &[Item]| {
            let data: Vec<_> =
                items[..start].iter().filter(|item| item.is_data() && item.data.rows > 0).collect();
            statistics
                .iter()
                .filter(|it| is_statistic(it) || is_other(it))
                .all(|it| is_statistic_of(it, &data))
        };
        let starts = || (footer_start..=first).take(MAX_SECTIONS);
        let start = starts().find(|&start| agree(start, &items[start..]));
        agreeing = start.unwrap_or(agreeing);
        let start = start.or_else(|| starts().find(|&start| agree(start, &items[first..=first])));
        for item in items[start.unwrap_or(footer_start)..].iter_mut().filter(|item| is_other(item))
        {
            item.says = Says::Statistic;
        }
    }
    let places = (0..items.len()).filter(|&place| is_statistic(&items[place]));
    places
        .map(|place| {
            (place, if place >= agreeing { Finding::Statistic } else { Finding::Mismatch })
        })
        .collect()
}

/// Of rows that are not all held, only the mean and the count are known.
fn is_statistic_of(item: &Item, data: &[&Item]) -> bool {
    let Some(row) = &item.row else { return false };
    let sum = data.iter().fold(Sum::default(), |sum, item| sum + item.data);
    let count = sum.rows as f64;
    let mean = sum.value / count;
    let mut values: Vec<f64> = data.iter().map(|item| item.data.value).collect();
    values.sort_by(f64::total_cmp);
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let variances = [squares / count, squares / (count - 1.0)];

    let label = row.label().to_lowercase();
    let says = |words: &[&str]| words.iter().any(|word| label.contains(word));
    let expected = match values[..] {
        _ if says(&["mean", "av"]) => vec![mean],
        _ if says(&["count"]) || label == "n" => vec![count],
        _ if sum.rows != values.len() as u64 => Vec::new(),
        [] => Vec::new(),
        _ if says(&["median"]) => {
            vec![(values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0]
        }
        [min, ..] if says(&["min", "low"]) => vec![min],
        [.., max] if says(&["max", "high"]) => vec![max],
        [min, .., max] if says(&["range"]) => vec![max - min],
        _ if says(&["var"]) => variances.to_vec(),
        _ if says(&["mode"]) => values.clone(),
        _ => variances.map(f64::sqrt).to_vec(),
    };
    // A statistic is rounded to its last written place, even where that is the units.
    let slack = if item.data.slack > 0.0 { item.data.slack } else { 1.0 };
    expected
        .iter()
        .any(|&value| Sum { slack, ..item.data }.nearly_equals(Sum { value, rows: 1, slack: 0.0 }))
}
