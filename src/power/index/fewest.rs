//! The fewest voters who can pass a motion, and who can block one. They need no count.

use crate::power::model::Threshold;
use crate::power::report::Report;

pub(crate) fn add(report: &mut Report, rule: &Threshold) {
    let mut weights = rule.weights.clone();
    weights.sort_unstable();
    let fewest = |mut needed: u128| {
        let mut heaviest = weights.iter().rev();
        while needed > 0 {
            needed = needed.saturating_sub(*heaviest.next()?);
        }
        Some((weights.len() - heaviest.len()) as u32)
    };
    (report.fewest_to_pass, report.fewest_to_block) =
        (fewest(rule.quota), fewest(rule.total() + 1 - rule.quota));
}
