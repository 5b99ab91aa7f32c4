//! The share of voting orders that a member of each class decides.
//!
//! A member of the last class decides when a profile is ahead of it, with one fewer of its own
//! class than that profile needs. Any other voter decides when its vote lowers the need, and the
//! number of the last class ahead of it lies between the two needs. Every term is a chance, so
//! none is negative.

use std::ops::Mul;

use super::{Classes, FIRST_OUTER, LAST, SECOND};
use crate::budget::Workers;
use crate::error::Result;
use crate::power::engine::counts;

pub(super) fn count(classes: &Classes, needs: &[u16], workers: &Workers) -> Result<Vec<f64>> {
    let tables = Tables::new(classes, workers)?;
    let lines = needs.len() / classes.line_length();
    let by_task = workers.map((0..lines).step_by(classes.lines_in_task()), |first| {
        let mut decided = vec![0.0; classes.count()];
        for line in first..lines.min(first + classes.lines_in_task()) {
            tables.add_line(classes, needs, line, &mut decided);
        }
        Ok(decided)
    })?;
    let share = |class: usize| {
        let whole_class: f64 = by_task.iter().map(|decided| decided[class]).sum();
        whole_class.min(1.0) / classes.size(class).max(1) as f64
    };
    Ok((0..classes.count()).map(share).collect())
}

/// Here the "others" are the voters outside the last class.
struct Tables {
    /// For each class, the ways to choose each number of its members.
    of_class: Vec<Vec<Wide>>,
    of_others: Vec<Wide>,
    of_all: Vec<Wide>,
    /// For one of the others, by the number of others ahead of it: see [`chances_of_fewer`].
    fewer: Vec<Vec<f64>>,
}

impl Tables {
    fn new(classes: &Classes, workers: &Workers) -> Result<Self> {
        let last = classes.size(LAST);
        let others = classes.voters() - last;
        let mut fewer = Vec::with_capacity(others);
        for ahead in 0..others {
            workers.check()?;
            fewer.push(chances_of_fewer(last, others, ahead));
        }
        Ok(Self {
            of_class: classes.members.iter().map(|class| binomials(class.len())).collect(),
            of_others: binomials(others),
            of_all: binomials(classes.voters()),
            fewer,
        })
    }

    /// Adds, for each class, the share of orders that some member decides after one of this
    /// line's profiles.
    fn add_line(&self, classes: &Classes, needs: &[u16], line: usize, decided: &mut [f64]) {
        let mut yes = classes.start_of_line(line);
        let outer_yes: usize = yes.iter().sum();
        let outer_ways = (FIRST_OUTER..classes.count())
            .fold(Wide::ONE, |ways, class| ways * self.of_class[class][yes[class]]);
        let others = self.fewer.len();

        for second in 0..classes.line_length() {
            yes[SECOND] = second;
            let profile = line * classes.line_length() + second;
            let need = usize::from(needs[profile]);
            let ahead = outer_yes + second;
            let ways = outer_ways * self.of_class[SECOND][second];

            if (1..=classes.size(LAST)).contains(&need) {
                // The first voters are just enough to pass, and one of the last class ends them.
                let passing = ahead + need;
                let are_first = (ways * self.of_class[LAST][need]).over(self.of_all[passing]);
                decided[LAST] += are_first * need as f64 / passing as f64;
            }

            // How far on the profile is in which one more of a class says yes.
            let mut stride = 1;
            for class in SECOND..classes.count() {
                let left = classes.size(class) - yes[class];
                if left > 0 && needs[profile + stride] != needs[profile] {
                    let lower_need = usize::from(needs[profile + stride]);
                    let are_first = ways.over(self.of_others[ahead]);
                    let is_next = left as f64 / (others - ahead) as f64;
                    let is_between = self.fewer[ahead][need] - self.fewer[ahead][lower_need];
                    decided[class] += are_first * is_next * is_between;
                }
                stride *= classes.size(class) + 1;
            }
        }
    }
}

/// For each `k` up to `last + 1`: the chance that fewer than `k` of the last class precede a voter
/// who follows just `ahead` of the `others`. Their number has a beta-binomial distribution.
fn chances_of_fewer(last: usize, others: usize, ahead: usize) -> Vec<f64> {
    // The chance of `k + 1`, over that of `k`.
    let growth = |k: usize| {
        ((last - k) * (ahead + 1 + k)) as f64 / ((k + 1) * (others - ahead + last - k - 1)) as f64
    };
    // The chance of `k` goes in place `k + 1`. Starting near the peak keeps them all in range.
    let mut chances = vec![0.0; last + 2];
    let mean = last * (ahead + 1) / (others + 1);
    chances[mean + 1] = 1.0;
    for k in mean..last {
        chances[k + 2] = chances[k + 1] * growth(k);
    }
    for k in (0..mean).rev() {
        chances[k + 1] = chances[k + 2] / growth(k);
    }

    let all: f64 = chances.iter().sum();
    let mut sum = 0.0;
    for chance in &mut chances {
        sum += *chance;
        *chance = sum / all;
    }
    chances
}

/// `mantissa * 2^exponent`, since the binomials of over 1,000 voters are past a float's range.
#[derive(Clone, Copy)]
struct Wide {
    mantissa: f64,
    exponent: i32,
}

impl Wide {
    const ONE: Self = Self { mantissa: 1.0, exponent: 0 };

    fn over(self, whole: Self) -> f64 {
        self.mantissa / whole.mantissa * f64::from(self.exponent - whole.exponent).exp2()
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { mantissa: self.mantissa * other.mantissa, exponent: self.exponent + other.exponent }
    }
}

/// The ways to choose 0, 1, ... `n` of `n`, each with a mantissa of at most 1.
fn binomials(n: usize) -> Vec<Wide> {
    let wide = |ways: num_bigint::BigUint| {
        let exponent = ways.bits() as usize;
        let mantissa = counts::ratio(&ways, &counts::coalitions(exponent)).unwrap_or_default();
        Wide { mantissa, exponent: exponent as i32 }
    };
    counts::binomials(n).map(wide).collect()
}
