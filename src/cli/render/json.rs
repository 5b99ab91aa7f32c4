//! The reply in canonical protobuf JSON, or a line for each of several, with its label.

use std::io::{self, Write};

use prost_reflect::{DescriptorPool, DynamicMessage};

use crate::cli::document::Reply;
use crate::cli::text;
use crate::proto::DESCRIPTORS;

pub(super) fn write(name: &str, replies: &[Reply], out: &mut dyn Write) -> io::Result<()> {
    let pool = DescriptorPool::decode(DESCRIPTORS).expect("the built-in descriptors are valid");
    let descriptor = pool.get_message_by_name(name).expect("the reply is in the protocol");
    replies.iter().try_for_each(|Reply { label, bytes }| {
        let reply =
            DynamicMessage::decode(descriptor.clone(), &bytes()[..]).map_err(io::Error::other)?;
        let json = match label {
            None => serde_json::to_string_pretty(&reply)?,
            Some(label) => {
                let (label, reply) =
                    (serde_json::to_string(label)?, serde_json::to_string(&reply)?);
                format!(r#"{{"label":{label},"reply":{reply}}}"#)
            }
        };
        write_line(&json, out)
    })
}

/// JSON itself escapes only the controls below a space.
fn write_line(json: &str, out: &mut dyn Write) -> io::Result<()> {
    for piece in json.split_inclusive(|c| c != '\n' && text::is_unsafe(c)) {
        match piece.char_indices().next_back().filter(|&(_, last)| text::is_unsafe(last)) {
            Some((end, last)) => write!(out, "{}\\u{:04x}", &piece[..end], u32::from(last))?,
            None => out.write_all(piece.as_bytes())?,
        }
    }
    writeln!(out)
}
