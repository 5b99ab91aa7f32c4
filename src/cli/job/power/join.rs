//! `--join`: several voters become one, in the place of the first.

use super::voters::{RuleWeights, Voters};
use crate::cli::arithmetic::Total;
use crate::cli::message::{Code, Log, Message, Outcome};
use crate::cli::options::Opt;
use crate::cli::table::Places;
use crate::cli::text::name_or_position;
use crate::decimal::Decimal;
use crate::error::quoted;

/// Stands between the names of those joined, as in "CDU/CSU".
const JOINT: &str = "/";

/// Joins the voters with these `names`, which may follow a name for the whole and "=". `places` follows the rows.
pub(super) fn apply(
    voters: &mut Voters,
    names: &str,
    places: Option<&mut Places>,
    log: &Log,
) -> Outcome<()> {
    let (whole, names) = match names.split_once('=') {
        Some((whole, parts)) if !voters.names.iter().any(|name| name.contains('=')) => {
            (whole.trim(), parts)
        }
        _ => ("", names),
    };
    let rows = voters.group(names, Opt::Join)?;
    if !whole.is_empty()
        && voters.find(whole, Opt::Join)?.is_some_and(|other| !rows.contains(&other))
    {
        return Err(Message::invalid(
            Opt::Join,
            format!("another voter is called {}", quoted(whole)),
        )
        .into());
    }
    for cause in surprises(voters, &rows) {
        log.report(Message::warning(Code::VotersChanged, cause).about(Opt::Join));
    }
    // Positions are about to change, so those who go by one keep it as their name.
    voters.names.resize(voters.rows(), String::new());
    for (row, name) in voters.names.iter_mut().enumerate() {
        *name = name_or_position(name, row).into_owned();
    }
    let joined = Joined { rows };

    let members = |row: usize| voters.headcounts.get(row).copied().unwrap_or(1);
    let own_weights = voters.rule_weights.values_mut().filter_map(|weights| match weights {
        RuleWeights::Own(list) => Some(list),
        RuleWeights::Votes(_) => None,
    });
    let mut lists: Vec<_> =
        voters.weights.iter_mut().chain(&mut voters.compared).chain(own_weights).collect();
    let mut sums = Vec::new();
    for list in &lists {
        sums.push(joined.sum(list, "weights", members)?);
    }
    let population = joined.sum(&voters.populations, "fairness.populations", |_| 1)?;
    let bloc = joined.bloc(&voters.blocs, names)?;

    for (list, sum) in lists.iter_mut().zip(sums) {
        joined.replace(list, sum);
    }
    joined.replace(&mut voters.populations, population);
    joined.replace(&mut voters.blocs, bloc);
    joined.replace(&mut voters.headcounts, 1);
    let colour = joined.rows.iter().find_map(|&row| *voters.colours.get(row)?);
    joined.replace(&mut voters.colours, colour);
    if let Some(places) = places {
        let line = places.lines[joined.rows[0]];
        joined.replace(&mut places.lines, line);
    }
    rename(voters, &joined, whole);
    Ok(())
}

/// What joining these rows does that may not be meant.
fn surprises(voters: &Voters, rows: &[usize]) -> Vec<&'static str> {
    let mut surprises = Vec::new();
    if rows.iter().any(|&row| voters.headcounts.get(row).is_some_and(|&members| members > 1)) {
        surprises.push("all the members of these rows become one voter, with one head");
    }
    let populations = || rows.iter().filter_map(|&row| voters.populations.get(row));
    if populations().any(String::is_empty) && !populations().all(String::is_empty) {
        surprises.push(
            "one of these has no population, so its votes are counted for the others' people",
        );
    }
    surprises
}

/// Names the joined voter, and lets the name of each part go on standing for it.
fn rename(voters: &mut Voters, joined: &Joined, given: &str) {
    let parts: Vec<String> = joined.rows.iter().map(|&row| voters.names[row].clone()).collect();
    let whole = if given.is_empty() { parts.join(JOINT) } else { given.to_owned() };
    for (_, earlier_whole) in &mut voters.joined {
        if parts.contains(earlier_whole) {
            earlier_whole.clone_from(&whole);
        }
    }
    voters.joined.extend(parts.into_iter().map(|part| (part, whole.clone())));
    joined.replace(&mut voters.names, whole);
}

struct Joined {
    /// In the order in which they were named.
    rows: Vec<usize>,
}

impl Joined {
    /// The sum of their entries in the request's list `field`. It is empty if they all are.
    fn sum(&self, list: &[String], field: &str, times: impl Fn(usize) -> u32) -> Outcome<String> {
        let mut terms = Vec::new();
        for &row in &self.rows {
            let Some(entry) = list.get(row).filter(|entry| !entry.is_empty()) else { continue };
            Decimal::parse_non_negative(entry, format_args!("{field}[{row}]"))?;
            terms.push((entry, times(row)));
        }
        Ok(Total::of(terms))
    }

    /// The bloc that any of them is in.
    fn bloc(&self, blocs: &[String], names: &str) -> Outcome<String> {
        let mut theirs = self.rows.iter().filter_map(|&row| blocs.get(row));
        let first = theirs.find(|bloc| !bloc.is_empty()).cloned().unwrap_or_default();
        if theirs.any(|bloc| !bloc.is_empty() && *bloc != first) {
            let cause = format!("{} are in different blocs", quoted(names));
            return Err(Message::invalid(Opt::Join, cause).into());
        }
        Ok(first)
    }

    /// Puts `entry` in the place of the first, and takes the others out. An empty list stays so.
    fn replace<T>(&self, list: &mut Vec<T>, entry: T) {
        if list.is_empty() {
            return;
        }
        list[self.rows[0]] = entry;
        let mut others = self.rows[1..].to_vec();
        others.sort_unstable();
        for &row in others.iter().rev() {
            list.remove(row);
        }
    }
}
