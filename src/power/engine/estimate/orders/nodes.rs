//! Turns the integral over the chance of a yes into a sum, with a bound on the difference.
//!
//! A voter's chance to decide is a polynomial of degree below `n`, whose Bernstein coefficients
//! are chances too. Its Chebyshev coefficient of degree `k` is then at most `2 exp(-k^2 / 2n)`, so
//! a few times the square root of `n` Gauss-Legendre nodes are enough.

use super::Scaled;
use super::series::Series;
use super::tails::Tails;
use crate::budget::Workers;
use crate::error::Result;
use crate::power::engine::legendre;

/// A node is left out where no voter decides with a greater chance than this.
const UNLIKELY: f64 = 1e-10;

/// One chance `p` of a yes. A vote counts here as 1 for yes and -1 for no.
pub(super) struct Node {
    /// Its weight in the sum.
    pub weight: f64,
    /// The mean of a vote, `2p - 1`, which is never zero.
    pub mean: f64,
    /// The variance of a vote, `4p(1 - p)`.
    pub variance: f64,
    /// The most that this node can add to any voter's index.
    pub most: f64,
    pub series: Series,
}

pub(super) struct Quadrature {
    /// By ascending variance.
    pub nodes: Vec<Node>,
    /// The most by which the sum over all nodes differs from the integral.
    pub error: f64,
    /// The most that the nodes left out would add.
    pub left_out: f64,
    /// At every node, the vote is all but surely this near the threshold, with or without any one
    /// voter's weight.
    pub reach: f64,
}

impl Quadrature {
    pub fn new(game: &Scaled, workers: &Workers) -> Result<Self> {
        let tails = Tails::new(&game.classes, workers)?;
        let heaviest = game.classes.last().map_or(0.0, |class| class.weight);
        let count = count(game.voters);

        let mut nodes = Vec::new();
        let mut left_out = 0.0;
        let mut reach = heaviest;
        for (mean, double_weight) in legendre::nodes(count) {
            let yes = f64::midpoint(1.0, mean);
            let weight = double_weight / 2.0;
            // A voter decides only where the whole vote is within its weight of the threshold.
            let chance = tails.chance_between(1.0 - heaviest, 1.0 + heaviest, yes);
            let most = weight * chance;
            if chance < UNLIKELY {
                left_out += most;
                continue;
            }
            let (least, greatest) = tails.likely_range(yes);
            let below = 1.0 - (least - heaviest).max(0.0);
            let above = (greatest + heaviest).min(game.total) - 1.0;
            reach = reach.max(below).max(above);

            let variance = (1.0 - mean) * (1.0 + mean);
            nodes.push(Node { weight, mean, variance, most, series: Series::new(mean, variance) });
        }
        nodes.sort_by(|a, b| a.variance.total_cmp(&b.variance));
        Ok(Self { nodes, error: error(game.voters, count), left_out, reach })
    }
}

/// How many nodes the rule has. An even number has none at one half, where a factor can be zero.
pub(super) fn count(voters: usize) -> usize {
    let enough = (3.5 * (voters as f64).sqrt()).ceil() as usize;
    enough.min(voters.div_ceil(2)).next_multiple_of(2)
}

/// The rule is exact below the degree `2 * nodes`, and errs by at most twice each later coefficient.
fn error(voters: usize, nodes: usize) -> f64 {
    if 2 * nodes >= voters {
        return 0.0;
    }
    let n = voters as f64;
    let degree = 2.0 * nodes as f64;
    4.0 * (-degree * degree / (2.0 * n)).exp() * (1.0 + n / degree)
}
