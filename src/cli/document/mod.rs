//! An answer as the views give it and the renderers take it. It knows no reply and no format.

pub(super) mod chart;
mod table;

pub(super) use self::table::{Cell, Table};

pub(super) struct Document<'a> {
    pub blocks: Vec<Block<'a>>,
    /// The full name of the reply in the protocol, and a way to its bytes.
    pub reply: (&'static str, Box<dyn Fn() -> Vec<u8> + 'a>),
}

pub(super) enum Block<'a> {
    Table(Table<'a>),
    /// A sentence a line.
    Sentences(Vec<String>),
}

impl<'a> Document<'a> {
    pub fn new(name: &'static str, reply: &'a impl prost::Message, blocks: Vec<Block<'a>>) -> Self {
        Self { blocks, reply: (name, Box::new(|| reply.encode_to_vec())) }
    }
}
