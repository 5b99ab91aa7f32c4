//! A request's rules, checked and scaled to whole numbers.

use super::headcounts::Headcounts;
use super::quota::Quota;
use super::reduced::Reduced;
use super::rivals;
use super::sliding::Sliding;
use super::threshold::{MOST_WIDE_VOTERS, Threshold};
use crate::budget::Limits;
use crate::decimal::{self, Scaled};
use crate::error::{Error, Excess, Result, one_each_or_none};
use crate::power::request::{Request, Rule};

pub(crate) struct Game {
    /// The request's own quota, as written.
    pub quota: Quota,
    /// The request's own weights are in units of `10^-places`.
    pub places: u32,
    /// A motion passes by meeting every rule of any one way. The request's own rule comes first.
    pub ways: Vec<Vec<Threshold>>,
    pub form: Form,
    pub headcounts: Headcounts,
    /// As many as the request has weights.
    pub entries: usize,
}

/// The simplest form that a game can be counted in.
pub(crate) enum Form {
    /// The votes do not matter: every motion passes, or none does.
    Foregone,
    Single(Reduced),
    Sliding(Sliding),
    /// Several rules on several lists of weights.
    Mixed,
    /// Any rules, and each voter's rivals as bits.
    Rivals(Vec<u64>),
}

impl Form {
    pub fn of(ways: &[Vec<Threshold>]) -> Self {
        match ways {
            [way] if way.len() == 1 => Reduced::new(&way[0]).map_or(Self::Foregone, Self::Single),
            _ => Sliding::new(ways).map_or(Self::Mixed, Self::Sliding),
        }
    }
}

impl Game {
    pub fn new(request: &Request, limits: &Limits) -> Result<Self> {
        let entries = request.weights.len();
        if entries == 0 {
            return Err(Error::invalid("weights", "is empty; give at least one"));
        }
        Limits::check_length("weights", "voters", entries, limits.voters)?;
        let headcounts = Headcounts::new(&request.headcounts, entries, limits)?;
        let quota = Quota::parse(&request.quota, "quota")?;
        let Scaled { units, places, total } =
            scale(&request.weights, "weights", &headcounts, limits)?;
        let voters = units.len();
        let mut ways =
            vec![vec![Threshold { quota: quota.threshold(total, places), weights: units }]];

        let required = 1 + request.also_required.len();
        let all = required + request.alternatives.iter().map(|way| way.len().max(1)).sum::<usize>();
        Limits::check_length("also_required", "rules", required, limits.rules)?;
        Limits::check_length("alternatives", "rules", all, limits.rules)?;
        if all > 1 && voters > MOST_WIDE_VOTERS {
            let problem = format!(
                "{voters} voters, and several rules are limited to {MOST_WIDE_VOTERS}; use one rule"
            );
            let excess = Excess::new("voters", MOST_WIDE_VOTERS as u64, voters as u64);
            return Err(Error::TooCostly { problem, excess });
        }
        let threshold = |rule: &Rule, field: String| {
            let (quota, list) =
                (Quota::parse(&rule.quota, &format!("{field}.quota"))?, format!("{field}.weights"));
            one_each_or_none(&list, rule.weights.len(), entries)?;
            let Scaled { units, places, total } = match rule.weights.len() {
                0 => Scaled { units: vec![1; voters], places: 0, total: voters as u128 },
                _ => scale(&rule.weights, &list, &headcounts, limits)?,
            };
            Ok(Threshold { quota: quota.threshold(total, places), weights: units })
        };
        let thresholds = |rules: &[Rule], list: &str| -> Result<Vec<_>> {
            rules
                .iter()
                .enumerate()
                .map(|(i, rule)| threshold(rule, format!("{list}[{i}]")))
                .collect()
        };
        ways[0].extend(thresholds(&request.also_required, "also_required")?);
        for (i, rules) in request.alternatives.iter().enumerate() {
            let list = format!("alternatives[{i}].rules");
            if rules.is_empty() {
                return Err(Error::invalid(list, "is empty; give at least one"));
            }
            ways.push(thresholds(rules, &list)?);
        }
        if !request.headcounts.is_empty() && !request.rivals.is_empty() {
            return Err(Error::invalid(
                "headcounts",
                "cannot go with rivals; give each member a row",
            ));
        }
        let rivals = rivals::masks(&request.rivals, voters)?;
        let form = if rivals.is_empty() { Form::of(&ways) } else { Form::Rivals(rivals) };
        Ok(Self { quota, places, form, ways, headcounts, entries })
    }

    /// The request's own rule.
    pub fn rule(&self) -> &Threshold {
        &self.ways[0][0]
    }

    pub fn voters(&self) -> usize {
        self.rule().weights.len()
    }

    pub fn has_several_rules(&self) -> bool {
        self.ways.len() > 1 || self.ways[0].len() > 1
    }

    /// The game in which each of these groups is one voter. It has no rivals.
    pub fn grouped<'a>(&self, groups: impl Iterator<Item = &'a [usize]> + Clone) -> Self {
        let merge = |Threshold { quota, weights }: &Threshold| Threshold {
            quota: *quota,
            weights: groups
                .clone()
                .map(|group| group.iter().map(|&voter| weights[voter]).sum())
                .collect(),
        };
        let ways: Vec<Vec<_>> =
            self.ways.iter().map(|way| way.iter().map(merge).collect()).collect();
        let (quota, headcounts, entries) =
            (self.quota.clone(), Headcounts::default(), groups.count());
        Self { quota, places: self.places, form: Form::of(&ways), ways, headcounts, entries }
    }

    pub fn rivals(&self) -> &[u64] {
        if let Form::Rivals(rivals) = &self.form { rivals } else { &[] }
    }

    /// Whether one threshold says all.
    pub fn is_plain(&self) -> bool {
        !self.has_several_rules() && self.rivals().is_empty()
    }

    /// The votes needed, as a decimal.
    pub fn votes_needed(&self) -> String {
        decimal::write_short(self.quota.units_needed(self.rule().total(), self.places), self.places)
    }
}

/// The weight of each voter, from that of each entry.
fn scale(
    texts: &[String],
    field: &str,
    headcounts: &Headcounts,
    limits: &Limits,
) -> Result<Scaled> {
    let decimals = decimal::parse_list(texts.iter().map(String::as_str), field)?;
    Scaled::new(&headcounts.spell_out(decimals), field, limits)
}

#[cfg(test)]
impl Game {
    pub fn from_ways(ways: Vec<Vec<Threshold>>) -> Self {
        let quota = Quota::parse(&ways[0][0].quota.to_string(), "quota").unwrap();
        Self {
            quota,
            places: 0,
            form: Form::of(&ways),
            entries: ways[0][0].weights.len(),
            ways,
            headcounts: Headcounts::default(),
        }
    }

    pub fn from_rule(quota: u128, weights: &[u128]) -> Self {
        Self::from_ways(vec![vec![Threshold { quota, weights: weights.to_vec() }]])
    }
}
