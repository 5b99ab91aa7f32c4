//! The fast paths of JSON lines and Parquet give the careful reader's answer and log, from a
//! file and from a pipe, on long tables with oddities planted anywhere.

use clap::Parser;
use fastrand::Rng;
use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::file::properties::{WriterProperties, WriterVersion};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::cli::input::gathered::{Gathered, source};
use crate::cli::input::layout::Labels;
use crate::cli::input::measurements::{self, Skip};
use crate::cli::input::{Origin, Wanted, words};
use crate::cli::message::Log;
use crate::cli::options::{Opt, Options};

/// A row as text. An empty cell is null.
#[derive(Clone)]
struct Request {
    host: String,
    path: String,
    status: String,
    ms: String,
}

/// How the numbers are stored, as a Parquet field.
const NUMBER_FIELDS: [&str; 5] =
    ["double ms", "int64 ms", "float ms", "int64 ms (DECIMAL(12,2))", "binary ms (UTF8)"];

/// Each is the flags of the table, and the columns that group it.
const QUESTIONS: [(&str, &[&str]); 8] = [
    (Opt::SkipEmpty, &[]),
    ("", &[]),
    (Opt::SkipEmpty, &["path"]),
    ("--skip-empty --where status=200", &["host", "status"]),
    ("--skip-empty --where ms>=30.5 --where host!=été", &[]),
    ("--skip-empty --where status<500 --skip-lines 1500-1510,4000-", &["host"]),
    ("--skip-empty --where status!=7", &[]),
    ("--skip-empty --total-row keep", &["host"]),
];

fn requests(random: &mut Rng, count: usize, has_fractions: bool) -> Vec<Request> {
    let pick = |random: &mut Rng, texts: &[&str]| random.choice(texts).unwrap().to_string();
    let mut requests = Vec::new();
    for _ in 0..count {
        let whole = random.u32(..90);
        requests.push(Request {
            host: pick(random, &["web", "db", "cache 2", "été"]),
            path: pick(random, &["/a", "/b", "/c/total"]),
            status: pick(random, &["200", "404", "503"]),
            ms: if has_fractions {
                format!("{whole}.{}", random.u32(..100))
            } else {
                whole.to_string()
            },
        });
    }
    for _ in 0..12 {
        let request = &mut requests[random.usize(1100..count)];
        match random.u8(..4) {
            0 => request.ms = pick(random, &["", "", "-7", "0"]),
            1 => {
                request.host = pick(
                    random,
                    &["", " web\t", "été\u{a0}", "１２", "# db", "\"db\"", "7", "Mean"],
                )
            }
            2 => request.path = pick(random, &["", " /b ", "/\u{a0}", "Total"]),
            _ => request.status.clear(),
        }
    }

    // A total in the middle or at the end, in either column of words, that may not add up.
    if random.u8(..3) == 0 {
        let place = if random.bool() { count } else { random.usize(1100..count) };
        let above = requests[..place].iter().filter_map(|request| request.ms.parse::<f64>().ok());
        let sum = above.sum::<f64>() + f64::from(random.choice([0, 0, 5, 9000]).unwrap());
        let label = pick(random, &["Total", " (total) "]);
        let (host, path) =
            if random.bool() { (label, String::new()) } else { (String::new(), label) };
        let places = if has_fractions { 2 } else { 0 };
        requests.insert(
            place,
            Request { host, path, status: "200".into(), ms: format!("{sum:.places$}") },
        );
    }
    requests
}

