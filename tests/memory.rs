//! A job that is admitted under a memory limit stays under it.
//!
//! This has a crate to itself, since it counts every allocation in the process. The large tables
//! that are mapped directly are not counted here; `cargo bench -- prices` measures those.

use peak_alloc::PeakAlloc;
use reckon::power::{
    self, CoalitionQuery, Goal, Method, QuotaSearch, Rivals, Rule, Search, WeightSearch,
};
use reckon::rank::{self, Numbers, Percentile};
use reckon::{Budget, Error, split};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Each test holds this, so that no other's allocations are counted.
static ALONE: std::sync::Mutex<()> = std::sync::Mutex::new(());

#[cfg(feature = "cli")]
#[path = "suite/support.rs"]
#[expect(dead_code, reason = "only the server is started here")]
mod support;

fn stays_within_its_price<T>(name: &str, job: impl Fn(&Budget) -> Result<T, Error>) {
    let budget = |memory_bytes| {
        let mut budget = Budget::default();
        (budget.limits.memory_bytes, budget.limits.work) =
            (memory_bytes, std::time::Duration::from_millis(400));
        budget
    };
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

#[test]
fn the_price_of_memory_is_an_upper_bound() {
    let _alone = ALONE.lock();
    let numbers = |count: u64, top: u64| {
        (0..count).map(move |i| fastrand::Rng::with_seed(i + top).u64(1..=top))
    };
    let check = |name: &str, voters, top, change: &dyn Fn(&mut power::Request)| {
        let mut request = power::Request::new(">50%", numbers(voters, top));
        change(&mut request);
        stays_within_its_price(name, |budget| power::compute(&request, budget));
    };
    let searching = |search: Search| {
        let mut goal = Goal::default();
        goal.search = Some(search);
        move |request: &mut power::Request| request.fairness = Some(goal.clone())
    };
    check("table", 200, 2000, &|_| {});
    check("long counts", 2000, 2, &|_| {});
    check("halves", 20, 1 << 50, &|_| {});
    check("quarters", 42, 1 << 50, &|_| {});
    check("quadrature", 100, 1000, &|request| request.shapley_shubik = true);
    check("halves by size", 34, 1 << 50, &|request| request.shapley_shubik = true);
    check("table by size", 70, 100, &|request| request.also_required.push(Rule::heads(30)));
    check("bitsets", 24, 99, &|request| {
        request.also_required.push(Rule::new(300, numbers(24, 50)))
    });
    for headcounts in [vec![650, 800], vec![20, 40, 60, 80]] {
        let classes = headcounts.len() as u64;
        check("classes", classes, 1 << 50, &|request| {
            request.also_required.push(Rule::new(">50%", numbers(classes, 50)));
            request.headcounts = headcounts.clone();
        });
    }
    check("quota search", 27, 5000, &searching(Search::Quota(QuotaSearch::default())));
    check("weight search", 12, 500, &searching(Search::Weights(WeightSearch::default())));
    check("counted estimate", 30, 99, &|request| request.method = Method::Estimate);

    check("rivals", 22, 1 << 50, &|request| request.rivals.push(Rivals::new(0, [1, 2])));
    for (name, voters, top) in [("lattice", 22, 1 << 50), ("tables", 50, 30)] {
        check(&format!("further indices by {name}"), voters, top, &|request| {
            (request.holler, request.deegan_packel, request.johnston) = (true, true, true)
        });
        check(&format!("coalitions by {name}"), voters, top, &|request| {
            request.coalitions = Some(CoalitionQuery::default())
        });
    }
    for (voters, top, blocs) in [(24, 1 << 50, 4), (60, 100, 3), (60, 100, 30)] {
        check("blocs", voters, top, &|request| {
            request.blocs = (0..voters).map(|voter| (voter % blocs).to_string()).collect();
            request.shapley_shubik = true;
        });
    }

    let values: Vec<i64> = numbers(300_000, 1 << 40).map(|number| number as i64).collect();
    for (name, n, m) in
        [("lookup", 100_000, 200_000), ("tally", 300_000, 50_000), ("partition", 300_000, 200_000)]
    {
        let mut request =
            rank::Request::new(Numbers::Integers(&values[..n]), Numbers::Integers(&values[..m]));
        request.percentile = Some(Percentile::Mean);
        stays_within_its_price(name, |budget| rank::compute(&request, budget));
    }
    for count in [3, 100, 1000] {
        let shares: Vec<_> = (1..=count).map(|i| format!("{}e-3", i * 1000 / count)).collect();
        let mut request = rank::Request::new(Numbers::Integers(&values), Numbers::Integers(&[]));
        request.quantiles = &shares;
        stays_within_its_price("quantiles", |budget| rank::compute(&request, budget));
    }

    let mut request = split::Request::new("1000000.00", numbers(10_000, 1 << 30));
    request.rounding = split::Rounding::LargestRemainder;
    stays_within_its_price("split", |budget| split::compute(&request, budget));
    (request.caps, request.minimum) = (request.contributions.clone(), Some("10.00".into()));
    stays_within_its_price("caps and a minimum", |budget| split::compute(&request, budget));
    for people in [22, 10_000] {
        let mut request = split::Request::new("", numbers(people, 1 << 30));
        request.settle_up = true;
        stays_within_its_price("settle", |budget| split::compute(&request, budget));
    }
    for (name, request) in ledgers() {
        stays_within_its_price(name, |budget| split::compute(&request, budget));
    }
}

/// Just past a power of two, a list that grows by doubling wastes the most. A hash table does so
/// just past seven eighths of one.
fn ledgers() -> Vec<(&'static str, split::Request)> {
    let ledger = |people: u32, expenses: u32, change: &dyn Fn(u32, &mut split::Expense)| {
        let mut request = split::Request::default();
        request.settle_up = true;
        request.names = vec![String::new(); people as usize];
        for position in 0..expenses {
            let mut expense = split::Expense::new(position % people, 1 + position % 9);
            change(position, &mut expense);
            request.expenses.push(expense);
        }
        request
    };
    let own_parts = |position: u32, expense: &mut split::Expense| {
        expense.sharers = vec![0, 1];
        expense.parts = vec!["1".into(), position.to_string()];
    };
    let long_list = |position: u32, expense: &mut split::Expense| {
        expense.sharers = (0..=65).filter(|&person| person != position % 66).collect();
    };
    let all_parts = |_, expense: &mut split::Expense| {
        expense.parts = (0..4097).map(|person| (person % 9).to_string()).collect();
    };
    vec![
        ("expenses for everyone", ledger(3, 16_385, &|_, _| {})),
        ("expenses among many", ledger(4097, 4097, &|_, _| {})),
        ("expenses with their own parts", ledger(3, 7169, &own_parts)),
        ("expenses with long lists", ledger(66, 2049, &long_list)),
        ("an expense with many parts", ledger(4097, 1, &all_parts)),
    ]
}

/// What a server leases before it builds a job, against what building it takes.
#[cfg(feature = "cli")]
mod building {
    use prost::Message;
    use reckon::proto::{self, ComputePowerRequest, compute_power_request, fairness_goal};
    use tonic_types::StatusExt;

    use super::support::{Server, texts};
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
        let mut message =
            proto::FairnessGoal { populations: goal.populations.clone(), ..Default::default() };
        if let Some(Search::Weights(search)) = &goal.search {
            message.search = Some(fairness_goal::Search::WeightSearch(proto::WeightSearch {
                total_votes: search.total_votes.unwrap_or(0),
                most_votes_each: search.most_votes_each.unwrap_or(0),
                no_veto: search.no_veto,
            }));
        }
        message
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
        let check = |name: &str, headcounts: &[u32], change: &dyn Fn(&mut power::Request)| {
            let mut request = power::Request::new(">50%", [3, 2]);
            request.headcounts = headcounts.to_vec();
            change(&mut request);
            let leased = leased_bytes(&server, &request);
            let used = used_bytes(&request);
            assert!(used <= leased, "{name} used {used} bytes under a lease of {leased}");
        };
        let search = |request: &mut power::Request, total_votes, most_votes_each| {
            let mut search = WeightSearch::default();
            search.total_votes = total_votes;
            search.most_votes_each = most_votes_each;
            request.fairness.get_or_insert_default().search = Some(Search::Weights(search));
        };

        // Just past a power of two, a list that grows by doubling wastes the most.
        let many = [1 << 15, 1];
        check("headcounts", &many, &|_| {});
        check("an audit", &many, &|request| request.fairness = Some(Goal::default()));
        check("populations", &many, &|request| {
            request.fairness.get_or_insert_default().populations = texts([70, 50]);
        });
        check("a further index", &many, &|request| request.holler = true);
        check("Shapley-Shubik", &[4096, 1], &|request| request.shapley_shubik = true);
        check("rules", &[500, 500], &|request| request.also_required = vec![Rule::heads(9); 63]);
        check("blocs", &[], &|request| {
            request.weights = texts((0..1000).map(|voter| 1 + voter % 2));
            request.blocs = texts((0..1000).map(|voter| voter.max(1)));
            request.also_required = vec![Rule::heads(9); 63];
            request.holler = true;
        });
        check("a total under a cap", &[3, 2], &|request| {
            search(request, Some(499_999), Some(100_000));
        });
        check("the present total under a cap", &[3, 2], &|request| {
            request.weights = texts([100_001, 99_998]);
            search(request, None, Some(100_000));
        });
    }
}
