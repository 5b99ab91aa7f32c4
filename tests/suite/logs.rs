//! Logs that are compressed, long or need a filter. Small cases are in the corpus.

use std::io::Write;

use crate::support::{Run, reckon};

const MEDIAN: &str = "rank --quantiles 50% --format csv";

#[track_caller]
fn value(run: Run) -> String {
    run.assert_quiet();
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

#[test]
fn zeros_may_pad_a_gzip_and_nothing_else_may() {
    let padded = [gzip("ms\n1\n"), vec![0; 3], gzip("2\n9\n"), vec![0; 100_000]].concat();
    assert_eq!(median("", &padded), "2");
    reckon(MEDIAN, [&padded[..], b"and more bytes"].concat()).assert_fails(2, "cannot-read, gzip");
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
        reckon(MEDIAN, bytes).assert_fails(2, &format!("unsupported-format, {command}"));
    }

    let mut noise = [0; 500];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    reckon(MEDIAN, noise).assert_fails(2, "unsupported-format, brotli -dc FILE");

    // Brotli keeps a short text as it is, between a header and an end mark.
    let file = tempfile::Builder::new().suffix(".csv.br").tempfile().unwrap();
    let of_file = format!("{MEDIAN} '{}'", file.path().display());
    std::fs::write(&file, b"\x0b\x03\x80ms\n1\n2\n\x03").unwrap();
    reckon(&of_file, "").assert_fails(2, "unsupported-format, brotli -dc FILE");
    std::fs::write(&file, "ms\n7\n").unwrap();
    assert_eq!(value(reckon(&of_file, "")), "7");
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
        run.assert_fails(2, &format!("unsupported-format, {name}"));

        let (_, pipe) = run.err.split_once("in a pipe: ").unwrap();
        let (filter, _) = pipe.split_once(" | reckon").unwrap();
        let filter = filter.replace("FILE", &format!("'{}'", file.path().display()));
        let values = std::process::Command::new("sh").args(["-c", &filter]).output().unwrap();
        assert_eq!(median("", values.stdout), "26");
    }
}

#[test]
fn an_access_log_may_be_longer_than_a_block() {
    let start = r#"192.0.2.1 - - [01/Mar/2031:10:00:00 +0000] "GET /p HTTP/1.1" 200 510"#;
    let lines = ["0.1", "0.2", "0.9"].map(|time| format!("{start} \"-\" \"a  probe\" {time}\n"));
    let log = lines.concat().repeat(6000);
    assert_eq!(median("--delimiter space --column 10 --where 6=200", log), "0.2");
}
