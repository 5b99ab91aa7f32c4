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
fn a_gzip_may_have_several_members_and_nothing_after_them() {
    let members = [gzip("ms\n1\n"), gzip("2\n9\n")].concat();
    assert_eq!(median("", &members), "2");
    for rest in [&[0; 1000][..], b"and more bytes"] {
        reckon(MEDIAN, [&members[..], rest].concat()).assert_fails(2, "cannot-read, gzip");
    }
}

#[test]
fn bytes_in_an_unknown_format_are_refused() {
    let tar = format!("{:\0<257}ustar\0{:\0<249}1\n2\n", "times.csv", "");
    let mut noise = [0; 500];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let xz = b"\xfd7zXZ\0\0\x04";
    let bzip2 = b"BZh91AY&SY\x01";
    let lz4 = b"\x04\x22\x4d\x18\x64";
    let brotli = b"\x0b\x03\x80ms\n1\n2\n\x03";
    for bytes in [&xz[..], bzip2, lz4, brotli, tar.as_bytes(), &gzip(&tar), &noise] {
        reckon(MEDIAN, bytes).assert_fails(2, "unsupported-format, xz -dc FILE");
    }
}

#[test]
fn logfmt_and_ltsv_are_refused() {
    let logfmt = |took| format!("at=info msg=\"a b\" took={took} status=200\n");
    let ltsv = |took| format!("host:192.0.2.1\treq:GET /a HTTP/1.1\ttook:{took}\tstatus:200\n");
    for log in [[11, 26, 40].map(logfmt), [11, 26, 40].map(ltsv)] {
        let run = reckon(MEDIAN, log.concat());
        assert!(run.status == 2 && run.out.is_empty(), "{run:?}");
    }
}

#[test]
fn an_access_log_may_be_longer_than_a_block() {
    let start = r#"192.0.2.1 - - [01/Mar/2031:10:00:00 +0000] "GET /p HTTP/1.1" 200 510"#;
    let lines = ["0.1", "0.2", "0.9"].map(|time| format!("{start} \"-\" \"a  probe\" {time}\n"));
    let log = lines.concat().repeat(6000);
    assert_eq!(median("--delimiter space --column 10 --where 6=200", log), "0.2");
}
