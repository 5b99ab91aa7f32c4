//! What the steps of a job work with.

use crate::cli::client::Connection;
use crate::cli::format::Source;
use crate::cli::message::{Log, Outcome};
use crate::cli::options::Options;
use crate::cli::view::statement::Statement;

/// The tables that a job reads. Where they come from is the front end's business.
pub(in crate::cli) struct Sources {
    /// There is at least one wherever [`Options::reads_table`] says so.
    pub tables: Tables,
    pub queries: Option<Source>,
}

/// Each is opened when its turn comes, since there may be thousands.
pub(in crate::cli) type Tables = Box<dyn Iterator<Item = Outcome<Source>>>;

pub(super) struct Context<'a> {
    pub options: &'a Options,
    pub connection: &'a Connection,
    pub log: &'a Log,
}

impl Context<'_> {
    /// What a statement needs, if one is asked for. It has the warnings given so far.
    pub fn statement(&self, left_out: Vec<(u64, String, &'static str)>) -> Option<Statement> {
        let options = self.options;
        options.report.is_some().then(|| Statement {
            left_out,
            title: options.title.clone(),
            notes: options.note.clone(),
            command: options.command_line(),
            // Whoever gets the statement has no options to set.
            warnings: self.log.warnings().into_iter().filter(|it| it.option.is_none()).collect(),
        })
    }
}
