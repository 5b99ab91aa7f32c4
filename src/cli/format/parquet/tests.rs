//! Files that the crate writes, read back as cells.

use std::io::Cursor;
use std::ops::ControlFlow;

use arrow_array::builder::{Int64Builder, ListBuilder, MapBuilder, StringBuilder};
use arrow_array::*;
use arrow_schema::Field;
use parquet::arrow::ArrowWriter;
use parquet::data_type::{Int96, Int96Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::text::{Meaning, Scalar};
use super::*;
use crate::cli::format::batch::Value;

fn file(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_page_size_limit(usize::MAX);
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn decode(
    bytes: &[u8],
    wanted: Wanted,
    memory: &Memory,
    mut visit: impl FnMut(&Batch),
) -> Outcome<Vec<String>> {
    let contents = open(Source::stream(String::new(), Cursor::new(bytes.to_vec()), memory))?;
    for chunk in contents.chunks {
        chunk?.decode(wanted, &mut |batch| {
            visit(batch);
            ControlFlow::Continue(())
        })?;
    }
    let Kind::Records { names, .. } = contents.kind else { panic!("Parquet names its columns") };
    Ok(names)
}

/// The header, and then each row.
fn lines(bytes: &[u8], wanted: Wanted) -> Outcome<Vec<String>> {
    let mut lines = Vec::new();
    let names = decode(bytes, wanted, &Memory::default(), |batch| {
        for row in (0..batch.rows()).map(|index| batch.row(index)) {
            assert_eq!(row.line(), lines.len() as u64 + 2);
            let cells = (0..row.width()).map(|column| match row.value(column) {
                Value::Written(text, _) => String::from_utf8_lossy(text).into_owned(),
                Value::Integer(integer) => integer.to_string(),
                Value::Real(real) => real.to_string(),
            });
            lines.push(Vec::from_iter(cells).join("|"));
        }
    })?;
    lines.insert(0, names.join("|"));
    Ok(lines)
}

fn mixed_file() -> Vec<u8> {
    let waits: ArrayRef = Arc::new(DurationMicrosecondArray::from(vec![7, 8]));
    let field = Field::new("wait", waits.data_type().clone(), true);
    let request = StructArray::new(vec![field].into(), vec![waits], Some(vec![true, false].into()));
    let mut tags = ListBuilder::new(StringBuilder::new());
    tags.append_value([Some("a\"b"), None]);
    tags.append_null();
    let mut map = MapBuilder::new(None, StringBuilder::new(), Int64Builder::new());
    map.append(true).unwrap();
    map.append(true).unwrap();
    file(vec![
        ("request", Arc::new(request)),
        ("map", Arc::new(map.finish())),
        ("x", Arc::new(Float32Array::from(vec![Some(0.1), None]))),
        ("x", Arc::new(UInt64Array::from(vec![u64::MAX, 1]))),
        ("name", Arc::new(StringArray::from(vec![None, Some("Zürich")]))),
        ("tags", Arc::new(tags.finish())),
        ("local", Arc::new(TimestampMillisecondArray::from(vec![1, i64::MAX]))),
    ])
}

#[test]
fn wanted_columns_become_cells() {
    let bytes = mixed_file();
    let all = [
        "x|x|name|local|request.wait (µs)|map|tags",
        r#"0.1|18446744073709551615||1970-01-01 00:00:00.001|7|[...]|["a\"b",null]"#,
        "|1|Zürich|infinity||[...]|",
    ];
    assert_eq!(lines(&bytes, Wanted::All).unwrap(), all);
    assert_eq!(lines(&bytes, Wanted::Sample(1)).unwrap(), all[..2]);
    assert_eq!(lines(&bytes, Wanted::Columns(&[2])).unwrap()[2], "||Zürich|||[...]|");
}

#[test]
fn numbers_are_arrays_in_batches_without_nulls() {
    let numbers = Int32Array::from_iter((0..40_000).map(|it| (it != 39_999).then_some(it)));
    let bytes = file(vec![("n", Arc::new(numbers))]);
    let mut batches = Vec::new();
    let visit = |batch: &Batch| batches.push((batch.rows(), batch.array(0).is_some()));
    decode(&bytes, Wanted::All, &Memory::default(), visit).unwrap();
    assert_eq!(batches, [(MAX_BATCH_ROWS, true), (40_000 - MAX_BATCH_ROWS, false)]);
    assert_eq!(lines(&bytes, Wanted::All).unwrap()[39_999..], ["39998", ""]);
}

#[test]
fn long_text_is_charged_for_and_makes_batches_small() {
    let names = StringArray::from(vec!["x".repeat(1 << 20); 9]);
    let bytes = file(vec![("name", Arc::new(names))]);
    let mut rows = Vec::new();
    decode(&bytes, Wanted::All, &Memory::default(), |batch| rows.push(batch.rows())).unwrap();
    assert_eq!(rows, [4, 4, 1]);

    // What is left holds the piped file, but not its page.
    let memory = Memory::default();
    let spare = memory.scope();
    spare.charge(5 << 20).unwrap();
    while memory.charge(1 << 20).is_ok() {}
    drop(spare);
    let failure = decode(&bytes, Wanted::All, &memory, |_| {}).unwrap_err();
    assert_eq!(failure.into_message().unwrap().code, Code::TooLarge);
}

#[test]
fn int96_keeps_its_microseconds() {
    let schema = parse_message_type("message m { required int96 at; }").unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    // Nanoseconds, and a Julian day that is too late for a timestamp in nanoseconds.
    let time = Int96::from(vec![123_456_000, 0, 5_373_484]);
    column.typed::<Int96Type>().write_batch(&[time], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    let bytes = writer.into_inner().unwrap();
    assert_eq!(lines(&bytes, Wanted::All).unwrap()[1], "9999-12-31 00:00:00.123456");
}

#[test]
fn damage_gives_cells_or_a_message() {
    let whole = mixed_file();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut bytes = whole.clone();
        bytes[random.usize(..whole.len())] = random.u8(..);
        if let Err(failure) = lines(&bytes, Wanted::All) {
            let codes = [Code::DamagedFile, Code::TooLarge, Code::UnsupportedFormat];
            assert!(codes.contains(&failure.into_message().unwrap().code));
        }
    }
}

#[test]
fn values_are_written_exactly() {
    use Scalar::{Bytes, Int32, Int64};
    let wide = (-123_456_789_012_345_678_901_234_567i128).to_be_bytes();
    let uuid = 0x0011_2233_4455_6677_8899_aabb_ccdd_eeffu128.to_be_bytes();
    let utc = |places| Meaning::Timestamp { places, is_utc: true };
    for (meaning, value, want) in [
        (Meaning::Unsigned, Int32(-1), "4294967295"),
        (Meaning::Decimal { places: 3 }, Int32(-5), "-0.005"),
        (Meaning::Decimal { places: 1 }, Bytes(&[0xff, 0xf6]), "-1.0"),
        (Meaning::Decimal { places: 18 }, Bytes(&wide), "-123456789.012345678901234567"),
        (Meaning::Date, Int32(-1), "1969-12-31"),
        (Meaning::Date, Int32(i32::MAX), "infinity"),
        (Meaning::Time { places: 3 }, Int32(3_723_004), "01:02:03.004"),
        (utc(6), Int64(-1), "1969-12-31 23:59:59.999999 +00:00"),
        (utc(9), Int64(-i64::MAX), "-infinity"),
        (Meaning::Interval, Bytes(&[0, 0, 0, 0, 1, 0, 0, 0, 5, 0, 0, 0]), "86400005"),
        (Meaning::Interval, Bytes(&[2, 0, 0, 0, 0, 0, 0, 0, 5, 0, 0, 0]), "2 months and 5 ms"),
        (Meaning::Uuid, Bytes(&uuid), "00112233-4455-6677-8899-aabbccddeeff"),
        (Meaning::HalfFloat, Bytes(&[0, 0x3e]), "1.5"),
    ] {
        let mut text = Vec::new();
        meaning.write(value, &mut text);
        assert_eq!(text, want.as_bytes(), "{want}");
    }
}
