//! What [`compute`](super::compute) is asked.

use crate::ExactNumber;
use crate::decimal::texts;

/// A weighted voting body, and what to work out about it.
///
/// Numbers are decimal strings such as "12", "0.25" or "1.5e18", and are read exactly.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The votes needed to pass: a decimal ("17"), or a share of all votes ("65%", "2/3").
    /// Reaching it is enough, unless it starts with ">". A decimal between 0 and 1 is refused where
    /// the weights add up to more than 2, since a share was almost certainly meant.
    pub quota: String,
    /// Each voter's votes, as non-negative decimals.
    pub weights: Vec<String>,
    /// Further rules that a motion must meet too, as in a double majority.
    pub also_required: Vec<Rule>,
    /// Other ways to pass: meeting every rule of any one of these is enough.
    pub alternatives: Vec<Vec<Rule>>,
    /// Whether to work out the Shapley-Shubik index too.
    pub shapley_shubik: bool,
    /// Whether an estimate will do.
    pub method: Method,
    /// Set to compare power with population, and to search for a fairer plan.
    pub fairness: Option<Goal>,
    /// How many like voters each entry stands for, at least 1; or none, for 1 each. Every one of
    /// them holds the entry's weight, and they share its population equally. The report has one
    /// entry for them, with the figures of one of them.
    pub headcounts: Vec<u32>,
    /// Voters who will not work together. A motion then passes only if some of its supporters, no
    /// two of them rivals, meet the rules. Not with headcounts.
    pub rivals: Vec<Rivals>,
    /// One label for each voter, or none. Voters with the same label form a bloc, and an empty
    /// label leaves a voter by itself. Not with headcounts or rivals.
    pub blocs: Vec<String>,
    /// Whether to work out Holler's public good index too.
    pub holler: bool,
    /// Whether to work out the Deegan-Packel index too.
    pub deegan_packel: bool,
    /// Whether to work out the Johnston index too.
    pub johnston: bool,
    /// Set to list the coalitions that can pass a motion. Not with headcounts.
    pub coalitions: Option<CoalitionQuery>,
}

impl Request {
    /// Asks for the exact power of each voter under one rule.
    ///
    /// Write a share as text, such as `"2/3"` or `">50%"`.
    pub fn new(quota: impl ExactNumber, weights: impl IntoIterator<Item: ExactNumber>) -> Self {
        let Rule { quota, weights } = Rule::new(quota, weights);
        Self { quota, weights, ..Self::default() }
    }

    pub(super) fn search(&self) -> Option<&Search> {
        self.fairness.as_ref()?.search.as_ref()
    }
}

/// One voter's refusals, which hold both ways. Voters are positions, counted from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rivals {
    /// Who refuses.
    pub voter: u32,
    /// Whom it refuses.
    pub refuses: Vec<u32>,
}

impl Rivals {
    /// `voter` will work with none of `refuses`.
    pub fn new(voter: u32, refuses: impl IntoIterator<Item = u32>) -> Self {
        Self { voter, refuses: refuses.into_iter().collect() }
    }
}

/// Asks for the minimal winning coalitions: those that pass a motion, and would not if any one member left.
///
/// ```
/// use reckon::Budget;
/// use reckon::power::{self, CoalitionQuery, Request};
///
/// let without_the_largest = CoalitionQuery::default().without([0]);
/// let request = Request::new(">50%", [4, 3, 2, 1]).coalitions(without_the_largest);
/// let list = power::compute(&request, &Budget::default())?.coalitions.unwrap();
/// assert_eq!(list.coalitions[0].voters, [1, 2, 3]);
/// # Ok::<(), reckon::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CoalitionQuery {
    /// How many to list. Defaults to 100.
    pub most: Option<u32>,
    /// List and count only those that hold all of these voters, as positions counted from 0.
    pub must_include: Vec<u32>,
    /// List and count only those that hold none of these voters. They still count toward the
    /// quota, and keep their power.
    pub must_exclude: Vec<u32>,
}

/// One threshold over the same voters.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// Written like [`Request::quota`].
    pub quota: String,
    /// One decimal for each voter, or none to count heads.
    pub weights: Vec<String>,
}

