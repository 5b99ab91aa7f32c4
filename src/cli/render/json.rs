//! The reply in canonical protobuf JSON, or a line for each of several, with its label.

use std::io::{self, Write};

use prost_reflect::{DescriptorPool, DynamicMessage};

use crate::cli::document::Reply;
use crate::cli::text;
use crate::proto::DESCRIPTORS;

pub(super) fn write(name: &str, replies: &[Reply], out: &mut dyn Write) -> io::Result<()> {
    let pool = DescriptorPool::decode(DESCRIPTORS).expect("the built-in descriptors are valid");
    let descriptor = pool.get_message_by_name(name).expect("the reply is in the protocol");
    for Reply { label, bytes } in replies {
        let (to_string, end): (fn(&DynamicMessage) -> _, _) = match label {
            None => (serde_json::to_string_pretty, ""),
            Some(label) => {
                write_text(
                    &format!(r#"{{"label":{},"reply":"#, serde_json::to_string(label)?),
                    out,
                )?;
                (serde_json::to_string, "}")
            }
        };
        let to_json =
            |piece: &[u8]| Ok(to_string(&DynamicMessage::decode(descriptor.clone(), piece)?)?);
        write_in_pieces(&bytes(), to_json, out)?;
        writeln!(out, "{end}")?;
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
        let items = if is_first { &json } else { json.split_once('[').expect("it has a list").1 };
        if reply.is_empty() {
            return write_text(items, out);
        }
        write_text(items.rsplit_once(']').expect("it has a list").0.trim_end(), out)?;
        write!(out, ",")?;
        is_first = false;
    }
}

/// Some items of the list, or the last of them with all the other fields.
fn take_piece<'a>(reply: &mut &'a [u8]) -> &'a [u8] {
    const ITEMS: usize = 1000;
    /// Field 1, with a length.
    const KEY: u8 = 0x0a;
    let after_item = |bytes: &'a [u8]| {
        let mut item = bytes.strip_prefix(&[KEY])?;
        let len = prost::decode_length_delimiter(&mut item).ok()?;
        item.get(len..).filter(|rest| rest.starts_with(&[KEY]))
    };
    let rest = (0..ITEMS).try_fold(*reply, |bytes, _| after_item(bytes)).unwrap_or_default();
    reply.split_off(..reply.len() - rest.len()).expect("the rest is a part of it")
}

/// JSON itself escapes only the controls below a space.
fn write_text(json: &str, out: &mut dyn Write) -> io::Result<()> {
    for piece in json.split_inclusive(|c| c != '\n' && text::is_unsafe(c)) {
        match piece.char_indices().next_back().filter(|&(_, last)| text::is_unsafe(last)) {
            Some((end, last)) => write!(out, "{}\\u{:04x}", &piece[..end], u32::from(last))?,
            None => out.write_all(piece.as_bytes())?,
        }
    }
    Ok(())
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
            let (pretty, line) = (
                serde_json::to_string_pretty(&whole).unwrap(),
                serde_json::to_string(&whole).unwrap(),
            );
            let mut out = Vec::new();
            write(
                name,
                &[Reply::new(None, &reply), Reply::new(Some("a".into()), &reply)],
                &mut out,
            )
            .unwrap();
            assert_eq!(out, format!("{pretty}\n{{\"label\":\"a\",\"reply\":{line}}}\n").as_bytes());
        }
    }
}
