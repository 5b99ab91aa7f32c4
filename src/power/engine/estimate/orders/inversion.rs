//! Bounds each voter's chance to decide at every node by Fourier inversion, and adds them up.
//!
//! At the frequency `t`, let `x = i t w / 2` for a voter of weight `w`. Its factor is
//! `cosh x + mean * sinh x`, and its ratio `r` is `sinh x` over that factor. Let `M` be the
//! transform of the blurred vote less the threshold, which is the product of all factors and a
//! phase. The voter's decisive window, widened by `m` at each end, holds the other voters' blurred
//! vote with a chance of `2 / pi` times the integral over `t > 0` of the real part of
//!
//! ```text
//! M / (i t) * (r cos(t m) + i (1 - mean * r) sin(t m))
//! ```
//!
//! The first part is the centre of the bounds, the second is half their width, and `m = 0` gives
//! the estimate. Only `r` depends on the voter.

use std::f64::consts::PI;

use num_complex::Complex64 as Complex;

use super::Scaled;
use super::nodes::{Node, Quadrature};
use super::schedule::{Band, Schedule, frequencies_in, is_live};
use super::series::{TERMS, Terms};
use crate::budget::Workers;
use crate::error::Result;
use crate::machine::vectorised;
use crate::power::engine::estimate::Bounded;
use crate::power::engine::estimate::spectrum::{DEVIATIONS, SLACK, noise_for};

/// A product whose square is below this adds nothing, even with any one factor divided out.
const NEGLIGIBLE: f64 = 1e-32;

/// The factors between two looks at whether their product is negligible.
const RUN: usize = 128;

/// Something for the estimate, for the centre of its bounds, and for half their width.
type Three<T = f64> = [T; 3];

/// A node, with the blur that its frequencies allow.
struct Blurred<'a> {
    node: &'a Node,
    /// The standard deviation of the noise.
    noise: f64,
    /// How far each end of a window is moved.
    margin: f64,
}

/// For each class, one voter's index.
pub(super) fn integrate(
    game: &Scaled,
    quadrature: &Quadrature,
    schedule: &Schedule,
    workers: &Workers,
) -> Result<Vec<Bounded>> {
    let nodes_and_depths = || quadrature.nodes.iter().zip(&schedule.depths);
    let mut totals = BandSums::new(game);
    for (level, bands) in schedule.levels().enumerate().rev() {
        let mut nodes = Vec::new();
        for (node, &depth) in nodes_and_depths().filter(|&(_, &depth)| depth > level) {
            let noise = noise_for(frequencies_in(depth), schedule.spacing);
            let margin = (DEVIATIONS * noise - game.clearance).max(0.0);
            nodes.push(Blurred { node, noise, margin });
        }
        let sum = |band| {
            vectorised(
                #[inline(always)]
                || sum_band(game, band, &nodes, schedule.spacing, workers),
            )
        };
        for (band, sums) in bands.iter().zip(workers.map(bands, sum)?).rev() {
            totals.add(band, &sums);
        }
    }
    totals.settle_dust(game);

    let unscheduled = nodes_and_depths().filter(|&(_, &depth)| depth == 0);
    let left_out = quadrature.left_out + unscheduled.map(|(node, _)| node.most).sum::<f64>();
    let for_everyone = totals.half_width + quadrature.error + SLACK;
    let bounded = |&[point, centre, own_half_width]: &Three| {
        let half_width = own_half_width + for_everyone;
        Bounded { low: centre - half_width, point, high: centre + half_width + left_out }
    };
    Ok(totals.by_class.iter().map(bounded).collect())
}

/// What one band adds.
struct Sums {
    /// For each class that is not dust, unless the band adds nothing.
    heavy: Three<Vec<f64>>,
    /// For the dust, as polynomials in the weight.
    dust: Three<Terms>,
    /// The part of half the width that is the same for every voter.
    half_width: f64,
}

