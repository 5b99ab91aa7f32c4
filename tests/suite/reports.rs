//! What the client says of each plan, in the terminal and in the report.

use crate::support::{Run, client_command};

/// At three quarters, the fairest plan of 40 votes gives Ashford a veto.
const BOARD: &str = "town,population,votes,offered\n\
    Fenner,1200,1,3\nAshford,9000,30,13\nCrane,4100,4,8\nBell,5200,5,9\nDun,2500,2,5\nElm,1500,0,3\n";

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
fn a_proposed_veto_is_warned_of_and_stands_beside_the_plan_that_its_remedy_gives() {
    let plain = report(&format!("{SEARCH} --format csv"), BOARD);
    plain.run.assert_warns("plan-gives-veto, Ashford, --no-veto");
    assert!(plain.section("Finding").contains("The proposed plan gives Ashford a veto"));

    let remedied = report(&format!("{SEARCH} --no-veto --format csv"), BOARD);
    remedied.run.assert_quiet();
    let schedule = rows(plain.section("The schedule to adopt"));
    let column = |place: usize| schedule[..6].iter().map(|row| row[place]).collect::<Vec<_>>();
    assert_eq!(column(1), proposed_weights(&plain.run.out));
    assert_eq!(column(2), proposed_weights(&remedied.run.out));
    assert_eq!(schedule[6..], [["Total votes", "40", "40"], ["Votes needed", "30", "30"]]);
}

#[test]
fn a_fairest_quota_that_gives_a_veto_has_a_way_out_too() {
    let flags = "--weights 4,3,2,1 --populations 1,1,1,1 --quota 6 --fairest-quota";
    let first = report(flags, "");
    first.run.assert_warns("plan-gives-veto, --highest-quota 6");
    assert!(first.said().contains("The no-veto plan needs 6 of 10 votes"));
    report(&format!("{flags} --highest-quota 6"), "").run.assert_quiet();
}

#[test]
fn no_way_out_is_offered_where_there_is_none() {
    let unanimity = report("--quota 100% --fairest-weights", BOARD);
    unanimity.run.assert_warns("plan-gives-veto");
    assert!(!unanimity.run.suggests("--no-veto"));
    for text in [&unanimity.said(), unanimity.section("Finding")] {
        assert!(text.contains("Every plan within the same limits gives a veto."), "{text}");
    }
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
        "The no-veto plan has no veto and no dummy.",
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
    for (total, code, remedy) in
        [(300, "no-plan-found", "--set President=44"), (500, "votes-kept", "--set President=73")]
    {
        let search = format!("--fairest-weights --total-votes {total}");
        run(&search).assert_warns(&format!("{code}, President, {remedy}"));
        let remedied = run(&format!("{search} {remedy}"));
        remedied.assert_quiet();
        assert!(remedied.out.contains("The proposed plan"), "{remedied:?}");
    }
}

#[test]
fn a_report_takes_its_titles_from_the_file_and_its_order_from_sort() {
    let flags = "--quota 2/3 --note 'By <the clerk>' --note 'Census of 2030'";
    let as_given = report(flags, BOARD);
    assert!(as_given.page.contains("<p>By &lt;the clerk&gt;</p><p>Census of 2030</p></header>"));
    assert!(as_given.page.contains(">Town</th>") && !as_given.page.contains(">Voter</th>"));

    // Ashford has 30 of 42 votes, and 9,000 of 23,500 people.
    let tables = rows(as_given.section("At a quota of 2/3"));
    assert!(tables.contains(&vec!["Ashford", "9,000", "30", "+86.51%"]), "{tables:?}");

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
    let chosen = report(&format!("{flags} --set President=60"), WARDS);
    chosen.run.assert_warns("votes-kept, President, 30.00%, veto");
    let finding = chosen.section("Finding");
    assert!(finding.contains("the present one with 60 votes for President, in place of 190"));
    assert!(finding.contains("The proposed plan gives President a veto"));
}

#[test]
fn a_lower_total_and_a_quota_with_no_plan_are_said() {
    let capped = report("--quota 2/3 --fairest-weights --total-votes 100 --most-votes 10", BOARD);
    capped.run.assert_warns("total-lowered, 60, 100");

    let flags = "--quota '>50%' --quota 3/4 --headcount-column aldermen --fairest-weights";
    let outvoted = report(&format!("{flags} --total-votes 300"), WARDS);
    assert!(outvoted.section("Finding").contains("found no plan to propose at &gt;50%."));
}
