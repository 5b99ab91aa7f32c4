//! Methods that chain, to set the fields of a request.

use super::{
    CoalitionQuery, Goal, Measure, Method, QuotaSearch, Request, Rivals, Rule, Search, WeightSearch,
};
use crate::ExactNumber;
use crate::decimal::texts;

/// A measure of power, beside Banzhaf's, which is always worked out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Index {
    /// How often a voter tips a coalition that grows in a random order.
    ShapleyShubik,
    /// How many of the minimal winning coalitions hold a voter.
    Holler,
    /// A voter's share, where the members of each of those share equally.
    DeeganPackel,
    /// How often a voter is one of few who could bring a majority down.
    Johnston,
}

impl Request {
    /// Works out this index too. Call it once for each.
    #[must_use]
    pub fn index(mut self, index: Index) -> Self {
        match index {
            Index::ShapleyShubik => self.shapley_shubik = true,
            Index::Holler => self.holler = true,
            Index::DeeganPackel => self.deegan_packel = true,
            Index::Johnston => self.johnston = true,
        }
        self
    }

    /// Adds a rule that a motion must meet beside the first. It has no bearing on an alternative.
    #[must_use]
    pub fn also_required(mut self, rule: Rule) -> Self {
        self.also_required.push(rule);
        self
    }

    /// Adds another way to pass: meeting all of these rules, whatever the others say.
    ///
    /// ```
    /// use reckon::Budget;
    /// use reckon::power::{self, Request, Rule};
    ///
    /// // A motion needs 7 votes and three members, or else both of the last two.
    /// let request = Request::new(7, [4, 3, 2, 1])
    ///     .also_required(Rule::heads(3))
    ///     .alternative([Rule::new(2, [0, 0, 1, 1])]);
    /// assert_eq!(power::compute(&request, &Budget::default())?.winning_count(), Some(6));
    /// # Ok::<(), reckon::Error>(())
    /// ```
    #[must_use]
    pub fn alternative(mut self, rules: impl IntoIterator<Item = Rule>) -> Self {
        self.alternatives.push(rules.into_iter().collect());
        self
    }

    /// Says whether an estimate will do.
    #[must_use]
    pub fn method(mut self, method: Method) -> Self {
        self.method = method;
        self
    }

    /// Compares power with a goal, and makes any search that it has.
    #[must_use]
    pub fn fairness(mut self, goal: Goal) -> Self {
        self.fairness = Some(goal);
        self
    }

    /// Says how many like voters each weight stands for.
    #[must_use]
    pub fn headcounts(mut self, headcounts: impl IntoIterator<Item = u32>) -> Self {
        self.headcounts = headcounts.into_iter().collect();
        self
    }

    /// Adds that `voter` will work with none of `refuses`. Voters are positions, counted from 0.
    #[must_use]
    pub fn never(mut self, voter: u32, refuses: impl IntoIterator<Item = u32>) -> Self {
        self.rivals.push(Rivals::new(voter, refuses));
        self
    }

    /// Gives each voter's bloc, or an empty label for none.
    #[must_use]
    pub fn blocs(mut self, labels: impl IntoIterator<Item: ToString>) -> Self {
        self.blocs = texts(labels);
        self
    }

    /// Lists the coalitions that can pass a motion.
    #[must_use]
    pub fn coalitions(mut self, query: CoalitionQuery) -> Self {
        self.coalitions = Some(query);
        self
    }
}

impl CoalitionQuery {
    /// Lists at most this many.
    #[must_use]
    pub fn most(mut self, most: u32) -> Self {
        self.most = Some(most);
        self
    }

    /// Keeps only those that hold all of these voters.
    #[must_use]
    pub fn with(mut self, voters: impl IntoIterator<Item = u32>) -> Self {
        self.must_include.extend(voters);
        self
    }

    /// Keeps only those that hold none of these voters.
    #[must_use]
    pub fn without(mut self, voters: impl IntoIterator<Item = u32>) -> Self {
        self.must_exclude.extend(voters);
        self
    }
}

impl Goal {
    /// Power in proportion to these populations.
    pub fn new(populations: impl IntoIterator<Item: ExactNumber>) -> Self {
        Self { populations: texts(populations), ..Self::default() }
    }

