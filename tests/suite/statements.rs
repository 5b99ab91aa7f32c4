//! A fund: its caps, its kept columns and its questions. And the statements of both jobs about money.

use crate::support::{Run, client_command, reckon};

const CLAIMS: &str =
    "id,claimant,loss\nC-1,J Smith,9000.00\nC-2,J Smith,4200.00\nC-3,<b>Corvi</b>,150.00\n";
const FUND: &str =
    "claimant,loss,limit\nAldous,9000.00,2500.00\nBrandt,4200.00,\nCorvi,1500.00,\nDacey,12.00,\n";
const PRO_RATA: &str = "split --payment 100 --basis contribution";

fn column(run: &Run, key: &str) -> Vec<String> {
    assert_eq!(run.status, 0, "{run:?}");
    let mut reader = csv::Reader::from_reader(run.out.as_bytes());
    let place = reader.headers().unwrap().iter().position(|title| title == key).unwrap();
    reader.records().map(|record| record.unwrap()[place].to_owned()).collect()
}

fn as_csv(arguments: &str, table: &str) -> Run {
    reckon(&format!("{arguments} --format csv"), table)
}

#[track_caller]
fn quietly(arguments: &str, table: &str) -> Run {
    let run = as_csv(arguments, table);
    run.assert_quiet();
    run
}

/// The statement's text, with each tag as a space.
fn statement(arguments: &str, table: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let arguments = format!("{arguments} --report s.html");
    Run::of(client_command(&arguments).current_dir(&folder), table).answer();
    let page = std::fs::read_to_string(folder.path().join("s.html")).unwrap();
    let (_, body) = page.split_once("<body>").unwrap();
    let texts = body.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase}: {text}");
    }
}

#[test]
fn the_lower_of_two_caps_holds() {
    let table = "name,amount,most\nA,1,9\nB,1,100\nC,1,\n";
    let run = quietly(&format!("{PRO_RATA} --cap 1e1 --cap-column most"), table);
    assert_eq!(column(&run, "amount"), ["9", "10", "10"]);

    // A double cannot tell these apart.
    let table = "name,amount,most\nA,1,9007199254740992\nB,1,9007199254740994\n";
    let flags = "--payment 1e20 --basis contribution --cap 9007199254740993 --cap-column most";
    let run = quietly(&format!("split {flags}"), table);
    assert_eq!(column(&run, "amount"), ["9007199254740992", "9007199254740993"]);

    let negative = "name,amount,most\nA,1,-9\n";
    reckon(&format!("{PRO_RATA} --cap 5 --cap-column most"), negative)
        .assert_fails(2, "invalid-value, line 2");
}

#[test]
fn a_kept_column_is_neither_the_names_nor_the_amounts() {
    let table = "ref,account,owner,sum lost\nK1,0071,Lee,30\nK2,0072,Lee,10\n";
    let run = quietly(&format!("{PRO_RATA} --keep ref --keep account"), table);
    assert!(run.out.starts_with("name,contribution,amount,share,ref,account\n"), "{run:?}");
    assert_eq!(column(&run, "name"), ["Lee", "Lee"]);
    assert_eq!(column(&run, "amount"), ["75", "25"]);
    assert_eq!(column(&run, "account"), ["0071", "0072"]);
}

#[test]
fn namesakes_whom_nothing_kept_tells_apart_are_a_question() {
    let table = "id,name,amount\nK1,Lee,30\nK2,Kim,10\nK1,Lee,30\n";
    let arguments = format!("{PRO_RATA} --keep id");
    as_csv(&arguments, table).assert_fails(2, "repeated-name, line 4, Lee");
    let run = quietly(&format!("{arguments} --skip-lines 4"), table);
    assert_eq!(column(&run, "amount"), ["75", "25"]);
    let run = quietly(&format!("{arguments} --sum-by name"), table);
    assert_eq!(column(&run, "id"), ["K1", "K2"]);
}

#[test]
fn flags_that_would_do_nothing_are_refused() {
    reckon("split --settle --keep id", CLAIMS).assert_fails(2, "missing-option, --keep, --payment");
    reckon("split --contributions 1 --payment 1 --keep id", "")
        .assert_fails(2, "option-conflict, --keep");
    reckon("split --payment 1 --title T", CLAIMS)
        .assert_fails(2, "missing-option, --report, --title");
    reckon("split --payment 1 --keep nope", CLAIMS).assert_fails(2, "unknown-column, --keep, nope");
}

#[test]
fn the_basis_is_asked_for_where_the_two_rules_pay_differently() {
    let table = "name,amount\nA,80\nB,20\n";
    for flags in ["", "--cap 90", "--minimum 1"] {
        let arguments = format!("split --payment 100 {flags}");
        as_csv(&arguments, table)
            .assert_fails(2, "which-basis, --basis contribution, --basis surplus");
        let run = quietly(&format!("{arguments} --basis contribution"), table);
        assert_eq!(column(&run, "amount"), ["80", "20"]);
        let run = quietly(&format!("{arguments} --basis surplus"), table);
        assert_eq!(column(&run, "amount")[1], "0");
    }
    quietly("split --payment 100", "name,loss\nA,50\nB,50\nC,0\n");
    quietly("split --payment 100 --payer-portion 1", table);
}

