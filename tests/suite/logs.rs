//! Logs through the client: how they are packed, and what parts their cells.

use std::io::Write;

use crate::support::{Run, reckon};

const MEDIAN: &str = "rank --quantiles 50% --format csv";

#[track_caller]
fn value(run: Run) -> String {
    assert!(!run.err.contains("warning"), "{run:?}");
    run.answer().trim_end().rsplit(',').next().unwrap().to_owned()
}

#[track_caller]
fn median(flags: &str, table: impl AsRef<[u8]>) -> String {
    value(reckon(&format!("{MEDIAN} {flags}"), table))
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
}

/// Requests that took 0.1, 0.2 and 0.9 seconds.
pub fn access_log(size: &str, agent: &str) -> String {
    let start = r#"192.0.2.1 - - [01/Mar/2031:10:00:00 +0000] "GET /p HTTP/1.1" 200"#;
    ["0.1", "0.2", "0.9"].map(|time| format!("{start} {size} \"-\" \"{agent}\" {time}\n")).concat()
}

#[test]
fn zeros_may_pad_a_gzip_and_nothing_else_may() {
    let padded = [gzip("ms\n1\n"), vec![0; 3], gzip("2\n9\n"), vec![0; 100_000]].concat();
    assert_eq!(median("", &padded), "2");
    reckon(MEDIAN, [&padded[..], b"and more bytes"].concat()).assert_fails(2, "gzip");
}

#[test]
fn a_packing_that_is_not_read_is_named_with_its_pipe() {
    let tar = format!("{:\0<257}ustar\0{:\0<249}1\n2\n", "times.csv", "");
    for (bytes, command) in [
        (&b"\xfd7zXZ\0\0\x04"[..], "xz -dc FILE"),
        (b"BZh91AY&SY\x01", "bzip2 -dc FILE"),
        (b"\x04\x22\x4d\x18\x64", "lz4 -dc FILE"),
        (tar.as_bytes(), "tar -xOf FILE"),
        (&gzip(&tar), "tar -xOf FILE"),
    ] {
        reckon(MEDIAN, bytes).assert_fails(2, command);
    }

    let mut noise = [0; 500];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    reckon(MEDIAN, noise).assert_fails(2, "if it is packed with Brotli");

    // Brotli keeps a short text as it is, between a header and an end mark.
    let file = tempfile::Builder::new().suffix(".csv.br").tempfile().unwrap();
    let of_file = format!("{MEDIAN} '{}'", file.path().display());
    std::fs::write(&file, b"\x0b\x03\x80ms\n1\n2\n\x03").unwrap();
    reckon(&of_file, "").assert_fails(2, "is packed with Brotli, which is not read");
    std::fs::write(&file, "ms\n7\n").unwrap();
    assert_eq!(value(reckon(&of_file, "")), "7");
}

#[test]
fn an_access_log_is_read_with_spaces_and_a_column() {
    for agent in ["a probe", "Probe (X11; 10; x64) (KHTML, 5, like)", r#"say \"1 2\" \\"#] {
        let log = access_log("510", agent);
        reckon(MEDIAN, &log).assert_fails(2, "give --delimiter space");
        reckon(&format!("{MEDIAN} --delimiter space"), &log).assert_fails(2, "--column 10");
        assert_eq!(median("--delimiter space --column 10", &log), "0.2");
    }
    let only_status = r#"192.0.2.1 - - [01/Mar/2031:10:00:00 +0000] "HEAD / HTTP/1.1" 304 -"#;
    reckon(&format!("{MEDIAN} --delimiter space"), only_status).assert_fails(2, "give --column");

    // Long enough for several blocks.
    let long = access_log("510", "a  probe").repeat(6000);
    assert_eq!(median("--delimiter space --column 10 --where 6=200", long), "0.2");
}

#[test]
fn aligned_columns_are_read_with_spaces_and_a_gap_is_warned_of() {
    let table = "host   ms  bytes\nweb     4    100\ndb     12    200\ncache  30    300\n";
    reckon(MEDIAN, table).assert_fails(2, "give --delimiter space");
    assert_eq!(median("--delimiter space", table), "12");

    let gapped = format!("{table}mail         900\n");
    let run = reckon(&format!("{MEDIAN} --delimiter space"), &gapped);
    assert!(run.err.contains("line 5: this row has 2 cells"), "{run:?}");
    assert_eq!(median("--delimiter space --skip-lines 5", gapped), "12");
}

#[test]
fn a_table_whose_cells_hold_lines_of_a_log_is_still_a_table() {
    let requests = access_log("510", "a probe").replace("\" 0.", "\"\t0.");
    assert_eq!(median("", requests), "0.2");
    assert_eq!(median("", "a=1 b=2,15\na=2 b=3,25\na=2 b=4,35\n"), "25");
    assert_eq!(median("", "labels,ms\na=1 b=2,15\n"), "15");
    assert_eq!(median("", "12 ms\n14 ms\n19 ms\n"), "14");
    assert_eq!(median("", "12 14 19\n"), "14");
}

#[cfg(unix)]
#[test]
fn logfmt_and_ltsv_are_refused_with_a_pipe_that_works() {
    let logfmt = |took| format!("at=info msg=\"a, 5, b\" took={took} retook=1 status=200\n");
    let ltsv = |took| format!("host:192.0.2.1\treq:GET /a HTTP/1.1\ttook:{took}\tstatus:200\n");
    for (log, name) in [([11, 26, 40].map(logfmt), "logfmt"), ([11, 26, 40].map(ltsv), "LTSV")] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, log.concat()).unwrap();
        let run = reckon(MEDIAN, log.concat());
        run.assert_fails(2, name);

        let (_, pipe) = run.err.split_once("in a pipe: ").unwrap();
        let (filter, _) = pipe.split_once(" | reckon").unwrap();
        let filter = filter.replace("FILE", &format!("'{}'", file.path().display()));
        let values = std::process::Command::new("sh").args(["-c", &filter]).output().unwrap();
        assert_eq!(median("", values.stdout), "26");
    }
}
