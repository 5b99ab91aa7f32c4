//! The batches that workbooks give.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Workbook};
use zip::write::SimpleFileOptions;

use super::*;
use crate::cli::format::contents::{Kind, Wanted};
use crate::cli::format::testing::{rows_of, source_of};

fn read_rows(bytes: Vec<u8>) -> Outcome<Vec<String>> {
    rows_of(open(source_of(bytes), None)?, Wanted::All)
}

fn ods(styles: &str, rows: &str) -> Vec<u8> {
    let table = format!(r#"<table:table table:name="a">{rows}</table:table>"#);
    let content = format!("<office:document-content>{styles}{table}</office:document-content>");
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn numbers_come_as_their_formats_show_them() {
    let cases = [
        (40.5, "0.00", "Number 40.50"),
        (40.567, "0.0", "Number 40.567"),
        (0.31, "0%", "Number 31%"),
        (100.0, "#,##0 [$€-407]", "Number 100 €"),
        (3000.0, "\"¥\"#,##0", "Number 3000 ¥"),
        (12.5, "0.0# \"CHF\"", "Number 12.5 CHF"),
        (1.0 / 3.0, "hh:mm", "Date 08:00:00"),
        (1.0 / 3.0, "[h]:mm", "Number 28800 s"),
        (90.0 / 86_400.0, "mm:ss", "Number 90 s"),
        (45_000.5, "yyyy-mm-dd hh:mm", "Date 2023-03-15 12:00:00"),
    ];
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    for (row, (number, code, _)) in (0..).zip(cases) {
        sheet.write_with_format(row, 0, number, &Format::new().set_num_format(code)).unwrap();
    }
    sheet.set_row_hidden(1).unwrap();
    let contents = open(source_of(book.save_to_buffer().unwrap()), None).unwrap();
    let Kind::Sheet(markup) = &contents.kind else { panic!("not a sheet") };
    assert_eq!((markup.shown_places[&0], markup.has_line(2)), (2, true));
    let want: Vec<_> = (1..).zip(cases).map(|(line, case)| format!("{line}: {}", case.2)).collect();
    assert_eq!(rows_of(contents, Wanted::All).unwrap(), want);
}

#[test]
fn merged_text_fills_its_rows_and_a_merged_number_does_not() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.merge_range(1, 0, 2, 1, "A", &Format::new()).unwrap();
    sheet.merge_range(1, 2, 2, 2, "", &Format::new()).unwrap();
    sheet.write(1, 2, 5).unwrap().write(2, 3, "x").unwrap();
    assert_eq!(read_rows(book.save_to_buffer().unwrap()).unwrap(), ["2: A||Number 5", "3: A|||x"]);
}

#[test]
fn an_ods_has_times_durations_and_currencies() {
    let styles = r#"<number:time-style style:name="N1" number:truncate-on-overflow="false">
        <number:hours/></number:time-style>
        <number:currency-style style:name="N2"><number:number number:decimal-places="2"/>
        <number:currency-symbol>€</number:currency-symbol></number:currency-style>
        <style:style style:name="long" style:family="table-cell" style:data-style-name="N1"/>
        <style:style style:name="euro" style:family="table-cell" style:data-style-name="N2"/>"#;
    let time = r#"office:value-type="time" office:time-value="PT08H00M00S""#;
    let row = format!(
        r#"<table:table-row><table:table-cell {time}/><table:table-cell table:style-name="long" {time}/>
        <table:table-cell table:style-name="euro" office:value-type="currency" office:value="7"/>
        </table:table-row>"#
    );
    assert_eq!(
        read_rows(ods(styles, &row)).unwrap(),
        ["1: Date 08:00:00|Number 28800 s|Number 7.00 €"]
    );
}

#[test]
fn repeats_are_charged_before_they_are_made() {
    let row = r#"<table:table-row table:number-rows-repeated="19000">
        <table:table-cell table:number-columns-repeated="1000" office:value="1"/></table:table-row>"#;
    assert_eq!(read_rows(ods("", row)).unwrap_err().into_message().unwrap().code, Code::TooLarge);
}
