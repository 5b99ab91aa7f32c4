//! Tests of structure for rows that may be no data. They only warn, since each can be chance.

use std::collections::BTreeMap;

use num_integer::Integer;

use super::columns::Columns;
use super::summaries::{Review, Sum};
use super::words::{SERIES, STATISTIC, SUMMARY, TOTAL};
use crate::cli::input::row::{Kind, Row};
use crate::error::quoted;

/// A match that is likelier than this to be chance is passed over.
const CHANCE: f64 = 0.01;

impl Review<'_> {
    /// Warns of the rows that may be totals, regions, balances or a second header.
    pub fn warn(&self, rows: &[Row]) {
        let rows: Vec<_> = rows
            .iter()
            .filter(|_| self.action.is_none())
            .map(|row| (row, self.figure(row)))
            .collect();
        let (rows, figures): (Vec<_>, Vec<_>) =
            rows.into_iter().filter(|(_, figure)| figure.rows > 0).unzip();
        let sums = sums(&figures, self.unseen);
        let mut unlike = self.unlike(&rows, &figures);
        unlike.retain(|place| sums.binary_search(place).is_err());
        for (places, doubt) in
            [(sums, "is the sum of other rows"), (unlike, "is unlike the rows beside it")]
        {
            let Some(&first) = places.first() else { continue };
            let text =
                quoted(&rows[first].filled().map(|cell| cell.text).collect::<Vec<_>>().join(" "));
            let lines: Vec<_> =
                places.iter().take(100).map(|&place| rows[place].line.to_string()).collect();
            let advice = format!(
                "if it is no data, give --skip-lines {}, and else --total-row keep",
                lines.join(",")
            );
            self.origin.warn_at(
                rows[first].line,
                format_args!("{text} {doubt}, and was counted; {advice}"),
            );
        }
    }

    /// The few rows that have no name or the name of a summary, and those at either end whose
    /// cells are of other kinds than all the rest.
    fn unlike(&self, rows: &[&Row], figures: &[Sum]) -> Vec<usize> {
        let (count, mut unlike) = (rows.len(), Vec::new());
        let is_summary = |text: &str| {
            !text.contains('/')
                && [TOTAL, STATISTIC, SUMMARY].iter().any(|words| words.occur_in(text))
        };
        let tests: [&dyn Fn(&Row) -> bool; 2] =
            [&|row| row.texts().any(is_summary), &|row| row.label().is_empty()];
        for test in tests {
            let most = (count / 10).max(2).min(count / 2);
            let found: Vec<_> = (0..count).filter(|&i| test(rows[i])).take(most + 1).collect();
            unlike.extend(found.iter().filter(|_| found.len() <= most));
        }
        let edge = usize::from(count >= 4) + usize::from(count >= 7);
        for i in [0, 1, count.wrapping_sub(2), count.wrapping_sub(1)]
            .into_iter()
            .filter(|&i| count >= 3 && i < count)
        {
            let others = || {
                (edge..count - edge).filter(|&other| other != i).take(200).map(|other| rows[other])
            };
            let differs = |column: usize| {
                let usual = others().next().map_or(Kind::Empty, |row| row.cell(column).kind());
                usual != Kind::Empty
                    && rows[i].cell(column).kind() != usual
                    && others().all(|row| row.cell(column).kind() == usual)
            };
            unlike
                .extend((others().nth(1).is_some() && (0..self.column).any(differs)).then_some(i));
        }
        // Full marks stand first, are round, and are never passed, in a list that is not sorted.
        if let [first, rest @ ..] = figures
            && !self.additive
            && self.column > 0
            && (3..500).contains(&rest.len())
            && first.value % 5.0 == 0.0
            && rest.iter().all(|other| other.value <= first.value)
            && !rest.is_sorted_by(|a, b| a.value >= b.value)
        {
            unlike.push(0);
        }
        unlike.sort_unstable();
        unlike.dedup();
        unlike
    }

    /// Says so if a column of few values parts the rows into series. `settled` are columns in a flag.
    pub fn warn_of_series(&self, rows: &[Row], columns: &Columns, settled: &[usize]) {
        let mut found = Vec::new();
        for column in columns.matching(settled, |column| {
            column.texts > column.numbers && (2..=50).contains(&column.distinct)
        }) {
            let mut series = BTreeMap::<_, Vec<_>>::new();
            rows.iter().for_each(|row| {
                series.entry(row.cell(column).text).or_default().push(self.figure(row).value.abs())
            });
            let median = |values: &mut Vec<f64>| {
                let middle = values.len() / 2;
                *values.select_nth_unstable_by(middle, f64::total_cmp).1
            };
            let (least, most) = series
                .values_mut()
                .map(median)
                .fold((f64::MAX, 0.0), |(least, most), next| (next.min(least), next.max(most)));
            let differ = most > 10.0 * least || SERIES.occur_in(&columns.all[column].title);
            found.extend(
                (series.len() > 1 && rows.len() >= series.len() + (rows.len() / 3).max(2))
                    .then_some((!differ, column, series.len())),
            );
        }
        let Some((are_alike, column, count)) = found.into_iter().min() else { return };
        let (column, flag) = (columns.describe(column), columns.for_a_flag(column));
        let said = format!(
            "the rows fall into {count} series by {column}, and all are pooled; --where {flag}=VALUE picks one, and --by {flag} answers for each"
        );
        if are_alike { self.origin.note(said) } else { self.origin.warn(said) }
    }
}

