//! Several rules as one quota for each size of coalition.

use super::reduced::common_factor;
use super::threshold::Threshold;

/// A game in which a coalition's size sets the weight that it needs: any mix of head counts and
/// of rules on one list of weights.
#[derive(Debug, Clone)]
pub(crate) struct Sliding {
    pub weights: Vec<u128>,
    /// For each size from 0 to all. One more than the total where that size never wins.
    pub quotas: Vec<u128>,
}

impl Sliding {
    /// Returns nothing if the rules use two lists of weights.
    pub fn new(ways: &[Vec<Threshold>]) -> Option<Self> {
        let counts_heads =
            |rule: &Threshold| rule.weights.iter().all(|&weight| weight == rule.weights[0]);
        let mut lists =
            ways.iter().flatten().filter(|rule| !counts_heads(rule)).map(|rule| &rule.weights);
        let voters = ways[0][0].weights.len();
        let list = lists.next().cloned().unwrap_or_else(|| vec![0; voters]);
        if lists.any(|other| *other != list) {
            return None;
        }

        let factor = common_factor(&list);
        let weights: Vec<u128> = list.iter().map(|weight| weight / factor).collect();
        let never = weights.iter().sum::<u128>() + 1;
        let mut quotas = vec![never; voters + 1];
        for way in ways {
            let (heads, weighted): (Vec<_>, Vec<_>) =
                way.iter().partition(|rule| counts_heads(rule));
            let needed = weighted.iter().map(|rule| rule.quota.div_ceil(factor)).max().unwrap_or(0);
            for (size, quota) in (0..).zip(&mut quotas) {
                if heads.iter().all(|rule| size * rule.weights[0] >= rule.quota) {
                    *quota = needed.min(*quota);
                }
            }
        }
        Some(Self { weights, quotas })
    }
}
