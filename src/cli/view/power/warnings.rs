//! The client's own warnings about a proposed plan.

use super::plan::{Plan, Which};
use super::{Case, roles};
use crate::cli::arithmetic::roughly;
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::proto::fairness_goal::Search;
use crate::proto::voter_power::Role;

/// A share of the votes that changes by less than this factor is left to the table to show.
const NOTABLE_CHANGE: f64 = 1.5;

impl Case {
    pub fn warnings(&self) -> Vec<Message> {
        let mut warnings = Vec::from_iter(self.lowered_total());
        warnings.extend(self.outsiders().into_iter().filter_map(|row| self.kept_votes(row)));
        warnings.extend(self.outsiders().into_iter().filter_map(|row| self.veto_of_outsider(row)));
        warnings
    }

    /// The server warns only of the vetoes of members with a population.
    fn veto_of_outsider(&self, row: usize) -> Option<Message> {
        let role = self.plan(Which::Proposed)?.voters[row].role;
        if !matches!(role, Role::Veto | Role::Dictator) {
            return None;
        }
        let cause = format!("the proposed plan {}", roles::confers(self, role, &[row]));
        let fewer_votes = Suggestion::option(Opt::Set).to("change its votes");
        Some(Message::warning(Code::PlanGivesVeto, cause).suggest(fewer_votes))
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
             to the limits: equal votes for equal populations, and those on each member's votes"
        );
        let is_slight = self.has_total_asked_for(proposed);
        Some(if is_slight {
            Message::note(Code::TotalLowered, cause)
        } else {
            Message::warning(Code::TotalLowered, cause)
        })
    }

    /// The votes that a voter with no population keeps are a very different part of the new total.
    fn kept_votes(&self, row: usize) -> Option<Message> {
        let plan = self.plan(Which::Proposed)?;
        let present = self.plan(Which::Present)?;
        let before = present.vote_share(row)?;
        let after = plan.vote_share(row)?;
        let has_shifted = after > NOTABLE_CHANGE * before || before > NOTABLE_CHANGE * after;

        // Whoever sets both the voter's votes and the total has chosen its share.
        let has_asked_total = self.has_total_asked_for(plan);
        let is_chosen = has_asked_total && plan.voters[row].votes != present.voters[row].votes;
        if is_chosen || !has_shifted {
            return None;
        }

        let cause = format!(
            "a member with no population keeps its votes, so {} has a much {} share of the proposed \
             total than of the present one",
            self.name(row),
            if after > before { "larger" } else { "smaller" },
        );
        // Where the search chooses the total, other votes would move that too.
        let suggestion = if has_asked_total {
            self.keep_share(row, roughly(&plan.total_votes))
        } else {
            Suggestion::option(Opt::Set).to("change its votes")
        };
        Some(Message::warning(Code::VotesKept, cause).suggest(suggestion))
    }

    /// Gives a voter about the part of a new total that it has of the present one.
    pub fn keep_share(&self, row: usize, new_total: f64) -> Suggestion {
        let share = self.present().vote_share(row).unwrap_or(0.0);
        let votes = (share * new_total).round().max(1.0);
        Suggestion::set(Opt::Set, format_args!("{}={votes}", self.name(row))).to("keep its share")
    }
}
