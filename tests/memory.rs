//! A job that is admitted under a memory limit stays under it.
//!
//! This has a crate to itself, since it counts every allocation in the process. The large tables
//! that are mapped directly are not counted here; `cargo bench -- prices` measures those.

use std::time::Duration;

use peak_alloc::PeakAlloc;
use reckon::power::{self, CoalitionQuery, Goal, Index, Method, QuotaSearch, Rule, WeightSearch};
use reckon::rank::{self, Numbers, Percentile};
use reckon::{Budget, Error, Limits, split};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Each test holds this, so that no other's allocations are counted.
static ALONE: std::sync::Mutex<()> = std::sync::Mutex::new(());

#[cfg(feature = "cli")]
#[path = "suite/support.rs"]
#[expect(dead_code, reason = "only the server is started here")]
mod support;

#[cfg(feature = "cli")]
#[path = "suite/messages.rs"]
#[allow(dead_code, reason = "only `support` refers to it")]
mod messages;

fn stays_within_its_price<T>(name: &str, job: impl Fn(&Budget) -> Result<T, Error>) {
    let brief = Limits::default().work(Duration::from_millis(400));
    let budget = |bytes| Budget::default().limits(brief.clone().memory_bytes(bytes));
    // A job that is cancelled from the start is priced, but not run.
    let is_admitted = |&bytes: &u64| {
        let budget = budget(bytes);
        budget.cancel.cancel();
        matches!(job(&budget), Err(Error::Cancelled))
    };
    let mut limits = std::iter::successors(Some(10_000), |bytes| Some(bytes + bytes / 8)).take(100);
    let limit = limits.find(is_admitted).expect(name);

    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    assert!(job(&budget(limit)).is_ok(), "{name}");
    let used = HEAP.peak_usage() - before;
    assert!(used as u64 <= limit, "{name} used {used} bytes under a limit of {limit}");
}

fn numbers(count: u64, top: u64) -> impl Iterator<Item = u64> {
    (0..count).map(move |i| fastrand::Rng::with_seed(i + top).u64(1..=top))
}

#[test]
fn the_price_of_memory_for_power_is_an_upper_bound() {
    const ANY: u64 = 1 << 50;
    let _alone = ALONE.lock();
    let game = |voters, top| power::Request::new(">50%", numbers(voters, top));
    let check = |name: &str, request: power::Request| {
        stays_within_its_price(name, |budget| power::compute(&request, budget));
    };

    check("table", game(200, 2000));
    check("long counts", game(2000, 2));
    check("halves", game(20, ANY));
    check("quarters", game(42, ANY));
    check("quadrature", game(100, 1000).index(Index::ShapleyShubik));
    check("halves by size", game(34, ANY).index(Index::ShapleyShubik));
    check("table by size", game(70, 100).also_required(Rule::heads(30)));
    check("bitsets", game(24, 99).also_required(Rule::new(300, numbers(24, 50))));
    for headcounts in [vec![650, 800], vec![20, 40, 60, 80]] {
        let classes = headcounts.len() as u64;
        let second_rule = Rule::new(">50%", numbers(classes, 50));
        check("classes", game(classes, ANY).also_required(second_rule).headcounts(headcounts));
    }

    let fairest_quota = Goal::default().fairest_quota(QuotaSearch::default());
    let fairest_weights = Goal::default().fairest_weights(WeightSearch::default());
    check("quota search", game(27, 5000).fairness(fairest_quota));
    check("weight search", game(12, 500).fairness(fairest_weights));
    check("counted estimate", game(30, 99).method(Method::Estimate));

    check("rivals", game(22, ANY).never(0, [1, 2]));
    for (name, voters, top) in [("lattice", 22, ANY), ("tables", 50, 30)] {
        let indices = game(voters, top)
            .index(Index::Holler)
            .index(Index::DeeganPackel)
            .index(Index::Johnston);
        check(&format!("further indices by {name}"), indices);
        let coalitions = game(voters, top).coalitions(CoalitionQuery::default());
        check(&format!("coalitions by {name}"), coalitions);
    }
    for (voters, top, blocs) in [(24, ANY, 4), (60, 100, 3), (60, 100, 30)] {
        let labels = (0..voters).map(|voter| voter % blocs);
        check("blocs", game(voters, top).blocs(labels).index(Index::ShapleyShubik));
    }
}

