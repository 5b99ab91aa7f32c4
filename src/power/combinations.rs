//! Which fields of a request go together. This is checked here alone, before any other work.

use super::model::Quota;
use super::request::{Goal, Method, Request, Search};
use crate::error::{Error, Result};

/// Refuses a request whose fields contradict each other. Their values are checked as they are read.
pub(super) fn check(request: &Request) -> Result<()> {
    check_headcounts(request)?;
    if !request.blocs.is_empty() && !request.rivals.is_empty() {
        return Err(Error::invalid("blocs", "cannot go with rivals"));
    }
    if let Some(goal) = &request.fairness {
        check_goal(goal, request)?;
    }
    if request.method == Method::Estimate && !can_be_estimated(request) {
        let problem = "ESTIMATE cannot serve several rules, rivals, blocs, coalitions, a search, \
            or any index but SHAPLEY_SHUBIK";
        return Err(Error::invalid("method", problem));
    }
    Ok(())
}

/// Only the Banzhaf family and Shapley-Shubik under one rule, and an audit, can be estimated.
pub(super) fn can_be_estimated(request: &Request) -> bool {
    let has_index = request.holler || request.deegan_packel || request.johnston;
    is_one_rule_without_rivals(request)
        && !has_index
        && request.blocs.is_empty()
        && request.coalitions.is_none()
        && request.search().is_none()
}

fn is_one_rule_without_rivals(request: &Request) -> bool {
    request.also_required.is_empty()
        && request.alternatives.is_empty()
        && request.rivals.iter().all(|rivals| rivals.refuses.is_empty())
}

/// An entry that stands for several voters cannot go with a field that names single voters.
fn check_headcounts(request: &Request) -> Result<()> {
    if request.headcounts.is_empty() {
        return Ok(());
    }
    let other = if !request.rivals.is_empty() {
        "rivals"
    } else if !request.blocs.is_empty() {
        "blocs"
    } else if request.coalitions.is_some() {
        "a list of coalitions"
    } else {
        return Ok(());
    };
    let problem = format!("cannot go with {other}; give each member a row");
    Err(Error::invalid("headcounts", problem))
}

fn check_goal(goal: &Goal, request: &Request) -> Result<()> {
    if goal.search.is_some() && !is_one_rule_without_rivals(request) {
        return Err(Error::invalid("fairness", "a search needs a single rule and no rivals"));
    }
    if goal.tolerance.is_none() {
        return Ok(());
    }
    if !matches!(goal.search, Some(Search::Weights(_))) {
        return Err(Error::invalid("fairness.tolerance", "needs a weight search"));
    }
    if !Quota::parse(&request.quota, "quota")?.is_share {
        let problem = "changes the total, so the quota must be a share such as \">50%\" or \"2/3\"";
        return Err(Error::invalid("fairness.tolerance", problem));
    }
    Ok(())
}
