//! Shapley-Shubik for many voters and a modest total, as an integral.
//!
//! A voter's index is the integral, over `p` from 0 to 1, of its chance to decide when each other
//! voter says yes with probability `p` (Owen). That is a polynomial of degree below `n`, so
//! Gauss-Legendre with `n / 2` nodes is exact up to rounding. The node `1 - p` is the node `p`
//! with yes and no exchanged, so the two share one table.
//!
//! Time is O(n^2 * total) at most, and memory is eight bytes times the quota on each thread.

use super::cumulative::{TableShape, combine};
use super::legendre;
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::machine::{Buffer, vectorised};
use crate::power::model::Reduced;

/// More voters than any table of this kind could serve, refused before their nodes are made.
const MAX_VOTERS: usize = 20_000;

pub(crate) fn cost(game: &Reduced) -> Cost {
    if game.weights.len() > MAX_VOTERS {
        return Cost::HOPELESS;
    }
    let voters = game.weights.len() as f64;
    let add = |total: &mut f64, &weight: &u128| {
        *total += weight as f64;
        Some(*total)
    };
    let totals: Vec<f64> = game.weights.iter().scan(0.0, add).collect();
    let table = |quota: u128| TableShape {
        len: quota as f64,
        entry_bytes: 8.0,
        addition: rates::NARROW_ADDITION * 10.0,
    };
    let passes = quotas(game).map(table).map(|table| {
        let updates = totals.iter().map(|total| total.min(table.len)).sum::<f64>() + table.len;
        // A stride here waits for a product as well as a sum, and there may be two quotas.
        let reading: Cost = game.classes().map(|(weight, _)| table.reading(weight as f64)).sum();
        table.updates(updates) + reading * 2.5 + rates::QUADRATURE_VOTER * voters
    });
    // A node's table reaches the blocking weight if that matters there, and else the quota.
    let mut filling = Cost::default();
    let mut longest = 0;
    for node in nodes(game) {
        let which = usize::from(node.quotas[1].is_some());
        filling = filling + passes[which];
        longest = longest.max(which);
    }
    // Making the nodes costs about as much as the voters do at eight of them.
    filling + table(quotas(game)[longest]).holding() + rates::QUADRATURE_VOTER * (8.0 * voters)
}

/// The index of each voter.
pub(crate) fn integrate(game: &Reduced, workers: &Workers) -> Result<Vec<f64>> {
    let nodes = nodes(game);
    let longest = nodes.iter().map(Node::table_length).max().unwrap_or(0);
    let terms = workers.map_with(
        &nodes,
        || Buffer::<f64>::zeroed(longest),
        |table, node| {
            let table = &mut table[..node.table_length()];
            fill(table, &game.weights, node.yes, workers)?;
            let mut terms = Vec::new();
            for (weight, _) in game.classes() {
                workers.check()?;
                let chance =
                    |&quota: &u128| deciding(&table[..quota as usize], weight as usize, node.yes);
                terms.push(node.weight * node.quotas.iter().flatten().map(chance).sum::<f64>());
            }
            Ok(terms)
        },
    )?;
    // Rounding may leave a dummy a hair below zero.
    let index = |class: usize| terms.iter().map(|terms| terms[class]).sum::<f64>().clamp(0.0, 1.0);
    Ok(game.for_each_voter((0..game.classes().count()).map(index)))
}

/// The quota, and the weight that blocks it, which is no smaller.
fn quotas(game: &Reduced) -> [u128; 2] {
    [game.quota, game.total() - game.quota + 1]
}

/// A pair of nodes: `yes`, which is below one half, and `1 - yes`.
struct Node {
    yes: f64,
    weight: f64,
    /// Each of [`quotas`], where it is near enough to the likely vote to matter.
    quotas: [Option<u128>; 2],
}

impl Node {
    fn table_length(&self) -> usize {
        self.quotas.iter().flatten().last().map_or(0, |&quota| quota as usize)
    }
}

fn nodes(game: &Reduced) -> Vec<Node> {
    // By Hoeffding's inequality, the vote strays further from its mean with a chance below 1e-17.
    let squares: f64 = game.weights.iter().map(|&weight| (weight as f64).powi(2)).sum();
    let reach =
        (20.0 * squares).sqrt() + game.weights.last().map_or(0.0, |&weight| weight as f64) + 1.0;
    let total = game.total() as f64;
    let quotas = quotas(game);

    let rule = legendre::nodes(game.weights.len().div_ceil(2).next_multiple_of(2));
    let node = |&(x, weight): &(f64, f64)| {
        let yes = (1.0 + x) / 2.0;
        let quotas =
            quotas.map(|quota| ((quota as f64 - yes * total).abs() <= reach).then_some(quota));
        (x < 0.0 && quotas != [None; 2]).then_some(Node { yes, weight: weight / 2.0, quotas })
    };
    rule.iter().filter_map(node).collect()
}

/// Sets `table[t]` to the chance that the votes in favour weigh at most `t`.
fn fill(table: &mut [f64], weights: &[u128], yes: f64, workers: &Workers) -> Result<()> {
    let no = 1.0 - yes;
    vectorised(
        #[inline(always)]
        || {
            let mut known = 0;
            for &weight in weights {
                workers.check()?;
                let shift = table.len().min(weight as usize);
                let needed = table.len().min(known + shift);
                table[known..needed].fill(1.0);
                combine(&mut table[..needed], shift, |without, with| no * without + yes * with);
                for chance in &mut table[..shift] {
                    *chance *= no;
                }
                known = needed;
            }
            Ok(())
        },
    )
}

/// A voter's chance to decide, where the quota is the table's length.
///
/// Taking the voter out again multiplies errors by `yes / (1 - yes)` at each stride, so they fade.
fn deciding(table: &[f64], weight: usize, yes: f64) -> f64 {
    let mut previous = 0.0;
    let mut without = 0.0;
    let scale = 1.0 / (1.0 - yes);
    for chance in table[(table.len() - 1) % weight..].iter().step_by(weight) {
        previous = without;
        without = (chance - yes * without) * scale;
    }
    without - previous
}
