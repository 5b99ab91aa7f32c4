//! What [`compute`](super::compute) answers.

use super::warning::{Notice, Warning};

/// Each voter's power, and what else was asked for.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// One for each voter, in order.
    pub voters: Vec<Voter>,
    /// The votes needed, as a decimal: the least multiple of the weights' unit that meets the quota.
    pub quota: String,
    /// How many of the 2^n ways to vote pass a motion, in decimal digits. Absent in an estimate.
    pub winning_coalitions: Option<String>,
    /// The share of all ways to vote that pass a motion (Coleman's power to act).
    pub power_to_act: f64,
    /// Whether the figures are estimates.
    pub estimated: bool,
    /// How far the plan as it stands is from the target. Set with a goal, if any district swings.
    pub deviation: Option<Deviation>,
    /// The fairest plans that a search found, best first, at most five. No two give the same shares.
    pub plans: Vec<Plan>,
    /// What a quota search saw.
    pub quota_curve: Option<QuotaCurve>,
    /// Things worth knowing, such as a quota that can never be reached.
    pub warnings: Vec<String>,
    /// One for each of `warnings`, in the same order, for programs to act on.
    pub notices: Vec<Notice>,
    /// The fewest voters who can pass a motion. Set for a single rule without rivals, where a motion can pass.
    pub fewest_to_pass: Option<u32>,
    /// The fewest who can stop one: the Nakamoto coefficient. Set likewise, where a motion can fail.
    pub fewest_to_block: Option<u32>,
    /// With blocs: the power of each when it votes as one, in order of first member.
    pub blocs: Vec<Bloc>,
    /// The minimal winning coalitions. Set when asked for.
    pub coalitions: Option<CoalitionList>,
}

impl Report {
    pub(super) fn warn(&mut self, warning: Warning) {
        self.warn_about(Vec::new(), warning);
    }

    pub(super) fn warn_about(&mut self, voters: Vec<u32>, warning: Warning) {
        self.warnings.push(warning.to_string());
        self.notices.push(Notice { reason: warning.reason(), voters });
    }
}

/// One voter's power.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Voter {
    /// The ways the others can vote in which this voter turns failure into passage: the raw
    /// Banzhaf count, in decimal digits. Absent in an estimate.
    pub swings: Option<String>,
    /// This voter's share of all swings. Absent when nobody has any.
    pub banzhaf: Option<f64>,
    /// The chance that this vote decides: swings / 2^(n-1).
    pub penrose: f64,
    /// Swings per winning coalition (Coleman). Absent when nothing wins.
    pub power_to_prevent: Option<f64>,
    /// Swings per losing coalition (Coleman). Absent when nothing loses.
    pub power_to_initiate: Option<f64>,
    /// Set only where certain.
    pub role: Option<Role>,
    /// The share of voting orders in which this voter casts the deciding vote. Set when asked for.
    pub shapley_shubik: Option<f64>,
    /// The share of power that this voter ought to have. Set with a goal, for a district.
    pub target: Option<f64>,
    /// Power / target - 1, where power is the share of the districts' swings.
    pub relative_deviation: Option<f64>,
    /// In an estimate: where the true `penrose` lies. With at least 99.9% confidence, every
    /// voter's bounds hold at once.
    pub penrose_bounds: Option<Interval>,
    /// In an estimate: where the true `banzhaf` lies, with the same confidence.
    pub banzhaf_bounds: Option<Interval>,
    /// In an estimate with Shapley-Shubik: where the true index lies, with the same confidence.
    pub shapley_shubik_bounds: Option<Interval>,
    /// The minimal winning coalitions that hold this voter, as a share of that count over all
    /// voters. Like the next two, it is set when asked for, if anybody swings.
    pub holler: Option<f64>,
    /// Its share when each minimal winning coalition splits one point among its members.
    pub deegan_packel: Option<f64>,
    /// Its share when each winning coalition splits one point among those it cannot do without.
    pub johnston: Option<f64>,
    /// With blocs: the chance that this vote decides, when every other bloc votes as one and the
    /// voter's own votes freely.
    pub banzhaf_owen: Option<f64>,
    /// With blocs and Shapley-Shubik: that index over the voting orders that keep each bloc together.
    pub owen: Option<f64>,
}

