//! The library as a caller uses it: requests by methods that chain, and answers as numbers.

use std::time::Duration;

use reckon::power::{
    self, CoalitionQuery, Goal, Index, Measure, Method, QuotaSearch, Rule, WeightSearch,
};
use reckon::proto::ReckonServiceClient;
use reckon::rank::{self, Numbers, Percentile, QuantileMethod};
use reckon::server::Server;
use reckon::split::{self, Basis, Expense, Rounding};
use reckon::{Budget, Cancel, Error, Limits};
use tonic::Code;

use crate::support::{game, texts};

fn solve(request: &power::Request) -> power::Report {
    power::compute(request, &Budget::default()).unwrap()
}

#[test]
fn a_game_is_built_by_methods_that_chain() {
    let indices = [Index::ShapleyShubik, Index::Holler, Index::DeeganPackel, Index::Johnston];
    let request =
        indices.into_iter().fold(power::Request::new(6, [4, 3, 2, 1]), |it, index| it.index(index));
    let query = CoalitionQuery::default().with([0]).without([1]).most(5);
    let report = solve(
        &request
            .also_required(Rule::heads(2))
            .alternative([Rule::heads(4)])
            .never(0, [3])
            .coalitions(query),
    );
    let first = &report.voters[0];
    assert!(
        [first.shapley_shubik, first.holler, first.deegan_packel, first.johnston]
            .iter()
            .all(Option::is_some)
    );
    let list = report.coalitions.unwrap();
    assert_eq!((list.coalition_count(), &list.coalitions[0].voters), (Some(1), &vec![0, 2]));

    let three = solve(&power::Request::new(2, [1]).headcounts([3]));
    assert_eq!((three.voters[0].swing_count(), three.winning_count()), (Some(2), Some(4)));
    assert_eq!(solve(&power::Request::new(2, [1; 3]).blocs(["a", "a", ""])).blocs.len(), 2);
    let estimate = solve(&power::Request::new(2, [1; 3]).method(Method::Estimate));
    assert_eq!(estimate.voters[0].swing_count(), None);
}

#[test]
fn so_is_a_search() {
    let board = || power::Request::new(">50%", [5, 4, 3, 2, 1]);
    let goal =
        || Goal::new([500, 400, 300, 200, 100]).square_root(true).measure(Measure::TotalAbsolute);
    let limits = WeightSearch::default().total_votes(20).most_votes_each(6).no_veto(true);
    let report = solve(&board().fairness(goal().tolerance("30%").fairest_weights(limits)));
    let weights = report.plans[0].whole_weights().unwrap();
    assert!(weights.iter().sum::<u128>() <= 20 && weights[0] <= 6, "{weights:?}");

    let range = QuotaSearch::default().lowest(11).highest(11);
    let with_veto = goal().allow_veto(true).fairest_quota(range);
    assert_eq!(solve(&board().fairness(with_veto)).plans[0].quota, "11");
}

#[test]
fn votes_and_counts_are_read_as_numbers() {
    let board = || power::Request::new(">50%", ["4.0", "3", "2", "1"]);
    let report =
        solve(&board().also_required(Rule::heads(2)).coalitions(CoalitionQuery::default()));
    assert_eq!(report.whole_quota(), Some(6));
    let first = &report.coalitions.unwrap().coalitions[0];
    assert_eq!(first.whole_votes(), Some(6));
    assert_eq!(first.whole_further_votes(), Some(vec![2]));

    let report = solve(&board().fairness(Goal::default().fairest_quota(QuotaSearch::default())));
    let plan = &report.plans[0];
    assert_eq!(plan.whole_quota(), Some(6));
    assert_eq!(plan.swing_counts(), Some(vec![5, 3, 3, 1]));
    assert_eq!(plan.winning_count(), Some(7));
    let curve = report.quota_curve.unwrap();
    assert_eq!(curve.whole_step(), Some(1));
    assert_eq!(curve.points[1].whole_quota(), Some(7));
}

