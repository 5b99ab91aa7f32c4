//! Which fields of a request go together. This is checked here alone, before any other work.

use super::model::Quota;
use super::request::{Goal, Method, Request, Search};
use crate::error::{Error, Result};

/// Refuses a request whose fields contradict each other. Their values are checked as they are read.
pub(super) fn check(request: &Request) -> Result<()> {
    check_headcounts(request)?;
    if !request.blocs.is_empty() && !request.rivals.is_empty() {
        return Err(Error::conflict("blocs", "rivals", "cannot go with rivals"));
    }
    if let Some(goal) = &request.fairness {
        check_goal(goal, request)?;
    }
    if request.method == Method::Estimate
        && let Some(other) = exact_only_field(request)
    {
        let problem = "ESTIMATE cannot serve several rules, rivals, blocs, coalitions, a search, \
            or any index but SHAPLEY_SHUBIK";
        return Err(Error::conflict("method", other, problem));
    }
    Ok(())
}

/// Only the Banzhaf family and Shapley-Shubik under one rule, and an audit, can be estimated.
pub(super) fn can_be_estimated(request: &Request) -> bool {
    exact_only_field(request).is_none()
}

/// The first field that is set and rules out an estimate.
fn exact_only_field(request: &Request) -> Option<&'static str> {
    if let Some(field) = field_beyond_one_rule(request) {
        Some(field)
    } else if request.holler || request.deegan_packel || request.johnston {
        Some("indices")
    } else if !request.blocs.is_empty() {
        Some("blocs")
    } else if request.coalitions.is_some() {
        Some("coalitions")
    } else {
        request.search().map(search_field)
    }
}

/// The first field that makes passing depend on more than the main quota.
fn field_beyond_one_rule(request: &Request) -> Option<&'static str> {
    if !request.also_required.is_empty() {
        Some("also_required")
    } else if !request.alternatives.is_empty() {
        Some("alternatives")
    } else if request.rivals.iter().any(|rivals| !rivals.refuses.is_empty()) {
        Some("rivals")
    } else {
        None
    }
}

fn search_field(search: &Search) -> &'static str {
    match search {
        Search::Quota(_) => "fairness.quota_search",
        Search::Weights(_) => "fairness.weight_search",
    }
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
        "coalitions"
    } else {
        return Ok(());
    };
    let problem = format!("cannot go with {other}; give each member a row");
    Err(Error::conflict("headcounts", other, problem))
}

fn check_goal(goal: &Goal, request: &Request) -> Result<()> {
    if let Some(search) = &goal.search
        && let Some(other) = field_beyond_one_rule(request)
    {
        let problem = "a search needs a single rule and no rivals";
        return Err(Error::conflict(search_field(search), other, problem));
    }
    if goal.allow_veto {
        const FIELD: &str = "fairness.allow_veto";
        match &goal.search {
            None => return Err(Error::invalid(FIELD, "needs a search")),
            Some(Search::Weights(search)) if search.no_veto => {
                let other = "fairness.weight_search.no_veto";
                return Err(Error::conflict(FIELD, other, "cannot go with no_veto"));
            }
            Some(_) => {}
        }
    }
    if goal.vote_tolerance.is_some() {
        require_weight_search("fairness.vote_tolerance", goal)?;
    }
    if goal.tolerance.is_some() {
        require_weight_search("fairness.tolerance", goal)?;
        if !Quota::parse(&request.quota, "quota")?.is_share {
            let problem =
                "changes the total, so the quota must be a share such as \">50%\" or \"2/3\"";
            return Err(Error::conflict("fairness.tolerance", "quota", problem));
        }
    }
    Ok(())
}

fn require_weight_search(field: &str, goal: &Goal) -> Result<()> {
    let problem = "needs a weight search";
    match &goal.search {
        Some(Search::Weights(_)) => Ok(()),
        Some(other) => Err(Error::conflict(field, search_field(other), problem)),
        None => Err(Error::invalid(field, problem)),
    }
}