#[inline(always)]
fn sum_band(
    game: &Scaled,
    band: &Band,
    nodes: &[Blurred],
    spacing: f64,
    workers: &Workers,
) -> Result<Sums> {
    let heavy = &game.classes[band.dust..];
    let mut sums = Sums { heavy: Three::default(), dust: [[0.0; TERMS]; 3], half_width: 0.0 };
    for (&t, &damping) in band.frequencies.iter().zip(&band.dampings) {
        let live = nodes.partition_point(|blurred| is_live(blurred.node, damping));
        if live == 0 {
            continue;
        }
        for part in &mut sums.heavy {
            part.resize(heavy.len(), 0.0);
        }
        let wave = Wave::new(game, band, t);
        // The same polynomials, but in `x`.
        let mut dust = [[Complex::ZERO; TERMS]; 3];
        for blurred in &nodes[..live] {
            workers.check()?;
            let node = blurred.node;
            let Some(transform) = wave.transform(blurred) else { continue };
            let term = transform * Complex::new(0.0, -2.0 * node.weight * spacing / (PI * t));
            let (sin, cos) = (t * blurred.margin).sin_cos();
            let widening = term * Complex::new(0.0, sin);
            sums.half_width += widening.re;

            let per_ratio = [term, term * cos, widening * -node.mean];
            wave.add_ratios(&mut sums.heavy, node.mean, per_ratio);
            for (polynomial, per_ratio) in dust.iter_mut().zip(per_ratio) {
                for (sum, coefficient) in polynomial.iter_mut().zip(&node.series.ratio) {
                    *sum += per_ratio * coefficient;
                }
            }
        }
        for (in_weight, in_x) in sums.dust.iter_mut().zip(dust) {
            for power in 0..TERMS {
                in_weight[power] += (in_x[power] * wave.powers[power]).re;
            }
        }
    }
    Ok(sums)
}

/// What all nodes share at one frequency.
struct Wave {
    t: f64,
    /// From the threshold to half of the total weight, about which the factors are centred.
    phase: f64,
    /// For each class that is not dust, the sine and cosine of `t w / 2`.
    sines: Vec<f64>,
    cosines: Vec<f64>,
    /// For those with several voters: the place in these lists, and how many voters beyond the first.
    repeats: Vec<(usize, u32)>,
    /// The powers of `i t / 2`.
    powers: Terms<Complex>,
    /// The sums over the dust of each power of `x`.
    dust_sums: Terms<Complex>,
}

impl Wave {
    fn new(game: &Scaled, band: &Band, t: f64) -> Self {
        let heavy = &game.classes[band.dust..];
        let (sines, cosines) = heavy.iter().map(|class| (t * class.weight / 2.0).sin_cos()).unzip();
        let mut repeats = Vec::new();
        for (i, class) in heavy.iter().enumerate() {
            if class.voters > 1 {
                repeats.push((i, class.voters - 1));
            }
        }
        let mut powers = [Complex::ONE; TERMS];
        for power in 1..TERMS {
            powers[power] = powers[power - 1] * Complex::new(0.0, t / 2.0);
        }
        let dust_sums = std::array::from_fn(|power| powers[power] * band.power_sums[power]);
        let phase = t * (game.total / 2.0 - 1.0);
        Self { t, phase, sines, cosines, repeats, powers, dust_sums }
    }

    /// `M` at one node, unless it is negligible.
    #[inline(always)]
    fn transform(&self, blurred: &Blurred) -> Option<Complex> {
        let node = blurred.node;
        let mut log = Complex::new(-(self.t * blurred.noise).powi(2) / 2.0, self.phase);
        for (sum, coefficient) in self.dust_sums.iter().zip(&node.series.log_factor) {
            log += sum * coefficient;
        }
        let mut product = log.exp();
        for (sines, cosines) in self.sines.rchunks(RUN).zip(self.cosines.rchunks(RUN)) {
            if product.norm_sqr() < NEGLIGIBLE {
                return None;
            }
            product *= product_of_factors(sines, cosines, node.mean);
        }
        for &(i, more) in &self.repeats {
            if product.norm_sqr() < NEGLIGIBLE {
                return None;
            }
            product *= Complex::new(self.cosines[i], node.mean * self.sines[i]).powu(more);
        }
        (product.norm_sqr() >= NEGLIGIBLE).then_some(product)
    }

