//! The `reckon` client. It calls no solver: it always speaks gRPC, if need be to a server that it
//! starts inside its own process.

mod connect;
mod contest;
mod failure;
mod input;
mod output;
mod power;
mod rank;
mod split;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use self::connect::{Connection, Link};
use self::failure::{Failure, Outcome};
use self::input::{Roster, Source, Table, TableOptions};
use self::output::{Format, remark};

const EXAMPLES: &str = "\
Examples:
  reckon power --quota 17 --weights 1,7,3,12,9,1
  reckon rank --values 2,4,6,8,10 --queries 7,5,3,9
  reckon split --contributions 7,13 --payment 100.00

Each subcommand has more under --help. Exit status: 0; 2 for wrong input; 1 for the rest.";

/// Exact voting power, ranks and payment splits.
#[derive(Debug, Parser)]
#[command(name = "reckon", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// How to print the answer. JSON is the reply in canonical protobuf JSON
    #[arg(long, global = true, default_value = "table", display_order = 50)]
    format: Format,

    #[command(flatten)]
    tables: TableOptions,

    #[command(flatten)]
    link: Link,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Each voter's real power in a weighted vote, and a fairer plan
    Power(Box<power::Arguments>),
    /// For each query, how many values are at most it
    Rank(rank::Arguments),
    /// Divide a payment among those who put in more than they used
    Split(split::Arguments),
    /// Print a script of completions for a shell
    #[command(
        after_help = "Example:\n  reckon completions bash > ~/.local/share/bash-completion/completions/reckon"
    )]
    Completions { shell: Shell },
}

/// What every subcommand works with.
struct Context {
    connection: Connection,
    tables: TableOptions,
    format: Format,
}

impl Context {
    /// Opens a table of people. `columns` are the flags that may name its columns.
    fn open_table(&self, file: Option<&Path>, columns: [&Option<String>; 3]) -> Outcome<Table> {
        let titles: Vec<_> = columns.into_iter().filter_map(Option::as_deref).collect();
        Table::open(Source::open(file)?, &self.tables, &titles)
    }

    /// Says so if flags about tables were given in vain.
    fn reads_no_table(&self) {
        if self.tables != TableOptions::default() {
            remark::warning("no table is read, so the flags for reading tables have no effect");
        }
    }

    /// The connection for a run on contest text, which has one form in and one form out.
    fn for_contest(&self) -> Outcome<&Connection> {
        if self.format != Format::Table {
            return Err(Failure::Input(
                "--contest prints contest text, so it takes no --format".to_owned(),
            ));
        }
        self.reads_no_table();
        Ok(&self.connection)
    }
}

/// Runs `reckon`. This is for the binary, and no part of the library's interface.
pub fn main() -> ExitCode {
    let Err(failure) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    if failure.exit_status() != 0 {
        remark::error(&failure);
    }
    failure.exit_status().into()
}

fn run(Cli { command, format, tables, link }: Cli) -> Outcome<()> {
    let context =
        || Ok::<_, Failure>(Context { connection: Connection::new(&link)?, tables, format });
    match command {
        Command::Power(arguments) => power::run(&arguments, &context()?),
        Command::Rank(arguments) => rank::run(&arguments, &context()?),
        Command::Split(arguments) => split::run(&arguments, &context()?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "reckon", &mut script);
            output::to_stdout(|out| out.write_all(&script))
        }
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
fn locate(roster: Option<&Roster>, failure: Failure) -> Failure {
    if let Some(roster) = roster { roster.locate(failure) } else { failure }
}
