//! Simulated annealing over the weights of the tiers, with an exact count of every plan tried.
//!
//! A chain has a fixed seed and a fixed amount of counted work, so its result depends neither on the
//! clock nor on the number of threads.

use fastrand::Rng;

use super::board::{Board, Weights, hash};
use super::counter::{Counter, StepPrice};
use super::ranges::Ranges;
use super::shortlist::Shortlist;
use super::tiers::Tiers;
use crate::budget::{Workers, rates};
use crate::error::Result;
use crate::power::engine::width::{Count, in_lanes, with_count};
use crate::power::report::Deviation;
use crate::power::request::Measure;

/// What a chain is for.
#[derive(Clone, Copy)]
pub(super) enum Stage {
    /// A wide search. A maximum ignores every district but one, so the 8-norm is minimised instead.
    Explore,
    /// Refining a good plan by the measure itself. The norm prefers a different plan when one
    /// district stays far off, as a tiny one with one vote does.
    Polish,
}

impl Stage {
    /// At temperature `t`, a step that raises the energy by a factor of `1 + t` is taken about once
    /// in three. A chain cools from the first of these to the second.
    fn temperatures(self) -> [f64; 2] {
        match self {
            Self::Explore => [0.2, 0.01],
            Self::Polish => [0.01, 1e-6],
        }
    }

    /// A polish keeps a little of the norm, so that the other districts do not drift for nothing.
    fn energy(self, measured: f64, norm: f64) -> f64 {
        match self {
            Self::Explore => norm,
            Self::Polish => measured + 0.01 * norm,
        }
    }
}

/// The work between two changes of the temperature, and two checks of the cancel flag.
const BATCH_NS: f64 = 50e3;

/// The number of plans whose energy is cached. A cool chain proposes the same few again and again.
pub(super) const CACHE_ENTRIES: usize = 1 << 11;

/// A plan that was counted before, by its hash.
#[derive(Clone, Copy, Default)]
struct CacheEntry {
    key: u64,
    energy: f64,
}

#[derive(Clone)]
struct State {
    weights: Weights,
    /// Each tier's power / target - 1.
    excess: Vec<f64>,
    energy: f64,
}

/// One run of the search, at the total of its start.
pub(super) struct Chain<'a> {
    pub stage: Stage,
    pub start: &'a [usize],
    pub seed: u64,
    pub work_ns: f64,
}