    /// Says whether to aim for the square roots of the populations instead.
    #[must_use]
    pub fn square_root(mut self, yes: bool) -> Self {
        self.square_root = yes;
        self
    }

    /// Says what a search minimises.
    #[must_use]
    pub fn measure(mut self, measure: Measure) -> Self {
        self.measure = Some(measure);
        self
    }

    /// Has a search for weights find the fewest votes that are this fair, such as "2%".
    #[must_use]
    pub fn tolerance(mut self, tolerance: impl ExactNumber) -> Self {
        self.tolerance = Some(tolerance.to_string());
        self
    }

    /// Says whether a search may give a veto to a voter who has none today. By default it may not.
    ///
    /// ```
    /// use reckon::Budget;
    /// use reckon::power::{self, Goal, Request, WeightSearch};
    ///
    /// let weights = |allow_veto| {
    ///     let search = WeightSearch::default().total_votes(19);
    ///     let goal = Goal::new([100, 200, 300, 400]).allow_veto(allow_veto).fairest_weights(search);
    ///     let request = Request::new("3/4", [1, 1, 1, 1]).fairness(goal);
    ///     power::compute(&request, &Budget::default()).map(|report| report.plans[0].whole_weights())
    /// };
    /// // Every plan of 17 to 19 votes gives a veto, so by default the total is lowered.
    /// assert_eq!(weights(false)?, Some(vec![4, 4, 4, 4]));
    /// assert_eq!(weights(true)?.unwrap().iter().sum::<u128>(), 19);
    /// # Ok::<(), reckon::Error>(())
    /// ```
    #[must_use]
    pub fn allow_veto(mut self, yes: bool) -> Self {
        self.allow_veto = yes;
        self
    }

    /// Has a search for weights keep each voter's share of the votes this close to its target
    /// share, such as "10%".
    ///
    /// ```
    /// use reckon::Budget;
    /// use reckon::power::{self, Goal, Request, WeightSearch};
    ///
    /// let search = WeightSearch::default().total_votes(20);
    /// let goal = Goal::new([100, 200, 300, 400]).vote_tolerance("10%").fairest_weights(search);
    /// let request = Request::new(">50%", [1, 1, 1, 1]).fairness(goal);
    /// let fairest = &power::compute(&request, &Budget::default())?.plans[0];
    /// assert_eq!(fairest.whole_weights(), Some(vec![2, 4, 6, 8]));
    /// assert!(fairest.proved_fairest);
    /// # Ok::<(), reckon::Error>(())
    /// ```
    #[must_use]
    pub fn vote_tolerance(mut self, tolerance: impl ExactNumber) -> Self {
        self.vote_tolerance = Some(tolerance.to_string());
        self
    }

    /// Keeps the weights, and searches for the fairest quota. This replaces any earlier search.
    #[must_use]
    pub fn fairest_quota(mut self, search: QuotaSearch) -> Self {
        self.search = Some(Search::Quota(search));
        self
    }

    /// Keeps the quota as written, and searches for fairer weights. This replaces any earlier search.
    #[must_use]
    pub fn fairest_weights(mut self, search: WeightSearch) -> Self {
        self.search = Some(Search::Weights(search));
        self
    }
}

impl QuotaSearch {
    /// Tries no quota below this one.
    #[must_use]
    pub fn lowest(mut self, quota: impl ExactNumber) -> Self {
        self.lowest = Some(quota.to_string());
        self
    }

    /// Tries no quota above this one.
    #[must_use]
    pub fn highest(mut self, quota: impl ExactNumber) -> Self {
        self.highest = Some(quota.to_string());
        self
    }
}

impl WeightSearch {
    /// Hands out this many votes.
    #[must_use]
    pub fn total_votes(mut self, votes: u64) -> Self {
        self.total_votes = Some(votes);
        self
    }

    /// Gives no voter with a population more votes than this.
    #[must_use]
    pub fn most_votes_each(mut self, votes: u64) -> Self {
        self.most_votes_each = Some(votes);
        self
    }

    /// Says whether to try only plans that give no such voter a veto, even one who has it today.
    #[must_use]
    pub fn no_veto(mut self, yes: bool) -> Self {
        self.no_veto = yes;
        self
    }
}
