//! One way to share out the votes: the present one, or another to set beside it.

use super::Call;
use crate::cli::arithmetic::{roughly, weighted_sum};
use crate::cli::document::chart::Tone;
use crate::cli::text::{capitalised, percent};
use crate::power::NoticeReason;
use crate::proto::voter_power::Role;
use crate::proto::{Deviation, VoterPower};

/// Which of a case's plans this is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Which {
    Present,
    /// Votes in proportion to population, which stand in for a present plan where there is none.
    Proportional,
    /// The present one, with some votes set to others.
    Changed,
    /// Somebody else's.
    Compared,
    Proposed,
    /// A clearly fairer one than the proposal, which gives a member a veto.
    WithVeto,
}

impl Which {
    pub fn name(self) -> &'static str {
        match self {
            Self::Present => "present",
            Self::Proportional => "proportional",
            Self::Changed => "changed",
            Self::Compared => "compared",
            Self::Proposed => "proposed",
            Self::WithVeto => "alternative",
        }
    }

    /// As it stands above its columns.
    pub fn heading(self) -> String {
        capitalised(self.name())
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Present | Self::Proportional => Tone::Present,
            Self::Changed | Self::Compared => Tone::Other,
            Self::Proposed => Tone::Marked,
            Self::WithVeto => Tone::Alternative,
        }
    }
}

/// What one voter has under a plan. With headcounts, that is one member of a row.
#[derive(Clone)]
pub(super) struct Standing {
    pub votes: String,
    pub swings: String,
    pub power: Option<f64>,
    /// The share of the districts' power that it ought to have.
    pub target: Option<f64>,
    pub deviation: Option<f64>,
    pub role: Role,
}

impl Standing {
    /// Its power as a share of the districts', which is what its target is a share of.
    pub fn power_among_districts(&self) -> Option<f64> {
        Some(self.target? * (1.0 + self.deviation?))
    }
}

pub(super) struct Plan {
    pub which: Which,
    /// The votes needed.
    pub quota: String,
    pub voters: Vec<Standing>,
    pub total_votes: String,
    /// The same as a float, which like all floats here is only for showing.
    rough_total: f64,
    pub deviation: Option<Deviation>,
    pub is_estimated: bool,
    /// The share of all ways to vote that pass a motion.
    pub power_to_act: f64,
    /// The fewest voters who can pass a motion, and who can block one.
    pub fewest_to_pass: Option<u32>,
    pub fewest_to_block: Option<u32>,
    /// For a plan that a search found: whether none within its limits is fairer.
    pub is_proved: bool,
    /// Likewise: whether it is outside the tolerance that was asked for.
    pub misses_tolerance: bool,
}

impl Plan {
    /// The plan that a call was about.
    pub fn audited(which: Which, call: &Call) -> Self {
        let Call { request, reply } = call;
        let standing = |(voter, votes): (&VoterPower, &String)| Standing {
            votes: votes.clone(),
            swings: voter.swings.clone(),
            power: voter.banzhaf,
            target: voter.target,
            deviation: voter.relative_deviation,
            role: voter.role(),
        };
        let total_votes = weighted_sum(&request.weights, &request.headcounts);
        Self {
            which,
            quota: reply.quota.clone(),
            voters: reply.voters.iter().zip(&request.weights).map(standing).collect(),
            rough_total: roughly(&total_votes),
            total_votes,
            deviation: reply.deviation,
            is_estimated: reply.estimated,
            power_to_act: reply.power_to_act,
            fewest_to_pass: reply.fewest_to_pass,
            fewest_to_block: reply.fewest_to_block,
            is_proved: false,
            misses_tolerance: false,
        }
    }

    /// The fairest plan that a call's search found, if any.
    pub fn found(which: Which, call: &Call) -> Option<Self> {
        let plan = call.reply.plans.first()?;
        let standing = |voter: usize| Standing {
            votes: plan.weights[voter].clone(),
            swings: plan.swings[voter].clone(),
            power: Some(plan.banzhaf[voter]),
            target: call.reply.voters[voter].target,
            deviation: call.reply.voters[voter].target.map(|_| plan.relative_deviations[voter]),
            role: Role::try_from(plan.roles[voter]).unwrap_or_default(),
        };
        let total_votes = weighted_sum(&plan.weights, &call.request.headcounts);
        Some(Self {
            which,
            quota: plan.quota.clone(),
            voters: (0..plan.weights.len()).map(standing).collect(),
            rough_total: roughly(&total_votes),
            total_votes,
            deviation: plan.deviation,
            is_estimated: false,
            power_to_act: plan.power_to_act,
            fewest_to_pass: plan.fewest_to_pass,
            fewest_to_block: plan.fewest_to_block,
            is_proved: plan.proved_fairest,
            misses_tolerance: call.notice(NoticeReason::ToleranceNotMet).is_some(),
        })
    }

    /// Gives nothing to each voter that came later, up to so many rows.
    pub fn pad_to(&mut self, rows: usize) {
        let nothing = Standing {
            votes: "0".to_owned(),
            swings: "0".to_owned(),
            power: None,
            target: None,
            deviation: None,
            role: Role::Unspecified,
        };
        self.voters.resize(rows, nothing);
    }

    pub fn vote_share(&self, voter: usize) -> Option<f64> {
        self.share(&self.voters[voter].votes)
    }

    /// What part of all votes these are. There is none of no votes, and none above the whole.
    pub fn share(&self, votes: &str) -> Option<f64> {
        let share = roughly(votes) / self.rough_total;
        (0.0..=1.0).contains(&share).then_some(share)
    }

    /// "101 of 200 votes (50.50%)".
    pub fn votes_needed(&self) -> String {
        let votes = format!("{} of {} votes", self.quota, self.total_votes);
        match self.share(&self.quota) {
            Some(share) => format!("{votes} ({})", percent(share, 2)),
            None => votes,
        }
    }

    /// The figure of the measure of fairness.
    pub fn measured(&self) -> Option<f64> {
        Some(self.deviation?.measured)
    }

    /// The rows whose members have this role.
    pub fn holders(&self, role: Role) -> Vec<usize> {
        (0..self.voters.len()).filter(|&row| self.voters[row].role == role).collect()
    }

    pub fn has_roles(&self) -> bool {
        self.voters.iter().any(|voter| voter.role != Role::Unspecified)
    }

    pub fn power_header(&self) -> &'static str {
        if self.is_estimated { "Power (est.)" } else { "Power" }
    }
}

pub(super) fn role_name(role: Role) -> &'static str {
    match role {
        Role::Unspecified => "",
        Role::Dummy => "dummy",
        Role::Veto => "veto",
        Role::Dictator => "dictator",
    }
}