fn json_lines(requests: &[Request], random: &mut Rng) -> Vec<u8> {
    let string = |text: &str| serde_json::to_string(text).unwrap();
    let number = |text: &str| if text.is_empty() { "null".to_owned() } else { text.to_owned() };
    let has_quoted_numbers = random.u8(..4) == 0;
    let padding = "-".repeat(120);

    let mut text = String::new();
    for (place, Request { host, path, status, ms }) in requests.iter().enumerate() {
        let host = string(host);
        let path = string(path);
        let status = number(status);
        let ms = if has_quoted_numbers { string(ms) } else { number(ms) };
        let line = format!(
            r#"{{"host":{host},"path":{path},"status":{status},"ms":{ms},"more":{{"pad":"{padding}"}}}}"#
        );
        text += &match random.u32(..if place < 1100 { 1 } else { 2000 }) {
            1 => {
                format!(r#" {{ "ms" : {ms}, "path": {path}, "status": {status}, "host": {host} }}"#)
            }
            2 => line.replace('/', "\\/").replace("web", "w\\u0065b").replace("ms", "\\u006ds"),
            3 => format!("\n{line}\r"),
            4 => line.replacen('{', r#"{"ms":1,"#, 1),
            5 => line.replacen('{', r#"{"late":[{"ms":1}],"#, 1),
            6 => line.replace(&format!(r#""ms":{ms}"#), r#""ms":2e1"#),
            7 if random.u8(..20) == 0 => line.replacen(',', ",\n", 1),
            8 if random.u8(..20) == 0 => line + "x",
            _ => line,
        };
        text.push('\n');
    }
    text.into_bytes()
}

fn parquet(requests: &[Request], number_field: &str, random: &mut Rng) -> Vec<u8> {
    let schema = format!(
        "message m {{ optional binary host (UTF8); optional binary path (UTF8);
            optional int64 status; optional {number_field}; }}"
    );
    // A small dictionary fills up, and the pages after that hold values.
    let properties = WriterProperties::builder()
        .set_writer_version(
            random.choice([WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]).unwrap(),
        )
        .set_compression(random.choice([Compression::UNCOMPRESSED, Compression::SNAPPY]).unwrap())
        .set_dictionary_enabled(random.u8(..4) > 0)
        .set_dictionary_page_size_limit(random.choice([30, 4000, 1 << 20]).unwrap())
        .set_write_batch_size(100)
        .set_data_page_row_count_limit(random.usize(100..3000));
    let schema = parse_message_type(&schema).unwrap().into();
    let mut writer =
        SerializedFileWriter::new(Vec::new(), schema, properties.build().into()).unwrap();

    let cells: [fn(&Request) -> &String; 4] =
        [|it| &it.host, |it| &it.path, |it| &it.status, |it| &it.ms];
    for requests in requests.chunks(random.usize(300..9000)) {
        let mut group = writer.next_row_group().unwrap();
        for (place, cell) in cells.iter().enumerate() {
            let is_decimal = place == 3 && number_field.contains("DECIMAL");
            let mut column = group.next_column().unwrap().unwrap();
            let texts: Vec<_> = requests.iter().map(|request| cell(request).as_str()).collect();
            write_column(column.untyped(), &texts, if is_decimal { 100.0 } else { 1.0 });
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

/// Integers are stored times `scale`.
fn write_column(column: &mut ColumnWriter, texts: &[&str], scale: f64) {
    fn values<T>(texts: &[&str], convert: impl Fn(&str) -> T) -> Vec<T> {
        texts.iter().filter(|text| !text.is_empty()).map(|text| convert(text)).collect()
    }
    let real = |text: &str| text.parse::<f64>().unwrap();
    let levels: Vec<_> = texts.iter().map(|text| i16::from(!text.is_empty())).collect();
    let levels = Some(&levels[..]);
    let written = match column {
        ColumnWriter::DoubleColumnWriter(typed) => {
            typed.write_batch(&values(texts, real), levels, None)
        }
        ColumnWriter::FloatColumnWriter(typed) => {
            typed.write_batch(&values(texts, |text| real(text) as f32), levels, None)
        }
        ColumnWriter::Int64ColumnWriter(typed) => typed.write_batch(
            &values(texts, |text| (real(text) * scale).round() as i64),
            levels,
            None,
        ),
        ColumnWriter::ByteArrayColumnWriter(typed) => {
            typed.write_batch(&values(texts, |text| ByteArray::from(text)), levels, None)
        }
        _ => panic!("no table has such a column"),
    };
    written.unwrap();
}

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    table: Options,
}

/// The error if there is one, and every note and warning.
#[derive(Debug, PartialEq)]
struct Outline {
    error: Option<String>,
    said: String,
}

fn read<const IS_CAREFUL: bool>(
    bytes: &[u8],
    is_pipe: bool,
    (flags, groups): (&str, &[&str]),
    sink: &mut Gathered<IS_CAREFUL>,
) -> Outline {
    let options = Flags::parse_from(["reckon"].into_iter().chain(flags.split_whitespace())).table;
    let groups: Vec<_> = groups.iter().map(|&title| title.to_owned()).collect();
    let labels = Labels { groups: &groups, ..Labels::default() };
    let wanted = Wanted::new("values", Opt::Column, Some("ms"), words::VALUE);

    let log = Log::default();
    let source = source(Origin::new("t", &log), bytes, is_pipe);
    let outcome = measurements::read([Ok(source)], &options, wanted, labels, Skip::Nothing, sink);
    Outline { error: outcome.err().map(|error| error.to_string()), said: format!("{log:?}") }
}

/// `RECKON_SEEDS` asks for a longer run.
fn paths_agree(seeds: u64, table: impl Fn(u64, &mut Rng) -> Vec<u8>) {
    let seeds = std::env::var("RECKON_SEEDS").map_or(seeds, |count| count.parse().unwrap());
    let mut read_in_runs = 0;
    for seed in 0..seeds {
        let bytes = table(seed, &mut Rng::with_seed(seed));
        let question = QUESTIONS[seed as usize % QUESTIONS.len()];
        let mut careful = Gathered::<true>::default();
        let want = read(&bytes, false, question, &mut careful);

        for is_pipe in [false, true] {
            let mut fast = Gathered::<false>::default();
            assert_eq!(read(&bytes, is_pipe, question, &mut fast), want, "seed {seed}");
            if want.error.is_none() {
                assert_eq!(fast.digests(), careful.digests(), "seed {seed}");
                read_in_runs += u64::from(fast.in_runs > 0);
            }
        }
    }
    assert!(read_in_runs >= seeds, "only {read_in_runs} readings had a run");
}

#[test]
fn json_lines_read_the_same_either_way() {
    paths_agree(8, |seed, random| json_lines(&requests(random, 6000, seed % 3 > 0), random));
}

#[test]
fn parquet_reads_the_same_either_way() {
    paths_agree(17, |seed, random| {
        let field = NUMBER_FIELDS[seed as usize % NUMBER_FIELDS.len()];
        parquet(&requests(random, 5000, field != "int64 ms"), field, random)
    });
}
