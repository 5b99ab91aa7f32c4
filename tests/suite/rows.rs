//! What a row is taken for, and the flags that pick, count and group rows.

use std::fmt::Write;

use tempfile::TempDir;

use crate::support::{Run, reckon};

const LARGEST: &str = "rank --quantiles 100% --format csv";
const POWER: &str = "power --quota '>50%' --format csv";

/// The first cells of each row of an answer in CSV.
fn rows(run: Run, cells: usize) -> Vec<String> {
    let first_cells = |line: &str| line.split(',').take(cells).collect::<Vec<_>>().join(",");
    run.answer().lines().skip(1).map(first_cells).collect()
}

fn largest(flags: &str, table: &str) -> String {
    rows(reckon(&format!("{LARGEST} {flags}"), table), 2)[0].replace("100%,", "")
}

#[track_caller]
fn assert_quiet(run: Run) {
    assert!(run.status == 0 && !run.err.contains("warning"), "{run:?}");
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
        let line = format!("line {}:", half + 2);
        let with = |row: &str| format!("id,host,ms\n{0}{row}\n{0}", requests(half));
        for total in ["Total,,7777", ",(Total),7777", "7,*Sum*,7777"] {
            reckon(LARGEST, with(total)).assert_fails(2, &line);
            assert_eq!(largest("--total-row skip", &(with(total) + "7,web,500")), "500");
        }
        for doubtful in [",,7777", "All,web,7777", "7,Web total,7777", "7,Average,7777"] {
            let run = reckon(LARGEST, with(doubtful));
            assert!(run.err.contains("warning: ") && run.err.contains(&line), "{run:?}");
        }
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
fn statistics_close_a_table_unless_they_name_a_series() {
    let marks = "name,score\nAnn,50\nMax,70\n";
    for footer in ["", "Average,60\nStd dev,800\n", "Mean,60\nMin,50\nMaximum,700\n"] {
        let run = reckon("rank --queries 1000 --format csv", format!("{marks}{footer}"));
        assert_eq!(rows(run, 2), ["1000,2"], "{footer}");
    }
    let calls: String = (1..=50).map(|ms| format!("read,1\nmean,{ms}\n")).collect();
    for flags in ["", "--where op=mean"] {
        assert_eq!(largest(flags, &format!("op,ms\n{calls}")), "50");
    }
    assert_eq!(largest("--where op=Total", "op,ms\nread,1\nTotal,9\n"), "9");
}

#[test]
fn a_nested_column_yields_to_one_that_is_not_with_a_warning() {
    let run = reckon(LARGEST, "{\"took\": 5, \"request\": {\"bytes\": 3}}\n");
    assert!(run.err.contains("give --column request.bytes"), "{run:?}");
    assert_eq!(rows(run, 2), ["100%,5"]);
}

#[test]
fn what_a_program_wrote_has_no_comments_and_exact_integers() {
    let log = "{\"msg\": \"ok\", \"ms\": 2}\n{\"msg\": \"## done\", \"ms\": 900}\n";
    assert_eq!(largest("", log), "900");
    assert_eq!(largest("--hash-rows skip", log), "2");
    reckon(LARGEST, "{\"ms\": 18446744073709551617}").assert_fails(2, "64-bit");
}

#[test]
fn conditions_compare_numbers_and_dates() {
    let log = "at,status,size,ms\n\
        2031-05-01T09:00Z,200,\"1,500\",10\n\
        2031-05-02T09:00Z,404,80,30\n\
        2031-05-03T09:00Z,503,,900\n";
    for (condition, want) in [
        ("status<500", "30"),
        ("status<=200", "10"),
        ("status>404", "900"),
        ("size>=1e3", "10"),
        ("size<1000.5", "30"),
        ("at<2031-05-03", "30"),
        ("at<2031-5-3", "30"),
        ("at<=2031-05-02 09:00:00", "30"),
        ("at<2031-05-02 8:00", "10"),
    ] {
        assert_eq!(largest(&format!("--where '{condition}'"), log), want, "{condition}");
    }
    for (condition, cause) in [
        ("at>=2031", "is no number"),
        ("ms<1s", "the value is not a plain one"),
        ("at>5/2/2031", "must both start with the year"),
    ] {
        reckon(&format!("{LARGEST} --where '{condition}'"), log).assert_fails(2, cause);
    }
    assert_eq!(largest("--where 'at<10:00'", "at,ms\n9:30,5\n10:15,6\n"), "5");
    for date in ["30 Apr 2031", "Apr 30 2031", "30/Apr/2031:10:00", "4/30/31"] {
        let run = reckon(&format!("{LARGEST} --where 'at>={date}'"), format!("at,ms\n{date},5\n"));
        run.assert_fails(2, "must both start with the year");
    }
    assert_eq!(largest("--where 'size=<5'", "size,ms\n<5,7\n5+,9\n"), "7");

    let run = reckon(&format!("{LARGEST} --where status!=500"), log);
    assert!(run.err.contains("warning: standard input: no row has \"500\""), "{run:?}");
    assert_quiet(reckon(&format!("{LARGEST} --where status=200 --where status!=503"), log));
}

#[test]
fn several_files_are_read_by_the_titles_of_the_first() {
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
    assert_quiet(run("a.csv b.json --where path!=/c --delimiter comma"));

    run("a.csv c.csv").assert_fails(2, "c.csv, line 1: the column of values in the first file");
    run("d.csv e.csv").assert_fails(2, "its numbers are in \"ms\"");
    run("a.csv ./a.csv").assert_fails(2, "is given twice");
    run("a.csv b.json --skip-lines 2").assert_fails(2, "cannot go with several files");
}

#[test]
fn kept_columns_follow_the_answers_own() {
    let marks = "id,name,score\n7,Ana,91\n8,Ana,78\n";
    assert_eq!(
        reckon("rank --each --keep id --keep name --format csv", marks).answer(),
        "name,value,count,percentile,id,name_2\nAna,91,2,100.0,7,Ana\nAna,78,1,50.0,8,Ana\n"
    );
    reckon("rank --keep id", marks).assert_fails(2, "has no effect without --each");
}

#[test]
fn seats_are_counted_from_a_row_for_each() {
    let seats =
        "Ward,Party\nA,Oak\nB,Elm\nC,Oak\nD,Yew\nE,Elm\nF,Oak\nTotal,6\nSource: the clerk\n";
    reckon(POWER, seats).assert_fails(2, "--count-by Party");
    let counted = format!("{POWER} --count-by Party");
    for table in [seats.to_owned(), seats.replace(',', ";"), seats.replace(',', "\t")] {
        assert_eq!(rows(reckon(&counted, table), 2), ["Oak,3", "Elm,2", "Yew,1"]);
    }
    assert_eq!(rows(reckon(&counted, "Party\nOak\nElm\nOak\n"), 2), ["Oak,2", "Elm,1"]);

    let with_a_vacancy = seats.replace("D,Yew", "D,");
    reckon(&counted, &with_a_vacancy).assert_fails(2, "line 5");
    assert_eq!(rows(reckon(&format!("{counted} --skip-empty"), with_a_vacancy), 2).len(), 2);
}

#[test]
fn parties_stand_across_the_row_that_is_chosen() {
    let elections = "year,red,blue,green,grey,total\n2018,52,30,18,-,100\n2022,45,35,15,5,100\n";
    let across = format!("{POWER} --across");
    reckon(POWER, elections).assert_fails(2, "--across");
    reckon(&across, elections).assert_fails(2, "give --where year=2018");
    let run = reckon(&format!("{across} --where year=2018"), elections);
    assert!(!run.err.contains("warning"), "{run:?}");
    assert_eq!(rows(run, 2), ["red,52", "blue,30", "green,18"]);

    let starred = "year,A,B\n2010,30,25\n2015,33*,23\n2017,31*,26\n";
    assert_eq!(rows(reckon(&format!("{across} --where year=2010"), starred), 1), ["A", "B"]);
    reckon(&format!("{across} --where year=2015"), starred).assert_fails(2, "33*");

    for (other, value) in [("Seats", "100"), ("Turnout", "61"), ("Swing", "2.5")] {
        let table = format!("red,blue,green,{other}\n52,30,18,{value}\n");
        let remedy = format!("--where {other}={value}");
        assert!(reckon(&across, &table).err.contains(&remedy), "{other}");
        assert_eq!(rows(reckon(&format!("{across} {remedy}"), table), 1), ["red", "blue", "green"]);
    }
}

#[test]
fn ordinary_tables_raise_no_alarm() {
    let holders: String = (0..20).map(|i| format!("w{i},{}\n", 1000 + i * i * 7919)).collect();
    for (command, table) in [
        (
            POWER,
            "Party,Seats\nForward Together,53\nNew Balance,47\nField,23\nRidge,13\n".to_owned(),
        ),
        (POWER, format!("holder,stake\nx,60000001\ny,75000\nz,59925001\n{holders}")),
        (POWER, "address,jailed,stake\nv1,true,9\nv2,false,8\nv3,false,6\n".to_owned()),
        (POWER, "list,camp,seats\nOak,left,9\nElm,left,8\nYew,right,6\n".to_owned()),
        (POWER, "Member,Votes\nA,9\nB,7\nSource: the clerk\nSee also:\nThe Almanac\n".to_owned()),
        (LARGEST, "task,level,score\nA,Good,4\nB,Average,3\nC,Poor,1\nD,Good,3\n".to_owned()),
        (LARGEST, "uri,ms\na,0.05\nb,0.1\nb,0.12\nc,0.15\nd,0.3\nd,0.31\ne,45\n".to_owned()),
    ] {
        assert_quiet(reckon(command, table));
    }
}

#[test]
fn names_that_repeat_point_to_a_column_whose_names_do_not() {
    let table = "camp,list,seats\nleft,Oak,9\nleft,Elm,8\nright,Yew,6\n";
    assert!(reckon(POWER, table).err.contains("give --name-column list"));
    assert_quiet(reckon(&format!("{POWER} --name-column list"), table));
}
