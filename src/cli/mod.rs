//! The `reckon` client: one function from a job to a document, and two front ends around it.
//!
//! ```text
//! flags or form -> job -> read -> request -> RPC -> view -> document -> text, CSV, JSON, SVG, HTML
//! ```
//!
//! Only [`terminal`] prints, exits or opens a path, and [`web`] serves the page.
//!
//! Counts, shares and payouts come from a remote server, or from the server's handlers inside this
//! process. The one exception is the quantiles of more values than a message holds, which the
//! library works out here, where the values are.

mod arithmetic;
mod client;
mod detect;
mod document;
mod format;
mod job;
mod ledger;
mod message;
mod number;
mod options;
mod render;
mod table;
mod terminal;
mod text;
mod texts;
mod unit;
mod view;
mod web;

pub use self::terminal::main;
