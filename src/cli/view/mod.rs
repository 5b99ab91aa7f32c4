//! A reply as a document: its tables, its sentences and its charts.

pub(super) mod claims;
pub(super) mod power;
pub(super) mod rank;
pub(super) mod settle;
pub(super) mod split;
pub(super) mod statement;
