//! What [`compute`](super::compute) answers.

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
    /// Things worth knowing, such as a quota that can never be reached.
    pub warnings: Vec<String>,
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
