//! An answer as the views give it and the renderers take it. It knows no reply and no format.

pub(super) mod chart;
mod table;

pub(super) use self::table::{Cell, Table};

pub(super) struct Document<'a> {
    pub blocks: Vec<Block<'a>>,
    /// The table for CSV, if that is not the first of the blocks.
    pub data: Option<Table<'a>>,
    /// The full name of a reply in the protocol.
    pub message: &'static str,
    pub replies: Vec<Reply<'a>>,
}

pub(super) struct Reply<'a> {
    /// What tells it from the others, where a run may have several.
    pub label: Option<String>,
    pub bytes: Box<dyn Fn() -> Vec<u8> + 'a>,
}

impl<'a> Reply<'a> {
    pub fn new(label: Option<String>, reply: &'a impl prost::Message) -> Self {
        Self { label, bytes: Box::new(|| reply.encode_to_vec()) }
    }
}

pub(super) enum Block<'a> {
    Table(Table<'a>),
    /// A sentence a line.
    Sentences(Vec<String>),
}

/// A document to print and hand on.
pub(super) struct Report<'a> {
    pub title: String,
    pub sections: Vec<Section<'a>>,
    /// The command line that makes it again.
    pub command: String,
}

pub(super) struct Section<'a> {
    pub heading: String,
    pub blocks: Vec<Block<'a>>,
    pub charts: Vec<chart::Chart>,
}

impl<'a> Document<'a> {
    pub fn new(
        message: &'static str,
        reply: &'a impl prost::Message,
        blocks: Vec<Block<'a>>,
    ) -> Self {
        Self { blocks, data: None, message, replies: vec![Reply::new(None, reply)] }
    }
}
