//! Tilts the vote so that a far quota becomes a likely outcome.
//!
//! Weighting each coalition by `exp(-rate * weight)` keeps the voters independent, and moves the
//! mean of the vote onto the quota. Every chance is then a moderate multiple of one scale.

use crate::budget::Workers;
use crate::error::Result;
use crate::power::model::Reduced;

/// A voter whose weight times the rate is past this all but never says yes. Cutting its weight
/// down to there changes no chance by more than e^-40 of the scale.
const NEVER: f64 = 40.0;

/// The voters with one weight.
pub(crate) struct Class {
    pub weight: f64,
    pub voters: u32,
    /// The odds of a yes.
    pub odds: f64,
}

/// A game whose unit is its threshold: a motion fails when the votes in favour are below 1.
pub(crate) struct Tilted {
    /// Ascending.
    pub classes: Vec<Class>,
    pub rate: f64,
    /// The logarithm of Chernoff's bound on the chance of failure.
    pub log_scale: f64,
    /// Half a vote: no coalition is nearer to the threshold than this.
    pub clearance: f64,
}

impl Tilted {
    pub fn new(game: &Reduced, workers: &Workers) -> Result<Self> {
        let threshold = game.quota as f64 - 0.5;
        let class = |(weight, voters)| Class {
            weight: weight as f64 / threshold,
            voters: voters as u32,
            odds: 1.0,
        };
        let classes = game.classes().map(class).collect();
        let mut tilted = Self { classes, rate: 0.0, log_scale: 0.0, clearance: 0.5 / threshold };

        // Bisect the logarithm of the rate, until the mean of the vote is on the threshold.
        // The rate is below 2 * voters, even where only the empty coalition fails.
        let mut low = 1e-6;
        let mut high = 4.0 * game.weights.len() as f64;
        for _ in 0..24 {
            workers.check()?;
            tilted.set_rate(f64::sqrt(low * high));
            if tilted.mean() > 1.0 { low = tilted.rate } else { high = tilted.rate }
        }
        // Near a majority, failure is likely enough as it is.
        if tilted.log_scale() > -3.0 {
            tilted.set_rate(0.0);
        }
        let rate = tilted.rate;
        for class in &mut tilted.classes {
            class.weight = class.weight.min(NEVER / rate);
        }
        tilted.set_rate(rate);
        tilted.log_scale = tilted.log_scale();
        Ok(tilted)
    }

    fn set_rate(&mut self, rate: f64) {
        self.rate = rate;
        for class in &mut self.classes {
            class.odds = (-rate * class.weight).exp();
        }
    }

    /// The sum over all voters of a function of the weight and the odds.
    fn sum(&self, term: impl Fn(f64, f64) -> f64) -> f64 {
        self.classes
            .iter()
            .map(|class| f64::from(class.voters) * term(class.weight, class.odds))
            .sum()
    }

    fn mean(&self) -> f64 {
        self.sum(|weight, odds| weight * odds / (1.0 + odds))
    }

    fn log_scale(&self) -> f64 {
        self.rate + self.sum(|_, odds| f64::midpoint(1.0, odds).ln())
    }

    /// A distance from the threshold that holds all but e^-21 of the tilted vote on either side,
    /// with any one voter left out and its weight to spare.
    pub fn reach(&self) -> f64 {
        const LOG_ODDS: f64 = 21.0;
        let heaviest = self.classes.last().map_or(0.0, |class| class.weight);
        let variance = self.sum(|weight, odds| weight * weight * odds / (1.0 + odds).powi(2));
        let skew = LOG_ODDS * heaviest / 3.0;
        let bernstein = skew + (skew * skew + 2.0 * LOG_ODDS * variance).sqrt();
        let hoeffding = (LOG_ODDS / 2.0 * self.sum(|weight, _| weight * weight)).sqrt();
        let strays = bernstein.min(hoeffding).min(self.sum(|weight, _| weight));
        let fading = if self.rate > 0.0 { LOG_ODDS / self.rate } else { 0.0 };
        strays + (self.mean() - 1.0).abs() + 2.0 * heaviest + fading
    }
}
