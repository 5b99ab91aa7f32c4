//! Rows of long tables and of several files. Small cases are in the corpus.

use std::fmt::Write;

use tempfile::TempDir;

use crate::support::{Run, reckon};

const LARGEST: &str = "rank --quantiles 100% --format csv";

/// The first cells of each row of an answer in CSV.
fn rows(run: Run, cells: usize) -> Vec<String> {
    let first_cells = |line: &str| line.split(',').take(cells).collect::<Vec<_>>().join(",");
    run.answer().lines().skip(1).map(first_cells).collect()
}

fn largest(flags: &str, table: &str) -> String {
    rows(reckon(&format!("{LARGEST} {flags}"), table), 2)[0].replace("100%,", "")
}

/// Rows of an id, a host and a number below 100.
fn requests(count: usize) -> String {
    let mut text = String::new();
    for id in 0..count {
        writeln!(text, "{id},web,{}", 1 + id * 37 % 99).unwrap();
    }
    text
}

#[test]
fn a_total_is_told_the_same_in_a_table_of_any_length() {
    for half in [10, 25_000] {
        let line = half + 2;
        let with = |row: &str| format!("id,host,ms\n{0}{row}\n{0}", requests(half));
        for total in ["Total,,7777", ",(Total),7777", "7,*Sum*,7777"] {
            reckon(LARGEST, with(total)).assert_fails(2, &format!("total-mismatch, line {line}"));
            assert_eq!(largest("--total-row skip", &(with(total) + "7,web,500")), "500");
        }
        for summary in ["All,web,7777", "7,Web total,7777", "7,Average,7777"] {
            reckon(LARGEST, with(summary)).assert_fails(2, &format!("total-mismatch, line {line}"));
        }
        // Among measurements, a row with no name is in doubt only at either end.
        assert_eq!(largest("", &with(",,7777")), "7777");
    }
}

#[test]
fn invisible_padding_hides_no_total_or_comment() {
    for half in [10, 25_000] {
        let line = half + 2;
        let with = |row: &str| format!("id,host,ms\n{0}{row}\n{0}", requests(half));
        let total = format!("7,Total{},7777", "\u{a0}".repeat(40));
        reckon(LARGEST, with(&total)).assert_fails(2, &format!("total-mismatch, line {line}"));
        reckon(LARGEST, with("\u{200b}#old,web,7777"))
            .assert_fails(2, &format!("comment-or-data, line {line}"));
    }
}

#[test]
fn a_closing_total_is_one_above_lines_that_are_skipped() {
    let count = 50_000;
    let sum: usize = (0..count).map(|id| 1 + id * 37 % 99).sum();
    let table =
        format!("id,host,ms\n{},,{sum}\n\nid,host,bytes\n{}", requests(count), requests(9000));
    assert_eq!(largest(&format!("--skip-lines {}-", count + 3), &table), "99");
}

#[test]
fn several_files_are_read_by_the_headers_of_the_first() {
    let folder = TempDir::new().unwrap();
    let run = |flags: &str| {
        let mut command = crate::support::client_command(&format!("rank --format csv {flags}"));
        Run::of(command.current_dir(&folder), "")
    };
    for (name, text) in [
        ("a.csv", "path,ms\n/a,10\n/b,500\npath,ms\n/a,30\n"),
        ("b.json", "{\"ms\": 7, \"path\": \"/a\"}\n{\"ms\": 900, \"path\": \"/c\"}\n"),
        ("c.csv", "path,bytes\n/a,123456\n"),
        ("d.csv", "path,ms\n/a,3 s\n"),
        ("e.csv", "path,ms\n/a,3 ms\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(
        run("a.csv b.json --column 2 --by 1 --by file --quantiles p50").answer(),
        "group,group_2,quantile,value\n\
        /a,a.csv,50%,20\n/b,a.csv,50%,500\n/a,b.json,50%,7\n/c,b.json,50%,900\n"
    );
    assert_eq!(rows(run("a.csv b.json --where path=/c --quantiles p999"), 2), ["99.9%,900"]);
    run("a.csv b.json --where path!=/c").assert_quiet();

    run("a.csv c.csv").assert_fails(2, "unknown-column, line 1");
    run("d.csv e.csv").assert_fails(2, "mixed-units, ms");
    run("a.csv ./a.csv").assert_fails(2, "invalid-option");
    run("a.csv b.json --skip-lines 2").assert_fails(2, "option-conflict, --skip-lines");
}

#[test]
fn kept_columns_follow_the_answers_own() {
    let marks = "id,name,score\n7,Ana,91\n8,Ana,78\n";
    assert_eq!(
        reckon("rank --each --keep id --keep name --format csv", marks).answer(),
        "name,value,count,percentile,id,name_2\nAna,91,2,100.0,7,Ana\nAna,78,1,50.0,8,Ana\n"
    );
    reckon("rank --keep id", marks).assert_fails(2, "missing-option, --each, --keep");
}
