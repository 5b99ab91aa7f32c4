//! Tables that the corpus cannot hold: generated, compressed, binary or in several files.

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
fn ordinary_tables_raise_no_doubt() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut asked = 0;
    for _ in 0..100 {
        let count = random.usize(3..40);
        let top = 10u64.pow(random.u32(1..7));
        let mut votes: Vec<_> =
            (0..count).map(|_| 1 + (random.u64(..top) >> random.u32(..4))).collect();
        votes.sort_unstable_by(|a, b| b.cmp(a));
        let rows = votes.iter().enumerate().map(|(i, votes)| format!("Town {i},{votes}\n"));
        let run = reckon(RANK, format!("name,score\n{}", String::from_iter(rows)));
        asked += usize::from(run.status != 0);
    }
    assert!(asked <= 2, "{asked} of 100");
}

#[test]
fn a_table_past_a_limit_is_refused() {
    reckon(RANK, format!("ms\n{}", "1".repeat(17 << 20)))
        .assert_fails(2, "too-large, line 2, 16 MiB");
    reckon(RANK, format!("ms\n1{}\n", ",".repeat(20_000)))
        .assert_fails(2, "too-large, line 2, 16384");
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
        r#"{"votes": 1.50, "name": "Bo", "late": true}"#,
    );
    let top = "name,votes\nAña,10000000000000000000001\n";
    let rest = "Bo,1.50\n";
    let packed = [gzip(top), gzip(rest)].concat();
    for table in [
        json.into(),
        gzip(json),
        zstd::encode_all([top, rest].concat().as_bytes(), 0).unwrap(),
        packed.clone(),
    ] {
        assert_eq!(voters("", table), "Aña=10000000000000000000001 Bo=1.50");
    }
    reckon(POWER, &packed[..packed.len() - 9]).assert_fails(2, "cannot-read");
    reckon(RANK, "{\"ms\": 1}\n{\"other\": 2}").assert_fails(2, "missing-number, line 2, ms");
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
    reckon(RANK, &bytes).assert_fails(2, "missing-number, line 3");
    reckon(RANK, &bytes[..bytes.len() - 20]).assert_fails(2, "damaged-file");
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
        .assert_fails(2, "missing-number, line 3, score");
    let day = ExcelDateTime::from_ymd(2031, 5, 1).unwrap();
    let dated = Format::new().set_num_format("yyyy-mm-dd");
    reckon(RANK, workbook(|sheet| sheet.write_with_format(4, 0, &day, &dated)?.write(4, 1, "tbd")))
        .assert_fails(2, "not-a-number, line 5, tbd");

    for (book, question) in [
        (workbook(|sheet| sheet.set_row_hidden(2)), "hidden-rows, line 3, --hidden-rows skip"),
        (workbook(|sheet| sheet.set_column_hidden(1)), "which-column, score"),
        (
            workbook(|sheet| sheet.merge_range(2, 0, 3, 0, "B", &Format::new())),
            "repeated-name, line 4",
        ),
    ] {
        reckon(POWER, book).assert_fails(2, question);
    }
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
    reckon(POWER, ods(&shares)).assert_fails(2, "hidden-rows, line 3");
    assert_eq!(voters("--hidden-rows keep", ods(&shares)), "1=31 2=31 3=38");
    reckon(RANK, ods(&row(r#"table:number-rows-repeated="90000000""#, "float", "1")))
        .assert_fails(2, "too-large");
}

/// Made with xlwt. Its second sheet hides a column and Cy's row, and has percentages and two currencies.
#[test]
fn an_xls_is_read_with_its_hidden_rows_and_formats() {
    let book = include_bytes!("shares.xls");
    reckon(&format!("{POWER} --weight-column Share"), book).assert_fails(2, "hidden-rows, line 4");
    assert_eq!(voters("--weight-column Share --hidden-rows skip", book), "Ana=31 Bo=50 Di=19");
    reckon(&format!("{POWER} --weight-column Paid --hidden-rows keep"), book)
        .assert_fails(2, "mixed-units, line 5");
}

/// Made with xlwt. "Board" has a merged title, a blank row, towns with a date and a count, and a
/// total. "Old plan" has one town's name merged over two rows.
#[test]
fn an_xls_is_read_with_its_sheets_dates_and_merged_cells() {
    let book = include_bytes!("board.xls");
    reckon(POWER, book).assert_fails(2, "which-sheet, --sheet Board, --sheet 'Old plan'");

    let run = reckon(&format!("{POWER} --sheet board"), book);
    run.assert_quiet();
    assert_eq!(listed(run), "Añover=5 Birchley=0.3 Cedarton=1234");

    reckon(&format!("{POWER} --sheet board --weight-column Since"), book)
        .assert_fails(2, "not-a-number, line 4, 1964-01-03, Since");
    let run = reckon(&format!("{POWER} --sheet 'Old plan'"), book);
    run.assert_fails(2, "repeated-name, line 3, Ashby");
    reckon(POWER, &book[..book.len() / 2]).assert_fails(2, "damaged-file");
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
    run.assert_fails(2, "not-a-number, line 3, many");
    assert!(!run.suggests("--skip-lines"), "{run:?}");
}

#[test]
fn no_encoding_is_guessed() {
    let flags = "power --quota '>50%' --format csv";
    let table = b"town,votes\n\xa3\xf3d\x9f,5\nOpole,4\n";
    let asked = reckon(flags, table);
    asked.assert_fails(2, "which-encoding, line 2");
    assert!(asked.suggests("--encoding"));
    let out = reckon(&format!("{flags} --encoding windows-1250"), table).answer();
    assert!(out.contains("\nŁódź,5,"), "{out}");
}
