//! Each voter's real power in a weighted vote.

mod cumulative;
mod game;
mod halves;
mod indices;
mod planner;
mod quarters;
mod quota;
mod report;
mod table;

use self::game::Threshold;
use self::planner::Counting;
use self::quota::Quota;
pub use self::report::{Report, Role, Voter};
use crate::budget::{Budget, Grant, Limits};
use crate::crew::Crew;
use crate::decimal::{self, Scaled};
use crate::error::{Error, Result};

/// A weighted voting body.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The votes needed to pass.
    pub quota: String,
    /// Each voter's votes, as non-negative decimals.
    pub weights: Vec<String>,
}

impl Request {
    /// Asks for the exact power of each voter under one rule.
    pub fn new(quota: impl ToString, weights: impl IntoIterator<Item: ToString>) -> Self {
        let weights = weights.into_iter().map(|weight| weight.to_string()).collect();
        Self { quota: quota.to_string(), weights }
    }
}

/// Works out each voter's power.
///
/// # Errors
///
/// When the request is malformed, past a limit or too costly, or the job is cancelled.
pub fn compute(request: &Request, budget: &Budget) -> Result<Report> {
    let job = Job::new(request, &budget.limits)?;
    job.solve(&job.grant.crew(&budget.cancel))
}

pub(crate) struct Job {
    quota: String,
    counting: Counting,
    pub grant: Grant,
}

impl Job {
    pub fn new(request: &Request, limits: &Limits) -> Result<Self> {
        if request.weights.is_empty() {
            return Err(Error::invalid("weights", "is empty; give at least one"));
        }
        Limits::check_length("weights", request.weights.len(), limits.voters)?;
        let quota = Quota::parse(&request.quota, "quota")?;
        let Scaled { units, places, total } = Scaled::parse(&request.weights, "weights", limits)?;
        let rule = Threshold { quota: quota.threshold(total, places), weights: units };
        let (counting, cost) = Counting::plan(&rule, limits);
        let grant = limits.grant(counting.name(), &cost, "round the weights")?;
        Ok(Self {
            quota: decimal::write_short(quota.units_needed(total, places), places),
            counting,
            grant,
        })
    }

    pub fn solve(&self, crew: &Crew) -> Result<Report> {
        Ok(Report {
            quota: self.quota.clone(),
            ..indices::report(&self.counting.count(crew)?, crew)?
        })
    }
}
