//! Answers go to standard output, as a table, JSON or CSV. All else goes to standard error.

pub(super) mod chart;
mod grid;
mod power;
mod rank;
mod records;
mod split;

use std::io::{self, BufWriter, Write};

use clap::ValueEnum;
use prost_reflect::{DescriptorPool, DynamicMessage};

pub(super) use self::power::PowerView;
pub(super) use self::rank::RankView;
use self::records::Records;
pub(super) use self::split::SplitView;
use super::failure::Outcome;
use super::text;
use crate::proto::DESCRIPTORS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Table,
    Json,
    Csv,
}

/// A reply, with what it takes to show it.
pub(super) trait View {
    /// The reply's full name in the protocol.
    const MESSAGE: &str;

    fn reply(&self) -> &impl prost::Message;

    /// For people. Styles are dropped unless the output is a terminal.
    fn table(&self, out: &mut dyn Write) -> io::Result<()>;

    fn records(&self) -> Records<'_>;
}

pub(super) fn print<V: View>(view: &V, format: Format) -> Outcome<()> {
    to_stdout(|out| match format {
        Format::Table => view.table(out),
        Format::Json => write_json(V::MESSAGE, view.reply(), out),
        Format::Csv => view.records().write(out),
    })
}

pub(super) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(1 << 16, anstream::stdout().lock());
    Ok(write(&mut out).and_then(|()| out.flush())?)
}

fn write_json(name: &str, reply: &impl prost::Message, out: &mut dyn Write) -> io::Result<()> {
    let descriptor =
        DescriptorPool::decode(DESCRIPTORS).ok().and_then(|pool| pool.get_message_by_name(name));
    let mut message =
        DynamicMessage::new(descriptor.expect("the reply is in the built-in descriptors"));
    message.transcode_from(reply).map_err(io::Error::other)?;
    // JSON itself escapes only the controls below a space.
    for piece in
        serde_json::to_string_pretty(&message)?.split_inclusive(|c| c != '\n' && text::is_unsafe(c))
    {
        match piece.char_indices().next_back().filter(|&(_, last)| text::is_unsafe(last)) {
            Some((end, last)) => write!(out, "{}\\u{:04x}", &piece[..end], u32::from(last))?,
            None => out.write_all(piece.as_bytes())?,
        }
    }
    writeln!(out)
}
