//! Numbers as people type them into the page's fields, turned into the values of options.

use crate::cli::detect::{Evidence, Written, is_currency};
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Mark, Opt};
use crate::cli::text::separated;
use crate::error::quoted;

/// The value that a flag would take. A number with two readings is a question.
pub(super) fn value(option: Opt, typed: &str) -> Outcome<String> {
    match option {
        // The percent sign stands beside the field.
        Opt::Within | Opt::VotesWithin => {
            Ok(format!("{}%", typed.trim_end_matches(['%', ' ']).replace(',', ".")))
        }
        Opt::Payment | Opt::Cap | Opt::Minimum | Opt::TotalVotes | Opt::MostVotes => {
            numbers(option, typed, &[typed])
        }
        Opt::Queries => numbers(option, typed, &Vec::from_iter(typed.split(", ").map(str::trim))),
        _ => Ok(typed.to_owned()),
    }
}

fn numbers(option: Opt, typed: &str, items: &[&str]) -> Outcome<String> {
    let read_with = |mark| items.iter().map(move |item| number(item, mark));
    let listed = |mark| read_with(mark).collect::<Vec<_>>().join(", ");
    if listed(Mark::Point) == listed(Mark::Comma) {
        return Ok(listed(Mark::Point));
    }
    let text = format!("{} can be read in more than one way", quoted(typed));
    let mut question = Message::error(Code::InvalidOption, text).about(option);
    for mark in [Mark::Point, Mark::Comma] {
        let values: Vec<_> = read_with(mark).map(|number| in_cents_if_exact(&number)).collect();
        let written_out: Vec<_> = values.iter().map(|number| separated(number)).collect();
        let reading = Suggestion::set(option, values.join(", ")).when(written_out.join(" and "));
        question = question.suggest(reading);
    }
    let apart = typed.replace(", ", ",").replace(',', ", ");
    // Nobody writes "000" for a number of its own.
    if option == Opt::Queries && apart != typed && !typed.contains(",0") {
        question =
            question.suggest(Suggestion::set(option, &apart).when(apart.replace(", ", " and ")));
    }
    Err(question.into())
}

/// `mark` decides only where the text itself does not. Text that is no number is left to the option.
fn number(text: &str, mark: Mark) -> String {
    let Some((number, evidence)) = Written::parse(text) else { return text.to_owned() };
    let mark = if let Evidence::Only(certain) = evidence { certain } else { mark };
    let unit = if is_currency(number.unit) { "" } else { number.unit };
    number.decimal(mark).map_or_else(|| text.to_owned(), |decimal| decimal + unit)
}

/// "6.00" for "6.000", which could be taken for six thousand again.
fn in_cents_if_exact(number: &str) -> String {
    let has_three_places = number.split_once('.').is_some_and(|(_, places)| places.len() == 3);
    number.strip_suffix('0').filter(|_| has_three_places).unwrap_or(number).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_with_one_reading_is_taken() {
        for (option, typed, want) in [
            (Opt::Within, "0.5", "0.5%"),
            (Opt::VotesWithin, "2,5 %", "2.5%"),
            (Opt::Payment, "$6,000.00", "6000.00"),
            (Opt::Payment, "6.000,50 €", "6000.50"),
            (Opt::Cap, "0.125", "0.125"),
            (Opt::Queries, "12,5, 300 ms", "12.5, 300ms"),
        ] {
            assert_eq!(value(option, typed).unwrap(), want);
        }
    }

    #[test]
    fn each_reading_of_another_is_written_out() {
        let readings = |option, typed| -> Vec<String> {
            let question = value(option, typed).unwrap_err().into_message().unwrap();
            question.suggestions.iter().map(|it| it.reason().unwrap().to_owned()).collect()
        };
        assert_eq!(readings(Opt::Payment, "6.000"), ["6.00", "6,000"]);
        assert_eq!(readings(Opt::Queries, "1,000"), ["1,000", "1.00"]);
        assert_eq!(readings(Opt::Queries, "100,255"), ["100,255", "100.255", "100 and 255"]);
    }
}
