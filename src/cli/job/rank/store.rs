//! Keeps the values of each group until all have been read.
//!
//! What outgrows a small buffer goes to a temporary file that has no name, so that nothing is left
//! behind however the process ends.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use bytemuck::{cast_slice, cast_slice_mut};
use indexmap::{Equivalent, IndexMap};

use super::counter::too_many_values;
use crate::cli::input::measurements::{RowLabels, Sink};
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::number::{EXACT_IN_A_DOUBLE, Number, Numbers};
use crate::cli::options::Opt;

const MOST_GROUPS: usize = 100_000;

/// The values that stay in memory. Each group adds some, so that its pieces are not tiny.
const HELD_VALUES: usize = 1 << 17;
const HELD_FOR_EACH_GROUP: usize = 32;

/// A group's sample starts with one value in this many, and is thinned to stay below the limit.
const FIRST_STRIDE: usize = 256;
const MOST_SAMPLED: usize = 1 << 15;

const WRITE_BUFFER_BYTES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Store {
    groups: IndexMap<Vec<String>, Group, foldhash::fast::RandomState>,
    /// How many values the groups have in memory.
    held: usize,
    spool: Option<BufWriter<File>>,
    spooled_bytes: u64,
}

#[derive(Default)]
pub(super) struct Group {
    pub count: usize,
    pub has_reals: bool,
    /// Whether any integer is too large for a double to hold.
    pub has_long_integers: bool,
    held: Numbers,
    last_piece: SpooledPiece,
    /// An even spread of the values in the file. It saves the search for quantiles a pass.
    pub sample: Vec<Number>,
    /// How often the sample has been halved.
    thinnings: u32,
}

impl Group {
    fn sample_held(&mut self) {
        let stride = FIRST_STRIDE << self.thinnings;
        let integers = self.held.integers.chunks_exact(stride).map(|run| Number::Integer(run[0]));
        let reals = self.held.reals.chunks_exact(stride).map(|run| Number::Real(run[0]));
        self.sample.extend(integers.chain(reals));
        if self.sample.len() > MOST_SAMPLED {
            self.sample = self.sample.iter().copied().step_by(2).collect();
            self.thinnings += 1;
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
        "there are more groups than the limit of {MOST_GROUPS}; group by a column with fewer values"
    );
    let remedy = Suggestion::option(Opt::Where).to("pick some rows");
    Message::error(Code::TooLarge, cause).about(Opt::By).suggest(remedy).into()
}

impl Store {
    /// To be called once every value has been taken.
    pub fn finish(&mut self) -> Outcome<()> {
        if let Some(spool) = &mut self.spool {
            spool.flush().map_err(no_room)?;
        }
        Ok(())
    }

    /// The groups with their labels, in order of first appearance.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = (&Vec<String>, &Group)> {
        self.groups.iter()
    }

    /// Gives `take` all the values of a group, a piece at a time.
    pub fn replay(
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
        take(&group.held)
    }

    /// Moves every value in memory to the file.
    fn spill(&mut self) -> io::Result<()> {
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => {
                none.insert(BufWriter::with_capacity(WRITE_BUFFER_BYTES, tempfile::tempfile()?))
            }
        };
        let is_one_group = self.groups.len() == 1;
        for group in self.groups.values_mut() {
            let piece = SpooledPiece {
                start: self.spooled_bytes,
                integers: group.held.integers.len() as u64,
                reals: group.held.reals.len() as u64,
            };
            if !piece.is_empty() {
                self.spooled_bytes += group.last_piece.write_next(&group.held, spool)?;
                group.last_piece = piece;
                group.sample_held();
            }
            // Only a lone group keeps its buffer, since each of many could grow one to the full size.
            if is_one_group {
                group.held.clear();
            } else {
                group.held = Numbers::default();
            }
        }
        self.held = 0;
        Ok(())
    }

    fn group_for(&mut self, labels: &[&str]) -> Outcome<&mut Group> {
        if let Some(place) = self.groups.get_index_of(&Borrowed(labels)) {
            return Ok(&mut self.groups[place]);
        }
        if self.groups.len() == MOST_GROUPS {
            return Err(too_many_groups());
        }
        let labels = labels.iter().map(|&label| label.to_owned()).collect();
        Ok(self.groups.entry(labels).or_default())
    }
}

/// The labels of a group, to look it up without copying them.
#[derive(Hash)]
struct Borrowed<'a>(&'a [&'a str]);

impl Equivalent<Vec<String>> for Borrowed<'_> {
    fn equivalent(&self, labels: &Vec<String>) -> bool {
        self.0 == labels
    }
}

impl Sink for Store {
    fn one(&mut self, _: u64, number: Number) -> Outcome<()> {
        self.many(&Numbers::from_iter([number]))
    }

    fn many(&mut self, numbers: &Numbers) -> Outcome<()> {
        self.group(&[], numbers)
    }

    fn row(&mut self, _: u64, labels: &RowLabels, number: Option<Number>) -> Outcome<()> {
        self.group(&labels.groups, &Numbers::from_iter(number))
    }

    fn group(&mut self, labels: &[&str], numbers: &Numbers) -> Outcome<()> {
        if numbers.len() == 0 {
            return Ok(());
        }
        let group = self.group_for(labels)?;
        group.count += numbers.len();
        if u32::try_from(group.count).is_err() {
            return Err(too_many_values());
        }
        let is_long = |integer: &i64| integer.unsigned_abs() > EXACT_IN_A_DOUBLE;
        group.has_long_integers |= numbers.integers.iter().any(is_long);
        group.has_reals |= !numbers.reals.is_empty();
        group.held.extend(numbers);

        self.held += numbers.len();
        if self.held > HELD_VALUES + HELD_FOR_EACH_GROUP * self.groups.len() {
            self.spill().map_err(no_room)?;
        }
        Ok(())
    }
}
