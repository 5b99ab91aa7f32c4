//! Exact answers about votes, ranks and shares.
//!
//! | Module | What it is |
//! |---|---|
//! | [`power`] | Each voter's real power in a weighted vote, and a fairer plan |
//! | [`rank`] | For each query, how many values are at most it |
//! | [`split`] | A payment divided among those who put in more than they used |
//! | [`proto`] | The gRPC messages and client, for calling a `reckon-server`. Feature `client` |
//! | [`server`] | That server, for embedding. Feature `server` |
//!
//! The three solvers are plain blocking functions with no transport. Each takes a request and a
//! [`Budget`], and returns an answer or an [`Error`].
//!
//! ```
//! use reckon::Budget;
//! use reckon::power::{self, Index, Request, Rule};
//!
//! let request = Request::new(17, [1, 7, 3, 12, 9, 1])
//!     .also_required(Rule::heads(2))
//!     .index(Index::Holler);
//! let report = power::compute(&request, &Budget::default())?;
//! let swings: Vec<_> = report.voters.iter().filter_map(|voter| voter.swing_count()).collect();
//! assert_eq!(swings, [2, 14, 2, 18, 14, 2]);
//! # Ok::<(), reckon::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod budget;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod decimal;
mod error;
mod machine;
mod number;
pub mod power;
#[cfg(feature = "client")]
pub mod proto;
pub mod rank;
#[cfg(feature = "server")]
mod secrets;
#[cfg(feature = "server")]
pub mod server;
pub mod split;

#[cfg(test)]
#[path = "../tests/suite/oracle.rs"]
mod oracle;

#[cfg(all(doctest, feature = "client"))]
#[doc = include_str!("../docs/api.md")]
struct ApiManual;

pub use budget::{Budget, Cancel, Limits};
pub use error::{Error, Excess};
pub use number::ExactNumber;
