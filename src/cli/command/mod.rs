//! From flags to a request, and from its reply to a document: a file for each subcommand.

mod contest;
pub(super) mod power;
pub(super) mod rank;
mod settle;
pub(super) mod split;

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use same_file::Handle;

use super::client::Connection;
use super::console::{self, files};
use super::failure::{Failure, Outcome};
use super::input::{Places, Table, TableOptions};
use super::render::Format;

/// The heading in `--help` that the subcommands share.
pub(super) const OUTPUT: &str = "Output";

/// What every subcommand works with.
pub(super) struct Context {
    pub connection: Connection,
    pub tables: TableOptions,
    pub format: Format,
}

impl Context {
    /// Opens a table of people. `titles` are those of its columns that flags name.
    fn open_table<'a>(
        &self,
        file: Option<&Path>,
        titles: impl Iterator<Item = &'a String>,
    ) -> Outcome<Table> {
        let titles: Vec<_> = titles.map(String::as_str).collect();
        Table::open(files::open(file)?, &self.tables, &titles)
    }

    /// Says so if flags about tables were given in vain.
    fn reads_no_table(&self) {
        if self.tables != TableOptions::default() {
            console::warning("no table is read, so the flags for reading tables have no effect");
        }
    }

    /// The connection for a run on contest text, which has one form in and one form out.
    fn for_contest(&self) -> Outcome<&Connection> {
        if self.format != Format::Table {
            return Err(Failure::input(
                "--contest prints contest text, so it takes no --format".to_owned(),
            ));
        }
        self.reads_no_table();
        Ok(&self.connection)
    }
}

/// One entry of a list in a flag, where spaces after the commas are forgiven.
fn trimmed(entry: &str) -> Result<String, std::convert::Infallible> {
    Ok(entry.trim().to_owned())
}

/// Takes the names out of a request, where they would only use up the message's limit. A list of
/// the wrong length stays, for the server to refuse.
fn hold_back(names: &mut Vec<String>, people: usize) -> Vec<String> {
    if names.len() == people { std::mem::take(names) } else { Vec::new() }
}

/// Puts a refusal on its line, where the people came from a table.
fn locate(places: Option<&Places>, names: &[String], failure: Failure) -> Failure {
    if let Some(places) = places { places.locate(failure, names) } else { failure }
}

/// Takes one of `names` as the value of the protocol that it spells: `worst-relative` for
/// WORST_RELATIVE.
fn one_of<E: Clone + Send + Sync + 'static>(
    names: &'static str,
    value: fn(&str) -> Option<E>,
) -> impl TypedValueParser<Value = E> {
    let read = move |name: String| value(&name.replace('-', "_").to_uppercase()).ok_or("unknown");
    PossibleValuesParser::new(names.split(' ')).try_map(read)
}

/// Refuses to write `output` over one of the `inputs`, by whatever name. No path is standard input.
fn keep_inputs(output: Option<&Path>, inputs: &[Option<&Path>]) -> Outcome<()> {
    // Opening anything but a regular file could wait for good.
    let handle = |path: &Path| {
        Some(path).filter(|path| path.is_file()).and_then(|path| Handle::from_path(path).ok())
    };
    let Some((path, written)) = output.and_then(|path| Some((path, handle(path)?))) else {
        return Ok(());
    };
    let open = |&input: &Option<&Path>| {
        if files::is_standard_input(input) { Handle::stdin().ok() } else { handle(input?) }
    };
    if inputs.iter().filter_map(open).any(|input| input == written) {
        return Err(Failure::input(format!(
            "{} is the input itself; write to another file",
            path.display()
        )));
    }
    Ok(())
}
