//! What only a comparison of two plans can warn of.

use super::Case;
use super::plan::{Plan, Which, roughly};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::cli::text::percent;
use crate::proto::fairness_goal::Search;
use crate::proto::voter_power::Role;

/// A share of the votes that changes by less than this factor is left to the table to show.
const NOTABLE_CHANGE: f64 = 1.5;

impl Case {
    pub fn warnings(&self) -> Vec<Message> {
        let mut warnings = Vec::from_iter(self.shifted_quota());
        warnings.extend(self.lowered_total());
        for plan in
            [Which::Proposed, Which::WithVeto].into_iter().filter_map(|which| self.plan(which))
        {
            for row in self.outsiders() {
                warnings.extend(self.kept_votes(row, plan));
            }
        }
        warnings
    }

    /// The total that a search for weights was given, unless that was only a ceiling.
    fn total_asked_for(&self) -> Option<String> {
        let goal = self.goal().filter(|goal| goal.tolerance.is_empty())?;
        match goal.search.as_ref()? {
            Search::WeightSearch(search) if search.total_votes > 0 => {
                Some(search.total_votes.to_string())
            }
            Search::WeightSearch(_) => Some(self.main().total_votes.clone()),
            Search::QuotaSearch(_) => None,
        }
    }

    /// Whether a plan has that total. Members with equal populations get equal votes, which may
    /// leave a few over.
    fn has_total_asked_for(&self, plan: &Plan) -> bool {
        let Some(asked) = self.total_asked_for() else { return false };
        let left_over = roughly(&asked) - roughly(&plan.total_votes);
        left_over < f64::from(self.members_in(0..self.rows()))
    }

    fn lowered_total(&self) -> Option<Message> {
        let asked = self.total_asked_for()?;
        let proposed = self.plan(Which::Proposed)?;
        let total = &proposed.total_votes;
        if roughly(total) >= roughly(&asked) {
            return None;
        }
        let cause = format!(
            "the proposed plan has {total} votes and not {asked}, since no total between them keeps \
             to the limits: equal votes for equal populations, and any cap or ban on vetoes"
        );
        let is_slight = self.has_total_asked_for(proposed);
        Some(if is_slight {
            Message::note(Code::TotalLowered, cause)
        } else {
            Message::warning(Code::TotalLowered, cause)
        })
    }

    /// A quota in votes is another share of the compared plan's total.
    fn shifted_quota(&self) -> Option<Message> {
        let present = self.present();
        let compared = self.plan(Which::Compared)?;
        let is_share = self.request.quota.contains(['%', '/']);
        if is_share || present.share(&present.quota) == compared.share(&compared.quota) {
            return None;
        }
        Some(Message::warning(
            Code::QuotaShareChanges,
            format_args!(
                "the quota is {} in one plan and {} in the other; write it as a share to keep it the same",
                present.votes_needed(),
                compared.votes_needed()
            ),
        ))
    }

    /// The votes that a voter with no population keeps give it a veto under `plan`, or are a very
    /// different part of that plan's total.
    fn kept_votes(&self, row: usize, plan: &Plan) -> Option<Message> {
        let standing = &plan.voters[row];
        let before = self.present().vote_share(row)?;
        let after = plan.vote_share(row)?;
        let has_veto = matches!(standing.role, Role::Veto | Role::Dictator);
        let has_shifted = after > NOTABLE_CHANGE * before || before > NOTABLE_CHANGE * after;

        // Whoever sets both the voter's votes and the total has chosen its share.
        let has_asked_total = self.has_total_asked_for(plan);
        let is_chosen = has_asked_total && standing.votes != self.present().voters[row].votes;
        if !has_veto && (is_chosen || !has_shifted) {
            return None;
        }

        let mut cause = format!(
            "a member with no population keeps its votes, so the {} plan leaves {} with {} of all \
             votes, against {} at present",
            plan.which.name(),
            self.name(row),
            percent(after, 2),
            percent(before, 2)
        );
        if has_veto {
            cause += ", and with a veto";
        }
        // Where the search chooses the total, other votes would move that too.
        let remedy = if has_asked_total && has_shifted {
            self.keep_share(row, roughly(&plan.total_votes))
        } else {
            Suggestion::option(Opt::Set).to("change its votes")
        };
        Some(Message::warning(Code::VotesKept, cause).suggest(remedy))
    }

    /// Gives a voter about the part of a new total that it has of the present one.
    pub fn keep_share(&self, row: usize, new_total: f64) -> Suggestion {
        let share = self.present().vote_share(row).unwrap_or(0.0);
        let votes = (share * new_total).round().max(1.0);
        Suggestion::set(Opt::Set, format_args!("{}={votes}", self.name(row))).to("keep its share")
    }
}
