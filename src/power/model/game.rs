//! A request's rules, checked and scaled to whole numbers.

use super::headcounts::Headcounts;
use super::quota::Quota;
use super::reduced::Reduced;
use super::rivals;
use super::sliding::Sliding;
use super::threshold::{MAX_VOTERS_IN_CLASSES, Threshold};
use crate::budget::Limits;
use crate::decimal::{self, Scaled};
use crate::error::{Error, Result, one_each_or_none};
use crate::power::request::{Request, Rule};

pub(crate) struct Game {
    /// The request's own quota, as written.
    pub quota: Quota,
    /// The request's own weights are in units of `10^-places`.
    pub places: u32,
    /// The same for each of [`Self::further_rules`].
    pub further_places: Vec<u32>,
    /// A motion passes by meeting every rule of any one way. The request's own rule comes first.
    pub ways: Vec<Vec<Threshold>>,
    pub form: Form,
    pub headcounts: Headcounts,
    /// How many weights the request has. With headcounts, the voters are more.
    pub entries: usize,
}

/// The simplest form that a game can be counted in.
pub(crate) enum Form {
    /// The votes do not matter: every motion passes, or none does.
    Foregone,
    /// One rule.
    Single(Reduced),
    /// Several rules, on one list of weights and on head counts.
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
        let Scaled { units, places, total } =
            scale(&request.weights, "weights", &headcounts, limits)?;
        let quota = Quota::parse_for_total(&request.quota, "quota", total, places)?;
        let voters = units.len();
        let mut ways =
            vec![vec![Threshold { quota: quota.threshold(total, places), weights: units }]];

        check_number_of_rules(request, voters, limits)?;
        let mut reader =
            RuleReader { entries, voters, headcounts: &headcounts, limits, places: Vec::new() };
        ways[0].extend(reader.read_all(&request.also_required, "also_required")?);
        for (i, rules) in request.alternatives.iter().enumerate() {
            let field = format!("alternatives[{i}].rules");
            if rules.is_empty() {
                return Err(Error::invalid(field, "is empty; give at least one"));
            }
            ways.push(reader.read_all(rules, &field)?);
        }
        let further_places = reader.places;

        let rivals = rivals::masks(&request.rivals, voters)?;
        let form = if rivals.is_empty() { Form::of(&ways) } else { Form::Rivals(rivals) };
        Ok(Self { quota, places, further_places, form, ways, headcounts, entries })
    }

    /// The request's own rule.
    pub fn rule(&self) -> &Threshold {
        &self.ways[0][0]
    }

    /// The rules after the request's own, in the request's order.
    pub fn further_rules(&self) -> impl Iterator<Item = &Threshold> {
        self.ways.iter().flatten().skip(1)
    }

    pub fn voters(&self) -> usize {
        self.rule().weights.len()
    }

    pub fn has_several_rules(&self) -> bool {
        self.ways.len() > 1 || self.ways[0].len() > 1
    }

    /// The game in which each of these groups is one voter. It has no rivals.
    pub fn grouped<'a>(&self, groups: impl Iterator<Item = &'a [usize]> + Clone) -> Self {
        let merge = |rule: &Threshold| {
            let weigh = |group: &[usize]| group.iter().map(|&voter| rule.weights[voter]).sum();
            Threshold { quota: rule.quota, weights: groups.clone().map(weigh).collect() }
        };
        let ways: Vec<Vec<_>> =
            self.ways.iter().map(|way| way.iter().map(merge).collect()).collect();
        Self {
            quota: self.quota.clone(),
            places: self.places,
            further_places: self.further_places.clone(),
            form: Form::of(&ways),
            ways,
            headcounts: Headcounts::default(),
            entries: groups.count(),
        }
    }

    pub fn rivals(&self) -> &[u64] {
        if let Form::Rivals(rivals) = &self.form { rivals } else { &[] }
    }

    /// Whether it has one rule and no rivals.
    pub fn is_plain(&self) -> bool {
        !self.has_several_rules() && self.rivals().is_empty()
    }

    /// The votes needed, as a decimal.
    pub fn votes_needed(&self) -> String {
        decimal::write_short(self.quota.units_needed(self.rule().total(), self.places), self.places)
    }
}

fn check_number_of_rules(request: &Request, voters: usize, limits: &Limits) -> Result<()> {
    let required = 1 + request.also_required.len();
    let all = required + request.alternatives.iter().map(|way| way.len().max(1)).sum::<usize>();
    Limits::check_length("also_required", "rules", required, limits.rules)?;
    Limits::check_length("alternatives", "rules", all, limits.rules)?;
    if all > 1 && voters > MAX_VOTERS_IN_CLASSES {
        let problem = format!(
            "{voters} voters, and several rules are limited to {MAX_VOTERS_IN_CLASSES}; use one rule"
        );
        return Err(Error::too_many_voters(problem, MAX_VOTERS_IN_CLASSES, voters));
    }
    Ok(())
}

/// Reads the rules after the first, which must be about the same voters.
struct RuleReader<'a> {
    entries: usize,
    voters: usize,
    headcounts: &'a Headcounts,
    limits: &'a Limits,
    /// The decimal places of each rule that has been read.
    places: Vec<u32>,
}

impl RuleReader<'_> {
    fn read_all(&mut self, rules: &[Rule], field: &str) -> Result<Vec<Threshold>> {
        rules
            .iter()
            .enumerate()
            .map(|(i, rule)| self.read(rule, &format!("{field}[{i}]")))
            .collect()
    }

    fn read(&mut self, rule: &Rule, field: &str) -> Result<Threshold> {
        let weights_field = format!("{field}.weights");
        one_each_or_none(&weights_field, rule.weights.len(), self.entries)?;
        let Scaled { units, places, total } = if rule.weights.is_empty() {
            Scaled { units: vec![1; self.voters], places: 0, total: self.voters as u128 }
        } else {
            scale(&rule.weights, &weights_field, self.headcounts, self.limits)?
        };
        let quota = Quota::parse_for_total(&rule.quota, &format!("{field}.quota"), total, places)?;
        self.places.push(places);
        Ok(Threshold { quota: quota.threshold(total, places), weights: units })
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
            further_places: vec![0; ways.iter().flatten().count() - 1],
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