#[test]
fn another_column_that_could_hold_the_claims_is_named() {
    let table = "Creditor,Allowed claim,Already paid\nA,300,10\nB,100,40\n";
    let remedy = "--contribution-column 'Allowed claim'";
    let run = as_csv(PRO_RATA, table);
    assert!(
        run.suggests(remedy) && run.suggests("--contribution-column 'Already paid'"),
        "{run:?}"
    );
    assert!(as_csv(&format!("{PRO_RATA} --cap-column 2"), table).suggests(remedy));
    for flags in [remedy, "--keep 'Already paid'"] {
        assert_eq!(column(&quietly(&format!("{PRO_RATA} {flags}"), table), "amount"), ["75", "25"]);
    }
    let run = quietly(&format!("{PRO_RATA} --contribution-column 'Already paid'"), table);
    assert_eq!(column(&run, "amount"), ["20", "80"]);

    let beside = |other: &str| format!("Name,{other},Amount\nA,17,300\nB,18,100\n");
    for other in ["Claim number", "Claim ID", "Claim #"] {
        quietly(PRO_RATA, &beside(other));
    }
    for other in ["Loss limit", "Age", "# of shares"] {
        as_csv(PRO_RATA, &beside(other)).assert_fails(2, "unused-column");
        quietly(&format!("{PRO_RATA} --contribution-column Amount"), &beside(other));
    }
}

#[test]
fn a_statement_gives_the_rule_the_rate_and_totals_that_reconcile() {
    let flags = "--basis contribution --cap-column limit --minimum 10 --title Flood --note Draft";
    assert_says(
        &statement(&format!("split --payment 6000.00 {flags}"), FUND),
        &[
            "Flood Draft",
            "6,000.00 is divided among 4 people, in proportion to their claims, which come to 14,712.00",
            "about 0.6140350877 for each unit of claim: the 3,500.00 that the caps leave, divided by claims of 5,700.00",
            "1 person is capped",
            "1 person is dropped",
            "Total 4 14,712.00 5,999.99 Left over 0.01 Payment 6,000.00",
            "Aldous 9,000.00 2,500.00 2,500.00 capped",
            "reckon split --payment 6000.00",
        ],
    );
}

#[test]
fn a_rate_is_called_exact_only_where_it_is() {
    for (flags, rate) in [
        ("--payment 5 --basis contribution", "rate is 0.25 for"),
        ("--payment -5 --basis contribution", "rate is -0.25 for"),
        ("--payment 1e-20 --basis contribution", "rate is 0.0000000000000000000005 for"),
        // The surpluses are 1/3 and 19/3.
        ("--payment 100", "rate is 15 for each unit of surplus"),
        // They are 3 and 9.
        ("--payment 100 --payer-portion 3", "rate is about 8.333333333"),
        ("--payment 100 --basis contribution --cap 1", "No common rate applies"),
    ] {
        assert_says(&statement(&format!("split --contributions 7,13 {flags}"), ""), &[rate]);
    }
}

#[test]
fn a_statement_has_kept_columns_and_neither_advice_nor_markup_from_its_input() {
    let text = statement("split --payment 10000.00 --basis surplus --keep id", CLAIMS);
    assert_says(&text, &["J Smith C-2 4,200.00", "&lt;b&gt;Corvi&lt;/b&gt; C-3"]);
    let (before_the_command, _) = text.split_once("reckon split").unwrap();
    assert!(!before_the_command.contains("--"), "{text}");
}

#[test]
fn a_statement_lists_expenses_repayments_and_rows_left_out() {
    let table = "item,payer,amount,for,status\nHotel,Ida,300,,ok\nMax to Ida,Max,100,Ida,ok\n\
        Airport transfer,Tom,30,Max,ok\nWine,Tom,7.5,Ida:2;Max:1,ok\nBar,Tom,45,,deleted\n";
    assert_says(
        &statement("split --where status=ok", table),
        &[
            "3 people spent 337.50",
            "Ida Hotel Everyone 300.00",
            "Tom Airport transfer Max 30.00",
            "Tom Wine Ida, Max (2 : 1) 7.50",
            "Repayments already made Paid by What To Amount Max Max to Ida Ida 100.00",
            "Rows that were left out Line Row Reason 6 Bar",
        ],
    );
}

#[test]
fn a_reimbursement_to_two_people_is_not_charged_to_the_first() {
    let export = r#"{
        "participants": [{"id": "i", "name": "Ida"}, {"id": "m", "name": "Max"}, {"id": "t", "name": "Tom"}],
        "expenses": [{"amount": 5000, "paidById": "t", "splitMode": "EVENLY", "isReimbursement": true,
            "paidFor": [{"participantId": "i"}, {"participantId": "m"}]}]
    }"#;
    assert_says(&statement("split", export), &["Ida 0.00 25.00 -25.00 Max 0.00 25.00 -25.00"]);
}

#[test]
fn a_group_gets_its_transfers_and_what_each_paid_and_used() {
    let text = statement("split --settle", "name,paid\nIda,3000.00\nMax,600.00\nTom,0.00\n");
    assert_says(
        &text,
        &[
            "3 people spent 3,600.00",
            "2 transfers, the fewest possible",
            "Max Ida 600.00 Tom Ida 1,200.00 Total 1,800.00",
            "Ida 3,000.00 1,200.00 1,800.00",
            "Total 3,600.00 3,600.00 0.00",
        ],
    );
    let text = statement("split --settle --balance-column owed", "name,owed\nIda,5\nMax,-5\n");
    assert_says(&text, &["Name Is owed Ida 5.00 Max -5.00 Total 0.00", "taken from the input"]);
}
