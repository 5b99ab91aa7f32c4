//! What the client says of each plan, in the terminal and in the report.

use crate::messages::Level;
use crate::support::{Run, client_command, reckon};

/// At three quarters, Ashford has a veto today, and in the fairest plan of 40 votes.
const BOARD: &str = "town,population,votes,offered\n\
    Fenner,1200,1,3\nAshford,9000,30,13\nCrane,4100,4,8\nBell,5200,5,9\nDun,2500,2,5\nElm,1500,0,3\n";

const CENSUS: &str =
    "town,population\nFenner,1200\nAshford,9000\nCrane,4100\nBell,5200\nDun,2500\nElm,1500\n";

const SEARCH: &str = "--quota 3/4 --fairest-weights --total-votes 40";

struct Reported {
    run: Run,
    page: String,
}

fn report(flags: &str, table: &str) -> Reported {
    let folder = tempfile::tempdir().unwrap();
    let mut command = client_command(&format!("power {flags} --report plan.html"));
    let run = Run::of(command.current_dir(&folder).env("RECKON_MAX_WORK", "2s"), table);
    assert_eq!(run.status, 0, "{run:?}");
    let page = std::fs::read_to_string(folder.path().join("plan.html")).unwrap();
    Reported { run, page }
}

impl Reported {
    /// The terminal's sentences, each on one line.
    fn said(&self) -> String {
        self.run.out.replace("\n  ", " ")
    }

    fn section(&self, heading: &str) -> &str {
        let (_, rest) = self.page.split_once(&format!("<h2>{heading}</h2>")).expect(heading);
        rest.split_once("</section>").unwrap().0
    }
}

/// The text of each cell in each row of some HTML.
fn rows(html: &str) -> Vec<Vec<&str>> {
    let mut rows = Vec::new();
    for row in html.split("<tr").skip(1) {
        let cells = row.split("</td>").filter(|cell| cell.contains("<td"));
        rows.push(cells.map(|cell| cell.rsplit_once('>').unwrap().1).collect::<Vec<_>>());
    }
    rows.retain(|cells| !cells.is_empty());
    rows
}

fn proposed_weights(csv: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let place = reader.headers().unwrap().iter().position(|key| key == "proposed_weight").unwrap();
    reader.records().map(|record| record.unwrap()[place].to_owned()).collect()
}

#[test]
fn a_clearly_fairer_plan_with_a_veto_stands_beside_the_proposal() {
    let safe = report(SEARCH, CENSUS);
    safe.run.assert_quiet();
    assert!(safe.run.says(Level::Note, "fairer-with-veto, --allow-veto"));
    for text in [&safe.said(), safe.section("At a quota of 3/4")] {
        assert!(text.contains("The proposed plan has no veto and no dummy."), "{text}");
        assert!(text.contains("The alternative plan gives Ashford a veto"), "{text}");
    }
    assert!(safe.section("Finding").contains("from 63.19% to 25.53%, but it gives Ashford a veto"));

    // The schedule and the CSV hold only the proposal.
    let csv = report(&format!("{SEARCH} --format csv"), CENSUS).run.out;
    assert!(!csv.contains("alternative"));
    let schedule = rows(safe.section("The schedule to adopt"));
    assert_eq!(schedule[..6].iter().map(|row| row[2]).collect::<Vec<_>>(), proposed_weights(&csv));

    let allowed = report(&format!("{SEARCH} --allow-veto"), CENSUS);
    allowed.run.assert_warns("plan-gives-veto, Ashford");
    assert!(allowed.said().contains("The proposed plan gives Ashford a veto"));
    assert!(!allowed.page.contains("alternative"));
}

#[test]
fn a_present_veto_is_kept_unless_no_veto_takes_it_away() {
    let kept = report(SEARCH, BOARD);
    kept.run.assert_warns("plan-gives-veto, Ashford, --no-veto");
    assert!(kept.section("Finding").contains("The proposed plan gives Ashford a veto"));

    let removed = report(&format!("{SEARCH} --no-veto"), BOARD);
    removed.run.assert_quiet();
    assert!(removed.said().contains("The proposed plan has no veto and no dummy."));
}

#[test]
fn a_fairest_quota_gives_no_new_veto_either() {
    let flags = "--weights 4,3,2,1 --populations 1,1,1,1 --quota 6 --fairest-quota";
    let safe = report(flags, "");
    safe.run.assert_quiet();
    assert!(safe.said().contains("The proposed plan needs 6 of 10 votes"));
    assert!(safe.said().contains("The alternative plan needs 10 of 10 votes"));
    report(&format!("{flags} --allow-veto"), "").run.assert_warns("plan-gives-veto");
}

#[test]
fn a_search_stops_where_every_plan_gives_a_new_veto() {
    let search = "power --fairest-weights --total-votes 40";
    reckon(&format!("{search} --quota 2/3 --quota 100%"), CENSUS)
        .assert_fails(2, "invalid-value, at 100%, --allow-veto");
    let strict = reckon(&format!("{search} --quota 100% --no-veto"), BOARD);
    strict.assert_fails(2, "invalid-value, --no-veto");
    assert!(!strict.suggests("--allow-veto"));
}

