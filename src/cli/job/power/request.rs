//! From the options and the voters to a request.

use super::voters::Voters;
use crate::cli::arithmetic::{Total, weighted_sum};
use crate::cli::message::{Message, Outcome, Suggestion};
use crate::cli::options::{Clause, Opt, Options};
use crate::cli::text::name_or_position;
use crate::error::quoted;
use crate::proto::compute_power_request::Index;
use crate::proto::fairness_goal::Search;
use crate::proto::{
    CoalitionQuery, ComputePowerRequest, FairnessGoal, QuotaSearch, Rivals, Rule, RuleSet,
    WeightSearch,
};

/// With `--within` alone, a search may hand out this many votes for each member.
const CEILING_FOR_EACH_MEMBER: u64 = 200;
const LOWEST_CEILING: u64 = 10_000;

/// All that is asked under the quota at this place. Names would only use up the message's limit,
/// so it has none.
pub(super) fn main(
    options: &Options,
    voters: &Voters,
    place: usize,
) -> Outcome<ComputePowerRequest> {
    let mut indices: Vec<i32> = options.index.iter().map(|&index| index.into()).collect();
    if options.shapley_shubik {
        indices.push(Index::ShapleyShubik.into());
    }
    Ok(ComputePowerRequest {
        indices,
        rivals: rivals(options, voters)?,
        blocs: blocs(options, voters)?,
        coalitions: coalition_query(options, voters)?,
        ..game(options, voters, place)
    })
}

/// An audit of the voters as they were before a change. Rivalries among them hold as they do in
/// the `main` request.
pub(super) fn earlier(
    options: &Options,
    voters: &Voters,
    place: usize,
    main: &ComputePowerRequest,
) -> ComputePowerRequest {
    let was_there = |voter: &u32| (*voter as usize) < voters.rows();
    let mut rivals = main.rivals.clone();
    rivals.retain(|refusal| was_there(&refusal.voter));
    for refusal in &mut rivals {
        refusal.refuses.retain(was_there);
    }
    let request = ComputePowerRequest { rivals, ..game(options, voters, place) };
    audit(&request, voters.weights_at(place))
}

/// The same request with other votes, and no search or list.
pub(super) fn audit(request: &ComputePowerRequest, weights: &[String]) -> ComputePowerRequest {
    let mut audit = request.clone();
    audit.weights = weights.to_vec();
    audit.coalitions = None;
    if let Some(goal) = &mut audit.fairness {
        goal.search = None;
        goal.tolerance.clear();
        goal.vote_tolerance.clear();
        goal.allow_veto = false;
        // Where the request's votes stand in for populations, they still do.
        if goal.populations.is_empty() {
            goal.populations = votes_of_each_row(request);
        }
    }
    audit
}

/// A number of votes is another share of another total, which would skew the comparison.
pub(super) fn check_quota_fits_both(
    request: &ComputePowerRequest,
    compared: &[String],
) -> Outcome<()> {
    let quota = &request.quota;
    let own = weighted_sum(&request.weights, &request.headcounts);
    let other = weighted_sum(compared, &request.headcounts);
    if quota.contains(['%', '/'])
        || own.is_empty()
        || other.is_empty()
        || Total::order(&own, &other).is_eq()
    {
        return Ok(());
    }
    let cause = format!(
        "{quota} is a number of votes, but the present plan has {own} and the compared plan has {other}"
    );
    let share =
        Suggestion::set(Opt::Quota, format_args!("{quota}/{own}")).to("use the same share of each");
    Err(Message::invalid(Opt::Quota, cause).suggest(share).into())
}

/// A search for the fewest votes chooses the total, so a number of votes cannot be its quota.
pub(super) fn ask_for_a_share(request: &ComputePowerRequest, is_census: bool) -> Message {
    let quota = &request.quota;
    let cause = format!(
        "{quota} is a number of votes, but the search chooses the total; write a share such as 2/3"
    );
    let mut error = Message::invalid(Opt::Quota, cause)
        .suggest(Suggestion::set(Opt::Quota, "majority").to("require more than half"));
    if !is_census {
        let share = format!("{quota}/{}", weighted_sum(&request.weights, &request.headcounts));
        error = error.suggest(Suggestion::set(Opt::Quota, share).to("keep the present share"));
    }
    error
}

fn votes_of_each_row(request: &ComputePowerRequest) -> Vec<String> {
    let members = request.headcounts.iter().copied().chain(std::iter::repeat(1));
    let product = |(votes, members)| Total::of([(votes, members)]);
    request.weights.iter().zip(members).map(product).collect()
}

