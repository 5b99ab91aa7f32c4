//! Which options go together. This is the one place that says so, for every front end.
//!
//! What depends on a table's contents, such as a delimiter for a workbook, is up to its reader.

use std::collections::HashSet;

use super::power::PowerOptions;
use super::{Files, Job, Question};
use crate::cli::diagnostic::{Diagnostic, Diagnostics, Remedy};
use crate::cli::failure::Outcome;
use crate::cli::input::TableOptions;
use crate::cli::render::Format;
use crate::error::quoted;
use crate::proto::compute_power_request::{Index, Method};
use crate::proto::split_payment_request::Basis;

/// Options, by the names of their flags.
type Options = &'static [&'static str];

/// Stands among the options for a table that the user named.
const TABLE: &str = "a table";
const SEVERAL_TABLES: &str = "several files";

/// Options of which only some values rule others out.
const ESTIMATE: &str = "--method estimate";
const FURTHER_INDEX: &str = "--index holler, deegan-packel or johnston";
const PRO_RATA: &str = "--basis contribution";

enum Rule {
    /// Each of the first has no effect without one of the second.
    Needs(Options, Options),
    /// None of the first goes with any of the second.
    Excludes(Options, Options),
    /// One of these must be given. The text says what is missing.
    Requires(Options, &'static str),
}

use Rule::{Excludes, Needs, Requires};

const SEARCHES: Options = &["--fairest-quota", "--fairest-weights"];
const BLOCS: Options = &["--bloc", "--bloc-column"];
const COALITIONS: Options = &["--coalitions", "--most-coalitions", "--with", "--without"];
/// With these, one row may stand for many voters.
const SHARED_ROWS: Options = &["--headcounts", "--headcount-column", "--spread"];

const COLUMNS_OF_VOTERS: Options = &[
    "--weight-column",
    "--name-column",
    "--population-column",
    "--headcount-column",
    "--compare-column",
    "--bloc-column",
    "--colour-column",
];

const POWER: &[Rule] = &[
    Requires(&["--quota"], "the votes that pass a motion, such as 17, 2/3 or '>50%'"),
    Needs(&["--names", "--populations", "--headcounts"], &["--weights"]),
    Excludes(&[TABLE, "--across"], &["--weights"]),
    Excludes(COLUMNS_OF_VOTERS, &["--weights", "--across"]),
    Excludes(&["--sum-by", "--count-by"], &["--across"]),
    Excludes(&["--count-by"], &["--sum-by", "--weight-column", "--headcount-column"]),
    Needs(&["--title", "--note"], &["--chart", "--report"]),
    Needs(&["--colour-column"], &["--chart", "--report"]),
    Needs(&["--colour-column"], COALITIONS),
    Excludes(&["--fairest-quota"], &["--fairest-weights"]),
    Needs(&["--lowest-quota", "--highest-quota"], &["--fairest-quota"]),
    Needs(&["--total-votes", "--within", "--most-votes", "--no-veto"], &["--fairest-weights"]),
    Needs(&["--measure"], SEARCHES),
    Excludes(&["--bloc"], &["--bloc-column"]),
    Excludes(&["--set", "--spread"], &["--compare-column"]),
    Excludes(SEARCHES, &["--and", "--or", "--never"]),
    // These need a row for each voter.
    Excludes(&["--never"], SHARED_ROWS),
    Excludes(BLOCS, SHARED_ROWS),
    Excludes(COALITIONS, SHARED_ROWS),
    // These are only ever counted.
    Excludes(&[ESTIMATE], &["--and", "--or", "--never", FURTHER_INDEX]),
    Excludes(&[ESTIMATE], SEARCHES),
    Excludes(&[ESTIMATE], BLOCS),
    Excludes(&[ESTIMATE], COALITIONS),
];

/// What a CSV of coalitions has no columns for.
const ABOUT_SINGLE_VOTERS: Options = &[
    "--index",
    "--shapley-shubik",
    "--audit",
    "--square-root",
    "--populations",
    "--population-column",
    "--compare-column",
    "--fairest-quota",
    "--fairest-weights",
    "--sort",
];

const QUERIES: Options = &["--queries", "--queries-file"];

const RANK: &[Rule] = &[
    Excludes(&[TABLE, "--column", "--by", "--name-column", "--keep"], &["--values"]),
    // Files that are joined with `cat` can be added up, and have one count of lines.
    Excludes(&["--sum-by", "--count-by", "--skip-lines"], &[SEVERAL_TABLES]),
    Excludes(&["--count-by"], &["--sum-by", "--column"]),
    Excludes(&["--queries"], &["--queries-file"]),
    Excludes(QUERIES, &["--each"]),
    Excludes(&["--quantiles", "--quantile-method", "--chart"], &["--each"]),
    Needs(&["--query-column"], &["--queries-file"]),
    Needs(&["--name-column", "--keep"], &["--each"]),
    Needs(&["--exclude-ties", "--percentile"], &["--queries", "--queries-file", "--each"]),
];

const ABOUT_A_PAYMENT: Options = &[
    "--payment",
    "--basis",
    "--rounding",
    "--payer-portion",
    "--cap",
    "--cap-column",
    "--minimum",
    "--keep",
];

const COLUMNS_OF_PEOPLE: Options = &[
    TABLE,
    "--contribution-column",
    "--name-column",
    "--portion-column",
    "--cap-column",
    "--keep",
    "--balance-column",
];

const ABOUT_EXPENSES: Options = &["--for-column", "--parts-column", "--skip-column", "--negate"];

const SPLIT: &[Rule] = &[
    Requires(&["--payment", "--settle"], "a sum to divide, or else who pays whom"),
    Needs(&["--names", "--portions"], &["--contributions"]),
    Excludes(COLUMNS_OF_PEOPLE, &["--contributions"]),
    Excludes(ABOUT_A_PAYMENT, &["--settle"]),
    Excludes(&["--portions", "--portion-column", "--payer-portion"], &[PRO_RATA]),
    Needs(&["--title", "--note"], &["--report"]),
    Excludes(&["--count-by"], &["--sum-by", "--contribution-column", "--settle"]),
    Needs(ABOUT_EXPENSES, &["--settle"]),
    Needs(&["--balance-column"], &["--settle"]),
    Excludes(ABOUT_EXPENSES, &["--contributions", "--balance-column"]),
    Excludes(&["--contribution-column", "--portion-column"], &["--balance-column"]),
];

pub(super) fn check(job: &Job, diagnostics: &Diagnostics) -> Outcome<()> {
    let mut given = Given(job.given());
    let tables = &job.tables;
    given.add("--sum-by", tables.sum_by.is_some());
    given.add("--count-by", tables.count_by.is_some());
    given.add("--skip-lines", !tables.skip_lines.is_empty());
    match &job.question {
        Question::Power(options) => {
            given.obey(POWER)?;
            check_blocs_beside_refusals(&given, options)?;
            check_one_for_each_quota(options)?;
            warn_of_namesakes(&options.voters.names, diagnostics);
            warn_of_what_coalitions_leave_out(&given, options, job, diagnostics);
            if given.has("--sort") && job.format == Format::Json && !job.files.report {
                let cause = "has no effect on JSON, where the voters keep their positions";
                diagnostics.report(Diagnostic::warning(cause).about("--sort"));
            }
        }
        Question::Rank(_) => {
            given.obey(RANK)?;
            check_quantiles_beside_queries(&given, job.format)?;
        }
        Question::Split(options) => {
            given.obey(SPLIT)?;
            warn_of_namesakes(&options.names, diagnostics);
        }
    }
    if given.has("--keep") && job.format == Format::Json && !job.files.report {
        let cause = "has no effect on JSON, which is the reply alone";
        diagnostics.report(Diagnostic::warning(cause).about("--keep"));
    }
    if !job.reads_table() && !job.files.queries {
        job.warn_that_no_table_is_read(diagnostics);
    }
    Ok(())
}

impl Job {
    /// The options that are set, less those about reading tables.
    pub(super) fn given(&self) -> Vec<&'static str> {
        let Files { tables, queries, chart, report } = self.files;
        let mut options = match &self.question {
            Question::Power(options) => options.listed(),
            Question::Rank(options) => options.listed(),
            Question::Split(options) => options.listed(),
        };
        match &self.question {
            Question::Power(power) => {
                options.push((ESTIMATE, power.method == Some(Method::Estimate)));
                let is_further = |&index: &Index| index != Index::ShapleyShubik;
                options.push((FURTHER_INDEX, power.groups.index.iter().any(is_further)));
            }
            Question::Split(split) => {
                options.push((PRO_RATA, split.basis == Some(Basis::Contribution)))
            }
            Question::Rank(_) => {}
        }
        options.extend([
            (TABLE, tables > 0),
            (SEVERAL_TABLES, tables > 1),
            ("--queries-file", queries),
            ("--chart", chart),
            ("--report", report),
        ]);
        options.into_iter().filter(|&(_, is_set)| is_set).map(|(option, _)| option).collect()
    }

