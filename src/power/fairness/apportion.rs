//! The plan that a search starts from: whole weights within their ranges, near the target shares.
//!
//! The largest remainder method gives it, unless votes are left over that no tier can take, because
//! a tier takes one vote for each of its voters. Dynamic programming then finds a plan near that
//! one, or shows that there is none.
//!
//! With `n` districts, it is enough to look `2n` votes to each side. The way from the rounded plan
//! to any other is a sum of steps that each move some tiers by one vote, and so the total by at most
//! `n`. Among more than `2n` such steps, some cancel out and can be dropped.

use super::board::Weights;
use super::ranges::Ranges;
use super::tiers::Tiers;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;

/// A plan with exactly `votes`, if there is one.
pub(super) fn exactly(
    tiers: &Tiers,
    ranges: &Ranges,
    votes: usize,
    workers: &Workers,
) -> Result<Option<Weights>> {
    if !ranges.may_add_up_to(tiers, votes) {
        return Ok(None);
    }
    let rounded = largest_remainders(tiers, ranges, votes);
    if tiers.total(&rounded) == votes {
        return Ok(Some(rounded));
    }

    let widest = (0..rounded.len()).map(|tier| ranges.width(tier)).max().unwrap_or(0);
    let max_radius = widest.min(2 * tiers.districts_from(0));
    let mut radius = 0;
    while radius < max_radius {
        workers.check()?;
        radius = max_radius.min(2 * radius + 1);
        if let Some(plan) = any_plan(tiers, &ranges.around(&rounded, radius), votes) {
            return Ok(Some(plan));
        }
    }
    Ok(None)
}

/// The price of finding the highest total up to `total` that has a plan, and that plan.
pub(super) fn cost(tiers: &Tiers, total: f64) -> Cost {
    /// Working out the quota at one total, in scalar steps.
    const QUOTA_STEPS: f64 = 20.0;

    let count = tiers.ascending.len() as f64;
    let districts = tiers.districts_from(0) as f64;
    let trying_totals = rates::SCALAR_STEP * ((QUOTA_STEPS + count) * total);
    if count == districts {
        return trying_totals;
    }
    let entries = (count + 1.0) * total.min(2.0 * districts * (districts + 1.0));
    trying_totals + (rates::THREAD_BYTE * size_of::<u16>() as f64 + rates::SCALAR_STEP) * entries
}

/// Rounds the ideal weights down, and gives the votes that are left to the tiers that lost most.
/// The plan falls short of `votes` if no tier that has room can take the rest.
fn largest_remainders(tiers: &Tiers, ranges: &Ranges, votes: usize) -> Weights {
    let ideal = ideal_weights(tiers, ranges, votes);
    let mut plan: Weights = ideal.iter().map(|&weight| weight as usize).collect();
    let mut left = votes - tiers.total(&plan);
    loop {
        let can_rise = |&i: &usize| {
            let is_below_next = plan.get(i + 1).is_none_or(|&next| plan[i] < next);
            is_below_next && plan[i] < ranges.max[i] && tiers.ascending[i].voters.len() <= left
        };
        let remainder = |&i: &usize| ideal[i] - plan[i] as f64;
        let candidates = (0..plan.len()).filter(can_rise);
        let Some(tier) = candidates.max_by(|a, b| remainder(a).total_cmp(&remainder(b))) else {
            return plan;
        };
        plan[tier] += 1;
        left -= tiers.ascending[tier].voters.len();
    }
}

/// Fractional weights in proportion to the target shares, clamped to their ranges. Bisection finds
/// the scale at which they add up to `votes`.
fn ideal_weights(tiers: &Tiers, ranges: &Ranges, votes: usize) -> Vec<f64> {
    const BISECTIONS: usize = 50;

    let count = tiers.ascending.len();
    let weight = |i: usize, scale: f64| {
        (tiers.ascending[i].share * scale).clamp(ranges.min[i] as f64, ranges.max[i] as f64)
    };
    let total = |scale: f64| -> f64 {
        (0..count).map(|i| weight(i, scale) * tiers.ascending[i].voters.len() as f64).sum()
    };
    // Every weight is at its minimum at the one end, and at its maximum at the other.
    let mut low = 1.0;
    let mut high = votes as f64 / tiers.ascending[0].share;
    for _ in 0..BISECTIONS {
        // The geometric mean, since the ends may be many orders of magnitude apart.
        let middle = (low * high).sqrt();
        if total(middle) <= votes as f64 {
            low = middle;
        } else {
            high = middle;
        }
    }
    (0..count).map(|i| weight(i, low)).collect()
}

