//! Walks through the plans of one total whose [distance](super::forecast) is between two bounds.
//!
//! This is sphere decoding, after Fincke and Pohst. The walk is depth first, a tier at a time from
//! the lowest. Each weight that is chosen uses up some of the distance, and what is left of it
//! confines the next weight to a short range.

use std::ops::Range;

use super::board::{self, Board, Weights};
use super::forecast::Forecast;
use super::ranges::Ranges;

/// One of several walks that share out the plans between them.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub index: u64,
    pub of: u64,
}

impl Part {
    pub const WHOLE: Self = Self { index: 0, of: 1 };
}

pub(super) enum Step {
    /// [`Shell::plan`] is the next plan.
    Plan,
    Between,
    Finished,
}

/// The choice of one tier's weight.
struct Choice {
    untried: Range<usize>,
    /// The weight that would add nothing to the distance, and what a vote away from it adds.
    middle: f64,
    scale: f64,
    /// The distance of the lower tiers, and the votes that they leave.
    distance: f64,
    votes_left: usize,
}

pub(super) struct Shell<'a> {
    board: &'a Board,
    forecast: &'a Forecast,
    votes: usize,
    ranges: Ranges,
    part: Part,
    /// For each tier, the districts from it up.
    districts: Vec<usize>,
    /// See [`Board::min_gaps`].
    gaps: Vec<usize>,
    distances: Range<f64>,
    choices: Vec<Choice>,
    /// How far each chosen weight is from its ideal, in votes.
    offsets: Vec<f64>,
    pub plan: Weights,
    /// Whether the walk has passed over a weight for being too far.
    pub has_outside: bool,
}

impl<'a> Shell<'a> {
    pub fn new(board: &'a Board, forecast: &'a Forecast, votes: usize, part: Part) -> Self {
        let tiers = board.tiers.ascending.len();
        Self {
            board,
            forecast,
            votes,
            ranges: board.ranges(votes),
            part,
            districts: (0..tiers).map(|tier| board.tiers.districts_from(tier)).collect(),
            gaps: Vec::new(),
            distances: 0.0..0.0,
            choices: Vec::new(),
            offsets: vec![0.0; tiers],
            plan: vec![0; tiers],
            has_outside: false,
        }
    }

    /// Starts a walk. It leaves out the plans whose ties keep them from reaching `to_beat`.
    pub fn start(&mut self, distances: Range<f64>, to_beat: f64) {
        self.distances = distances;
        self.gaps = self.board.min_gaps(to_beat);
        self.has_outside = false;
        self.choices.clear();
        self.descend(0.0, self.votes);
    }

    /// Tries one more weight for one tier.
    #[inline(always)]
    pub fn step(&mut self) -> Step {
        let Some(tier) = self.choices.len().checked_sub(1) else { return Step::Finished };
        let choice = &mut self.choices[tier];
        let Some(weight) = choice.untried.next() else {
            self.choices.pop();
            return Step::Between;
        };
        let distance = choice.distance + choice.scale * (weight as f64 - choice.middle).powi(2);
        let votes_left = choice.votes_left - weight * self.board.tiers.ascending[tier].voters.len();
        self.plan[tier] = weight;
        self.offsets[tier] = weight as f64 - self.ideal(tier);
        if !self.is_in_part(tier) {
            return Step::Between;
        }

        let highest = self.plan.len() - 1;
        if tier + 1 < highest {
            self.descend(distance, votes_left);
            return Step::Between;
        }
        if !self.distances.contains(&distance) {
            return Step::Between;
        }
        // The highest tier takes all that is left.
        let last = votes_left / self.districts[highest];
        self.plan[highest] = last;
        let is_even = last * self.districts[highest] == votes_left;
        let min = self.ranges.min[highest].max(weight + self.gaps[highest]);
        let is_allowed = (min..=self.ranges.max[highest]).contains(&last);
        if is_even && is_allowed { Step::Plan } else { Step::Between }
    }

    #[inline(always)]
    fn ideal(&self, tier: usize) -> f64 {
        self.forecast.ideal[tier] * self.votes as f64
    }

    /// Plans are shared out by the weights of their lower two thirds.
    #[inline(always)]
    fn is_in_part(&self, tier: usize) -> bool {
        let deciding_tier = (self.plan.len() - 1) * 2 / 3;
        self.part.of == 1
            || tier != deciding_tier
            || (board::hash(&self.plan[..=tier]) >> 32) % self.part.of == self.part.index
    }

    /// Works out the weights that the next tier may have.
    #[inline(always)]
    fn descend(&mut self, distance: f64, votes_left: usize) {
        let tier = self.choices.len();
        let form = &self.forecast.distance;
        let middle = self.ideal(tier) + form.middle(tier, &self.offsets);
        let scale = form.scale(tier) / (self.votes as f64).powi(2);
        let reach = ((self.distances.end - distance).max(0.0) / scale).sqrt();
        let near = (middle - reach).ceil() as usize..(middle + reach + 1.0) as usize;

        let below = if tier == 0 { 0 } else { self.plan[tier - 1] };
        let min = self.ranges.min[tier].max(below + self.gaps[tier]);
        let max = self.ranges.max[tier].min(votes_left / self.districts[tier]);
        let allowed = min..max + 1;
        self.has_outside |= near.start > allowed.start || near.end < allowed.end;

        let untried = near.start.max(allowed.start)..near.end.min(allowed.end);
        self.choices.push(Choice { untried, middle, scale, distance, votes_left });
    }
}
