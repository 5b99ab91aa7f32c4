//! The five fairest candidates seen so far.

use super::target::is_same;
use crate::budget::{Cost, rates};
use crate::power::model::Game;
use crate::power::report::Deviation;
use crate::power::request::Measure;

const PLACES: usize = 5;

/// The price of writing the plans out.
pub(super) fn cost(game: &Game) -> Cost {
    let entries = (PLACES * (game.rule().weights.len() + 1)) as f64;
    rates::PLAN_BYTE * (200.0 + entries * (52.0 + f64::from(game.places)))
}

pub(super) struct Shortlist<T> {
    measure: Measure,
    /// Best first. Of equally fair ones, the one offered first.
    pub places: Vec<(Deviation, T)>,
}

impl<T> Shortlist<T> {
    pub fn new(measure: Measure) -> Self {
        Self { measure, places: Vec::new() }
    }

    /// Equal power shares give equal deviations, so turning those away keeps the plans distinct.
    pub fn offer(&mut self, deviation: Deviation, candidate: impl FnOnce() -> T) {
        let score = deviation.by(self.measure);
        let is_beaten = |(held, _): &&(Deviation, T)| {
            score < held.by(self.measure) && !is_same(score, held.by(self.measure))
        };
        let place = self.places.len() - self.places.iter().rev().take_while(is_beaten).count();
        if place < PLACES && !self.places.iter().any(|(held, _)| held.is_same(&deviation)) {
            self.places.insert(place, (deviation, candidate()));
            self.places.truncate(PLACES);
        }
    }
}

/// Each voter's share of all the swings.
pub(super) fn shares(swings: &[f64]) -> Vec<f64> {
    let all: f64 = swings.iter().sum();
    swings.iter().map(|swings| swings / all).collect()
}
