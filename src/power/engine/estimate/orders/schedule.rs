//! Decides how many frequencies each node gets, within a fixed amount of work.
//!
//! Frequencies come in levels, each of which doubles their number and so halves the blur. Most
//! cost nothing, because the transform is known to be negligible there: at the frequency `t`, its
//! size is at most `exp(-variance * damping / 2)`, where the damping is the sum of
//! `sin^2(t w / 2)` over the voters. One table of dampings serves every node.
//!
//! These choices only make the bounds wider or narrower. They hold under any schedule.

use std::f64::consts::TAU;
use std::ops::Range;

use num_complex::Complex64 as Complex;

use super::nodes::{self, Node, Quadrature};
use super::series::{DUST, TERMS, Terms};
use super::{Class, Scaled};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::estimate::Effort;
use crate::power::engine::estimate::spectrum::{DEVIATIONS, noise_for};

/// The frequencies of the first level. With so many, the blur reaches under a tenth of the period.
const MIN_FREQUENCIES: usize = 64;
const MAX_LEVELS: usize = 12;

/// The period, as a multiple of the vote's reach. The rest is room for twice the blur.
const PERIOD: f64 = 1.25;

/// Each level is cut into this many tasks.
const BANDS: usize = 8;

/// Where variance times damping is past this, the transform is below e^-21.
const DAMPED: f64 = 42.0;

/// The most sines that the dampings of one level add up.
const MAX_SINES: usize = 1 << 25;

/// The most classes, beside the dust, that one damping adds up.
const MAX_DAMPING_CLASSES: usize = 4096;

/// Work is counted in steps, of which one class takes one at a node and frequency. The dust takes
/// this many together.
const DUST_STEPS: f64 = 50.0;

/// The steps to work out a class's angle at a frequency, which all nodes share.
const ANGLE_STEPS: f64 = 8.0;

/// A level is not worth having where it should narrow the bounds by less than this.
const MIN_GAIN: f64 = 1e-9;

fn steps_allowed(voters: usize, effort: Effort) -> f64 {
    effort.of(250_000_000) as f64 + effort.of(5000) as f64 * voters as f64
}

fn levels_allowed(effort: Effort) -> usize {
    let frequencies = effort.of(frequencies_in(MAX_LEVELS));
    1 + (frequencies / MIN_FREQUENCIES).ilog2() as usize
}

pub(super) fn cost(voters: usize, classes: usize, effort: Effort) -> Cost {
    let frequencies = frequencies_in(levels_allowed(effort)) as f64;
    let nodes = nodes::count(voters) as f64;
    // No class takes more than one and a half steps for each of its voters.
    let at_each = (nodes + ANGLE_STEPS) * (1.5 * voters as f64 + DUST_STEPS);
    let steps = steps_allowed(voters, effort).min(frequencies * at_each);
    let damping_classes = classes.min(MAX_DAMPING_CLASSES) as f64;
    let sines = ((MAX_LEVELS * MAX_SINES) as f64).min(frequencies * damping_classes);
    rates::ORDERS_STEP * steps
        + rates::ORDERS_SINE * sines
        + rates::ORDERS_FREQUENCY * frequencies
        + rates::ORDERS_NODE * nodes
}

/// How many frequencies the first `levels` have together.
pub(super) fn frequencies_in(levels: usize) -> usize {
    if levels == 0 { 0 } else { MIN_FREQUENCIES << (levels - 1) }
}

/// Neighbouring frequencies, which treat the same classes as dust.
pub(super) struct Band {
    /// Midpoints, which keep clear of the pole at zero. They ascend.
    pub frequencies: Vec<f64>,
    /// For each frequency, a lower bound on the damping with any one voter left out.
    pub dampings: Vec<f64>,
    /// How many of the lightest classes are dust.
    pub dust: usize,
    /// The sums over the dust of each power of the weight.
    pub power_sums: Terms,
}

pub(super) struct Schedule {
    pub spacing: f64,
    bands: Vec<Band>,
    /// For each node, how many levels it gets. That may be none.
    pub depths: Vec<usize>,
}

impl Schedule {
    pub fn new(
        game: &Scaled,
        quadrature: &Quadrature,
        effort: Effort,
        workers: &Workers,
    ) -> Result<Self> {
        let spacing = TAU / (PERIOD * quadrature.reach);
        let resolves_votes = |&levels: &usize| blur(levels, spacing) <= game.clearance;
        let max_levels = levels_allowed(effort);
        let levels = (1..max_levels).find(resolves_votes).unwrap_or(max_levels);

        let mut bands = bands(&game.classes, levels, spacing);
        let enough = quadrature.nodes.first().map_or(0.0, |node| DAMPED / node.variance);
        workers.map(&mut bands, |band| band.damp(&game.classes, spacing, enough, workers))?;

        let mut schedule = Self { spacing, bands, depths: Vec::new() };
        schedule.depths = schedule.share_work(game, &quadrature.nodes, effort);
        Ok(schedule)
    }

    pub fn levels(&self) -> impl DoubleEndedIterator<Item = &[Band]> + ExactSizeIterator {
        self.bands.chunks(BANDS)
    }

