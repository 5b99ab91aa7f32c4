//! The questions that a journalist or an analyst puts to the client about coalitions.

use tempfile::TempDir;

use crate::messages::Level;
use crate::support::{Run, client_command, reckon};

const PARLIAMENT: &str = "party,seats,senate,colour
North,164,20,#000
South,44,9,
Flint,152,5,009ee0
Rose,120,21,red
Fern,85,12,#46962B
Poppy,64,2,
Skerry,1,0,
";

fn ask(flags: &str) -> Run {
    reckon(&format!("power --quota '>50%' {flags}"), PARLIAMENT)
}

/// The answer for people, on one line.
fn said(flags: &str) -> String {
    ask(flags).answer().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn listed(flags: &str) -> Vec<String> {
    let csv = ask(&format!("--coalitions --format csv {flags}")).answer();
    csv.lines().skip(1).map(str::to_owned).collect()
}

#[track_caller]
fn assert_says(flags: &str, sentence: &str) {
    let said = said(flags);
    assert!(said.contains(sentence), "{said}");
}

#[test]
fn those_named_are_told_what_they_hold_together() {
    assert_says(
        "--with North,South --with Rose --with Fern",
        "together hold 413 votes, 97 more than the 316 needed. So they can pass a motion",
    );
    assert_says(
        "--with Rose --with Fern",
        "205 votes, 111 short of the 316 needed. So they cannot",
    );
    assert_says("--with North,Flint", "316 votes, just the 316 needed");
    assert_says("--with North,Flint --never North,Flint", "North and Flint will not work together");
    assert_says("--with North,Flint,Rose,Fern --never North,Flint", "so only some of them can");
    assert!(ask("--with North,Flint,Rose --format csv").says(Level::Note, "votes-together, 436"));
    assert_says("--with North,Flint --and senate:35", "By senate: 25 votes, 10 short of the 35");
}

#[test]
fn a_party_can_be_left_out_or_shunned() {
    let mut without = listed("");
    without.retain(|coalition| !coalition.contains("Flint"));
    assert_eq!(listed("--without Flint"), without);
    assert_eq!(listed("--never Flint"), without);
    assert_says("--never Flint", "Nobody will work with Flint.");
    assert_says("--never Rose,Flint,Poppy", "Rose will not work with Flint or Poppy.");
    ask("--with Rose --without rose").assert_fails(2, "invalid-option, --with, --without");
}

#[test]
fn joined_parties_are_one_voter_for_every_flag() {
    let by_hand =
        PARLIAMENT.replace("North,164,20", "North/South,208,29").replace("South,44,9,\n", "");
    for (flags, by_whole_name) in [
        ("--with South", "--with North/South"),
        ("--never Flint,North,South", "--never Flint,North/South"),
        ("--and senate:35 --and members:3", "--and senate:35 --and members:3"),
        ("--set South=+2", "--set North/South=210"),
        ("--bloc North,Rose", "--bloc North/South,Rose"),
    ] {
        let powers = |run: Run| {
            let csv = run.answer();
            csv.lines().map(|line| line.split(',').take(4).collect()).collect::<Vec<String>>()
        };
        let joined = ask(&format!("--join North,South --format csv {flags}"));
        let flags = format!("power --quota '>50%' --format csv {by_whole_name}");
        assert_eq!(powers(joined), powers(reckon(&flags, &by_hand)), "{flags}");
    }
    assert_says("--join North,South --join South,Skerry", "North/South/Skerry 209");
    ask("--join North,South --bloc North,South").assert_fails(2, "invalid-option, --bloc");
    ask("--join North,South --set South=50").assert_fails(2, "invalid-option, --set, North/South");
    assert!(ask("--bloc North,South --coalitions").suggests("--join North,South"));
    ask("--bloc North,South --never Flint").assert_fails(2, "option-conflict, --join North,South");
}

#[test]
fn a_coalition_has_its_margin_under_each_rule() {
    let csv =
        ask("--with North,Rose,Fern --and 'senate:>50%' --or members:6 --format csv").answer();
    assert_eq!(
        csv,
        "members,votes,margin,votes_2,margin_2,votes_3,margin_3\nNorth;Rose;Fern,369,53,53,18,3,-3\n"
    );
}

#[test]
fn the_chart_and_the_report_have_the_colours_and_the_refusals() {
    let folder = TempDir::new().unwrap();
    let flags = "power --quota '>50%' --coalitions --never Flint --colour-column colour \
        --chart c.svg --report r.html --title Night --note 'By the desk'";
    Run::of(client_command(flags).current_dir(&folder), PARLIAMENT).answer();
    for file in ["c.svg", "r.html"] {
        let text = std::fs::read_to_string(folder.path().join(file)).unwrap();
        for wanted in
            ["#FF0000", "#46962B", "Rose 120", "Nobody will work with Flint", "By the desk"]
        {
            assert!(text.contains(wanted), "{file} lacks {wanted}");
        }
    }
    let forged = PARLIAMENT.replace("red", "red' onload='x");
    Run::of(client_command(flags).current_dir(&folder), forged)
        .assert_fails(2, "invalid-value, line 5");
}

#[test]
fn the_fewest_who_can_block_are_named() {
    assert_says("", "The Nakamoto coefficient at this quota is 2: North and Flint can block.");
    let usual = reckon("power --quota 50%", PARLIAMENT).answer();
    assert!(usual.contains("is 2: North and Flint can block.\n") && !usual.contains("usual"));
    let even = reckon("power --quota 50% --weights 5,3,2", "").answer();
    assert!(even.contains("is 2: voters 1 and 2 can block"), "{even}");
}

#[test]
fn a_spread_points_to_the_steadier_index_and_takes_a_percentage() {
    let holders = "holder,stake\nFamily,26%\nFloat,74%\n";
    let run = |flags: &str| reckon(&format!("power --quota '>50%' --format csv {flags}"), holders);
    run("--spread Float=1").assert_warns("spread-assumed, --shapley-shubik");
    run("--spread Float=1 --shapley-shubik").assert_quiet();
    assert_eq!(run("--spread Float=1%").answer(), run("--spread Float=1").answer());
    ask("--spread North=1%").assert_fails(2, "invalid-option, --spread");
}

#[test]
fn the_advice_to_round_can_be_followed() {
    let mut random = fastrand::Rng::with_seed(1);
    let stakes: String = (0..70).map(|_| format!("{}\n", random.u64(1..10u64.pow(15)))).collect();
    let flags = "power --quota '>50%' --index holler";
    let refusal = reckon(flags, &stakes);
    refusal.assert_fails(2, "too-costly, --round-to 1000000000000");
    let run = reckon(&format!("{flags} --round-to 1000000000000"), &stakes);
    run.assert_warns("votes-rounded");

    let csv = reckon("power --quota 50% --weights 1.25,1.24,0.1 --round-to 0.5 --format csv", "");
    let weights: Vec<_> = csv.out.lines().filter_map(|line| line.split(',').nth(1)).collect();
    assert_eq!(weights, ["weight", "1.5", "1", "0"]);
}
