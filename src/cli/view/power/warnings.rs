//! What only a comparison of two plans can warn of.

use super::Case;
use super::plan::{Which, roughly};
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::text::percent;

/// A share of the votes that changes by less than this factor is left to the table to show.
const NOTABLE_CHANGE: f64 = 1.5;

impl Case {
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let outsiders = self.outsiders().into_iter().filter_map(|row| self.shifted_outsider(row));
        self.shifted_quota().into_iter().chain(outsiders).collect()
    }

    /// A quota in votes is another share of the compared plan's total.
    fn shifted_quota(&self) -> Option<Diagnostic> {
        let present = self.present();
        let compared = self.plan(Which::Compared)?;
        let is_share = self.request.quota.contains(['%', '/']);
        if is_share || present.share(&present.quota) == compared.share(&compared.quota) {
            return None;
        }
        let warning = Diagnostic::warning(format_args!(
            "the quota is {} in one plan and {} in the other; write it as a share to keep it the same",
            present.votes_needed(),
            compared.votes_needed()
        ));
        Some(warning.about("--quota"))
    }

    /// The votes that a voter with no population keeps are a very different part of the new total.
    fn shifted_outsider(&self, row: usize) -> Option<Diagnostic> {
        let proposed = self.plan(Which::Proposed)?;
        let was_set = self.present().voters[row].votes != proposed.voters[row].votes;
        if was_set && self.plan(Which::Changed).is_some() {
            return None;
        }
        let before = self.present().vote_share(row)?;
        let after = proposed.vote_share(row)?;
        if after <= NOTABLE_CHANGE * before && before <= NOTABLE_CHANGE * after {
            return None;
        }
        let cause = format!(
            "has no population and so keeps its {} votes, which are {} of the present total and {} \
             of the proposed one",
            proposed.voters[row].votes,
            percent(before, 2),
            percent(after, 2)
        );
        let remedy = self.keep_share(row, roughly(&proposed.total_votes));
        Some(Diagnostic::warning(cause).about(self.in_words(&[row])).remedy(remedy))
    }

    /// Gives a voter about the part of a new total that it has of the present one.
    pub fn keep_share(&self, row: usize, new_total: f64) -> Remedy {
        let share = self.present().vote_share(row).unwrap_or(0.0);
        let votes = (share * new_total).round().max(1.0);
        Remedy::set("--set", format_args!("{}={votes}", self.name(row))).to("keep its share")
    }
}
