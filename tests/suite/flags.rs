//! Flags used together: each has its effect, or is refused or warned of.

use fastrand::Rng;

use crate::messages::Level;
use crate::support::{Run, Server, client_command, reckon};

/// A flag may rightly change nothing for one table, as a minimum does that everyone reaches. So
/// there are two for each subcommand.
const TOWNS: [&str; 2] = [
    "town,votes,people,offer,n,region\n\
     A,9,910,8,1,NA\nB,7,640,6,2,NA\nC,4,455,5,1,EU\nD,3,260,3,1,EU\nE,1,130,2,3,\n",
    "town,votes,people,offer,n,region\n\
     A,20,800,1,1,NA\nB,9,700,4,2,NA\nC,7,300,6,1,EU\nD,2,200,3,1,EU\nE,3,150,9,2,\nF,1,90,7,1,\n",
];

const POWER_FLAGS: &[&str] = &[
    "--quota '>50%'",
    "--and members:4",
    "--or offer:13",
    "--population-column people",
    "--headcount-column n",
    "--compare-column offer",
    "--square-root",
    "--fairest-quota",
    "--fairest-weights --total-votes 12",
    "--shapley-shubik",
    "--index holler",
    "--with A",
    "--never A,B",
    "--bloc B,C",
    "--bloc-column region",
    "--set A=+6",
    "--set Z=2",
    "--spread B=2",
    "--where town!=D",
];

const SCORES: [&str; 2] = [
    "name,class,score,bonus\nA,x,10,1\nB,y,20,9\nC,x,20,4\nD,y,45,7\nE,x,70,2\n",
    "name,class,score,bonus\nA,x,3,61\nB,x,18,20\nC,x,33,48\nD,x,50,7\nE,x,9,92\n",
];

const RANK_FLAGS: &[&str] = &[
    "--queries 20,50",
    "--quantiles 30%",
    "--quantile-method higher",
    "--by class",
    "--each",
    "--column bonus",
    "--percentile mean",
    "--where name!=E",
    "--skip-lines 2",
];

const CLAIMS: [&str; 2] = [
    "name,amount,ate,most\nA,900,1,300\nB,800,2,\nC,750,1,\nD,520,1,\nE,50,1,\n",
    "name,amount,ate,most\nA,990,1,100\nB,900,1,\nC,880,2,\nD,800,1,\nE,710,1,\nF,640,1,\nG,9,4,\n",
];

const SETTLING_FLAGS: &[&str] = &[
    "--portion-column ate",
    "--decimals 3",
    "--people A,B,C,D,E,F,G,H",
    "--cap 250",
    "--where name!=C",
];

const PAYMENT_FLAGS: &[&str] = &[
    "--portion-column ate",
    "--payer-portion 2",
    "--decimals 3",
    "--cap 250",
    "--cap-column most",
    "--minimum 100",
    "--where name!=C",
];

/// Draws some flags, and then runs the command with them all, and with each left out.
fn check_mixes(command: &str, flags: &[&str], tables: [&str; 2], mixes: usize) {
    let server = Server::start("--max-work 300ms");
    let mut random = Rng::with_seed(flags.len() as u64);
    let mut answered = 0;
    for _ in 0..mixes {
        let count = random.usize(1..=4);
        let mix = random.choose_multiple(flags.iter().copied(), count);
        let format = random.choice(["table", "csv"]).unwrap();
        let run = |flags: &[&str], table: &str| {
            let flags = flags.join(" ");
            reckon(
                &format!("{command} {flags} --format {format} --server {}", server.address),
                table,
            )
        };

        let whole = run(&mix, tables[0]);
        assert!(matches!(whole.status, 0 | 2), "{mix:?}: {whole:?}");
        if whole.status == 2 {
            assert!(whole.out.is_empty() && whole.has(Level::Error), "{mix:?}: {whole:?}");
            continue;
        }
        answered += 1;
        check_figures(&whole.out);
        for (place, flag) in mix.iter().enumerate() {
            let others = [&mix[..place], &mix[place + 1..]].concat();
            let name = flag.split(' ').next().unwrap();
            let is_warned_of = whole
                .messages()
                .iter()
                .any(|message| message.level == Level::Warning && message.has(name));
            let has_effect =
                run(&others, tables[0]) != whole || run(&others, tables[1]) != run(&mix, tables[1]);
            assert!(has_effect || is_warned_of, "{flag} is ignored in {mix:?} as {format}");
        }
    }
    assert!(answered > mixes / 5, "only {answered} of {mixes} mixes were answered");
}

/// In a table's rows a percentage with no sign is a share, and so at most 100.
fn check_figures(out: &str) {
    assert!(!out.contains("NaN") && !out.contains("inf%"), "{out}");
    for row in out.lines().filter(|line| !line.ends_with('.')) {
        let shares = row.split(' ').filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        for share in shares.filter_map(|word| word.strip_suffix('%')?.parse::<f64>().ok()) {
            assert!(share <= 100.0, "{row}");
        }
    }
}

