//! What a job may spend, and the refusal of one that would spend more.

use std::fmt::Display;
use std::time::Duration;

use bytesize::{ByteSize, MIB};

use super::cancel::Cancel;
use super::cost::Cost;
use super::workers::{Workers, cores};
use crate::error::{Error, Result};

/// The most that one request may ask of a solver. Start from [`Limits::default`].
///
/// A request is priced before any work starts, from the request alone, so a refusal is
/// immediate and the same on every machine.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Voters in one game.
    pub voters: usize,
    /// Rules in one game, alternatives included.
    pub rules: usize,
    /// Contributors to one payment.
    pub contributors: usize,
    /// Digits in the sum of a list of decimals, once scaled to whole numbers. At most 38.
    pub digits: u32,
    /// Expected processor time, summed over threads, on a fixed reference machine.
    pub work: Duration,
    /// Working memory, the reply included.
    pub memory_bytes: u64,
    /// The size of the reply.
    pub reply_bytes: u64,
}

impl Limits {
    /// Two sums below 10^38 can still be added in 128 bits.
    pub(crate) const MOST_DIGITS: u32 = 38;

    pub(crate) const DEFAULT: Self = Self {
        // Room for the longest lists of token holders.
        voters: 1_000_000,
        // Real constitutions use a handful.
        rules: 64,
        contributors: 2_000_000,
        digits: Self::MOST_DIGITS,
        // Enough for 60 voters with any weights.
        work: Duration::from_secs(60),
        memory_bytes: 512 * MIB,
        // The counts and percentiles for a 64 MiB message of queries take 96 MiB.
        reply_bytes: 128 * MIB,
    };

    /// Refuses a list that has more than `most` entries.
    pub(crate) fn check_length(field: impl Display, given: usize, most: usize) -> Result<()> {
        if given <= most {
            return Ok(());
        }
        let advice = "send fewer, or raise the server's limit";
        Err(Error::limit(field, format_args!("{given} entries, and the limit is {most}; {advice}")))
    }

    /// Names the first limit that `cost` is past, with what was asked.
    fn excess(&self, cost: &Cost) -> Option<String> {
        let bytes = |count: f64| match count {
            ..1e18 => format!("about {}", ByteSize(count as u64)),
            _ => "exabytes".to_owned(),
        };
        let memory = cost.memory_bytes(1);
        let (asked, limit) = if cost.work_ns > self.work.as_nanos() as f64 {
            let seconds = match cost.work_ns / 1e9 {
                seconds @ ..10.0 => format!("about {seconds:.3} s"),
                seconds @ ..1e9 => format!("about {seconds:.0} s"),
                _ => "decades".to_owned(),
            };
            (format!("{seconds} of work"), format!("{} s", self.work.as_secs_f64()))
        } else if cost.reply_bytes > self.reply_bytes as f64 {
            let asked = format!("{} for the reply", bytes(cost.reply_bytes));
            (asked, ByteSize(self.reply_bytes).to_string())
        } else if memory > self.memory_bytes as f64 {
            (format!("{} of memory", bytes(memory)), ByteSize(self.memory_bytes).to_string())
        } else {
            return None;
        };
        Some(format!("{asked}, and the limit is {limit}"))
    }

    pub(crate) fn allow(&self, cost: &Cost) -> bool {
        self.excess(cost).is_none()
    }

    /// The choice with the least work of those within the limits, or else of them all.
    pub(crate) fn cheapest<T>(&self, choices: impl IntoIterator<Item = (T, Cost)>) -> (T, Cost) {
        let rank = |cost: &Cost| (!self.allow(cost), cost.work_ns as u128);
        choices.into_iter().min_by_key(|(_, cost)| rank(cost)).expect("there is always a choice")
    }

    /// Refuses a job that is past a limit, with `advice` on what to do instead.
    pub(crate) fn check(&self, cost: &Cost, advice: &str) -> Result<()> {
        let problem = match self.excess(cost) {
            None => return Ok(()),
            Some(_) if cost.work_ns.is_infinite() => {
                format!("no engine can do this for so many voters; {advice}")
            }
            Some(excess) => format!("the answer would take {excess}; {advice}"),
        };
        Err(Error::TooCostly { problem })
    }

    /// Grants a job its threads and memory, or refuses it as [`Self::check`] does.
    pub(crate) fn grant(&self, engine: &'static str, cost: &Cost, advice: &str) -> Result<Grant> {
        /// A thread takes some 50 us to start, so it needs more work than that to pay.
        const WORK_PER_THREAD_NS: f64 = 200e3;

        self.check(cost, advice)?;
        let spare = self.memory_bytes as f64 - cost.memory_bytes(0);
        let affordable =
            (spare / cost.thread_bytes.max(1.0)).min(cost.work_ns / WORK_PER_THREAD_NS);
        let threads = (affordable as usize).clamp(1, cores());
        Ok(Grant {
            engine,
            threads,
            work: Duration::from_nanos(cost.work_ns as u64),
            memory_bytes: cost.memory_bytes(threads) as u64,
        })
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// What a job that is within the limits gets to use.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Grant {
    /// The method chosen, for logs.
    pub engine: &'static str,
    pub threads: usize,
    pub work: Duration,
    pub memory_bytes: u64,
}

impl Grant {
    pub fn workers(&self, cancel: &Cancel) -> Result<Workers> {
        cancel.check().map(|()| Workers::new(self.threads, cancel.clone()))
    }
}
