//! The three calls, and what a reply must hold to be an answer to its request.
//!
//! Protobuf reads a missing field as zero or empty. So without these checks a reply cut short, or
//! one from another service, would be shown as an answer.

use tonic::{Request, Response, Status};

use crate::cli::text::is_zero;
use crate::proto::compute_power_request::Index;
use crate::proto::generated::reckon_service_server::ReckonService;
use crate::proto::{
    CoalitionList, ComputePowerRequest, ComputePowerResponse, ComputeRanksRequest,
    ComputeRanksResponse, Plan, SplitPaymentRequest, SplitPaymentResponse, VoterPower,
};

/// An error names the part of the reply that is missing or out of place.
type Fit = Result<(), &'static str>;

/// The request of one of the service's methods.
pub(in crate::cli) trait Rpc: Clone {
    type Reply;

    async fn send(
        service: &dyn ReckonService,
        request: Request<Self>,
    ) -> Result<Response<Self::Reply>, Status>;

    fn check(&self, reply: &Self::Reply) -> Fit;
}

impl Rpc for ComputePowerRequest {
    type Reply = ComputePowerResponse;

    async fn send(
        service: &dyn ReckonService,
        request: Request<Self>,
    ) -> Result<Response<Self::Reply>, Status> {
        service.compute_power(request).await
    }

    fn check(&self, reply: &ComputePowerResponse) -> Fit {
        let voters = self.weights.len();
        let are_voters = |some: &[u32]| some.iter().all(|&voter| (voter as usize) < voters);
        let is_whole = |voter: &VoterPower| has_figures(voter, self, reply.estimated);

        require(reply.voters.len() == voters, "the voters")?;
        require(reply.voters.iter().all(is_whole), "a voter's figures")?;
        require(is_decimal(&reply.quota), "the quota")?;
        require(reply.estimated || is_decimal(&reply.winning_coalitions), "the ways to pass")?;
        require(reply.notices.len() == reply.warnings.len(), "the notices")?;
        require(reply.notices.iter().all(|notice| are_voters(&notice.voters)), "a notice")?;

        let is_search = self.fairness.as_ref().is_some_and(|goal| goal.search.is_some());
        let has_outcome = !reply.plans.is_empty() || !reply.warnings.is_empty();
        require(!is_search || has_outcome, "the plans")?;
        require(reply.plans.iter().all(|plan| is_plan_for(plan, voters)), "a plan's figures")?;

        require(reply.blocs.is_empty() == self.blocs.is_empty(), "the blocs")?;
        for bloc in &reply.blocs {
            require(!bloc.voters.is_empty() && are_voters(&bloc.voters), "a bloc's members")?;
            require(bloc.power.as_ref().is_some_and(is_whole), "a bloc's figures")?;
        }

        require(reply.coalitions.is_some() == self.coalitions.is_some(), "the coalitions")?;
        if let Some(list) = &reply.coalitions {
            check_coalitions(list, self)?;
        }
        Ok(())
    }
}

fn check_coalitions(list: &CoalitionList, request: &ComputePowerRequest) -> Fit {
    require(is_decimal(&list.count), "the number of coalitions")?;
    let includes = request.coalitions.as_ref().is_some_and(|query| !query.must_include.is_empty());
    require(list.included.is_some() == includes, "the voters who must be included")?;

    let alternative_rules: usize = request.alternatives.iter().map(|way| way.rules.len()).sum();
    let further_rules = request.also_required.len() + alternative_rules;
    let is_voter = |&voter: &u32| (voter as usize) < request.weights.len();
    for coalition in list.coalitions.iter().chain(&list.included) {
        require(coalition.voters.iter().all(is_voter), "a coalition's members")?;
        require(is_decimal(&coalition.votes), "a coalition's votes")?;
        let sums = &coalition.further_votes;
        let has_sums = sums.len() == further_rules && sums.iter().all(|sum| is_decimal(sum));
        require(has_sums, "a coalition's votes under the further rules")?;
    }
    Ok(())
}

fn has_figures(voter: &VoterPower, request: &ComputePowerRequest, is_estimate: bool) -> bool {
    if is_estimate {
        let has_orders = voter.shapley_shubik.is_some() && voter.shapley_shubik_bounds.is_some();
        let needs_orders =
            voter.banzhaf.is_some() && request.indices.contains(&Index::ShapleyShubik.into());
        return voter.penrose_bounds.is_some() && (has_orders || !needs_orders);
    }
    let has_index = |index| match index {
        Index::Unspecified => true,
        Index::ShapleyShubik => voter.shapley_shubik.is_some(),
        Index::Holler => voter.holler.is_some(),
        Index::DeeganPackel => voter.deegan_packel.is_some(),
        Index::Johnston => voter.johnston.is_some(),
    };
    match voter.banzhaf {
        Some(_) => is_decimal(&voter.swings) && request.indices().all(has_index),
        // Nobody swings, and so there are no shares.
        None => voter.swings == "0",
    }
}

