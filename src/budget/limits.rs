//! What a job may spend, and the refusal of one that would spend more.

use std::time::Duration;

use bytesize::{ByteSize, EB, MIB};

use super::cancel::Cancel;
use super::cost::Cost;
use super::workers::{Workers, cores};
use crate::error::{Error, Excess, Result};

/// The most that one request may ask of a solver. Start from [`Limits::default`].
///
/// A request is priced before any work starts, from the request alone, so a refusal is
/// immediate and the same on every machine. Only an estimate may be refused later, by its counted work.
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
    pub(crate) const MAX_DIGITS: u32 = 38;

    pub(crate) const DEFAULT: Self = Self {
        // Room for the longest lists of token holders.
        voters: 1_000_000,
        // Real constitutions use a handful.
        rules: 64,
        contributors: 2_000_000,
        digits: Self::MAX_DIGITS,
        // Enough for 62 voters with any weights.
        work: Duration::from_secs(60),
        memory_bytes: 512 * MIB,
        // The counts and percentiles for a 64 MiB message of queries take 96 MiB.
        reply_bytes: 128 * MIB,
    };

    /// Refuses a list that has more than `most` of some `quantity`.
    pub(crate) fn check_length(
        field: &str,
        quantity: &'static str,
        given: usize,
        most: usize,
    ) -> Result<()> {
        if given <= most {
            return Ok(());
        }
        let advice = "send fewer, or raise the server's limit";
        let problem = format_args!("{given} {quantity}, and the limit is {most}; {advice}");
        Err(Error::limit(field, problem, Excess::new(quantity, most as u64, given as u64)))
    }

    /// The first limit that `cost` is past.
    fn excess(&self, cost: &Cost) -> Option<Excess> {
        let past = |quantity, limit: u64, asked: f64| {
            (asked > limit as f64).then(|| Excess::new(quantity, limit, asked.ceil() as u64))
        };
        past("work_micros", self.work.as_micros() as u64, cost.work_ns / 1e3)
            .or_else(|| past("reply_bytes", self.reply_bytes, cost.reply_bytes))
            .or_else(|| past("memory_bytes", self.memory_bytes, cost.memory_bytes(1)))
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
        let Some(excess) = self.excess(cost) else { return Ok(()) };
        if !cost.work_ns.is_finite() {
            let problem = format!("no engine can do this for so many voters; {advice}");
            return Err(Error::TooCostly { problem, excess });
        }

        let asked = match excess.quantity {
            "reply_bytes" => format!("{} for the reply", rough_size(excess.asked)),
            "memory_bytes" => format!("{} of memory", rough_size(excess.asked)),
            _ => format!("{} of work", rough_time(cost.work_ns / 1e9)),
        };
        let limit = match excess.quantity {
            "work_micros" => format!("{} s", self.work.as_secs_f64()),
            _ => ByteSize(excess.limit).to_string(),
        };
        let problem = format!("the answer would take {asked}, and the limit is {limit}; {advice}");
        Err(Error::TooCostly { problem, excess })
    }

    /// Stops a job whose counted work has passed the limit, where no price could have foreseen it.
    pub(crate) fn check_spent(spent: Cost, workers: &Workers, advice: &str) -> Result<()> {
        let limits = Self { work: workers.max_work, ..Self::DEFAULT };
        limits.check(&Cost { work_ns: spent.work_ns, ..Cost::default() }, advice)
    }

    /// Grants a job its threads and memory, or refuses it as [`Self::check`] does.
    pub(crate) fn grant(&self, engine: &'static str, cost: &Cost, advice: &str) -> Result<Grant> {
        /// A thread takes some 50 us to start, so it needs more work than that to pay.
        const WORK_PER_THREAD_NS: f64 = 200e3;

        self.check(cost, advice)?;
        let spare_bytes = self.memory_bytes as f64 - cost.memory_bytes(0);
        let that_fit = spare_bytes / cost.thread_bytes.max(1.0);
        let that_pay = cost.work_ns / WORK_PER_THREAD_NS;
        let threads = (that_fit.min(that_pay) as usize).clamp(1, cores());
        Ok(Grant {
            engine,
            threads,
            max_work: self.work,
            work: Duration::from_nanos(cost.work_ns as u64),
            memory_bytes: cost.memory_bytes(threads) as u64,
        })
    }
}

fn rough_size(bytes: u64) -> String {
    if bytes < EB { format!("about {}", ByteSize(bytes)) } else { "exabytes".to_owned() }
}

fn rough_time(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("about {seconds:.3} s"),
        ..1e9 => format!("about {seconds:.0} s"),
        _ => "decades".to_owned(),
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// What a job that is within the limits gets to use.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(
    not(feature = "server"),
    expect(dead_code, reason = "only a server queues and logs jobs")
)]
pub(crate) struct Grant {
    /// The method chosen, for logs.
    pub engine: &'static str,
    pub threads: usize,
    /// The price.
    pub work: Duration,
    /// The limit, for a job that counts its work as it goes.
    pub max_work: Duration,
    pub memory_bytes: u64,
}

impl Grant {
    pub fn workers(&self, cancel: &Cancel) -> Result<Workers> {
        cancel.check()?;
        let mut workers = Workers::new(self.threads, cancel.clone());
        workers.max_work = self.max_work;
        Ok(workers)
    }
}
