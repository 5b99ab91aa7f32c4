//! All that was found about one quota.

use std::borrow::Cow;

use super::plan::{Plan, Which};
use crate::cli::diagnostic::Diagnostic;
use crate::cli::text::{name_or_position, percent};
use crate::proto::fairness_goal::Measure;
use crate::proto::{ComputePowerRequest, ComputePowerResponse, FairnessGoal};

/// A request with its reply.
pub(in crate::cli) struct Call {
    pub request: ComputePowerRequest,
    pub reply: ComputePowerResponse,
}

/// The calls for one quota.
pub(in crate::cli) struct Calls {
    pub present: Call,
    /// The present plan before a change.
    pub earlier: Option<Call>,
    /// Somebody else's plan.
    pub compared: Option<Call>,
}

pub(in crate::cli) struct Case {
    /// These two are about the present plan.
    pub(super) request: ComputePowerRequest,
    pub(super) reply: ComputePowerResponse,
    pub(super) compared_reply: Option<ComputePowerResponse>,
    /// The present one is first.
    pub(super) plans: Vec<Plan>,
}

impl Case {
    pub fn new(calls: Calls) -> Self {
        let present = calls.present;
        let mut plans = vec![Plan::audited(Which::Present, &present)];
        if let Some(earlier) = &calls.earlier {
            let mut plan = Plan::audited(Which::Earlier, earlier);
            plan.pad_to(present.reply.voters.len());
            plans.push(plan);
        }
        if let Some(compared) = &calls.compared {
            plans.push(Plan::audited(Which::Compared, compared));
        }
        if let Some(fairest) = present.reply.plans.first() {
            plans.push(Plan::found(Which::Proposed, fairest, &present));
        }
        Self {
            request: present.request,
            reply: present.reply,
            compared_reply: calls.compared.map(|call| call.reply),
            plans,
        }
    }

    /// Warns if a quota in votes is another share of the compared plan's total.
    pub fn shifted_quota(&self) -> Option<Diagnostic> {
        let present = self.present();
        let compared = self.plan(Which::Compared)?;
        let is_share = self.request.quota.contains(['%', '/']);
        if is_share || present.share(&present.quota) == compared.share(&compared.quota) {
            return None;
        }
        let warning = Diagnostic::warning(format_args!(
            "the quota is {} in one plan and {} in the other; write it as a share to keep it the same",
            present.votes_needed(),
            compared.votes_needed()
        ));
        Some(warning.about("--quota"))
    }

    pub(super) fn rows(&self) -> usize {
        self.reply.voters.len()
    }

    pub(super) fn name(&self, voter: usize) -> Cow<'_, str> {
        name_or_position(&self.reply.voters[voter].name, voter)
    }

    /// How many like voters a row stands for.
    pub(super) fn members(&self, row: usize) -> u32 {
        self.request.headcounts.get(row).copied().unwrap_or(1)
    }

    pub(super) fn present(&self) -> &Plan {
        &self.plans[0]
    }

    pub(super) fn plan(&self, which: Which) -> Option<&Plan> {
        self.plans.iter().find(|plan| plan.which == which)
    }

    /// Whether a plan has votes of its own. A search for a quota keeps the present ones.
    pub(super) fn has_own_votes(&self, plan: &Plan) -> bool {
        plan.which != Which::Proposed || self.reply.quota_curve.is_none()
    }

    pub(super) fn goal(&self) -> Option<&FairnessGoal> {
        self.request.fairness.as_ref()
    }

    /// The share of power that a voter ought to have.
    pub(super) fn target(&self, voter: usize) -> Option<f64> {
        self.reply.voters[voter].target
    }

    pub(super) fn has_populations(&self) -> bool {
        self.goal().is_some_and(|goal| !goal.populations.is_empty())
    }

    /// Whether some voter, such as a chair, is left out of the audit.
    pub(super) fn has_outsider(&self) -> bool {
        self.goal().is_some() && self.reply.voters.iter().any(|voter| voter.target.is_none())
    }

    /// What power is compared with.
    pub(super) fn yardstick(&self) -> &'static str {
        match self.goal() {
            Some(goal) if goal.square_root => "square-root share",
            _ if self.has_populations() => "population share",
            _ => "vote share",
        }
    }

    /// The voters with the most votes first.
    pub(super) fn largest_first(&self) -> Vec<usize> {
        let share = |voter| self.present().vote_share(voter).unwrap_or(0.0);
        let shares: Vec<f64> = (0..self.rows()).map(share).collect();
        let mut voters = Vec::from_iter(0..self.rows());
        voters.sort_by(|&one, &other| shares[other].total_cmp(&shares[one]));
        voters
    }

    fn measure(&self) -> Measure {
        self.goal().map_or(Measure::Unspecified, |goal| goal.measure())
    }

    /// A figure of the measure, with its unit.
    pub(super) fn measured(&self, figure: f64) -> String {
        let percentage = percent(figure, 2);
        match self.measure() {
            Measure::AbsoluteRange => percentage.replace('%', " points"),
            _ => percentage,
        }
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
