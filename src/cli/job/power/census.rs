//! A board that has populations and no votes yet. Its baseline is votes in proportion to population.

use super::voters::Voters;
use crate::cli::message::{Code, Log, Message, Outcome, Suggestion};
use crate::cli::options::{Opt, Options};
use crate::cli::table::{Places, skip_lines};
use crate::cli::text::name_or_position;
use crate::decimal::Decimal;
use crate::error::quoted;

const DEFAULT_TOLERANCE: &str = "2%";

/// Gives each member with no population its votes from `--set`. Returns the options that are left
/// to apply, with the defaults of a search from a census.
pub(super) fn complete(
    voters: &mut Voters,
    options: &Options,
    places: Option<&Places>,
    log: &Log,
) -> Outcome<Options> {
    let mut options = options.clone();
    let Some(places) = places.filter(|_| voters.is_census) else { return Ok(options) };
    for row in 0..voters.rows() {
        if !voters.weights[0][row].is_empty() {
            continue;
        }
        let is_theirs = |name: &str| voters.find(name, Opt::Set).is_ok_and(|it| it == Some(row));
        let Some(place) = options.set.iter().position(|it| is_theirs(&it.name)) else {
            return Err(places
                .origin
                .complete(ask_for_votes(voters, row, places.lines[row]))
                .into());
        };
        let votes = options.set.remove(place).number;
        let votes = votes.trim_start_matches('+');
        Decimal::parse_non_negative(votes, Opt::Set)?;
        voters.weights[0][row] = votes.to_owned();
    }

    if options.fairest_weights && options.total_votes.is_none() && options.within.is_none() {
        options.within = Some(DEFAULT_TOLERANCE.to_owned());
        let text = format!(
            "the table has no votes, so the plan has the fewest that are fair to within {DEFAULT_TOLERANCE}"
        );
        log.report(
            Message::note(Code::DefaultUsed, text)
                .suggest(Suggestion::option(Opt::Within).to("set another tolerance"))
                .suggest(Suggestion::option(Opt::TotalVotes).to("set the total")),
        );
    }
    Ok(options)
}

fn ask_for_votes(voters: &Voters, row: usize, line: u64) -> Message {
    let name = name_or_position(voters.names.get(row).map_or("", String::as_str), row);
    let text = format!("{} has neither a population nor votes", quoted(&name));
    let set = Suggestion::set(Opt::Set, format_args!("{name}=1"));
    Message::error(Code::MissingNumber, text)
        .at_line(line)
        .suggest(set.when("it is a chair with one vote; any other number will do too"))
        .suggest(skip_lines([line]))
}