    /// Gives levels to nodes, best gain for the work first, until the work is spent.
    fn share_work(&self, game: &Scaled, nodes: &[Node], effort: Effort) -> Vec<usize> {
        let prices: Vec<_> = self.levels().map(|level| prices(level, game, nodes)).collect();
        let mut offers = Vec::new();
        for (i, node) in nodes.iter().enumerate() {
            let mut price_so_far = 1.0;
            for (level, prices) in prices.iter().enumerate() {
                // The bounds are about four blurs apart, as a share of the total weight.
                let gain = node.most * 4.0 * blur(level + 1, self.spacing) / game.total;
                if level > 0 && gain < MIN_GAIN {
                    break;
                }
                price_so_far += prices[i];
                offers.push((price_so_far / gain, i, level));
            }
        }
        offers.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut depths = vec![0; nodes.len()];
        let mut steps_left = steps_allowed(game.voters, effort);
        // A level's dearest node needs every angle that its other nodes do.
        let mut dearest = vec![0.0f64; prices.len()];
        for (_, node, level) in offers {
            let price = prices[level][node];
            let steps = price + ANGLE_STEPS * (price - dearest[level]).max(0.0);
            if depths[node] == level && steps <= steps_left {
                depths[node] += 1;
                steps_left -= steps;
                dearest[level] = dearest[level].max(price);
            }
        }
        depths
    }
}

/// How far the noise reaches at a node with so many levels.
fn blur(levels: usize, spacing: f64) -> f64 {
    DEVIATIONS * noise_for(frequencies_in(levels), spacing)
}

/// Whether the transform may matter, at this node and a frequency with this damping.
pub(super) fn is_live(node: &Node, damping: f64) -> bool {
    node.variance * damping < DAMPED
}

/// The steps that a level would take at each node.
fn prices(level: &[Band], game: &Scaled, nodes: &[Node]) -> Vec<f64> {
    // Each frequency is charged to the last node at which it is live, and then to all before it.
    let mut prices = vec![0.0; nodes.len()];
    for band in level {
        let steps_for = |class: &Class| f64::from(1 + 2 * class.voters.ilog2());
        let steps = DUST_STEPS + game.classes[band.dust..].iter().map(steps_for).sum::<f64>();
        for &damping in &band.dampings {
            let live = nodes.partition_point(|node| is_live(node, damping));
            if live > 0 {
                prices[live - 1] += steps;
            }
        }
    }
    for node in (1..nodes.len()).rev() {
        prices[node - 1] += prices[node];
    }
    prices
}

/// The bands of so many levels, ascending, with no dampings yet.
fn bands(classes: &[Class], levels: usize, spacing: f64) -> Vec<Band> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for level in 0..levels {
        let whole = frequencies_in(level)..frequencies_in(level + 1);
        let length = whole.len() / BANDS;
        ranges.extend(whole.step_by(length).map(|start| start..start + length));
    }

    // The lower the band, the more classes are dust.
    let mut bands = Vec::new();
    let mut dust = 0;
    let mut power_sums = [0.0; TERMS];
    for range in ranges.into_iter().rev() {
        let heaviest_dust = 2.0 * DUST / (range.end as f64 * spacing);
        for class in classes[dust..].iter().take_while(|class| class.weight <= heaviest_dust) {
            let mut term = f64::from(class.voters);
            for sum in &mut power_sums {
                *sum += term;
                term *= class.weight;
            }
            dust += 1;
        }
        let frequencies = range.map(|i| (i as f64 + 0.5) * spacing).collect();
        bands.push(Band { frequencies, dampings: Vec::new(), dust, power_sums });
    }
    bands.reverse();
    bands
}

/// A class's angle `t w / 2`, as the frequency moves on.
struct Rotor {
    voters: f64,
    angle: Complex,
    step: Complex,
}

impl Band {
    /// Adds up the damping of the dust, and then of the heaviest classes until there is `enough`.
    fn damp(
        &mut self,
        classes: &[Class],
        spacing: f64,
        enough: f64,
        workers: &Workers,
    ) -> Result<()> {
        const CLASSES_AT_ONCE: usize = 64;

        // For dust, `sin^2 y` is at least `0.99 y^2`. The voter left out had at most 1.
        let of_dust = |t: &f64| 0.99 * self.power_sums[2] * t * t / 4.0 - 1.0;
        self.dampings = self.frequencies.iter().map(of_dust).collect();

        let max_classes = (MAX_SINES / (BANDS * self.frequencies.len())).min(MAX_DAMPING_CLASSES);
        let first = self.dust.max(classes.len().saturating_sub(max_classes));
        for some in classes[first..].rchunks(CLASSES_AT_ONCE) {
            workers.check()?;
            if self.dampings.iter().all(|&damping| damping >= enough) {
                break;
            }
            let rotor = |class: &Class| Rotor {
                voters: f64::from(class.voters),
                angle: Complex::cis(self.frequencies[0] * class.weight / 2.0),
                step: Complex::cis(spacing * class.weight / 2.0),
            };
            let mut rotors: Vec<_> = some.iter().map(rotor).collect();
            for damping in &mut self.dampings {
                for rotor in &mut rotors {
                    *damping += rotor.voters * rotor.angle.im * rotor.angle.im;
                    rotor.angle *= rotor.step;
                }
            }
        }
        Ok(())
    }
}
