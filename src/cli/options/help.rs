//! What the help says about the program and its subcommands.

use clap::Command;

use super::declaration::Subcommand;

const EXAMPLES: &str = "\
Examples:
  reckon web
  reckon power board.csv
  reckon rank log.csv --quantiles 50%,99%
  reckon split trip.csv

The exit status is 0 for an answer, 2 for wrong or ambiguous input, and 1 for any other failure.";

const POWER_EXAMPLES: &[&str] = &[
    "reckon power board.csv",
    "reckon power --quota 17 --weights 1,7,3,12,9,1",
    "reckon power board.csv --quota majority --quota 2/3 --fairest-weights --within 2% --report plan.html",
    "reckon power council.csv --quota 65% --and members:55% --or members:24",
    "reckon power parliament.csv --coalitions --never Amber,Cobalt",
    "reckon power holders.csv --quota '>2/3' --method auto",
    "echo 17 1 7 3 12 9 1 | reckon power --contest",
];

const RANK_EXAMPLES: &[&str] = &[
    "reckon rank log.csv --by endpoint --quantiles 50%,99%",
    "reckon rank --values 2,4,6,8,10 --queries 7,5,3,9",
    "reckon rank before.csv.gz after.parquet --by file --quantiles p50,p99",
    "reckon rank class.xlsx --each --skip-empty",
    "reckon rank latency.csv --column ms --queries 100,250,1000 --percentile weak --chart latency.svg",
    "reckon rank scores.xlsx --queries-file grades.csv --exclude-ties --format csv",
    "echo 5 4  2 4 6 8 10  7 5 3 9 | reckon rank --contest",
];

const SPLIT_EXAMPLES: &[&str] = &[
    "reckon split trip.csv",
    "reckon split claims.csv --payment 5000.00 --basis contribution",
    "reckon split --contributions 7,13 --payment 100.00",
    "reckon split claims.csv --payment 5000.00 --basis contribution --cap-column loss --minimum 10",
    "reckon split claims.csv --payment 5000.00 --basis contribution --keep id --report statement.html",
    "echo 3 10 10 10 | reckon split --contest",
];

const WEB_EXAMPLES: &[&str] = &["reckon web", "reckon web --listen 127.0.0.1:0 --no-open"];

/// `-h` shows this many of the examples.
const SHORT_EXAMPLES: usize = 2;

pub(super) fn describe_program(command: Command) -> Command {
    command
        .about("Exact voting power, ranks and payment splits")
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(EXAMPLES)
        .max_term_width(100)
        .subcommand_required(true)
        .arg_required_else_help(true)
}

pub(super) fn subcommand(subcommand: Subcommand) -> Command {
    let (name, about, examples) = match subcommand {
        Subcommand::Power => (
            "power",
            "Measure voting power, list the coalitions that can govern, or find a fairer plan",
            POWER_EXAMPLES,
        ),
        Subcommand::Rank => (
            "rank",
            "Find the quantiles of a column, or count the values within a limit",
            RANK_EXAMPLES,
        ),
        Subcommand::Split => {
            ("split", "Work out who pays whom, or divide a payment, to the cent", SPLIT_EXAMPLES)
        }
        Subcommand::Web => {
            ("web", "Open a page in the browser for all of these jobs", WEB_EXAMPLES)
        }
    };
    let listed = |examples: &[&str]| format!("Examples:\n  {}", examples.join("\n  "));
    Command::new(name)
        .about(about)
        .after_help(listed(&examples[..SHORT_EXAMPLES]))
        .after_long_help(listed(examples))
}
