//! Tables through the client: what is read, and what is said about it.

use crate::support::{Run, reckon};

const POWER: &str = "power --quota '>50%' --format csv";
const RANK: &str = "rank --queries 50 --format csv";

/// The names and the weights.
fn voters(flags: &str, table: impl AsRef<[u8]>) -> String {
    listed(reckon(&format!("{POWER} {flags}"), table))
}

fn listed(run: Run) -> String {
    let out = run.answer();
    let pair = |line: &str| line.split(',').take(2).collect::<Vec<_>>().join("=");
    out.lines().skip(1).map(pair).collect::<Vec<_>>().join(" ")
}

/// How many values are at most 50, of how many.
fn counted(flags: &str, table: impl AsRef<[u8]>) -> (u64, u64) {
    let json = reckon(&format!("rank --queries 50 --format json {flags}"), table).answer();
    let reply: serde_json::Value = serde_json::from_str(&json).unwrap();
    (reply["counts"][0].as_u64().unwrap(), reply["valueCount"].as_u64().unwrap_or(0))
}

#[test]
fn flags_choose_the_rows_and_add_them_up() {
    let ledger =
        "year,owner,votes\n2030,Ona,5.5\n2030,Pim,3\n2031,Ona,-1.25\n2031,Rue,NA\n2031,Pim,4\n";
    for (flags, want) in [
        ("--where year=2030", "Ona=5.5 Pim=3"),
        ("--where year!=2030 --where owner=Pim", "Pim=4"),
        ("--skip-lines 2,4-5", "Pim=3 Pim=4"),
        ("--skip-lines 4-", "Ona=5.5 Pim=3"),
        ("--skip-empty --sum-by owner", "Ona=4.25 Pim=7"),
    ] {
        assert_eq!(voters(flags, ledger), want, "{flags}");
    }
    assert_eq!(counted("--skip-empty --where owner!=Ona", ledger), (2, 2));
    assert_eq!(counted("--sum-by who", "who,ms\nA,30\nB,40\nA,30"), (1, 2));
    for (flags, cause) in [
        ("", "line 5: \"NA\" in column \"votes\" is not a number; give --skip-empty"),
        ("--where owner=ona", "no row meets --where; line 2 has \"Ona\""),
        ("--where town=A", "--where: \"town\" is not among"),
        ("--skip-lines 9-3", "2,7-9,22-"),
    ] {
        reckon(&format!("{POWER} {flags}"), ledger).assert_fails(2, cause);
    }
}

#[test]
fn a_refusal_names_its_cause() {
    for (command, table, cause) in [
        (
            POWER,
            "town,votes\nA,5\nB,4\n\nOPTIONS\nGrant,Count\nSpring,400",
            "second table starts here, give --skip-lines 5-",
        ),
        (RANK, "Date,Name,Gross,Fee\n", "no rows"),
        (
            RANK,
            "path,latency\n/a,12 ms\n/b,2 s",
            "line 3: \"2 s\" in column \"latency\" is not in the unit of line 2",
        ),
    ] {
        reckon(command, table).assert_fails(2, cause);
    }
}

#[test]
fn columns_are_told_apart_by_their_titles() {
    assert_eq!(voters("", "Town,Population,Pop. Proportion\nA,52,63%\nB,31,37%"), "A=52 B=31");
    assert_eq!(
        voters("--weight-column 'pop 2020'", "Town,pop 2010,pop 2020\nA,5,6\nB,3,4"),
        "A=6 B=4"
    );
    assert_eq!(
        voters("", "shareholder,shares,company_name\nOna,5,Mills\nPim,3,Looms"),
        "Ona=5 Pim=3"
    );
    assert_eq!(voters("", "region,town,votes\nNorth,A,5\nNorth,B,3"), "A=5 B=3");
    assert_eq!(counted("--column 95%", "Time,Name,50%,95%\n1,All,11,46\n2,All,9,52"), (1, 2));
    assert_eq!(counted("--column 95", "endpoint,50,95,99\n/a,11,46,60\n/b,9,52,70"), (1, 2));
}

#[test]
fn queries_keep_their_order_and_may_be_fewer_than_the_rows() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let queries = (0..3000).rev().map(|query| format!("x,{query}\n"));
    std::fs::write(&file, format!("who,query\n{}y,\n", String::from_iter(queries))).unwrap();
    let out = reckon(
        &format!("rank --values 7 --queries-file '{}' --format csv", file.path().display()),
        "",
    )
    .answer();
    assert!(
        out.lines()
            .skip(1)
            .eq((0..3000).rev().map(|query| format!("{query},{}", u8::from(query >= 7))))
    );
}