    /// Adds the real part of `per_ratio` times each class's ratio.
    #[inline(always)]
    fn add_ratios(&self, sums: &mut Three<Vec<f64>>, mean: f64, per_ratio: Three<Complex>) {
        let [points, centres, half_widths] = sums;
        let sums = points.iter_mut().zip(centres).zip(half_widths);
        let angles = self.sines.iter().zip(&self.cosines);
        for (((point, centre), half_width), (sin, cos)) in sums.zip(angles) {
            let lean = mean * sin;
            let size = sin / (cos * cos + lean * lean);
            let ratio = Complex::new(size * lean, size * cos);
            *point += (per_ratio[0] * ratio).re;
            *centre += (per_ratio[1] * ratio).re;
            *half_width += (per_ratio[2] * ratio).re;
        }
    }
}

/// Keeps several products at once, so that no multiplication waits for the one before.
#[inline(always)]
fn product_of_factors(sines: &[f64], cosines: &[f64], mean: f64) -> Complex {
    const LANES: usize = 4;
    let (sines, last_sines) = sines.as_chunks::<LANES>();
    let (cosines, last_cosines) = cosines.as_chunks::<LANES>();
    let mut real = [1.0; LANES];
    let mut imaginary = [0.0; LANES];
    for (sin, cos) in sines.iter().zip(cosines) {
        for lane in 0..LANES {
            let factor = Complex::new(cos[lane], mean * sin[lane]);
            let product = Complex::new(real[lane], imaginary[lane]) * factor;
            real[lane] = product.re;
            imaginary[lane] = product.im;
        }
    }
    let mut product = Complex::ONE;
    for (re, im) in real.into_iter().zip(imaginary) {
        product *= Complex::new(re, im);
    }
    for (sin, &cos) in last_sines.iter().zip(last_cosines) {
        product *= Complex::new(cos, mean * sin);
    }
    product
}

/// The bands' sums, added from the highest band down. The order is fixed, and so is the rounding.
struct BandSums {
    by_class: Vec<Three>,
    half_width: f64,
    /// Where the dust ends in each band so far, and what that band adds to it.
    dust: Vec<(usize, Three<Terms>)>,
}

impl BandSums {
    fn new(game: &Scaled) -> Self {
        Self { by_class: vec![[0.0; 3]; game.classes.len()], half_width: 0.0, dust: Vec::new() }
    }

    fn add(&mut self, band: &Band, sums: &Sums) {
        self.half_width += sums.half_width;
        for (part, sums) in sums.heavy.iter().enumerate() {
            for (totals, sum) in self.by_class[band.dust..].iter_mut().zip(sums) {
                totals[part] += sum;
            }
        }
        self.dust.push((band.dust, sums.dust));
    }

    /// Gives each class the polynomials of all the bands in which it is dust.
    fn settle_dust(&mut self, game: &Scaled) {
        let mut polynomials = [[0.0; TERMS]; 3];
        for (i, class) in game.classes.iter().enumerate().rev() {
            while let Some((_, more)) = self.dust.pop_if(|(end, _)| i < *end) {
                for (sum, more) in
                    polynomials.as_flattened_mut().iter_mut().zip(more.as_flattened())
                {
                    *sum += more;
                }
            }
            for (total, polynomial) in self.by_class[i].iter_mut().zip(&polynomials) {
                *total += polynomial.iter().rfold(0.0, |rest, term| term + class.weight * rest);
            }
        }
    }
}
