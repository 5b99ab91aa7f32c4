//! Damaged files of each format give an answer or exit 2: no panic, abort, hang or huge allocation.
//!
//! For a longer run, with other seeds:
//!
//! ```text
//! DAMAGED_FILES=5000 cargo test --test suite damaged -- --ignored
//! ```
//!
//! `DAMAGED_FORMAT=Parquet` narrows it. Each file that shows a fault is kept, and named.

use std::ops::Range;
use std::process::Command;

use fastrand::Rng;
use parquet::basic::Compression;
use parquet::data_type::{ByteArrayType, DoubleType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use tempfile::NamedTempFile;

use crate::books::{ODS_STYLES, ods, ods_number, unzipped, xlsb, xlsx, zipped};
use crate::logs::gzip;
use crate::support::{Process, client_command, eventually};

/// Of each format, in the quick run.
const QUICK_FILES: u64 = 20;

const COMMANDS: [&str; 2] = ["rank --quantiles 50%", "power --quota '>50%'"];

/// What parsers tend to trip on: signs with a meaning, and extreme lengths and counts.
const ODDITIES: [&[u8]; 14] = [
    b"\"",
    b"\n",
    b"\0",
    b",",
    b"[",
    b"<",
    b"\\",
    b"-",
    b"e999",
    b"4294967295",
    b"99999999",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\0\0\0\0",
];

struct Format {
    name: &'static str,
    sound: Vec<u8>,
    flags: &'static str,
}

fn formats() -> Vec<Format> {
    let votes = [5.0, 4.0, 2.5, 7.0, 1.0];
    let csv = "name,votes\n\"Añá, B\",5\nCy,4\n# a note\nDi,2.5\nEd,7\n";
    let objects = votes
        .map(|n| format!(r#"{{"name": "v\u00f1{n}", "at": {{"tags": ["a"]}}, "votes": {n}}}"#));
    let utf16 = format!("\u{feff}{csv}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cells = votes.map(|value| {
        ods_number("heir", "float", value)
            .replace(" office:value=", r#" table:number-columns-repeated="1" office:value="#)
    });
    let format = |name, sound| Format { name, sound, flags: "" };
    vec![
        format("CSV", csv.into()),
        format("gzip", gzip(csv)),
        format("zstd", zstd::encode_all(csv.as_bytes(), 0).unwrap()),
        format("UTF-16", utf16),
        format("JSON lines", objects.join("\n").into()),
        format("JSON document", format!("{{\"all\": [\n{}\n]}}", objects.join(",\n")).into()),
        format("Parquet", parquet(&votes, Compression::UNCOMPRESSED).unwrap()),
        format("Parquet with Snappy", parquet(&votes, Compression::SNAPPY).unwrap()),
        format("xlsx", xlsx("0%;-0;0", &votes)),
        format("ods", ods(ODS_STYLES, "", &cells.each_ref().map(String::as_str))),
        Format {
            flags: "--hidden-rows keep",
            ..format("xlsb", xlsb(Some("0%;-0;0"), &votes, Some(2)))
        },
        Format { flags: "--sheet Board", ..format("xls", include_bytes!("board.xls").into()) },
        Format {
            flags: "--delimiter space",
            ..format("spaced text", "host votes\n[a b] 5\n\"c \\\"d\\\"\"   4\ne 7\n".into())
        },
    ]
}

fn parquet(votes: &[f64], compression: Compression) -> parquet::errors::Result<Vec<u8>> {
    let schema = "message m { required binary name (UTF8); optional double votes; }";
    let schema = parquet::schema::parser::parse_message_type(schema)?;
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into())?;
    let mut group = writer.next_row_group()?;

    let names = Vec::from_iter(votes.iter().map(|n| format!("v{n}").as_str().into()));
    let mut column = group.next_column()?.unwrap();
    column.typed::<ByteArrayType>().write_batch(&names, None, None)?;
    column.close()?;

    let mut column = group.next_column()?.unwrap();
    column.typed::<DoubleType>().write_batch(votes, Some(&vec![1; votes.len()]), None)?;
    column.close()?;
    group.close()?;
    writer.into_inner()
}

/// A checksum would catch any damage to a zip archive, so mostly a part is damaged before it is packed.
fn damaged(sound: &[u8], random: &mut Rng) -> Vec<u8> {
    if sound.starts_with(b"PK") && random.u8(..8) > 0 {
        let mut parts = unzipped(sound);
        parts.retain(|(path, _)| !path.contains("theme") && !path.starts_with("docProps"));
        let chosen = random.usize(..parts.len());
        parts[chosen].1 = damaged(&parts[chosen].1, random);
        return zipped(&parts);
    }
    let mut bytes = sound.to_vec();
    for _ in 0..random.usize(1..=3) {
        if !bytes.is_empty() {
            damage_once(&mut bytes, random);
        }
    }
    bytes
}

fn damage_once(bytes: &mut Vec<u8>, random: &mut Rng) {
    let at = random.usize(..bytes.len());
    let span = at..random.usize(at..=bytes.len().min(at + 40));
    let oddity = ODDITIES[random.usize(..ODDITIES.len())];
    match random.u8(..12) {
        0 => bytes.truncate(at),
        1 => _ = bytes.drain(span),
        2 => _ = bytes.splice(at..at, bytes[span].to_vec()),
        3 => _ = bytes.splice(at..at, oddity.iter().copied()),
        4 | 5 => {
            // In XML and JSON the counts are in digits.
            let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |on| at + on);
            bytes.splice(digit..=digit, oddity.iter().copied());
        }
        6 | 7 => {
            for (byte, odd) in bytes[at..].iter_mut().zip(oddity) {
                *byte = *odd;
            }
        }
        8 | 9 => bytes[at] ^= 1 << random.u8(..8),
        _ => bytes[at] = random.u8(..),
    }
}

/// On Linux an allocation of gigabytes fails, and so aborts the program, even if it is never used.
fn with_little_memory(command: Command) -> Command {
    if !cfg!(target_os = "linux") {
        return command;
    }
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -d 2000000; exec \"$@\"", "sh"]);
    limited.arg(command.get_program()).args(command.get_args());
    for (removed, _) in command.get_envs() {
        limited.env_remove(removed);
    }
    limited
}

