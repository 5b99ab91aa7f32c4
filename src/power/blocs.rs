//! Power among blocs that vote as one, and within each of them.

use indexmap::IndexMap;
use num_bigint::BigUint;

use super::engine::counts::{coalitions, ratio};
use super::game_job::GameJob;
use super::model::{Game, MAX_WIDE_VOTERS};
use super::plan::{self, BlocRecipe, Scope};
use super::report::{Bloc, Report};
use super::request::Request;
use crate::budget::{Cost, Limits, Workers, rates};
use crate::error::{Error, Result, one_each_or_none};

/// A request's blocs, checked and priced.
pub(super) struct BlocJob {
    /// In order of first member.
    blocs: Vec<Membership>,
    /// The game in which each bloc is one voter.
    among: GameJob,
    /// The place in `blocs` of each that has several members, and the engines that count within it.
    within: Vec<(usize, BlocRecipe)>,
    pub cost: Cost,
}

struct Membership {
    /// Empty for a voter by itself.
    label: String,
    voters: Vec<usize>,
}

impl BlocJob {
    /// Nothing if the request has no blocs.
    pub fn new(request: &Request, game: &Game, limits: &Limits) -> Result<Option<Self>> {
        one_each_or_none("blocs", request.blocs.len(), game.entries)?;
        if request.blocs.is_empty() {
            return Ok(None);
        }
        let voters = game.voters();
        if voters > MAX_WIDE_VOTERS {
            let problem = format!(
                "{voters} voters, and blocs are limited to {MAX_WIDE_VOTERS}; send each bloc as one voter"
            );
            return Err(Error::too_many_voters(problem, MAX_WIDE_VOTERS, voters));
        }

        let blocs = group_by_label(&request.blocs);
        let game_of_blocs = game.grouped(blocs.iter().map(|bloc| &bloc.voters[..]));
        let (among, mut cost) = GameJob::new(game_of_blocs, request, Scope::AmongBlocs, limits)?;

        let mut within = Vec::new();
        for (place, bloc) in blocs.iter().enumerate().filter(|(_, bloc)| bloc.voters.len() > 1) {
            let inner_game = game_within(&blocs, place, game);
            let (recipe, counting) =
                plan::within_bloc(&inner_game, bloc.voters.len(), request, limits);
            within.push((place, recipe));
            cost = cost.then(counting);
            // The job will be refused, so the other blocs need no price.
            if !limits.allow(&cost) {
                break;
            }
        }

        let label_bytes: usize = blocs.iter().map(|bloc| bloc.label.len()).sum();
        let labels = (rates::REPLY_BYTE + rates::SHARED_BYTE) * label_bytes as f64;
        let cost = cost + labels + rates::FURTHER_VOTER * (4 * voters) as f64;
        Ok(Some(Self { blocs, among, within, cost }))
    }

    pub fn add_to(&self, report: &mut Report, game: &Game, workers: &Workers) -> Result<()> {
        for (bloc, power) in self.blocs.iter().zip(self.among.report(workers)?.voters) {
            // A voter by itself has its bloc's power. Larger blocs are counted below.
            let first = &mut report.voters[bloc.voters[0]];
            first.banzhaf_owen = Some(power.penrose);
            first.owen = power.shapley_shubik;

            let voters = bloc.voters.iter().map(|&voter| voter as u32).collect();
            report.blocs.push(Bloc { label: bloc.label.clone(), voters, power });
        }
        for &(place, recipe) in &self.within {
            self.add_members(report, place, recipe, game, workers)?;
        }
        Ok(())
    }

    /// Works out the power of each member of the bloc at `place`.
    fn add_members(
        &self,
        report: &mut Report,
        place: usize,
        recipe: BlocRecipe,
        game: &Game,
        workers: &Workers,
    ) -> Result<()> {
        let members = &self.blocs[place].voters;
        let game = game_within(&self.blocs, place, game);
        let other_blocs = self.blocs.len() - 1;
        let swings = recipe.swings.count(&game, workers)?.swings.split_off(other_blocs);
        let others_votes = coalitions(game.voters() - 1);
        for (&voter, swings) in members.iter().zip(&swings) {
            report.voters[voter].banzhaf_owen = ratio(swings, &others_votes);
        }

        let Some(engine) = recipe.owen else { return Ok(()) };
        let indices = engine.count(&game, members.len(), workers)?;
        for ((&voter, swings), index) in members.iter().zip(&swings).zip(indices) {
            // The swings are exact, so they overrule any rounding.
            let index = if *swings == BigUint::ZERO { 0.0 } else { index.clamp(0.0, 1.0) };
            report.voters[voter].owen = Some(index);
        }
        Ok(())
    }
}

fn group_by_label(labels: &[String]) -> Vec<Membership> {
    let mut blocs = IndexMap::new();
    for (voter, label) in labels.iter().enumerate() {
        // Voters without a label stay apart, so their key holds their position too.
        let key = (label, label.is_empty().then_some(voter));
        let empty = || Membership { label: label.clone(), voters: Vec::new() };
        blocs.entry(key).or_insert_with(empty).voters.push(voter);
    }
    blocs.into_values().collect()
}

/// The game whose voters are the other blocs, and after them the members of the one at `place`.
fn game_within(blocs: &[Membership], place: usize, game: &Game) -> Game {
    let others = blocs[..place].iter().chain(&blocs[place + 1..]).map(|bloc| &bloc.voters[..]);
    game.grouped(others.chain(blocs[place].voters.chunks(1)))
}
