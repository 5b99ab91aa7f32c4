//! Text in blocks of whole lines.

use std::collections::VecDeque;
use std::io::{self, Read};

use memchr::{memchr_iter, memrchr2};

use super::plain::Run;

const BLOCK_BYTES: usize = 1 << 19;

/// At least this much of the text is in its last block, unless that is the only one.
const TAIL_BYTES: usize = 8 << 10;

/// A longer line is a sign of an open quote or of another format, and would be held whole.
pub(super) const MOST_LINE_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Block {
    /// Ends with a line break.
    pub bytes: Vec<u8>,
    pub is_last: bool,
    /// The plain rows, where they have been looked for.
    pub runs: VecDeque<Run>,
}

pub(super) struct Blocks<R> {
    text: R,
    /// What has been read beyond the last block, until the end.
    ahead: Option<Vec<u8>>,
}

impl<R: Read> Blocks<R> {
    pub fn new(text: R) -> Self {
        Self { text, ahead: Some(Vec::new()) }
    }

    fn fill(&mut self, mut bytes: Vec<u8>) -> io::Result<Block> {
        loop {
            bytes.reserve(BLOCK_BYTES);
            let read = self.text.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut bytes)?;
            let body = &bytes[..bytes.len().saturating_sub(TAIL_BYTES)];
            if let Some(end) = memrchr2(b'\n', b'\r', body) {
                let end = end + 1 + usize::from(bytes[end..].starts_with(b"\r\n"));
                self.ahead = Some(bytes.split_off(end));
                return Ok(Block { bytes, ..Block::default() });
            } else if read == 0 {
                bytes.push(b'\n');
                return Ok(Block { bytes, is_last: true, ..Block::default() });
            } else if bytes.len() > MOST_LINE_BYTES {
                return Err(io::Error::other(
                    "the line is past the limit of 16 MiB; give one entry a line",
                ));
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

/// The line breaks in `bytes`, of any of the three kinds.
pub(super) fn line_breaks(bytes: &[u8]) -> u64 {
    let is_alone = |&at: &usize| bytes.get(at + 1) != Some(&b'\n');
    (memchr_iter(b'\n', bytes).count() + memchr_iter(b'\r', bytes).filter(is_alone).count()) as u64
}
