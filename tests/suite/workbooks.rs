//! Workbooks through the client: number formats, formulas, and how their parts are found.

use crate::books::{ODS_STYLES, ods, ods_number, part, relationship, unzipped, xlsb, xlsx, zipped};
use crate::support::reckon;

const POWER: &str = "power --quota '>50%' --format csv";

#[track_caller]
fn weights(book: Vec<u8>) -> String {
    let run = reckon(POWER, book);
    run.assert_quiet();
    let out = run.answer();
    Vec::from_iter(out.lines().skip(1).map(|line| line.split(',').nth(1).unwrap())).join(" ")
}

#[test]
fn a_value_is_a_percentage_if_its_own_section_of_the_format_says_so() {
    let values = [0.6, 0.4, 0.0];
    for (code, want) in
        [("0%", "60 40 0"), (r#"0.0%;(0.0%);"-""#, "60.0 40.0 0.0"), ("0.0;-0.0;0%", "0.6 0.4 0.0")]
    {
        assert_eq!(weights(xlsx(code, &values)), want, "{code}");
        assert_eq!(weights(xlsb(Some(code), &values, None)), want, "{code}");
    }
    assert_eq!(weights(xlsb(None, &values, None)), "60 40 0");
}

#[test]
fn an_ods_has_its_sections_in_styles_of_cells_or_of_columns() {
    let column = r#"<table:table-column table:default-cell-style-name="heir"/>"#;
    for (columns, style, kind, want) in [
        ("", "dash", "float", "60 40 0"),
        (column, "", "float", "60 40 0"),
        (column, "zero", "percentage", "0.6 0.4 0"),
    ] {
        let cells = [0.6, 0.4, 0.0].map(|value| ods_number(style, kind, value));
        let book = ods(ODS_STYLES, columns, &cells.each_ref().map(String::as_str));
        assert_eq!(weights(book), want, "{style}");
    }
}

#[test]
fn a_formula_with_an_empty_result_is_not_one_with_no_result() {
    let five = ods_number("", "float", 5.0);
    let with_formula = |inside: &str| {
        let cell =
            format!(r#"<table:table-cell table:formula="of:=A1">{inside}</table:table-cell>"#);
        ods("", "", &[&five, &five, &cell])
    };
    assert_eq!(weights(with_formula("<text:p/>")), "5 5");
    reckon(POWER, with_formula("")).assert_fails(2, "missing-number, line 3");
}

#[test]
fn a_hidden_row_is_a_question_that_a_flag_settles() {
    let book = xlsb(Some("0"), &[5.0, 4.0, 2.0], Some(2));
    reckon(POWER, &book).assert_fails(2, "hidden-rows, line 3");
    for (action, count) in [("skip", 2), ("keep", 3)] {
        let out = reckon(&format!("{POWER} --hidden-rows {action}"), &book).answer();
        assert_eq!(out.lines().count(), 1 + count, "{out}");
    }
}

#[test]
fn the_main_part_is_the_one_that_the_package_names() {
    let mut parts = unzipped(&xlsx("0%", &[0.6, 0.4]));
    for (path, bytes) in &mut parts {
        *path = path.replace("workbook.xml", "book2.xml");
        *bytes = String::from_utf8_lossy(bytes).replace("workbook.xml", "book2.xml").into();
    }
    assert_eq!(weights(zipped(&parts)), "60 40");

    let letter = [
        relationship("_rels/.rels", "officeDocument", "word/document.xml"),
        part("word/document.xml", "<document/>"),
    ];
    for archive in [&letter[..], &[part("board.csv", "5\n4\n")]] {
        reckon(POWER, zipped(archive)).assert_fails(2, "unsupported-format");
    }
}

#[test]
fn a_ledger_is_in_cents_unless_its_format_has_a_currency_without_them() {
    for (format, want) in [("0", "B,A,3.50"), ("#,##0.00 €", "B,A,3.50"), ("¥0", "B,A,3")] {
        let format = rust_xlsxwriter::Format::new().set_num_format(format);
        let mut book = rust_xlsxwriter::Workbook::new();
        let sheet = book.add_worksheet();
        sheet.write_column(0, 0, ["Name", "A", "B"]).unwrap().write(0, 1, "Paid").unwrap();
        for (row, amount) in [(1, 9), (2, 2)] {
            sheet.write_with_format(row, 1, amount, &format).unwrap();
        }
        let run = reckon("split --settle --format csv", book.save_to_buffer().unwrap());
        assert_eq!(run.answer(), format!("sender,receiver,amount\n{want}\n"));
    }
}

#[test]
fn merged_text_fills_each_row_and_a_merged_number_does_not() {
    let plain = rust_xlsxwriter::Format::new();
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Region", "Town", "Votes"]).unwrap();
    sheet.merge_range(1, 0, 2, 0, "North", &plain).unwrap().write(3, 0, "South").unwrap();
    sheet.write_column(1, 1, ["A", "B", "C"]).unwrap().write_column(1, 2, [5, 4, 2]).unwrap();
    let north = format!("{POWER} --where Region=North --name-column Town");
    let out = reckon(&north, book.save_to_buffer().unwrap()).answer();
    assert!(out.lines().count() == 3 && out.contains("\nA,5,") && out.contains("\nB,4,"), "{out}");

    let sheet = book.worksheet_from_index(0).unwrap();
    sheet.merge_range(1, 2, 2, 2, "", &plain).unwrap().write(1, 2, 5).unwrap();
    reckon(&north, book.save_to_buffer().unwrap()).assert_fails(2, "missing-number, line 3");
}
