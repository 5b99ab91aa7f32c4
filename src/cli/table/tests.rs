//! Whole tables, made at random: each must give back the numbers that went into it.

use std::io::Cursor;

use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};
use fastrand::Rng;
use indexmap::IndexMap;
use proptest::prelude::*;
use serde_json::json;

use super::measurements::{Sink, read_values};
use super::{Origin, Reading, Role, Roster, Table};
use crate::cli::detect::words;
use crate::cli::format::{Memory, Source};
use crate::cli::message::{Failure, Log, Message, Outcome, Severity};
use crate::cli::number::Numbers;
use crate::cli::options::{Condition, Opt, Options, Subcommand};
use crate::decimal::{Decimal, write_fixed};
use crate::oracle::seeded;

fn source(bytes: &[u8]) -> Source {
    Source::stream("table".into(), Cursor::new(bytes.to_vec()), &Memory::default())
}

/// The questions that were asked, and the error that stopped the reading.
fn errors(failure: Failure, log: &Log) -> Vec<Message> {
    let messages = log.all().into_iter().chain(failure.into_message());
    messages.filter(|message| message.severity == Severity::Error).collect()
}

/// The names and the weights.
fn voters(
    bytes: &[u8],
    encoding: Option<&'static Encoding>,
) -> Result<(Vec<String>, Vec<String>), Vec<Message>> {
    let options = Options { subcommand: Subcommand::Power, encoding, ..Options::default() };
    let log = Log::default();
    let read = Table::with(source(bytes), &options, Origin::new("table", &log), |table| {
        let main =
            table.required(Role::new("weights", Opt::WeightColumn, None, words::WEIGHT), &[])?;
        let names = table.name_column(&[main])?;
        let roster = Roster::read(table, Reading { main, names, ..Reading::default() })?;
        Ok((roster.names(), roster.decimals(main, "weights")?))
    });
    read.map_err(|failure| errors(failure, &log))
}

/// Each group's values, with the groups in the order of their first rows.
#[derive(Default)]
struct Groups(IndexMap<String, Vec<f64>>);

impl Groups {
    fn add(&mut self, group: &str, values: impl IntoIterator<Item = f64>) {
        self.0.entry(group.to_owned()).or_default().extend(values);
    }

    fn sorted(mut self) -> Vec<(String, Vec<f64>)> {
        // A sink may hear of a group whose only rows turn out to be totals.
        self.0.retain(|_, values| !values.is_empty());
        for values in self.0.values_mut() {
            values.sort_by(f64::total_cmp);
        }
        self.0.into_iter().collect()
    }
}

impl Sink for Groups {
    fn numbers(&mut self, group: &[&str], numbers: Numbers) -> Outcome<()> {
        self.add(&group.concat(), numbers.iter().map(|number| number.roughly()));
        Ok(())
    }
}

fn values(bytes: &[u8], options: Options) -> Result<Groups, Vec<Message>> {
    let options = Options { subcommand: Subcommand::Rank, ..options };
    let log = Log::default();
    let mut groups = Groups::default();
    let read = read_values([Ok(source(bytes))].into_iter(), &options, &log, &mut groups);
    read.map(|_| groups).map_err(|failure| errors(failure, &log))
}

/// One ordinary way to save a table.
struct Form {
    delimiter: char,
    mark: &'static str,
    thousands: &'static str,
    currency: [&'static str; 2],
    padding: &'static str,
    quote_all: bool,
    weight_first: bool,
}

impl Form {
    fn new(random: &mut Rng) -> Self {
        let (mark, other) = random.choice([(".", ","), (",", ".")]).unwrap();
        Self {
            delimiter: random.choice([',', ';', '\t']).unwrap(),
            mark,
            thousands: random.choice(["", other, " ", "\u{a0}", "'"]).unwrap(),
            currency: random.choice([["", ""], ["$", ""], ["", " €"]]).unwrap(),
            padding: random.choice(["", " "]).unwrap(),
            quote_all: random.bool(),
            weight_first: random.bool(),
        }
    }

    fn number(&self, cents: u128) -> String {
        let mut text = write_fixed(cents, 2).replace('.', self.mark);
        for at in (1..text.len() - 3).rev().skip(2).step_by(3).collect::<Vec<_>>() {
            text.insert_str(at, self.thousands);
        }
        [self.currency[0], &text, self.currency[1]].concat()
    }

