//! The ledgers that groups keep: read rightly, or refused with a remedy that works.

use rust_xlsxwriter::{Format, Workbook};

use crate::support::{Run, reckon};

fn settle(flags: &str, ledger: impl AsRef<[u8]>) -> Run {
    reckon(&format!("split --settle --format json {flags}"), ledger)
}

/// What each is owed, as "Ida=30.00 Max=-30.00".
#[track_caller]
fn balances(run: Run) -> String {
    let reply: serde_json::Value = serde_json::from_str(&run.answer()).unwrap();
    let payouts = reply["payouts"].as_array().unwrap().iter();
    let pair = |payout: &serde_json::Value| {
        format!("{}={}", payout["name"].as_str().unwrap(), payout["amount"].as_str().unwrap())
    };
    payouts.map(pair).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_settles(flags: &str, ledger: &str, want: &str) {
    let run = settle(flags, ledger);
    assert!(!run.err.contains("warning"), "{ledger}: {run:?}");
    assert_eq!(balances(run), want, "{ledger}");
}

#[test]
fn a_cell_lists_the_sharers_in_any_usual_way() {
    for (cell, want) in [
        ("", "Ida=45 Max=-45"),
        ("everyone", "Ida=45 Max=-45"),
        ("both", "Ida=45 Max=-45"),
        ("Ida und Max", "Ida=45 Max=-45"),
        ("Max", "Ida=90 Max=-90"),
        ("Ida; Max; Tom", "Ida=60 Max=-30 Tom=-30"),
        ("\"Ida, Max, Tom\"", "Ida=60 Max=-30 Tom=-30"),
        ("Ida & Max", "Ida=45 Max=-45"),
        ("Ida:2;Max:1", "Ida=30 Max=-30"),
        ("\"Ida: 80%, Max: 20%\"", "Ida=18 Max=-18"),
        ("\"Ida:22,50;Max:67,50\"", "Ida=68 Max=-68"),
    ] {
        let ledger = format!("item,paid by,amount,for\nRoom,Ida,90,{cell}\nMap,Max,0,Max\n");
        assert_settles("", &ledger, want);
    }
    let surnames = "payer;amount;for\n\"Doe, Jo\";90;\"Roe, Al\"\n\"Roe, Al\";0;\n";
    assert_settles("", surnames, "Doe, Jo=90 Roe, Al=-90");
    let json = r#"[{"payer": "Ida", "amount": 90, "for": ["Max", "Tom"]},
        {"payer": "Max", "amount": 0, "for": ["Max"]}]"#;
    assert_settles("", json, "Ida=90 Max=-45 Tom=-45");
}

#[test]
fn a_cell_that_would_invent_a_person_is_refused() {
    for (cell, cause) in [
        ("Ida;Max;Ida", "given twice"),
        ("Ida:2;Max", "a part for each name"),
        ("Ida (2);Max", "write a part as in"),
        ("Ida x2;Max", "write a part as in"),
        ("Ida=60;Max=30", "write a part as in"),
        ("Ida Max", "is not one name"),
        ("Max only", "is not one name"),
        ("all but Max", "is not one name"),
        ("\"Doe, Jo\"", "may be one name or several"),
        ("Ida:0;Max:0", "all zero"),
        ("Ida:50%;Max:2", "percentages"),
    ] {
        let ledger = format!("item,paid by,amount,for\nRoom,Ida,90,{cell}\nMap,Max,0,Max\n");
        let run = settle("", ledger);
        run.assert_fails(2, cause);
        run.assert_fails(2, "line 2");
    }
    settle("", "payer,amount\nIda,5\nMax,7\nIda & Max,9\n").assert_fails(2, "is a list");
}

#[test]
fn parts_may_have_a_column_of_their_own() {
    let ledger =
        "Who paid,Amount,For whom,Split\nIlse,100,Ilse;Jori,20;80\nJori,30,Ilse;Jori,10;20\n";
    for flags in ["", "--for-column 3 --parts-column Split"] {
        assert_settles(flags, ledger, "Ilse=70 Jori=-70");
    }
    assert_settles("--skip-column Split", ledger, "Ilse=35 Jori=-35");
    settle("--parts-column Split", ledger.replace("10;20", "30")).assert_fails(2, "1 part, for 2");
    assert!(settle("", ledger.replace("10;20", "10;25")).err.contains("line 3: the parts add up"));

    let with_commas = ledger.replace("20;80", "\"20,80\"").replace("10;20", "\"10,20\"");
    settle("", &with_commas).assert_fails(2, "give --parts-column Split");
    assert_settles("--parts-column Split", &with_commas, "Ilse=70 Jori=-70");
}

