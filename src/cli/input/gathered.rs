//! For the tests that read one table both carefully and in runs: a source and a sink.

use std::io::{Cursor, Seek, Write};

use indexmap::IndexMap;

use super::measurements::{RowLabels, Sink};
use super::{Origin, Source};
use crate::cli::message::Outcome;
use crate::cli::number::{Number, Numbers};

pub(super) fn source(origin: Origin, bytes: &[u8], is_pipe: bool) -> Source {
    if is_pipe {
        return Source::stream(origin, Cursor::new(bytes.to_vec()));
    }
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file.rewind().unwrap();
    Source::file(origin, file)
}

/// The numbers of each group. A careful sink needs lines, and so is given no runs.
#[derive(Default)]
pub(super) struct Gathered<const IS_CAREFUL: bool> {
    groups: IndexMap<String, Vec<String>>,
    /// How many of the numbers came in runs.
    pub in_runs: usize,
}

impl<const IS_CAREFUL: bool> Gathered<IS_CAREFUL> {
    fn add(&mut self, labels: &[&str], number: Number) {
        self.groups.entry(labels.join("|")).or_default().push(format!("{number:?}"));
    }

    /// A line for each group, in the order of their first numbers. The order of the numbers
    /// within a group makes no difference to it.
    pub fn digests(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        for (label, numbers) in &mut self.groups {
            numbers.sort_unstable();
            let digest = numbers.concat().bytes().fold(0u64, |digest, byte| {
                digest.wrapping_mul(1_000_003).wrapping_add(byte.into())
            });
            lines.push(format!("{label}: {} numbers, {digest}", numbers.len()));
        }
        lines
    }
}

impl<const IS_CAREFUL: bool> Sink for Gathered<IS_CAREFUL> {
    const NEEDS_LINES: bool = IS_CAREFUL;

    fn one(&mut self, _: u64, number: Number) -> Outcome<()> {
        self.add(&[], number);
        Ok(())
    }

    fn row(&mut self, _: u64, labels: &RowLabels, number: Option<Number>) -> Outcome<()> {
        if let Some(number) = number {
            self.add(&labels.groups, number);
        }
        Ok(())
    }

    fn group(&mut self, labels: &[&str], numbers: &Numbers) -> Outcome<()> {
        self.in_runs += numbers.len();
        for number in numbers.iter() {
            self.add(labels, number);
        }
        Ok(())
    }
}
