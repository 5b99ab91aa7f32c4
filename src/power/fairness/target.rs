//! The share of power that each voter ought to have, and the distance from it.

use crate::budget::Limits;
use crate::decimal::{self, Scaled};
use crate::error::{Error, Result, one_each_or_none};
use crate::power::model::Game;
use crate::power::report::Deviation;
use crate::power::request::{Goal, Measure};

pub(super) struct Target {
    /// In whole units. Zero for a voter who represents no district.
    pub populations: Vec<u128>,
    /// These add up to 1. Zero for a voter who represents no district.
    pub shares: Vec<f64>,
}

impl Target {
    pub fn new(goal: &Goal, game: &Game, limits: &Limits) -> Result<Self> {
        const FIELD: &str = "fairness.populations";
        let weights = &game.rule().weights;
        one_each_or_none(FIELD, goal.populations.len(), weights.len())?;
        let populations = if goal.populations.is_empty() {
            weights.clone()
        } else {
            let texts =
                goal.populations.iter().map(|text| if text.is_empty() { "0" } else { text });
            Scaled::new(&decimal::parse_list(texts, FIELD)?, FIELD, limits)?.units
        };
        let claim =
            |&people: &u128| if goal.square_root { (people as f64).sqrt() } else { people as f64 };
        let everyone: f64 = populations.iter().map(claim).sum();
        if everyone == 0.0 {
            return Err(Error::invalid(FIELD, "at least one voter needs a population"));
        }
        Ok(Self {
            shares: populations.iter().map(|people| claim(people) / everyone).collect(),
            populations,
        })
    }

    /// The power, on any scale, of all voters with a population.
    pub fn among_districts(&self, power: &[f64]) -> f64 {
        self.districts(power).map(|(power, _)| power).sum()
    }

    /// Nothing where no voter with a population has any power.
    pub fn deviation(&self, power: &[f64]) -> Option<Deviation> {
        let (all, mut deviation) = (self.among_districts(power), Deviation::EMPTY);
        self.districts(power).for_each(|(power, share)| deviation.include(power / all, share, 1.0));
        (all > 0.0).then_some(deviation)
    }

    fn districts(&self, power: &[f64]) -> impl Iterator<Item = (f64, f64)> {
        power.iter().copied().zip(self.shares.iter().copied()).filter(|&(_, share)| share > 0.0)
    }
}

/// Shares with no more between them than rounding leaves are taken as equal.
pub(super) fn is_same(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-13 * a.abs().max(1.0)
}

impl Deviation {
    /// Of no voters yet.
    pub(super) const EMPTY: Self = Self {
        lowest_relative: f64::INFINITY,
        highest_relative: f64::NEG_INFINITY,
        total_absolute: 0.0,
    };

    /// Takes in a number of `voters` who each have this share of power and this target.
    #[inline]
    pub(super) fn include(&mut self, power: f64, target: f64, voters: f64) {
        let relative = power / target - 1.0;
        self.lowest_relative = self.lowest_relative.min(relative);
        self.highest_relative = self.highest_relative.max(relative);
        self.total_absolute += voters * (power - target).abs();
    }

    pub(super) fn by(&self, measure: Measure) -> f64 {
        match measure {
            Measure::WorstRelative => self.highest_relative.max(-self.lowest_relative),
            Measure::RelativeRange => self.highest_relative - self.lowest_relative,
            Measure::TotalAbsolute => self.total_absolute,
        }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        is_same(self.lowest_relative, other.lowest_relative)
            && is_same(self.highest_relative, other.highest_relative)
            && is_same(self.total_absolute, other.total_absolute)
    }
}
