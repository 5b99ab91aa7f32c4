//! Chernoff's bounds on the vote `S`, when each voter says yes with the same chance.
//!
//! Since `1 + x <= exp(x)`, the mean of `exp(r S)` is at most `exp(yes * sum(exp(r w) - 1))`, for
//! a rate `r` of either sign. One pass over the weights thus serves every chance of a yes.

use super::Class;
use crate::budget::Workers;
use crate::error::Result;

/// Any rate gives a true bound. These are tried, each twice the one before.
const LOWEST_RATE: f64 = 0.25;
const RATES: usize = 26;

struct Moment {
    rate: f64,
    /// The sum of `exp(rate * w) - 1` over the voters.
    rising: f64,
    /// The sum of `1 - exp(-rate * w)`.
    falling: f64,
}

pub(super) struct Tails([Moment; RATES]);

impl Tails {
    pub fn new(classes: &[Class], workers: &Workers) -> Result<Self> {
        let mut moments = std::array::from_fn(|i| Moment {
            rate: LOWEST_RATE * f64::from(1 << i),
            rising: 0.0,
            falling: 0.0,
        });
        for class in classes {
            workers.check()?;
            let mut rising = (LOWEST_RATE * class.weight).exp_m1();
            let mut falling = rising / (1.0 + rising);
            for moment in &mut moments {
                moment.rising += f64::from(class.voters) * rising;
                moment.falling += f64::from(class.voters) * falling;
                // Doubling the rate squares the exponential.
                rising *= 2.0 + rising;
                falling *= 2.0 - falling;
            }
        }
        Ok(Self(moments))
    }

    /// An upper bound on the chance that the vote is between `low` and `high`.
    pub fn chance_between(&self, low: f64, high: f64, yes: f64) -> f64 {
        let mut log_chance = 0.0f64;
        for moment in &self.0 {
            let above_low = yes * moment.rising - moment.rate * low;
            let below_high = moment.rate * high - yes * moment.falling;
            log_chance = log_chance.min(above_low).min(below_high);
        }
        log_chance.exp()
    }

    /// The least and the greatest vote, but for a chance of e^-21 on either side.
    pub fn likely_range(&self, yes: f64) -> (f64, f64) {
        const LOG_ODDS: f64 = 21.0;
        let mut least = 0.0f64;
        let mut greatest = f64::INFINITY;
        for moment in &self.0 {
            least = least.max((yes * moment.falling - LOG_ODDS) / moment.rate);
            greatest = greatest.min((yes * moment.rising + LOG_ODDS) / moment.rate);
        }
        (least, greatest)
    }
}
