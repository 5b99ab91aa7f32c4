//! Chances to decide, by inverting the Laplace transform of the vote. No weight is rounded.
//!
//! With `z = rate + i t` and `M(z)` the product of `(1 + exp(-z w)) / 2` over the voters, a voter
//! of weight `w` decides with chance `1/(2 pi)` times the integral over `t` of
//! `M(z) exp(z) 2 tanh(z w / 2) / z`. Stopping at some frequency blurs the vote with a little
//! Gaussian noise. Widening and narrowing the decisive window by six times that noise gives the
//! bounds.
//!
//! At most frequencies a few dozen voters already make `M` negligible, and voters much smaller
//! than the wavelength enter through power sums. So the work grows about as the voters do.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64 as Complex;

use super::tilt::{Class, Tilted};
use super::{Bounded, Chances, Effort};
use crate::budget::{Cost, Limits, Workers, rates};
use crate::error::Result;

const MAX_FREQUENCIES: usize = 1 << 19;

/// Frequencies are added until the work is spent or single votes are resolved. With fewer than
/// this the estimate would be of little use, whatever they cost.
const MIN_FREQUENCIES: usize = 2048;

/// The floor under that at any effort. Twice the blur must fit in the spare tenth of the period,
/// which takes 140 frequencies.
const MIN_AT_ANY_EFFORT: usize = 256;

/// The most factors between two looks at the work done.
const ROUND_FACTORS: usize = 10_000_000;

/// A frequency is left out once `|M|^2`, less any one voter's factor, is below this.
const NEGLIGIBLE: f64 = 1e-26;

/// A voter with `|z w|` up to this is "dust", for which four terms of a series are exact to 1e-12.
const DUST: f64 = 0.1;

/// The noise passes this many standard deviations with a chance below 1e-8.
pub(super) const DEVIATIONS: f64 = 6.1;

/// Covers those tails, the frequencies left out, the wrapping around, and rounding.
pub(super) const SLACK: f64 = 1e-6;

/// Factors of single voters to work out, at most, once there are enough frequencies.
fn work_allowed(classes: usize, effort: Effort) -> usize {
    effort.of(40_000_000 + 100 * classes)
}

pub(crate) fn cost(classes: usize, effort: Effort) -> Cost {
    let frequencies = effort.of(MAX_FREQUENCIES);
    let factors = work_allowed(classes, effort) + effort.of(ROUND_FACTORS) + 200 * classes;
    let factors = factors.min(2 * frequencies * classes);
    let waves = rates::SPECTRUM_FREQUENCY * frequencies as f64;
    rates::SPECTRUM_FACTOR * factors as f64 + waves + rates::SPECTRUM_CLASS * classes as f64
}

/// One frequency that is not negligible.
struct Wave {
    z: Complex,
    /// The integrand times the spacing, less the voter's own `tanh`.
    term: Complex,
}

pub(crate) fn invert(game: &Tilted, effort: Effort, workers: &Workers) -> Result<Chances> {
    // A sum over evenly spaced frequencies wraps the vote around a circle of this length.
    let spacing = TAU / (1.1 * game.reach());
    let (waves, frequencies) = Transform::new(game).waves(spacing, effort, workers)?;
    let noise = noise_for(frequencies, spacing);
    let margin = (DEVIATIONS * noise - game.clearance).max(0.0);

    let Blurred { kernel, failing, half_width } = blur(waves, game.rate, noise, margin);
    let bounded = |class: &Class| {
        let [point, centre] = kernel.sums(class);
        if game.rate * noise <= 0.25 {
            Bounded { low: centre - half_width, point, high: centre + half_width }
        } else {
            // Here the noise outweighs the tilt, and only Chernoff's bound is left.
            Bounded { low: 0.0, point, high: 2.0 + SLACK }
        }
    };
    let mut deciding = vec![Bounded::default(); game.classes.len()];
    let chunk = (MAX_FREQUENCIES / (kernel.waves.len() + 64)).max(1);
    let tasks = game.classes.chunks(chunk).zip(deciding.chunks_mut(chunk));
    workers.for_each(tasks, |(classes, chances)| {
        for (chance, class) in chances.iter_mut().zip(classes) {
            *chance = bounded(class);
        }
    })?;
    Ok(Chances { log_scale: game.log_scale, deciding, failing })
}

