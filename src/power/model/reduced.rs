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
            (self.quota, self.mirrored) = (blocking, !self.mirrored);
        } else if self.weights.last() > Some(&self.quota) {
            self.weights.iter_mut().for_each(|weight| *weight = self.quota.min(*weight));
        } else {
            let factor = common_factor(&self.weights);
            if factor == 1 {
                let crowd = self.crowd();
                self.weights.drain(..crowd);
                self.positions.drain(..crowd);
                return crowd > 0;
            }
            self.weights.iter_mut().for_each(|weight| *weight /= factor);
            self.quota = self.quota.div_ceil(factor);
        }
        true
    }

    /// How many of the smallest voters are found unable, even together, to bridge any gap that the
    /// larger ones leave. The search costs a small part of a count, and gives up beyond that.
    fn crowd(&self) -> usize {
        let (voters, mut rest) = (self.weights.len(), self.total());
        let counting = self.quota.saturating_mul(voters as u128).min(1 << (voters / 2 + 5).min(99));
        let mut allowed = (counting >> 10).clamp(2, 1 << 16) as usize;
        // The sums of the larger voters that leave the outcome to the rest.
        let mut open = vec![0];
        for (crowd, &weight) in self.weights.iter().enumerate().rev() {
            let Some(left) = allowed.checked_sub(open.len()) else { break };
            (allowed, rest) = (left, rest - weight);
            open = open.iter().copied().chain(open.iter().map(|sum| sum + weight)).collect();
            open.retain(|&sum| sum < self.quota && self.quota <= sum + rest);
            open.sort();
            open.dedup();
            if open.is_empty() {
                return crowd;
            }
        }
        0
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
