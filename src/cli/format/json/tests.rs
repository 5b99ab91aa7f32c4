//! The batches that each shape of JSON gives.

use super::*;
use crate::cli::format::contents::{Kind, Wanted};
use crate::cli::format::testing::{rows_of, source_of};
use crate::cli::message::Code;

/// The column names, and then the rows.
fn read(text: &str, named: &[&str], wanted: Wanted) -> Outcome<Vec<String>> {
    assert!(is_json(text.as_bytes(), &Lines::default()));
    let contents = open(source_of(text), named, Opt::Column, Lines::default())?;
    let header = match &contents.kind {
        Kind::Records { names, .. } => names.join("|"),
        _ => "map".to_owned(),
    };
    Ok([vec![header], rows_of(contents, wanted)?].concat())
}

#[test]
fn lines_keep_their_digits_and_types() {
    let text =
        "{\"a\":{\"b\":1.50},\"n\":\"\\u0041\"}\r\n\n{\"n\":[1],\"a\":null}\n{\"n\":1,\"n\":2}";
    assert_eq!(
        read(text, &[], Wanted::Columns(&[1, 2])).unwrap(),
        ["a|n|a.b", "1: |A|Number 1.50", "3: |List [1]|", "4: |Repeated 2|"]
    );
    assert_eq!(read(text, &[], Wanted::Sample(1)).unwrap().len(), 2);
}

#[test]
fn each_shape_of_document_has_its_rows() {
    for (text, named, want) in [
        ("[1, \"x\"]", &[][..], &["value", "1: Number 1", "2: x"][..]),
        ("[\n{\"a\": 1},\n\n{\"a\": 2}]", &[], &["a", "2: Number 1", "4: Number 2"]),
        (r#"{"id": 7, "r": {"v": [{"id": 1}]}}"#, &["id"], &["id", "1: Number 1"]),
        (r#"{"r": {"a": [9], "b": [1]}}"#, &["r.b"], &["r.b", "1: Number 1"]),
        (r#"{"ms": 5, "stake.pool": "3"}"#, &[], &["map", "1: ms|Number 5", "2: stake.pool|3"]),
        (r#"{"ms": 5, "n": 3}"#, &["MS"], &["ms|n", "1: Number 5|Number 3"]),
        (r#"{"ms": 5, "retries": [8]}"#, &["retries"], &["retries", "1: Number 8"]),
        (r#"{"ms": 5, "retries": [8]}"#, &["ms"], &["ms|retries", "1: Number 5|List [8]"]),
        (r#"{"next": null, "unit": "s", "v": [8]}"#, &[], &["v", "1: Number 8"]),
        ("[]", &[], &["value"]),
    ] {
        assert_eq!(read(text, named, Wanted::All).unwrap(), want, "{text}");
    }
}

#[test]
fn a_late_key_is_a_column_if_it_is_named() {
    let text = "{\"a\":1}\n".repeat(40_000) + "{\"b\":{\"c\":2},\"d\":3}";
    let rows = read(&text, &["b.c"], Wanted::Columns(&[2])).unwrap();
    assert_eq!([&rows[0], &rows[40_001]], ["a|b|b.c", "40001: ||Number 2"]);
}

#[test]
fn a_skipped_line_is_not_parsed() {
    let contents =
        open(source_of("{\"a\":1}\n{\"a\n"), &[], Opt::Column, Lines(vec![2..=2])).unwrap();
    assert_eq!(rows_of(contents, Wanted::All).unwrap(), ["1: Number 1"]);
}

#[test]
fn what_is_not_read_has_a_code_and_a_line() {
    let long_key = format!("{{\"{}\": {{\"a\": 1}}}}\n{{}}", "k".repeat(2000));
    for (text, code, line) in [
        ("banner\n{\"a\":1}\n{\"a\":2}", Code::DamagedFile, Some(1)),
        ("[\n{\"a\":1}\n{\"a\":2}]", Code::DamagedFile, Some(3)),
        ("[[1], [2]]", Code::UnsupportedFormat, None),
        (r#"{"A": {"n": 1}, "B": {"n": 2}}"#, Code::UnsupportedFormat, None),
        (r#"{"ms": 5, "retries": [8, 9]}"#, Code::WhichColumn, None),
        (r#"{"call": {"ms": 5, "retries": [8, 9]}}"#, Code::WhichColumn, None),
        (&long_key, Code::TooLarge, None),
    ] {
        let error = read(text, &[], Wanted::All).unwrap_err().into_message().unwrap();
        assert_eq!((error.code, error.line), (code, line), "{text}");
    }
}
