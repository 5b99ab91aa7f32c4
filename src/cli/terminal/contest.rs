//! The three problems as contest text: numbers in, and one line of numbers out for each answer.

use std::fmt::Display;

use super::output;
use super::tokens::Tokens;
use crate::cli::client::Connection;
use crate::cli::format::Source;
use crate::cli::job::rank::Counter;
use crate::cli::message::{Code, Failure, Log, Outcome};
use crate::cli::number::{Number, Numbers};
use crate::cli::options::{Options, Subcommand};
use crate::cli::table::Origin;
use crate::decimal::Decimal;
use crate::error::quoted;
use crate::proto::{ComputePowerRequest, SplitPaymentRequest};

/// Values are held in pieces of this many, so that no list is copied as it grows.
const VALUES_IN_A_PIECE: usize = 1 << 17;

/// The most queries that are held at a time.
const MAX_QUERIES: usize = 4 * VALUES_IN_A_PIECE;

const PAYMENT: &str = "100";

/// Nothing is printed until all the input has been answered.
pub(super) fn run(
    options: &Options,
    source: Source,
    connection: &Connection,
    log: &Log,
) -> Outcome<()> {
    let mut tokens = Tokens::new(source, log);
    match options.subcommand {
        Subcommand::Power => print(&swings(&mut tokens, connection)?),
        Subcommand::Rank => print(&[counts(&mut tokens, options, connection)?]),
        _ => print(&[payouts(&mut tokens, connection)?]),
    }
}

/// One game a line: the quota, and then the weights.
fn swings(tokens: &mut Tokens, connection: &Connection) -> Outcome<Vec<Vec<String>>> {
    let mut answers = Vec::new();
    let mut has_more = tokens.advance()?;
    while has_more {
        let line = tokens.line;
        let quota = tokens.word().to_owned();
        let mut weights = Vec::new();
        has_more = tokens.advance()?;
        while has_more && tokens.line == line {
            weights.push(decimal(tokens)?);
            has_more = tokens.advance()?;
        }
        if weights.is_empty() {
            let cause = format!(
                "too few numbers: {} stands alone, and a game is a quota and its weights",
                quoted(&quota)
            );
            return Err(tokens.origin.wrong_at(Code::InvalidContest, line, cause));
        }
        let called = connection.call(&ComputePowerRequest { quota, weights, ..Default::default() });
        let reply = called.map_err(|failure| on_line(failure, &tokens.origin, line))?;
        answers.push(reply.voters.into_iter().map(|voter| voter.swings).collect());
    }
    Ok(answers)
}

/// `n m`, then `n` values, then `m` queries.
fn counts(tokens: &mut Tokens, options: &Options, connection: &Connection) -> Outcome<Vec<u32>> {
    let mut values = List::announced(tokens, "values")?;
    let mut queries = List::announced(tokens, "queries")?;
    let mut pieces = Vec::new();
    while values.left > 0 {
        pieces.push(Numbers::from_iter(values.take(VALUES_IN_A_PIECE, tokens, number)?));
    }

    let mut counts = Vec::new();
    while queries.left > 0 {
        let batch = queries.take(options.batch_size().min(MAX_QUERIES), tokens, number)?;
        let mut counter = Counter::new(connection, &batch, options);
        for piece in &pieces {
            counter.add(piece)?;
        }
        counts.extend(counter.finish()?.counts);
    }
    queries.check_it_ends_the_text(tokens)?;
    Ok(counts)
}

/// `n`, then `n` amounts.
fn payouts(tokens: &mut Tokens, connection: &Connection) -> Outcome<Vec<String>> {
    let mut amounts = List::announced(tokens, "amounts")?;
    let mut contributions = amounts.take(1, tokens, decimal)?;
    let first_line = tokens.line;
    contributions.extend(amounts.take(amounts.left, tokens, decimal)?);
    amounts.check_it_ends_the_text(tokens)?;

    let request =
        SplitPaymentRequest { contributions, payment: PAYMENT.into(), ..Default::default() };
    let called = connection.call(&request);
    let reply = called.map_err(|failure| on_line(failure, &tokens.origin, first_line))?;
    Ok(reply.payouts.into_iter().map(|payout| payout.amount).collect())
}

/// Numbers whose count the text gives first.
struct List {
    name: &'static str,
    count: usize,
    left: usize,
}

impl List {
    fn announced(tokens: &mut Tokens, name: &'static str) -> Outcome<Self> {
        if !tokens.advance()? {
            return Err(tokens.wrong(format!("too few numbers: the count of {name} is missing")));
        }
        match tokens.word().parse() {
            Ok(count) => Ok(Self { name, count, left: count }),
            Err(_) => {
                Err(tokens.wrong(format!("{} is not a count of {name}", quoted(tokens.word()))))
            }
        }
    }

    /// Reads the next `most`, or all that are left.
    fn take<T>(
        &mut self,
        most: usize,
        tokens: &mut Tokens,
        read: impl Fn(&Tokens) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let mut taken = Vec::new();
        while self.left > 0 && taken.len() < most {
            if !tokens.advance()? {
                let Self { name, count, left } = *self;
                let found = count - left;
                return Err(tokens.wrong(format!(
                    "too few numbers: {count} {name} are announced, and the text ends after {found}"
                )));
            }
            taken.push(read(tokens)?);
            self.left -= 1;
        }
        Ok(taken)
    }

    fn check_it_ends_the_text(&self, tokens: &mut Tokens) -> Outcome<()> {
        if !tokens.advance()? {
            return Ok(());
        }
        let word = quoted(tokens.word());
        Err(tokens.wrong(format!("too many numbers: {word} follows the last of the {}", self.name)))
    }
}

fn number(tokens: &Tokens) -> Outcome<Number> {
    Number::parse_not_nan(tokens.word()).map_err(|problem| tokens.wrong(problem))
}

fn decimal(tokens: &Tokens) -> Outcome<String> {
    match Decimal::parse_non_negative(tokens.word(), "").map_err(Failure::from) {
        Ok(_) => Ok(tokens.word().to_owned()),
        Err(Failure::Field(field)) => Err(tokens.wrong(field.problem)),
        Err(other) => Err(other),
    }
}

/// Puts the line on a refusal of the input. Contest text takes no options, so it gets no suggestions.
fn on_line(failure: Failure, origin: &Origin, line: u64) -> Failure {
    match failure {
        Failure::Input(error) => origin.wrong_at(error.code, line, error.text),
        Failure::Field(field) => origin.wrong_at(
            Code::InvalidValue,
            line,
            format_args!("{}: {}", field.path, field.problem),
        ),
        other => other,
    }
}

fn print(lines: &[Vec<impl Display>]) -> Outcome<()> {
    output::print(|out| {
        for line in lines {
            for (place, number) in line.iter().enumerate() {
                let gap = if place == 0 { "" } else { " " };
                write!(out, "{gap}{number}")?;
            }
            writeln!(out)?;
        }
        Ok(())
    })
}
