//! The three problems as contest text: numbers in, and one line of numbers out for each answer.

use std::fmt::Display;
use std::path::Path;

use crate::cli::client::{Client, Connection, Counter};
use crate::cli::console::files;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::measurements::Sink;
use crate::cli::input::{Origin, Tokens};
use crate::cli::number::{Number, Numbers};
use crate::cli::render;
use crate::decimal::Decimal;
use crate::error::quoted;
use crate::proto::{ComputePowerRequest, SplitPaymentRequest};

/// Values are held in pieces of this many, so that no list is copied as it grows.
const PIECE: usize = 1 << 17;

/// One game a line: the quota, and then the weights.
pub(super) fn power(path: Option<&Path>, connection: &Connection) -> Outcome<()> {
    let mut tokens = Tokens::new(files::open(path)?)?;
    let (mut answers, mut has_more) = (Vec::new(), tokens.advance()?);
    while has_more {
        let (line, quota, mut weights) = (tokens.line, tokens.word().to_owned(), Vec::new());
        has_more = tokens.advance()?;
        while has_more && tokens.line == line {
            weights.push(decimal(&tokens)?);
            has_more = tokens.advance()?;
        }
        if weights.is_empty() {
            let problem = format_args!(
                "too few numbers: {} stands alone, and a game is a quota and its weights",
                quoted(&quota)
            );
            return Err(tokens.origin.wrong_at(line, problem));
        }
        let request = ComputePowerRequest { quota, weights, ..Default::default() };
        let called = connection.call(Client::compute_power, &request);
        let reply = called.map_err(|failure| locate(&tokens.origin, line, failure))?;
        answers.push(reply.voters.into_iter().map(|voter| voter.swings).collect());
    }
    print(&answers)
}

/// `n m`, then `n` values, then `m` queries.
pub(super) fn rank(path: Option<&Path>, connection: &Connection, batch_size: usize) -> Outcome<()> {
    let mut tokens = Tokens::new(files::open(path)?)?;
    let mut values = List::announced(&mut tokens, "values")?;
    let mut queries = List::announced(&mut tokens, "queries")?;
    let number = |tokens: &Tokens| {
        Number::parse_not_nan(tokens.word()).map_err(|problem| tokens.wrong(problem))
    };
    let (mut pieces, mut counts) = (Vec::new(), Vec::new());
    while values.left > 0 {
        let mut piece = Numbers::default();
        values.take(PIECE, &mut tokens, number)?.into_iter().for_each(|value| piece.push(value));
        pieces.push(piece);
    }
    while queries.left > 0 {
        let batch = queries.take(batch_size.min(4 * PIECE), &mut tokens, number)?;
        let mut counter = Counter::new(connection, &batch, false, None, batch_size);
        pieces.iter().try_for_each(|piece| counter.many(piece))?;
        counts.extend(counter.finish()?.counts);
    }
    queries.ends_the_text(&mut tokens)?;
    print(&[counts])
}

/// `n`, then `n` amounts. The payment is 100.
pub(super) fn split(path: Option<&Path>, connection: &Connection) -> Outcome<()> {
    let mut tokens = Tokens::new(files::open(path)?)?;
    let mut amounts = List::announced(&mut tokens, "amounts")?;
    let mut contributions = amounts.take(1, &mut tokens, decimal)?;
    let line = tokens.line;
    contributions.extend(amounts.take(amounts.left, &mut tokens, decimal)?);
    amounts.ends_the_text(&mut tokens)?;
    let request =
        SplitPaymentRequest { contributions, payment: "100".into(), ..Default::default() };
    let called = connection.call(Client::split_payment, &request);
    let reply = called.map_err(|failure| locate(&tokens.origin, line, failure))?;
    print(&[reply.payouts.into_iter().map(|payout| payout.amount).collect()])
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
            return Err(
                tokens.wrong(format_args!("too few numbers: the count of {name} is missing"))
            );
        }
        let word = tokens.word();
        let wrong = |_| tokens.wrong(format_args!("{} is not a count of {name}", quoted(word)));
        word.parse().map(|count| Self { name, count, left: count }).map_err(wrong)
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
                let (name, count, found) = (self.name, self.count, self.count - self.left);
                return Err(tokens.wrong(format_args!(
                    "too few numbers: {count} {name} are announced, and the text ends after {found}"
                )));
            }
            taken.push(read(tokens)?);
            self.left -= 1;
        }
        Ok(taken)
    }

    fn ends_the_text(&self, tokens: &mut Tokens) -> Outcome<()> {
        if !tokens.advance()? {
            return Ok(());
        }
        let (word, name) = (quoted(tokens.word()), self.name);
        Err(tokens.wrong(format_args!("too many numbers: {word} follows the last of the {name}")))
    }
}

fn decimal(tokens: &Tokens) -> Outcome<String> {
    match Decimal::parse_non_negative(tokens.word(), format_args!("line {}", tokens.line)) {
        Ok(_) => Ok(tokens.word().to_owned()),
        Err(error) => Err(Failure::input(format!("{}, {error}", tokens.origin))),
    }
}

/// Puts the line on a refusal of the input.
fn locate(origin: &Origin, line: u64, failure: Failure) -> Failure {
    match &failure {
        Failure::Refused(status) if failure.exit_status() == 2 => {
            origin.wrong_at(line, status.message())
        }
        _ => failure,
    }
}

/// Nothing is printed until all the input has been answered.
fn print(lines: &[Vec<impl Display>]) -> Outcome<()> {
    render::to_stdout(|out| {
        lines.iter().try_for_each(|line| {
            let gaps = std::iter::once("").chain(std::iter::repeat(" "));
            gaps.zip(line).try_for_each(|(gap, number)| write!(out, "{gap}{number}"))?;
            writeln!(out)
        })
    })
}
