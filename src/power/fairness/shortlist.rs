//! The five fairest candidates seen so far.

use super::target::is_same;
use crate::power::report::Deviation;

pub(super) const MAX_PLANS: usize = 5;

#[derive(Clone)]
pub(super) struct Shortlist<T> {
    /// Best first. Of equally fair ones, the one offered first.
    pub entries: Vec<(Deviation, T)>,
}

impl<T> Shortlist<T> {
    pub const EMPTY: Self = Self { entries: Vec::new() };

    /// Equal power shares give equal deviations, so rejecting those keeps the plans distinct.
    #[inline]
    pub fn offer(&mut self, deviation: Deviation, candidate: impl FnOnce() -> T) {
        let is_beaten = |(held, _): &&(Deviation, T)| {
            deviation.measured < held.measured && !is_same(deviation.measured, held.measured)
        };
        let place = self.entries.len() - self.entries.iter().rev().take_while(is_beaten).count();
        if place < MAX_PLANS && !self.entries.iter().any(|(held, _)| held.is_same(&deviation)) {
            self.entries.insert(place, (deviation, candidate()));
            self.entries.truncate(MAX_PLANS);
        }
    }

    /// The score of the fairest so far: its deviation by the chosen measure. Lower is fairer.
    pub fn best(&self) -> Option<f64> {
        self.entries.first().map(|(deviation, _)| deviation.measured)
    }

    /// The score that a candidate must beat to enter the list.
    pub fn to_enter(&self) -> f64 {
        self.entries.get(MAX_PLANS - 1).map_or(f64::INFINITY, |(deviation, _)| deviation.measured)
    }

    pub fn merge(&mut self, other: Self) {
        for (deviation, candidate) in other.entries {
            self.offer(deviation, || candidate);
        }
    }
}
