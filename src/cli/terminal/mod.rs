//! The command line as a front end: it parses the flags, opens the files, and prints.

mod contest;
mod files;
mod output;
mod page;
mod progress;
mod tokens;

use std::io::Write;
use std::process::ExitCode;

use clap::{Arg, Command, value_parser};
use clap_complete::Shell;

use super::client::Connection;
use super::{job, render};
use crate::cli::message::{Failure, Log, Outcome, usage_error};
use crate::cli::options::{self, Format, Subcommand};

const WRONG_INPUT: u8 = 2;

const COMPLETIONS_EXAMPLE: &str = "\
Example:
  reckon completions bash > ~/.local/share/bash-completion/completions/reckon";

/// Runs `reckon`. This is for the binary, and no part of the library's interface.
pub fn main() -> ExitCode {
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !super::format::is_panic_expected() {
            print_panic(panic);
        }
    }));

    let Err(failure) = run() else { return ExitCode::SUCCESS };
    let status = match failure {
        Failure::OutputClosed => return ExitCode::SUCCESS,
        Failure::Other(_) => ExitCode::FAILURE,
        Failure::Input(_) | Failure::Field(_) | Failure::Reported => WRONG_INPUT.into(),
    };
    if let Some(error) = failure.into_message() {
        output::show(&error);
    }
    status
}

fn command() -> Command {
    let completions = Command::new("completions")
        .about("Print a script of completions for a shell")
        .after_help(COMPLETIONS_EXAMPLE)
        .arg(Arg::new("SHELL").required(true).value_parser(value_parser!(Shell)));
    options::command().subcommand(completions)
}

fn run() -> Outcome<()> {
    let matches = command().try_get_matches();
    let matches = matches.map_err(|error| usage_error(&error).unwrap_or_else(|| error.exit()))?;
    let (name, matches) = matches.subcommand().expect("a subcommand is required");
    let Ok(subcommand) = name.parse() else {
        return print_completions(*matches.get_one("SHELL").expect("it is required"));
    };

    let options = options::parse(subcommand, matches);
    let log = Log::with_listener(output::show);
    job::check(&options, &log)?;
    if subcommand == Subcommand::Web {
        return page::serve(&options, &log);
    }
    let connection = Connection::new(&options, progress::spinner)?;
    if options.contest {
        return contest::run(&options, files::open_first(&options, &log)?, &connection, &log);
    }
    let answer = job::answer(&options, files::open_all(&options, &log)?, &connection, &log)?;
    // The process is about to end, and freeing a million rows would only delay it.
    let answer = Box::leak(answer);

    // The answer is printed even where a file cannot be written.
    let document = answer.document();
    let saved = files::save_all(&options, &document);
    let format = options.format.unwrap_or_default();
    let write = |out: &mut dyn Write| render::write(&document, format, out);
    let printed =
        if format == Format::Table { output::print_styled(write) } else { output::print(write) };
    saved.and(printed)
}

fn print_completions(shell: Shell) -> Outcome<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "reckon", &mut script);
    output::print(|out| out.write_all(&script))
}
