//! Power among blocs that vote as one, and within each of them.

use std::collections::HashMap;

use super::count::Count;
use super::engine::Engine;
use super::engine::counts::{coalitions, ratio};
use super::engine::owen::OwenEngine;
use super::model::{Game, MOST_WIDE_VOTERS};
use super::plan;
use super::report::{Bloc, Report};
use super::request::Request;
use crate::budget::{Cost, Limits, Workers, rates};
use crate::error::{Error, Excess, Result, one_each_or_none};

pub(super) struct Blocs {
    labels: Vec<String>,
    members: Vec<Vec<usize>>,
    among: Count,
    /// For each bloc of several members.
    within: Vec<(usize, Engine, Option<OwenEngine>)>,
    pub cost: Cost,
}

impl Blocs {
    pub fn new(request: &Request, game: &Game, limits: &Limits) -> Result<Option<Self>> {
        one_each_or_none("blocs", request.blocs.len(), game.entries)?;
        let voters = game.voters();
        if request.blocs.is_empty() {
            return Ok(None);
        } else if !request.headcounts.is_empty() {
            return Err(Error::invalid(
                "headcounts",
                "cannot go with blocs; give each member a row",
            ));
        } else if !request.rivals.is_empty() {
            return Err(Error::invalid("blocs", "cannot go with rivals"));
        } else if voters > MOST_WIDE_VOTERS {
            let problem = format!(
                "{voters} voters, and blocs are limited to {MOST_WIDE_VOTERS}; send each bloc as one voter"
            );
            return Err(Error::TooCostly {
                problem,
                excess: Excess::new("voters", MOST_WIDE_VOTERS as u64, voters as u64),
            });
        }
        let (mut places, mut labels, mut members) =
            (HashMap::new(), Vec::new(), Vec::<Vec<_>>::new());
        for (voter, label) in request.blocs.iter().enumerate() {
            let place = if label.is_empty() {
                labels.len()
            } else {
                *places.entry(label).or_insert(labels.len())
            };
            if place == labels.len() {
                labels.push(label.clone());
                members.push(Vec::new());
            }
            members[place].push(voter);
        }
        let (among, cost) =
            Count::new(game.grouped(members.iter().map(Vec::as_slice)), request, None, limits)?;
        let text = (rates::REPLY_BYTE + rates::SHARED_BYTE)
            * labels.iter().map(String::len).sum::<usize>() as f64;
        let mut blocs = Self { labels, members, among, within: Vec::new(), cost };
        for (bloc, members) in
            blocs.members.iter().enumerate().filter(|(_, members)| members.len() > 1)
        {
            let (engine, owen, cost) = plan::within_bloc(
                &opened(&blocs.members, bloc, game),
                members.len(),
                request,
                limits,
            );
            blocs.within.push((bloc, engine, owen));
            blocs.cost = blocs.cost.then(cost);
            if !limits.allow(&blocs.cost) {
                break;
            }
        }
        blocs.cost = blocs.cost + text + rates::FURTHER_VOTER * (4 * voters) as f64;
        Ok(Some(blocs))
    }

    pub fn add_to(&self, report: &mut Report, game: &Game, workers: &Workers) -> Result<()> {
        let among = self.among.report(workers)?.voters;
        for ((label, members), power) in self.labels.iter().zip(&self.members).zip(among) {
            let first = &mut report.voters[members[0]];
            (first.banzhaf_owen, first.owen) = (Some(power.penrose), power.shapley_shubik);
            let voters = members.iter().map(|&voter| voter as u32).collect();
            report.blocs.push(Bloc { label: label.clone(), voters, power });
        }
        for &(bloc, engine, owen) in &self.within {
            let (game, members) = (opened(&self.members, bloc, game), &self.members[bloc]);
            let swings = engine.count(&game, workers)?.swings.split_off(self.members.len() - 1);
            let owen =
                owen.map(|engine| engine.count(&game, members.len(), workers)).transpose()?;
            for (place, (&voter, swings)) in members.iter().zip(&swings).enumerate() {
                let voter = &mut report.voters[voter];
                voter.banzhaf_owen = ratio(swings, &coalitions(game.voters() - 1));
                // The swings are exact, so they overrule any rounding.
                voter.owen = owen
                    .as_ref()
                    .map(|owen| if swings.bits() == 0 { 0.0 } else { owen[place].clamp(0.0, 1.0) });
            }
        }
        Ok(())
    }
}

/// The game of the other blocs, and after them this one's members.
fn opened(blocs: &[Vec<usize>], bloc: usize, game: &Game) -> Game {
    let others = blocs[..bloc].iter().chain(&blocs[bloc + 1..]).map(Vec::as_slice);
    game.grouped(others.chain(blocs[bloc].chunks(1)))
}
