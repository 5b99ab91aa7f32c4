//! The rules of a request, each with the votes that it needs.

use crate::budget::Limits;
use crate::cli::arithmetic::Total;
use crate::cli::text::listed;
use crate::decimal::{Scaled, write_short};
use crate::power::Quota;
use crate::proto::{ComputePowerRequest, ComputePowerResponse, Rule};

pub(super) struct RuleView {
    /// What it counts: "votes", "members", or the header of a column.
    pub counts: String,
    pub counts_heads: bool,
    /// Which way to pass it belongs to. The first rule's is 0.
    way: usize,
    pub needed: String,
}

impl RuleView {
    /// The first rule, and then the further ones, whose columns have these `headers`.
    pub fn all(
        request: &ComputePowerRequest,
        reply: &ComputePowerResponse,
        headers: &[String],
    ) -> Vec<Self> {
        let mut rules = vec![Self {
            counts: "votes".to_owned(),
            counts_heads: false,
            way: 0,
            needed: reply.quota.clone(),
        }];
        let alternatives = request.alternatives.iter().map(|way| &way.rules);
        let ways = std::iter::once(&request.also_required).chain(alternatives);
        let further =
            ways.enumerate().flat_map(|(way, rules)| rules.iter().map(move |it| (way, it)));
        for ((way, rule), header) in further.zip(headers) {
            rules.push(Self {
                counts: header.clone(),
                counts_heads: rule.weights.is_empty(),
                way,
                needed: votes_needed(rule, request).unwrap_or_default(),
            });
        }
        rules
    }

    /// "17 votes and 3 members; or else 24 members".
    pub fn all_in_words(rules: &[Self]) -> String {
        let in_words = |way: &[Self]| listed(&Vec::from_iter(way.iter().map(Self::in_words)));
        let ways: Vec<_> = rules.chunk_by(|one, next| one.way == next.way).map(in_words).collect();
        ways.join("; or else ")
    }

    fn in_words(&self) -> String {
        let plural = if self.needed == "1" { "" } else { "s" };
        match self.counts.as_str() {
            _ if self.counts_heads => format!("{} member{plural}", self.needed),
            "votes" => format!("{} vote{plural}", self.needed),
            header => format!("{} by {header}", self.needed),
        }
    }

    /// What stands above its columns: "senate: 35" or "or members: 24".
    pub fn heading(&self) -> String {
        let or = if self.way > 0 { "or " } else { "" };
        format!("{or}{}: {}", self.counts, self.needed)
    }

    /// By how much these votes pass what is needed, or with a minus sign fall short.
    pub fn margin(&self, votes: &String) -> String {
        Total::of([(votes, 1), (&format!("-{}", self.needed), 1)])
    }
}

/// The reply has this only for the first rule, so the library's own code works it out for the others.
fn votes_needed(rule: &Rule, request: &ComputePowerRequest) -> Option<String> {
    let mut votes = Scaled { units: vec![1; request.weights.len()], places: 0, total: 0 };
    if !rule.weights.is_empty() {
        votes = Scaled::parse(&rule.weights, "", &Limits::DEFAULT).ok()?;
    }
    let mut total = 0u128;
    for (row, units) in votes.units.into_iter().enumerate() {
        let members = request.headcounts.get(row).copied().unwrap_or(1);
        total = total.checked_add(units.checked_mul(members.into())?)?;
    }
    let quota = Quota::parse(&rule.quota, "quota").ok()?;
    Some(write_short(quota.units_needed(total, votes.places), votes.places))
}
