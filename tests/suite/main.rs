//! Reckon from outside: the library's public items, the server over a socket, and the client.
//!
//! One crate, so that it links once. The engines' own tests are beside them in `src/`.

mod access;
mod books;
mod chambers;
mod client;
mod coalitions;
mod conflicts;
mod connect;
mod corpus;
mod damaged;
mod distribution;
mod docs;
mod election_night;
mod expenses;
mod faults;
mod flags;
mod http1;
mod json;
mod library;
mod logs;
#[cfg(target_os = "linux")]
mod memory_budget;
mod messages;
mod operations;
mod oracle;
mod page;
mod parquet;
mod plans;
mod process;
mod quantiles;
mod replicas;
mod reports;
mod rows;
mod saving;
mod service;
mod settling;
mod solvers;
mod statements;
mod support;
mod tables;
mod tracing;
mod workbooks;
