//! What Holler, Deegan-Packel and Johnston share: coalitions hand out points to their members,
//! and a voter's index is its share of all the points.

use crate::budget::Workers;
use crate::error::Result;
use crate::power::engine::lattice::Lattice;
use crate::power::engine::walk::{Rows, Walk};
use crate::power::report::Voter;
use crate::power::request::Request;

/// Each voter's points.
type Points = Vec<f64>;

/// One such index, and how each engine works out its points.
pub(super) struct PointIndex {
    pub is_wanted: fn(&Request) -> bool,
    /// Where the index goes in the report.
    pub field: fn(&mut Voter) -> &mut Option<f64>,
    /// The rows that `from_table` needs, for its price.
    pub rows: Rows,
    pub from_lattice: fn(&Lattice, &Workers) -> Result<Points>,
    /// Takes a quota, and weights that descend.
    pub from_table: fn(u128, &[u128], &Workers) -> Result<Points>,
}

/// Each member's part of one point.
pub(super) fn split(members: usize) -> f64 {
    1.0 / members.max(1) as f64
}

/// Adds up the points, where `tally[class][voter]` coalitions each give the voter `worth(class)`.
pub(super) fn by_class(tally: &[Vec<u64>], worth: fn(usize) -> f64) -> Points {
    let points = |voter: usize| {
        tally.iter().enumerate().map(|(class, counts)| counts[voter] as f64 * worth(class)).sum()
    };
    (0..tally[0].len()).map(points).collect()
}

/// For each size and voter: the minimal winning coalitions of that size that hold the voter.
pub(super) fn minimal_by_size(lattice: &Lattice, workers: &Workers) -> Result<Vec<Vec<u64>>> {
    lattice.tally(workers, |word| {
        let minimal = word.minimal();
        word.sizes().map(move |(size, members)| (size, members & minimal))
    })
}

/// The points where each minimal winning coalition gives each member `worth(size)`.
///
/// The weights descend, so a coalition is minimal if its last member brings it to the quota.
pub(super) fn minimal_points(
    quota: u128,
    weights: &[u128],
    rows: Rows,
    worth: fn(usize) -> f64,
    workers: &Workers,
) -> Result<Points> {
    Walk::new(weights.iter().copied(), quota, rows).points(workers, |passed, ahead| {
        if passed == weights.len() {
            for (size, row) in ahead.iter_mut().enumerate() {
                row[quota as usize..].fill(worth(size));
            }
        }
    })
}
