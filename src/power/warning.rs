//! What a report warns of: a reason for programs, and the one place that words it for people.

use std::fmt::{self, Display};

/// What one of a report's warnings is about.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// Unlike the warning's words, this stays the same from release to release.
    pub reason: NoticeReason,
    /// The voters concerned, if any, as ascending positions in the request's weights.
    pub voters: Vec<u32>,
}

/// Why a report has a warning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoticeReason {
    /// No motion can pass.
    QuotaUnreachable,
    /// Every motion passes.
    QuotaAlwaysMet,
    /// No plan within the tolerance was found.
    ToleranceNotMet,
    /// A search found no plan in which a voter with a population has power. The notice has the
    /// voters without one, where the votes that they keep are the cause.
    NoPlanFound,
    /// No voter with a population has power, so an audit has no deviations.
    NoDistrictSwings,
    /// An estimated chance to decide is too small for a float, and is given as 0.
    PenroseUnderflow,
    /// The estimated power to act may be far off.
    PowerToActRough,
    /// Under a search's first plan, each of the notice's voters can block a motion alone. Only
    /// voters with a population are named.
    PlanGivesVeto,
}

impl NoticeReason {
    /// The reason as the protocol spells it, such as `QUOTA_UNREACHABLE`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::QuotaUnreachable => "QUOTA_UNREACHABLE",
            Self::QuotaAlwaysMet => "QUOTA_ALWAYS_MET",
            Self::ToleranceNotMet => "TOLERANCE_NOT_MET",
            Self::NoPlanFound => "NO_PLAN_FOUND",
            Self::NoDistrictSwings => "NO_DISTRICT_SWINGS",
            Self::PenroseUnderflow => "PENROSE_UNDERFLOW",
            Self::PowerToActRough => "POWER_TO_ACT_ROUGH",
            Self::PlanGivesVeto => "PLAN_GIVES_VETO",
        }
    }
}

/// A [`NoticeReason`] with the figures that its sentence quotes.
#[derive(Debug, Clone, Copy)]
pub(super) enum Warning {
    QuotaUnreachable,
    QuotaAlwaysMet,
    ToleranceNotMet,
    NoPlanFound,
    KeptVotesDecide { kept: usize, total: usize },
    PlanGivesVeto { holders: usize },
    NoDistrictSwings,
    PenroseUnderflow,
    PowerToActRough { low: f64, high: f64 },
}

impl Warning {
    pub fn reason(self) -> NoticeReason {
        match self {
            Self::QuotaUnreachable => NoticeReason::QuotaUnreachable,
            Self::QuotaAlwaysMet => NoticeReason::QuotaAlwaysMet,
            Self::ToleranceNotMet => NoticeReason::ToleranceNotMet,
            Self::NoPlanFound | Self::KeptVotesDecide { .. } => NoticeReason::NoPlanFound,
            Self::PlanGivesVeto { .. } => NoticeReason::PlanGivesVeto,
            Self::NoDistrictSwings => NoticeReason::NoDistrictSwings,
            Self::PenroseUnderflow => NoticeReason::PenroseUnderflow,
            Self::PowerToActRough { .. } => NoticeReason::PowerToActRough,
        }
    }
}

/// Clients show these sentences as they are, so they name neither fields nor flags.
impl Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::QuotaUnreachable => {
                out.write_str("The quota can never be reached, so nobody has any power.")
            }
            Self::QuotaAlwaysMet => {
                out.write_str("Every motion passes even with no votes, so nobody has any power.")
            }
            Self::ToleranceNotMet => out.write_str(
                "No plan within the tolerance was found. This is the fairest that the search \
                 found at any total it was allowed.",
            ),
            Self::NoPlanFound => out.write_str(
                "The search found no plan in which a voter with a population has any power.",
            ),
            Self::KeptVotesDecide { kept, total } => write!(
                out,
                "Voters with no population keep their votes, here {kept} of the {total}. Those \
                 decide every motion however the districts vote, so no plan gives a district any \
                 power. Such voters need fewer votes, or the total needs more."
            ),
            Self::PlanGivesVeto { holders: 1 } => out.write_str(
                "The fairest plan gives a veto: no motion could pass without this voter.",
            ),
            Self::PlanGivesVeto { .. } => out.write_str(
                "The fairest plan gives vetoes: each of these voters could block any motion alone.",
            ),
            Self::NoDistrictSwings => out
                .write_str("No voter with a population has any power, so there are no deviations."),
            Self::PenroseUnderflow => out.write_str(
                "The quota is so far from a majority that the chance to decide (Penrose) is too \
                 small for a double; the shares still hold.",
            ),
            Self::PowerToActRough { low, high } => write!(
                out,
                "This far from a majority the power to act is rough: it lies between {low:.2e} \
                 and {high:.2e}."
            ),
        }
    }
}
