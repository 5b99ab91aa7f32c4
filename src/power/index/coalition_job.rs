//! All that needs a look at coalitions and not only a count of swings: the indices in which
//! coalitions hand out points, and the list of minimal ones.

use super::points::PointIndex;
use super::{coalitions, deegan_packel, holler, johnston};
use crate::budget::{Cost, Workers, rates};
use crate::error::Result;
use crate::power::engine::lattice::{self, Lattice};
use crate::power::engine::listing::{self, Listing, Membership, Query};
use crate::power::engine::walk;
use crate::power::model::{Form, Game, Threshold, TrimmedGame};
use crate::power::report::{Report, Voter};
use crate::power::request::{CoalitionQuery, Request};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CoalitionEngine {
    /// Any rules and rivals, and few voters.
    Lattice,
    /// One rule with a modest quota.
    Table,
}

pub(crate) struct CoalitionJob {
    indices: Vec<&'static PointIndex>,
    query: Option<Query>,
    trimmed: TrimmedGame,
}

impl CoalitionJob {
    /// Nothing if there is no query, and the request asks for none of these indices.
    pub fn new(
        request: &Request,
        query: Option<&CoalitionQuery>,
        game: &Game,
    ) -> Result<Option<Self>> {
        let all = [&holler::INDEX, &deegan_packel::INDEX, &johnston::INDEX];
        let indices: Vec<_> = all.into_iter().filter(|index| (index.is_wanted)(request)).collect();
        let query = query.map(|query| coalitions::query(query, game)).transpose()?;
        if indices.is_empty() && query.is_none() {
            return Ok(None);
        }
        Ok(Some(Self { indices, query, trimmed: TrimmedGame::new(game) }))
    }

    /// Each engine that can do the job, with its price.
    pub fn offers(&self, game: &Game) -> Vec<(CoalitionEngine, Cost)> {
        let passes = self.indices.len() + usize::from(self.query.is_some());
        let voters = self.trimmed.positions.len() as f64;
        let most = self.query.as_ref().map_or(0, |query| query.most);
        let coalitions = (most as f64).min(voters.exp2());
        let mut listed = rates::LISTED_MEMBER * (coalitions * (voters + 20.0));
        if self.query.is_some() {
            // Those who must be included are one coalition more.
            listed = listed + coalitions::further_votes_cost(game) * (coalitions + 1.0);
        }
        let reply = rates::FURTHER_VOTER * (game.voters() * passes) as f64 + listed;
        if matches!(game.form, Form::Foregone) {
            return vec![(CoalitionEngine::Table, reply)];
        }

        let mut by_lattice = lattice::cost(&self.trimmed.ways, passes);
        if most > 0 {
            // By Sperner's theorem, no more coalitions than this are minimal.
            by_lattice = by_lattice + rates::LISTING_MINIMAL * (voters.exp2() / voters.sqrt());
        }
        let mut offers = vec![(CoalitionEngine::Lattice, by_lattice + reply)];
        if let Some(rule) = &self.trimmed.smallest_rule {
            offers.push((CoalitionEngine::Table, self.table_cost(rule) + reply));
        }
        offers
    }

    fn table_cost(&self, rule: &Threshold) -> Cost {
        let end = rule.quota + rule.weights.iter().max().unwrap_or(&0);
        let mut cost = Cost::default();
        for index in &self.indices {
            cost = cost.then(walk::cost(&rule.weights, end, index.rows));
        }
        if self.query.is_some() {
            cost = cost.then(listing::table_cost(self.trimmed.rule()));
        }
        cost
    }

    pub fn add_to(
        &self,
        report: &mut Report,
        game: &Game,
        engine: CoalitionEngine,
        workers: &Workers,
    ) -> Result<()> {
        let trimmed = &self.trimmed;
        if report.voters.iter().all(|voter| voter.banzhaf.is_none()) {
            // Nobody swings, so nobody has an index.
            if let Some(query) = &self.query {
                let all_pass = report.power_to_act == 1.0;
                let listing = list_without_swings(query, all_pass);
                let list = coalitions::report(listing, query, trimmed, game, |_| all_pass);
                report.coalitions = Some(list);
            }
            return Ok(());
        }

        let lattice = match engine {
            CoalitionEngine::Lattice => {
                Some(Lattice::new(&trimmed.ways, &trimmed.rivals, workers)?)
            }
            CoalitionEngine::Table => None,
        };
        for index in &self.indices {
            self.add_index(&mut report.voters, index, lattice.as_ref(), workers)?;
        }
        if let Some(query) = &self.query {
            let listing = self.list(query, lattice.as_ref(), workers)?;
            let can_pass = |voters: &[usize]| can_pass(voters, game, lattice.as_ref());
            report.coalitions = Some(coalitions::report(listing, query, trimmed, game, can_pass));
        }
        Ok(())
    }

