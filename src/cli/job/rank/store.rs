//! Keeps the values of each group until all have been read.
//!
//! What outgrows the memory set aside goes to a temporary file that has no name, so that nothing is left
//! behind however the process ends.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use bytemuck::{cast_slice, cast_slice_mut};
use indexmap::{Equivalent, IndexMap};

use super::counter::too_many_values;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::number::{EXACT_IN_A_DOUBLE, Number, Numbers};
use crate::cli::options::Opt;
use crate::cli::table::measurements::Sink;
use crate::rank::quantile::Share;

/// The most values that are copied at once, for a message or for one bracket of a pass.
pub(super) const MAX_HELD: usize = 1 << 19;

const MAX_GROUPS: usize = 100_000;

/// The first values stay in memory, where they take 48 MiB.
const RESIDENT_VALUES: usize = 6 << 20;

/// Later values go to the file whenever there are this many.
const BUFFERED_VALUES: usize = 1 << 20;

/// Fewer values than this are added to the piece before them. More are kept as they came.
const SMALL_PIECE: usize = 1 << 12;

/// A group's sample starts with one value in this many, and is thinned to stay below the limit.
const FIRST_STRIDE: usize = 256;
const MAX_SAMPLED: usize = 1 << 15;

const WRITE_BUFFER_BYTES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Store {
    /// The quantiles, if nothing else is asked of the values.
    only_shares: Vec<Share>,
    groups: IndexMap<Vec<String>, Group, foldhash::fast::RandomState>,
    /// How many values are in the groups' `buffered` lists.
    buffered: usize,
    has_resident_values: bool,
    spool: Option<BufWriter<File>>,
    spooled_bytes: u64,
}

#[derive(Default)]
pub(super) struct Group {
    pub count: usize,
    /// How many of those are too small to decide a quantile, and are not stored.
    pub too_small: usize,
    pub has_reals: bool,
    /// Whether any integer is too large for a double to hold.
    pub has_long_integers: bool,
    /// The earliest values, which stay in memory.
    resident: Vec<Numbers>,
    /// The latest values, which have yet to become resident or be written to the file.
    buffered: Vec<Numbers>,
    last_piece: SpooledPiece,
    /// An even spread of the values. It saves the search for quantiles a pass.
    pub sample: Vec<Number>,
    /// How often the sample has been halved.
    thinnings: u32,
}

impl Group {
    pub fn in_memory(&self) -> impl Iterator<Item = &Numbers> {
        self.resident.iter().chain(&self.buffered)
    }

    fn add(&mut self, numbers: Numbers) {
        let stride = FIRST_STRIDE << self.thinnings;
        let first = self.count.next_multiple_of(stride) - self.count;
        let nth = |place: usize| match place.checked_sub(numbers.integers.len()) {
            None => Number::Integer(numbers.integers[place]),
            Some(place) => Number::Real(numbers.reals[place]),
        };
        self.sample.extend((first..numbers.len()).step_by(stride).map(nth));
        if self.sample.len() > MAX_SAMPLED {
            self.sample = self.sample.iter().copied().step_by(2).collect();
            self.thinnings += 1;
        }

        let is_long = |integer: &i64| integer.unsigned_abs() > EXACT_IN_A_DOUBLE;
        self.has_long_integers |= numbers.integers.iter().any(is_long);
        self.has_reals |= !numbers.reals.is_empty();
        self.count += numbers.len();
        match self.buffered.last_mut() {
            Some(last) if last.len() < SMALL_PIECE && numbers.len() < SMALL_PIECE => {
                last.extend(&numbers)
            }
            _ => self.buffered.push(numbers),
        }
    }
}

/// Where some values of a group are in the file. Before the values stands the piece that came
/// before this one, so a group's pieces make a chain, which ends in an empty piece.
#[derive(Clone, Copy, Default)]
struct SpooledPiece {
    start: u64,
    integers: u64,
    reals: u64,
}

impl SpooledPiece {
    fn is_empty(self) -> bool {
        self.integers + self.reals == 0
    }

    /// Writes the values as the piece after this one. Returns the bytes that it took.
    fn write_next(self, numbers: &Numbers, out: &mut impl Write) -> io::Result<u64> {
        let link = [self.start, self.integers, self.reals];
        let mut written = 0;
        for bytes in [cast_slice(&link), cast_slice(&numbers.integers), cast_slice(&numbers.reals)]
        {
            out.write_all(bytes)?;
            written += bytes.len() as u64;
        }
        Ok(written)
    }

    /// Overwrites `numbers` with this piece's values. Returns the piece before it.
    fn read(self, mut file: &File, numbers: &mut Numbers) -> io::Result<Self> {
        let mut link = [0u64; 3];
        numbers.integers.resize(self.integers as usize, 0);
        numbers.reals.resize(self.reals as usize, 0.0);
        file.seek(SeekFrom::Start(self.start))?;
        file.read_exact(cast_slice_mut(&mut link))?;
        file.read_exact(cast_slice_mut(&mut numbers.integers))?;
        file.read_exact(cast_slice_mut(&mut numbers.reals))?;
        let [start, integers, reals] = link;
        Ok(Self { start, integers, reals })
    }
}

fn no_room(error: io::Error) -> Failure {
    Failure::other(Message::error(
        Code::CannotWrite,
        format!(
            "cannot keep the values in a temporary file: {error}; TMPDIR may name a folder with more room"
        ),
    ))
}

fn too_many_groups() -> Failure {
    let cause = format!(
        "there are more groups than the limit of {MAX_GROUPS}; group by a column with fewer values"
    );
    let suggestion = Suggestion::option(Opt::Where).to("pick some rows");
    Message::error(Code::TooLarge, cause).about(Opt::By).suggest(suggestion).into()
}

