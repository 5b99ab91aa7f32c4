//! The ways to count a game, a file or folder each. They know nothing of indices or reports.

mod by_size;
mod classes;
pub(super) mod counts;
pub(super) mod cumulative;
pub(super) mod estimate;
pub(super) mod halves;
pub(super) mod lattice;
mod legendre;
pub(super) mod listing;
pub(super) mod owen;
mod quadrature;
mod quarters;
pub(super) mod walk;
mod weight_table;
pub(super) mod width;

use self::by_size::{bitsets, size_table};
use self::counts::{Counts, coalitions};
use self::lattice::Lattice;
use super::model::{Form, Game, Reduced, Sliding};
use crate::budget::{Cost, Workers};
use crate::error::Result;

/// An engine that counts swings and winning coalitions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Engine {
    Foregone,
    Table,
    Halves,
    Quarters,
    Bitsets,
    TableBySize,
    HalvesBySize,
    Lattice,
    Classes,
}

impl Engine {
    /// Each engine that takes a game of this form, with its price.
    pub fn offers(game: &Game) -> Vec<(Self, Cost)> {
        let bitsets = || (Self::Bitsets, bitsets::cost(&game.ways));
        let classes = || (Self::Classes, classes::cost(&game.ways));
        match &game.form {
            Form::Foregone => vec![(Self::Foregone, Cost::default())],
            Form::Single(game) => vec![
                (Self::Table, weight_table::cost(game)),
                (Self::Halves, halves::cost(game.weights.len())),
                (Self::Quarters, quarters::cost(game.weights.len())),
                (Self::Classes, classes::reduced_cost(game)),
            ],
            Form::Sliding(game) => vec![
                bitsets(),
                (Self::TableBySize, size_table::cost(game)),
                (Self::HalvesBySize, by_size::halves::cost(game.weights.len())),
                classes(),
            ],
            Form::Mixed => vec![bitsets(), classes()],
            Form::Rivals(_) => vec![(Self::Lattice, lattice::cost(&game.ways, 1))],
        }
    }

    /// As the log has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Foregone => "foregone",
            Self::Table => "table",
            Self::Halves => "halves",
            Self::Quarters => "quarters",
            Self::Bitsets => "bitsets",
            Self::Lattice => "lattice",
            Self::Classes => "classes",
            Self::TableBySize => "table-by-size",
            Self::HalvesBySize => "halves-by-size",
        }
    }

    /// Counts a game for which this engine is on offer.
    pub fn count(self, game: &Game, workers: &Workers) -> Result<Counts> {
        Ok(match (self, &game.form) {
            (Self::Table, Form::Single(game)) => restore(weight_table::count(game, workers)?, game),
            (Self::Halves, Form::Single(game)) => restore(halves::count(game, workers)?, game),
            (Self::Quarters, Form::Single(game)) => restore(quarters::count(game, workers)?, game),
            (Self::TableBySize, Form::Sliding(game)) => size_table::count(game, workers)?,
            (Self::HalvesBySize, Form::Sliding(game)) => by_size::halves::count(game, workers)?,
            (Self::Classes, Form::Single(game)) => {
                restore(classes::count(&classes::ways_of(game), workers)?, game)
            }
            (Self::Classes, _) => classes::count(&game.ways, workers)?,
            (Self::Bitsets, _) => bitsets::count(&game.ways, workers)?,
            (Self::Lattice, _) => {
                Lattice::new(&game.ways, game.rivals(), workers)?.count(workers)?
            }
            (Self::Foregone, Form::Foregone) => Counts {
                swings: vec![Default::default(); game.voters()],
                winning: coalitions(game.voters()) * u8::from(game.rule().quota == 0),
                orders: Some(vec![0.0; game.voters()]),
            },
            _ => unreachable!("{self:?} was not on offer"),
        })
    }
}

/// Turns a reduced game's counts into the original's, where each voter dropped doubles them.
fn restore(Counts { swings, winning, .. }: Counts, game: &Reduced) -> Counts {
    let voters = game.weights.len();
    let dropped = game.original_voters - voters;
    let winning = if game.mirrored { coalitions(voters) - winning } else { winning };
    let swings = game.restore_order(swings.into_iter().map(|swings| swings << dropped));
    Counts { swings, winning: winning << dropped, orders: None }
}

/// An engine that finds, under one rule, the share of voting orders that each voter decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum OrderEngine {
    Quadrature,
    HalvesBySize,
    Classes,
}

impl OrderEngine {
    pub fn offers(game: &Reduced) -> [(Self, Cost); 3] {
        let by_size = by_size::halves::cost(game.weights.len());
        [
            (Self::Quadrature, quadrature::cost(game)),
            (Self::HalvesBySize, by_size),
            (Self::Classes, classes::reduced_cost(game)),
        ]
    }

    /// The share of each voter of the original game.
    pub fn count(self, game: &Reduced, workers: &Workers) -> Result<Vec<f64>> {
        let shares = match self {
            Self::Quadrature => quadrature::integrate(game, workers)?,
            Self::Classes => {
                classes::count(&classes::ways_of(game), workers)?.orders.expect("it counts orders")
            }
            Self::HalvesBySize => {
                let quotas = vec![game.quota; game.weights.len() + 1];
                let sliding = Sliding { weights: game.weights.clone(), quotas };
                by_size::halves::count(&sliding, workers)?.orders.expect("it counts by size")
            }
        };
        Ok(game.restore_order(shares))
    }
}

#[cfg(test)]
mod tests;
