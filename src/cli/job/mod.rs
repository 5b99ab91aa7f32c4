//! What is asked of the client, and the way from that to its answer.

mod checks;
mod locate;
mod parsers;
pub(super) mod power;
pub(super) mod rank;
pub(super) mod split;

use self::power::PowerOptions;
use self::rank::RankOptions;
use self::split::SplitOptions;
use super::client::Connection;
use super::diagnostic::Diagnostics;
use super::document::Answer;
use super::failure::Outcome;
use super::input::{Source, TableOptions};
use super::render::Format;

/// A heading in `--help` that all the subcommands have.
pub(super) const OUTPUT: &str = "Output";

/// Everything that is asked, as a plain value.
#[derive(Debug)]
pub(super) struct Job {
    pub question: Question,
    pub tables: TableOptions,
    pub files: Files,
    pub format: Format,
    /// The command line that asks the same, for a report to show.
    pub command: String,
}

#[derive(Debug)]
pub(super) enum Question {
    Power(Box<PowerOptions>),
    Rank(Box<RankOptions>),
    Split(Box<SplitOptions>),
}

/// Which files the user gave or asked for. Where they are is the front end's business.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Files {
    /// How many tables of data are named.
    pub tables: usize,
    pub queries: bool,
    pub chart: bool,
    pub report: bool,
}

/// The tables that a job reads.
pub(super) struct Sources {
    /// There is at least one wherever [`Job::reads_table`] says so.
    pub tables: Tables,
    pub queries: Option<Source>,
}

/// Each is opened when its turn comes, since there may be thousands.
pub(super) type Tables = Box<dyn Iterator<Item = Outcome<Source>>>;

/// A job whose options go together.
pub(super) struct CheckedJob(Job);

/// What every step of a job works with.
struct Context<'a> {
    job: &'a Job,
    connection: &'a Connection,
    diagnostics: &'a Diagnostics,
}

impl Job {
    /// Refuses options that do not go together, and warns of any that would have no effect.
    pub fn check(self, diagnostics: &Diagnostics) -> Outcome<CheckedJob> {
        checks::check(&self, diagnostics)?;
        Ok(CheckedJob(self))
    }

    /// Whether its numbers come from a table, and not from a list in an option.
    pub fn reads_table(&self) -> bool {
        match &self.question {
            Question::Power(options) => options.voters.weights.is_empty(),
            Question::Rank(options) => options.values.is_empty(),
            Question::Split(options) => options.contributions.is_empty(),
        }
    }
}

impl CheckedJob {
    pub fn answer(
        &self,
        mut sources: Sources,
        connection: &Connection,
        diagnostics: &Diagnostics,
    ) -> Outcome<Box<dyn Answer>> {
        let context = Context { job: &self.0, connection, diagnostics };
        let answer = match &self.0.question {
            Question::Power(options) => {
                power::answer(options, sources.tables.next().transpose()?, &context)
            }
            Question::Rank(options) => rank::answer(options, sources, &context),
            Question::Split(options) => {
                split::answer(options, sources.tables.next().transpose()?, &context)
            }
        };
        answer.map_err(|failure| locate::on_its_option(failure, &self.0.given()))
    }
}
