//! The three problems as contest text: numbers in, and one line of numbers out for each answer.

use std::path::Path;

use crate::cli::client::{Client, Connection, Counter};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::measurements::Sink;
use crate::cli::input::{Origin, Source};
use crate::cli::number::Number;
use crate::cli::render;
use crate::decimal::Decimal;
use crate::error::quoted;
use crate::proto::{ComputePowerRequest, SplitPaymentRequest};

/// A word of the input, and its line.
type Token<'a> = (u64, &'a str);

struct Text {
    origin: Origin,
    text: String,
}

impl Text {
    fn read(path: Option<&Path>) -> Outcome<Self> {
        let (origin, text) = Source::open(path)?.read_to_string()?;
        Ok(Self {
            origin,
            text: text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{1a}', ""),
        })
    }

    fn tokens(&self) -> Vec<Token<'_>> {
        let lines = (1..).zip(self.text.lines());
        lines
            .flat_map(|(line, text)| text.split_whitespace().map(move |word| (line, word)))
            .collect()
    }

    /// Splits off the `N` counts at the start, and the lists that they announce.
    fn lists<'a, const N: usize>(
        &self,
        tokens: &'a [Token<'a>],
        names: [&str; N],
    ) -> Outcome<[&'a [Token<'a>]; N]> {
        let last_line = tokens.last().map_or(1, |&(line, _)| line);
        let mut counts = [0usize; N];
        for (i, (count, name)) in counts.iter_mut().zip(names).enumerate() {
            let missing = || {
                self.origin.wrong_at(
                    last_line,
                    format_args!("too few numbers: the count of {name} is missing"),
                )
            };
            let &(line, word) = tokens.get(i).ok_or_else(missing)?;
            let wrong = |_| {
                self.origin
                    .wrong_at(line, format_args!("{} is not a count of {name}", quoted(word)))
            };
            *count = word.parse().map_err(wrong)?;
        }
        let mut rest = &tokens[N..];
        let mut lists = [&rest[..0]; N];
        for ((list, count), name) in lists.iter_mut().zip(counts).zip(names) {
            let problem = format!(
                "too few numbers: {count} {name} are announced, and the text ends after {}",
                rest.len()
            );
            *list =
                rest.split_off(..count).ok_or_else(|| self.origin.wrong_at(last_line, problem))?;
        }
        match rest.first() {
            Some(&(line, word)) => {
                let problem = format_args!(
                    "too many numbers: {} follows the last of the {}",
                    quoted(word),
                    names[N - 1]
                );
                Err(self.origin.wrong_at(line, problem))
            }
            None => Ok(lists),
        }
    }

    fn decimals(&self, tokens: &[Token]) -> Outcome<Vec<String>> {
        let check = |&(line, word): &Token| match Decimal::parse_non_negative(
            word,
            format_args!("line {line}"),
        ) {
            Ok(_) => Ok(word.to_owned()),
            Err(error) => Err(Failure::Input(format!("{}, {error}", self.origin))),
        };
        tokens.iter().map(check).collect()
    }

    /// Puts the line on a refusal of the input.
    fn locate(&self, line: u64, failure: Failure) -> Failure {
        match &failure {
            Failure::Refused(status) if failure.exit_status() == 2 => {
                self.origin.wrong_at(line, status.message())
            }
            _ => failure,
        }
    }
}

/// Nothing is printed until all the input has been answered.
fn print(lines: &[Vec<String>]) -> Outcome<()> {
    render::to_stdout(|out| lines.iter().try_for_each(|line| writeln!(out, "{}", line.join(" "))))
}

/// One game a line: the quota, and then the weights.
pub(super) fn power(path: Option<&Path>, connection: &Connection) -> Outcome<()> {
    let text = Text::read(path)?;
    let mut answers = Vec::new();
    for game in text.tokens().chunk_by(|a, b| a.0 == b.0) {
        let ((line, quota), weights) = (game[0], text.decimals(&game[1..])?);
        if weights.is_empty() {
            let problem = format_args!(
                "too few numbers: {} stands alone, and a game is a quota and its weights",
                quoted(quota)
            );
            return Err(text.origin.wrong_at(line, problem));
        }
        let request =
            ComputePowerRequest { quota: quota.to_owned(), weights, ..Default::default() };
        let reply = connection
            .call(Client::compute_power, &request)
            .map_err(|failure| text.locate(line, failure))?;
        answers.push(reply.voters.into_iter().map(|voter| voter.swings).collect());
    }
    print(&answers)
}

/// `n m`, then `n` values, then `m` queries.
pub(super) fn rank(path: Option<&Path>, connection: &Connection, batch_size: usize) -> Outcome<()> {
    let text = Text::read(path)?;
    let tokens = text.tokens();
    let [values, queries] = text.lists(&tokens, ["values", "queries"])?.map(|list| {
        let number = |&(line, word): &Token| {
            Number::parse_not_nan(word).map_err(|problem| text.origin.wrong_at(line, problem))
        };
        list.iter().map(number).collect::<Outcome<Vec<_>>>()
    });
    let (values, queries) = (values?, queries?);
    let mut counter = Counter::new(connection, &queries, false, None, batch_size);
    values.into_iter().try_for_each(|value| counter.one(0, value))?;
    print(&[counter.finish()?.counts.iter().map(u32::to_string).collect()])
}

/// `n`, then `n` amounts. The payment is 100.
pub(super) fn split(path: Option<&Path>, connection: &Connection) -> Outcome<()> {
    let text = Text::read(path)?;
    let tokens = text.tokens();
    let [amounts] = text.lists(&tokens, ["amounts"])?;
    let request = SplitPaymentRequest {
        contributions: text.decimals(amounts)?,
        payment: "100".into(),
        ..Default::default()
    };
    let (line, _) = amounts.first().unwrap_or(&tokens[0]);
    let reply = connection
        .call(Client::split_payment, &request)
        .map_err(|failure| text.locate(*line, failure))?;
    print(&[reply.payouts.into_iter().map(|payout| payout.amount).collect()])
}