fn is_plan_for(plan: &Plan, voters: usize) -> bool {
    let lengths = [
        plan.weights.len(),
        plan.banzhaf.len(),
        plan.relative_deviations.len(),
        plan.swings.len(),
        plan.roles.len(),
    ];
    let mut decimals = plan.weights.iter().chain(&plan.swings).chain([&plan.quota]);
    lengths.iter().all(|&length| length == voters)
        && decimals.all(|text| is_decimal(text))
        && plan.deviation.is_some()
}

impl Rpc for ComputeRanksRequest {
    type Reply = ComputeRanksResponse;

    async fn send(
        service: &dyn ReckonService,
        request: Request<Self>,
    ) -> Result<Response<Self::Reply>, Status> {
        service.compute_ranks(request).await
    }

    /// The client sends no NaN, so every value is counted.
    fn check(&self, reply: &ComputeRanksResponse) -> Fit {
        let values = if self.value_counts.is_empty() {
            (self.values.len() + self.real_values.len()) as u64
        } else {
            self.value_counts.iter().copied().map(u64::from).sum()
        };
        let queries = self.queries.len() + self.real_queries.len();
        let is_value = |text: &String| is_decimal(text) || text == "inf" || text == "-inf";

        require(u64::from(reply.value_count) == values, "the number of values")?;
        require(reply.counts.len() == queries, "the counts")?;
        require(reply.counts.iter().all(|&count| count <= reply.value_count), "a count")?;
        require(reply.quantiles.len() == self.quantiles.len(), "the quantiles")?;
        require(reply.quantiles.iter().all(is_value), "a quantile")
    }
}

impl Rpc for SplitPaymentRequest {
    type Reply = SplitPaymentResponse;

    async fn send(
        service: &dyn ReckonService,
        request: Request<Self>,
    ) -> Result<Response<Self::Reply>, Status> {
        service.split_payment(request).await
    }

    fn check(&self, reply: &SplitPaymentResponse) -> Fit {
        let has_expenses = !self.expenses.is_empty();
        let people = if has_expenses {
            self.names.len()
        } else {
            self.contributions.len() + self.balances.len()
        };
        require(reply.payouts.len() == people, "the payouts")?;
        require(reply.payouts.iter().all(|payout| is_decimal(&payout.amount)), "a payout")?;
        require(is_decimal(&reply.leftover), "the leftover")?;
        if has_expenses {
            for payout in &reply.payouts {
                require(is_decimal(&payout.paid), "what someone paid")?;
                require(is_decimal(&payout.used), "what someone used")?;
            }
        }
        if self.settle_up { check_transfers(reply) } else { Ok(()) }
    }
}

/// Whoever has a balance must pay or be paid.
fn check_transfers(reply: &SplitPaymentResponse) -> Fit {
    let mut takes_part = vec![false; reply.payouts.len()];
    for transfer in &reply.transfers {
        require(is_decimal(&transfer.amount), "a transfer")?;
        for person in [transfer.sender, transfer.receiver] {
            *takes_part.get_mut(person as usize).ok_or("a transfer")? = true;
        }
    }
    for (payout, takes_part) in reply.payouts.iter().zip(takes_part) {
        require(takes_part != is_zero(&payout.amount), "the transfers")?;
    }
    Ok(())
}

fn require(holds: bool, part: &'static str) -> Fit {
    if holds { Ok(()) } else { Err(part) }
}

