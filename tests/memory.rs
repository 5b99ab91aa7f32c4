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
}
