//! The fairest plans at one total.
//!
//! A short run of annealing and a scan of the nearest plans come first. After each step, a proof
//! ends the search if it has become affordable. The long run of annealing is needed only where the
//! scan has not settled on a plan.

use super::annealing::{Chain, Stage};
use super::board::{Board, Weights};
use super::counter::StepPrice;
use super::effort::Effort;
use super::forecast::Forecast;
use super::nearest::Scan;
use super::proof::Proof;
use super::shell::Part;
use super::shortlist::Shortlist;
use crate::budget::Workers;
use crate::error::Result;

/// Chains run side by side. Short ones find little, so a small budget goes to fewer.
const MIN_CHAINS: usize = 2;
const MAX_CHAINS: usize = 16;
const STEPS_PER_CHAIN: f64 = 100_000.0;

/// The scans that run side by side.
const SCAN_PARTS: u64 = 4;

/// The shares of annealing's work for its two runs.
const SHORT_RUN_SHARE: f64 = 0.02;
const LONG_RUN_SHARE: f64 = 0.98;

/// The share of scanning's work for the first scan. The second goes on from there with the rest,
/// less what the forecast took.
const FIRST_SCAN_SHARE: f64 = 0.25;

/// Without a proof, polishing the best plan takes this share of the work of the runs before it.
const POLISHING_SHARE: f64 = 0.1;

pub(super) struct Found {
    pub shortlist: Shortlist<Weights>,
    /// Whether no plan at this total is fairer than the first.
    pub is_proved: bool,
}

/// The fairest plans at the total that all of `starts` have.
pub(super) fn fairest(
    board: &Board,
    starts: &[Weights],
    effort: Effort,
    workers: &Workers,
) -> Result<Found> {
    let votes = board.tiers.total(&starts[0]);
    let mut search = TotalSearch {
        board,
        votes,
        effort,
        shortlist: Shortlist::EMPTY,
        annealed_ns: 0.0,
        workers,
    };

    search.anneal(Stage::Explore, starts, SHORT_RUN_SHARE * effort.search_ns)?;
    if search.shortlist.best().is_none() {
        return Ok(Found { shortlist: search.shortlist, is_proved: false });
    }
    let mut is_proved = search.prove()?;
    if !is_proved {
        let outcome = search.scan()?;
        is_proved = search.prove()?;
        if !is_proved && outcome == Outcome::Open {
            search.anneal(Stage::Explore, starts, LONG_RUN_SHARE * effort.search_ns)?;
            is_proved = search.prove()?;
        }
    }
    if !is_proved {
        search.polish()?;
    }
    Ok(Found { shortlist: search.shortlist, is_proved })
}

/// Whether scanning has made the long run of annealing needless.
#[derive(PartialEq)]
enum Outcome {
    /// The first scan matched annealing, and the longer second one found nothing fairer.
    Settled,
    Open,
}

struct TotalSearch<'a> {
    board: &'a Board,
    votes: usize,
    effort: Effort,
    shortlist: Shortlist<Weights>,
    annealed_ns: f64,
    workers: &'a Workers,
}

impl TotalSearch<'_> {
    fn best(&self) -> f64 {
        self.shortlist.best().unwrap_or(f64::INFINITY)
    }

    /// Runs chains side by side.
    fn anneal(&mut self, stage: Stage, starts: &[Weights], work_ns: f64) -> Result<()> {
        let votes = self.votes as f64;
        let steps = work_ns / StepPrice::new(self.board, votes / 2.0).typical_ns(self.board, votes);
        let chains = ((steps / STEPS_PER_CHAIN) as usize).clamp(MIN_CHAINS, MAX_CHAINS);
        let chains = chains.next_multiple_of(2);
        let chain = |i: usize| Chain {
            stage,
            start: starts.get(i).unwrap_or(&starts[0]),
            seed: i as u64,
            work_ns: work_ns / chains as f64,
        };
        for found in self.workers.map(0..chains, |i| chain(i).run(self.board, self.workers))? {
            self.shortlist.merge(found);
        }
        self.annealed_ns += work_ns;
        Ok(())
    }

    /// Scans twice, where the board has a forecast that holds and is worth its work.
    fn scan(&mut self) -> Result<Outcome> {
        let first_ns = FIRST_SCAN_SHARE * self.effort.scan_ns;
        let rest_ns = self.effort.scan_ns - first_ns;
        let fitting_ns = Forecast::work_ns(self.board, self.votes).unwrap_or(f64::INFINITY);
        if fitting_ns > rest_ns {
            return Ok(Outcome::Open);
        }
        let forecast = Forecast::fit(self.board, self.votes, self.workers)?;
        let Some(forecast) = forecast.filter(|it| Scan::suits(self.board, it, self.votes)) else {
            return Ok(Outcome::Open);
        };

        let mut reached = [0.0; SCAN_PARTS as usize];
        let first_best = self.scan_parts(&forecast, &mut reached, first_ns)?;
        if first_best > self.best() {
            return Ok(Outcome::Open);
        }
        let second_best = self.scan_parts(&forecast, &mut reached, rest_ns - fitting_ns)?;
        Ok(if second_best < first_best { Outcome::Open } else { Outcome::Settled })
    }

    /// Takes each part on from the distance that it has `reached`. Returns the best score found.
    fn scan_parts(
        &mut self,
        forecast: &Forecast,
        reached: &mut [f64],
        work_ns: f64,
    ) -> Result<f64> {
        let scan = |index: u64| Scan {
            forecast,
            votes: self.votes,
            part: Part { index, of: SCAN_PARTS },
            from: reached[index as usize],
            to_beat: self.shortlist.to_enter(),
            work_ns: work_ns / SCAN_PARTS as f64,
        };
        let scans =
            self.workers.map(0..SCAN_PARTS, |index| scan(index).run(self.board, self.workers))?;

        let mut found = Shortlist::EMPTY;
        for (reached, scanned) in reached.iter_mut().zip(scans) {
            *reached = scanned.reached;
            found.merge(scanned.shortlist);
        }
        let best = found.best().unwrap_or(f64::INFINITY);
        self.shortlist.merge(found);
        Ok(best)
    }

    /// Tries every plan if that is affordable, and says whether it was. The fairer the plan to
    /// beat, the fewer there are to try.
    fn prove(&mut self) -> Result<bool> {
        let proof = Proof::new(self.board, self.votes, self.best());
        let is_affordable = proof.work_ns().is_some_and(|work_ns| work_ns <= self.effort.proof_ns);
        if is_affordable {
            self.shortlist.merge(proof.run(self.workers)?);
        }
        Ok(is_affordable)
    }

    /// The work that was set aside for a proof pays for this.
    fn polish(&mut self) -> Result<()> {
        let (_, best) = self.shortlist.entries[0].clone();
        let work_ns = self.effort.proof_ns.min(POLISHING_SHARE * self.annealed_ns);
        self.anneal(Stage::Polish, &[best], work_ns)
    }
}
