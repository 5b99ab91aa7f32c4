//! Parquet through the client: its types, and what is said of files that are not read.

use std::sync::Arc;

use ::parquet::arrow::ArrowWriter;
use ::parquet::column::writer::ColumnWriter;
use ::parquet::data_type::ByteArray;
use ::parquet::file::metadata::KeyValue;
use ::parquet::file::properties::WriterProperties;
use ::parquet::file::writer::SerializedFileWriter;
use ::parquet::schema::parser::parse_message_type;
use arrow_array::{ArrayRef, Float64Array, RecordBatch};

use crate::support::{Run, reckon};

/// A file of one row group. Each column is given as integers, none of them null. A column of bytes
/// gets their lowest bytes, lowest first.
fn file(fields: &str, columns: &[&[i64]], metadata: Option<KeyValue>) -> Vec<u8> {
    let schema = parse_message_type(&format!("message m {{ {fields} }}")).unwrap();
    let properties =
        WriterProperties::builder().set_key_value_metadata(metadata.map(|it| vec![it]));
    let mut writer =
        SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into()).unwrap();
    let schema = writer.schema_descr().clone();
    let mut group = writer.next_row_group().unwrap();
    for (about, &values) in schema.columns().iter().zip(columns) {
        let present = vec![about.max_def_level(); values.len()];
        let row_starts = vec![0; values.len()];
        let present = Some(&present[..]);
        let row_starts = Some(&row_starts[..]);
        let mut column = group.next_column().unwrap().unwrap();
        match column.untyped() {
            ColumnWriter::Int64ColumnWriter(typed) => {
                typed.write_batch(values, present, row_starts)
            }
            ColumnWriter::FixedLenByteArrayColumnWriter(typed) => {
                let bytes = |&value: &i64| {
                    let lowest = &i128::from(value).to_le_bytes()[..about.type_length() as usize];
                    ByteArray::from(lowest).into()
                };
                typed.write_batch(&Vec::from_iter(values.iter().map(bytes)), present, row_starts)
            }
            _ => panic!("no test has such a column"),
        }
        .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

fn largest(flags: &str, bytes: &[u8]) -> Run {
    reckon(&format!("rank --quantiles 100% --format csv {flags}"), bytes)
}

#[test]
fn high_quantiles_of_a_long_file_are_those_of_all_its_values() {
    const ROWS: i64 = 600_001;
    // Each of 0 to 600,000 once, in a scattered order and then descending.
    for step in [7919, ROWS - 1] {
        let values = Vec::from_iter((0..ROWS).map(|row| row * step % ROWS));
        let bytes = file("required int64 ms;", &[&values], None);
        let run = |flags: &str| reckon(&format!("rank --quantiles {flags}"), &bytes).answer();
        assert_eq!(
            run("90%,0.9999999,100% --format csv"),
            "quantile,value\n90%,540000\n0.9999999,599999.94\n100%,600000\n"
        );
        assert!(run("99% --quantile-method inverted-cdf").contains("594000\n\nOf 600001 values."));
        assert!(run("99% --queries 9 --format csv").contains(",9,10,"));
    }
}

#[test]
fn a_high_quantile_of_a_long_and_mostly_null_column_counts_every_value() {
    let values = Float64Array::from_iter(
        (0..600_000).map(|row| (row <= 400_000).then(|| f64::from(400_000 - row))),
    );
    let batch = RecordBatch::try_from_iter([("ms", Arc::new(values) as ArrayRef)]).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    let out = reckon("rank --quantiles 99% --skip-empty", writer.into_inner().unwrap()).answer();
    assert!(out.contains("396000\n\nOf 400001 values."), "{out}");
}

#[test]
fn odd_types_stop_nothing() {
    let fields = "required int64 until (TIMESTAMP(MICROS,true));
        required fixed_len_byte_array(12) age (INTERVAL);
        required fixed_len_byte_array(16) holder (UUID);
        required int64 votes (INTEGER(64,false));";
    let bytes =
        file(fields, &[&[i64::MAX, -i64::MAX], &[1 << 32, 0], &[0xab, 0xcd], &[-1, 7]], None);
    let out = reckon("power --quota '>50%' --format csv", &bytes).answer();
    assert!(out.contains("\nab000000-0000-0000-0000-000000000000,18446744073709551615,"), "{out}");
    assert!(largest("--column age", &bytes).answer().ends_with(",86400000\n"));
    assert!(largest("--column votes --where until=-infinity", &bytes).answer().ends_with(",7\n"));
}

#[test]
fn each_column_is_found_among_structs_lists_and_repeated_headers() {
    let fields = "optional group request { optional int64 ms; }
        optional group samples (LIST) { repeated group list { optional int64 element; } }
        required int64 x; required int64 x;";
    let bytes = file(fields, &[&[1], &[2], &[3], &[4]], None);
    for (flags, want) in [("", 1), ("--column request.ms", 1), ("--column 1", 3), ("--column 2", 4)]
    {
        assert!(largest(flags, &bytes).answer().ends_with(&format!(",{want}\n")), "{flags}");
    }
    largest("--column x", &bytes).assert_fails(2, "unknown-column");
    largest("--column samples", &bytes).assert_fails(2, "not-a-number, samples");
}

#[test]
fn a_duration_keeps_its_unit() {
    // As Polars describes a struct that holds a duration in nanoseconds, and one in microseconds.
    let schema = "/////8oAAAAEAAAA8v///xQAAAAEAAEAAAAKAAsACAAKAAQA+P///wwAAAAIAAgAAAAEAAIAAAA0AAAABAAA\
        AKT///8cAAAAEAAAAAgAAAABEgAAAAAAAKL///8CAAAABwAAAGxhdGVuY3kA0P///1wAAABQAAAACAAAAAEN\
        AAABAAAABAAAAOz///8wAAAAIAAAABgAAAABEgAAEAASAAQAEAARAAgAAAAMAAAAAAD6////AwAGAAYABAAB\
        AAAAYgAAAPz///8EAAQAAQAAAGEA";
    let metadata = KeyValue::new("ARROW:schema".to_owned(), schema.to_owned());
    let fields = "optional group a { optional int64 b; } optional int64 latency;";
    let bytes = file(fields, &[&[5], &[1500]], Some(metadata));
    for (flags, title) in
        [("", "latency (µs)"), ("--column latency", "latency (µs)"), ("--column a.b", "a.b (ns)")]
    {
        let run = largest(flags, &bytes);
        assert!(
            run.status == 0 && run.messages().iter().any(|message| message.has(title)),
            "{run:?}"
        );
    }
}

#[test]
fn a_wrong_checksum_is_refused() {
    // The library that writes the other files stores no checksums.
    let mut bytes = include_bytes!("checksums.parquet").to_vec();
    assert!(largest("", &bytes).answer().ends_with(",777777\n"));
    let value = bytes.windows(8).position(|eight| eight == 777_777i64.to_le_bytes()).unwrap();
    bytes[value] ^= 1;
    largest("", &bytes).assert_fails(2, "damaged-file, checksum");
}

#[test]
fn damage_gives_an_answer_or_a_message_and_no_panic() {
    let values: Vec<i64> = (0..200).map(|row| row % 7).collect();
    let fields = "optional int64 ms; optional fixed_len_byte_array(16) id (UUID);";
    let whole = file(fields, &[&values, &values], None);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let mut bytes = whole.clone();
        bytes[random.usize(4..whole.len())] = random.u8(..);
        let run = largest("", &bytes);
        assert!(matches!(run.status, 0 | 2) && !run.err.contains("panicked"), "{run:?}");
    }
}