#[test]
fn a_census_gets_the_fewest_votes_within_two_percent_and_has_no_present_plan() {
    // Votes of 2, 1, 1 and 1 give exactly these shares of the power.
    let bare = "town,population\nAshford,3000\nBell,1000\nCrane,1000\nDun,1000\n";
    let with_empty_votes = bare.replace('\n', ",\n").replacen(",\n", ",votes\n", 1);
    for table in [bare, &with_empty_votes] {
        let census = report("--quota majority --fairest-weights", table);
        assert!(census.run.says(Level::Note, "default-used, 2%, --within, --total-votes"));
        assert!(
            census.said().contains("The proposed plan needs 3 of 5 votes"),
            "{}",
            census.run.out
        );
        assert!(census.said().contains("to 0.00%."), "{}", census.run.out);
        assert!(census.section("Finding").contains("the fewest votes found to be within 2%."));
        assert!(census.section("Finding").contains("With votes in proportion to population"));
        assert!(!census.page.contains("resent plan") && !census.said().contains("resent"));
    }
    // Votes in proportion to population cannot deviate from it.
    assert!(!report("--quota 2/3", CENSUS).said().contains("ote share deviates"));
}

#[test]
fn a_chair_in_a_census_has_its_own_cell_of_votes_or_those_that_are_set() {
    let flags = "--quota majority --fairest-weights --total-votes 30 --format csv";
    let bare = format!("{CENSUS}Chair,\n");
    reckon(&format!("power {flags}"), &bare)
        .assert_fails(2, "missing-number, line 8, --set Chair=1");

    reckon(&format!("power {flags} --set Chair=-1"), &bare)
        .assert_fails(2, "invalid-option, --set");

    let Reported { run: set, page } = report(&format!("{flags} --set Chair=2"), &bare);
    let (finding, _) = page.split_once("The schedule to adopt").unwrap();
    assert!(!finding.contains("The proportional plan makes Chair a dummy"));
    set.assert_quiet();
    assert_eq!(proposed_weights(&set.out)[6], "2");
    let with_cell = CENSUS.replace('\n', ",\n").replacen(",\n", ",votes\n", 1) + "Chair,,2\n";
    assert_eq!(report(flags, &with_cell).run.out, set.out);
}

#[test]
fn the_finding_gives_both_deviations_and_votes_within_limits_the_second() {
    let in_votes = |flags: &str| -> f64 {
        let search = format!("--quota 3/5 --fairest-weights --total-votes 40 {flags}");
        let reported = report(&search, CENSUS);
        let finding = reported.section("Finding");
        assert!(
            finding.contains("Under it, the worst deviation of power from population share is")
        );
        let (_, rest) = finding.split_once("In votes, the worst deviation is ").unwrap();
        rest.split_once('%').unwrap().0.parse().unwrap()
    };
    assert!(in_votes("") > 20.0);
    let limited = report(&format!("{SEARCH} --votes-within 50%"), BOARD);
    assert!(limited.section("Appendix").contains("within 50% of its population share"));
    assert!(in_votes("--votes-within 20%") <= 20.0);
}

#[test]
fn a_search_for_the_fewest_votes_needs_a_share_as_its_quota() {
    let search = "power --quota 22 --fairest-weights";
    reckon(&format!("{search} --within 2%"), BOARD)
        .assert_fails(2, "invalid-option, --quota 22/42");
    let census = reckon(search, CENSUS);
    census.assert_fails(2, "invalid-option, --quota majority");
    assert!(!census.suggests("22/"));
}

#[test]
fn a_number_of_votes_is_no_quota_for_plans_with_different_totals() {
    reckon("power --quota 22 --compare-column offered", BOARD)
        .assert_fails(2, "invalid-option, 41, --quota 22/42");
    reckon("power --quota 22/42 --compare-column offered", BOARD).assert_quiet();
    let same_total = BOARD.replace("30,13", "30,14");
    reckon("power --quota 22 --compare-column offered", same_total).assert_quiet();
}

#[test]
fn each_sentence_about_roles_names_its_plan_and_every_line_fits() {
    let compared = report(&format!("{SEARCH} --compare-column offered"), BOARD);
    for sentence in [
        "The present plan lets as few as 2 voters pass a motion, and 1 block one.",
        "The present plan gives Ashford a veto",
        "The present plan makes Fenner and Elm dummies",
        "The compared plan lets as few as 4 voters pass a motion, and 1 block one.",
        "The proposed plan gives Ashford a veto",
    ] {
        assert!(compared.said().contains(sentence), "{sentence}\n{}", compared.run.out);
        assert!(compared.section("At a quota of 3/4").contains(sentence), "{sentence}");
    }
    assert!(compared.section("Finding").contains("It is fairer than the present plan."));

    let long_names = BOARD.replace("Ashford", &"Upper Ashford ".repeat(5));
    let several =
        format!("--quota '>50%' --quota 3/5 --quota 2/3 {SEARCH} --compare-column offered");
    for out in [compared.run.out, report(&several, &long_names).run.out] {
        assert!(out.lines().all(|line| line.chars().count() <= 100), "{out}");
    }
}

