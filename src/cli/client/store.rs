//! Keeps the values of each group until all have been read.
//!
//! What outgrows a small buffer goes to a temporary file that has no name, so that nothing is left
//! behind however the process ends.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use bytemuck::{cast_slice, cast_slice_mut};

use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::measurements::Sink;
use crate::cli::number::{Number, Numbers};

const MOST_GROUPS: usize = 100_000;

/// The values in memory: the first figure, and the second for each group.
const HELD: (usize, usize) = (1 << 17, 32);

#[derive(Default)]
pub(in crate::cli) struct Store {
    groups: Vec<Group>,
    places: foldhash::HashMap<String, usize>,
    held: usize,
    spool: Option<BufWriter<File>>,
    spooled: u64,
}

#[derive(Default)]
pub(in crate::cli) struct Group {
    pub label: String,
    pub count: usize,
    pub has_reals: bool,
    /// Whether any integer is too large for a double to hold.
    pub has_long_integers: bool,
    first_line: u64,
    held: Numbers,
    /// Its last piece in the file: the start, the integers and the reals. Each piece starts with
    /// the same of the one before.
    last_piece: [u64; 3],
}

fn no_room(error: io::Error) -> Failure {
    Failure::Other(format!(
        "cannot keep the values in a temporary file: {error}; TMPDIR may name a folder with more room"
    ))
}

impl Store {
    /// The groups, in order of first appearance.
    pub fn finish(&mut self) -> Outcome<Vec<Group>> {
        self.spool.iter_mut().try_for_each(Write::flush).map_err(no_room)?;
        self.groups.sort_by_key(|group| group.first_line);
        Ok(std::mem::take(&mut self.groups))
    }

    /// Gives `take` all the values of a group, a piece at a time.
    pub fn replay(
        &self,
        group: &Group,
        mut take: impl FnMut(&Numbers) -> Outcome<()>,
    ) -> Outcome<()> {
        let (mut piece, mut numbers) = (group.last_piece, Numbers::default());
        while let Some(mut file) =
            self.spool.as_ref().map(BufWriter::get_ref).filter(|_| piece != [0; 3])
        {
            numbers.integers.resize(piece[1] as usize, 0);
            numbers.reals.resize(piece[2] as usize, 0.0);
            file.seek(SeekFrom::Start(piece[0])).map_err(no_room)?;
            let parts = [
                cast_slice_mut(&mut piece),
                cast_slice_mut(&mut numbers.integers),
                cast_slice_mut(&mut numbers.reals),
            ];
            parts.into_iter().try_for_each(|bytes| file.read_exact(bytes)).map_err(no_room)?;
            take(&numbers)?;
        }
        take(&group.held)
    }

    fn spill(&mut self) -> io::Result<()> {
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => none.insert(BufWriter::with_capacity(1 << 16, tempfile::tempfile()?)),
        };
        for Group { held, last_piece, .. } in
            self.groups.iter_mut().filter(|group| group.held.len() > 0)
        {
            let Numbers { integers, reals } = std::mem::take(held);
            [cast_slice(last_piece), cast_slice(&integers), cast_slice(&reals)]
                .into_iter()
                .try_for_each(|bytes| spool.write_all(bytes))?;
            *last_piece = [self.spooled, integers.len() as u64, reals.len() as u64];
            self.spooled += 8 * (3 + integers.len() + reals.len()) as u64;
        }
        self.held = 0;
        Ok(())
    }
}

impl Sink for Store {
    fn one(&mut self, line: u64, number: Number) -> Outcome<()> {
        self.row(line, [""; 2], Some(number))
    }

    fn many(&mut self, numbers: &Numbers) -> Outcome<()> {
        self.group(0, "", numbers)
    }

    fn row(&mut self, line: u64, [group, _]: [&str; 2], number: Option<Number>) -> Outcome<()> {
        let mut numbers = Numbers::default();
        number.into_iter().for_each(|number| numbers.push(number));
        self.group(line, group, &numbers)
    }

    fn group(&mut self, line: u64, label: &str, numbers: &Numbers) -> Outcome<()> {
        let place = match self.places.get(label) {
            _ if numbers.len() == 0 => return Ok(()),
            Some(&place) => place,
            None if self.groups.len() == MOST_GROUPS => {
                let advice = "group by a column with fewer values, or pick some rows with --where";
                return Err(Failure::input(format!(
                    "--by: there are more groups than the limit of {MOST_GROUPS}; {advice}"
                )));
            }
            None => {
                self.groups.push(Group {
                    label: label.to_owned(),
                    first_line: line,
                    ..Group::default()
                });
                *self.places.entry(label.to_owned()).or_insert(self.groups.len() - 1)
            }
        };
        let group = &mut self.groups[place];
        (group.first_line, group.count) = (group.first_line.min(line), group.count + numbers.len());
        if u32::try_from(group.count).is_err() {
            return Err(Failure::input(format!(
                "more than {} values cannot be counted in 32 bits",
                u32::MAX
            )));
        }
        group.has_reals |= !numbers.reals.is_empty();
        group.has_long_integers |=
            numbers.integers.iter().any(|integer| integer.unsigned_abs() > 1 << 53);
        group.held.extend(numbers);
        self.held += numbers.len();
        if self.held > HELD.0 + HELD.1 * self.groups.len() {
            self.spill().map_err(no_room)
        } else {
            Ok(())
        }
    }
}