    fn row(&self, name: &str, weight: &str) -> String {
        let cells = if self.weight_first { [weight, name] } else { [name, weight] };
        let cell = |cell: &str| match self.quote_all || cell.contains([self.delimiter, '"']) {
            true => format!("{0}\"{1}\"{0}", self.padding, cell.replace('"', "\"\"")),
            false => [self.padding, cell, self.padding].concat(),
        };
        cells.map(cell).join(&self.delimiter.to_string())
    }
}

/// The bytes, and their encoding if they do not show it.
fn save(
    names: &[String],
    cents: &[u128],
    random: &mut Rng,
) -> (Vec<u8>, Option<&'static Encoding>) {
    let form = Form::new(random);
    let mut lines = Vec::new();
    let total = form.number(cents.iter().sum());
    // Above the header, a row that starts with a number gets a question.
    let summary = if form.weight_first { String::new() } else { form.row("Total votes", &total) };
    if random.u8(..4) > 0 {
        for above in [
            "# adopted 1964, amended".to_owned(),
            "Board of Supervisors".to_owned(),
            summary,
            String::new(),
        ] {
            if random.bool() {
                lines.push(above);
            }
        }
        let headers = [("name", "weight"), ("Party", "# of Seats"), ("TOWN", "Number of Votes")];
        let (name, weight) = random.choice(headers).unwrap();
        lines.push(form.row(name, weight));
    }
    for (name, &cents) in names.iter().zip(cents) {
        lines.push(form.row(name, &form.number(cents)));
        if random.u8(..8) == 0 {
            lines.push(if random.bool() { form.row("", "") } else { String::new() });
        }
    }
    if random.bool() {
        lines.push(form.row("Total", &total));
    }
    if random.bool() {
        lines.push(String::new());
    }

    let text = lines.join(random.choice(["\n", "\r\n", "\r"]).unwrap());
    let marked = format!("\u{feff}{text}");
    match random.u8(..6) {
        0 => (marked.into_bytes(), None),
        1 => (marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), None),
        2 => (marked.encode_utf16().flat_map(u16::to_be_bytes).collect(), None),
        3 => (text.encode_utf16().flat_map(u16::to_le_bytes).collect(), Some(UTF_16LE)),
        4 => (WINDOWS_1252.encode(&text).0.into_owned(), Some(WINDOWS_1252)),
        _ => (text.into_bytes(), None),
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_table_in_any_ordinary_form_reads_back(cents in prop::collection::vec(1..100_000_000_000u128, 2..45), seed: u64) {
        let stems = ["Nörth", "Oyster Bay", "Korea, Republic of", "The \"Isle\"", "Ward; east", "O'Fallon"];
        let mut random = Rng::with_seed(seed);
        let names: Vec<_> = (0..cents.len()).map(|i| format!("{} {i}", random.choice(stems).unwrap())).collect();
        let (saved, encoding) = save(&names, &cents, &mut random);
        let shown = String::from_utf8_lossy(&saved).replace('\0', "");
        let read = voters(&saved, encoding);
        let (read_names, decimals) = read.map_err(|errors| TestCaseError::fail(format!("{errors:?}: {shown:?}")))?;
        let read_cents: Vec<_> = decimals.iter().map(|text| Decimal::parse(text, "").unwrap().in_units(2).unwrap()).collect();
        prop_assert_eq!((read_names, read_cents), (names, cents), "{:?}", shown);
    }

    #[test]
    fn any_bytes_give_a_table_or_an_error_that_names_the_file(bytes in prop_oneof![
        prop::collection::vec(any::<u8>(), 0..60),
        "(PK\x03\x04)?([-0-9,.;\t\r\n\"# %$(')eé·]|votes|name|Total|sep=){0,40}".prop_map(String::into_bytes),
    ]) {
        for errors in [voters(&bytes, None).err(), values(&bytes, Options::default()).err()].into_iter().flatten() {
            prop_assert!(!errors.is_empty());
            prop_assert!(errors.iter().all(|error| error.file.as_deref() == Some("table")), "{:?}", errors);
        }
    }
}

/// A log of calls in sections, as CSV and as JSON lines, and the values of those with status 200.
/// Only the CSV has comments and totals, since measurements in JSON are always data.
fn long_log(random: &mut Rng) -> (String, String, Groups) {
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let routes = ["/cart", "Zürich", "http_requests_total", "a, b", "Max"];
    let notes = ["", "ok", "first line\nsecond line", "said \"no\"\r\ntwice"];
    let mut csv = String::from("route,status,note,ms\n");
    let mut lines = String::new();
    let mut kept = Groups::default();
    let mut total = 0;
    for _ in 0..8 {
        let mut subtotal = 0;
        for _ in 0..random.usize(4000..5000) {
            let route = random.choice(routes).unwrap();
            let note = random.choice(notes).unwrap();
            let status = random.choice([200, 200, 404]).unwrap();
            let hundredths = random.u128(1..1_000_000);
            let text = write_fixed(hundredths, 2);
            let ms: f64 = text.parse().unwrap();
            csv += &format!("{},{status},{},{text}\n", quoted(route), quoted(note));
            lines +=
                &format!("{}\n", json!({"route": route, "status": status, "note": note, "ms": ms}));
            if random.u16(..500) == 0 {
                csv += "# the server was restarted\n";
            }
            if status == 200 {
                kept.add(route, [ms]);
            }
            subtotal += hundredths;
        }
        csv += &format!("Subtotal,,,{}\n", write_fixed(subtotal, 2));
        total += subtotal;
    }
    csv += &format!("Total,,,{}\n", write_fixed(total, 2));
    (csv, lines, kept)
}

#[test]
fn a_long_table_gives_the_values_that_went_into_it() {
    let (csv, lines, kept) = long_log(&mut Rng::with_seed(31));
    let kept = kept.sorted();
    // The totals fail the first filter. They pass the second, and must be found by their sums.
    for filter in ["status=200", "status!=404"] {
        for (format, text) in [("CSV", &csv), ("JSON lines", &lines)] {
            assert!(text.len() > 4 * (256 << 10), "it should span several blocks");
            let options = Options {
                by: vec!["route".into()],
                conditions: vec![Condition::parse(filter).unwrap()],
                ..Options::default()
            };
            let read = values(text.as_bytes(), options)
                .unwrap_or_else(|errors| panic!("{format}, {filter}: {errors:?}"));
            assert!(read.sorted() == kept, "{format}, {filter}");
        }
    }
}
