//! Tables through the client: what is read, and what is said about it.

use crate::support::{Run, reckon};

const POWER: &str = "power --quota '>50%' --format csv";
const RANK: &str = "rank --queries 50 --format csv";
const SETTLE: &str = "split --settle --format csv";

/// Two expenses and their total, by which Pim owes Ona 15.
const SPLITWISE: &str = "Date,Description,Category,Cost,Currency,Ona,Pim
2031-04-02,Ferry,General,40,EUR,20,-20
2031-04-03,Bread,General,10,EUR,-5,5
2031-04-09,Total balance,,,EUR,15,-15
";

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

#[test]
fn a_row_or_a_column_in_doubt_is_named_with_its_flag() {
    let towns = "Ashby,5200\nBirchley,3100\nCedarton,2600\nDalewick,900\n";
    for (command, table, doubt) in [
        (POWER, format!("Place,Population\nNorvale,11800\n{towns}"), "--skip-lines 2;"),
        (
            POWER,
            "Place,Votes\nAll,16\nNorth,9\nA,5\nB,4\nSouth,7\nC,3\nD,4".into(),
            "--skip-lines 2,3,6;",
        ),
        (
            POWER,
            "Place,Votes\nA,5213\nB,4101\nNorth,9314\nC,3344\nD,1250\nE,77".into(),
            "--skip-lines 4;",
        ),
        (
            POWER,
            "Place,Votes\nLand,1000002\nA,500000\nB,300001\nC,150000\nD,50000".into(),
            "--skip-lines 2;",
        ),
        (
            POWER,
            "Town,Population,Homes\nA,52,12\nB,31,18".into(),
            "\"Homes\" was taken as the only one left",
        ),
        (
            POWER,
            "Date,Name,Votes\n2031-05-01,,900\n2031-05-02,Ona,60\n2031-05-03,Pim,40".into(),
            "--skip-lines 2;",
        ),
        (POWER, "Name,Votes\nOna,60\nPim,40\nOna,7".into(), "--sum-by Name"),
        (SETTLE, "Was,Wer,Amount\nZelt,Ona,60\nBrot,Pim,40\nBus,Ona,7".into(), "--sum-by Wer"),
        (
            RANK,
            "Type,Name,ms\nGET,/a,10\nGET,/b,31\nPUT,/c,22\n,Aggregated,21".into(),
            "--skip-lines 5;",
        ),
        (RANK, "Area,Estimate\n,2031\nA,5260\nB,3090".into(), "--skip-lines 2;"),
        (RANK, "Pupil,Score\nOut of,80\nAna,61\nBo,77\nCy,48".into(), "--skip-lines 2;"),
        (
            RANK,
            "Day,ms\n2031-05-01,20\n2031-05-02,-6\n2031-05-03,45\n2031-05-04,59".into(),
            "--skip-lines 5;",
        ),
        (
            RANK,
            "metric,value\ncalls,1\nms,310\nbytes,8800\ncalls,1\nms,40".into(),
            "--where metric=calls",
        ),
        (
            "rank --queries 1 --column 2",
            "endpoint,50,95,99\n/a,11,46,60\n/b,9,52,70".into(),
            "--header-line 1",
        ),
    ] {
        assert_warns(&reckon(command, &table), doubt);
    }
}

#[test]
fn ordinary_tables_raise_no_doubt() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut warned = 0;
    for _ in 0..100 {
        let count = random.usize(3..40);
        let top = 10u64.pow(random.u32(1..7));
        let mut votes: Vec<_> =
            (0..count).map(|_| 1 + (random.u64(..top) >> random.u32(..4))).collect();
        votes.sort_unstable_by(|a, b| b.cmp(a));
        let rows = votes.iter().enumerate().map(|(i, votes)| format!("Town {i},{votes}\n"));
        warned += usize::from(
            reckon(RANK, format!("name,score\n{}", String::from_iter(rows)))
                .err
                .contains("warning"),
        );
    }
    assert!(warned <= 2, "{warned} of 100");
}

#[test]
fn quotes_that_may_have_hidden_a_row_are_spoken_of() {
    assert!(
        reckon(POWER, "name,votes\n\"Bud,5\nAl,3\nCy\",4\nDi,8")
            .err
            .contains("line 2: a quoted cell holds")
    );
    assert!(reckon(RANK, "ms\n5\n\"\"\n7").err.contains("line 3: skipped an empty value"));
    assert_eq!(voters("--skip-lines 2", "name,votes\n\"Bud,5\nAl,3\n\"Cy\",4"), "Al=3 Cy=4");
}

