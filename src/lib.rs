//! Exact answers about votes, ranks and shares.

mod budget;
mod crew;
mod decimal;
mod error;
mod machine;
pub mod power;
pub mod rank;
pub mod split;

#[cfg(test)]
#[path = "../tests/suite/oracle.rs"]
mod oracle;

pub use budget::{Budget, Cancel, Limits};
pub use error::Error;
