//! Shows the answer to `reckon power`.

mod summary;
mod table;

use std::borrow::Cow;
use std::io::{self, Write};

use super::View;
use super::records::Records;
use crate::cli::text::name_or_position;
use crate::proto::voter_power::Role;
use crate::proto::{ComputePowerRequest, ComputePowerResponse, FairnessGoal, Plan};

pub(in crate::cli) struct PowerView<'a> {
    request: &'a ComputePowerRequest,
    pub(super) reply: &'a ComputePowerResponse,
    /// Whether the table lists every voter, however many there are.
    all: bool,
    /// Each voter's share of the votes. Like all floats here, it is only for showing.
    pub(super) vote_shares: Vec<f64>,
    /// The power of the voters with a target under the best plan.
    planned_for_districts: f64,
}

impl<'a> PowerView<'a> {
    pub fn new(
        request: &'a ComputePowerRequest,
        reply: &'a ComputePowerResponse,
        all: bool,
    ) -> Self {
        let weights: Vec<f64> =
            request.weights.iter().map(|weight| weight.parse().unwrap_or(0.0)).collect();
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let planned =
            reply.plans.iter().take(1).flat_map(|plan| plan.banzhaf.iter().zip(&reply.voters));
        let planned_for_districts =
            planned.filter(|(_, voter)| voter.target.is_some()).map(|(power, _)| power).sum();
        Self {
            request,
            reply,
            all,
            vote_shares: weights.iter().map(|weight| weight / total).collect(),
            planned_for_districts,
        }
    }

    pub(super) fn name(&self, voter: usize) -> Cow<'a, str> {
        name_or_position(&self.reply.voters[voter].name, voter)
    }

    pub(super) fn goal(&self) -> Option<&'a FairnessGoal> {
        self.request.fairness.as_ref()
    }

    /// The fairest plan found.
    pub(super) fn plan(&self) -> Option<&'a Plan> {
        self.reply.plans.first()
    }

    /// What power is compared with.
    pub(super) fn yardstick(&self) -> &'static str {
        match self.goal().map(|goal| (goal.square_root, goal.populations.is_empty())) {
            Some((true, _)) => "square-root share",
            Some((false, false)) => "population share",
            _ => "vote share",
        }
    }

    /// The voters with the most votes first.
    pub(super) fn largest_first(&self) -> Vec<usize> {
        let mut voters = Vec::from_iter(0..self.reply.voters.len());
        voters.sort_by(|&a, &b| self.vote_shares[b].total_cmp(&self.vote_shares[a]));
        voters
    }

    fn population(&self, voter: usize) -> &'a str {
        self.goal()
            .and_then(|goal| goal.populations.get(voter))
            .unwrap_or(&self.request.weights[voter])
    }

    fn planned_deviation(&self, voter: usize) -> Option<f64> {
        Some(
            self.plan()?.banzhaf[voter]
                / self.planned_for_districts
                / self.reply.voters[voter].target?
                - 1.0,
        )
    }

    fn role(&self, voter: usize) -> &'static str {
        match self.reply.voters[voter].role() {
            Role::Unspecified => "",
            Role::Dummy => "dummy",
            Role::Veto => "veto",
            Role::Dictator => "dictator",
        }
    }

    fn has_shapley_shubik(&self) -> bool {
        !self.request.indices.is_empty()
    }
}

impl View for PowerView<'_> {
    const MESSAGE: &'static str = "reckon.v1.ComputePowerResponse";

    fn reply(&self) -> &impl prost::Message {
        self.reply
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        table::write(self, out)?;
        writeln!(out)?;
        summary::sentences(self).iter().try_for_each(|sentence| writeln!(out, "{sentence}"))
    }

    fn records(&self) -> Records<'_> {
        let voters = &self.reply.voters;
        let mut records = Records::new(voters.len());
        records.text("name", |i| self.name(i));
        records.plain("weight", |i| &self.request.weights[i]);
        records.plain("swings", |i| &voters[i].swings);
        records.real("banzhaf", |i| voters[i].banzhaf);
        records.real("penrose", |i| voters[i].penrose);
        records.real("power_to_prevent", |i| voters[i].power_to_prevent);
        records.real("power_to_initiate", |i| voters[i].power_to_initiate);
        records.plain("role", |i| self.role(i));
        if self.has_shapley_shubik() {
            records.real("shapley_shubik", |i| voters[i].shapley_shubik);
        }
        if self.goal().is_some() {
            records.plain("population", |i| self.population(i));
            records.real("target", |i| voters[i].target);
            records.real("relative_deviation", |i| voters[i].relative_deviation);
        }
        if let Some(plan) = self.plan() {
            records.plain("proposed_quota", |_| &plan.quota);
            records.plain("proposed_weight", |i| &plan.weights[i]);
            records.real("proposed_banzhaf", |i| Some(plan.banzhaf[i]));
            records.real("proposed_relative_deviation", |i| self.planned_deviation(i));
        }
        if self.reply.estimated {
            records.plain("estimated", |_| true);
            records.real("penrose_low", |i| voters[i].penrose_bounds.map(|bounds| bounds.low));
            records.real("penrose_high", |i| voters[i].penrose_bounds.map(|bounds| bounds.high));
        }
        records
    }
}
