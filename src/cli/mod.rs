//! The `reckon` client. It calls no solver: it always speaks gRPC, if need be to a server that it
//! starts inside its own process.

mod client;
mod command;
mod console;
mod diagnostic;
mod document;
mod failure;
mod input;
mod number;
mod render;
mod text;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

use self::client::{Connection, Link};
use self::command::{Context, OUTPUT, power, rank, split};
use self::failure::{Failure, Outcome};
use self::input::TableOptions;
use self::render::Format;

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
    #[arg(long, global = true, default_value = "table", help_heading = OUTPUT)]
    format: Format,

    #[command(flatten)]
    tables: TableOptions,

    #[command(flatten)]
    link: Link,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Each voter's real power in a weighted vote, who can govern, and a fairer plan
    Power(Box<power::Arguments>),
    /// For each query, how many values are at most it; and quantiles
    Rank(rank::Arguments),
    /// Divide a payment among those who put in more than they used, or settle up
    Split(split::Arguments),
    /// Print a script of completions for a shell
    #[command(
        after_help = "Example:\n  reckon completions bash > ~/.local/share/bash-completion/completions/reckon"
    )]
    Completions { shell: Shell },
}

/// Runs `reckon`. This is for the binary, and no part of the library's interface.
pub fn main() -> ExitCode {
    let matches = Cli::command().get_matches();
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli.link.drop_unused_variables(&matches);
    let Err(failure) = run(cli) else { return ExitCode::SUCCESS };
    if failure.exit_status() != 0 {
        console::error(&failure);
    }
    failure.exit_status().into()
}

fn run(Cli { command, format, tables, link }: Cli) -> Outcome<()> {
    let context =
        || Ok::<_, Failure>(Context { connection: Connection::new(link)?, tables, format });
    match command {
        Command::Power(arguments) => power::run(&arguments, &context()?),
        Command::Rank(arguments) => rank::run(&arguments, &context()?),
        Command::Split(arguments) => split::run(&arguments, &context()?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "reckon", &mut script);
            render::to_stdout(|out| out.write_all(&script))
        }
    }
}
