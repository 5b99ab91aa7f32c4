//! Audits and the two searches, against trying everything.

use proptest::collection::vec;
use proptest::prelude::*;
use reckon::power::{
    self, Deviation, Goal, Measure, NoticeReason, QuotaSearch, Report, Request, WeightSearch,
};
use reckon::{Budget, Error};

use crate::oracle::{self, seeded};
use crate::support::{hard_game, texts, within_ms};

const MEASURES: [Measure; 3] =
    [Measure::WorstRelative, Measure::RelativeRange, Measure::TotalAbsolute];

/// A search for weights that allows vetoes, unless `search` rules them out.
fn search(
    quota: &str,
    weights: &[u128],
    people: &[f64],
    measure: Measure,
    search: WeightSearch,
) -> Result<Report, Error> {
    let goal = Goal::new(texts(people)).measure(measure).allow_veto(!search.no_veto);
    let goal = goal.fairest_weights(search);
    power::compute(&Request::new(quota, weights).fairness(goal), &Budget::default())
}

/// A search for weights, under a limit on work that keeps it brief.
fn short_search(
    quota: &str,
    people: &[impl std::fmt::Display],
    total: u128,
    work_ms: u64,
) -> Report {
    let goal = Goal::default().fairest_weights(votes(total));
    power::compute(&Request::new(quota, texts(people)).fairness(goal), &within_ms(work_ms)).unwrap()
}

fn votes(total: u128) -> WeightSearch {
    WeightSearch::default().total_votes(total as u64)
}

fn capped(total: u128, cap: Option<u64>) -> WeightSearch {
    match cap {
        Some(cap) => votes(total).most_votes_each(cap),
        None => votes(total),
    }
}

fn without_veto(total: u128, cap: Option<u64>) -> WeightSearch {
    capped(total, cap).no_veto(true)
}

fn tolerating(goal: Goal, tolerance: Option<&str>) -> Goal {
    match tolerance {
        Some(tolerance) => goal.tolerance(tolerance),
        None => goal,
    }
}

fn weights_of(plan: &power::Plan) -> Vec<u128> {
    plan.weights.iter().map(|weight| weight.parse().unwrap()).collect()
}

/// The voters of each notice that has this reason.
fn named(report: &Report, reason: NoticeReason) -> Vec<Vec<u32>> {
    let notices = report.notices.iter().filter(|notice| notice.reason == reason);
    notices.map(|notice| notice.voters.clone()).collect()
}

fn score([lowest, highest, absolute]: [f64; 3], measure: Measure) -> f64 {
    match measure {
        Measure::WorstRelative => highest.max(-lowest),
        Measure::RelativeRange => highest - lowest,
        _ => absolute,
    }
}

fn figures(deviation: Deviation) -> [f64; 3] {
    [deviation.lowest_relative, deviation.highest_relative, deviation.total_absolute]
}

fn recount(quota: u128, weights: &[u128], people: &[f64], measure: Measure) -> Option<f64> {
    oracle::deviation(&oracle::swings_by_sum(quota, weights), people)
        .map(|figures| score(figures, measure))
}

fn is_allowed(plan: &[u128], present: &[u128], people: &[f64]) -> bool {
    let in_order =
        |i: usize, j: usize| people[j] == 0.0 || people[j] > people[i] || plan[j] <= plan[i];
    (0..plan.len()).all(|i| {
        if people[i] == 0.0 {
            plan[i] == present[i]
        } else {
            plan[i] > 0 && (0..plan.len()).all(|j| in_order(i, j))
        }
    })
}

/// Whether the others together fall short of a quota that all voters can reach.
fn has_veto(quota: u128, weights: &[u128], voter: usize) -> bool {
    let total = weights.iter().sum::<u128>();
    quota <= total && total - weights[voter] < quota
}

/// Whether each district's share of the districts' votes is within `percent` of its share of people.
fn votes_are_within(percent: u128, plan: &[u128], people: &[f64]) -> bool {
    let districts = || plan.iter().zip(people).filter(|&(_, &people)| people > 0.0);
    let votes: u128 = districts().map(|(weight, _)| weight).sum();
    let everyone = people.iter().sum::<f64>() as u128;
    districts().all(|(weight, &people)| {
        let proportional = people as u128 * votes;
        100 * (weight * everyone).abs_diff(proportional) <= percent * proportional
    })
}

