//! The share of power that each voter ought to have, and the distance from it.

use std::cmp::Ordering;

use ruint::aliases::U256;

use crate::budget::Limits;
use crate::decimal::{self, Scaled};
use crate::error::{Error, Result, one_each_or_none};
use crate::power::model::Game;
use crate::power::report::Deviation;
use crate::power::request::{Goal, Measure};

/// The people of a district, and the voters who share them.
#[derive(Clone, Copy)]
pub(super) struct Population {
    /// In whole units. Zero for a voter who represents no district.
    pub people: u128,
    pub voters: u32,
}

pub(super) struct Target {
    /// One for each voter.
    pub populations: Vec<Population>,
    /// These add up to 1. Zero for a voter who represents no district.
    pub shares: Vec<f64>,
    pub measure: Measure,
}

impl Target {
    pub fn new(goal: &Goal, game: &Game, limits: &Limits) -> Result<Self> {
        const FIELD: &str = "fairness.populations";
        let weights = &game.rule().weights;
        one_each_or_none(FIELD, goal.populations.len(), game.entries)?;
        let populations = if goal.populations.is_empty() {
            weights.iter().map(|&people| Population { people, voters: 1 }).collect()
        } else {
            let texts =
                goal.populations.iter().map(|text| if text.is_empty() { "0" } else { text });
            let people = Scaled::new(&decimal::parse_list(texts, FIELD)?, FIELD, limits)?.units;
            let shared = |(entry, people)| Population { people, voters: game.headcounts.of(entry) };
            game.headcounts.spell_out(people.into_iter().enumerate().map(shared).collect())
        };
        let claim = |&Population { people, voters }: &Population| {
            let each = people as f64 / f64::from(voters);
            if goal.square_root { each.sqrt() } else { each }
        };
        let everyone: f64 = populations.iter().map(claim).sum();
        if everyone == 0.0 {
            return Err(Error::invalid(FIELD, "at least one voter needs a population"));
        }
        Ok(Self {
            shares: populations.iter().map(|people| claim(people) / everyone).collect(),
            populations,
            measure: goal.measure.unwrap_or_default(),
        })
    }

    /// Compares, exactly, the people that two voters each represent.
    pub fn compare(&self, a: usize, b: usize) -> Ordering {
        let scaled = |a: usize, b: usize| {
            U256::from(self.populations[a].people) * U256::from(self.populations[b].voters)
        };
        scaled(a, b).cmp(&scaled(b, a))
    }

    /// The power, on any scale, of all voters with a population.
    fn among_districts(&self, power: &[f64]) -> f64 {
        self.districts(power).map(|(power, _)| power).sum()
    }

    /// `None` if no voter with a population has any power.
    pub fn deviation(&self, power: &[f64]) -> Option<Deviation> {
        let all = self.among_districts(power);
        if all == 0.0 {
            return None;
        }
        let mut deviation = Deviation::EMPTY;
        for (power, share) in self.districts(power) {
            deviation.include(power / all, share, 1.0);
        }
        Some(deviation.measured_by(self.measure))
    }

    /// Each voter's power / target - 1, where it has a target and any voter with one has power.
    pub fn relative_deviations(&self, power: &[f64]) -> impl Iterator<Item = Option<f64>> {
        let all = self.among_districts(power);
        power.iter().zip(&self.shares).map(move |(power, &share)| {
            (share > 0.0 && all > 0.0).then(|| power / all / share - 1.0)
        })
    }

    /// The power and the target share of each voter with a population.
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
        lowest_absolute: f64::INFINITY,
        highest_absolute: f64::NEG_INFINITY,
        measured: 0.0,
    };

    /// Takes in a number of `voters` who each have this share of power and this target.
    #[inline]
    pub(super) fn include(&mut self, power: f64, target: f64, voters: f64) {
        // Plain comparisons, since `min` and `max` take several instructions to handle NaN.
        let widen = |low: &mut f64, high: &mut f64, value: f64| {
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
        };
        widen(&mut self.lowest_relative, &mut self.highest_relative, power / target - 1.0);
        widen(&mut self.lowest_absolute, &mut self.highest_absolute, power - target);
        self.total_absolute += voters * (power - target).abs();
    }

    /// Once every voter is in.
    #[inline]
    pub(super) fn measured_by(self, measure: Measure) -> Self {
        let measured = match measure {
            Measure::WorstRelative => self.highest_relative.max(-self.lowest_relative),
            Measure::RelativeRange => self.highest_relative - self.lowest_relative,
            Measure::TotalAbsolute => self.total_absolute,
            Measure::AbsoluteRange => self.highest_absolute - self.lowest_absolute,
        };
        Self { measured, ..self }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        is_same(self.lowest_relative, other.lowest_relative)
            && is_same(self.highest_relative, other.highest_relative)
            && is_same(self.total_absolute, other.total_absolute)
    }
}
