//! All that needs a look at coalitions and not only a count of swings: the indices in which
//! coalitions hand out points, and the list of minimal ones.

use super::{coalitions, deegan_packel, holler, johnston};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::lattice::{self, Lattice};
use crate::power::engine::listing::{self, Listing, Query};
use crate::power::engine::walk::{self, Walk};
use crate::power::model::{Core, Form, Game};
use crate::power::report::{Report, Voter};
use crate::power::request::Request;

type Points = Result<Vec<f64>>;

pub(super) struct PointIndex {
    pub is_wanted: fn(&Request) -> bool,
    pub field: fn(&mut Voter) -> &mut Option<f64>,
    /// Whether its table needs a row for each size.
    pub by_size: bool,
    pub from_lattice: fn(&Lattice, &Workers) -> Points,
    /// Takes a quota, and weights that descend.
    pub from_table: fn(u128, &[u128], &Workers) -> Points,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Lattice,
    Table,
}

pub(crate) struct Further {
    indices: Vec<&'static PointIndex>,
    query: Option<Query>,
    core: Core,
}

impl Further {
    /// Nothing if the request asks for none of this. `with_list` is whether its query is about this game.
    pub fn new(request: &Request, game: &Game, with_list: bool) -> Result<Option<Self>> {
        let all = [&holler::INDEX, &deegan_packel::INDEX, &johnston::INDEX];
        let indices: Vec<_> = all.into_iter().filter(|index| (index.is_wanted)(request)).collect();
        let query = if with_list { coalitions::query(request, game)? } else { None };
        Ok((query.is_some() || !indices.is_empty()).then(|| Self {
            indices,
            query,
            core: Core::new(game),
        }))
    }

    pub fn offers(&self, game: &Game) -> Vec<(Source, Cost)> {
        let (core, passes) = (&self.core, self.indices.len() + usize::from(self.query.is_some()));
        let (voters, most) =
            (core.positions.len() as f64, self.query.as_ref().map_or(0, |query| query.most));
        let listed = rates::LISTED_MEMBER * ((most as f64).min(voters.exp2()) * (voters + 20.0));
        let reply = rates::FURTHER_VOTER * (game.voters() * passes) as f64 + listed;
        if matches!(game.form, Form::Foregone) {
            return vec![(Source::Table, reply)];
        }
        let sorting =
            rates::LISTING_MINIMAL * if most > 0 { voters.exp2() / voters.sqrt() } else { 0.0 };
        let mut offers =
            vec![(Source::Lattice, lattice::cost(&core.ways, passes) + sorting + reply)];
        offers.extend(core.least.as_ref().map(|rule| {
            let end = rule.quota + rule.weights.iter().max().unwrap_or(&0);
            let walks =
                self.indices.iter().map(|index| walk::cost(&rule.weights, end, index.by_size));
            let listing = self.query.iter().map(|_| listing::table_cost(core.rule()));
            (Source::Table, walks.chain(listing).fold(Cost::default(), Cost::then) + reply)
        }));
        offers
    }

    pub fn add_to(
        &self,
        report: &mut Report,
        game: &Game,
        source: Source,
        workers: &Workers,
    ) -> Result<()> {
        let core = &self.core;
        let has_swings = report.voters.iter().any(|voter| voter.banzhaf.is_some());
        let lattice = (source == Source::Lattice && has_swings)
            .then(|| Lattice::new(&core.ways, &core.rivals, workers))
            .transpose()?;
        for index in self.indices.iter().filter(|_| has_swings) {
            let (order, points) = match (&lattice, &core.least) {
                (Some(lattice), _) => {
                    ((0..lattice.voters).collect(), (index.from_lattice)(lattice, workers)?)
                }
                (None, rule) => {
                    let rule = rule.as_ref().expect("a table is offered only for one rule");
                    let order = rule.heaviest_first();
                    let weights: Vec<_> = order.iter().map(|&voter| rule.weights[voter]).collect();
                    let mut points = (index.from_table)(rule.quota, &weights, workers)?;
                    // Rounding must not part equal voters.
                    (1..points.len())
                        .filter(|&i| weights[i] == weights[i - 1])
                        .for_each(|i| points[i] = points[i - 1]);
                    (order, points)
                }
            };
            let all: f64 = points.iter().sum();
            report.voters.iter_mut().for_each(|voter| *(index.field)(voter) = Some(0.0));
            for (voter, points) in order.into_iter().zip(points) {
                *(index.field)(&mut report.voters[core.positions[voter]]) = Some(points / all);
            }
        }
        let Some(query) = &self.query else { return Ok(()) };
        let listing = match (coalitions::within(query, core).filter(|_| has_swings), &lattice) {
            (Some(query), Some(lattice)) => {
                listing::from_lattice(lattice, &core.rule().weights, &query, workers)?
            }
            (Some(query), None) => listing::from_table(core.rule(), &query, workers)?,
            // Where every motion passes, it needs nobody.
            _ if !has_swings
                && report.power_to_act == 1.0
                && !query.is_required.contains(&true) =>
            {
                Listing { coalitions: vec![Vec::new(); query.most.min(1)], count: 1u8.into() }
            }
            _ => Listing::default(),
        };
        report.coalitions = Some(coalitions::report(listing, core, game));
        Ok(())
    }
}

/// One point, split among so many.
pub(super) fn split(members: usize) -> f64 {
    1.0 / members.max(1) as f64
}

/// Each voter's points, from its coalitions in each class and what one of them is worth.
pub(super) fn by_class(tally: &[Vec<u64>], worth: fn(usize) -> f64) -> Vec<f64> {
    let points = |voter: usize| {
        tally.iter().enumerate().map(|(class, counts)| counts[voter] as f64 * worth(class)).sum()
    };
    (0..tally[0].len()).map(points).collect()
}

pub(super) fn minimal_by_size(lattice: &Lattice, workers: &Workers) -> Result<Vec<Vec<u64>>> {
    lattice.tally(workers, |word| {
        let minimal = word.minimal();
        word.sizes().map(move |(size, members)| (size, members & minimal))
    })
}

/// From the heaviest down, a coalition is minimal if its last member brings it to the quota.
pub(super) fn minimal_points(
    quota: u128,
    weights: &[u128],
    by_size: bool,
    worth: fn(usize) -> f64,
    workers: &Workers,
) -> Points {
    Walk::new(weights.iter().copied(), quota, by_size).points(workers, |passed, ahead| {
        for (size, row) in ahead.iter_mut().enumerate().filter(|_| passed == weights.len()) {
            row[quota as usize..].fill(worth(size));
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::oracle::seeded(40))]

        #[test]
        fn the_table_and_the_lattice_give_the_same_points(mut weights in proptest::collection::vec(1..12u128, 1..21), percent in 0..100u128) {
            weights.sort_by(|a, b| b.cmp(a));
            let (quota, workers) = (1 + weights.iter().sum::<u128>() * percent / 100, Workers::for_tests());
            let lattice = Lattice::new(&Game::from_rule(quota, &weights).ways, &vec![0; weights.len()], &workers).unwrap();
            for index in [holler::INDEX, deegan_packel::INDEX, johnston::INDEX] {
                let (table, bits) = ((index.from_table)(quota, &weights, &workers).unwrap(), (index.from_lattice)(&lattice, &workers).unwrap());
                prop_assert!(table.iter().zip(&bits).all(|(a, b)| (a - b).abs() <= 1e-12 * b), "{table:?} {bits:?}");
            }
        }
    }
}