    /// Contest text has one form in and one form out, so it goes with no other choice.
    pub fn check_for_contest(&self, diagnostics: &Diagnostics) -> Outcome<()> {
        let mut choices = self.given();
        choices.retain(|&option| option != TABLE);
        if self.format != Format::Table {
            choices.push("--format");
        }
        if let Some(choice) = choices.first() {
            let cause = format!("reads and prints contest text, so it takes no {choice}");
            return refuse("--contest", cause);
        }
        self.warn_that_no_table_is_read(diagnostics);
        Ok(())
    }

    fn warn_that_no_table_is_read(&self, diagnostics: &Diagnostics) {
        if self.tables != TableOptions::default() {
            let cause = "no table is read, so the flags for reading tables have no effect";
            diagnostics.report(Diagnostic::warning(cause));
        }
    }
}

struct Given(Vec<&'static str>);

impl Given {
    fn add(&mut self, option: &'static str, is_set: bool) {
        if is_set {
            self.0.push(option);
        }
    }

    fn has(&self, option: &str) -> bool {
        self.0.contains(&option)
    }

    fn first_of(&self, options: Options) -> Option<&'static str> {
        options.iter().copied().find(|option| self.has(option))
    }

    fn obey(&self, rules: &[Rule]) -> Outcome<()> {
        for rule in rules {
            match *rule {
                Needs(options, needed) => {
                    if let Some(option) = self.first_of(options)
                        && self.first_of(needed).is_none()
                    {
                        let needed = needed.join(" or ");
                        return refuse(option, format!("has no effect without {needed}"));
                    }
                }
                Excludes(options, others) => {
                    if let Some(option) = self.first_of(options)
                        && let Some(other) = self.first_of(others)
                    {
                        return refuse(option, format!("cannot go with {other}"));
                    }
                }
                Requires(options, meaning) => {
                    if self.first_of(options).is_none() {
                        return refuse(&options.join(" or "), format!("is needed: {meaning}"));
                    }
                }
            }
        }
        Ok(())
    }
}

