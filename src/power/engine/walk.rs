//! Adds up, for every voter at once, the points of the coalitions that hold it.
//!
//! A coalition is a path through the voters, whose state is its size and weight so far. One table
//! counts the paths that lead to each state, exactly, so a voter can be taken out of it again. The
//! other has the points that lie ahead of each state, and is only ever added to.
//!
//! Time is O(n * sizes * weights), and memory O(sizes * weights).

use super::width::{self, Count, with_count};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::model::MAX_WIDE_VOTERS;

/// The rows of a walk's tables.
#[derive(Clone, Copy)]
pub(crate) enum Rows {
    /// One for all coalitions, where their points do not depend on their size.
    One,
    /// One for each size of coalition.
    BySize,
}

impl Rows {
    /// How many rows further a path is once a voter has joined it.
    fn step(self) -> usize {
        match self {
            Self::One => 0,
            Self::BySize => 1,
        }
    }
}

pub(crate) struct Walk {
    weights: Vec<usize>,
    /// A path ends once it weighs this much.
    end: usize,
    rows: Rows,
}

/// `end` is the weight at which a path ends.
pub(crate) fn cost(weights: &[u128], end: u128, rows: Rows) -> Cost {
    if weights.len() > MAX_WIDE_VOTERS {
        return Cost::HOPELESS;
    }
    let voters = weights.len();
    let heaviest = weights.iter().max().map_or(0.0, |&weight| weight as f64);
    let cells = (end as f64 + heaviest) * (rows.step() * voters + 1) as f64;
    let step = rates::WALK_CELL + width::addition(voters) * 4.0;
    let held = (rates::SHARED_BYTE + rates::FRESH_BYTE) * (8.0 + width::bytes(voters));
    (step * voters as f64 + held) * cells + rates::WALK_START
}

impl Walk {
    pub fn new(weights: impl IntoIterator<Item = u128>, end: u128, rows: Rows) -> Self {
        Self {
            weights: weights.into_iter().map(|weight| weight as usize).collect(),
            end: end as usize,
            rows,
        }
    }

    /// Each voter's points. For each number of voters passed, from all down to one, `award` is to
    /// add the points for being in each state just there; it is given a row for each size.
    pub fn points(
        &self,
        workers: &Workers,
        award: impl FnMut(usize, &mut [Vec<f64>]),
    ) -> Result<Vec<f64>> {
        with_count!(self.weights.len(), N => self.points_in::<N>(workers, award))
    }

    fn points_in<N: Count>(
        &self,
        workers: &Workers,
        mut award: impl FnMut(usize, &mut [Vec<f64>]),
    ) -> Result<Vec<f64>> {
        let voters = self.weights.len();
        let end = self.end;
        let grown = self.rows.step();

        // Forward: count the paths through all the voters.
        let mut behind = vec![vec![N::ZERO; end]; grown * voters + 1];
        let mut ahead =
            vec![vec![0.0; end + self.weights.iter().max().unwrap_or(&0)]; behind.len()];
        behind[0][0] = N::ONE;
        for (voter, &weight) in self.weights.iter().enumerate() {
            for size in (0..=grown * voter).rev() {
                workers.check()?;
                for sum in (weight..end).rev() {
                    behind[size + grown][sum] =
                        behind[size + grown][sum] + behind[size][sum - weight];
                }
            }
        }
        // Backward: take each voter out again. Its points are the paths that lead up to it, times
        // what lies ahead of them once it has joined.
        let mut points = vec![0.0; voters];
        for (voter, &weight) in self.weights.iter().enumerate().rev() {
            award(voter + 1, &mut ahead);
            for size in 0..=grown * voter {
                workers.check()?;
                for sum in weight..end {
                    behind[size + grown][sum] =
                        behind[size + grown][sum] - behind[size][sum - weight];
                }
                let mut row = 0.0;
                for (sum, paths) in behind[size].iter().enumerate() {
                    let joined = ahead[size + grown][sum + weight];
                    row += paths.to_float() * joined;
                    ahead[size][sum] += joined;
                }
                points[voter] += row;
            }
        }
        Ok(points)
    }
}
