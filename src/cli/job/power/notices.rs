//! The server's warnings, each with whom it is about and the options that answer it.

use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::cli::text::uncapitalised;
use crate::cli::view::power::Case;
use crate::power::NoticeReason;
use crate::proto::{ComputePowerResponse, Notice};

/// One of the server's warnings, in its own words.
pub(super) struct ServerWarning {
    sentence: String,
    notice: Notice,
    /// Which plan it is about, if not the main call's.
    plan: Option<&'static str>,
}

pub(super) fn warnings_in(
    reply: &ComputePowerResponse,
    plan: Option<&'static str>,
) -> Vec<ServerWarning> {
    let notices = reply.notices.iter().cloned();
    let warning = |(sentence, notice): (&String, _)| ServerWarning {
        sentence: sentence.clone(),
        notice,
        plan,
    };
    reply.warnings.iter().zip(notices).map(warning).collect()
}

impl ServerWarning {
    fn is(&self, reason: NoticeReason) -> bool {
        self.notice.reason == reason.as_str()
    }

    /// A newer server may give a reason that this client does not know.
    fn code(&self) -> Code {
        self.notice.reason.to_lowercase().replace('_', "-").parse().unwrap_or(Code::ServerNotice)
    }

    /// `total_votes` is the total that was asked for.
    pub fn as_message(&self, case: &Case, total_votes: Option<u64>) -> Message {
        let voters: Vec<_> = self.notice.voters.iter().map(|&voter| voter as usize).collect();
        let mut about = Vec::new();
        if let Some(plan) = self.plan {
            about.push(plan.to_owned());
        }
        if !voters.is_empty() {
            about.push(case.in_words(&voters));
        }

        let mut warning =
            Message::warning(self.code(), uncapitalised(self.sentence.trim_end_matches('.')));
        if !about.is_empty() {
            warning = warning.in_context(about.join(", "));
        }
        warning.suggestions = self.suggestions(&voters, case, total_votes);
        warning
    }

    fn suggestions(
        &self,
        voters: &[usize],
        case: &Case,
        total_votes: Option<u64>,
    ) -> Vec<Suggestion> {
        if self.is(NoticeReason::ToleranceNotMet) {
            return vec![
                Suggestion::option(Opt::TotalVotes).to("allow more votes"),
                Suggestion::option(Opt::Within).to("accept a larger deviation"),
            ];
        }
        if self.is(NoticeReason::PlanGivesVeto) && case.may_keep_vetoes() {
            return vec![Suggestion::option(Opt::NoVeto).to("look for a plan with no veto")];
        }
        // The voters are then those with no population, whose kept votes are in the way.
        if self.is(NoticeReason::NoPlanFound)
            && let Some(total) = total_votes
        {
            let keep_share = |&voter: &usize| case.keep_share(voter, total as f64);
            return voters.iter().map(keep_share).collect();
        }
        Vec::new()
    }
}
