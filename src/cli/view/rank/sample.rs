//! An even, seeded sample of a stream of any length, to draw its curve from.

use crate::cli::number::Number;

/// Enough to draw the curve to within a pixel or two.
pub(super) const SAMPLE_SIZE: usize = 50_000;

pub(in crate::cli) struct Reservoir {
    pub(super) kept: Vec<f64>,
    pub(super) seen: usize,
    random: fastrand::Rng,
}

impl Reservoir {
    pub fn new() -> Self {
        Self { kept: Vec::new(), seen: 0, random: fastrand::Rng::with_seed(0) }
    }

    /// Values at even steps through a histogram, whose counts add up to `total`.
    pub fn of_histogram(entries: &[(Number, u32)], total: u32) -> Self {
        let size = SAMPLE_SIZE.min(total as usize) as u64;
        let mut kept = Vec::new();
        let mut seen = 0;
        for (value, count) in entries {
            seen += u64::from(*count);
            kept.resize((seen * size / u64::from(total)) as usize, value.roughly());
        }
        Self { kept, seen: total as usize, ..Self::new() }
    }

    /// Reservoir sampling: each value seen so far is kept with the same chance.
    pub fn offer(&mut self, value: f64) {
        self.seen += 1;
        if self.kept.len() < SAMPLE_SIZE {
            self.kept.push(value);
        } else if let Some(slot) = self.kept.get_mut(self.random.usize(..self.seen)) {
            *slot = value;
        }
    }
}
