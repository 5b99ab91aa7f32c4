//! The fewest voters who can pass a motion, and who can block one. They need no count.

use crate::power::model::Threshold;

/// Either is absent where even all voters together cannot do it.
pub(crate) fn to_pass_and_to_block(rule: &Threshold) -> (Option<u32>, Option<u32>) {
    let mut ascending = rule.weights.clone();
    ascending.sort_unstable();
    let blocking = rule.total() + 1 - rule.quota;
    (fewest_to_reach(rule.quota, &ascending), fewest_to_reach(blocking, &ascending))
}

fn fewest_to_reach(mut needed: u128, ascending: &[u128]) -> Option<u32> {
    let mut heaviest_first = ascending.iter().rev();
    let mut voters = 0;
    while needed > 0 {
        needed = needed.saturating_sub(*heaviest_first.next()?);
        voters += 1;
    }
    Some(voters)
}