fn refuse(option: &str, cause: impl std::fmt::Display) -> Outcome<()> {
    Err(Diagnostic::error(cause).about(option).into())
}

fn check_one_for_each_quota(options: &PowerOptions) -> Outcome<()> {
    let quotas = options.rules.quota.len();
    let columns = [
        ("--weight-column", options.voters.weight_column.len()),
        ("--compare-column", options.fairness.compare_column.len()),
    ];
    for (option, times) in columns {
        if times > 1 && times != quotas {
            let cause = format!(
                "is given {times} times, and --quota {quotas}; give it once, or once for each quota"
            );
            return refuse(option, cause);
        }
    }
    Ok(())
}

fn warn_of_namesakes(names: &[String], diagnostics: &Diagnostics) {
    let mut seen = HashSet::new();
    if let Some(name) = names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
        let cause = format!("{} is given twice, and each counts by itself", quoted(name));
        diagnostics.report(Diagnostic::warning(cause).about("--names"));
    }
}

/// What is more likely meant than a bloc, beside coalitions.
fn join_instead(options: &PowerOptions) -> Remedy {
    let join = match options.groups.bloc.first() {
        Some(members) => Remedy::set("--join", members),
        None => Remedy::give("--join"),
    };
    join.to("make one voter of a bloc's members, in its place")
}

