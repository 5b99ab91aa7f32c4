//! Finds the numbers in a column that are the sum of others, such as a region among its towns.
//!
//! Among small numbers that happens by chance: 1, 2, 3. So each match is weighed by the *grain* of
//! the column, the largest number of which all are multiples. The finer the grain beside the
//! numbers, the less likely is an exact match.

use num_integer::Integer;

/// A match that is likelier than this to be chance is passed over.
const CHANCE: f64 = 0.01;

/// Subtotals are looked for among this many of the first rows.
const MAX_SEARCHED: usize = 100_000;

/// The error in a running sum, as a part of the whole column's.
const RUNNING_ERROR: f64 = 1e-13;

/// How far a sum of floats may be off, as a part of itself.
const ROUNDING_ERROR: f64 = 1e-11;

/// One number or a sum of them. These floats only spot totals: no answer passes through them.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::cli) struct Sum {
    pub value: f64,
    pub rows: u64,
    /// The last written places of the cells that may have been rounded, added up.
    pub slack: f64,
}

impl std::ops::Add for Sum {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            rows: self.rows + other.rows,
            slack: self.slack + other.slack,
        }
    }
}

impl std::ops::Sub for Sum {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            value: self.value - other.value,
            rows: self.rows - other.rows,
            slack: self.slack - other.slack,
        }
    }
}

impl Sum {
    /// Whether this cell holds `sum`, as nearly as the rounding of the cells allows.
    pub fn nearly_equals(self, sum: Self) -> bool {
        let slack = (self.slack + sum.slack) / 2.0 + ROUNDING_ERROR * sum.value.abs();
        sum.rows > 0 && (self.value - sum.value).abs() <= slack
    }
}

/// The places, ascending, of the figures that are the sum of all the others, or of a run beside
/// them. `unseen` are the other rows of the column.
pub(in crate::cli) fn find(figures: &[Sum], unseen: Sum) -> Vec<usize> {
    let grain = grain(figures);
    let mut found = subtotals(&figures[..figures.len().min(MAX_SEARCHED)], grain);

    // With its regions set aside, a nation is the sum of all that is left.
    let mut left = Vec::from_iter(0..figures.len());
    left.retain(|place| found.binary_search(place).is_err());
    let all = left.iter().fold(unseen, |all, &place| all + figures[place]);
    let has_subtotals = !found.is_empty();
    // A holder with 50 of 100 is a common arrangement.
    let are_percentages = (all.value - 100.0).abs() < 1e-9;
    for place in left {
        let value = figures[place].value;
        let size = value.abs();
        // Rounded parts miss their total by a little, which only a large total can tell from chance.
        let slack = (all.rows as f64 * grain / 2.0).min(size * CHANCE / 100.0);
        let is_half_of_all = (all.value - 2.0 * value).abs() <= ROUNDING_ERROR * size + slack;
        // The more rows there are, the rarer is one that is as large as all the others.
        let rarity = size / grain * (all.rows as f64 - 2.0).powi(2) / 2.0;
        let is_beyond_chance =
            all.rows > 2 && (rarity * CHANCE > 1.0 && !are_percentages || has_subtotals);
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
    common_divisor(figures.iter().take(MAX_SEARCHED).map(|figure| figure.value), unit)
}

/// The greatest common divisor of multiples of `unit`.
fn common_divisor(values: impl Iterator<Item = f64>, unit: f64) -> f64 {
    let in_units = values.map(|value| (value.abs() / unit).round() as u128);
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
        let below_grand_total = || {
            self.tiling(1).filter(|heads| {
                heads.iter().map(|&it| self.values[it]).sum::<f64>() >= self.values[0] - self.error
                    && self.values[0] > self.values[1]
            })
        };
        if let Some(heads) = self.tiling(0).or_else(below_grand_total) {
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
            let is_unlikely =
                |grain: f64| grain.max(self.error) * (members * tries) as f64 <= CHANCE * value;
            // Round numbers add up easily, however fine the rest of the column is.
            let own_grain = || common_divisor(self.values[head + 1..end].iter().copied(), grain);
            if members > 1 && value > 0.0 && is_unlikely(grain) && is_unlikely(own_grain()) {
                heads.push(head);
                rows_in_runs += 1 + members;
            }
        }
        // Ignore isolated matches: real subtotals cover at least half the rows.
        if 2 * rows_in_runs >= self.values.len() { heads } else { Vec::new() }
    }

    /// The heads, if their runs follow each other from `start` to the very end. That is no chance
    /// however small the numbers, given two runs or more that average two members or more.
    fn tiling(&self, start: usize) -> Option<Vec<usize>> {
        let mut heads = Vec::new();
        let mut head = start;
        let mut long_runs = 0;
        while let Some(end) = self.end(head) {
            heads.push(head);
            long_runs += usize::from(end > head + 2);
            head = end;
        }
        let count = self.values.len();
        (head == count && long_runs > 1 && 3 * heads.len() <= count).then_some(heads)
    }
}