#[test]
fn each_person_may_have_a_column() {
    let want = "Ida=120 Max=-30 Tom=-90";
    for ledger in [
        "item,paid by,amount,Ida,Max,Tom,Total\nCabin,Ida,180,1,1,1,3\nFuel,Max,60,,1,1,2\n",
        "item,paid by,cost,Tom,ida,Max\nCabin,Ida,180,x,x,x\nFuel,Max,60,x,,x\n",
        "payer,amount,Owed by Ida,Owed by Max,Owed by Tom\nIda,180,-60,-60,-60\nMax,60,0,-30,-30\n",
        "payer,amount,Paid by Ida,Paid by Max,To Ida,To Max,To Tom\n\
        Ida,180,180,0,60,60,60\nMax,60,0,60,0,30,30\n",
    ] {
        assert_settles("", ledger, want);
    }
    for (ledger, cause) in [
        ("payer,amount,Ida,Max\nIda,40,20,-20\nMax,10,-5,5\n", "both signs"),
        ("payer,amount,Paid by Ida,Paid by Max\nIda,40,30,10\nMax,10,0,10\n", "do not agree"),
        ("item,amount,Ida,Max\nCabin,40,30,10\nFuel,10,0,10\n", "with its payer"),
        ("payer,amount,Ida,Max\nIda Roe,40,x,x\nMax Doe,10,,x\n", "the same way in both"),
        ("payer,amount,Ida,Max\nIda Roe,40,x,x\nMax,10,,x\n", "the same way in both"),
        ("payer,amount,Max,Tom\nIda,40,x,x\nIda,10,,x\n", "give each payer a column"),
        ("payer,amount,split\nIda,40,60/40\nMax,10,50/50\n", "several numbers"),
        ("payer,amount,to\nIda,40,Inn\nMax,10,Shop\nMax,5,Ida\n", "the group's names"),
        ("payer,amount,for,Ida,Max\nIda,40,Max,1,1\nMax,10,,1,1\n", "do not agree"),
    ] {
        settle("", ledger).assert_fails(2, cause);
    }
}

#[test]
fn a_column_with_the_groups_names_is_used_or_stops_the_job() {
    let ledger = "title,amount,who,mit\nRouter,120,cleo,\"dov,eli\"\nRice,60,dov,\"cleo,eli\"\n";
    settle("", ledger).assert_fails(2, "give --for-column mit");
    assert_settles("--for-column mit", ledger, "cleo=90 dov=0 eli=-90");
    assert_settles("--skip-column mit", ledger, "cleo=30 dov=-30");
    assert_settles("", &ledger.replace("mit", "owers"), "cleo=90 dov=0 eli=-90");
    settle("", ledger.replace("mit", "not for")).assert_fails(2, "who did not share");
    assert_settles("", "payer,amount,split with\nAl,90,Bo\nBo,20,Al\n", "Al=35 Bo=-35");
    assert_settles("", "payer,amount,Al,Bo,Beleg\nAl,90,x,x,ja\nBo,20,x,x,nein\n", "Al=35 Bo=-35");

    let run = settle("", "item,payer,amount,added by\nRice,cleo,60,dov\nSoap,dov,20,dov\n");
    assert!(run.err.contains("the payers are in column \"payer\""), "{run:?}");
    assert_eq!(balances(run), "cleo=20 dov=-20");

    let weighted = "payer_name,amount,payer_weight\nRuna,90,2\nTeo,0,1\n";
    assert!(settle("", weighted).err.contains("give --portion-column payer_weight"));
    assert_settles("--portion-column payer_weight", weighted, "Runa=30 Teo=-30");
}

