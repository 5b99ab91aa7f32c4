//! One rule in whole numbers.

/// One threshold: a motion meets it when the weights in favour reach the quota.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Threshold {
    /// At most one more than the total.
    pub quota: u128,
    /// These sum to less than 10^38.
    pub weights: Vec<u128>,
}

impl Threshold {
    /// The voters' positions.
    pub fn heaviest_first(&self) -> Vec<usize> {
        let mut voters = Vec::from_iter(0..self.weights.len());
        voters.sort_by_key(|&voter| std::cmp::Reverse(self.weights[voter]));
        voters
    }

    /// The weight of these voters together.
    pub fn votes(&self, voters: &[usize]) -> u128 {
        voters.iter().map(|&voter| self.weights[voter]).sum()
    }

    /// Whether each voter has a veto: a motion can pass, but not without that voter.
    pub fn vetoes(&self) -> impl Iterator<Item = bool> {
        let spare = self.total().checked_sub(self.quota);
        self.weights.iter().map(move |&weight| spare.is_some_and(|spare| weight > spare))
    }

    pub fn total(&self) -> u128 {
        self.weights.iter().sum()
    }
}

/// The most voters for an engine that counts in integers of a fixed width: all that count by size
/// or serve a search. Their counts also fit a float's range.
pub(crate) const MAX_WIDE_VOTERS: usize = 1000;

/// The most voters for the engine that counts by classes, and so for several rules. Its table of
/// chances grows with their square, and is then at most 50 MB.
pub(crate) const MAX_VOTERS_IN_CLASSES: usize = 5000;