#[test]
fn random_mixes_of_power_flags() {
    check_mixes("power --quota 2/3 --weight-column votes", POWER_FLAGS, TOWNS, 150);
}

#[test]
fn random_mixes_of_rank_flags() {
    check_mixes("rank", RANK_FLAGS, SCORES, 60);
}

#[test]
fn random_mixes_of_payment_flags() {
    for basis in ["contribution", "surplus"] {
        let command = format!("split --payment 1000 --contribution-column amount --basis {basis}");
        check_mixes(&command, PAYMENT_FLAGS, CLAIMS, 40);
    }
}

#[test]
fn random_mixes_of_settling_flags() {
    check_mixes("split --skip-column ate --skip-column most", SETTLING_FLAGS, CLAIMS, 30);
}

#[test]
fn lists_of_other_lengths_are_refused_before_anything_uses_them() {
    for flags in ["--set C=5", "--bloc A,C", "--spread C=1", "--never A,C", "--with C", ""] {
        let run = reckon(&format!("power --quota 2 --weights 1,2 --names A,B,C {flags}"), "");
        run.assert_fails(2, "invalid-option, --names");
    }
    for list in ["--headcounts", "--populations"] {
        reckon(&format!("power --quota 2 --weights 1,2 {list} 2 --set D=1"), "")
            .assert_fails(2, &format!("invalid-option, {list}"));
    }
    reckon("split --contributions 1,2 --names A --payment 1", "")
        .assert_fails(2, "invalid-option, --names");
}

#[test]
fn the_row_for_the_rest_counts_each_member_once_and_adds_no_chances() {
    let rows: String = (0..300).map(|i| format!("t{i},1,3,\n")).collect();
    let table = format!("town,votes,n,side\n{rows}");
    let rest = |flags: &str| {
        let out = reckon(&format!("power --quota '>50%' {flags}"), &table).answer();
        let line = out.lines().find(|line| line.starts_with("the other 280")).unwrap();
        line.split_whitespace().skip(3).map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(rest("--headcount-column n"), ["93.33%"; 3]);
    assert_eq!(rest("--bloc-column side"), ["93.33%"; 2]);
}

#[test]
fn there_is_no_share_of_no_votes() {
    let out = reckon("power --weights 0,0 --quota 1 --set 1=1", "").answer();
    assert!(out.contains("The present plan needs 1 of 0 votes;"), "{out}");
    check_figures(&out);
}

fn column(csv: &str, key: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let place = reader.headers().unwrap().iter().position(|title| title == key).unwrap();
    reader.records().map(|record| record.unwrap()[place].to_owned()).collect()
}

#[test]
fn a_sign_makes_a_setting_a_change() {
    let run = |flags: &str| {
        reckon(
            &format!("power --weights 26,26,22 --names A,B,C --quota '>50%' --format csv {flags}"),
            "",
        )
    };
    let csv = run("--set A=+1 --set B=-0.5 --set C=3").answer();
    assert_eq!(column(&csv, "weight"), ["27", "25.5", "3"]);
    assert_eq!(column(&csv, "earlier_weight"), ["26", "26", "22"]);
    run("--set C=-23").assert_fails(2, "invalid-option, --set");
    run("--set D=+1").assert_fails(2, "unknown-voter, --set");
    run("--set A=1 --set a=2").assert_warns("voters-changed, --set");
}

#[test]
fn a_spread_row_shares_its_population_and_cannot_be_set() {
    let run = |flags: &str| {
        let register = "--weights 30,20,52 --names A,B,Float --quota '>50%' --spread Float=5";
        reckon(&format!("power {register} --format csv {flags}"), "")
    };
    let populations =
        |given| column(&run(&format!("--populations {given}")).answer(), "population");
    assert_eq!(populations("300,200,520"), ["300", "200", "500", "20"]);
    assert_eq!(populations("300,200,1000"), ["300", "200", "961.5385", "38.4615"]);
    assert_eq!(populations("300,200,"), ["300", "200", "", ""]);
    run("--set Float=40").assert_fails(2, "invalid-option, --set");
    assert_eq!(column(&run("--set A=+1").answer(), "headcount"), ["1", "1", "10", "1"]);
}

#[test]
fn a_list_of_members_reads_back_whatever_their_names() {
    let table = "party,seats\n\"Left; Green\",3\n\"\"\"New\"\" Way\",2\nPlain,1\n";
    let csv = reckon("power --quota 6 --coalitions --format csv", table).answer();
    let members = &column(&csv, "members")[0];
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(b';')
        .has_headers(false)
        .from_reader(members.as_bytes());
    assert_eq!(
        reader.records().next().unwrap().unwrap(),
        vec!["Left; Green", "\"New\" Way", "Plain"]
    );
}

#[test]
fn blocs_are_drawn_and_a_list_of_coalitions_says_that_it_ignores_them() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = "power --quota 2/3 --weight-column votes --bloc B,C --coalitions --chart a.svg";
    let run = Run::of(client_command(arguments).current_dir(&folder), TOWNS[0]);
    run.assert_warns("no-effect, --bloc");
    let svg = std::fs::read_to_string(folder.path().join("a.svg")).unwrap();
    assert!(svg.contains("Power of the blocs") && svg.contains("B,C"));
}

