//! Every setting of the server. The comments on the fields are the help text.

use std::net::SocketAddr;
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use clap::{Args, Command, Parser, ValueEnum};
use humantime::Duration;
use tracing::level_filters::LevelFilter;

use crate::budget::Limits;

/// Serves exact voting power, ranks and payment splits, over gRPC and as JSON over HTTP.
#[derive(Debug, Parser)]
#[command(name = "reckon-server", version, max_term_width = 100)]
pub(super) struct Config {
    /// The address to serve on. Port 0 picks a free port
    #[arg(long, env = "RECKON_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:50051")]
    pub listen: SocketAddr,

    /// The address to serve Prometheus metrics on, at /metrics
    #[arg(long, env = "RECKON_METRICS_LISTEN", value_name = "ADDRESS")]
    pub metrics_listen: Option<SocketAddr>,

    /// How log lines are written to standard error
    #[arg(long, env = "RECKON_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,

    /// The least severe lines to log: off, error, warn or info. Calls are logged at info
    #[arg(long, env = "RECKON_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    pub log_level: LevelFilter,

    #[command(flatten)]
    pub lifetime: Lifetime,

    #[command(flatten)]
    pub access: Access,

    #[command(flatten)]
    pub capacity: Capacity,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Connections and shutdown")]
pub(super) struct Lifetime {
    /// How long to keep accepting calls after a signal, so that balancers see NOT_SERVING first
    #[arg(long, env = "RECKON_DRAIN_DELAY", value_name = "TIME", default_value = "0s")]
    pub drain_delay: Duration,

    /// The time limit from a signal to the exit, including the drain delay
    #[arg(long, env = "RECKON_GRACE_PERIOD", value_name = "TIME", default_value = "25s")]
    pub grace_period: Duration,

    /// Ask clients to reconnect after this long, so that new replicas get their share
    #[arg(long, env = "RECKON_MAX_CONNECTION_AGE", value_name = "TIME")]
    pub max_connection_age: Option<Duration>,

    /// The maximum number of open connections. Further ones wait until one closes
    #[arg(long, env = "RECKON_MAX_CONNECTIONS", value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    pub max_connections: u32,

    /// The time limit for a caller to read a reply, after which its connection is closed
    #[arg(long, env = "RECKON_SEND_TIMEOUT", value_name = "TIME", default_value = "60s")]
    pub send_timeout: Duration,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Access")]
pub(super) struct Access {
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "RECKON_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,

    /// The PEM private key of the certificate
    #[arg(long, env = "RECKON_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,

    /// Require a client certificate signed by this PEM authority
    #[arg(long, env = "RECKON_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    pub tls_client_ca: Option<PathBuf>,

    /// Require one of the bearer tokens in this file, one per line, except for health checks. You
    /// can also put them in RECKON_TOKEN
    #[arg(long, env = "RECKON_TOKEN_FILE", value_name = "FILE")]
    pub token_file: Option<PathBuf>,

    /// Listen beyond loopback even with no token and no client certificates
    #[arg(long, env = "RECKON_ALLOW_ANONYMOUS", value_parser = BoolishValueParser::new())]
    pub allow_anonymous: bool,
}

/// The limits on one request, and on all of them together.
#[derive(Debug, Clone, Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct Capacity {
    /// The largest ComputePower message
    #[arg(long, env = "RECKON_MAX_POWER_MESSAGE", value_name = "SIZE", default_value = "16MiB")]
    pub max_power_message: ByteSize,

    /// The largest ComputeRanks message
    #[arg(long, env = "RECKON_MAX_RANKS_MESSAGE", value_name = "SIZE", default_value = "64MiB")]
    pub max_ranks_message: ByteSize,

    /// The largest SplitPayment message
    #[arg(long, env = "RECKON_MAX_SPLIT_MESSAGE", value_name = "SIZE", default_value = "16MiB")]
    pub max_split_message: ByteSize,

    /// The maximum number of voters in a game
    #[arg(long, env = "RECKON_MAX_VOTERS", value_name = "N", default_value_t = Limits::DEFAULT.voters)]
    max_voters: usize,

    /// The maximum number of rules in a game, including alternatives
    #[arg(long, env = "RECKON_MAX_RULES", value_name = "N", default_value_t = Limits::DEFAULT.rules)]
    max_rules: usize,

