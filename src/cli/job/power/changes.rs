//! What if: `--join`, `--round-to`, `--spread` and `--set`, each of which maps voters to voters.

use num_bigint::BigUint;

use super::voters::Voters;
use super::{join, rounding};
use crate::budget::Limits;
use crate::cli::arithmetic::{Total, in_units, roughly, ten_to};
use crate::cli::message::{Code, Failure, Log, Message, Outcome};
use crate::cli::options::{Assignment, Opt, Options};
use crate::cli::table::Places;
use crate::decimal::{Decimal, Scaled, write_short};
use crate::error::quoted;

/// The significant digits of a remainder's population, where that is no exact decimal.
const POPULATION_DIGITS: u32 = 6;

pub(super) struct Changed {
    pub now: Voters,
    /// With `--set`: the voters without it.
    pub earlier: Option<Voters>,
}

pub(super) fn apply(
    mut voters: Voters,
    changes: &Options,
    mut places: Option<&mut Places>,
    log: &Log,
) -> Outcome<Changed> {
    voters.are_percentages |= add_up_to_100(&voters);
    for list in &changes.join {
        join::apply(&mut voters, list, places.as_deref_mut(), log)?;
    }
    if let Some(unit) = &changes.round_to {
        rounding::apply(&mut voters, unit, log)?;
    }

    let mut spread_rows = Vec::new();
    for holding in &changes.spread {
        let holding = &in_votes(holding, &voters, Opt::Spread)?;
        let row = voters.position(&holding.name, Opt::Spread)?;
        if spread_rows.contains(&row) {
            return Err(refusal(Opt::Spread, format!("{} is spread twice", quoted(&holding.name))));
        }
        voters = spread(voters, row, holding)?;
        spread_rows.push(row);
    }
    if changes.set.is_empty() {
        return Ok(Changed { now: voters, earlier: None });
    }

    let earlier = voters.clone();
    let mut set_rows = Vec::new();
    for votes in &changes.set {
        let votes = &in_votes(votes, &voters, Opt::Set)?;
        let name = quoted(&votes.name);
        if let Some(whole) = voters.joined_into(&votes.name).filter(|_| !is_change(votes)) {
            let whole = quoted(whole);
            let cause =
                format!("{name} is a part of {whole}; set that, or write a change with + or -");
            return Err(refusal(Opt::Set, cause));
        }
        let warn = |cause| log.report(Message::warning(Code::VotersChanged, cause).about(Opt::Set));
        let row = match voters.find(&votes.name, Opt::Set)? {
            Some(row) => row,
            None if is_change(votes) => return Err(voters.no_such_voter(&votes.name, Opt::Set)),
            None => {
                let added = add_voter(&mut voters, votes.name.clone(), "0", Opt::Set)?;
                warn(format!("no voter is called {name}, so one is added"));
                added
            }
        };
        if spread_rows.contains(&row) {
            let cause = format!(
                "{name} is spread among many holders, so it has no one figure to set; \
                 change its votes in the input"
            );
            return Err(refusal(Opt::Set, cause));
        }
        if set_rows.contains(&row) && !is_change(votes) {
            warn(format!("{name} is set more than once, and only the last figure counts"));
        }
        voters = set(voters, row, votes)?;
        set_rows.push(row);
    }
    Ok(Changed { now: voters, earlier: Some(earlier) })
}

fn refusal(option: Opt, cause: String) -> Failure {
    Message::invalid(option, cause).into()
}

fn add_up_to_100(voters: &Voters) -> bool {
    // This float only tells what the votes are.
    let total: f64 = voters.weights[0].iter().map(|it| roughly(it)).sum();
    (total - 100.0).abs() <= 0.5 && voters.headcounts.is_empty()
}

/// Takes the sign off "0.1%", where the votes are percentages themselves.
fn in_votes(given: &Assignment, voters: &Voters, option: Opt) -> Outcome<Assignment> {
    let Some(number) = given.number.strip_suffix('%') else { return Ok(given.clone()) };
    if !voters.are_percentages {
        let cause = format!(
            "{} is a percentage, and the votes are not; give a number of votes",
            quoted(&given.number)
        );
        return Err(refusal(option, cause));
    }
    Ok(Assignment { name: given.name.clone(), number: number.trim().to_owned() })
}

/// A sign makes the number a change to the votes.
fn is_change(votes: &Assignment) -> bool {
    votes.number.starts_with(['+', '-'])
}