#[test]
fn a_row_that_is_marked_as_no_expense_gets_a_remedy_that_works() {
    for (title, usual, marked, remedy, want) in [
        ("Type", "expense", "income", "--negate Type=income", "Sanne=20 Tariq=-20"),
        ("Type", "expense", "transfer", "--where 'Type!=transfer'", "Sanne=40 Tariq=-40"),
        ("Shared?", "yes", "no", "--where 'Shared?!=no'", "Sanne=40 Tariq=-40"),
        ("Settled", "no", "yes", "--where 'Settled!=yes'", "Sanne=40 Tariq=-40"),
        ("deleted", "0", "1", "--where 'deleted!=1'", "Sanne=40 Tariq=-40"),
        ("deleted_at", "", "2031-05-01", "--where deleted_at=", "Sanne=40 Tariq=-40"),
    ] {
        let ledger = format!(
            "payer,amount,{title}\nSanne,100,{usual}\nTariq,20,{usual}\nSanne,40,{marked}\n"
        );
        let run = settle("", &ledger);
        assert!(run.err.contains("warning: standard input, line 4"), "{run:?}");
        assert!(run.err.contains(remedy), "{run:?}");
        assert_settles(remedy, &ledger, want);
    }
    assert_settles("", "payer,amount,type\nAl,10,cash\nBo,30,transfer\n", "Al=-10 Bo=10");
    assert_settles("", "payer,amount,for,type\nAl,10,,expense\nBo,5,Al,transfer\n", "Al=0 Bo=0");

    let from_a_bank = "payer,amount\nAl,-10\nBo,-30\n";
    assert!(settle("", from_a_bank).err.contains("--negate 'amount!='"));
    assert_settles("--negate 'amount!='", from_a_bank, "Al=-10 Bo=10");
}

#[test]
fn spliits_json_is_read_as_it_is() {
    let export = r#"{"name": "Trip", "currencyCode": "EUR", "expenses": [
        {"amount": 5000, "paidById": "n", "splitMode": "EVENLY",
         "paidFor": [{"participantId": "m", "shares": 100}, {"participantId": "o", "shares": 700}]},
        {"amount": 3000, "paidById": "m", "splitMode": "BY_SHARES",
         "paidFor": [{"participantId": "n", "shares": 200}, {"participantId": "m", "shares": 100}]}],
        "participants": [{"id": "n", "name": "Nell"}, {"id": "m", "name": "Milo"},
         {"id": "o", "name": "Orla"}]}"#;
    assert_settles("", export, "Nell=30.00 Milo=-5.00 Orla=-25.00");
    assert_settles("", &export.replace("EUR", "JPY"), "Nell=3000 Milo=-500 Orla=-2500");
    settle("", export.replace("\"id\": \"o\"", "\"id\": \"p\"")).assert_fails(2, "in expense 1");
    settle("--where title=Inn", export).assert_fails(2, "is read whole");
}

#[test]
fn a_splitwise_expense_with_no_cost_is_not_the_total() {
    let export = "Date,Description,Category,Cost,Currency,Ana,Luis\n\n\
        2031-01-01,Supper,General,40.00,EUR,20.00,-20.00\n\
        2031-01-02,Inn,General,,EUR,9.50,-9.50\n";
    let total = "\n2031-01-03,Total balance, , ,EUR,29.50,-29.50\n";
    for ledger in [export.to_owned(), format!("{export}{total}")] {
        for flags in ["", "--where Currency=EUR"] {
            assert_settles(flags, &ledger, "Ana=29.50 Luis=-29.50");
        }
    }
}

#[test]
fn no_currency_has_tenths_alone() {
    assert_settles("", "payer,amount\nYves,6\nZora,22.5\n", "Yves=-8.25 Zora=8.25");
    assert_settles("", "payer,amount\nYves,6\nZora,22\n", "Yves=-8 Zora=8");
    assert_settles("--decimals 1", "payer,amount\nYves,6\nZora,22.4\n", "Yves=-8.2 Zora=8.2");
    assert_settles(
        "",
        r#"[{"payer": "A", "amount": 6.0}, {"payer": "B", "amount": 8.0}]"#,
        "A=-1 B=1",
    );

    for (format, want) in [("0", "A=3 B=-3"), ("#,##0.00 €", "A=3.50 B=-3.50")] {
        let mut book = Workbook::new();
        let sheet = book.add_worksheet();
        sheet.write_column(0, 0, ["Name", "A", "B"]).unwrap().write(0, 1, "Paid").unwrap();
        for (row, amount) in [(1, 9), (2, 2)] {
            sheet.write_with_format(row, 1, amount, &Format::new().set_num_format(format)).unwrap();
        }
        assert_eq!(balances(settle("", book.save_to_buffer().unwrap())), want);
    }
}

#[test]
fn one_name_in_two_encodings_is_one_person() {
    let ledger = "payer,amount,for\nZo\u{eb},10,\nZoe\u{308},4,Al;Zoe\u{308}\nAl,2,\n";
    assert_settles("", ledger, "Zo\u{eb}=6 Al=-6");
}