/// The voters, their rules, and what they are measured against.
fn game(options: &Options, voters: &Voters, place: usize) -> ComputePowerRequest {
    let rule = |clause: &Clause| Rule {
        quota: clause.quota.clone(),
        weights: match &clause.column {
            Some(header) => voters.weights_of_rule(header).to_vec(),
            None => Vec::new(),
        },
    };
    let rules = |clauses: &[Clause]| clauses.iter().map(rule).collect();
    ComputePowerRequest {
        quota: options.quota[place].clone(),
        weights: voters.weights_at(place).to_vec(),
        headcounts: voters.headcounts.clone(),
        // Zero would mean no limit.
        max_work_ms: options
            .max_work
            .map_or(0, |it| it.as_millis().clamp(1, u32::MAX.into()) as u32),
        also_required: rules(&options.and),
        alternatives: options.or.iter().map(|way| RuleSet { rules: rules(&way.0) }).collect(),
        method: options.method.unwrap_or_default().into(),
        fairness: goal(options, voters),
        ..Default::default()
    }
}

fn goal(options: &Options, voters: &Voters) -> Option<FairnessGoal> {
    let search = search(options, voters);
    let is_asked_for = options.audit || options.square_root || search.is_some();
    if !is_asked_for && voters.populations.is_empty() {
        return None;
    }
    Some(FairnessGoal {
        populations: voters.populations.clone(),
        square_root: options.square_root,
        measure: options.measure.unwrap_or_default().into(),
        tolerance: options.within.clone().unwrap_or_default(),
        vote_tolerance: options.votes_within.clone().unwrap_or_default(),
        allow_veto: options.allow_veto,
        search,
    })
}

fn search(options: &Options, voters: &Voters) -> Option<Search> {
    if options.fairest_quota {
        return Some(Search::QuotaSearch(QuotaSearch {
            lowest: options.lowest_quota.clone().unwrap_or_default(),
            highest: options.highest_quota.clone().unwrap_or_default(),
        }));
    }
    if !options.fairest_weights {
        return None;
    }
    let total_votes = match options.total_votes {
        None if options.within.is_some() => {
            LOWEST_CEILING.max(CEILING_FOR_EACH_MEMBER * voters.members())
        }
        given => given.unwrap_or_default(),
    };
    Some(Search::WeightSearch(WeightSearch {
        total_votes,
        most_votes_each: options.most_votes.unwrap_or_default(),
        // In a census nobody has a veto today, whatever the baseline would give.
        no_veto: options.no_veto || voters.is_census && !options.allow_veto,
    }))
}

fn rivals(options: &Options, voters: &Voters) -> Outcome<Vec<Rivals>> {
    let mut rivals = Vec::new();
    for list in &options.never {
        let mut group = voters.named_in(list, Opt::Never)?;
        if voters.is_one_name(list) {
            let shunned = group[0];
            group.extend((0..voters.rows()).filter(|&other| other != shunned));
        }
        if group.len() < 2 {
            let cause = format!("{} leaves nobody to be refused", quoted(list));
            return Err(Message::invalid(Opt::Never, cause).into());
        }
        let refuses = group[1..].iter().map(|&voter| voter as u32).collect();
        rivals.push(Rivals { voter: group[0] as u32, refuses });
    }
    Ok(rivals)
}

/// A bloc that `--bloc` lists has that list for its label.
fn blocs(options: &Options, voters: &Voters) -> Outcome<Vec<String>> {
    if options.bloc.is_empty() {
        return Ok(voters.blocs.clone());
    }
    let mut labels = vec![String::new(); voters.rows()];
    for list in &options.bloc {
        for member in voters.group(list, Opt::Bloc)? {
            if !labels[member].is_empty() {
                let cause = format!("a member of {} is in another bloc too", quoted(list));
                return Err(Message::invalid(Opt::Bloc, cause).into());
            }
            labels[member].clone_from(list);
        }
    }
    Ok(labels)
}

fn coalition_query(options: &Options, voters: &Voters) -> Outcome<Option<CoalitionQuery>> {
    let names_some = !options.with.is_empty() || !options.without.is_empty();
    if !options.coalitions && options.most_coalitions.is_none() && !names_some {
        return Ok(None);
    }
    let must_include = positions(&options.with, voters, Opt::With)?;
    let must_exclude = positions(&options.without, voters, Opt::Without)?;
    if let Some(&both) = must_exclude.iter().find(|voter| must_include.contains(voter)) {
        let name = voters.names.get(both as usize).map_or("", String::as_str);
        let cause = format!(
            "{} is picked and left out at once",
            quoted(&name_or_position(name, both as usize))
        );
        return Err(Message::invalid(Opt::Without, cause).into());
    }
    let most = options.most_coalitions.unwrap_or_default();
    Ok(Some(CoalitionQuery { most, must_include, must_exclude }))
}

/// The voters that an option names, each once. It may be repeated, or have commas between names.
fn positions(lists: &[String], voters: &Voters, option: Opt) -> Outcome<Vec<u32>> {
    let mut positions = Vec::new();
    for list in lists {
        let named = match voters.find(list, option)? {
            Some(voter) => vec![voter],
            None => voters.named_in(list, option)?,
        };
        for voter in named {
            if !positions.contains(&(voter as u32)) {
                positions.push(voter as u32);
            }
        }
    }
    Ok(positions)
}
