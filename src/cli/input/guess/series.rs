//! Says so where a column of few values parts the measurements into series that are then pooled.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::columns::Columns;
use super::judge::Rules;
use super::words::{ANY_NUMBER, SERIES};
use crate::cli::input::row::Row;
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;

/// How many distinct values a column may have, to be taken for the names of series.
const SERIES_COUNTS: RangeInclusive<usize> = 2..=50;

/// With fewer rows for each label, on average, the labels are names.
const FEWEST_ROWS: usize = 3;

/// Series are very different if the median of one is over this many times that of another.
const SERIES_RATIO: f64 = 10.0;

/// The series that one column parts the rows into.
struct Series<'a> {
    column: usize,
    count: usize,
    /// Whether they seem to measure different things.
    are_unlike: bool,
    example: &'a str,
}

/// `rows` are the first of the table, and `settled` are the columns that a flag names.
pub(crate) fn report(rows: &[Row], rules: &Rules, columns: &Columns, settled: &[usize]) {
    let candidates = columns.matching(settled, |column| {
        column.could_be_names() && SERIES_COUNTS.contains(&column.distinct)
    });
    let found = candidates.into_iter().filter_map(|column| series_in(rows, rules, columns, column));
    let Some(series) = found.min_by_key(|series| (!series.are_unlike, series.column)) else {
        return;
    };

    let cause = format!(
        "the rows fall into {} series by {}, and all are pooled",
        series.count,
        columns.describe(series.column)
    );
    let said = if series.are_unlike {
        Message::warning(Code::MixedSeries, cause)
    } else {
        Message::note(Code::MixedSeries, cause)
    };
    let title = columns.for_a_flag(series.column);
    let pick =
        Suggestion::set(Opt::Where, format_args!("{title}={}", series.example)).to("pick one");
    let each = Suggestion::set(Opt::By, title).to("answer for each");
    rules.origin.report(said.in_column(series.column).suggest(pick).suggest(each));
}

fn series_in<'a>(
    rows: &'a [Row],
    rules: &Rules,
    columns: &Columns,
    column: usize,
) -> Option<Series<'a>> {
    let mut sizes_by_label = BTreeMap::<&str, Vec<f64>>::new();
    let mut values = 0;
    for row in rows {
        let figure = rules.figure(row);
        if figure.rows > 0 {
            sizes_by_label.entry(row.cell(column).text).or_default().push(figure.value.abs());
            values += 1;
        }
    }
    let count = sizes_by_label.len();
    let is_titled_so = SERIES.occur_in(&columns.all[column].title);
    let fewest_values = if is_titled_so { count + 1 } else { FEWEST_ROWS * count };
    if count < 2 || values < fewest_values {
        return None;
    }

    // Under a title such as "ms" all are of one kind, and some routes are just slower than others.
    let could_be_anything = ANY_NUMBER.make_up(&columns.all[rules.column].title);
    let medians: Vec<f64> = sizes_by_label.values_mut().map(|sizes| median(sizes)).collect();
    let least = medians.iter().copied().fold(f64::MAX, f64::min);
    let most = medians.iter().copied().fold(0.0, f64::max);
    let are_unlike = is_titled_so || could_be_anything && most > SERIES_RATIO * least;
    Some(Series { column, count, are_unlike, example: rows[0].cell(column).text })
}

fn median(values: &mut [f64]) -> f64 {
    let (_, median, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    *median
}