struct Blurred {
    kernel: Kernel,
    /// The chance that a motion fails.
    failing: f64,
    /// Half the distance between any voter's bounds.
    half_width: f64,
}

/// Damps the waves by the noise.
fn blur(waves: Vec<Wave>, rate: f64, noise: f64, margin: f64) -> Blurred {
    debug_assert!(waves.is_sorted_by_key(|wave| wave.z.im), "the kernel searches them");
    // With no tilt, the pole at zero adds one half.
    let mut failing = if rate == 0.0 { 0.5 } else { 0.0 };
    let mut half_width = SLACK;
    let mut weighted = Vec::with_capacity(waves.len());
    for Wave { z, term } in waves {
        // The bounds need noise that is even in the true vote. Unless single votes are resolved,
        // noise that is even in the tilted vote gives the better estimate.
        let blurred = term * ((z * noise).powu(2) / 2.0).exp();
        let point =
            if margin == 0.0 { blurred } else { term * (-(z.im * noise).powi(2) / 2.0).exp() };
        failing += point.re / 2.0;
        half_width += (blurred * (z * margin).sinh()).re;
        weighted.push((z, [point, blurred * (z * margin).cosh()]));
    }
    Blurred { kernel: Kernel::new(weighted), failing, half_width }
}

/// The standard deviation of the noise that damps all later frequencies below e^-21.
pub(super) fn noise_for(frequencies: usize, spacing: f64) -> f64 {
    6.5 / (frequencies as f64 * spacing)
}

/// `exp(-z w)` for a voter of this class.
fn turned(class: &Class, z: Complex) -> Complex {
    Complex::from_polar(class.odds, -z.im * class.weight)
}

struct Transform<'a> {
    game: &'a Tilted,
    /// For the first `i` classes, the sums of `w / 2` to the powers 1, 2, 4, 6 and 8.
    power_sums: Vec<[f64; 5]>,
    /// The class whose tilted vote varies the most, and so damps `M` the quickest.
    liveliest: usize,
}

impl<'a> Transform<'a> {
    fn new(game: &'a Tilted) -> Self {
        let mut sums = [0.0; 5];
        let mut power_sums = vec![[0.0; 5]];
        for class in &game.classes {
            for (sum, power) in sums.iter_mut().zip([1, 2, 4, 6, 8]) {
                *sum += f64::from(class.voters) * (class.weight / 2.0).powi(power);
            }
            power_sums.push(sums);
        }
        debug_assert!(game.classes.is_sorted_by_key(|class| class.weight));
        let liveliest = game.classes.partition_point(|class| class.weight * game.rate < 2.4);
        Self { game, power_sums, liveliest }
    }

    /// The waves, ascending, and how many frequencies were tried.
    fn waves(&self, spacing: f64, effort: Effort, workers: &Workers) -> Result<(Vec<Wave>, usize)> {
        const TASK: usize = 4;
        /// A round of fewer factors is over before a helper has started.
        const WORTH_SHARING: usize = 2500;
        let mut waves = Vec::new();
        let mut tried = 0;
        let mut work = 0;
        let alone = workers.alone();
        let mut last_round = WORTH_SHARING;
        let classes = self.game.classes.len();
        let fewest = effort.of(MIN_FREQUENCIES).max(MIN_AT_ANY_EFFORT);
        let round = (effort.of(ROUND_FACTORS) / (2 * classes))
            .clamp(2 * TASK, fewest)
            .next_multiple_of(TASK);
        while tried < effort.of(MAX_FREQUENCIES)
            && (work < work_allowed(classes, effort) || tried < fewest)
            && DEVIATIONS * noise_for(tried, spacing) > self.game.clearance
        {
            let team = if last_round < WORTH_SHARING { &alone } else { workers };
            last_round = 0;
            let found = team.map((tried..tried + round).step_by(TASK), |first| {
                // Midpoints, which keep clear of the pole at zero.
                let z =
                    |i: usize| Complex::new(self.game.rate, ((first + i) as f64 + 0.5) * spacing);
                Ok(std::array::from_fn::<_, TASK, _>(|i| (z(i), self.at(z(i)))))
            })?;
            for (z, (transform, factors)) in found.into_iter().flatten() {
                last_round += factors;
                if let Some(transform) = transform {
                    let term = transform * Complex::cis(z.im) * (2.0 * spacing / PI) / z;
                    waves.push(Wave { z, term });
                }
            }
            tried += round;
            work += last_round;
            let advice = "the quota is far from a majority of so many distinct weights; round them, or raise the server's limit";
            Limits::check_spent(rates::SPECTRUM_FACTOR * work as f64, workers, advice)?;
        }
        Ok((waves, tried))
    }

