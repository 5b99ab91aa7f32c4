//! The three problems as contest text: numbers in, and one line of numbers out for each answer.

use std::path::Path;

use crate::cli::client::{Client, Connection, Counter};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::measurements::Sink;
use crate::cli::input::{Origin, Source};
use crate::cli::number::{Number, Numbers};
use crate::cli::render;
use crate::decimal::Decimal;
use crate::error::quoted;
use crate::proto::{ComputePowerRequest, SplitPaymentRequest};

/// Values are held in pieces of this many, so that no list is copied as it grows.
const PIECE: usize = 1 << 17;

/// A word of the input, and its line.
type Token<'a> = (u64, &'a str);

struct Text {
    origin: Origin,
    text: String,
}

impl Text {
    fn read(path: Option<&Path>) -> Outcome<Self> {
        let (origin, text) = Source::open(path)?.read_to_string()?;
        // A lone carriage return ends a line too, and some editors close a file with Ctrl-Z.
        let is_odd =
            text.contains('\u{1a}') || text.split('\r').skip(1).any(|rest| !rest.starts_with('\n'));
        let text = if is_odd {
            text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{1a}', "")
        } else {
            text
        };
        Ok(Self { origin, text })
    }

    fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        (1..)
            .zip(self.text.lines())
            .flat_map(|(line, text)| text.split_whitespace().map(move |word| (line, word)))
    }

    /// The `N` counts at the start, once the lists that they announce are seen to follow.
    fn counts<const N: usize>(&self, names: [&str; N]) -> Outcome<[usize; N]> {
        let (all, last_line) =
            self.tokens().fold((0usize, 1), |(all, _), (line, _)| (all + 1, line));
        let too_few = |problem: String| {
            self.origin.wrong_at(last_line, format_args!("too few numbers: {problem}"))
        };
        let (mut counts, mut tokens, mut left) =
            ([0usize; N], self.tokens(), all.saturating_sub(N));
        for (count, name) in counts.iter_mut().zip(names) {
            let (line, word) =
                tokens.next().ok_or_else(|| too_few(format!("the count of {name} is missing")))?;
            let wrong = |_| {
                self.origin
                    .wrong_at(line, format_args!("{} is not a count of {name}", quoted(word)))
            };
            *count = word.parse().map_err(wrong)?;
        }
        for (count, name) in counts.into_iter().zip(names) {
            let short =
                || too_few(format!("{count} {name} are announced, and the text ends after {left}"));
            left = left.checked_sub(count).ok_or_else(short)?;
        }
        let Some((line, word)) = (left > 0).then(|| self.tokens().nth(all - left)).flatten() else {
            return Ok(counts);
        };
        Err(self.origin.wrong_at(
            line,
            format_args!(
                "too many numbers: {} follows the last of the {}",
                quoted(word),
                names[N - 1]
            ),
        ))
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
    for game in text.tokens().collect::<Vec<_>>().chunk_by(|a, b| a.0 == b.0) {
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
    let [values, queries] = text.counts(["values", "queries"])?;
    let number = |(line, word): Token| {
        Number::parse_not_nan(word).map_err(|problem| text.origin.wrong_at(line, problem))
    };
    let mut numbers = text.tokens().skip(2).map(number);
    let (mut pieces, mut counts) = (Vec::new(), Vec::with_capacity(queries));
    for first in (0..values).step_by(PIECE) {
        let mut piece = Numbers::default();
        numbers
            .by_ref()
            .take(PIECE.min(values - first))
            .try_for_each(|value| value.map(|value| piece.push(value)))?;
        pieces.push(piece);
    }
    while counts.len() < queries {
        let batch: Vec<_> =
            numbers.by_ref().take(batch_size.min(4 * PIECE)).collect::<Outcome<_>>()?;
        let mut counter = Counter::new(connection, &batch, false, None, batch_size);
        pieces.iter().try_for_each(|piece| counter.many(piece))?;
        counts.extend(counter.finish()?.counts);
    }
    render::to_stdout(|out| {
        let gaps = std::iter::once("").chain(std::iter::repeat(" "));
        gaps.zip(&counts).try_for_each(|(gap, count)| write!(out, "{gap}{count}"))?;
        writeln!(out)
    })
}

/// `n`, then `n` amounts. The payment is 100.
pub(super) fn split(path: Option<&Path>, connection: &Connection) -> Outcome<()> {
    let text = Text::read(path)?;
    text.counts(["amounts"])?;
    let tokens: Vec<_> = text.tokens().collect();
    let amounts = &tokens[1..];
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
