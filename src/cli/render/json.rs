//! The reply in canonical protobuf JSON.

use std::io::{self, Write};

use prost_reflect::{DescriptorPool, DynamicMessage};

use crate::cli::text;
use crate::proto::DESCRIPTORS;

pub(super) fn write(name: &str, reply: &[u8], out: &mut dyn Write) -> io::Result<()> {
    let pool = DescriptorPool::decode(DESCRIPTORS).expect("the built-in descriptors are valid");
    let descriptor = pool.get_message_by_name(name).expect("the reply is in the protocol");
    let message = DynamicMessage::decode(descriptor, reply).map_err(io::Error::other)?;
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