/// Some plan with exactly `votes`, which must be at least the ranges' lowest total. The ranges must
/// be narrow enough for a `u16`.
fn any_plan(tiers: &Tiers, ranges: &Ranges, votes: usize) -> Option<Weights> {
    const UNREACHABLE: u16 = u16::MAX;

    // `rows[tier][amount]` is the fewest votes above its minimum that the tier can have, where it
    // and the tiers below it have `amount` votes above theirs in all. Fewer is always better, since
    // it leaves the next tier more choice.
    let extra = votes - tiers.total(&ranges.min);
    let mut rows: Vec<Vec<u16>> = Vec::new();
    for (i, tier) in tiers.ascending.iter().enumerate() {
        let size = tier.voters.len();
        let mut row = vec![UNREACHABLE; extra + 1];
        if let Some(below) = rows.last() {
            // The tier starts level with the one below, or at its own minimum.
            for (amount, &rise) in below.iter().enumerate().filter(|it| *it.1 != UNREACHABLE) {
                let rise = (ranges.min[i - 1] + usize::from(rise)).saturating_sub(ranges.min[i]);
                if let Some(entry) = row.get_mut(amount + rise * size) {
                    *entry = (*entry).min(rise as u16);
                }
            }
        } else {
            row[0] = 0;
        }
        // From there it may rise one vote at a time.
        for amount in size..=extra {
            let rise = row[amount - size].saturating_add(1);
            if usize::from(rise) < ranges.width(i) {
                row[amount] = row[amount].min(rise);
            }
        }
        rows.push(row);
    }

    let mut plan = ranges.min.clone();
    let mut amount = extra;
    for (i, row) in rows.iter().enumerate().rev() {
        if row[amount] == UNREACHABLE {
            return None;
        }
        let rise = usize::from(row[amount]);
        plan[i] += rise;
        amount -= rise * tiers.ascending[i].voters.len();
    }
    Some(plan)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::super::tiers::Tier;
    use super::*;
    use crate::oracle::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_plan_is_found_for_exactly_the_totals_that_have_one(
            steps in prop::collection::vec((1..6usize, 0..4usize, 0..9usize, 0..9u8), 1..5),
        ) {
            let mut tiers = Tiers { ascending: Vec::new() };
            let mut ranges = Ranges { min: Vec::new(), max: Vec::new() };
            let mut share = 0.001;
            let mut plans = vec![Vec::new()];
            for (size, min_step, width, share_step) in steps {
                share += f64::from(share_step) / 100.0;
                tiers.ascending.push(Tier { voters: vec![0; size], share });
                let min = ranges.min.last().unwrap_or(&1) + min_step;
                let max = (min + width).max(*ranges.max.last().unwrap_or(&0));
                ranges.min.push(min);
                ranges.max.push(max);
                plans = plans.iter().flat_map(|plan| (min..=max).map(move |weight| [&plan[..], &[weight]].concat())).collect();
            }
            let totals = BTreeSet::from_iter(plans.iter().filter(|plan| plan.is_sorted()).map(|plan| tiers.total(plan)));

            let workers = Workers::for_tests();
            for votes in 0..tiers.total(&ranges.max) + 3 {
                let plan = exactly(&tiers, &ranges, votes, &workers)?;
                prop_assert_eq!(plan.is_some(), totals.contains(&votes), "{} votes", votes);
                prop_assert!(plan.is_none_or(|plan| ranges.contains(&plan) && tiers.total(&plan) == votes));
            }
        }
    }
}
