//! Text in blocks of whole records, each with the number of its first line.

use std::io::Read;

use memchr::{memchr, memchr_iter, memchr2, memrchr2};

use super::source::cannot_read;
use crate::cli::message::{Code, Message, Outcome};

/// A block and its fields fit in a core's cache.
const BLOCK_BYTES: usize = 1 << 18;

/// A longer record is a sign of an open quote or of another format, and would be held whole.
const MAX_RECORD_BYTES: usize = 16 << 20;

pub(super) struct Block {
    /// Ends with a line break.
    pub bytes: Vec<u8>,
    pub first_line: u64,
}

pub(super) struct Blocks<F> {
    text: Box<dyn Read + Send>,
    /// Given some whole lines, finds the end of the last whole record in them.
    last_record_end: F,
    /// What has been read beyond the latest block. There is none once the text has ended.
    ahead: Option<Vec<u8>>,
    line: u64,
}

impl<F: Fn(&[u8]) -> Option<usize>> Blocks<F> {
    pub fn new(text: Box<dyn Read + Send>, last_record_end: F) -> Self {
        Self { text, last_record_end, ahead: Some(Vec::new()), line: 1 }
    }

    /// Reads on from `bytes` until a block can be cut off.
    fn fill(&mut self, mut bytes: Vec<u8>) -> Outcome<Vec<u8>> {
        loop {
            // A long record doubles the buffer, but only up to the limit.
            let wanted =
                bytes.len().min(MAX_RECORD_BYTES.saturating_sub(bytes.len())).max(BLOCK_BYTES);
            bytes.reserve(wanted + 1);
            let read = self.text.by_ref().take(wanted as u64).read_to_end(&mut bytes);
            if read.map_err(cannot_read)? < wanted {
                bytes.push(b'\n');
                return Ok(bytes);
            }
            // A carriage return at the very end may be half of a line break.
            let lines = whole_lines(bytes.strip_suffix(b"\r").unwrap_or(&bytes));
            let is_too_long = bytes.len() >= MAX_RECORD_BYTES;
            // Whoever decodes a block that is cut inside a record will say what is wrong with it.
            let end = (self.last_record_end)(lines).or(is_too_long.then_some(lines.len()));
            if let Some(end @ 1..) = end {
                self.ahead = Some(bytes.split_off(end));
                return Ok(bytes);
            }
            if is_too_long {
                let error = Message::error(Code::TooLarge, "this line is past the limit of 16 MiB");
                return Err(error.at_line(self.line).into());
            }
        }
    }
}

impl<F: Fn(&[u8]) -> Option<usize>> Iterator for Blocks<F> {
    type Item = Outcome<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        let ahead = self.ahead.take()?;
        Some(self.fill(ahead).map(|bytes| {
            let first_line = self.line;
            self.line += line_breaks(&bytes);
            Block { bytes, first_line }
        }))
    }
}

/// The text up to and including its last line break.
pub(super) fn whole_lines(text: &[u8]) -> &[u8] {
    &text[..memrchr2(b'\n', b'\r', text).map_or(0, |last| last + 1)]
}

/// The length of the first line, with its line break.
pub(super) fn line_length(text: &[u8]) -> usize {
    match memchr2(b'\n', b'\r', text) {
        Some(end) if text[end..].starts_with(b"\r\n") => end + 2,
        Some(end) => end + 1,
        None => text.len(),
    }
}

/// Counts LF, CR LF and CR.
pub(super) fn line_breaks(text: &[u8]) -> u64 {
    let line_feeds = memchr_iter(b'\n', text).count();
    if memchr(b'\r', text).is_none() {
        return line_feeds as u64;
    }
    let returns = memchr_iter(b'\r', text).count();
    let is_pair = |(&first, &second): (&u8, &u8)| u32::from((first == b'\r') & (second == b'\n'));
    let pairs: u32 = text.iter().zip(&text[1..]).map(is_pair).sum();
    (line_feeds + returns) as u64 - u64::from(pairs)
}