impl Rule {
    /// A rule with one weight for each voter.
    pub fn new(quota: impl ExactNumber, weights: impl IntoIterator<Item: ExactNumber>) -> Self {
        Self { quota: quota.to_string(), weights: texts(weights) }
    }

    /// A rule that counts heads.
    pub fn heads(quota: impl ExactNumber) -> Self {
        Self { quota: quota.to_string(), weights: Vec::new() }
    }
}

/// Whether an estimate will do. Only Banzhaf and Shapley-Shubik under one rule, and an audit, can be
/// estimated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Count exactly, or refuse where that would cost too much.
    #[default]
    Exact,
    /// Estimate, with error bounds.
    Estimate,
    /// Count exactly where the limits allow it, and estimate otherwise.
    Auto,
}

/// The share of power that each voter ought to have. The default audits against the weights.
///
/// ```
/// use reckon::Budget;
/// use reckon::power::{self, Goal, Request, WeightSearch};
///
/// let search = WeightSearch::default().total_votes(10).no_veto(true);
/// let goal = Goal::new([4000, 3000, 2000, 1000]).fairest_weights(search);
/// let request = Request::new(">50%", [1, 1, 1, 1]).fairness(goal);
/// let fairest = &power::compute(&request, &Budget::default())?.plans[0];
/// assert_eq!(fairest.whole_weights(), Some(vec![4, 3, 2, 1]));
/// assert_eq!(fairest.whole_quota(), Some(6));
/// # Ok::<(), reckon::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Goal {
    /// The people that each voter represents. Defaults to the weights. Zero or an empty entry
    /// marks a voter, such as a chair, who votes but has no target.
    pub populations: Vec<String>,
    /// Aim for power in proportion to the square root of population (Penrose's law).
    pub square_root: bool,
    /// What a search minimises. Defaults to [`Measure::WorstRelative`].
    pub measure: Option<Measure>,
    /// For a weight search: a figure of the measure that is good enough, as a decimal ("0.05") or a
    /// percentage ("5%"). The total is then a ceiling, and the first plan has the fewest votes
    /// that were found to be good enough. The quota must be a share.
    pub tolerance: Option<String>,
    /// Lets a search give a veto to a voter who has none under the request's quota and weights.
    /// Without it, a weight search may lower its total to avoid a new veto, and a search in which
    /// every plan has one is refused. Not with [`WeightSearch::no_veto`].
    pub allow_veto: bool,
    /// For a weight search: how far each voter's share of the votes may be from its target share,
    /// relative to that share, as in "0.1" or "10%". Voters with no population, and their votes,
    /// are left out. The total may be lowered to meet it, and the search is refused if none can.
    pub vote_tolerance: Option<String>,
    /// Leave unset to audit the plan as it stands. A search needs a single rule.
    pub search: Option<Search>,
}

/// A distance between power shares and target shares.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The largest |power / target - 1| of any voter.
    #[default]
    WorstRelative,
    /// The highest power / target less the lowest.
    RelativeRange,
    /// The sum of |power - target|.
    TotalAbsolute,
    /// The highest power - target less the lowest: a range in percentage points.
    AbsoluteRange,
}

/// What to change in search of a fairer plan.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// Keep the weights, and find the fairest quota.
    Quota(QuotaSearch),
    /// Keep the quota as written, and find fairer whole-number weights. The quota must be a share
    /// if the total changes.
    Weights(WeightSearch),
}

/// The quotas to try. Of equally fair quotas, the lowest wins. The curve also covers those that
/// are not proposed because they would give a new veto.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuotaSearch {
    /// Written like a quota. Defaults to ">50%".
    pub lowest: Option<String>,
    /// Written like a quota. Defaults to "100%".
    pub highest: Option<String>,
}

/// Limits on new weights. Every voter with a population gets at least one vote, equal populations
/// get equal votes, and a larger one never gets fewer. Any other voter keeps its weight.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WeightSearch {
    /// The votes to hand out, or the nearest total below that the limits allow. Defaults to the
    /// present total.
    pub total_votes: Option<u64>,
    /// The most votes that one voter with a population may get.
    pub most_votes_each: Option<u64>,
    /// Try only plans in which no voter with a population can block a motion alone, even one who
    /// can today. The search is refused where there is no such plan, as under unanimity.
    pub no_veto: bool,
}
