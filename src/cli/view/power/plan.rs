//! One way to share out the votes: the present one, or another to set beside it.

use super::Call;
use crate::cli::document::chart::Tone;
use crate::cli::input::Total;
use crate::cli::text::percent;
use crate::proto::voter_power::Role;
use crate::proto::{self, Deviation, VoterPower};

/// Which of a case's plans this is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Which {
    Present,
    /// The present one, before a change.
    Earlier,
    /// Somebody else's.
    Compared,
    Proposed,
}

impl Which {
    pub fn name(self) -> &'static str {
        match self {
            Self::Present => "present",
            Self::Earlier => "earlier",
            Self::Compared => "compared",
            Self::Proposed => "proposed",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Present => Tone::Present,
            Self::Earlier | Self::Compared => Tone::Other,
            Self::Proposed => Tone::Marked,
        }
    }

    /// The key in CSV of one of its figures.
    pub fn key(self, figure: &str) -> String {
        if self == Self::Present { figure.to_owned() } else { format!("{}_{figure}", self.name()) }
    }

    /// The title for people of one of its figures.
    pub fn title(self, figure: &str) -> String {
        match self {
            Self::Present => figure.to_owned(),
            Self::Earlier => format!("{figure} before"),
            Self::Compared => format!("Compared {}", figure.to_lowercase()),
            Self::Proposed => format!("New {}", figure.to_lowercase()),
        }
    }
}

/// What one voter has under a plan. With headcounts, that is one member of a row.
#[derive(Clone)]
pub(super) struct Standing {
    pub votes: String,
    pub swings: String,
    pub power: Option<f64>,
    pub deviation: Option<f64>,
    pub role: Role,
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
}

impl Plan {
    /// The plan that a call was about.
    pub fn audited(which: Which, call: &Call) -> Self {
        let Call { request, reply } = call;
        let standing = |(voter, votes): (&VoterPower, &String)| Standing {
            votes: votes.clone(),
            swings: voter.swings.clone(),
            power: voter.banzhaf,
            deviation: voter.relative_deviation,
            role: voter.role(),
        };
        let total_votes = sum(&request.weights, &request.headcounts);
        Self {
            which,
            quota: reply.quota.clone(),
            voters: reply.voters.iter().zip(&request.weights).map(standing).collect(),
            rough_total: roughly(&total_votes),
            total_votes,
            deviation: reply.deviation,
            is_estimated: reply.estimated,
        }
    }

    /// A plan that a call's search found.
    pub fn found(which: Which, plan: &proto::Plan, call: &Call) -> Self {
        let standing = |voter: usize| Standing {
            votes: plan.weights[voter].clone(),
            swings: plan.swings[voter].clone(),
            power: Some(plan.banzhaf[voter]),
            deviation: call.reply.voters[voter].target.map(|_| plan.relative_deviations[voter]),
            role: Role::try_from(plan.roles[voter]).unwrap_or_default(),
        };
        let total_votes = sum(&plan.weights, &call.request.headcounts);
        Self {
            which,
            quota: plan.quota.clone(),
            voters: (0..plan.weights.len()).map(standing).collect(),
            rough_total: roughly(&total_votes),
            total_votes,
            deviation: plan.deviation,
            is_estimated: false,
        }
    }

    /// Gives nothing to each voter that came later, up to so many rows.
    pub fn pad_to(&mut self, rows: usize) {
        let nothing = Standing {
            votes: "0".to_owned(),
            swings: "0".to_owned(),
            power: None,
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

    pub fn power_title(&self) -> &'static str {
        if self.is_estimated { "Power (est.)" } else { "Power" }
    }
}

fn roughly(decimal: &str) -> f64 {
    decimal.parse().unwrap_or(0.0)
}

/// The exact sum of some decimals, each taken as often as `times` says, or once.
pub(super) fn sum(decimals: &[String], times: &[u32]) -> String {
    let times = times.iter().copied().chain(std::iter::repeat(1));
    Total::of(decimals.iter().zip(times))
}