/// Whether this is written as the server writes a number, however long it is.
fn is_decimal(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let mut parts = unsigned.as_bytes().splitn(2, |&byte| byte == b'.');
    parts.all(|part| !part.is_empty() && part.iter().all(u8::is_ascii_digit))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::{Bloc, Coalition, CoalitionQuery, Expense, Payout, Rule, Transfer};

    fn texts(texts: &[&str]) -> Vec<String> {
        texts.iter().map(|&text| text.to_owned()).collect()
    }

    #[test]
    fn a_power_reply_that_lacks_a_part_is_refused() {
        let request = ComputePowerRequest {
            weights: texts(&["1"]),
            blocs: texts(&["a"]),
            indices: vec![Index::Holler.into()],
            also_required: vec![Rule::default()],
            coalitions: Some(CoalitionQuery { must_include: vec![0], ..Default::default() }),
            ..Default::default()
        };
        let voter = VoterPower {
            swings: "1".into(),
            banzhaf: Some(1.0),
            holler: Some(1.0),
            ..Default::default()
        };
        let coalition =
            Coalition { voters: vec![0], votes: "1".into(), further_votes: texts(&["1"]) };
        let whole = ComputePowerResponse {
            voters: vec![voter.clone()],
            quota: "1".into(),
            winning_coalitions: "1".into(),
            blocs: vec![Bloc { voters: vec![0], power: Some(voter) }],
            coalitions: Some(CoalitionList {
                coalitions: vec![coalition.clone()],
                count: "1".into(),
                included: Some(coalition),
                included_pass: true,
            }),
            ..Default::default()
        };
        assert_eq!(request.check(&whole), Ok(()));

        let damages: [fn(&mut ComputePowerResponse); 13] = [
            |reply| reply.voters.clear(),
            |reply| reply.voters[0].swings.clear(),
            |reply| reply.voters[0].holler = None,
            |reply| reply.quota.clear(),
            |reply| reply.warnings.push("a warning with no notice".into()),
            |reply| reply.plans.push(Plan::default()),
            |reply| reply.blocs[0].voters = vec![1],
            |reply| reply.blocs[0].power = None,
            |reply| reply.coalitions = None,
            |reply| reply.coalitions.as_mut().unwrap().coalitions[0].voters = vec![7],
            |reply| reply.coalitions.as_mut().unwrap().coalitions[0].further_votes.clear(),
            |reply| reply.coalitions.as_mut().unwrap().included = None,
            |reply| reply.coalitions.as_mut().unwrap().included.as_mut().unwrap().voters = vec![7],
        ];
        for (place, damage) in damages.iter().enumerate() {
            let mut reply = whole.clone();
            damage(&mut reply);
            assert!(request.check(&reply).is_err(), "damage {place}");
        }
    }

    #[test]
    fn counts_must_be_of_the_values_sent() {
        let request =
            ComputeRanksRequest { values: vec![1, 2], queries: vec![1], ..Default::default() };
        let check = |counts, value_count| {
            request.check(&ComputeRanksResponse { counts, value_count, ..Default::default() })
        };
        assert_eq!(check(vec![1], 2), Ok(()));
        assert_eq!(check(vec![], 2), Err("the counts"));
        assert_eq!(check(vec![3], 2), Err("a count"));
        assert_eq!(check(vec![0], 0), Err("the number of values"));

        let request = ComputeRanksRequest { value_counts: vec![4, 3], ..request };
        let check = |value_count| {
            request.check(&ComputeRanksResponse {
                counts: vec![1],
                value_count,
                ..Default::default()
            })
        };
        assert_eq!(check(7), Ok(()));
        assert_eq!(check(2), Err("the number of values"));
    }

    #[test]
    fn a_reply_to_expenses_says_what_each_paid_and_used() {
        let request = SplitPaymentRequest {
            settle_up: true,
            names: texts(&["Ida"]),
            expenses: vec![Expense { amount: "5".into(), ..Default::default() }],
            ..Default::default()
        };
        let check = |payouts| {
            let leftover = "0".into();
            request.check(&SplitPaymentResponse { payouts, leftover, ..Default::default() })
        };
        let payout = |paid: &str, used: &str| Payout {
            amount: "0".into(),
            paid: paid.into(),
            used: used.into(),
            ..Default::default()
        };
        assert_eq!(check(vec![payout("5", "5")]), Ok(()));
        assert_eq!(check(vec![]), Err("the payouts"));
        assert_eq!(check(vec![payout("", "5")]), Err("what someone paid"));
        assert_eq!(check(vec![payout("5", "")]), Err("what someone used"));
    }

    #[test]
    fn balances_without_transfers_are_not_even() {
        let balances = texts(&["5", "-5"]);
        let payout = |amount: &String| Payout { amount: amount.clone(), ..Default::default() };
        let mut reply = SplitPaymentResponse {
            payouts: balances.iter().map(payout).collect(),
            leftover: "0".into(),
            ..Default::default()
        };
        let request = SplitPaymentRequest { balances, settle_up: true, ..Default::default() };
        assert_eq!(request.check(&reply), Err("the transfers"));

        reply.transfers.push(Transfer { sender: 1, receiver: 0, amount: "5".into() });
        assert_eq!(request.check(&reply), Ok(()));
        reply.transfers[0].receiver = 2;
        assert_eq!(request.check(&reply), Err("a transfer"));
    }
}