    /// `M(z) / M(rate)` unless it is negligible, and the work that this frequency costs in all.
    fn at(&self, z: Complex) -> (Option<Complex>, usize) {
        let classes = &self.game.classes;
        let reach = DUST / z.norm();
        let dust = classes.partition_point(|class| class.weight <= reach);
        let mut product = (self.log_of_dust(dust, z) - self.log_of_dust(dust, z.re.into())).exp();

        let (lighter, heavier) = classes[dust..].split_at(self.liveliest.saturating_sub(dust));
        let mut weakest = 1.0f64;
        for (done, class) in lighter.iter().rev().chain(heavier).enumerate() {
            if product.norm_sqr() < NEGLIGIBLE * weakest {
                return (None, done);
            }
            let factor = (1.0 + turned(class, z)) / (1.0 + class.odds);
            weakest = weakest.min(factor.norm_sqr());
            product *= if class.voters == 1 { factor } else { factor.powu(class.voters) };
        }
        // Each of these classes meets the wave once more, in the kernel.
        let work = 2 * (classes.len() - dust);
        ((product.norm_sqr() >= NEGLIGIBLE * weakest).then_some(product), work)
    }

    /// The logarithm of the first classes' part of `M`: the sum of `ln cosh y - y`, for `y = z w / 2`.
    fn log_of_dust(&self, classes: usize, z: Complex) -> Complex {
        let [first, second, fourth, sixth, eighth] = self.power_sums[classes];
        let square = z * z;
        let series = second / 2.0
            - square
                * (fourth / 12.0 - square * (sixth / 45.0 - square * (eighth * 17.0 / 2520.0)));
        square * series - z * first
    }
}

/// The waves, weighted for the estimate and for the centre of its bounds.
struct Kernel {
    waves: Vec<(Complex, [Complex; 2])>,
    /// For the first `i` waves, their two sums as polynomials in `w / 2`: the powers 1, 3, 5 and 7.
    for_dust: Vec<[[f64; 4]; 2]>,
}

impl Kernel {
    fn new(waves: Vec<(Complex, [Complex; 2])>) -> Self {
        const TANH: [f64; 4] = [1.0, -1.0 / 3.0, 2.0 / 15.0, -17.0 / 315.0];
        let mut sums = [[0.0; 4]; 2];
        let mut for_dust = Vec::with_capacity(waves.len() + 1);
        for_dust.push(sums);
        for &(z, terms) in &waves {
            for (sums, term) in sums.iter_mut().zip(terms) {
                let mut power = term * z;
                for (sum, coefficient) in sums.iter_mut().zip(TANH) {
                    *sum += coefficient * power.re;
                    power *= z * z;
                }
            }
            for_dust.push(sums);
        }
        Self { waves, for_dust }
    }

    /// A class's estimated chance to decide, and the centre of its bounds.
    fn sums(&self, class: &Class) -> [f64; 2] {
        // To these first waves the voter is dust.
        let long = self.waves.partition_point(|(z, _)| class.weight <= DUST / z.norm());
        let half = class.weight / 2.0;
        let mut sums = self.for_dust[long]
            .map(|sums| half * sums.iter().rfold(0.0, |rest, sum| sum + half * half * rest));
        for &(z, terms) in &self.waves[long..] {
            let turned = turned(class, z);
            let tanh = (1.0 - turned) / (1.0 + turned);
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += (term * tanh).re;
            }
        }
        sums
    }
}