fn set(mut voters: Voters, row: usize, votes: &Assignment) -> Outcome<Voters> {
    let number = Decimal::parse(&votes.number, Opt::Set)?;
    for weights in &mut voters.weights {
        if !is_change(votes) {
            weights[row].clone_from(&votes.number);
            continue;
        }
        let mut sum = Total::default();
        sum.add(Decimal::parse(&weights[row], format_args!("weights[{row}]"))?);
        sum.add(number);
        let sum = sum.write();
        if sum.starts_with('-') {
            let name = quoted(&votes.name);
            let cause =
                format!("{name} has {}, so {} leaves less than none", weights[row], votes.number);
            return Err(refusal(Opt::Set, cause));
        }
        weights[row] = sum;
    }
    Ok(voters)
}

/// Adds a last row, of one voter with no district and no bloc, and returns its position.
fn add_voter(voters: &mut Voters, name: String, votes: &str, option: Opt) -> Outcome<usize> {
    if voters.has_other_weights() {
        let cause = format!("{} is new, and has no weight under the further rules", quoted(&name));
        return Err(refusal(option, cause));
    }
    let row = voters.rows();
    voters.names.resize(row, String::new());
    voters.names.push(name);
    for weights in &mut voters.weights {
        weights.push(votes.to_owned());
    }
    if !voters.headcounts.is_empty() {
        voters.headcounts.push(1);
    }
    if !voters.colours.is_empty() {
        voters.colours.push(None);
    }
    for list in [&mut voters.populations, &mut voters.blocs] {
        if !list.is_empty() {
            list.push(String::new());
        }
    }
    Ok(row)
}

/// Turns a row into holders of one size, and one more for what is left.
fn spread(mut voters: Voters, row: usize, holding: &Assignment) -> Outcome<Voters> {
    let name = quoted(&holding.name);
    let votes = voters.weights[0][row].clone();
    voters.headcounts.resize(voters.rows(), 1);
    let has_one_weight =
        !voters.has_other_weights() && voters.weights.iter().all(|list| list[row] == votes);
    if voters.headcounts[row] > 1 || !has_one_weight {
        let cause = format!("{name} must be one voter, with one weight under every rule and quota");
        return Err(refusal(Opt::Spread, cause));
    }

    let all = Decimal::parse_non_negative(&votes, format_args!("weights[{row}]"))?;
    let each = Decimal::parse_non_negative(&holding.number, Opt::Spread)?;
    let Scaled { units, places, .. } =
        Scaled::new(&[all, each], Opt::Spread.declaration().flag, &Limits::DEFAULT)?;
    let [all_units, units_each] = units[..] else { unreachable!("two were scaled") };
    let holders = all_units.checked_div(units_each).and_then(|count| u32::try_from(count).ok());
    let Some(holders @ 1..) = holders else {
        let each = &holding.number;
        let cause = format!("{name} has {votes}, which cannot be spread in holdings of {each}");
        return Err(refusal(Opt::Spread, cause));
    };
    voters.headcounts[row] = holders;
    for weights in &mut voters.weights {
        weights[row].clone_from(&holding.number);
    }

    let units_left = all_units % units_each;
    if units_left > 0 {
        let name = format!("{} (the rest)", holding.name);
        let rest = add_voter(&mut voters, name, &write_short(units_left, places), Opt::Spread)?;
        move_people(&mut voters.populations, row, rest, units_left, all_units)?;
    }
    Ok(voters)
}

/// Moves `part / whole` of one row's population, if it has any, to another row.
fn move_people(
    populations: &mut [String],
    from: usize,
    to: usize,
    part: u128,
    whole: u128,
) -> Outcome<()> {
    let Some(text) = populations.get(from).filter(|text| !text.is_empty()) else { return Ok(()) };
    let people = Decimal::parse_non_negative(text, format_args!("fairness.populations[{from}]"))?;
    let mut places = people.places();
    let mut all = in_units(people, places);

    // Add decimal places until the part that moves is exact, or has digits enough.
    let is_exact = |all: &BigUint| all * part % whole == BigUint::ZERO;
    let has_digits_enough = |all: &BigUint| all * part / whole >= ten_to(POPULATION_DIGITS - 1);
    while !is_exact(&all) && !has_digits_enough(&all) {
        all *= 10u8;
        places += 1;
    }
    let moved = &all * part / whole;
    populations[from] = write_short(all - &moved, places);
    populations[to] = write_short(moved, places);
    Ok(())
}
