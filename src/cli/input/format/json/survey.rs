//! Settles the columns of JSON lines before any row is read, so that later keys cost nothing.

use std::io;

use super::keys::Keys;
use super::scan::Scanner;
use crate::cli::input::Origin;
use crate::cli::input::format::Named;
use crate::cli::input::format::blocks::Block;
use crate::cli::input::sample::SAMPLE_ROWS;
use crate::cli::message::Code;
use crate::cli::options::Options;
use crate::error::quoted;

/// The most text that is searched for keys. It is held meanwhile, since a pipe cannot be read twice.
const MOST_BYTES: usize = 32 << 20;

/// The keys of the first objects, and any later ones that are named. Also gives back the blocks that
/// it read.
pub(super) fn survey(
    blocks: &mut impl Iterator<Item = io::Result<Block>>,
    options: &Options,
    named: &Named,
    origin: &Origin,
) -> (Keys, Vec<io::Result<Block>>) {
    let mut survey = Survey { keys: Keys::default(), options, named, lines: 0, rows: 0 };
    let mut held = Vec::new();
    let mut held_bytes = 0;
    for block in blocks {
        let Ok(mut block) = block else {
            held.push(block);
            break;
        };
        survey.learn(&block.bytes);
        if survey.rows == 0 {
            // Every line so far is blank or skipped, and is needed only to count those below.
            block.bytes = block.bytes.iter().copied().filter(|&byte| byte == b'\n').collect();
        } else {
            held_bytes += block.bytes.len();
        }
        let is_last = block.is_last || options.skips_all_from(survey.lines);
        held.push(Ok(block));

        let lacking = named.not_among(&survey.keys.titles());
        if is_last || survey.rows >= SAMPLE_ROWS && lacking.first().is_none() {
            break;
        }
        if held_bytes >= MOST_BYTES {
            if let Some(key) = lacking.first() {
                origin.note(Code::ReadAs, format_args!(
                    "no object up to line {} has the key {}, and it is not looked for further down; \
                    `jq -c 'select(.KEY != null)'` keeps the lines that have it",
                    survey.lines,
                    quoted(key)
                ));
            }
            break;
        }
    }
    (survey.keys, held)
}

struct Survey<'a> {
    keys: Keys,
    options: &'a Options,
    named: &'a Named,
    /// How many lines have been seen.
    lines: u64,
    /// Those of them that are neither blank nor skipped.
    rows: usize,
}

impl Survey<'_> {
    fn learn(&mut self, block: &[u8]) {
        let lacking = self.named.not_among(&self.keys.titles());
        for line in block.split_inclusive(|&byte| byte == b'\n') {
            self.lines += 1;
            let text = line.trim_ascii();
            if text.is_empty() || self.options.skips(self.lines..=self.lines) {
                continue;
            }
            self.rows += 1;
            if self.rows <= SAMPLE_ROWS {
                self.keys.learn(Scanner { text }, 0, self.named);
            } else if lacking.first().is_some() {
                self.keys.learn_named(Scanner { text }, 0, &lacking);
            }
        }
    }
}
