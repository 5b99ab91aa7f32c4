//! An even, seeded sample of a stream of any length, to draw its curve from.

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
