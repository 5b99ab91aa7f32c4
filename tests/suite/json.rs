//! JSON through the client: its shapes, and what is said of those that are not read.

use crate::support::{Run, reckon};

fn largest(flags: &str, text: impl AsRef<[u8]>) -> Run {
    reckon(&format!("rank --quantiles 100% --format csv {flags}"), text)
}

#[track_caller]
fn assert_largest(flags: &str, text: &str, want: &str) {
    assert_eq!(largest(flags, text).answer(), format!("quantile,value\n100%,{want}\n"));
}

/// The names and the weights.
fn voters(flags: &str, text: &str) -> String {
    let out = reckon(&format!("power --quota '>50%' --format csv {flags}"), text).answer();
    let pair = |line: &str| line.split(',').take(2).collect::<Vec<_>>().join("=");
    out.lines().skip(1).map(pair).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_shape_gives_the_same_voters() {
    let [a, b] = [r#"{"name": "A", "stake": 5}"#, r#"{"name": "B", "stake": "4"}"#];
    let shapes = [
        format!("[{a}, {b}]"),
        format!(r#"{{"height": 7, "tags": ["x"], "result": {{"validators": [{a}, {b}]}}}}"#),
        format!("{a} {b}"),
        r#"{"A": 5, "B": "4"}"#.to_owned(),
        r#"[{"who": {"name": "A"}, "stake": 5}, {"who": {"name": "B"}, "stake": 4}]"#.to_owned(),
    ];
    for shape in shapes {
        let spread = shape.replace('{', "{\n  ").replace(", ", ",\r\n  ");
        assert_eq!(voters("", &shape), "A=5 B=4", "{shape}");
        assert_eq!(voters("", &spread), "A=5 B=4", "{spread}");
    }
}

#[test]
fn a_list_of_numbers_is_a_column() {
    assert_largest("", "[10, 30, 20]", "30");
    assert_largest("", "[1,234]", "234");
    assert_largest("", r#"{"id": 99, "samples": [1.5, 2.5]}"#, "2.5");
    assert_largest("--column b", r#"{"a": [9], "b": [1, 2]}"#, "2");
    assert_largest("--skip-lines 1", "the times\n[\n3,\n4\n]", "4");
    assert_largest("", &format!("[{}2.25]", "1.25, ".repeat(50_000)), "2.25");
}

#[test]
fn a_log_of_one_line_is_one_row() {
    assert_largest("", r#"{"latency_ms": 5, "status": 200}"#, "5");
    assert_largest("--column took", r#"{"took": 5, "status": 200}"#, "5");
    assert_largest("", r#"{"ms": 5, "retries": [8, 9]}"#, "5");
}

#[test]
fn nested_keys_have_paths_and_move_no_other_column() {
    let log =
        "{\"a\": {\"b\": {\"c\": 7}}, \"n\": 1}\n{\"n\": 2, \"a\": {\"b\": {\"\\u0063\": 8}}}\n";
    assert_largest("--column a.b.c", log, "8");
    assert_largest("--column 2", log, "2");
    assert_largest("--column n --where a.b.c=7", log, "1");
}

#[test]
fn a_row_that_is_refused_can_be_skipped() {
    for (text, line) in [
        ("{\"ms\": 1}\nrestarting\n{\"ms\": 9}\n", 2),
        ("starting, please wait\n{\"ms\": 1}\n{\"ms\": 9}\n", 1),
        ("{\"ms\": 77, \"cut\n{\"ms\": 1}\n{\"ms\": 9}\n", 1),
        ("{\"ms\": 9}\n\n{\"ms\": 77", 3),
        ("[1, \"slow\", 9]", 2),
        ("[\n  {\"ms\": 9},\n\n  {\"ms\": \"slow\"}\n]", 4),
    ] {
        largest("", text).assert_fails(2, &format!("give --skip-lines {line}"));
        assert_largest(&format!("--skip-lines {line}"), text, "9");
    }
}

#[test]
fn a_late_key_is_a_column_only_if_it_is_named() {
    let mut log = "{\"ms\": 1}\n".repeat(1500);
    for key in 0..20_000 {
        log += &format!("{{\"ms\": 2, \"k{key}\": {{\"n\": 7}}}}\n");
    }
    assert_largest("", &log, "2");
    assert_largest("--column K900.n --skip-empty", &log, "7");
    largest("--column other", &log).assert_fails(2, "\"other\" is not among");
}

#[test]
fn a_key_past_the_search_is_refused_with_that_cause() {
    let long_line = format!("{{\"ms\": 1}}{}\n", " ".repeat(1 << 16));
    let log = long_line.repeat(540) + "{\"late\": 2}\n";
    largest("--column late", log).assert_fails(2, "it is not looked for further down; `jq");
}

#[test]
fn a_key_with_two_values_gets_a_warning() {
    let run = largest("", "{\"ms\": 1, \"ms\": 1}\n{\"ms\": 9, \"ms\": 2}\n");
    assert!(run.err.contains("line 2: the key \"ms\" has two values"), "{run:?}");
    assert!(run.answer().ends_with(",2\n"));
}

#[test]
fn what_is_not_read_gets_its_cause() {
    let deep = format!("[{{\"a\": {}{}}}]", "[".repeat(600), "]".repeat(600));
    for (text, cause) in [
        (r#"{"a": [{"n": 1}], "b": [{"n": 2}]}"#, "several lists: \"a\", \"b\"; `jq"),
        (r#"{"A": {"n": 1}, "B": {"n": 2}}"#, "maps names to objects, which is not read; `jq"),
        ("[[1, 2], [3, 4]]", "its rows are lists, which is not read; `jq"),
        ("[\n{\"ms\": 1}\n{\"ms\": 2}\n]", "line 3: this JSON cannot be read: expected `,`"),
        (&deep, "past the limit of 512"),
    ] {
        largest("", text).assert_fails(2, cause);
    }
}