/// The coalitions that pass a motion, and would not if any one member left.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CoalitionList {
    /// Fewest members first, then fewest votes, then by the members' positions.
    pub coalitions: Vec<Coalition>,
    /// How many there are, listed or not, in decimal digits.
    pub count: String,
    /// Where the query says who must be included: those voters by themselves.
    pub included: Option<Coalition>,
    /// Whether they can pass a motion with no one else. Where they have members to spare, the list
    /// is empty and this is still true.
    pub included_pass: bool,
}

/// Voters who vote as one.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Bloc {
    /// Empty for a voter by itself.
    pub label: String,
    /// Its members' positions, ascending.
    pub voters: Vec<u32>,
    /// Its power among the blocs.
    pub power: Voter,
}

/// Some voters together.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coalition {
    /// Their positions, ascending.
    pub voters: Vec<u32>,
    /// The sum of their weights, as a decimal.
    pub votes: String,
    /// The same sum under each further rule: those that are also required, and then those of each
    /// alternative.
    pub further_votes: Vec<String>,
}

/// A position that deserves a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Never changes an outcome.
    Dummy,
    /// Nothing passes without this voter, who is no dictator.
    Veto,
    /// This voter alone decides every outcome.
    Dictator,
}

/// Where a true value lies.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The least that it can be.
    pub low: f64,
    /// The most that it can be.
    pub high: f64,
}

/// Power shares against target shares, among the voters with a population.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Deviation {
    /// The lowest power / target - 1 of any voter.
    pub lowest_relative: f64,
    /// The highest power / target - 1 of any voter.
    pub highest_relative: f64,
    /// The sum of |power - target|.
    pub total_absolute: f64,
    /// The lowest power - target of any voter.
    pub lowest_absolute: f64,
    /// The highest power - target of any voter.
    pub highest_absolute: f64,
    /// The figure that the goal's measure gives.
    pub measured: f64,
}

/// A proposal. Its figures are those of an audit of its quota and weights.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// The votes needed, as a decimal.
    pub quota: String,
    /// Each voter's votes, as decimals.
    pub weights: Vec<String>,
    /// Each voter's share of all swings under this plan.
    pub banzhaf: Vec<f64>,
    /// How far this plan is from the target.
    pub deviation: Deviation,
    /// Each voter's power / target - 1; zero for a voter with no target.
    pub relative_deviations: Vec<f64>,
    /// True on the first plan when the search has shown that no plan within its limits is fairer:
    /// at this total for weights, at any whole unit for a quota.
    pub proved_fairest: bool,
    /// Each voter's swings under this plan, in decimal digits.
    pub swings: Vec<String>,
    /// Each voter's role under this plan, if it has one.
    pub roles: Vec<Option<Role>>,
    /// How many of the 2^n ways to vote pass a motion, in decimal digits.
    pub winning_coalitions: String,
    /// The share of all ways to vote that pass a motion.
    pub power_to_act: f64,
    /// The fewest voters who can pass a motion.
    pub fewest_to_pass: Option<u32>,
    /// The fewest voters who can stop one.
    pub fewest_to_block: Option<u32>,
}

/// What a quota search saw.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct QuotaCurve {
    /// The distance between the quotas tried: the weights' unit, or a multiple of it where
    /// trying every quota would cost too much.
    pub step: String,
    /// At most 1,000 of the quotas tried, ascending, the fairest among them.
    pub points: Vec<QuotaPoint>,
}

/// One quota that was tried.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct QuotaPoint {
    /// The votes needed, as a decimal.
    pub quota: String,
    /// How far this quota leaves power from the target.
    pub deviation: Deviation,
    /// The share of all ways to vote that pass a motion.
    pub power_to_act: f64,
}
