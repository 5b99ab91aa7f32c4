//! All that was found about one quota.

use std::borrow::Cow;

use super::call::Call;
use super::headers::Headers;
use super::plan::{Plan, Which};
use super::rules::RuleView;
use crate::cli::arithmetic::roughly;
use crate::cli::document::colour::Colour;
use crate::cli::text::{capitalised, listed, name_or_position, percent};
use crate::proto::compute_power_request::Index;
use crate::proto::fairness_goal::{Measure, Search};
use crate::proto::{ComputePowerRequest, ComputePowerResponse, FairnessGoal};

/// A sentence names this many voters, and counts the rest.
const MAX_NAMED: usize = 6;

/// The calls for one quota.
pub(in crate::cli) struct Calls {
    /// About the voters with every change made, and all that is asked of them.
    pub main: Call,
    /// About the voters before a change.
    pub earlier: Option<Call>,
    /// Somebody else's plan.
    pub compared: Option<Call>,
    /// The search again with vetoes allowed, where that gives a clearly fairer plan.
    pub with_veto: Option<Call>,
}

/// What the input says of the voters and the rules, and no call does.
pub(in crate::cli) struct Labels {
    /// One for each voter, or none.
    pub colours: Vec<Option<Colour>>,
    /// What each further rule counts, in the order of the request.
    pub rule_names: Vec<String>,
    pub headers: Headers,
    /// Whether the votes as given are only a baseline, in proportion to population.
    pub is_census: bool,
}

pub(in crate::cli) struct Case {
    /// These two are those of the main call.
    pub(super) request: ComputePowerRequest,
    pub(super) reply: ComputePowerResponse,
    pub(super) compared_reply: Option<ComputePowerResponse>,
    /// That of the main call is first.
    pub(super) plans: Vec<Plan>,
    /// The plan that the others are compared with.
    pub(super) baseline: Which,
    pub(super) headers: Headers,
    pub(super) rules: Vec<RuleView>,
    pub(super) colours: Vec<Option<Colour>>,
}

impl Case {
    pub fn new(calls: Calls, labels: Labels) -> Self {
        let main = calls.main;
        let baseline = if labels.is_census { Which::Proportional } else { Which::Present };
        let mut plans = Vec::new();
        if let Some(earlier) = &calls.earlier {
            let mut unchanged = Plan::audited(baseline, earlier);
            unchanged.pad_to(main.reply.voters.len());
            plans.push(Plan::audited(Which::Changed, &main));
            plans.push(unchanged);
        } else {
            plans.push(Plan::audited(baseline, &main));
        }
        if let Some(compared) = &calls.compared {
            plans.push(Plan::audited(Which::Compared, compared));
        }
        plans.extend(Plan::found(Which::Proposed, &main));
        if let Some(with_veto) = &calls.with_veto {
            plans.extend(Plan::found(Which::WithVeto, with_veto));
        }
        Self {
            baseline,
            headers: labels.headers,
            rules: RuleView::all(&main.request, &main.reply, &labels.rule_names),
            colours: labels.colours,
            request: main.request,
            reply: main.reply,
            compared_reply: calls.compared.map(|call| call.reply),
            plans,
        }
    }

    pub fn quota_as_written(&self) -> &str {
        &self.request.quota
    }

    pub(super) fn rows(&self) -> usize {
        self.reply.voters.len()
    }

