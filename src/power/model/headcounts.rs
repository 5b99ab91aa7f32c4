//! Between a request's entries and the voters that they stand for.

use crate::budget::Limits;
use crate::error::{Error, Result, one_each_or_none};

/// One for each entry, or none where each entry is one voter.
#[derive(Debug, Clone, Default)]
pub(crate) struct Headcounts(Vec<u32>);

impl Headcounts {
    pub fn new(headcounts: &[u32], entries: usize, limits: &Limits) -> Result<Self> {
        one_each_or_none("headcounts", headcounts.len(), entries)?;
        if let Some(i) = headcounts.iter().position(|&count| count == 0) {
            return Err(Error::invalid(format_args!("headcounts[{i}]"), "is 0; give at least 1"));
        }
        let voters =
            headcounts.iter().fold(0usize, |sum, &count| sum.saturating_add(count as usize));
        Limits::check_length("headcounts", "voters", voters, limits.voters)?;
        Ok(Self(if voters == entries { Vec::new() } else { headcounts.to_vec() }))
    }

    pub fn of(&self, entry: usize) -> u32 {
        self.0.get(entry).copied().unwrap_or(1)
    }

    /// From one figure for each entry to one for each voter.
    pub fn spell_out<T: Clone>(&self, figures: Vec<T>) -> Vec<T> {
        if self.0.is_empty() {
            return figures;
        }
        let voters = self.0.iter().map(|&count| count as usize).sum();
        let mut spelled_out = Vec::with_capacity(voters);
        for (figure, &count) in figures.into_iter().zip(&self.0) {
            spelled_out.extend(std::iter::repeat_n(figure, count as usize));
        }
        spelled_out
    }

    /// From ascending positions of voters to those of their entries, each once.
    pub fn fold_positions(&self, positions: &mut Vec<u32>) {
        if self.0.is_empty() || positions.is_empty() {
            return;
        }
        let entries = self.spell_out(Vec::from_iter(0..self.0.len() as u32));
        for position in positions.iter_mut() {
            *position = entries[*position as usize];
        }
        positions.dedup();
    }

    /// Keeps the figure of each entry's first voter.
    pub fn fold<T>(&self, figures: &mut Vec<T>) {
        let mut is_first = self.0.iter().flat_map(|&count| (0..count).map(|place| place == 0));
        figures.retain(|_| is_first.next().unwrap_or(true));
    }
}
