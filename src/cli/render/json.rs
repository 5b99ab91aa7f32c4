//! The reply in canonical protobuf JSON, or a line for each of several, with its label.

use std::io::{self, Write};

use prost_reflect::{DescriptorPool, DynamicMessage};

use crate::cli::document::Reply;
use crate::cli::text;
use crate::proto::DESCRIPTORS;

pub(super) fn write(replies: &[Reply], out: &mut dyn Write) -> io::Result<()> {
    let pool = DescriptorPool::decode(DESCRIPTORS).expect("the built-in descriptors are valid");
    for reply in replies {
        let descriptor = pool.get_message_by_name(reply.name).expect("it is in the protocol");
        let reflect = |piece: &[u8]| DynamicMessage::decode(descriptor.clone(), piece);
        let bytes = (reply.encode)();
        if let Some(label) = &reply.label {
            let label = serde_json::to_string(label)?;
            write_text(&format!(r#"{{"label":{label},"#), out)?;
            if !reply.labels.is_empty() {
                let labels = serde_json::to_string(reply.labels)?;
                write_text(&format!(r#""labels":{labels},"#), out)?;
            }
            write!(out, r#""reply":"#)?;
            write_in_pieces(&bytes, |piece| Ok(serde_json::to_string(&reflect(piece)?)?), out)?;
            write!(out, "}}")?;
        } else {
            let to_json = |piece: &[u8]| Ok(serde_json::to_string_pretty(&reflect(piece)?)?);
            write_in_pieces(&bytes, to_json, out)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// A reflected message takes twenty times its bytes, so the long list that opens a reply is turned
/// a piece at a time. Each piece is a reply too, and their lists are joined.
fn write_in_pieces(
    mut reply: &[u8],
    to_json: impl Fn(&[u8]) -> io::Result<String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut is_first = true;
    loop {
        let json = to_json(take_piece(&mut reply))?;
        let mut part = json.as_str();
        if !is_first {
            (_, part) = part.split_once('[').expect("it has a list");
        }
        if reply.is_empty() {
            return write_text(part, out);
        }
        (part, _) = part.rsplit_once(']').expect("it has a list");
        write_text(part.trim_end(), out)?;
        write!(out, ",")?;
        is_first = false;
    }
}

/// Some items of the list, or the last of them with all the other fields.
fn take_piece<'a>(reply: &mut &'a [u8]) -> &'a [u8] {
    const ITEMS: usize = 1000;
    let rest = (0..ITEMS).try_fold(*reply, |bytes, _| next_item(bytes)).unwrap_or_default();
    let (piece, rest) = reply.split_at(reply.len() - rest.len());
    *reply = rest;
    piece
}

/// What follows the item that `bytes` start with, if that is another item.
fn next_item(bytes: &[u8]) -> Option<&[u8]> {
    /// Opens an item of field 1. Its length follows.
    const KEY: u8 = 0x0a;
    let mut item = bytes.strip_prefix(&[KEY])?;
    let length = prost::decode_length_delimiter(&mut item).ok()?;
    item.get(length..).filter(|rest| rest.starts_with(&[KEY]))
}

/// JSON itself escapes only the controls below a space.
fn write_text(json: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut written = 0;
    for (at, c) in json.char_indices() {
        if c != '\n' && text::is_unsafe(c) {
            write!(out, "{}\\u{:04x}", &json[written..at], u32::from(c))?;
            written = at + c.len_utf8();
        }
    }
    out.write_all(&json.as_bytes()[written..])
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::proto::{Payout, SplitPaymentResponse};

    #[test]
    fn a_reply_in_pieces_reads_as_it_would_whole() {
        let name = "reckon.v1.SplitPaymentResponse";
        let descriptor =
            DescriptorPool::decode(DESCRIPTORS).unwrap().get_message_by_name(name).unwrap();
        for (count, leftover) in
            [(0, "1"), (1, ""), (1000, "1"), (1001, ""), (2000, ""), (2500, "[1]")]
        {
            let payout = |i: usize| Payout { name: "] [".repeat(i % 3), ..Default::default() };
            let payouts = (0..count).map(payout).collect();
            let reply =
                SplitPaymentResponse { payouts, leftover: leftover.into(), ..Default::default() };
            let whole =
                DynamicMessage::decode(descriptor.clone(), &reply.encode_to_vec()[..]).unwrap();
            let pretty = serde_json::to_string_pretty(&whole).unwrap();
            let line = serde_json::to_string(&whole).unwrap();
            let replies = [None, Some("a".into())].map(|label| Reply::new(name, label, &reply));
            let mut out = Vec::new();
            write(&replies, &mut out).unwrap();
            assert_eq!(out, format!("{pretty}\n{{\"label\":\"a\",\"reply\":{line}}}\n").as_bytes());
        }
    }
}