fn check_blocs_beside_refusals(given: &Given, options: &PowerOptions) -> Outcome<()> {
    match given.first_of(BLOCS) {
        Some(option) if given.has("--never") => {
            let error = Diagnostic::error(format_args!("cannot go with {option}")).about("--never");
            Err(error.remedy(join_instead(options)).into())
        }
        _ => Ok(()),
    }
}

fn warn_of_what_coalitions_leave_out(
    given: &Given,
    options: &PowerOptions,
    job: &Job,
    diagnostics: &Diagnostics,
) {
    if given.first_of(COALITIONS).is_none() {
        return;
    }
    if let Some(option) = given.first_of(BLOCS) {
        let cause = "has no part in the list of coalitions, where each voter still acts by itself";
        diagnostics.report(Diagnostic::warning(cause).about(option).remedy(join_instead(options)));
    }
    // A report has all the figures.
    if job.format != Format::Csv || job.files.report {
        return;
    }
    for option in ABOUT_SINGLE_VOTERS {
        if given.has(option) {
            let cause = "is not shown, since CSV holds one table, which here is of the coalitions";
            diagnostics.report(Diagnostic::warning(cause).about(option));
        }
    }
}

fn check_quantiles_beside_queries(given: &Given, format: Format) -> Outcome<()> {
    // With no queries, a summary of the usual quantiles is given.
    if given.first_of(QUERIES).is_none() {
        return Ok(());
    }
    if given.has("--quantile-method") && !given.has("--quantiles") {
        return refuse("--quantile-method", "has no effect without --quantiles");
    }
    if given.has("--quantiles") && format == Format::Csv {
        return refuse(
            "--format",
            "CSV holds one table; give queries or --quantiles, and not both",
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::{Args, Command};

    use super::*;
    use crate::cli::job::rank::RankOptions;
    use crate::cli::job::split::SplitOptions;

    fn check_names<Flags: Args>(listed: Vec<(&str, bool)>, rules: &[Rule], besides: Options) {
        let command = Flags::augment_args(Command::new("reckon"));
        let longs = command.get_arguments().filter_map(|argument| argument.get_long());
        let flags: BTreeSet<_> = longs.map(|long| format!("--{long}")).collect();
        let listed = listed.iter().map(|(option, _)| option).chain(besides);
        assert_eq!(flags, listed.map(|&option| option.to_owned()).collect());

        for rule in rules {
            let named = match *rule {
                Needs(these, those) | Excludes(these, those) => [these, those].concat(),
                Requires(these, _) => these.to_vec(),
            };
            for option in named {
                let files = [TABLE, SEVERAL_TABLES, "--queries-file", "--chart", "--report"];
                let others =
                    [ESTIMATE, FURTHER_INDEX, PRO_RATA, "--sum-by", "--count-by", "--skip-lines"];
                let is_known = files.contains(&option) || others.contains(&option);
                assert!(flags.contains(option) || is_known, "{option}");
            }
        }
    }

    #[test]
    fn the_checks_see_every_flag_and_name_no_other() {
        check_names::<PowerOptions>(PowerOptions::default().listed(), POWER, &[]);
        check_names::<RankOptions>(RankOptions::default().listed(), RANK, &["--batch-size"]);
        check_names::<SplitOptions>(SplitOptions::default().listed(), SPLIT, &[]);
    }
}
