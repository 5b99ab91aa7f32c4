//! Refuses options that do not go together, and warns of any that would have no effect.
//!
//! Most rules are part of the options' declarations. Only those that depend on values are here.

use std::collections::HashSet;

use crate::cli::message::{Code, Log, Message, Outcome, Suggestion};
use crate::cli::options::{Format, Opt, Options, READING_TABLES, Subcommand};
use crate::cli::text::counted;
use crate::error::quoted;

/// What a CSV of coalitions has no columns for.
const ABOUT_SINGLE_VOTERS: &[Opt] = &[
    Opt::Index,
    Opt::ShapleyShubik,
    Opt::Audit,
    Opt::SquareRoot,
    Opt::Populations,
    Opt::PopulationColumn,
    Opt::CompareColumn,
    Opt::FairestQuota,
    Opt::FairestWeights,
    Opt::Sort,
];

pub(in crate::cli) fn check(options: &Options, log: &Log) -> Outcome<()> {
    for option in options.given() {
        check_declared_rules(option, options)?;
    }
    if options.contest {
        return check_contest(options);
    }
    if !options.reads_table() && options.queries_file.is_none() {
        for option in options.given().filter(|it| it.declaration().section == READING_TABLES) {
            log.report(no_effect(option, "no table is read"));
        }
    }
    if options.format == Some(Format::Json)
        && options.report.is_none()
        && let Some(option) = options.first_of(&[Opt::Sort, Opt::Keep])
    {
        log.report(no_effect(option, "JSON is the server's reply as it is"));
    }
    warn_of_repeated_names(&options.names, log);
    match options.subcommand {
        Subcommand::Power => check_power(options, log),
        Subcommand::Rank => check_rank(options),
        Subcommand::Split | Subcommand::Web => Ok(()),
    }
}

fn check_declared_rules(option: Opt, options: &Options) -> Outcome<()> {
    let subcommand = options.subcommand;
    if !option.belongs_to(subcommand) {
        let text = format!("reckon {subcommand} does not take this option");
        return Err(Message::error(Code::UnknownOption, text).about(option).into());
    }
    let declaration = option.declaration();
    if let Some(other) = options.first_of(&declaration.excludes) {
        return Err(Message::conflict(option, other).into());
    }
    for needed in &declaration.needs {
        let mut one_of = needed.to_vec();
        one_of.retain(|other| other.belongs_to(subcommand));
        if !one_of.is_empty() && options.first_of(&one_of).is_none() {
            return Err(Message::needs(option, one_of).into());
        }
    }
    Ok(())
}

fn no_effect(option: Opt, reason: &str) -> Message {
    Message::warning(Code::NoEffect, format_args!("it has no effect, since {reason}")).about(option)
}

/// Contest text has one form in and one form out, so it goes with no option that changes either.
fn check_contest(options: &Options) -> Outcome<()> {
    if options.files.len() > 1 {
        return Err(Message::invalid(Opt::Contest, "contest text is read from one file").into());
    }
    let is_allowed = |option: Opt| match option {
        Opt::Contest | Opt::File | Opt::Files | Opt::BatchSize => true,
        Opt::Format => options.format == Some(Format::Table),
        _ => option.belongs_to(Subcommand::Web),
    };
    match options.given().find(|&option| !is_allowed(option)) {
        Some(other) => Err(Message::conflict(Opt::Contest, other).into()),
        None => Ok(()),
    }
}

fn warn_of_repeated_names(names: &[String], log: &Log) {
    let mut seen = HashSet::new();
    if let Some(name) = names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
        let text = format!("{} is given twice, and each counts by itself", quoted(name));
        log.report(Message::warning(Code::RepeatedName, text).about(Opt::Names));
    }
}

fn check_power(options: &Options, log: &Log) -> Outcome<()> {
    let quotas = options.quota.len().max(1);
    for (option, times) in [
        (Opt::WeightColumn, options.weight_column.len()),
        (Opt::CompareColumn, options.compare_column.len()),
    ] {
        if times > 1 && times != quotas {
            let text = format!(
                "it is used {times} times for {}; use it once, or once for each quota",
                counted(quotas, "quota")
            );
            return Err(Message::invalid(option, text).into());
        }
    }

    if options.first_of(&[Opt::Coalitions, Opt::MostCoalitions, Opt::With, Opt::Without]).is_none()
    {
        return Ok(());
    }
    if let Some(option) = options.first_of(&[Opt::Bloc, Opt::BlocColumn]) {
        let text = "in the list of coalitions each voter still acts by itself";
        log.report(Message::warning(Code::NoEffect, text).about(option).suggest(join(options)));
    }
    // A report has all the figures.
    if options.format == Some(Format::Csv) && options.report.is_none() {
        for &option in ABOUT_SINGLE_VOTERS.iter().filter(|&&option| options.has(option)) {
            log.report(no_effect(option, "the CSV holds only the coalitions"));
        }
    }
    Ok(())
}

/// What is more likely meant than a bloc, beside coalitions or rivals.
pub(super) fn join(options: &Options) -> Suggestion {
    let join = match options.bloc.first() {
        Some(members) => Suggestion::set(Opt::Join, members),
        None => Suggestion::option(Opt::Join),
    };
    join.to("make one voter of the bloc's members instead")
}

fn check_rank(options: &Options) -> Outcome<()> {
    if options.files.len() > 1
        && let Some(option) = options.first_of(&[Opt::SumBy, Opt::CountBy, Opt::SkipLines])
    {
        let text = "it works on one file, so concatenate the files first";
        return Err(Message::error(Code::OptionConflict, text).about(option).into());
    }
    // With no queries, a summary of the usual quantiles is given.
    let has_queries = options.first_of(&[Opt::Queries, Opt::QueriesFile]).is_some();
    if has_queries && options.quantiles.is_empty() && options.quantile_method.is_some() {
        return Err(Message::needs(Opt::QuantileMethod, vec![Opt::Quantiles]).into());
    }

    Ok(())
}