#[test]
fn the_price_of_memory_for_ranks_is_an_upper_bound() {
    let _alone = ALONE.lock();
    let values: Vec<i64> = numbers(300_000, 1 << 40).map(|number| number as i64).collect();
    let first = |count: usize| Numbers::Integers(&values[..count]);

    for (name, n, m) in
        [("lookup", 100_000, 200_000), ("tally", 300_000, 50_000), ("partition", 300_000, 200_000)]
    {
        let request = rank::Request::new(first(n), first(m)).percentile(Percentile::Mean);
        stays_within_its_price(name, |budget| rank::compute(&request, budget));
    }
    let counts = vec![10_000; 100_000];
    let request = rank::Request::new(first(100_000), first(1000)).value_counts(&counts);
    stays_within_its_price("histogram", |budget| rank::compute(&request, budget));
    for count in [3, 100, 1000] {
        let shares: Vec<_> = (1..=count).map(|i| format!("{}e-3", i * 1000 / count)).collect();
        let request = rank::Request::new(first(300_000), first(0)).quantiles(&shares);
        stays_within_its_price("quantiles", |budget| rank::compute(&request, budget));
    }
}

#[test]
fn the_price_of_memory_for_money_is_an_upper_bound() {
    let _alone = ALONE.lock();
    let amounts = |count| numbers(count, 1 << 30);
    let check = |name: &str, request: split::Request| {
        stays_within_its_price(name, |budget| split::compute(&request, budget));
    };

    let payment = split::Request::new("1000000.00", amounts(10_000))
        .rounding(split::Rounding::LargestRemainder);
    check("split", payment.clone());
    check("caps and a minimum", payment.caps(amounts(10_000)).minimum("10.00"));
    for people in [22, 10_000] {
        check("settle", split::Request::settle_contributions(amounts(people)));
    }
    for (name, request) in ledgers() {
        check(name, request);
    }
}

/// Just past a power of two, a list that grows by doubling wastes the most. A hash table does so
/// just past seven eighths of one.
fn ledgers() -> Vec<(&'static str, split::Request)> {
    type Share = fn(u32, split::Expense) -> split::Expense;
    let ledger = |people: u32, expenses: u32, share: Share| {
        let mut request = split::Request::settle(vec![""; people as usize]);
        for position in 0..expenses {
            let expense = split::Expense::new(position % people, 1 + position % 9);
            request = request.expense(share(position, expense));
        }
        request
    };
    let everyone: Share = |_, expense| expense;
    let own_parts: Share = |position, expense| expense.sharers([0, 1]).parts([1, position]);
    let long_list: Share =
        |position, expense| expense.sharers((0..=65).filter(|&person| person != position % 66));
    let all_parts: Share = |_, expense| expense.parts((0..4097).map(|person| person % 9));
    vec![
        ("expenses for everyone", ledger(3, 16_385, everyone)),
        ("expenses among many", ledger(4097, 4097, everyone)),
        ("expenses with their own parts", ledger(3, 7169, own_parts)),
        ("expenses with long lists", ledger(66, 2049, long_list)),
        ("an expense with many parts", ledger(4097, 1, all_parts)),
    ]
}

/// What a server leases before it builds a job, against what building it takes.
#[cfg(feature = "cli")]
mod building {
    use prost::Message;
    use reckon::proto::{self, ComputePowerRequest, compute_power_request};
    use tonic_types::StatusExt;

    use super::support::Server;
    use super::*;

    /// Has the fields that the shapes below set.
    fn message(request: &power::Request) -> ComputePowerRequest {
        let rule = |rule: &Rule| proto::Rule { quota: rule.quota.clone(), weights: Vec::new() };
        let mut message = ComputePowerRequest {
            quota: request.quota.clone(),
            weights: request.weights.clone(),
            headcounts: request.headcounts.clone(),
            blocs: request.blocs.clone(),
            also_required: request.also_required.iter().map(rule).collect(),
            fairness: request.fairness.as_ref().map(goal_message),
            ..Default::default()
        };
        if request.holler {
            message.indices.push(compute_power_request::Index::Holler.into());
        }
        if request.shapley_shubik {
            message.indices.push(compute_power_request::Index::ShapleyShubik.into());
        }
        message
    }