#[test]
fn a_payout_is_marked_only_where_a_bound_decided_it() {
    let bounds = |flags: &str| {
        let csv = reckon(&format!("split --basis contribution --format csv {flags}"), "").answer();
        (column(&csv, "amount"), column(&csv, "bound"))
    };
    let (amounts, notes) = bounds("--contributions 90,9,1,0 --payment 100 --minimum 5");
    assert_eq!(amounts, ["90", "9", "0", "0"]);
    assert_eq!(notes, ["", "", "below minimum", ""]);

    // Rounding brings the first up to the cap, which has held nothing back.
    let (amounts, notes) =
        bounds("--contributions 2,1 --payment 10 --cap 7 --rounding largest-remainder");
    assert_eq!(amounts, ["7", "3"]);
    assert_eq!(notes, ["", ""]);
}

#[test]
fn quantiles_that_no_message_holds_are_worked_out_here_and_said_to_be() {
    let server = Server::start("");
    let run = |batch_size: usize| {
        let flags = format!("--batch-size {batch_size} --server {}", server.address);
        reckon(&format!("rank --values 5,1,4,2 --quantiles 50% --format csv {flags}"), "")
    };
    let local = run(3);
    assert!(local.says(Level::Note, "computed-locally") && !server.log().contains("ComputeRanks"));
    let sent = run(4);
    assert_eq!(sent.err, "");
    assert_eq!([local.answer(), sent.answer()], ["quantile,value\n50%,3\n"; 2]);
}

#[test]
fn a_further_rule_on_the_votes_follows_a_change_to_them() {
    let table = "name,votes\nA,10\nB,7\nC,5\n";
    let csv = reckon("power --quota 50% --and votes:80% --set A=0 --format csv", table).answer();
    assert_eq!(column(&csv, "role"), ["dummy", "veto", "veto"]);
}

#[test]
fn an_error_names_what_the_user_gave() {
    let ledger = "name,paid,portion,for\nA,5.50,1,\nB,20,0,B\n";
    for (arguments, cause) in [
        ("split --contributions 5,20 --settle --portions 1,x", "invalid-value"),
        ("split --contributions 5,20 --settle --portions 0,0", "invalid-value"),
        ("split --settle --for-column for", "invalid-value"),
        ("split --settle --decimals 0", "invalid-option, --decimals"),
        ("split --contributions 5 --payment 9 --cap 1.5", "invalid-option, --cap, 1.5"),
        (
            "split --payment 9 --basis contribution --portion-column portion --skip-column for",
            "option-conflict, --portion-column",
        ),
        ("rank --values inf,-inf --quantiles 50%", "invalid-option, --quantiles"),
        ("power --quota 1 --weights 0,0 --audit", "invalid-value"),
        (
            "power --quota 1 --weights 1 --method estimate --index holler",
            "option-conflict, --index, --method",
        ),
        ("power --quota 1 --weights 9 --spread 1=3 --spread 1=1", "invalid-option, --spread"),
    ] {
        reckon(arguments, ledger).assert_fails(2, cause);
    }
    let namesakes = reckon("split --contributions 5,20 --settle --names A,A", "");
    namesakes.assert_warns("repeated-name, --names");
}

#[test]
fn naming_a_column_of_a_splitwise_export_is_a_question() {
    let export = "Date,Description,Category,Cost,Currency,A,B\n2031-04-02,Ferry,General,10.00,EUR,5.00,-5.00\n";
    let run = reckon("split --settle --contribution-column Cost", export);
    run.assert_fails(2, "which-column, --name-column A");
}

#[test]
fn a_flag_that_is_easy_to_mistake_points_to_the_one_that_was_meant() {
    for (arguments, error) in [
        ("power --column x", "unknown-option, --weight-column"),
        ("split --column=x", "unknown-option, --contribution-column"),
        ("rank --weight-column x", "unknown-option, use --column"),
        ("--where a=1 rank", "invalid-option, --where"),
        ("rank --percentile 99", "invalid-option, --quantiles 99%"),
        ("rank --percentile 99.9%", "invalid-option, --quantiles 99.9%"),
    ] {
        reckon(arguments, "").assert_fails(2, error);
    }
    assert!(!reckon("rank --percentile weakest", "").suggests("--quantiles"));
}
