//! The weights that a search may propose.
//!
//! Districts with equal populations stand on one rung, and the rungs ascend. Every such plan is
//! one vote for each district, plus "lifts" that each add a vote to all rungs from some rung up.
//! Which totals can be reached is thus a question of making change, with lifts as the coins.

use num_integer::Integer;

use super::target::Target;

pub(super) struct Rung {
    pub voters: Vec<usize>,
    /// The target share of each of them.
    pub share: f64,
}

pub(super) struct Ladder {
    pub rungs: Vec<Rung>,
}

impl Ladder {
    pub fn new(target: &Target) -> Self {
        let people = |&voter: &usize| target.populations[voter];
        let mut districts: Vec<_> =
            (0..target.shares.len()).filter(|voter| people(voter) > 0).collect();
        districts.sort_by_key(people);
        let rung =
            |voters: &[usize]| Rung { voters: voters.to_vec(), share: target.shares[voters[0]] };
        Self { rungs: districts.chunk_by(|a, b| people(a) == people(b)).map(rung).collect() }
    }

    /// The votes that a lift from this rung takes.
    pub fn districts_from(&self, rung: usize) -> usize {
        self.rungs[rung..].iter().map(|rung| rung.voters.len()).sum()
    }

    /// The votes in a plan that has one weight for each rung.
    pub fn total(&self, weights: &[usize]) -> usize {
        self.rungs.iter().zip(weights).map(|(rung, weight)| rung.voters.len() * weight).sum()
    }

    /// A plan near the target shares, with as many of `votes` as can be handed out. There must
    /// be at least one for each district.
    pub fn apportion(&self, votes: usize) -> Vec<usize> {
        let lifts: Vec<usize> =
            (0..self.rungs.len()).map(|rung| self.districts_from(rung)).collect();
        let change = Change::new(&lifts, votes);
        let votes =
            (lifts[0]..=votes).rfind(|total| change.can_pay(total - lifts[0])).unwrap_or(lifts[0]);
        let leaves_change = |total: usize| total <= votes && change.can_pay(votes - total);

        // Round the ideal down, and further down until what is left can be handed out.
        let scaled = |scale: usize| -> Vec<usize> {
            self.rungs.iter().map(|rung| ((rung.share * scale as f64) as usize).max(1)).collect()
        };
        let halving =
            std::iter::successors(Some(0), |&cut| (cut < votes).then(|| votes.min(2 * cut + 1)));
        let rounded =
            halving.map(|cut| scaled(votes - cut)).find(|plan| leaves_change(self.total(plan)));
        let mut weights = rounded.expect("one vote each leaves change");

        let mut total = self.total(&weights);
        while total < votes {
            let shortfall =
                |&rung: &usize| self.rungs[rung].share * votes as f64 - weights[rung] as f64;
            let has_room =
                |&rung: &usize| weights.get(rung + 1).is_none_or(|&above| weights[rung] < above);
            let singles = (0..weights.len()).filter(has_room);
            let single =
                singles.filter(|&rung| leaves_change(total + self.rungs[rung].voters.len()));
            let raised = match single.max_by(|a, b| shortfall(a).total_cmp(&shortfall(b))) {
                Some(rung) => rung..rung + 1,
                None => {
                    lifts.iter().position(|lift| leaves_change(total + lift)).unwrap_or(0)
                        ..weights.len()
                }
            };
            weights[raised].iter_mut().for_each(|weight| *weight += 1);
            total = self.total(&weights);
        }
        weights
    }
}

/// The amounts that some coins can pay.
struct Change {
    small_amounts: Vec<bool>,
    /// Beyond the square of the largest coin, every multiple of this can be paid.
    common_factor: usize,
}

impl Change {
    /// The coins descend. No amount above `most` will be asked about.
    fn new(coins: &[usize], most: usize) -> Self {
        let mut payable = vec![true];
        for amount in 1..=most.min(coins[0] * coins[0]) {
            payable.push(coins.iter().rev().any(|&coin| coin <= amount && payable[amount - coin]));
        }
        Self {
            small_amounts: payable,
            common_factor: coins.iter().fold(0, |factor, coin| coin.gcd(&factor)),
        }
    }

    fn can_pay(&self, amount: usize) -> bool {
        self.small_amounts.get(amount).copied().unwrap_or(amount.is_multiple_of(self.common_factor))
    }
}
