//! The forecasts for a search over many totals, each fitted when it is first needed.
//!
//! A forecast serves a band of totals. The bands are narrow where some voter keeps its votes, since
//! those are a smaller share of a larger total.

use std::collections::BTreeMap;

use super::board::Board;
use super::forecast::Forecast;
use super::nearest::Scan;
use crate::budget::Workers;
use crate::error::Result;

/// Each band of totals ends this many times as high as it starts.
const WIDE_BAND: f64 = 1.7;
const NARROW_BAND: f64 = 1.1;

/// The most forecasts that a search up to `total` votes keeps.
pub(super) fn max_kept(total: f64) -> f64 {
    total.log(NARROW_BAND) + 1.0
}

pub(super) struct Forecasts<'a> {
    board: &'a Board,
    max_votes: usize,
    /// By the votes that each was fitted at. `None` if the fit failed or was too costly.
    fitted: BTreeMap<usize, Option<Forecast>>,
    left_ns: f64,
}

impl<'a> Forecasts<'a> {
    /// Fitting will take no more than `work_ns` in all.
    pub fn new(board: &'a Board, max_votes: usize, work_ns: f64) -> Self {
        Self { board, max_votes, fitted: BTreeMap::new(), left_ns: work_ns }
    }

    /// The forecast to scan this total by, if there is one that suits it.
    pub fn at(&self, votes: usize) -> Option<&Forecast> {
        let forecast = self.fitted.get(&self.fitted_at(votes))?.as_ref()?;
        Scan::suits(self.board, forecast, votes).then_some(forecast)
    }

    /// Fits those that these totals lack, as far as the work allows. Returns the work that took.
    pub fn fit(&mut self, totals: &[usize], workers: &Workers) -> Result<f64> {
        let before_ns = self.left_ns;
        let mut wanted = Vec::new();
        for &total in totals {
            let votes = self.fitted_at(total);
            if self.fitted.contains_key(&votes) {
                continue;
            }
            self.fitted.insert(votes, None);
            if let Some(work_ns) = Forecast::work_ns(self.board, votes)
                && work_ns <= self.left_ns
            {
                self.left_ns -= work_ns;
                wanted.push(votes);
            }
        }
        let forecasts = workers.map(&wanted, |&votes| Forecast::fit(self.board, votes, workers))?;
        self.fitted.extend(wanted.into_iter().zip(forecasts));
        Ok(before_ns - self.left_ns)
    }

    /// The middle of the band that `votes` is in.
    fn fitted_at(&self, votes: usize) -> usize {
        let kept: usize = self.board.fixed.iter().sum();
        let ratio = if kept == 0 { WIDE_BAND } else { NARROW_BAND };
        let band = ((votes + kept) as f64).log(ratio).round();
        let middle = (ratio.powf(band) as usize).saturating_sub(kept);
        middle.clamp(self.board.tiers.districts_from(0), self.max_votes)
    }
}