    fn goal_message(goal: &Goal) -> proto::FairnessGoal {
        proto::FairnessGoal { populations: goal.populations.clone(), ..Default::default() }
    }

    /// A server with too little intake says how much the request would lease.
    fn leased_bytes(server: &Server, request: &power::Request) -> usize {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let reply =
            runtime.block_on(async { server.client().compute_power(message(request)).await });
        bytes_asked(&reply.unwrap_err())
    }

    fn bytes_asked(status: &tonic::Status) -> usize {
        assert_eq!(status.code(), tonic::Code::OutOfRange, "{status:?}");
        let metadata = status.get_details_error_info().unwrap().metadata;
        assert_eq!(metadata["quantity"], "intake_bytes");
        metadata["asked"].parse().unwrap()
    }

    fn used_bytes(request: &power::Request) -> usize {
        // A job that is cancelled from the start is built, but not run.
        let budget = Budget::default();
        budget.cancel.cancel();
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage();
        let error = power::compute(request, &budget).unwrap_err();
        assert!(matches!(error, Error::Cancelled | Error::TooCostly { .. }), "{error}");
        HEAP.peak_usage() - before
    }

    fn ledger_message(request: &split::Request) -> proto::SplitPaymentRequest {
        let expense = |expense: &split::Expense| proto::Expense {
            payer: expense.payer,
            amount: expense.amount.clone(),
            sharers: expense.sharers.clone(),
            parts: expense.parts.clone(),
        };
        proto::SplitPaymentRequest {
            settle_up: true,
            names: request.names.clone(),
            expenses: request.expenses.iter().map(expense).collect(),
            ..Default::default()
        }
    }

    #[test]
    fn the_lease_for_expenses_covers_decoding_them_and_adding_them_up() {
        let _alone = ALONE.lock();
        let server = Server::start("--intake-memory 640KiB");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let cancelled = Budget::default();
        cancelled.cancel.cancel();

        for (name, request) in ledgers() {
            let message = ledger_message(&request);
            let bytes = message.encode_to_vec();
            let reply = runtime.block_on(async { server.client().split_payment(message).await });
            let leased = bytes_asked(&reply.unwrap_err());

            HEAP.reset_peak_usage();
            let before = HEAP.current_usage();
            let _decoded = proto::SplitPaymentRequest::decode(&bytes[..]).unwrap();
            assert_eq!(split::compute(&request, &cancelled), Err(Error::Cancelled));
            let used = 2 * bytes.len() + HEAP.peak_usage() - before;
            assert!(used <= leased, "{name} used {used} bytes under a lease of {leased}");
        }
    }

    #[test]
    fn the_lease_for_building_a_job_is_an_upper_bound() {
        let _alone = ALONE.lock();
        let server = Server::start("--intake-memory 512KiB");
        let check = |name: &str, request: power::Request| {
            let leased = leased_bytes(&server, &request);
            let used = used_bytes(&request);
            assert!(used <= leased, "{name} used {used} bytes under a lease of {leased}");
        };
        let pair =
            |headcounts: [u32; 2]| power::Request::new(">50%", [3, 2]).headcounts(headcounts);
        let with_many_rules = |request| {
            std::iter::repeat_n(Rule::heads(9), 63).fold(request, power::Request::also_required)
        };

        // Just past a power of two, a list that grows by doubling wastes the most.
        let many = [1 << 15, 1];
        check("headcounts", pair(many));
        check("an audit", pair(many).fairness(Goal::default()));
        check("populations", pair(many).fairness(Goal::new([70, 50])));
        check("a further index", pair(many).index(Index::Holler));
        check("Shapley-Shubik", pair([4096, 1]).index(Index::ShapleyShubik));
        check("rules", with_many_rules(pair([500, 500])));

        let in_blocs = power::Request::new(">50%", (0..1000).map(|voter| 1 + voter % 2))
            .blocs((0..1000).map(|voter| voter.max(1)))
            .index(Index::Holler);
        check("blocs", with_many_rules(in_blocs));
    }
}