#[test]
fn a_figure_that_is_no_whole_number_of_128_bits_is_not_rounded() {
    assert_eq!(solve(&power::Request::new("1.5", ["0.5", "1", "1"])).whole_quota(), None);
    let crowd = solve(&power::Request::new(">50%", [1; 200]));
    assert_eq!((crowd.winning_count(), crowd.voters[0].swing_count()), (None, None));
}

#[test]
fn amounts_are_read_in_their_smallest_unit() {
    let compute = |request| split::compute(&request, &Budget::default()).unwrap();
    let trip = split::Request::settle(["Ida", "Max"])
        .expense(Expense::new(0, "90.00").sharers([0, 1]).parts([2, 1]))
        .expense(Expense::new(1, "0.50"));
    let trip = compute(trip);
    let max = &trip.payouts[1];
    assert_eq!([max.paid_in_units(), max.used_in_units()], [Some(50), Some(3025)]);
    assert_eq!((max.amount_in_units(), trip.decimal_places()), (Some(-2975), 2));
    assert_eq!(
        compute(split::Request::settle_balances([-7, 7])).transfers[0].amount_in_units(),
        Some(7)
    );

    let fund =
        split::Request::new(10, [1, 1, 1, 0]).basis(Basis::Contribution).decimals(1).minimum(1);
    assert_eq!(compute(fund.clone()).leftover_in_units(), Some(1));
    let by_name = compute(fund.rounding(Rounding::LargestRemainder).names(["c", "a", "b", "d"]));
    assert_eq!(by_name.payouts[1].amount_in_units(), Some(34));
    let pool = split::Request::new(100, [6, 6]).portions([1, 2]).payer_portion(3);
    assert_eq!(compute(pool).payouts[0].amount_in_units(), Some(66));
}

#[test]
fn ranks_and_budgets_chain_too() {
    let shares = texts(["50%"]);
    let request = rank::Request::new(Numbers::Reals(&[1.0, 2.5, f64::NAN]), Numbers::Reals(&[2.5]))
        .skip_nan(true)
        .exclude_ties(true)
        .percentile(Percentile::Strict)
        .quantiles(&shares)
        .quantile_method(QuantileMethod::Higher);
    let ranks = rank::compute(&request, &Budget::default()).unwrap();
    assert_eq!(
        (ranks.counts[0], ranks.percentiles[0], ranks.rounded_quantiles()[0]),
        (1, 50.0, 2.5)
    );

    let limits = Limits::default().voters(2).rules(3).contributors(4).digits(5);
    let limits = limits.work(Duration::from_secs(6)).memory_bytes(7 << 20).reply_bytes(8 << 20);
    assert_eq!((limits.rules, limits.contributors, limits.digits), (3, 4, 5));
    assert_eq!(
        (limits.work.as_secs(), limits.memory_bytes >> 20, limits.reply_bytes >> 20),
        (6, 7, 8)
    );
    let three = power::Request::new(2, [1; 3]);
    let refusal = power::compute(&three, &Budget::default().limits(limits));
    assert!(matches!(refusal, Err(Error::LimitExceeded { .. })));

    let cancel = Cancel::default();
    cancel.cancel();
    assert_eq!(power::compute(&three, &Budget::default().cancel(cancel)), Err(Error::Cancelled));
}

#[tokio::test]
async fn an_embedded_server_takes_limits_and_a_token() {
    let builder = Server::builder().limits(Limits::default().voters(2)).token("old").token("new");
    let client = ReckonServiceClient::new(builder.build().unwrap().in_process());
    for (token, voters, code) in
        [("new", 2, Code::Ok), ("old", 3, Code::OutOfRange), ("other", 2, Code::Unauthenticated)]
    {
        let mut request = tonic::Request::new(game("1", vec![1; voters]));
        request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
        let reply = client.clone().compute_power(request).await;
        assert_eq!(reply.err().map_or(Code::Ok, |status| status.code()), code);
    }
    let refusal = |token| Server::builder().token(token).build().unwrap_err().to_string();
    assert_eq!(refusal(""), "token: is empty");
    assert!(refusal("two words").contains("no spaces"));
}