#[test]
fn a_table_past_a_limit_is_refused() {
    reckon(RANK, format!("ms\n{}", "1".repeat(17 << 20)))
        .assert_fails(2, "line 2: the line is past the limit");
    reckon(RANK, format!("ms\n1{}\n", ",".repeat(20_000))).assert_fails(2, "the limit is 16384");
    assert_eq!(counted("", "7,70,".repeat(20_000)), (20_000, 40_000));
}

#[test]
fn packed_text_and_json_lines_read_as_plain_text_does() {
    use std::io::Write;
    let gzip = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).unwrap()
    };
    let json = concat!(
        r#"{"at": "2031-05-01", "name": "A\u00f1a", "tags": [1], "votes": 10000000000000000000001}"#,
        "\n\n",
        r#"{"votes": 1.500, "name": "Bo", "late": true}"#,
    );
    let top = "name,votes\nAña,10000000000000000000001\n";
    let rest = "Bo,1.500\n";
    let packed = [gzip(top), gzip(rest)].concat();
    for table in [
        json.into(),
        gzip(json),
        zstd::encode_all([top, rest].concat().as_bytes(), 0).unwrap(),
        packed.clone(),
    ] {
        assert_eq!(voters("", table), "Aña=10000000000000000000001 Bo=1.500");
    }
    reckon(POWER, &packed[..packed.len() - 9]).assert_fails(2, "standard input: ");
    reckon(RANK, "{\"ms\": 1}\n{\"other\": 2}").assert_fails(2, "line 2: column \"ms\" is empty");
}

#[test]
fn parquet_gives_typed_cells_from_a_file_and_from_a_pipe() -> parquet::errors::Result<()> {
    use parquet::data_type::{ByteArrayType, Int64Type};
    let schema = "message m { required int64 seen (TIMESTAMP(NANOS,true)); required binary name (UTF8); optional int64 n (DECIMAL(9,2)); }";
    let schema = parquet::schema::parser::parse_message_type(schema)?;
    let mut bytes = Vec::new();
    let mut writer = parquet::file::writer::SerializedFileWriter::new(
        &mut bytes,
        schema.into(),
        Default::default(),
    )?;
    let mut group = writer.next_row_group()?;
    for place in 0..3 {
        let mut column = group.next_column()?.unwrap();
        match place {
            0 => column.typed::<Int64Type>().write_batch(&[7, 8, 9], None, None)?,
            1 => column.typed::<ByteArrayType>().write_batch(
                &["A", "B", "C"].map(Into::into),
                None,
                None,
            )?,
            _ => column.typed::<Int64Type>().write_batch(&[1250, 9900], Some(&[1, 0, 1]), None)?,
        };
        column.close()?;
    }
    group.close()?;
    writer.close()?;

    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, &bytes)?;
    assert_eq!(voters(&format!("--skip-empty '{}'", file.path().display()), ""), "A=12.50 C=99.00");
    assert_eq!(counted("--skip-empty", &bytes), (1, 2));
    reckon(RANK, &bytes).assert_fails(2, "line 3: column \"n\" is empty");
    reckon(RANK, &bytes[..bytes.len() - 20]).assert_fails(2, "not a readable Parquet file");
    Ok(())
}

fn workbook(
    fill: impl FnOnce(
        &mut rust_xlsxwriter::Worksheet,
    ) -> Result<&mut rust_xlsxwriter::Worksheet, rust_xlsxwriter::XlsxError>,
) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet
        .write_row(0, 0, ["name", "score"])
        .unwrap()
        .write_column(1, 0, ["A", "B", "C"])
        .unwrap()
        .write_column(1, 1, [10, 70, 25])
        .unwrap();
    fill(sheet).unwrap();
    book.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_is_read_as_it_is_seen_or_says_how_it_is_not() {
    use rust_xlsxwriter::{ExcelDateTime, Format, Formula};
    let padded = Format::new().set_num_format("0_%");
    assert_eq!(
        voters("", workbook(|sheet| sheet.write(1, 0, 1.5)?.write_with_format(1, 1, 10, &padded))),
        "1.5=10 B=70 C=25"
    );
    assert_eq!(counted("", workbook(|sheet| sheet.write(1, 1, 1e19))), (1, 3));
    assert_eq!(
        counted("", workbook(|sheet| sheet.write(1, 1, Formula::new("=B3*2").set_result("140")))),
        (1, 3)
    );
    reckon(RANK, workbook(|sheet| sheet.write(2, 1, Formula::new("=B2*2"))))
        .assert_fails(2, "line 3: column \"score\" has a formula");
    let day = ExcelDateTime::from_ymd(2031, 5, 1).unwrap();
    let dated = Format::new().set_num_format("yyyy-mm-dd");
    reckon(RANK, workbook(|sheet| sheet.write_with_format(4, 0, &day, &dated)?.write(4, 1, "tbd")))
        .assert_fails(2, "line 5: \"tbd\"");

    for (book, doubt) in [
        (workbook(|sheet| sheet.set_row_hidden(2)), "line 3: this row is hidden"),
        (workbook(|sheet| sheet.set_column_hidden(1)), "column \"score\" is hidden"),
        (
            workbook(|sheet| sheet.merge_range(2, 0, 3, 0, "B", &Format::new())),
            "line 3: cells of column \"name\" are merged",
        ),
    ] {
        let run = reckon(POWER, book);
        assert!(run.status == 0 && run.err.contains(doubt), "{run:?}");
    }
    let text = "x".repeat(32_000);
    reckon(RANK, workbook(|sheet| sheet.write_column(1, 0, vec![&text; 9000])))
        .assert_fails(2, "256 MiB");
}

