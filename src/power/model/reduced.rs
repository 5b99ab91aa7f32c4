//! Shrinks a game with one rule before it is priced and counted.

use num_integer::Integer;

use super::threshold::Threshold;

/// The smallest game with the same swings as a [`Threshold`] that some, but not all, meet.
///
/// The weights ascend, none is zero or above the quota, they have no common factor, and the
/// quota is between 1 and a bare majority.
#[derive(Debug, Clone)]
pub(crate) struct Reduced {
    pub quota: u128,
    pub weights: Vec<u128>,
    /// Whether this game wins where the original is blocked. The two have the same swings.
    pub mirrored: bool,
    /// Where each of `weights` stands in the original.
    pub positions: Vec<usize>,
    pub original_voters: usize,
}

impl Reduced {
    /// Returns nothing where the votes cannot affect the outcome.
    pub fn new(rule: &Threshold) -> Option<Self> {
        if rule.quota == 0 || rule.quota > rule.total() {
            return None;
        }
        let original_voters = rule.weights.len();
        let mut positions: Vec<_> = (0..original_voters).filter(|&i| rule.weights[i] > 0).collect();
        positions.sort_unstable_by_key(|&i| rule.weights[i]);
        let weights = positions.iter().map(|&i| rule.weights[i]).collect();
        let mut game =
            Self { quota: rule.quota, weights, mirrored: false, positions, original_voters };
        while game.shrink() {}
        Some(game)
    }

    /// Takes one step toward the reduced form, if any is left.
    fn shrink(&mut self) -> bool {
        let blocking = self.total() - self.quota + 1;
        if blocking < self.quota {
            self.quota = blocking;
            self.mirrored = !self.mirrored;
        } else if self.weights.last() > Some(&self.quota) {
            for weight in &mut self.weights {
                *weight = self.quota.min(*weight);
            }
        } else {
            let factor = common_factor(&self.weights);
            if factor == 1 {
                let dummies = self.small_dummies();
                self.weights.drain(..dummies);
                self.positions.drain(..dummies);
                return dummies > 0;
            }
            for weight in &mut self.weights {
                *weight /= factor;
            }
            self.quota = self.quota.div_ceil(factor);
        }
        true
    }

    /// How many of the smallest voters are found never to matter, even together.
    ///
    /// With weights 1, 1, 10, 10, 10 and a quota of 15, the large voters cast 0, 10, 20 or 30 votes,
    /// and two more change no outcome. The search gives up before it costs more than a count would.
    fn small_dummies(&self) -> usize {
        let mut steps_left = self.steps_to_seek_dummies();
        let mut smaller_total = self.total();
        // The sums of the larger voters that leave the outcome to the smaller ones.
        let mut undecided = vec![0];
        for (smaller_voters, &weight) in self.weights.iter().enumerate().rev() {
            if undecided.len() > steps_left {
                break;
            }
            steps_left -= undecided.len();
            smaller_total -= weight;

            let with_voter = undecided.iter().map(|sum| sum + weight);
            undecided = undecided.iter().copied().chain(with_voter).collect();
            undecided.retain(|&sum| sum < self.quota && self.quota <= sum + smaller_total);
            undecided.sort();
            undecided.dedup();
            if undecided.is_empty() {
                return smaller_voters;
            }
        }
        0
    }

    /// About a thousandth of the steps that the quicker way to count would take.
    fn steps_to_seek_dummies(&self) -> usize {
        const MAX_STEPS: u128 = 1 << 16;

        let voters = self.weights.len();
        let by_table = self.quota.saturating_mul(voters as u128);
        let by_halves = 1 << (voters / 2 + 5).min(99);
        (by_table.min(by_halves) / 1024).clamp(2, MAX_STEPS) as usize
    }

    pub fn total(&self) -> u128 {
        self.weights.iter().sum()
    }

    /// Each distinct weight, ascending, with the number of voters who have it.
    pub fn classes(&self) -> impl Iterator<Item = (u128, usize)> {
        self.weights.chunk_by(PartialEq::eq).map(|class| (class[0], class.len()))
    }

    /// Repeats one figure for each of [`Self::classes`] into one for each voter.
    pub fn for_each_voter<T: Clone>(&self, by_class: impl IntoIterator<Item = T>) -> Vec<T> {
        let repeat = |((_, size), figure)| std::iter::repeat_n(figure, size);
        self.classes().zip(by_class).flat_map(repeat).collect()
    }

    /// Puts the voters' figures back in their original places. A voter who was dropped gets the default.
    pub fn restore_order<T: Default + Clone>(
        &self,
        figures: impl IntoIterator<Item = T>,
    ) -> Vec<T> {
        let mut restored = vec![T::default(); self.original_voters];
        for (&position, figure) in self.positions.iter().zip(figures) {
            restored[position] = figure;
        }
        restored
    }
}

/// The greatest common divisor, which is 1 for a list of zeros.
pub(crate) fn common_factor(weights: &[u128]) -> u128 {
    let mut factor = 0;
    for weight in weights {
        factor = weight.gcd(&factor);
        if factor == 1 {
            break;
        }
    }
    factor.max(1)
}
