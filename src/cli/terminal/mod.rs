//! The command line as a front end: it makes a job of the flags, opens the files, and prints.

mod contest;
mod files;
mod flags;
mod output;
mod page;
mod progress;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use clap_complete::Shell;

use self::files::Paths;
use self::flags::{Command, Flags};
use super::client::{Connection, Link};
use super::diagnostic::{Diagnostic, Diagnostics, shell_word};
use super::failure::{Failure, Outcome};
use super::input::TableOptions;
use super::job::{Job, Question};
use super::render::{self, Format};

const WRONG_INPUT: u8 = 2;

/// Runs `reckon`. This is for the binary, and no part of the library's interface.
pub fn main() -> ExitCode {
    let matches = Flags::command().get_matches();
    let mut flags = Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    flags.link.drop_unused_variables(&matches);

    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !super::input::is_panic_expected() {
            print_panic(panic);
        }
    }));

    match run(flags) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has all that it wanted, as with `| head`.
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            output::show(&Diagnostic::error(&failure));
            match failure {
                Failure::Input(_) | Failure::Field(_) | Failure::TooCostly(_) => WRONG_INPUT.into(),
                Failure::Output(_) | Failure::Other(_) => ExitCode::FAILURE,
            }
        }
    }
}

fn run(flags: Flags) -> Outcome<()> {
    let mut paths = Paths::default();
    let is_contest;
    let question = match flags.command {
        Command::Power(power) => {
            paths.tables.extend(power.file);
            paths.chart = power.chart;
            paths.report = power.report;
            is_contest = power.contest;
            Question::Power(power.options)
        }
        Command::Rank(rank) => {
            paths.tables = rank.files;
            paths.queries = rank.queries_file;
            paths.chart = rank.chart;
            is_contest = rank.contest;
            Question::Rank(rank.options)
        }
        Command::Split(split) => {
            paths.tables.extend(split.file);
            paths.report = split.report;
            is_contest = split.contest;
            Question::Split(split.options)
        }
        Command::Web(options) => {
            if flags.tables != TableOptions::default() || flags.format != Format::Table {
                let cause =
                    "the page chooses its own rows and formats, so it takes no flag for those";
                return Err(Failure::input(cause));
            }
            return page::serve(&options, flags.link);
        }
        Command::Completions { shell } => return print_completions(shell),
    };
    let job = Job {
        question,
        tables: flags.tables,
        files: paths.given(),
        format: flags.format,
        command: command_line(),
    };
    if is_contest {
        run_contest(&job, &paths, flags.link)
    } else {
        run_job(job, &paths, flags.link)
    }
}

fn run_job(job: Job, paths: &Paths, link: Link) -> Outcome<()> {
    let diagnostics = Diagnostics::with_listener(output::show);
    let format = job.format;
    let reads_table = job.reads_table();
    let may_be_long = matches!(job.question, Question::Rank(_));
    let job = job.check(&diagnostics)?;

    let connection = Connection::new(link, progress::spinner)?;
    let mut sources = paths.open(reads_table, &diagnostics)?;
    if may_be_long {
        sources.tables = Box::new(sources.tables.map(|source| source.map(files::with_progress)));
    }
    let answer = job.answer(sources, &connection, &diagnostics)?;

    // The answer is printed even where a file cannot be written.
    let document = answer.document();
    let saved = paths.save(&document);
    let printed = output::print(|out| render::write(&document, format, out));
    saved.and(printed)
}

fn run_contest(job: &Job, paths: &Paths, link: Link) -> Outcome<()> {
    let diagnostics = Diagnostics::with_listener(output::show);
    job.check_for_contest(&diagnostics)?;
    let connection = Connection::new(link, progress::spinner)?;
    contest::run(&job.question, paths.open_table(&diagnostics)?, &connection)
}

fn command_line() -> String {
    let mut words = vec!["reckon".to_owned()];
    words.extend(std::env::args_os().skip(1).map(|word| shell_word(&word.to_string_lossy())));
    words.join(" ")
}

fn print_completions(shell: Shell) -> Outcome<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Flags::command(), "reckon", &mut script);
    output::print(|out| out.write_all(&script))
}
