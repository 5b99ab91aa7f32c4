//! Finds the numbers in a column that are the sum of others, such as a region among its towns.
//!
//! Among small numbers that happens by chance: 1, 2, 3. So each match is weighed by the *grain* of
//! the column, the largest number of which all are multiples. The finer the grain beside the
//! numbers, the less likely is an exact match.

use num_integer::Integer;

use super::summaries::{LARGEST_SMALL_SUM, ROUNDING_ERROR, Sum};

/// A match that is likelier than this to be chance is passed over.
const CHANCE: f64 = 0.01;

/// The error in a running sum, as a part of the whole column's.
const RUNNING_ERROR: f64 = 1e-13;

/// The places, ascending, of the figures that are the sum of all the others, or of a run beside
/// them. `unseen` are the other rows of the column.
pub(super) fn find(figures: &[Sum], unseen: Sum) -> Vec<usize> {
    let grain = grain(figures);
    let mut found = subtotals(figures, grain);

    // With its regions set aside, a nation is the sum of all that is left.
    let left: Vec<usize> =
        (0..figures.len()).filter(|place| found.binary_search(place).is_err()).collect();
    let all = left.iter().fold(unseen, |all, &place| all + figures[place]);
    let has_subtotals = !found.is_empty();
    for place in left {
        let value = figures[place].value;
        let size = value.abs();

        // Rounded parts miss their total by a little, which only a large total can tell from chance.
        let slack = (all.rows as f64 * grain / 2.0).min(size * CHANCE / 100.0);
        let is_half_of_all = (all.value - 2.0 * value).abs() <= ROUNDING_ERROR * size + slack;
        let is_beyond_chance = all.rows > 3 && (size > LARGEST_SMALL_SUM || has_subtotals)
            || all.rows > 2 && size * CHANCE > grain;
        if is_half_of_all && is_beyond_chance {
            found.push(place);
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The greatest common divisor, to the finest decimal place that is written: 0.25 for 1.50 and 0.75.
fn grain(figures: &[Sum]) -> f64 {
    let last_places = figures.iter().map(|figure| figure.slack).filter(|&place| place > 0.0);
    let unit = last_places.fold(1.0, f64::min);
    let in_units = figures.iter().map(|figure| (figure.value.abs() / unit).round() as u128);
    unit * in_units.fold(0, |divisor, units| units.gcd(&divisor)) as f64
}

/// The places, ascending, of the figures that are the sum of the run below them or above them.
fn subtotals(figures: &[Sum], grain: f64) -> Vec<usize> {
    // Runs are found by a search among running sums, which must not fall.
    if !figures.iter().all(|figure| figure.value >= 0.0) {
        return Vec::new();
    }
    let mut values: Vec<f64> = figures.iter().map(|figure| figure.value).collect();
    let mut found = Runs::new(&values).heads(grain);

    values.reverse();
    for from_the_end in Runs::new(&values).heads(grain) {
        found.push(values.len() - 1 - from_the_end);
    }
    found.sort_unstable();
    found
}

/// Finds the *heads*: the values that are the sum of a run of values just after them.
struct Runs<'a> {
    values: &'a [f64],
    /// The sum of the values before each place, and lastly of all.
    sum_before: Vec<f64>,
    error: f64,
}

impl<'a> Runs<'a> {
    fn new(values: &'a [f64]) -> Self {
        let mut sum_before = vec![0.0];
        let mut sum = 0.0;
        for value in values {
            sum += value;
            sum_before.push(sum);
        }
        Self { values, sum_before, error: RUNNING_ERROR * sum }
    }

    /// The place just past the run that adds up to the value at `head`, if there is such a run.
    fn end(&self, head: usize) -> Option<usize> {
        let target = self.sum_before.get(head + 1)? + self.values[head];
        let end = self.sum_before.partition_point(|&sum| sum <= target + self.error) - 1;
        let is_met = self.sum_before[end] >= target - self.error;
        (is_met && end > head + 1).then_some(end)
    }

    /// The heads that are too unlikely to be chance.
    fn heads(&self, grain: f64) -> Vec<usize> {
        // The first value may be a grand total, above the first head.
        if let Some(heads) = self.tiling(0).or_else(|| self.tiling(1)) {
            return heads;
        }
        let mut descending = self.values.to_vec();
        descending.sort_unstable_by(|a, b| b.total_cmp(a));

        let mut heads = Vec::new();
        let mut rows_in_runs = 0;
        for (head, &value) in self.values.iter().enumerate() {
            let Some(end) = self.end(head) else { continue };
            let members = end - head - 1;
            // A run's sum grows in steps of `value / members`, so it hits the value with a chance
            // of `grain * members / value`. Each larger value has had such a try too.
            let tries = descending.partition_point(|&other| other >= value);
            let is_unlikely = grain.max(self.error) * (members * tries) as f64 <= CHANCE * value;
            if members > 1 && value > 0.0 && is_unlikely {
                heads.push(head);
                rows_in_runs += 1 + members;
            }
        }
        // Subtotals give a table its shape. A sum or two in a long list are holders who moved funds.
        if 2 * rows_in_runs >= self.values.len() { heads } else { Vec::new() }
    }

    /// The heads, if their runs follow each other from `start` to the very end. That is no chance
    /// however small the numbers, given two runs or more that average two members or more.
    fn tiling(&self, start: usize) -> Option<Vec<usize>> {
        let mut heads = Vec::new();
        let mut head = start;
        while let Some(end) = self.end(head) {
            heads.push(head);
            head = end;
        }
        let count = self.values.len();
        (head == count && heads.len() > 1 && 3 * heads.len() <= count).then_some(heads)
    }
}
