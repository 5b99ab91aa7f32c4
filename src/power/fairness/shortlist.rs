//! The five fairest candidates seen so far.

use super::target::is_same;
use crate::power::report::Deviation;

pub(super) const PLACES: usize = 5;

#[derive(Clone)]
pub(super) struct Shortlist<T> {
    /// Best first. Of equally fair ones, the one offered first.
    pub places: Vec<(Deviation, T)>,
}

impl<T> Shortlist<T> {
    pub const EMPTY: Self = Self { places: Vec::new() };

    /// Equal power shares give equal deviations, so turning those away keeps the plans distinct.
    #[inline]
    pub fn offer(&mut self, deviation: Deviation, candidate: impl FnOnce() -> T) {
        let is_beaten = |(held, _): &&(Deviation, T)| {
            deviation.measured < held.measured && !is_same(deviation.measured, held.measured)
        };
        let place = self.places.len() - self.places.iter().rev().take_while(is_beaten).count();
        if place < PLACES && !self.places.iter().any(|(held, _)| held.is_same(&deviation)) {
            self.places.insert(place, (deviation, candidate()));
            self.places.truncate(PLACES);
        }
    }

    /// The figure of the fairest so far.
    pub fn best(&self) -> Option<f64> {
        self.places.first().map(|(deviation, _)| deviation.measured)
    }

    /// The figure that a candidate must beat to get a place.
    pub fn to_enter(&self) -> f64 {
        self.places.get(PLACES - 1).map_or(f64::INFINITY, |(deviation, _)| deviation.measured)
    }

    pub fn merge(&mut self, other: Self) {
        for (deviation, candidate) in other.places {
            self.offer(deviation, || candidate);
        }
    }
}
