//! Simulated annealing over the weights of the tiers, with an exact count of every plan tried.
//!
//! A chain has a fixed seed and a fixed amount of counted work, so its result depends neither on the
//! clock nor on the number of threads.

use fastrand::Rng;

use super::board::{Board, Weights};
use super::counter::{Counter, Tariff};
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
    /// Ranging widely. A maximum is blind to every district but one, so a high norm stands in for it.
    Explore,
    /// Mending a good plan by the measure itself. The norm's best plan is another one where a
    /// single district stays far off, as a tiny one with one vote does.
    Polish,
}

impl Stage {
    /// A step that is worse by a factor of `1 + t` is taken about once in three, where the
    /// temperature `t` falls from the first of these to the second.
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

/// The work between two changes of the temperature, and two looks at the cancel flag.
const STRETCH_NS: f64 = 50e3;

/// The plans whose energy is remembered. A cool chain proposes the same few again and again.
pub(super) const REMEMBERED: usize = 1 << 11;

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
        let len = board.table_length(board.tiers.total(self.start));
        let (mut counter, tariff) = (Counter::<N>::new(board, len), Tariff::new(board, len as f64));
        let mut state = State {
            weights: self.start.to_vec(),
            excess: vec![0.0; self.start.len()],
            energy: 0.0,
        };
        let mut shortlist = Shortlist::EMPTY;
        // Only a dictator without a district leaves them all powerless, and that is so in any plan.
        let Some((deviation, _)) =
            (len > 0).then(|| assess(board, self.stage, &mut counter, &mut state)).flatten()
        else {
            return Ok(shortlist);
        };
        shortlist.offer(deviation, || state.weights.clone());
        counter.keep();

        let (mut random, mut next) = (Rng::with_seed(self.seed), state.clone());
        let (mut energies, mut spent_ns) = (vec![(0, 0.0); REMEMBERED], 0.0);
        while spent_ns < self.work_ns {
            workers.check()?;
            let [hottest, coldest] = self.stage.temperatures();
            let temperature = hottest * (coldest / hottest).powf(spent_ns / self.work_ns);
            let reading_ns = tariff.step_ns
                + tariff.reading_ns(state.weights.iter().map(|&weight| weight as f64));
            let until_ns = spent_ns + STRETCH_NS;
            while spent_ns < until_ns {
                spent_ns += rates::SEARCH_STEP.work_ns;
                if !propose(&board.tiers, &state, &mut next.weights, &mut random) {
                    continue;
                }
                let (key, bearable) =
                    (hash(&next.weights), state.energy * (1.0 - temperature * random.f64().ln()));
                let remembered = &mut energies[(key >> 40) as usize % REMEMBERED];
                if remembered.0 == key && remembered.1 > bearable {
                    continue;
                }
                let Some((deviation, updates)) = assess(board, self.stage, &mut counter, &mut next)
                else {
                    return Ok(shortlist);
                };
                (*remembered, spent_ns) =
                    ((key, next.energy), spent_ns + reading_ns + tariff.update_ns * updates as f64);
                shortlist.offer(deviation, || next.weights.clone());
                if next.energy <= bearable {
                    std::mem::swap(&mut state, &mut next);
                    counter.keep();
                }
            }
        }
        Ok(shortlist)
    }
}

fn hash(weights: &[usize]) -> u64 {
    weights.iter().fold(1, |hash: u64, &weight| {
        (hash.rotate_left(23) ^ weight as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

/// Fills in the state's power and energy, and says how many entries were updated. Nothing where
/// no district has any power.
#[inline(always)]
fn assess<N: Count>(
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
fn propose(tiers: &Tiers, from: &State, weights: &mut Weights, random: &mut Rng) -> bool {
    weights.copy_from_slice(&from.weights);
    let pick = |random: &mut Rng, sign: f64| {
        let (a, b) = (random.usize(..from.excess.len()), random.usize(..from.excess.len()));
        std::hint::select_unpredictable(sign * from.excess[a] > sign * from.excess[b], a, b)
    };
    let mut spare = 0;
    for _ in 0..if random.u8(..4) == 0 { 2 } else { 1 } {
        let giver = pick(random, 1.0);
        // Any size from one vote to twice what would mend the giver, small ones the likeliest.
        let reach = 3.0 + 2.0 * from.excess[giver].abs().min(0.5) * from.weights[giver] as f64;
        let taken = ((reach / (1.0 + (reach - 1.0) * random.f64().powi(2))) as usize)
            .min(weights[giver] - 1);
        weights[giver] -= taken;
        spare += taken * tiers.ascending[giver].voters.len();
    }
    // Tiers of different sizes may take several goes to use the votes up.
    for _ in 0..4 {
        if spare > 0 {
            let taker = pick(random, -1.0);
            let size = tiers.ascending[taker].voters.len();
            let most =
                (if size == 1 { spare } else { spare / size }).min(tiers.cap - weights[taker]);
            let given = if random.u8(..4) == 0 { random.usize(..=most) } else { most };
            weights[taker] += given;
            spare -= given * size;
        }
    }
    if !weights.is_sorted() {
        weights.sort_unstable();
        spare = tiers.total(weights).abs_diff(tiers.total(&from.weights));
    }
    spare == 0 && *weights != from.weights
}
