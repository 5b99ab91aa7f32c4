//! Fairer whole-number weights for the quota as written.

use super::annealing::{Board, Chain, Counter, StepCost};
use super::shortlist::Shortlist;
use super::target::Target;
use super::tiers::{Tier, Tiers};
use crate::budget::{Cost, Limits, Workers, rates};
use crate::decimal::write_short;
use crate::error::{Error, Result};
use crate::power::engine::width::{self, Count, with_count};
use crate::power::model::{Game, MOST_WIDE_VOTERS};
use crate::power::report::Plan;
use crate::power::request::WeightSearch;

/// A search takes as many steps as this much work buys, or half the limit.
const SEARCH_NS: f64 = 7e9;

/// More steps than this seldom find anything better.
const MOST_STEPS: f64 = 2e6;

/// With fewer steps than this for each tier, the result would be little more than its start.
const FEWEST_STEPS_PER_TIER: f64 = 40.0;

/// Chains run side by side. Short ones find little, so a small budget goes to fewer.
const MOST_CHAINS: usize = 16;
const STEPS_PER_CHAIN: f64 = 50_000.0;

pub(super) struct WeightJob {
    board: Board,
    /// Each voter's weight if it is to be kept, and zero for a district.
    kept: Vec<usize>,
    quota: usize,
    /// Plans to start from: one near the target shares, and the present one if it is allowed.
    starts: Vec<Vec<usize>>,
    effort: Effort,
}

/// How long a search goes on.
struct Effort {
    chains: usize,
    work_ns: f64,
    step_cost: StepCost,
}

impl WeightJob {
    pub fn new(
        wanted: &WeightSearch,
        game: &Game,
        target: &Target,
        limits: &Limits,
    ) -> Result<(Self, Cost)> {
        let (tiers, kept) = (Tiers::new(target), kept_weights(game, target)?);
        let fixed = kept.iter().sum::<u128>();
        let total = votes_to_hand_out(wanted, game, fixed + tiers.districts_from(0) as u128)?;
        let (effort, cost) = price(&tiers, kept.len(), total as f64, limits);
        limits.check(&cost, "hand out fewer votes with `total_votes`, or use fewer voters")?;

        let start = tiers.apportion((total - fixed) as usize);
        let total = tiers.total(&start) + fixed as usize;
        let quota = game.quota.threshold(total as u128, 0) as usize;
        if quota > total {
            let problem = format_args!("is above the {total} votes to hand out");
            return Err(Error::invalid("quota", problem));
        }
        let present =
            present_plan(&tiers, game).filter(|plan| tiers.total(plan) == tiers.total(&start));
        let kept: Vec<usize> = kept.into_iter().map(|weight| weight as usize).collect();
        let fixed = kept.iter().copied().filter(|&weight| weight > 0).collect();
        let board = Board { tiers, fixed, quota: quota.min(total - quota + 1) };
        let starts = std::iter::once(start).chain(present).collect();
        Ok((Self { board, kept, quota, starts, effort }, cost))
    }

    pub fn run(&self, target: &Target, workers: &Workers) -> Result<Vec<Plan>> {
        if self.quota == 0 {
            return Ok(Vec::new());
        }
        with_count!(self.kept.len(), N => self.search::<N>(target, workers))
    }

    fn search<N: Count>(&self, target: &Target, workers: &Workers) -> Result<Vec<Plan>> {
        let Effort { chains, work_ns, step_cost } = self.effort;
        let shortlists = workers.map(0..chains, |i| {
            let start = self.starts.get(i).unwrap_or(&self.starts[0]);
            Chain {
                start,
                seed: i as u64,
                work_ns: work_ns / chains as f64,
                step_cost,
                measure: target.measure,
            }
            .run::<N>(&self.board, workers)
        })?;
        let mut shortlist = Shortlist::EMPTY;
        shortlists.into_iter().for_each(|other| shortlist.merge(other));

        let total = self.board.tiers.total(&self.starts[0]) + self.kept.iter().sum::<usize>();
        let mut counter = Counter::<N>::new(&self.board);
        let write = |(_, plan): (_, Vec<usize>)| {
            counter.recount(&plan, workers)?;
            let mut weights = self.kept.clone();
            for (tier, weight) in self.board.tiers.ascending.iter().zip(plan) {
                tier.voters.iter().for_each(|&voter| weights[voter] = weight);
            }
            let swings: Vec<f64> = weights.iter().map(|&weight| counter.swings(weight)).collect();
            debug_assert_eq!(weights.iter().sum::<usize>(), total, "a move keeps the total");
            Ok(target.plan(
                self.quota.to_string(),
                weights.iter().map(usize::to_string).collect(),
                &swings,
            ))
        };
        shortlist.places.into_iter().map(write).filter_map(Result::transpose).collect()
    }
}

