//! Simulated annealing over the weights of the tiers, with an exact recount at every step.
//!
//! A chain has a fixed seed and a fixed amount of counted work, so its result depends neither on the
//! clock nor on the number of threads.

use std::marker::PhantomData;

use fastrand::Rng;

use super::shortlist::Shortlist;
use super::tiers::Tiers;
use crate::budget::Workers;
use crate::error::Result;
use crate::power::engine::cumulative;
use crate::power::engine::width::{Count, InFull};
use crate::power::report::Deviation;
use crate::power::request::Measure;

/// A step that is worse by a factor of `1 + t` is taken about once in three, where the
/// temperature `t` falls from the first of these to the second.
const TEMPERATURES: [f64; 2] = [0.2, 0.01];

/// What stays fixed while the districts' weights change.
pub(super) struct Board {
    pub tiers: Tiers,
    /// The positive weights of the voters without a district.
    pub fixed: Vec<usize>,
    /// The lower of the quota and its mirror image.
    pub quota: usize,
}

/// Counts the swings of plan after plan in one table.
pub(super) struct Counter<'a, N> {
    board: &'a Board,
    weights: Vec<usize>,
    table: Vec<N>,
}

impl<'a, N: Count> Counter<'a, N> {
    pub fn new(board: &'a Board) -> Self {
        Self { board, weights: Vec::new(), table: vec![N::ZERO; board.quota] }
    }

    pub fn recount(&mut self, plan: &[usize], workers: &Workers) -> Result<()> {
        self.weights.clear();
        for (tier, &weight) in self.board.tiers.ascending.iter().zip(plan) {
            self.weights.extend(std::iter::repeat_n(weight, tier.voters.len()));
        }
        self.weights.extend(&self.board.fixed);
        cumulative::fill(InFull(PhantomData), &self.weights, &mut self.table, workers)
    }

    /// The swings of a voter with this weight, in the plan last counted.
    pub fn swings(&self, weight: usize) -> f64 {
        if weight == 0 {
            0.0
        } else {
            cumulative::swings(InFull(PhantomData), &self.table, weight).to_float()
        }
    }

    /// Fills in the state's power and energy. Nothing where no district has any power.
    fn assess(
        &mut self,
        state: &mut State,
        measure: Measure,
        workers: &Workers,
    ) -> Result<Option<Deviation>> {
        self.recount(&state.weights, workers)?;
        let tiers = &self.board.tiers.ascending;
        let mut all = 0.0;
        for ((excess, &weight), tier) in state.excess.iter_mut().zip(&state.weights).zip(tiers) {
            *excess = self.swings(weight);
            all += *excess * tier.voters.len() as f64;
        }
        if all == 0.0 {
            return Ok(None);
        }
        let mut deviation = Deviation::EMPTY;
        for (excess, tier) in state.excess.iter_mut().zip(tiers) {
            deviation.include(*excess / all, tier.share, tier.voters.len() as f64);
            *excess = *excess / all / tier.share - 1.0;
        }
        // A maximum is blind to every district but one, so a high norm stands in for it.
        let eighth_powers = |centre: f64| state.excess.iter().map(move |e| (e - centre).powi(8));
        let norm = |centre| eighth_powers(centre).sum::<f64>().sqrt().sqrt().sqrt();
        state.energy = match measure {
            Measure::WorstRelative => norm(0.0),
            Measure::RelativeRange => {
                norm(deviation.lowest_relative.midpoint(deviation.highest_relative))
            }
            Measure::TotalAbsolute | Measure::AbsoluteRange => {
                deviation.measured_by(measure).measured
            }
        };
        Ok(Some(deviation.measured_by(measure)))
    }
}

#[derive(Clone)]
struct State {
    weights: Vec<usize>,
    /// Each tier's power / target - 1.
    excess: Vec<f64>,
    energy: f64,
}

/// The price of a step. Reading off a voter's swings takes `quota / weight` strides, so plans with
/// tiny weights cost several times more than others.
#[derive(Debug, Clone, Copy)]
pub(super) struct StepCost {
    pub recount_ns: f64,
    pub table: cumulative::Shape,
}

impl StepCost {
    pub fn ns(self, weights: impl Iterator<Item = f64>) -> f64 {
        self.recount_ns + weights.map(|weight| self.table.reading(weight).work_ns).sum::<f64>()
    }
}

/// One run of the search.
pub(super) struct Chain<'a> {
    pub start: &'a [usize],
    pub seed: u64,
    pub work_ns: f64,
    pub step_cost: StepCost,
    pub measure: Measure,
}

impl Chain<'_> {
    pub fn run<N: Count>(&self, board: &Board, workers: &Workers) -> Result<Shortlist<Vec<usize>>> {
        let (mut counter, mut shortlist) = (Counter::<N>::new(board), Shortlist::EMPTY);
        let mut state = State {
            weights: self.start.to_vec(),
            excess: vec![0.0; self.start.len()],
            energy: 0.0,
        };
        // Only a dictator without a district leaves them all powerless, and that is so in any plan.
        let Some(deviation) = counter.assess(&mut state, self.measure, workers)? else {
            return Ok(shortlist);
        };
        shortlist.offer(deviation, || state.weights.clone());

        let (mut random, mut next) = (Rng::with_seed(self.seed), state.clone());
        let ([hottest, coldest], mut spent_ns) = (TEMPERATURES, 0.0);
        while spent_ns < self.work_ns {
            let temperature = hottest * (coldest / hottest).powf(spent_ns / self.work_ns);
            spent_ns += self.step_cost.ns(state.weights.iter().map(|&weight| weight as f64));
            if !(0..8).any(|_| propose(&board.tiers, &state, &mut next.weights, &mut random)) {
                workers.check()?;
            } else if let Some(deviation) = counter.assess(&mut next, self.measure, workers)? {
                shortlist.offer(deviation, || next.weights.clone());
                if next.energy <= state.energy * random.f64().powf(-temperature) {
                    std::mem::swap(&mut state, &mut next);
                }
            }
        }
        Ok(shortlist)
    }
}

/// Moves a few votes, mostly from a tier with too much power to one with too little. Returns
/// whether `weights` is then a new plan within the limits.
fn propose(tiers: &Tiers, from: &State, weights: &mut Vec<usize>, random: &mut Rng) -> bool {
    weights.clone_from(&from.weights);
    let pick = |random: &mut Rng, sign: f64| {
        let (a, b) = (random.usize(..from.excess.len()), random.usize(..from.excess.len()));
        if sign * from.excess[a] > sign * from.excess[b] { a } else { b }
    };
    let mut spare = 0;
    for _ in 0..if random.u8(..4) == 0 { 2 } else { 1 } {
        let giver = pick(random, 1.0);
        // Any size from one vote to twice what would mend the giver, small ones the likeliest.
        let reach = 2.5 + 2.0 * from.excess[giver].abs().min(0.5) * from.weights[giver] as f64;
        let taken = (reach.powf(random.f64()) as usize).min(weights[giver] - 1);
        weights[giver] -= taken;
        spare += taken * tiers.ascending[giver].voters.len();
    }
    // Tiers of different sizes may take several goes to use the votes up.
    for _ in 0..4 {
        let taker = pick(random, -1.0);
        let most = spare / tiers.ascending[taker].voters.len();
        let given = if random.u8(..4) == 0 { random.usize(..=most) } else { most };
        weights[taker] += given;
        spare -= given * tiers.ascending[taker].voters.len();
    }
    weights.sort_unstable();
    tiers.total(weights) == tiers.total(&from.weights) && *weights != from.weights
}