impl Store {
    /// A store that may leave out values that cannot decide these quantiles.
    pub fn for_quantiles(shares: Vec<Share>) -> Self {
        Self { only_shares: shares, ..Self::default() }
    }

    /// To be called once every value has been taken.
    pub fn finish(&mut self) -> Outcome<()> {
        if let Some(spool) = &mut self.spool {
            spool.flush().map_err(no_room)?;
        }
        Ok(())
    }

    /// The groups with their labels, in order of first appearance.
    pub fn groups(&self) -> impl Iterator<Item = (&Vec<String>, &Group)> {
        self.groups.iter().filter(|(_, group)| group.count > 0)
    }

    /// Gives `take` all the values of a group, a piece at a time.
    pub fn replay(
        &self,
        group: &Group,
        mut take: impl FnMut(&Numbers) -> Outcome<()>,
    ) -> Outcome<()> {
        self.replay_file(group, &mut take)?;
        group.in_memory().try_for_each(take)
    }

    /// Gives `take` those of a group's values that are not in memory.
    pub fn replay_file(
        &self,
        group: &Group,
        mut take: impl FnMut(&Numbers) -> Outcome<()>,
    ) -> Outcome<()> {
        if let Some(spool) = &self.spool {
            let mut numbers = Numbers::default();
            let mut piece = group.last_piece;
            while !piece.is_empty() {
                piece = piece.read(spool.get_ref(), &mut numbers).map_err(no_room)?;
                take(&numbers)?;
            }
        }
        Ok(())
    }

    fn make_resident(&mut self) {
        for group in self.groups.values_mut() {
            group.resident = std::mem::take(&mut group.buffered);
        }
        self.buffered = 0;
        self.has_resident_values = true;
    }

    /// Moves every buffered value to the file.
    fn spill(&mut self) -> io::Result<()> {
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => {
                none.insert(BufWriter::with_capacity(WRITE_BUFFER_BYTES, tempfile::tempfile()?))
            }
        };
        for group in self.groups.values_mut() {
            for numbers in std::mem::take(&mut group.buffered) {
                let piece = SpooledPiece {
                    start: self.spooled_bytes,
                    integers: numbers.integers.len() as u64,
                    reals: numbers.reals.len() as u64,
                };
                self.spooled_bytes += group.last_piece.write_next(&numbers, spool)?;
                group.last_piece = piece;
            }
        }
        self.buffered = 0;
        Ok(())
    }

    fn group_for(&mut self, labels: &[&str]) -> Outcome<&mut Group> {
        if let Some(place) = self.groups.get_index_of(&Borrowed(labels)) {
            return Ok(&mut self.groups[place]);
        }
        if self.groups.len() == MAX_GROUPS {
            return Err(too_many_groups());
        }
        let labels = labels.iter().map(|&label| label.to_owned()).collect();
        Ok(self.groups.entry(labels).or_default())
    }
}

/// The labels of a group, to look it up without copying them.
#[derive(Hash)]
pub(super) struct Borrowed<'a>(pub &'a [&'a str]);

impl Equivalent<Vec<String>> for Borrowed<'_> {
    fn equivalent(&self, labels: &Vec<String>) -> bool {
        self.0 == labels
    }
}

impl Sink for Store {
    fn numbers(&mut self, labels: &[&str], numbers: Numbers) -> Outcome<()> {
        let added = numbers.len();
        let group = self.group_for(labels)?;
        if added == 0 {
            return Ok(());
        }
        group.add(numbers);
        if u32::try_from(group.count).is_err() {
            return Err(too_many_values());
        }
        self.buffered += added;
        if !self.has_resident_values && self.buffered > RESIDENT_VALUES {
            self.make_resident();
        } else if self.has_resident_values && self.buffered > BUFFERED_VALUES {
            self.spill().map_err(no_room)?;
        }
        Ok(())
    }

    fn largest_needed(&self, rows: usize) -> Option<usize> {
        let needed = self.only_shares.iter().map(|share| share.largest_needed(rows)).max()?;
        // Picking out many of the values is slower than storing them all.
        (rows > MAX_HELD && needed <= rows / 8).then_some(needed)
    }

    /// The count is zero unless the table has just one group.
    fn add_too_small(&mut self, count: usize) -> Outcome<()> {
        let Some((_, group)) = self.groups.first_mut() else { return Ok(()) };
        group.too_small += count;
        group.count += count;
        u32::try_from(group.count).map(drop).map_err(|_| too_many_values())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_from_memory_and_from_the_file() {
        const PIECE: i64 = 50_000;
        let pieces = (RESIDENT_VALUES + 3 * BUFFERED_VALUES) as i64 / PIECE;
        let mut store = Store::default();
        for piece in 0..pieces {
            let integers = (piece * PIECE..(piece + 1) * PIECE).collect();
            let label = if piece % 2 == 0 { "even" } else { "odd" };
            store.numbers(&[label], Numbers { integers, reals: vec![piece as f64] }).unwrap();
        }
        store.finish().unwrap();
        assert!(store.spooled_bytes > 0);

        for (parity, (_, group)) in (0..).zip(store.groups()) {
            let mut found = Vec::new();
            let check = |numbers: &Numbers| {
                let piece = numbers.reals[0] as i64;
                assert!(numbers.integers.iter().copied().eq(piece * PIECE..(piece + 1) * PIECE));
                found.push(piece);
                Ok(())
            };
            store.replay(group, check).unwrap();
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter((parity..pieces).step_by(2)));
        }
    }
}