/// The exit status, if there is one, and what was said.
fn read(arguments: &str, file: &NamedTempFile) -> (Option<i32>, String) {
    let said = NamedTempFile::new().unwrap();
    let mut command = client_command(arguments);
    command.arg(file.path());
    let mut command = with_little_memory(command);
    command.stdout(std::process::Stdio::null()).stderr(said.reopen().unwrap());
    let mut process = Process(command.spawn().unwrap());
    let status = eventually(&format!("the end of {command:?}"), || process.0.try_wait().unwrap());
    (status.code(), std::fs::read_to_string(said).unwrap())
}

/// Tries each format whose name has `wanted` in it.
fn survive(seeds: Range<u64>, wanted: &str) {
    let mut faults = Vec::new();
    for Format { name, sound, flags } in formats() {
        if !name.contains(wanted) {
            continue;
        }
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, &sound).unwrap();
        let (status, said) = read(&format!("{} {flags}", COMMANDS[0]), &file);
        if status != Some(0) {
            faults.push(format!("{name} is refused with no damage: {said}"));
        }

        for seed in seeds.clone() {
            let mut random = Rng::with_seed(seed);
            let file = NamedTempFile::new().unwrap();
            std::fs::write(&file, damaged(&sound, &mut random)).unwrap();
            let arguments = format!("{} {flags}", COMMANDS[random.usize(..COMMANDS.len())]);
            let (status, said) = read(&arguments, &file);
            if !matches!(status, Some(0 | 2)) || said.contains("panicked") {
                let (_, path) = file.keep().unwrap();
                faults
                    .push(format!("{name}, seed {seed}: {arguments} {path:?}: {status:?} {said}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn damaged_files_give_an_answer_or_a_refusal() {
    survive(0..QUICK_FILES, "");
}

#[test]
#[ignore = "takes minutes"]
fn many_more_damaged_files_do_too() {
    let count: u64 = std::env::var("DAMAGED_FILES").map_or(1000, |count| count.parse().unwrap());
    let wanted = std::env::var("DAMAGED_FORMAT").unwrap_or_default();
    survive(QUICK_FILES..QUICK_FILES + count, &wanted);
}