    fn add_index(
        &self,
        voters: &mut [Voter],
        index: &PointIndex,
        lattice: Option<&Lattice>,
        workers: &Workers,
    ) -> Result<()> {
        let points = match lattice {
            Some(lattice) => {
                (index.from_lattice)(lattice, workers)?.into_iter().enumerate().collect()
            }
            None => self.points_from_table(index, workers)?,
        };
        let all: f64 = points.iter().map(|(_, points)| points).sum();
        // The voters who were trimmed away keep this zero.
        for voter in voters.iter_mut() {
            *(index.field)(voter) = Some(0.0);
        }
        for (voter, points) in points {
            *(index.field)(&mut voters[self.trimmed.positions[voter]]) = Some(points / all);
        }
        Ok(())
    }

    /// Each voter of the trimmed game, with its points.
    fn points_from_table(
        &self,
        index: &PointIndex,
        workers: &Workers,
    ) -> Result<Vec<(usize, f64)>> {
        let rule =
            self.trimmed.smallest_rule.as_ref().expect("a table is offered only for one rule");
        let order = rule.heaviest_first();
        let weights: Vec<_> = order.iter().map(|&voter| rule.weights[voter]).collect();
        let mut points = (index.from_table)(rule.quota, &weights, workers)?;
        // Rounding must not give equal voters different indices.
        for i in 1..points.len() {
            if weights[i] == weights[i - 1] {
                points[i] = points[i - 1];
            }
        }
        Ok(order.into_iter().zip(points).collect())
    }

    fn list(&self, query: &Query, lattice: Option<&Lattice>, workers: &Workers) -> Result<Listing> {
        let Some(query) = coalitions::within(query, &self.trimmed) else {
            return Ok(Listing::default());
        };
        let rule = self.trimmed.rule();
        match lattice {
            Some(lattice) => listing::from_lattice(lattice, &rule.weights, &query, workers),
            None => listing::from_table(rule, &query, workers),
        }
    }
}

/// Whether these voters can pass a motion with no one else.
fn can_pass(voters: &[usize], game: &Game, lattice: Option<&Lattice>) -> bool {
    if game.rivals().is_empty() {
        let meets = |rule: &Threshold| rule.votes(voters) >= rule.quota;
        return game.ways.iter().any(|way| way.iter().all(meets));
    }
    // A game with rivals is not trimmed, so its voters have the same positions in the lattice.
    let lattice = lattice.expect("only the lattice takes rivals");
    lattice.wins(voters.iter().map(|voter| 1 << voter).sum())
}

/// Where every motion passes, the one minimal coalition is the empty one. Where none does, there is none.
fn list_without_swings(query: &Query, all_pass: bool) -> Listing {
    if all_pass && !query.membership.contains(&Membership::Required) {
        Listing { coalitions: vec![Vec::new(); query.most.min(1)], count: 1u8.into() }
    } else {
        Listing::default()
    }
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
            let quota = 1 + weights.iter().sum::<u128>() * percent / 100;
            let workers = Workers::for_tests();
            let lattice = Lattice::new(&Game::from_rule(quota, &weights).ways, &vec![0; weights.len()], &workers).unwrap();
            for index in [holler::INDEX, deegan_packel::INDEX, johnston::INDEX] {
                let table = (index.from_table)(quota, &weights, &workers).unwrap();
                let bits = (index.from_lattice)(&lattice, &workers).unwrap();
                prop_assert!(table.iter().zip(&bits).all(|(a, b)| (a - b).abs() <= 1e-12 * b), "{table:?} {bits:?}");
            }
        }
    }
}