/// The places of the figures that are the sum of all the others, or of a run beside them.
fn sums(figures: &[Sum], unseen: Sum) -> Vec<usize> {
    let unit =
        figures.iter().map(|figure| figure.slack).filter(|&place| place > 0.0).fold(1.0, f64::min);
    let grain = unit
        * figures
            .iter()
            .fold(0u128, |gcd, figure| gcd.gcd(&((figure.value.abs() / unit).round() as u128)))
            as f64;
    let mut found = Vec::new();
    if figures.iter().all(|figure| figure.value >= 0.0) {
        let mut values: Vec<f64> = figures.iter().map(|figure| figure.value).collect();
        found = heads_of_runs(&values, grain);
        values.reverse();
        found.extend(heads_of_runs(&values, grain).iter().map(|place| values.len() - 1 - place));
        found.sort_unstable();
    }
    // With its regions set aside, a nation is the sum of all that is left.
    let left = || (0..figures.len()).filter(|place| found.binary_search(place).is_err());
    let all = left().fold(unseen, |all, place| all + figures[place]);
    let is_whole = |&place: &usize| {
        let (own, gap) =
            (figures[place].value.abs(), (all.value - 2.0 * figures[place].value).abs());
        // Rounded parts miss their total by a little, which only a large total can tell from chance.
        let slack = (all.rows as f64 * grain / 2.0).min(own * CHANCE / 100.0);
        gap <= 1e-11 * own + slack
            && (all.rows > 3 && (own > 20.0 || !found.is_empty())
                || all.rows > 2 && own * CHANCE > grain)
    };
    let whole: Vec<_> = left().filter(is_whole).collect();
    found.extend(whole);
    found.sort_unstable();
    found.dedup();
    found
}

/// The values that are the sum of the run below them, where that is too much for chance.
fn heads_of_runs(values: &[f64], grain: f64) -> Vec<usize> {
    let mut before = vec![0.0];
    values.iter().for_each(|value| before.push(before[before.len() - 1] + value));
    let error = 1e-13 * before[values.len()];
    let run_end = |head: usize| {
        let reach = before.get(head + 1)? + values[head];
        let end = before.partition_point(|&sum| sum <= reach + error) - 1;
        (before[end] >= reach - error && end > head + 1).then_some(end)
    };
    // Runs that tile the whole table are no chance, however small their numbers.
    for start in [0, 1] {
        let mut heads: Vec<_> = std::iter::successors(Some(start), |&head| run_end(head)).collect();
        if heads.pop() == Some(values.len()) && heads.len() > 1 && 3 * heads.len() <= values.len() {
            return heads;
        }
    }
    // A run meets a value once in as many grains as its average member has, and each of the larger
    // values has had that chance too.
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    let is_sure = |&head: &usize| {
        let (members, tries) = (
            run_end(head).map_or(0, |end| end - head - 1),
            sorted.partition_point(|&value| value >= values[head]),
        );
        members > 1
            && grain.max(error) * (members * tries) as f64 <= CHANCE * values[head]
            && values[head] > 0.0
    };
    (0..values.len()).filter(is_sure).collect()
}
