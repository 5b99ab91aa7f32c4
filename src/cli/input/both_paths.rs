//! Long tables with oddities planted anywhere give the same numbers and the same log,
//! whether plain rows go by in runs or not, and whether they come from a file or a pipe.

use fastrand::Rng;

use super::gathered::{Gathered, source};
use super::measurements::{self, Skip};
use super::*;
use crate::cli::message::{Log, Message};
use crate::cli::options::{Action, Condition, Opt, Options};

/// Enough to fill more than one block.
const ROWS: usize = 24_000;

struct Case {
    table: String,
    options: Options,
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

        let mut options = Options::default();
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
        let log = Log::default();
        let origin = Origin::new("log", &log);
        let source = source(origin, self.table.as_bytes(), is_piped);
        let wanted = Wanted::new("values", Opt::Column, None, words::VALUE);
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
        let mut said: Vec<_> = log.all().iter().map(Message::to_string).collect();
        said.sort();
        said.extend(sink.digests());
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
