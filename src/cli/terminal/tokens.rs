//! Text as words between white space, read a block at a time.

use std::fmt::Display;
use std::io::{self, BufReader, Read};
use std::ops::Range;

use crate::cli::format::Source;
use crate::cli::message::{Code, Failure, Log, Outcome};
use crate::cli::table::Origin;

const BLOCK_BYTES: u64 = 1 << 16;

pub(super) struct Tokens {
    pub origin: Origin,
    /// That of the latest word.
    pub line: u64,
    bytes: BufReader<Box<dyn Read + Send>>,
    block: String,
    /// Where in the block the latest word is.
    word: Range<usize>,
}

impl Tokens {
    pub fn new(source: Source, log: &Log) -> Self {
        let origin = Origin::new(&source.name, log);
        let bytes = BufReader::new(source.decoded(None).bytes);
        Self { origin, line: 1, bytes, block: String::new(), word: 0..0 }
    }

    /// Moves on to the next word, if there is one.
    pub fn advance(&mut self) -> Outcome<bool> {
        let mut line = self.line;
        loop {
            let rest = &self.block[self.word.end..];
            let (gap, rest) = rest.split_at(rest.len() - rest.trim_start().len());
            line += gap.bytes().filter(|&byte| byte == b'\n').count() as u64;
            if !rest.is_empty() {
                let start = self.word.end + gap.len();
                self.word = start..start + rest.find(char::is_whitespace).unwrap_or(rest.len());
                self.line = line;
                return Ok(true);
            }
            if !self
                .read_block()
                .map_err(|error| self.origin.wrong_at(Code::CannotRead, line, error))?
            {
                return Ok(false);
            }
        }
    }

    pub fn word(&self) -> &str {
        &self.block[self.word.clone()]
    }

    /// A problem on the line of the latest word.
    pub fn wrong(&self, problem: impl Display) -> Failure {
        self.origin.wrong_at(Code::InvalidContest, self.line, problem)
    }

    fn read_block(&mut self) -> io::Result<bool> {
        let mut block = Vec::new();
        self.bytes.by_ref().take(BLOCK_BYTES).read_to_end(&mut block)?;
        // No block ends inside a word, or between the two bytes of a line's end.
        for byte in self.bytes.by_ref().bytes() {
            block.push(byte?);
            if let [.., b' ' | b'\t' | b'\n'] = block[..] {
                break;
            }
        }
        // A lone carriage return ends a line too, and some editors close a file with Ctrl-Z.
        self.block = String::from_utf8_lossy(&block)
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\u{1a}', "");
        self.word = 0..0;
        Ok(!block.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_lines_are_the_same_wherever_a_block_ends() {
        for padding in 0..12 {
            let text = " ".repeat(padding) + &"12\r\n\r\né4\u{a0}5\r".repeat(20_000) + "\n\n\u{1a}";
            let bytes = Box::new(io::Cursor::new(text));
            let source = Source::stream("text".to_owned(), bytes, &Default::default());
            let mut tokens = Tokens::new(source, &Log::default());
            for line in (1..60_000).step_by(3) {
                for want in [(line, "12"), (line + 2, "é4"), (line + 2, "5")] {
                    assert!(tokens.advance().unwrap());
                    assert_eq!((tokens.line, tokens.word()), want);
                }
            }
            assert_eq!((tokens.advance().unwrap(), tokens.line), (false, 60_000));
        }
    }
}
