//! One way to share out the votes: the present one, or another to set beside it.

use super::Answer;
use crate::cli::document::chart::Tone;
use crate::cli::input::Total;
use crate::cli::text::percent;
use crate::proto::{ComputePowerResponse, Deviation, Plan};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Present,
    Proposed,
    Compared,
    /// The present one, before a change.
    Before,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Present => "present",
            Self::Proposed => "proposed",
            Self::Compared => "compared",
            Self::Before => "earlier",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Present => Tone::Present,
            Self::Proposed => Tone::Marked,
            Self::Compared | Self::Before => Tone::Other,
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
            Self::Proposed => format!("New {}", figure.to_lowercase()),
            Self::Before => format!("{figure} before"),
            Self::Compared => format!("Compared {}", figure.to_lowercase()),
        }
    }
}

pub(super) struct Allotment<'a> {
    pub kind: Kind,
    pub quota: &'a str,
    pub weights: &'a [String],
    headcounts: &'a [u32],
    /// The sum of the votes. Like all floats here, it is only for showing.
    total: f64,
    pub power: Vec<Option<f64>>,
    pub deviations: Vec<Option<f64>>,
    pub deviation: Option<Deviation>,
    /// Its full figures, where a call has given them.
    pub reply: Option<&'a ComputePowerResponse>,
}

impl<'a> Allotment<'a> {
    pub fn of(kind: Kind, Answer { request, reply }: &'a Answer) -> Self {
        Self {
            kind,
            quota: &reply.quota,
            weights: &request.weights,
            headcounts: &request.headcounts,
            total: roughly(&sum(&request.weights, &request.headcounts)),
            power: reply.voters.iter().map(|voter| voter.banzhaf).collect(),
            deviations: reply.voters.iter().map(|voter| voter.relative_deviation).collect(),
            deviation: reply.deviation,
            reply: Some(reply),
        }
    }

    pub fn proposed(plan: &'a Plan, Answer { request, reply }: &'a Answer) -> Self {
        let deviations = reply.voters.iter().zip(&plan.relative_deviations);
        Self {
            kind: Kind::Proposed,
            quota: &plan.quota,
            weights: &plan.weights,
            headcounts: &request.headcounts,
            total: roughly(&sum(&plan.weights, &request.headcounts)),
            power: plan.banzhaf.iter().copied().map(Some).collect(),
            deviations: deviations
                .map(|(voter, &deviation)| voter.target.and(Some(deviation)))
                .collect(),
            deviation: plan.deviation,
            reply: None,
        }
    }

    pub fn vote_share(&self, voter: usize) -> f64 {
        self.share(&self.weights[voter])
    }

    /// What part of all votes these are.
    pub fn share(&self, votes: &str) -> f64 {
        roughly(votes) / self.total.max(f64::MIN_POSITIVE)
    }

    pub fn total_votes(&self) -> String {
        sum(self.weights, self.headcounts)
    }

    /// "101 of 200 votes (50.50%)".
    pub fn votes_needed(&self) -> String {
        format!(
            "{} of {} votes ({})",
            self.quota,
            self.total_votes(),
            percent(self.share(self.quota), 2)
        )
    }
}

fn roughly(decimal: &str) -> f64 {
    decimal.parse().unwrap_or(0.0)
}

/// The exact sum of some decimals, each taken as often as `times` says, or once.
pub(super) fn sum(decimals: &[String], times: &[u32]) -> String {
    Total::of(decimals.iter().zip(times.iter().copied().chain(std::iter::repeat(1))))
}