    pub(super) fn name(&self, voter: usize) -> Cow<'_, str> {
        name_or_position(&self.reply.voters[voter].name, voter)
    }

    /// Some rows as a sentence names them: "Ashford and Fenner", or "voters 4, 5 and 6".
    pub fn in_words(&self, rows: &[usize]) -> String {
        let mut names: Vec<_> = rows.iter().take(MAX_NAMED).map(|&row| self.name(row)).collect();
        if rows.len() > MAX_NAMED {
            names.push(format!("{} more", rows.len() - MAX_NAMED).into());
        }
        let names = listed(&names);
        let are_nameless = rows.iter().all(|&row| self.reply.voters[row].name.is_empty());
        let has_several_members = rows.iter().any(|&row| self.members(row) > 1);
        match (has_several_members, are_nameless, rows.len()) {
            (true, true, 1) => format!("the members of row {names}"),
            (true, true, _) => format!("the members of rows {names}"),
            (true, false, _) => format!("the members for {names}"),
            (false, true, 1) => format!("voter {names}"),
            (false, true, _) => format!("voters {names}"),
            (false, false, _) => names,
        }
    }

    /// Likewise, to start a sentence. A name is left as its owner writes it.
    pub(super) fn as_subject(&self, rows: &[usize]) -> String {
        let names = self.in_words(rows);
        if names.starts_with(self.name(rows[0]).as_ref()) { names } else { capitalised(&names) }
    }

    pub fn has_shapley_shubik(&self) -> bool {
        self.request.indices.contains(&Index::ShapleyShubik.into())
    }

    pub(super) fn members_in(&self, rows: impl IntoIterator<Item = usize>) -> u32 {
        rows.into_iter().map(|row| self.members(row)).sum()
    }

    /// How many like voters a row stands for.
    pub(super) fn members(&self, row: usize) -> u32 {
        self.request.headcounts.get(row).copied().unwrap_or(1)
    }

    /// The plan of the main call: the changed one if there is one, and else the present one.
    pub(super) fn main(&self) -> &Plan {
        &self.plans[0]
    }

    pub(super) fn is_main(&self, plan: &Plan) -> bool {
        plan.which == self.main().which
    }

    pub(super) fn present(&self) -> &Plan {
        self.plan(self.baseline).expect("every case has a baseline")
    }

    /// The key in CSV of one of a plan's figures. The alternative plan has none, since the columns of a
    /// CSV must not come and go with what a search finds.
    pub(super) fn key(&self, plan: &Plan, figure: &str) -> Option<String> {
        match plan.which {
            _ if self.is_main(plan) => Some(figure.to_owned()),
            Which::Present | Which::Proportional => Some(format!("earlier_{figure}")),
            Which::WithVeto => None,
            other => Some(format!("{}_{figure}", other.name())),
        }
    }

    pub(super) fn plan(&self, which: Which) -> Option<&Plan> {
        self.plans.iter().find(|plan| plan.which == which)
    }

    /// What stands above a plan's columns among those of other quotas: "3/4", or "3/4 proposed".
    pub(super) fn heading_with_quota(&self, plan: &Plan) -> String {
        match &self.plans[..] {
            [_] => self.request.quota.clone(),
            _ => format!("{} {}", self.request.quota, plan.which.name()),
        }
    }

    /// Whether a plan has votes of its own. A search for a quota keeps the present ones.
    pub(super) fn has_own_votes(&self, plan: &Plan) -> bool {
        let is_found = matches!(plan.which, Which::Proposed | Which::WithVeto);
        !is_found || self.reply.quota_curve.is_none()
    }

    pub(super) fn has_further_rules(&self) -> bool {
        !self.request.also_required.is_empty() || !self.request.alternatives.is_empty()
    }

    pub(super) fn goal(&self) -> Option<&FairnessGoal> {
        self.request.fairness.as_ref()
    }

    /// Whether this is a search for weights under the default rule, which lets a present veto stay.
    pub fn may_keep_vetoes(&self) -> bool {
        self.goal().is_some_and(|goal| match &goal.search {
            Some(Search::WeightSearch(search)) => !search.no_veto && !goal.allow_veto,
            _ => false,
        })
    }

    /// The share of power that a voter ought to have.
    pub(super) fn target(&self, voter: usize) -> Option<f64> {
        self.reply.voters[voter].target
    }

    pub(super) fn has_populations(&self) -> bool {
        self.goal().is_some_and(|goal| !goal.populations.is_empty())
    }

    /// The voters, such as a chair, who are left out of the audit.
    pub(super) fn outsiders(&self) -> Vec<usize> {
        let is_outside = |&row: &usize| self.goal().is_some() && self.target(row).is_none();
        (0..self.rows()).filter(is_outside).collect()
    }

    pub(super) fn has_outsider(&self) -> bool {
        !self.outsiders().is_empty()
    }

    /// For one member of each district: its share of the districts' people.
    pub(super) fn population_shares(&self) -> Vec<Option<f64>> {
        self.shares_among_districts(|row| self.population(row) / f64::from(self.members(row)))
    }

    /// Likewise its share of the districts' votes.
    pub(super) fn vote_shares(&self, plan: &Plan) -> Vec<Option<f64>> {
        self.shares_among_districts(|row| roughly(&plan.voters[row].votes))
    }

    /// The second of those shares over the first, less one.
    pub(super) fn vote_deviations(&self, plan: &Plan) -> Vec<Option<f64>> {
        let shares = self.vote_shares(plan).into_iter().zip(self.population_shares());
        shares.map(|(votes, people)| Some(votes? / people? - 1.0)).collect()
    }

    fn population(&self, row: usize) -> f64 {
        self.goal().and_then(|goal| goal.populations.get(row)).map_or(0.0, |people| roughly(people))
    }

    fn shares_among_districts(&self, of_a_member: impl Fn(usize) -> f64) -> Vec<Option<f64>> {
        let is_district = |&row: &usize| self.population(row) > 0.0;
        let of_row = |row| of_a_member(row) * f64::from(self.members(row));
        let total: f64 = (0..self.rows()).filter(is_district).map(of_row).sum();
        let share = |row| (is_district(&row) && total > 0.0).then(|| of_a_member(row) / total);
        (0..self.rows()).map(share).collect()
    }

    /// What power is compared with.
    pub(super) fn yardstick(&self) -> String {
        match self.goal() {
            Some(goal) if goal.square_root => "square-root share".to_owned(),
            _ if self.has_populations() => "population share".to_owned(),
            _ => self.headers.share_name(),
        }
    }

    /// The voters with the most people first, or else those with the most votes.
    pub(super) fn largest_first(&self) -> Vec<usize> {
        let share = |voter| {
            if self.has_populations() { self.target(voter) } else { self.main().vote_share(voter) }
        };
        let shares: Vec<f64> = (0..self.rows()).map(|voter| share(voter).unwrap_or(0.0)).collect();
        let mut voters = Vec::from_iter(0..self.rows());
        voters.sort_by(|&one, &other| shares[other].total_cmp(&shares[one]));
        voters
    }

    fn measure(&self) -> Measure {
        self.goal().map_or(Measure::Unspecified, |goal| goal.measure())
    }

    /// A figure of the measure, with its unit.
    pub(super) fn measured(&self, figure: f64) -> String {
        // An exactly fair plan is off by a rounding error, which would show as "<0.01%".
        let percentage = percent(if figure < 1e-12 { 0.0 } else { figure }, 2);
        match self.measure() {
            Measure::AbsoluteRange => percentage.replace('%', " points"),
            _ => percentage,
        }
    }

    /// Whether one figure of the measure is lower than another, by enough to show.
    pub(super) fn is_fairer(&self, one: f64, other: f64) -> bool {
        one < other && self.measured(one) != self.measured(other)
    }

    pub(super) fn measure_name(&self) -> &'static str {
        match self.measure() {
            Measure::Unspecified | Measure::WorstRelative => "worst deviation",
            Measure::RelativeRange => "range of deviations",
            Measure::TotalAbsolute => "total deviation",
            Measure::AbsoluteRange => "range of gaps",
        }
    }
}