const WARDS: &str = "ward,population,aldermen,votes\n\
    1st,770,2,95\n2nd,1281,2,185\n3rd,1142,2,180\n4th,725,2,95\nPresident,,1,190\n";

#[test]
fn a_chair_is_no_doubtful_row_and_is_said_to_keep_its_votes() {
    let run = |flags: &str| {
        report(&format!("--quota '>50%' --headcount-column aldermen {flags}"), WARDS).run
    };
    run("").assert_quiet();
    let search = |total: u32| format!("--fairest-weights --total-votes {total}");
    run(&search(500)).assert_warns("votes-kept, President, --set President=73");
    run(&format!("{} --set President=73", search(500))).assert_quiet();

    // The President's 190 votes would be a veto.
    reckon(&format!("power --headcount-column aldermen {}", search(300)), WARDS)
        .assert_fails(2, "invalid-value, --set President=44, --allow-veto");
    run(&format!("{} --set President=44", search(300))).assert_quiet();
}

#[test]
fn the_schedule_adds_up_and_a_warning_for_every_quota_is_given_once() {
    let flags = "--quota majority --quota 3/5 --headcount-column aldermen --fairest-weights";
    let wards = report(&format!("{flags} --total-votes 500"), WARDS);
    assert_eq!(wards.run.messages().iter().filter(|it| it.matches("votes-kept")).count(), 1);
    assert_eq!(wards.page.matches("so President has a much larger share").count(), 1);

    let schedule = rows(wards.section("The schedule to adopt"));
    let number = |row: usize, column: usize| -> u32 {
        schedule[row][column].replace(',', "").parse().unwrap_or(0)
    };
    let [population, members, total] = [1, 2, 5];
    for column in [population, members, 4, 6] {
        assert_eq!((0..total).map(|row| number(row, column)).sum::<u32>(), number(total, column));
    }
    assert_eq!(
        [number(total, population), number(total, members), number(total, 4)],
        [3918, 9, 500]
    );
    for row in 0..total {
        for each in [3, 5] {
            assert_eq!(number(row, each) * number(row, members), number(row, each + 1));
        }
    }
}

#[test]
fn a_report_takes_its_headers_from_the_file_and_its_order_from_sort() {
    let flags = "--quota 2/3 --note 'By <the clerk>' --note 'Census of 2030'";
    let as_given = report(flags, BOARD);
    assert!(as_given.page.contains("<p>By &lt;the clerk&gt;</p><p>Census of 2030</p></header>"));
    assert!(as_given.page.contains(">Town</th>") && !as_given.page.contains(">Voter</th>"));

    // Ashford has 30 of 42 votes, and 9,000 of 23,500 people.
    let tables = rows(as_given.section("At a quota of 2/3"));
    assert!(tables.contains(&vec!["Ashford", "38.30%", "30", "71.43%", "+86.51%"]), "{tables:?}");

    let sorted = report(&format!("{flags} --sort"), BOARD);
    let order = ["Ashford", "Bell", "Crane", "Dun", "Elm", "Fenner"];
    let first_words =
        sorted.run.out.lines().skip(1).take(6).map(|line| line.split(' ').next().unwrap());
    assert_eq!(first_words.collect::<Vec<_>>(), order);
    let swings = rows(sorted.section("Appendix"));
    assert_eq!(swings[..6].iter().map(|row| row[0]).collect::<Vec<_>>(), order);
}

#[test]
fn a_large_body_is_listed_once_with_its_veto_up_front() {
    let members: String = (1..=60).map(|i| format!("member {i},{i}\n")).collect();
    let large = report("--quota '>50%' --quota 85%", &format!("name,votes\n{members}Giant,400\n"));
    assert!(large.section("Finding").contains("The present plan at 85% gives Giant a veto"));
    assert_eq!(large.page.matches(">member 20</td>").count(), 1);
    let listed = rows(large.section("Every member"));
    assert_eq!([listed[0][0], listed[1][0], listed[60][0]], ["Giant", "member 60", "member 1"]);
}

#[test]
fn a_chair_that_a_plan_leaves_with_a_veto_is_warned_of() {
    let flags = "--quota 3/4 --headcount-column aldermen --fairest-weights --total-votes 200";
    let chosen = report(&format!("{flags} --set President=60 --allow-veto"), WARDS);
    chosen.run.assert_warns("plan-gives-veto, President");
    let finding = chosen.section("Finding");
    assert!(finding.contains("the present one with 60 votes for President, in place of 190"));
    assert!(finding.contains("The proposed plan gives President a veto"));
}

#[test]
fn a_lower_total_and_a_quota_with_no_plan_are_said() {
    let capped = report("--quota 2/3 --fairest-weights --total-votes 100 --most-votes 10", BOARD);
    capped.run.assert_warns("total-lowered, 60, 100");

    let flags = "--quota '>50%' --quota 3/4 --headcount-column aldermen --fairest-weights";
    let outvoted = report(&format!("{flags} --total-votes 300 --allow-veto"), WARDS);
    assert!(outvoted.section("Finding").contains("found no plan to propose at &gt;50%."));
}
