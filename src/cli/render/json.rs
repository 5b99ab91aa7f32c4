//! The reply in canonical protobuf JSON, or a line for each of several, with its label.

use std::io::{self, BufWriter, Write};

use crate::cli::document::Reply;
use crate::cli::text;
use crate::proto::json::{Encoded, descriptor};

pub(super) fn write(replies: &[Reply], out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(Escaping(out));
    for reply in replies {
        let encoded = Encoded { descriptor: descriptor(reply.name), bytes: &(reply.encode)() };
        if let Some(label) = &reply.label {
            write!(out, r#"{{"label":{},"#, serde_json::to_string(label)?)?;
            if !reply.labels.is_empty() {
                write!(out, r#""labels":{},"#, serde_json::to_string(reply.labels)?)?;
            }
            write!(out, r#""reply":"#)?;
            serde_json::to_writer(&mut out, &encoded)?;
            write!(out, "}}")?;
        } else {
            serde_json::to_writer_pretty(&mut out, &encoded)?;
        }
        writeln!(out)?;
    }
    out.flush()
}

/// Escapes the characters that could command a terminal. JSON itself escapes only those below a space.
struct Escaping<'a>(&'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let json = str::from_utf8(bytes).expect("JSON is written in whole characters");
        let mut written = 0;
        for (at, c) in json.char_indices() {
            if c > '~' && text::is_unsafe(c) {
                write!(self.0, "{}\\u{:04x}", &json[written..at], u32::from(c))?;
                written = at + c.len_utf8();
            }
        }
        self.0.write_all(&bytes[written..])?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