/// The total that was asked for, or else the present one. It must reach `fewest`.
fn votes_to_hand_out(wanted: &WeightSearch, game: &Game, fewest: u128) -> Result<u128> {
    let problem = match wanted
        .total_votes
        .map(u128::from)
        .or(whole(game.rule().total(), game.places))
    {
        Some(total) if total >= fewest => return Ok(total),
        Some(total) => format!(
            "{total} votes are too few; one for each district and the rest as they are make {fewest}"
        ),
        None => "is needed, since the present total is not whole".to_owned(),
    };
    Err(Error::invalid("fairness.weight_search.total_votes", problem))
}

/// The effort to make, and its price.
fn price(tiers: &Tiers, voters: usize, total: f64, limits: &Limits) -> (Effort, Cost) {
    let members = |tier: &Tier| vec![(tier.share * total).max(1.0); tier.voters.len()];
    let ideal = || tiers.ascending.iter().flat_map(members);
    let (len, levels) = (total / 2.0, tiers.ascending.len() as f64);
    let table = width::table(voters, len);
    let filling = table.filling(ideal()) + table.updates(len * (voters - ideal().count()) as f64);
    let recount = rates::SEARCH_STEP + rates::SEARCH_VOTER * voters as f64 + filling;
    let step_cost = StepCost { recount_ns: recount.work_ns, table };
    let step_ns = step_cost.ns(tiers.ascending.iter().map(|tier| (tier.share * total).max(1.0)));

    // A tiny board has few plans: about total^(tiers-1) / ((tiers-1)! tiers!), and some more.
    let plans: f64 = (1..tiers.ascending.len())
        .map(|k| (total + levels * levels / 2.0) / (k * (k + 1)) as f64)
        .product();
    let affordable = SEARCH_NS.min(limits.work.as_nanos() as f64 / 2.0) / step_ns;
    let steps =
        affordable.min(MOST_STEPS).min(2000.0 + 20.0 * plans).max(FEWEST_STEPS_PER_TIER * levels);
    let thread_bytes = (len + 1.0) * width::bytes(voters) + 200.0 * voters as f64;
    let shared_bytes = (1000.0 + 2.0 * voters as f64) * voters as f64;
    let chains = ((steps / STEPS_PER_CHAIN) as usize).clamp(2, MOST_CHAINS).next_multiple_of(2);
    let work_ns = steps * step_ns;
    let cost = Cost { work_ns, shared_bytes, thread_bytes, reply_bytes: 0.0 };
    let cost = if voters > MOST_WIDE_VOTERS { Cost::HOPELESS } else { cost };
    (Effort { chains, work_ns, step_cost }, cost)
}

/// Units of `10^-places` as whole votes, if they are.
fn whole(units: u128, places: u32) -> Option<u128> {
    match 10u128.checked_pow(places) {
        Some(unit) => units.is_multiple_of(unit).then_some(units / unit),
        None => (units == 0).then_some(0),
    }
}

fn kept_weights(game: &Game, target: &Target) -> Result<Vec<u128>> {
    let kept = |(i, (&units, &(people, _))): (usize, (&u128, &(u128, u32)))| {
        whole(if people > 0 { 0 } else { units }, game.places).ok_or_else(|| {
            let weight = write_short(units, game.places);
            let problem = format_args!(
                "{weight} is not whole, and a voter with no population keeps its weight"
            );
            let entry = game.headcounts.spell_out(Vec::from_iter(0..game.entries))[i];
            Error::invalid(format_args!("weights[{entry}]"), problem)
        })
    };
    game.rule().weights.iter().zip(&target.populations).enumerate().map(kept).collect()
}

/// The present weights of the tiers, if they are within the limits on a plan.
fn present_plan(tiers: &Tiers, game: &Game) -> Option<Vec<usize>> {
    let weights = &game.rule().weights;
    let mut plan = Vec::new();
    for tier in &tiers.ascending {
        let units = weights[tier.voters[0]];
        let weight = u32::try_from(whole(units, game.places)?).ok()? as usize;
        let is_level = tier.voters.iter().all(|&voter| weights[voter] == units);
        plan.push((is_level && weight >= plan.last().copied().unwrap_or(1)).then_some(weight)?);
    }
    Some(plan)
}