/// Every way to give `total` votes to `voters`.
fn all_plans(voters: usize, total: u128) -> Vec<Vec<u128>> {
    if voters == 1 {
        return vec![vec![total]];
    }
    (0..=total)
        .flat_map(|first| {
            all_plans(voters - 1, total - first)
                .into_iter()
                .map(move |rest| [vec![first], rest].concat())
        })
        .collect()
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn the_fairest_quota_is_the_lowest_of_the_best_that_are_allowed(
        weights in vec(1..30u128, 1..8),
        present_percent in 40..110u128,
        allow_veto: bool,
        measure in 0..3usize,
    ) {
        let people = weights.iter().map(|&weight| weight as f64).collect::<Vec<_>>();
        let total = weights.iter().sum::<u128>();
        let present = total * present_percent / 100;
        let goal = Goal::new(texts(&people)).measure(MEASURES[measure]).allow_veto(allow_veto).fairest_quota(QuotaSearch::default());
        let answer = power::compute(&Request::new(present, &weights).fairness(goal), &Budget::default());

        let is_new_veto = |quota, voter| has_veto(quota, &weights, voter) && !has_veto(present, &weights, voter);
        let is_allowed = |&quota: &u128| allow_veto || !(0..weights.len()).any(|voter| is_new_veto(quota, voter));
        let rounded = |&quota: &u128| (recount(quota, &weights, &people, MEASURES[measure]).unwrap() * 1e11).round() as u64;
        let Some(fairest) = (total / 2 + 1..=total).filter(is_allowed).min_by_key(rounded) else {
            prop_assert!(answer.unwrap_err().to_string().starts_with("fairness.allow_veto"));
            return Ok(());
        };
        let report = answer?;
        prop_assert_eq!(report.plans[0].whole_quota(), Some(fairest));
        prop_assert!(report.plans.iter().all(|plan| is_allowed(&plan.whole_quota().unwrap())));
        prop_assert_eq!(texts(report.quota_curve.unwrap().points.iter().map(|point| &point.quota)), texts(total / 2 + 1..=total));
    }

    #[test]
    fn headcounts_act_as_repeated_rows(entries in vec((1..30u32, 0..40u32, 1..4u32), 1..6), kind in 0..5) {
        prop_assume!(entries.iter().any(|entry| entry.1 > 0));
        let rows = entries.iter().flat_map(|&(weight, people, count)| vec![(weight, people, 1); count as usize]);
        let [folded, repeated] = [entries.clone(), rows.collect()].map(|entries| {
            let mut goal = Goal::new(entries.iter().map(|entry| entry.1 * entry.2));
            let mut request = Request::new(">50%", entries.iter().map(|entry| entry.0)).headcounts(entries.iter().map(|entry| entry.2));
            match kind {
                0 => request = request.index(power::Index::ShapleyShubik),
                1 => request = request.also_required(power::Rule::heads(3)),
                2 => request = request.method(power::Method::Estimate),
                3 => goal = goal.allow_veto(true).fairest_quota(QuotaSearch::default()),
                _ => goal = goal.square_root(true),
            }
            power::compute(&request.fairness(goal), &Budget::default()).unwrap()
        });
        let spelled = folded.voters.iter().zip(&entries).flat_map(|(voter, entry)| vec![voter.clone(); entry.2 as usize]);
        prop_assert_eq!((spelled.collect::<Vec<_>>(), folded.deviation), (repeated.voters, repeated.deviation));
        prop_assert_eq!(folded.quota_curve, repeated.quota_curve);
        prop_assert!(folded.plans.iter().all(|plan| plan.weights.len() == entries.len()));
    }

    #[test]
    fn the_weight_search_finds_the_best_plan_of_a_tiny_board(
        people in vec(0..9u8, 2..6),
        most in 10..22u128,
        cap in prop::option::of(1..8u64),
        (above, below) in prop::sample::select(vec![(1, 2), (3, 5), (2, 3), (3, 4)]),
        measure in 0..3usize,
    ) {
        let people: Vec<f64> = people.into_iter().map(f64::from).collect();
        let measure = MEASURES[measure];
        prop_assume!(people.iter().any(|&people| people > 0.0));
        let present = vec![2; people.len()];
        let is_capped = |plan: &[u128]| plan.iter().zip(&people).all(|(&weight, &people)| people == 0.0 || cap.is_none_or(|cap| weight <= cap.into()));
        let allowed = |total| -> Vec<_> { all_plans(people.len(), total).into_iter().filter(|plan| is_allowed(plan, &present, &people) && is_capped(plan)).collect() };
        let total = (1..=most).rev().find(|&total| !allowed(total).is_empty()).unwrap();
        let quota = total * above / below + 1;
        let best = allowed(total).iter().filter_map(|plan| recount(quota, plan, &people, measure)).fold(f64::MAX, f64::min);
        prop_assume!(best < f64::MAX);

        let plans = search(&format!(">{above}/{below}"), &present, &people, measure, capped(most, cap))?.plans;
        prop_assert!((score(figures(plans[0].deviation), measure) - best).abs() < 1e-12, "{:?} against {}", plans[0], best);
        prop_assert!(plans[0].proved_fairest && plans[1..].iter().all(|plan| !plan.proved_fairest));
        for (place, plan) in plans.iter().enumerate() {
            let weights: Vec<u128> = plan.weights.iter().map(|weight| weight.parse().unwrap()).collect();
            prop_assert!(is_allowed(&weights, &present, &people) && is_capped(&weights));
            prop_assert_eq!((weights.iter().sum::<u128>(), &plan.quota), (total, &quota.to_string()));
            prop_assert!((recount(quota, &weights, &people, measure).unwrap() - score(figures(plan.deviation), measure)).abs() < 1e-12);
            prop_assert!(place < 5 && plans[..place].iter().all(|better| better.banzhaf != plan.banzhaf));
        }
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_search_finds_the_best_plan_within_every_limit_or_is_refused(
        voters in vec((0..7u8, 1..6u128), 2..6),
        most in 12..22u128,
        cap in prop::option::weighted(0.3, 1..8u64),
        (allow_veto, no_veto) in prop::sample::select(vec![(false, false), (false, false), (true, false), (false, true)]),
        vote_percent in prop::option::of(prop::sample::select(vec![0u128, 10, 25, 50, 150])),
        (above, below) in prop::sample::select(vec![(1, 3), (1, 2), (3, 5), (2, 3), (3, 4)]),
        measure in 0..3usize,
    ) {
        let (people, present): (Vec<f64>, Vec<u128>) = voters.iter().map(|&(people, weight)| (f64::from(people), weight)).unzip();
        let measure = MEASURES[measure];
        let min_votes = |&(people, weight): &(u8, u128)| if people == 0 { weight } else { 1 };
        prop_assume!(people.iter().any(|&people| people > 0.0) && voters.iter().map(min_votes).sum::<u128>() <= most);

        let quota = |weights: &[u128]| weights.iter().sum::<u128>() * above / below + 1;
        let fits = |plan: &[u128], voter: usize| {
            let is_district = people[voter] > 0.0;
            let may_have_veto = allow_veto || has_veto(quota(&present), &present, voter) && !(no_veto && is_district);
            let is_capped = !is_district || cap.is_none_or(|cap| plan[voter] <= cap.into());
            is_capped && (may_have_veto || !has_veto(quota(plan), plan, voter))
        };
        let is_within_limits = |plan: &Vec<u128>| {
            is_allowed(plan, &present, &people)
                && (0..plan.len()).all(|voter| fits(plan, voter))
                && vote_percent.is_none_or(|percent| votes_are_within(percent, plan, &people))
        };
        let mut by_total = (1..=most).rev().map(|total| Vec::from_iter(all_plans(people.len(), total).into_iter().filter(is_within_limits)));

        let mut goal = Goal::new(texts(&people)).measure(measure).allow_veto(allow_veto).fairest_weights(capped(most, cap).no_veto(no_veto));
        goal.vote_tolerance = vote_percent.map(|percent| format!("{percent}%"));
        let answer = power::compute(&Request::new(format!(">{above}/{below}"), &present).fairness(goal), &Budget::default());
        let Some(allowed) = by_total.find(|plans| !plans.is_empty()) else {
            let Err(Error::Invalid { field, .. }) = answer else { panic!("{answer:?}") };
            let veto_field = if no_veto { "fairness.weight_search.no_veto" } else { "fairness.allow_veto" };
            prop_assert!(!allow_veto && field == veto_field || vote_percent.is_some() && field == "fairness.vote_tolerance", "{}", field);
            return Ok(());
        };

        let plans = answer?.plans;
        let best = allowed.iter().filter_map(|plan| recount(quota(plan), plan, &people, measure)).min_by(f64::total_cmp);
        prop_assert_eq!(best.is_none(), plans.is_empty());
        prop_assert!(plans.iter().all(|plan| allowed.contains(&weights_of(plan))));
        if let Some(best) = best {
            prop_assert!(plans[0].proved_fairest);
            prop_assert!((plans[0].deviation.measured - best).abs() < 1e-12);
        }
    }
}

#[test]
fn the_total_is_not_lowered_so_far_that_a_chair_gains_a_veto() {
    let report = |total, tolerance| {
        let goal = tolerating(Goal::new(["", "10", "10", "10", "10"]), tolerance);
        let request =
            Request::new("3/4", [5, 10, 10, 10, 10]).fairness(goal.fairest_weights(votes(total)));
        power::compute(&request, &Budget::default())
    };
    // One vote for each district would be fair, but 4 each is the fewest that outvote the chair.
    assert_eq!(weights_of(&report(45, Some("1%")).unwrap().plans[0]), [5, 4, 4, 4, 4]);
    let refusal = report(17, None).unwrap_err().to_string();
    assert!(refusal.starts_with("fairness.allow_veto") && refusal.ends_with("keeps its 5"));
}

#[test]
fn the_fewest_votes_under_a_vote_tolerance_are_those_of_trying_every_total() {
    let people = [2510.0, 1890.0, 1320.0, 940.0, 710.0, 530.0, 530.0];
    let plan = |total, tolerance: Option<&str>| {
        let goal = tolerating(Goal::default(), tolerance).vote_tolerance("6%");
        let request =
            Request::new("2/3", texts(people)).fairness(goal.fairest_weights(votes(total)));
        Some(power::compute(&request, &within_ms(400)).ok()?.plans.remove(0))
    };
    let proved: Vec<_> = (7..=120).filter_map(|total| plan(total, None)).collect();
    assert!(proved.iter().all(|plan| plan.proved_fairest));
    let fairest = proved.iter().map(|plan| plan.deviation.measured).fold(1.0, f64::min);
    for tolerance in [1.0, 1.5 * fairest, 1.01 * fairest] {
        let want = proved.iter().find(|plan| plan.deviation.measured <= tolerance).unwrap();
        let got = plan(120, Some(&tolerance.to_string())).unwrap();
        assert_eq!((&got.quota, got.deviation), (&want.quota, want.deviation));
        assert!(votes_are_within(6, &weights_of(&got), &people));
    }
}

#[test]
fn a_board_too_large_for_a_proof_keeps_to_the_limits_too() {
    let people: Vec<f64> = (1..=20).map(|rank| f64::from(90_000 / (1 + rank))).collect();
    for quota in [">50%", "4/5"] {
        let goal = Goal::new(texts(&people)).vote_tolerance("8%").fairest_weights(votes(1500));
        let request = Request::new(quota, [1; 20]).fairness(goal);
        let plans = power::compute(&request, &within_ms(200)).unwrap().plans;
        assert!(plans.len() == 5 && !plans[0].proved_fairest);
        for plan in &plans {
            let weights = weights_of(plan);
            assert_eq!(weights.iter().sum::<u128>(), 1500);
            assert!(votes_are_within(8, &weights, &people), "{weights:?}");
            assert!(!has_veto(plan.whole_quota().unwrap(), &weights, 0), "{weights:?}");
        }
    }
}

#[test]
fn a_search_without_vetoes_says_why_there_is_none() {
    let refusal = |quota| {
        search(
            quota,
            &[5, 4, 3],
            &[5.0, 4.0, 3.0],
            Measure::WorstRelative,
            without_veto(1000, None),
        )
        .unwrap_err()
        .to_string()
    };
    assert!(refusal("100%").contains("needs all of the votes"));
    assert!(refusal("3/4").contains("needs 750 of 1000 votes, so a voter with more than 250"));
}

#[test]
fn the_fewest_votes_beside_a_chair_and_without_a_veto_are_those_of_trying_every_total() {
    let people = [0.0, 2510.0, 1890.0, 1320.0, 940.0, 710.0, 530.0];
    let report = |total, tolerance: Option<&str>| {
        let goal = tolerating(Goal::new(texts(people)), tolerance)
            .fairest_weights(without_veto(total, None));
        let request = Request::new("70%", [9, 1, 1, 1, 1, 1, 1]).fairness(goal);
        let budget = within_ms(400);
        power::compute(&request, &budget).unwrap()
    };
    let proved: Vec<_> =
        (15..=60).flat_map(|total| report(total, None).plans.into_iter().next()).collect();
    for (text, tolerance) in [("30%", 0.3), ("15%", 0.15)] {
        let want = proved.iter().find(|plan| plan.deviation.measured <= tolerance).unwrap();
        let got = report(60, Some(text));
        assert_eq!((&got.plans[0].quota, got.plans[0].deviation), (&want.quota, want.deviation));
        assert!(got.warnings.is_empty());
    }
}

#[test]
fn a_proposed_veto_is_named_by_its_entry_and_a_chairs_is_not() {
    let goal = || Goal::new(["30", "", "40", "120"]).allow_veto(true);
    let vetoes = |quota: &str, goal| {
        let request = Request::new(quota, [1, 6, 4, 6]).headcounts([3, 1, 1, 2]).fairness(goal);
        named(&power::compute(&request, &Budget::default()).unwrap(), NoticeReason::PlanGivesVeto)
    };
    assert_eq!(vetoes("100%", goal().fairest_weights(capped(25, Some(6)))), [[0, 2, 3]]);
    // With 3 votes for each district, only the chair can block.
    assert!(vetoes("20/24", goal().fairest_weights(capped(24, Some(3)))).is_empty());

    let only_twenty = QuotaSearch::default().lowest(20).highest(20);
    assert_eq!(vetoes(">50%", goal().fairest_quota(only_twenty)), [[3]]);
}

#[test]
fn a_chair_whose_kept_votes_decide_is_named_as_the_cause() {
    for tolerance in [None, Some("5%")] {
        let goal = Goal::new(["770", "1281", "2485", ""]).fairest_weights(votes(300));
        let goal = goal.allow_veto(true);
        let goal = tolerating(goal, tolerance);
        let request =
            Request::new(">50%", [95, 185, 364, 190]).headcounts([2, 2, 2, 1]).fairness(goal);
        let report = power::compute(&request, &Budget::default()).unwrap();
        assert!(report.plans.is_empty() && report.warnings.len() == 1);
        assert_eq!(named(&report, NoticeReason::NoPlanFound), [[3]]);
        assert!(report.warnings[0].contains("keep their votes, here 190 of the 300"));
    }
    let too_few =
        search(">50%", &[190, 1, 1], &[0.0, 5.0, 6.0], Measure::WorstRelative, votes(100));
    assert!(too_few.unwrap_err().to_string().contains("no population keep their 190"));
}

#[test]
fn an_audit_leaves_the_chair_out_and_can_aim_at_square_roots() {
    let goal = Goal::new(["", "100", "100", "400"]).square_root(true);
    let request = Request::new(3, [1; 4]).fairness(goal);
    let report = power::compute(&request, &Budget::default()).unwrap();
    assert_eq!(
        report.voters.iter().map(|voter| voter.target).collect::<Vec<_>>(),
        [None, Some(0.25), Some(0.25), Some(0.5)]
    );
    let want = [-1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0];
    assert!(
        figures(report.deviation.unwrap())
            .iter()
            .zip(want)
            .all(|(got, want)| (got - want).abs() < 1e-15)
    );
}

#[test]
fn a_chair_who_decides_alone_gives_warnings_and_no_plan() {
    let report =
        search(">50%", &[9, 1, 1], &[0.0, 5.0, 6.0], Measure::WorstRelative, votes(12)).unwrap();
    assert_eq!((report.deviation, report.plans.len(), report.warnings.len()), (None, 0, 2));
}

#[test]
fn a_huge_total_gets_a_coarser_step_and_a_short_curve() {
    let weights: Vec<u128> =
        hard_game(8).weights.iter().map(|weight| weight.parse().unwrap()).collect();
    let goal = Goal::default().fairest_quota(QuotaSearch::default());
    let budget = within_ms(30);
    let request = Request::new(">50%", &weights).fairness(goal);
    let report = power::compute(&request, &budget).unwrap();
    let curve = report.quota_curve.unwrap();
    let step = curve.step.parse::<u128>().unwrap();
    let lowest = weights.iter().sum::<u128>() / 2 + 1;
    assert!(step > 1 && (900..=1000).contains(&curve.points.len()));
    assert!(
        curve
            .points
            .iter()
            .all(|point| (point.quota.parse::<u128>().unwrap() - lowest).is_multiple_of(step))
    );
    assert!(curve.points.iter().any(|point| point.quota == report.plans[0].quota));
}

#[test]
fn a_search_over_many_voters_repeats_exactly_and_improves_on_proportion() {
    let people: Vec<u128> = (1..=70).map(|rank| 90_000 / rank).collect();
    let report = short_search(">50%", &people, 3000, 900);
    assert_eq!(report, short_search(">50%", &people, 3000, 900));
    let worst = |deviation| score(figures(deviation), Measure::WorstRelative);
    assert!(worst(report.plans[0].deviation) < worst(report.deviation.unwrap()) / 3.0);
}

#[test]
fn plans_of_many_voters_have_the_figures_of_their_audits() {
    let people: Vec<u128> = (1..=70).map(|rank| 900 / rank).collect();
    let goal = Goal::new(&people);
    let fairest_quota = goal.clone().fairest_quota(QuotaSearch::default());
    let fairest_weights = goal.clone().fairest_weights(votes(700));
    for search in [fairest_quota, fairest_weights] {
        let request = Request::new("2/3", &people).fairness(search);
        let budget = within_ms(400);
        let plans = power::compute(&request, &budget).unwrap().plans;
        assert!(!plans.is_empty());

        for plan in plans {
            let request = Request::new(&plan.quota, &plan.weights).fairness(goal.clone());
            let audit = power::compute(&request, &budget).unwrap();
            assert_eq!(Some(plan.deviation), audit.deviation);
            assert_eq!(Some(plan.winning_coalitions), audit.winning_coalitions);
            assert_eq!(plan.power_to_act, audit.power_to_act);
            for (i, voter) in audit.voters.into_iter().enumerate() {
                assert_eq!(Some(&plan.swings[i]), voter.swings.as_ref());
                assert_eq!(Some(plan.relative_deviations[i]), voter.relative_deviation);
            }
        }
    }
}

#[test]
fn a_tiny_district_that_stays_far_off_is_brought_nearer_than_the_norm_would() {
    let people: Vec<u128> = (1..16).map(|rank| 90_000 / rank + 7 * rank).chain([150]).collect();
    let plan = &short_search(">50%", &people, 500, 600).plans[0];
    let weights: Vec<u128> = plan.weights.iter().map(|weight| weight.parse().unwrap()).collect();
    let people: Vec<f64> = people.iter().map(|&people| people as f64).collect();
    // By the norm alone, the search stops at 11.9%.
    let worst = recount(251, &weights, &people, Measure::WorstRelative).unwrap();
    assert!(worst < 0.106, "{worst}");
}

#[test]
fn a_brief_search_finds_as_few_votes_as_a_long_run_of_annealing() {
    const TOWNS: [f64; 14] = [
        1333.0, 3056.0, 1906.0, 3592.0, 3811.0, 836.0, 725.0, 6761.0, 1413.0, 1320.0, 10377.0,
        2501.0, 6743.0, 2543.0,
    ];
    let goal = Goal::default().fairest_weights(votes(10_000)).tolerance("2%");
    let request = Request::new(">50%", texts(TOWNS)).fairness(goal);
    let budget = within_ms(4000);
    let weights = weights_of(&power::compute(&request, &budget).unwrap().plans[0]);

    let total = weights.iter().sum::<u128>();
    let worst = recount(total / 2 + 1, &weights, &TOWNS, Measure::WorstRelative).unwrap();
    assert!(total <= 664 && worst <= 0.02, "{worst} with {total} votes");
}

#[test]
fn a_fraction_of_one_vote_is_refused_with_the_share_that_was_meant() {
    let answer = |request: Request| power::compute(&request, &Budget::default());
    let board = |quota: &str| Request::new(quota, [40, 35, 25]);
    let from = |lowest| Goal::default().fairest_quota(QuotaSearch::default().lowest(lowest));
    for (request, field, spelling) in [
        (board("0.667"), "quota", r#""66.7%" or "2/3""#),
        (board(">0.5"), "quota", r#"">50%""#),
        (board("6e-1"), "quota", r#""60%""#),
        (Request::new("0.75", [1]).headcounts([3]), "quota", r#""75%""#),
        (
            board("51").also_required(power::Rule::heads("0.55")),
            "also_required[0].quota",
            r#""55%""#,
        ),
        (board("51").fairness(from("0.6")), "fairness.quota_search.lowest", r#""60%""#),
    ] {
        let refusal = answer(request).unwrap_err().to_string();
        assert!(refusal.starts_with(field) && refusal.ends_with(spelling), "{refusal}");
    }
    assert_eq!(answer(Request::new("0.51", ["1.4", "0.35", "0.25"])).unwrap().quota, "0.51");
    assert!(answer(board("0")).is_ok() && answer(board("1")).is_ok());
}

#[test]
fn impossible_searches_name_their_field() {
    let refusal = |quota, total| {
        search(quota, &[5, 4, 3], &[5.0, 4.0, 3.0], Measure::WorstRelative, votes(total))
            .unwrap_err()
    };
    assert!(refusal("2/3", 2).to_string().starts_with("fairness.weight_search.total_votes"));
    assert!(refusal("110%", 10).to_string().starts_with("quota"));
    assert!(matches!(refusal("2/3", u64::MAX.into()), Error::TooCostly { .. }));
}

#[test]
fn a_quota_in_votes_is_refused_if_the_total_changes() {
    let answer = |quota, people: [f64; 3], limits| {
        search(quota, &[5, 4, 3], &people, Measure::WorstRelative, limits)
    };
    for (people, limits, share) in [
        ([5.0, 4.0, 3.0], votes(10), "\"8/10\""),
        ([5.0, 4.0, 3.0], capped(12, Some(3)), "\"8/9\""),
        ([4.0, 4.0, 4.0], votes(15), "\">50%\""),
    ] {
        let refusal = answer("8", people, limits).unwrap_err().to_string();
        assert!(refusal.starts_with("quota: "), "{refusal}");
        assert!(refusal.contains("\"8/12\"") && refusal.contains(share), "{refusal}");
    }
    assert_eq!(answer("8", [5.0, 4.0, 3.0], votes(12)).unwrap().plans[0].quota, "8");

    // Equal districts cannot share 13 votes, so the search itself would lower the total.
    let lowered = search("8", &[5, 4, 4], &[1.0; 3], Measure::WorstRelative, votes(13));
    assert!(lowered.unwrap_err().to_string().contains("from 13 to 12"));
}

#[test]
fn plans_from_counts_that_build_on_each_other_have_their_true_figures() {
    let people: Vec<f64> = (1..=24).map(|rank| f64::from(90_000 / (3 + rank))).collect();
    let plans = short_search("2/3", &people, 2500, 100).plans;
    // The order comes from the search's own counts, and the figures from fresh ones.
    assert!(plans.len() == 5 && plans.is_sorted_by_key(|plan| plan.deviation.measured));
    let weights: Vec<u128> =
        plans[0].weights.iter().map(|weight| weight.parse().unwrap()).collect();
    assert!(
        (recount(1667, &weights, &people, Measure::WorstRelative).unwrap()
            - plans[0].deviation.measured)
            .abs()
            < 1e-12
    );
}

#[test]
fn the_fewest_votes_within_a_tolerance_are_those_of_trying_every_total() {
    let people = [3510.0, 1890.0, 1320.0, 940.0, 710.0, 530.0];
    let plan = |quota, total, tolerance: Option<&str>| {
        let goal = tolerating(Goal::default(), tolerance).fairest_weights(votes(total));
        let request = Request::new(quota, texts(people)).fairness(goal);
        let budget = within_ms(400);
        power::compute(&request, &budget).map(|report| (report.plans[0].clone(), report.warnings))
    };
    let proved: Vec<_> = (6..=40).map(|total| plan("3/5", total, None).unwrap().0).collect();
    assert!(proved.iter().all(|plan| plan.proved_fairest));
    let fairest = proved.iter().map(|plan| plan.deviation.measured).fold(1.0, f64::min);
    for (text, tolerance) in [("40%", 0.4), ("0.25", 0.25), ("1e-9", fairest)] {
        let (got, warnings) = plan("3/5", 40, Some(text)).unwrap();
        let want = proved.iter().find(|plan| plan.deviation.measured <= tolerance + 1e-12).unwrap();
        assert!((got.deviation.measured - want.deviation.measured).abs() < 1e-12, "{text}");
        assert!(
            if text == "1e-9" {
                warnings.len() == 1
            } else {
                got.quota == want.quota && warnings.is_empty()
            },
            "{text}"
        );
    }
    for (quota, tolerance) in [("20", "5%"), ("3/5", "a little"), ("3/5", "-1")] {
        assert!(
            plan(quota, 40, Some(tolerance))
                .unwrap_err()
                .to_string()
                .starts_with("fairness.tolerance")
        );
    }
}

const WARDS: &str = "ward,aldermen,votes,theirs,population\n<b>1st,2,9,8,770\n2nd,2,18,19,1281\n3rd,1,36,35,2485\nChair,1,10,10,\n";

#[test]
fn one_command_gives_a_plan_for_each_quota_and_a_report_in_which_names_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.html");
    let flags = "--quota '>50%' --quota 2/3 --headcount-column aldermen --compare-column theirs --fairest-weights";
    let run = |more: &str| crate::support::reckon(&format!("power {flags} {more}"), WARDS).answer();
    let csv = run(&format!("--format csv --title '<i>' --report '{}'", path.display()));
    let rows = csv.lines().collect::<Vec<_>>();
    let page = std::fs::read_to_string(path).unwrap();
    assert!(
        rows.len() == 9
            && rows[0].ends_with(",quota")
            && rows[0].contains("compared_banzhaf")
            && rows[8].ends_with(",2/3"),
        "{csv}"
    );
    assert!(page.contains("&lt;b&gt;1st") && !page.contains("<b>") && !page.contains("<i>"));
    assert!(
        ["<svg", "Swings", "Proved", "<span>2/3 </span>"].iter().all(|part| page.contains(part))
    );
    let labels: Vec<_> = run("--format json")
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["label"].clone())
        .collect();
    assert_eq!(labels, [">50%", ">50% compared", "2/3", "2/3 compared"]);
}

#[test]
fn an_unused_column_of_members_is_warned_of_and_wrong_flags_are_refused() {
    let run = |flags: &str| crate::support::reckon(&format!("power --quota 2/3 {flags}"), WARDS);
    assert!(run("").suggests("--headcount-column aldermen"));
    run("--fairest-weights --within 5").assert_fails(2, "invalid-option, --within, 5%");
    run("--weight-column votes --weight-column theirs")
        .assert_fails(2, "invalid-option, --weight-column");
    run("--report plan.csv").assert_fails(2, "invalid-option, --report");
}
