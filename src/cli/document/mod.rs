//! An answer as the views give it and the renderers take it. It knows no reply and no format.

pub(super) mod chart;
pub(super) mod colour;
pub(super) mod report;
mod table;

use self::chart::Chart;
use self::report::Report;
pub(super) use self::table::{Cell, Column, Medium, Summed, Table};
use crate::cli::message::Message;

/// What a job found. It holds the figures, and its document borrows them.
pub(super) trait Answer {
    fn document(&self) -> Document<'_>;

    /// The few sentences that sum it up, where its document has many.
    fn finding(&self) -> Vec<String> {
        Vec::new()
    }

    /// The plans of a vote, for a front end that lets its user go on from one.
    fn plans(&self) -> Vec<EditablePlan> {
        Vec::new()
    }
}

/// A plan as a table that the client would read back.
pub(super) struct EditablePlan {
    pub label: String,
    /// Whether a search found it.
    pub is_proposed: bool,
    pub quota: String,
    /// The headers, and then a row for each voter, with its name first.
    pub rows: Vec<Vec<String>>,
}

pub(super) struct Document<'a> {
    /// For people.
    pub blocks: Vec<Block<'a>>,
    /// The first of the blocks that answer what was asked. Those before it are background.
    pub lead: usize,
    /// For CSV, and one word for what it lists.
    pub data: Table<'a>,
    pub subject: &'static str,
    /// Further tables and their subjects, for a front end that offers a CSV of each.
    pub more_data: Vec<(&'static str, Table<'a>)>,
    /// For JSON.
    pub replies: Vec<Reply<'a>>,
    /// These two are made only for a job that asks for them.
    pub charts: Vec<Chart>,
    pub report: Option<Report<'a>>,
}

impl<'a> Document<'a> {
    pub fn new(blocks: Vec<Block<'a>>, data: Table<'a>, replies: Vec<Reply<'a>>) -> Self {
        Self {
            blocks,
            lead: 0,
            data,
            subject: "figures",
            more_data: Vec::new(),
            replies,
            charts: Vec::new(),
            report: None,
        }
    }
}

pub(super) enum Block<'a> {
    Table(Table<'a>),
    /// A sentence a line.
    Sentences(Vec<String>),
    /// A sentence that suggests options.
    Advice(Message),
}

/// A message of the protocol.
pub(super) struct Reply<'a> {
    /// The full name of its type.
    pub name: &'static str,
    /// What tells it from the others, where a job may have several.
    pub label: Option<String>,
    /// The parts of that label, where it has several.
    pub labels: &'a [String],
    pub encode: Box<dyn Fn() -> Vec<u8> + 'a>,
}

impl<'a> Reply<'a> {
    pub fn new(name: &'static str, label: Option<String>, reply: &'a impl prost::Message) -> Self {
        Self { name, label, labels: &[], encode: Box::new(|| reply.encode_to_vec()) }
    }
}
