//! Text in blocks of whole lines.

use std::io::{self, Read};

use memchr::{memchr_iter, memchr2, memrchr2};

const BLOCK_BYTES: usize = 1 << 19;

/// At least this much of the text is in its last block, unless that is the only one.
const TAIL_BYTES: usize = 8 << 10;

/// A longer line is a sign of an open quote or of another format, and would be held whole.
pub(super) const MOST_LINE_BYTES: usize = 16 << 20;

pub(super) struct Block {
    /// Ends with a line break.
    pub bytes: Vec<u8>,
    pub is_last: bool,
}

pub(super) struct Blocks<R> {
    text: R,
    /// What has been read beyond the latest block. There is none once the text has ended.
    ahead: Option<Vec<u8>>,
}

impl<R: Read> Blocks<R> {
    pub fn new(text: R) -> Self {
        Self { text, ahead: Some(Vec::new()) }
    }

    /// Reads on from `bytes` until a block can be cut off.
    fn fill(&mut self, mut bytes: Vec<u8>) -> io::Result<Block> {
        loop {
            bytes.reserve(BLOCK_BYTES);
            let read = self.text.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut bytes)?;

            let before_tail = &bytes[..bytes.len().saturating_sub(TAIL_BYTES)];
            if let Some(last_break) = memrchr2(b'\n', b'\r', before_tail) {
                let end = last_break + line_length(&bytes[last_break..]);
                self.ahead = Some(bytes.split_off(end));
                return Ok(Block { bytes, is_last: false });
            }
            if read == 0 {
                bytes.push(b'\n');
                return Ok(Block { bytes, is_last: true });
            }
            if bytes.len() > MOST_LINE_BYTES {
                let cause = "the line is past the limit of 16 MiB; give one entry a line";
                return Err(io::Error::other(cause));
            }
        }
    }
}

impl<R: Read> Iterator for Blocks<R> {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        self.ahead.take().map(|ahead| self.fill(ahead))
    }
}

/// The length of the first line, with its line break.
pub(super) fn line_length(text: &[u8]) -> usize {
    match memchr2(b'\n', b'\r', text) {
        Some(end) if text[end..].starts_with(b"\r\n") => end + 2,
        Some(end) => end + 1,
        None => text.len(),
    }
}

/// The line breaks in `bytes`, be they LF, CR LF or CR.
pub(super) fn line_breaks(bytes: &[u8]) -> u64 {
    let line_feeds = memchr_iter(b'\n', bytes).count();
    let lone_returns = memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
    (line_feeds + lone_returns.count()) as u64
}