impl Chain<'_> {
    pub fn run(&self, board: &Board, workers: &Workers) -> Result<Shortlist<Weights>> {
        with_count!(board.voters, N => in_lanes::<N, _>(#[inline(always)] || self.anneal::<N>(board, workers)))
    }

    #[inline(always)]
    fn anneal<N: Count>(&self, board: &Board, workers: &Workers) -> Result<Shortlist<Weights>> {
        let mut shortlist = Shortlist::EMPTY;
        let len = board.table_length(board.tiers.total(self.start));
        if len == 0 {
            return Ok(shortlist);
        }
        let mut counter = Counter::<N>::new(board, len);
        let price = StepPrice::new(board, len as f64);
        let mut state = State {
            weights: self.start.to_vec(),
            excess: vec![0.0; self.start.len()],
            energy: 0.0,
        };
        // Only a dictator without a district leaves them all powerless, and that is so in any plan.
        let Some((deviation, _)) = evaluate(board, self.stage, &mut counter, &mut state) else {
            return Ok(shortlist);
        };
        shortlist.offer(deviation, || state.weights.clone());
        counter.keep();

        let ranges = board.ranges(board.tiers.total(self.start));
        let mut random = Rng::with_seed(self.seed);
        let mut next = state.clone();
        let mut cache = vec![CacheEntry::default(); CACHE_ENTRIES];
        let mut spent_ns = 0.0;
        while spent_ns < self.work_ns {
            workers.check()?;
            let [hottest, coldest] = self.stage.temperatures();
            let temperature = hottest * (coldest / hottest).powf(spent_ns / self.work_ns);
            let reading_ns =
                price.step_ns + price.reading_ns(state.weights.iter().map(|&weight| weight as f64));
            let until_ns = spent_ns + BATCH_NS;
            while spent_ns < until_ns {
                spent_ns += rates::SEARCH_STEP.work_ns;
                if !propose(&board.tiers, &ranges, &state, &mut next.weights, &mut random) {
                    continue;
                }
                // The highest energy that this step may have. It is drawn before the count, so
                // that a plan which is known to be worse needs none.
                let max_energy = state.energy * (1.0 - temperature * random.f64().ln());
                let key = hash(&next.weights);
                // The high bits of the hash are the best mixed.
                let cached = &mut cache[(key >> 40) as usize % CACHE_ENTRIES];
                if cached.key == key && cached.energy > max_energy {
                    continue;
                }
                let Some((deviation, updates)) =
                    evaluate(board, self.stage, &mut counter, &mut next)
                else {
                    return Ok(shortlist);
                };
                *cached = CacheEntry { key, energy: next.energy };
                spent_ns = spent_ns + reading_ns + price.update_ns * updates as f64;
                shortlist.offer(deviation, || next.weights.clone());
                if next.energy <= max_energy {
                    std::mem::swap(&mut state, &mut next);
                    counter.keep();
                }
            }
        }
        Ok(shortlist)
    }
}

/// Fills in the state's power and energy, and says how many entries were updated. `None` if
/// no district has any power.
#[inline(always)]
fn evaluate<N: Count>(
    board: &Board,
    stage: Stage,
    counter: &mut Counter<N>,
    state: &mut State,
) -> Option<(Deviation, usize)> {
    let updates = counter.count(&state.weights);
    for (excess, &weight) in state.excess.iter_mut().zip(&state.weights) {
        *excess = counter.swings(weight);
    }
    let deviation = board.deviation(&mut state.excess)?;
    let tiers = state.excess.iter().zip(&board.tiers.ascending);
    // The 8-norm, about the middle of the range where the measure is one.
    let norm = |powers: f64| powers.sqrt().sqrt().sqrt();
    let relative =
        |centre: f64| norm(state.excess.iter().map(|excess| (excess - centre).powi(8)).sum());
    let smooth = match board.measure {
        Measure::WorstRelative => relative(0.0),
        Measure::RelativeRange => {
            relative(deviation.lowest_relative.midpoint(deviation.highest_relative))
        }
        Measure::TotalAbsolute => deviation.total_absolute,
        Measure::AbsoluteRange => {
            let centre = deviation.lowest_absolute.midpoint(deviation.highest_absolute);
            norm(tiers.map(|(excess, tier)| (excess * tier.share - centre).powi(8)).sum())
        }
    };
    state.energy = stage.energy(deviation.measured, smooth);
    Some((deviation, updates))
}

/// Moves a few votes, mostly from a tier with too much power to one with too little. Returns
/// whether `weights` is then a new plan within the limits.
#[inline(always)]
fn propose(
    tiers: &Tiers,
    ranges: &Ranges,
    from: &State,
    weights: &mut Weights,
    random: &mut Rng,
) -> bool {
    weights.copy_from_slice(&from.weights);
    // Of two random tiers, the one with more excess power, or with a negative `sign` less.
    let pick = |random: &mut Rng, sign: f64| {
        let a = random.usize(..from.excess.len());
        let b = random.usize(..from.excess.len());
        std::hint::select_unpredictable(sign * from.excess[a] > sign * from.excess[b], a, b)
    };
    let mut spare = 0;
    let givers = if random.u8(..4) == 0 { 2 } else { 1 };
    for _ in 0..givers {
        let giver = pick(random, 1.0);
        // Any size from one vote to twice what would correct the giver. Small moves are likelier.
        let reach = 3.0 + 2.0 * from.excess[giver].abs().min(0.5) * from.weights[giver] as f64;
        let taken = ((reach / (1.0 + (reach - 1.0) * random.f64().powi(2))) as usize)
            .min(weights[giver] - ranges.min[giver]);
        weights[giver] -= taken;
        spare += taken * tiers.ascending[giver].voters.len();
    }
    // Tiers of different sizes may take several attempts to use the votes up.
    for _ in 0..4 {
        if spare > 0 {
            let taker = pick(random, -1.0);
            let size = tiers.ascending[taker].voters.len();
            // Most tiers have one voter, and a division is slow.
            let affordable = if size == 1 { spare } else { spare / size };
            let most = affordable.min(ranges.max[taker] - weights[taker]);
            let given = if random.u8(..4) == 0 { random.usize(..=most) } else { most };
            weights[taker] += given;
            spare -= given * size;
        }
    }
    // Sorting moves weights between tiers, which may differ in size and so change the total.
    if !weights.is_sorted() {
        weights.sort_unstable();
        spare = tiers.total(weights).abs_diff(tiers.total(&from.weights));
    }
    spare == 0 && *weights != from.weights
}
