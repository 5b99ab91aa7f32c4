//! Long tables with oddities planted anywhere give the same numbers and the same diagnostics,
//! whether plain rows go by in runs or not, and whether they come from a file or a pipe.

use std::io::{Cursor, Seek, Write};

use fastrand::Rng;
use indexmap::IndexMap;

use super::condition::Condition;
use super::measurements::{self, RowLabels, Sink, Skip};
use super::options::Action;
use super::*;
use crate::cli::failure::Outcome;
use crate::cli::number::{Number, Numbers};

/// Enough to fill more than one block.
const ROWS: usize = 24_000;

/// The numbers of each group. A sink that needs lines is given no runs.
#[derive(Default)]
struct Gathered<const IS_CAREFUL: bool> {
    groups: IndexMap<String, Vec<String>>,
    in_runs: usize,
}

impl<const IS_CAREFUL: bool> Gathered<IS_CAREFUL> {
    fn add(&mut self, labels: &[&str], number: Number) {
        self.groups.entry(labels.join("|")).or_default().push(format!("{number:?}"));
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

struct Case {
    table: String,
    options: TableOptions,
    groups: Vec<String>,
}

fn number(random: &mut Rng) -> String {
    match random.u8(..5) {
        0 => (random.i64(..) >> random.u32(30..64)).to_string(),
        1 => (random.f64() * 1e3).to_string(),
        _ => format!("{:.*}", random.usize(..5), random.f64() * 2e4 - 1e4),
    }
}

/// A row that is read or skipped, with or without a warning.
fn harmless_oddity(id: usize, random: &mut Rng) -> String {
    let ms = number(random);
    let oddities = [
        format!("{id},/a,{ms},\"two\n7,/a,7,lines\n8,/a,8,x\n\""),
        format!("# a \"comment,{ms},x"),
        format!("{id},/b,\"{ms}\",\"say \"\"hi\"\"\""),
        format!("{id},/b,NA,5\" pipe"),
        format!("{id},/a,1e3"),
        format!("{id},,{ms},"),
        format!("{id},\u{a0},{ms},"),
        format!("{id},East Total,{ms},x"),
        format!("{id},/a,{ms},«Average»"),
        format!("Mean,/a,{ms},x"),
        format!("late,/a,{ms},x"),
        "id,path,ms,note".to_owned(),
        ",,,".to_owned(),
        String::new(),
    ];
    random.choice(oddities).unwrap()
}

/// A row that stops the reading, unless a flag says what to do.
fn grave_oddity(id: usize, random: &mut Rng) -> String {
    let oddities = [
        "Total,,77777,".to_owned(),
        ",(Total),77777,".to_owned(),
        format!("{id},*Sum*,77777,"),
        format!("{id},/a,oops,x"),
        format!("{id},/a,5 s,x"),
        format!("{id},/a,1,2,x"),
        "#north,/a,5,x".to_owned(),
    ];
    random.choice(oddities).unwrap()
}

impl Case {
    fn new(random: &mut Rng) -> Self {
        let mut lines = vec!["id,path,ms,note".to_owned()];
        for id in 0..ROWS {
            let paths = ["/a", "/b", " /a ", "\"/a\"", "\"/c,d\"", "totem", "summer"];
            let path = if random.u16(..500) == 0 { "né" } else { random.choice(paths).unwrap() };
            let ms = if random.u8(..20) == 0 { String::new() } else { number(random) };
            let note = random.choice(["x", "y", "a longer note"]).unwrap();
            let is_odd = random.u16(..900) == 0;
            lines.push(if is_odd {
                harmless_oddity(id, random)
            } else {
                format!("{id},{path},{ms},{note}")
            });
        }
        if random.u8(..3) == 0 {
            let place = random.usize(1..=ROWS);
            lines.insert(place, grave_oddity(place, random));
        }
        if random.bool() {
            lines.push("Source: the gateway".to_owned());
        }

        let mut options = TableOptions::default();
        for condition in ["path=/a", "note!=y", "note!=z", "ms<5000", "ms>=-20.5"] {
            if random.u8(..5) == 0 {
                options.conditions.push(Condition::parse(condition).unwrap());
            }
        }
        let cut = random.u64(2000..ROWS as u64);
        match random.u8(..8) {
            0 => options.skip_lines.push(cut..=cut + 500),
            1 => options.skip_lines.push(cut..=u64::MAX),
            2 => options.total_row = Some(Action::Keep),
            _ => {}
        }
        let groups = ["path", "note"][..random.usize(..=2)].iter().map(|&it| it.into()).collect();
        Self { table: lines.join(random.choice(["\n", "\r\n"]).unwrap()), options, groups }
    }

    /// All that the user is told, and how many of the numbers came in runs.
    fn read<const IS_CAREFUL: bool>(&self, is_piped: bool) -> (String, usize) {
        let diagnostics = Diagnostics::default();
        let origin = Origin::new("log", &diagnostics);
        let source = if is_piped {
            Source::stream(origin, Cursor::new(self.table.clone()))
        } else {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(self.table.as_bytes()).unwrap();
            file.rewind().unwrap();
            Source::file(origin, file)
        };
        let wanted = Wanted::new("values", "--column", None, words::VALUE);
        let labels = Labels { groups: &self.groups, ..Labels::default() };
        let mut sink = Gathered::<IS_CAREFUL>::default();
        let outcome = measurements::read(
            [Ok(source)],
            &self.options,
            wanted,
            labels,
            Skip::Absent,
            &mut sink,
        );
        if let Err(failure) = outcome {
            return (failure.to_string(), 0);
        }

        // A row's notes come when it is let go, which is later where no run follows it.
        let mut said: Vec<_> = diagnostics.all().iter().map(Diagnostic::to_string).collect();
        said.sort();
        for (label, numbers) in &mut sink.groups {
            numbers.sort_unstable();
            let digest = numbers.concat().bytes().fold(0u64, |digest, byte| {
                digest.wrapping_mul(1_000_003).wrapping_add(byte.into())
            });
            said.push(format!("{label}: {} numbers, {digest}", numbers.len()));
        }
        (said.join("\n"), sink.in_runs)
    }
}

fn check_seeds(seeds: std::ops::Range<u64>) {
    let mut in_runs = 0;
    for seed in seeds {
        let case = Case::new(&mut Rng::with_seed(seed));
        let (careful, _) = case.read::<true>(true);
        let (quick, quick_numbers) = case.read::<false>(seed % 2 == 0);
        assert_eq!(quick, careful, "seed {seed}");
        in_runs += quick_numbers;
    }
    assert!(in_runs > ROWS, "only {in_runs} numbers came in runs");
}

#[test]
fn runs_of_plain_rows_give_what_the_careful_reader_gives() {
    check_seeds(0..12);
}

#[test]
#[ignore = "takes minutes"]
fn they_do_so_for_many_more_tables() {
    check_seeds(12..400);
}