#[test]
fn an_ods_is_read_and_measured_first() {
    let ods = |rows: &str| {
        let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        let content = format!(
            r#"<office:document-content><office:body><table:table table:name="S">{rows}</table:table></office:body></office:document-content>"#
        );
        for (name, text) in [
            ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
            ("META-INF/manifest.xml", "<manifest/>"),
            ("content.xml", &content),
        ] {
            archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            std::io::Write::write_all(&mut archive, text.as_bytes()).unwrap();
        }
        archive.finish().unwrap().into_inner()
    };
    let row = |about: &str, kind: &str, value: &str| {
        format!(
            r#"<table:table-row {about}><table:table-cell office:value-type="{kind}" office:value="{value}"></table:table-cell></table:table-row>"#
        )
    };
    let shares = row(r#"table:number-rows-repeated="2""#, "percentage", "0.31")
        + &row(r#"table:visibility="collapse""#, "percentage", "0.38");
    let run = reckon(POWER, ods(&shares));
    assert!(run.err.contains("line 3: this row is hidden"), "{run:?}");
    assert_eq!(listed(run), "1=31 2=31 3=38");
    reckon(RANK, ods(&row(r#"table:number-rows-repeated="90000000""#, "float", "1")))
        .assert_fails(2, "20 million cells");
}

/// Made with xlwt. "Board" has a merged title, a blank row, towns with a date and a count, and a
/// total. "Old plan" has one town's name merged over two rows.
#[test]
fn an_xls_is_read_with_its_sheets_dates_and_merged_cells() {
    let book = include_bytes!("board.xls");
    reckon(POWER, book).assert_fails(2, "give --sheet Board, or give --sheet 'Old plan'");

    let run = reckon(&format!("{POWER} --sheet board"), book);
    assert!(run.err.contains("in an .xls, hidden rows") && !run.err.contains("warning"), "{run:?}");
    assert_eq!(listed(run), "Añover=5 Birchley=0.3 Cedarton=1234");

    reckon(&format!("{POWER} --sheet board --weight-column Since"), book)
        .assert_fails(2, "line 4: \"1964-01-03\" in column \"Since\" is a date");
    let run = reckon(&format!("{POWER} --sheet 'Old plan'"), book);
    assert!(run.err.contains("line 2: cells of column \"Town\" are merged"), "{run:?}");
    reckon(POWER, &book[..book.len() / 2]).assert_fails(2, "cannot be read as a workbook");
}

#[track_caller]
fn assert_warns(run: &Run, doubt: &str) {
    let is_said = run.err.lines().any(|line| line.starts_with("warning") && line.contains(doubt));
    assert!(is_said && run.status == 0, "{doubt}: {run:?}");
}

/// The rows of transfers that settle up.
fn transfers(run: Run) -> String {
    run.answer().lines().skip(1).collect::<Vec<_>>().join(" ")
}

fn settle(flags: &str, table: &str) -> Run {
    reckon(&format!("{SETTLE} {flags}"), table)
}

#[test]
fn sum_by_names_the_payers_of_a_ledger_or_is_refused() {
    let ledger = "item,payer,amount\nFerry,Ona,10\nBread,Pim,30\n";
    for flags in ["--sum-by payer", "--sum-by payer --name-column 2"] {
        assert_eq!(transfers(settle(flags, ledger)), "Ona,Pim,10", "{flags}");
    }
    settle("--sum-by item --name-column payer", ledger).assert_fails(2, "--sum-by names the rows");
    for flags in ["--sum-by nosuch", "--sum-by nosuch --name-column payer"] {
        settle(flags, ledger).assert_fails(2, "--sum-by: \"nosuch\" is not among");
    }
}

#[test]
fn an_option_on_an_export_from_splitwise_works_or_is_warned_of() {
    for (flags, option) in [("--sum-by Category", "--sum-by"), ("--total-row keep", "--total-row")]
    {
        let run = settle(flags, SPLITWISE);
        assert_warns(&run, &format!("{option} has no effect"));
        assert_eq!(transfers(run), "Pim,Ona,15");
    }
    let with_gap = SPLITWISE.replace("-5,5", "-5,");
    settle("", &with_gap).assert_fails(2, "line 3: column \"Pim\" is empty; give --skip-empty");
    assert_eq!(transfers(settle("--skip-empty", &with_gap)), "Pim,Ona,20");
}

#[test]
fn portions_beside_balances_are_warned_of() {
    let table = "name,balance,portion\nOna,10,1\nPim,-10,3\n";
    for flags in ["", "--portion-column portion", "--balance-column balance"] {
        let run = settle(flags, table);
        assert_warns(&run, "column \"portion\" is not used");
        assert_eq!(transfers(run), "Pim,Ona,10");
    }
}

#[test]
fn a_persons_portions_are_compared_by_their_value() {
    let ledger = "payer,amount,portion\nOna,10,1\nPim,0,3\nOna,30,1.0\n";
    assert_eq!(transfers(settle("", ledger)), "Pim,Ona,30");
    settle("", &ledger.replace("1.0", "10")).assert_fails(2, "line 4: this portion differs");
}

#[test]
fn an_empty_cell_beside_the_main_column_gets_a_remedy_that_works() {
    let ledger = "payer,amount,portion\nOna,40,1\nPim,0,3\nRue,7,\n";
    settle("", ledger).assert_fails(2, "is empty; if this row is no data, give --skip-lines 4");
    assert_eq!(transfers(settle("--skip-lines 4", ledger)), "Pim,Ona,30");
}

#[test]
fn a_decimal_mark_for_stored_numbers_is_warned_of() {
    let command = format!("{RANK} --decimal-mark comma");
    assert_warns(&reckon(&command, "{\"ms\": 1.5}"), "--decimal-mark has no effect");
    assert!(!reckon(&command, "{\"ms\": \"1,5\"}").err.contains("warning"));
}

#[test]
fn a_bloc_or_a_group_called_na_has_that_name() {
    let holders = "holder,region,votes\nw,EU,1\nx,EU,5\ny,NA,4\nz,NA,3\nv,,2\n";
    let json = reckon("power --quota 8 --bloc-column region --format json", holders).answer();
    let reply: serde_json::Value = serde_json::from_str(&json).unwrap();
    let names = reply["blocs"].as_array().unwrap().iter().map(|bloc| &bloc["power"]["name"]);
    // The voter with an empty cell is a bloc of one, with no name.
    assert_eq!(Vec::from_iter(names.map(|name| name.as_str())), [Some("EU"), Some("NA"), None]);

    let flags = "--column votes --sum-by holder --by region";
    let groups = reckon(&format!("{RANK} {flags}"), holders).answer();
    assert!(groups.contains("\nNA,50,2"), "{groups}");
}

/// Ranks the queries of a file of their own among some values.
fn with_queries(flags: &str, values: impl AsRef<[u8]>, queries: &str) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, queries).unwrap();
    let path = file.path().display();
    reckon(&format!("rank --queries-file '{path}' --format csv {flags}"), values)
}

#[test]
fn the_layout_of_the_values_is_not_that_of_the_queries() {
    for (flags, values, queries) in [
        ("--total-row skip", "ms\n10\n20\n30\n60\n", "query\n15\n25\n"),
        ("--header-line 2", "Log\nms\n10\n20\n30\n", "15\n25\n"),
        ("--header-line 0", "10\n20\n30\n", "query\n15\n25\n"),
        ("--delimiter semicolon", "path;ms\n/a;10\n/b;20\n/c;30\n", "who,query\nx,15\ny,25\n"),
        ("--hash-rows keep", "tag,ms\n#a,10\n#b,20\n#c,30\n", "who,query\nx,15\n# old,5\ny,25\n"),
    ] {
        assert_eq!(listed(with_queries(flags, values, queries)), "15=1 25=2", "{flags}");
    }
    let book = workbook(|sheet| sheet.set_name("Marks"));
    assert_eq!(listed(with_queries("--sheet Marks", book, "15\n25\n")), "15=1 25=2");

    // The decimal mark is shared, and no option that is not is offered.
    assert_eq!(
        listed(with_queries("--decimal-mark comma", "ms\n900\n1.100\n", "query\n1.000\n")),
        "1000=1"
    );
    let run = with_queries("", "10\n20\n", "query\n15\nmany\n");
    run.assert_fails(2, "line 3: \"many\"");
    assert!(!run.err.contains("--skip-lines"), "{run:?}");
}

#[test]
fn a_remedy_gives_the_position_of_a_column_whose_title_is_shared() {
    let table = "name,votes,votes\nA,5,6\nB,4,3\n";
    reckon(POWER, table).assert_fails(2, "give --weight-column 2, or give --weight-column 3");
    assert_eq!(voters("--weight-column 3", table), "A=6 B=3");
}
