//! The rules of a request, each with the votes that it needs.

use crate::budget::Limits;
use crate::cli::input::Total;
use crate::decimal::{Scaled, write_short};
use crate::power::Quota;
use crate::proto::{ComputePowerRequest, ComputePowerResponse, Rule};

pub(super) struct RuleView {
    /// What it counts: "votes", "members", or the title of a column.
    pub counts: String,
    pub counts_heads: bool,
    /// Whether it belongs to another way to pass.
    is_alternative: bool,
    pub needed: String,
}

impl RuleView {
    /// The first rule, and then the further ones, whose columns have these `titles`.
    pub fn all(
        request: &ComputePowerRequest,
        reply: &ComputePowerResponse,
        titles: &[String],
    ) -> Vec<Self> {
        let mut rules = vec![Self {
            counts: "votes".to_owned(),
            counts_heads: false,
            is_alternative: false,
            needed: reply.quota.clone(),
        }];
        let alternatives = request.alternatives.iter().flat_map(|way| &way.rules);
        let further = request.also_required.iter().chain(alternatives);
        for (place, (rule, title)) in further.zip(titles).enumerate() {
            rules.push(Self {
                counts: title.clone(),
                counts_heads: rule.weights.is_empty(),
                is_alternative: place >= request.also_required.len(),
                needed: votes_needed(rule, request.weights.len()).unwrap_or_default(),
            });
        }
        rules
    }

    /// What stands above its columns: "senate: 35" or "or members: 24".
    pub fn heading(&self) -> String {
        let or = if self.is_alternative { "or " } else { "" };
        format!("{or}{}: {}", self.counts, self.needed)
    }

    /// By how much these votes pass what is needed, or with a minus sign fall short.
    pub fn margin(&self, votes: &String) -> String {
        Total::of([(votes, 1), (&format!("-{}", self.needed), 1)])
    }
}

/// The reply has this only for the first rule, so the library's own code works it out for the others.
/// Coalitions are listed only where each row is one voter.
fn votes_needed(rule: &Rule, voters: usize) -> Option<String> {
    let quota = Quota::parse(&rule.quota, "quota").ok()?;
    if rule.weights.is_empty() {
        return Some(quota.units_needed(voters as u128, 0).to_string());
    }
    let Scaled { total, places, .. } = Scaled::parse(&rule.weights, "", &Limits::DEFAULT).ok()?;
    Some(write_short(quota.units_needed(total, places), places))
}