    /// The maximum number of contributors to a payment
    #[arg(long, env = "RECKON_MAX_CONTRIBUTORS", value_name = "N")]
    #[arg(default_value_t = Limits::DEFAULT.contributors)]
    max_contributors: usize,

    /// The maximum digits in the sum of a list of decimals, after scaling to integers
    #[arg(long, env = "RECKON_MAX_DIGITS", value_name = "N", default_value_t = Limits::DEFAULT.digits)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Limits::MAX_DIGITS)))]
    max_digits: u32,

    /// The maximum estimated processor time for one request
    #[arg(long, env = "RECKON_MAX_WORK", value_name = "TIME")]
    #[arg(default_value_t = Limits::DEFAULT.work.into())]
    max_work: Duration,

    /// The maximum estimated memory for one request
    #[arg(long, env = "RECKON_MAX_MEMORY", value_name = "SIZE")]
    #[arg(default_value_t = ByteSize(Limits::DEFAULT.memory_bytes))]
    max_memory: ByteSize,

    /// The largest reply
    #[arg(long, env = "RECKON_MAX_REPLY", value_name = "SIZE")]
    #[arg(default_value_t = ByteSize(Limits::DEFAULT.reply_bytes))]
    max_reply: ByteSize,

    /// How many long jobs, and how many short ones, may run at once [default: the number of cores]
    #[arg(long, env = "RECKON_MAX_JOBS", value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=256))]
    pub max_jobs: Option<usize>,

    /// How many long jobs, and how many short ones, may wait in the queue
    #[arg(long, env = "RECKON_MAX_QUEUE", value_name = "N", default_value_t = 64)]
    pub max_queue: u32,

    /// The memory limit for all running jobs together [default: 1.5 times --max-memory]
    #[arg(long, env = "RECKON_JOB_MEMORY", value_name = "SIZE")]
    pub job_memory: Option<ByteSize>,

    /// The memory limit for all requests in flight, counted as they arrive and before decoding
    #[arg(long, env = "RECKON_INTAKE_MEMORY", value_name = "SIZE", default_value = "512MiB")]
    pub intake_memory: ByteSize,

    /// The time limit for a caller to send its message
    #[arg(long, env = "RECKON_RECEIVE_TIMEOUT", value_name = "TIME", default_value = "60s")]
    pub receive_timeout: Duration,
}

impl Capacity {
    /// The defaults, as changed by `RECKON_*` variables.
    #[cfg(feature = "cli")]
    pub fn from_environment() -> Result<Self, clap::Error> {
        let command = Self::augment_args(Command::new("reckon"));
        clap::FromArgMatches::from_arg_matches(&command.try_get_matches_from(["reckon"])?)
    }

    pub(super) fn with_limits(self, limits: &Limits) -> Self {
        Self {
            max_voters: limits.voters,
            max_rules: limits.rules,
            max_contributors: limits.contributors,
            max_digits: limits.digits,
            max_work: limits.work.into(),
            max_memory: ByteSize(limits.memory_bytes),
            max_reply: ByteSize(limits.reply_bytes),
            ..self
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits {
            voters: self.max_voters,
            rules: self.max_rules,
            contributors: self.max_contributors,
            digits: self.max_digits,
            work: self.max_work.into(),
            memory_bytes: self.max_memory.as_u64(),
            reply_bytes: self.max_reply.as_u64(),
        }
    }
}

/// A group of settings at its defaults, whatever the environment says.
pub(super) fn defaults<T: Args>() -> T {
    let command = T::augment_args(Command::new("reckon")).mut_args(|arg| arg.env(None));
    T::from_arg_matches(&command.get_matches_from(["reckon"])).expect("the defaults are valid")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_flag_has_its_variable_and_is_documented() {
        let manual = include_str!("../../docs/operations.md");
        for flag in Config::command().get_arguments() {
            let long = flag.get_long().unwrap();
            let variable = format!("RECKON_{}", long.to_uppercase().replace('-', "_"));
            assert_eq!(flag.get_env().unwrap(), &*variable);
            assert!(manual.contains(&format!("`--{long}`")), "--{long} is not documented");
        }
    }

    #[test]
    fn the_flags_default_to_the_limits_of_the_library() {
        assert_eq!(defaults::<Capacity>().limits(), Limits::default());
    }
}
