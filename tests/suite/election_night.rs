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
fn the_nakamoto_coefficient_is_given_only_for_holdings() {
    assert!(!said("").contains("Nakamoto"));
    let stakes = PARLIAMENT.replace("party,seats,senate", "validator,stake,rank");
    let answer = reckon("power --quota 50%", stakes).answer();
    assert!(answer.contains("at this quota is 2: North and Flint can block."), "{answer}");
}

/// The text of each `<text>` element of the chart.
fn chart_texts(flags: &str, table: &str) -> Vec<String> {
    let folder = TempDir::new().unwrap();
    let mut command = client_command(&format!("power --quota '>50%' --chart c.svg {flags}"));
    Run::of(command.current_dir(&folder), table).answer();
    let svg = std::fs::read_to_string(folder.path().join("c.svg")).unwrap();
    let elements = svg.split("</text>").filter(|element| element.contains("<text"));
    elements.map(|element| element.rsplit_once('>').unwrap().1.trim().to_owned()).collect()
}

#[test]
fn a_share_of_the_seats_is_not_called_a_vote_share() {
    for text in [said("--audit"), chart_texts("", PARLIAMENT).join(" ")] {
        let text = text.to_lowercase();
        assert!(text.contains("share of the seats") && !text.contains("vote share"), "{text}");
    }
}

#[test]
fn a_chart_wraps_a_long_name_and_takes_the_users_title() {
    let name = "Voters of the Outer Skerries and the Lesser Northern Isles";
    let table = PARLIAMENT.replace("Skerry", name);
    let usual = chart_texts("", &table);
    assert!(usual.join(" ").contains(&format!("{name} (dummy)")), "{usual:?}");

    let titled = chart_texts("--title Night", &table);
    assert_eq!(titled[0], "Night");
    assert!(!titled.contains(&usual[0]), "{titled:?}");
}

#[test]
fn a_joined_party_can_be_named() {
    assert_says("--join Union=North,South", "Union 208");
    assert_eq!(
        listed("--join Union=North,South --with South"),
        listed("--join Union=North,South --with Union")
    );
    assert_says("--join North=North,South", "North 208");
    ask("--join Rose=North,South").assert_fails(2, "invalid-option, --join, Rose");
}

#[test]
fn a_column_of_colours_needs_no_flag() {
    let folder = TempDir::new().unwrap();
    for header in ["colour", "Color"] {
        let mut command = client_command("power --coalitions --chart c.svg");
        Run::of(command.current_dir(&folder), PARLIAMENT.replace("colour", header)).answer();
        assert!(std::fs::read_to_string(folder.path().join("c.svg")).unwrap().contains("#46962B"));
    }
}

#[test]
fn a_csv_of_coalitions_says_when_it_is_cut() {
    // Any five of nine pass a motion, which makes 126 coalitions.
    let flags = "power --quota 5 --weights 1,1,1,1,1,1,1,1,1 --coalitions --format csv";
    let cut = reckon(flags, "");
    assert_eq!(cut.out.lines().count(), 1 + 100);
    assert!(cut.suggests("--most-coalitions") && cut.err.contains("126"), "{}", cut.err);
    let whole = reckon(&format!("{flags} --most-coalitions 126"), "");
    assert_eq!((whole.out.lines().count(), whole.err.as_str()), (1 + 126, ""));
}

#[test]
fn rounding_counts_the_voters_that_it_zeroes_in_every_column() {
    let table = "name,first,second\nA,50,50\nB,40,40\nC,2,30\nD,3,20\nE,30,4\n";
    let flags = "power --quota 1/2 --quota 2/3 --weight-column first --weight-column second";
    reckon(&format!("{flags} --round-to 10"), table).assert_warns("votes-rounded, 3 voters");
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
