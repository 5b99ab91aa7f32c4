//! Workbooks for the tests, written part by part where no crate here can write their kind.

use std::io::{Cursor, Read, Write};

/// A path in a zip archive, and its bytes.
pub type Part = (String, Vec<u8>);

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

pub fn zipped(parts: &[Part]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in parts {
        archive.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn unzipped(bytes: &[u8]) -> Vec<Part> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut parts = Vec::new();
    for index in 0..archive.len() {
        let path = archive.name_for_index(index).unwrap().unwrap().to_string();
        let mut bytes = Vec::new();
        archive.by_index(index).unwrap().read_to_end(&mut bytes).unwrap();
        parts.push((path, bytes));
    }
    parts
}

pub fn part(path: &str, bytes: impl Into<Vec<u8>>) -> Part {
    (path.to_owned(), bytes.into())
}

/// A part that lists one relationship, "r1".
pub fn relationship(path: &str, kind: &str, target: &str) -> Part {
    let one = format!(r#"<Relationship Id="r1" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>"#);
    part(path, format!("<Relationships>{one}</Relationships>"))
}

/// Names, and under "votes" the `values` in one number format.
pub fn xlsx(format_code: &str, values: &[f64]) -> Vec<u8> {
    let format = rust_xlsxwriter::Format::new().set_num_format(format_code);
    let mut book = rust_xlsxwriter::Workbook::new();
    // The time of writing would make each run's bytes differ.
    let day = rust_xlsxwriter::ExcelDateTime::from_ymd(2031, 5, 1).unwrap();
    book.set_properties(&rust_xlsxwriter::DocProperties::new().set_creation_datetime(&day));
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["name", "votes"]).unwrap();
    for (row, &value) in (1..).zip(values) {
        sheet.write(row, 0, format!("v{row}")).unwrap();
        sheet.write_with_format(row, 1, value, &format).unwrap();
    }
    book.save_to_buffer().unwrap()
}

/// All is XML. Each of the `cells` gets a row of its own.
pub fn ods(styles: &str, columns: &str, cells: &[&str]) -> Vec<u8> {
    let rows = cells.iter().map(|cell| format!("<table:table-row>{cell}</table:table-row>"));
    let table = format!(
        r#"<table:table table:name="S">{columns}{}</table:table>"#,
        String::from_iter(rows)
    );
    zipped(&[
        part("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        part("META-INF/manifest.xml", "<manifest/>"),
        part("styles.xml", format!("<office:styles>{styles}</office:styles>")),
        part("content.xml", format!("<office:body>{table}</office:body>")),
    ])
}

pub fn ods_number(style: &str, kind: &str, value: f64) -> String {
    let style =
        if style.is_empty() { String::new() } else { format!(r#"table:style-name="{style}""#) };
    format!(
        r#"<table:table-cell {style} office:value-type="{kind}" office:value="{value}"></table:table-cell>"#
    )
}

/// The cell styles "dash", which is `0%;0%;-`, "heir", which inherits that, and "zero": `0;0;0%`.
pub const ODS_STYLES: &str = r#"
    <number:percentage-style style:name="P"><number:number/></number:percentage-style>
    <number:number-style style:name="N"><number:number/></number:number-style>
    <number:number-style style:name="D"><number:text>-</number:text>
        <style:map style:condition="value()&gt;0" style:apply-style-name="P"/>
        <style:map style:condition="value()&lt;0" style:apply-style-name="P"/>
    </number:number-style>
    <number:percentage-style style:name="Z"><number:number/>
        <style:map style:condition="value()!=0" style:apply-style-name="N"/>
    </number:percentage-style>
    <style:style style:name="dash" style:family="table-cell" style:data-style-name="D"/>
    <style:style style:name="heir" style:family="table-cell" style:parent-style-name="dash"/>
    <style:style style:name="zero" style:family="table-cell" style:data-style-name="Z"/>"#;

/// A record of an .xlsb, whose body is under 128 bytes.
fn record(kind: u16, fields: &[&[u8]]) -> Vec<u8> {
    let body = fields.concat();
    let kind =
        if kind < 128 { vec![kind as u8] } else { vec![kind as u8 | 128, (kind >> 7) as u8] };
    [kind, vec![body.len() as u8], body].concat()
}

fn wide(text: &str) -> Vec<u8> {
    let units = text.encode_utf16().flat_map(u16::to_le_bytes);
    (text.len() as u32).to_le_bytes().into_iter().chain(units).collect()
}

/// Like [`xlsx`], with the row of this index hidden. With no code, the format is the built-in `0%`.
pub fn xlsb(format_code: Option<&str>, values: &[f64], hidden_row: Option<u32>) -> Vec<u8> {
    let int = u32::to_le_bytes;
    let format_id: u16 = if format_code.is_some() { 164 } else { 9 };
    let style = |id: u16| record(47, &[&[0; 2], &id.to_le_bytes(), &[0; 12]]);
    let styles = [
        record(615, &[&int(1)]),
        record(44, &[&164u16.to_le_bytes(), &wide(format_code.unwrap_or("0"))]),
        record(617, &[&int(2)]),
        style(0),
        style(format_id),
        record(618, &[]),
    ];
    let strings = [record(159, &[&int(1), &int(1)]), record(19, &[&[0], &wide("name")])];
    let workbook = [
        record(156, &[&int(0), &int(1), &wide("r1"), &wide("Sheet")]),
        record(144, &[]),
        record(157, &[&[0; 26]]),
        record(132, &[]),
    ];

    let row_start = |row: u32| {
        let flags = if hidden_row == Some(row) { 0x10 } else { 0 };
        record(0, &[&int(row), &[0; 7], &[flags], &[0; 5]])
    };
    let text = |column: u32, text: &str| record(6, &[&int(column), &int(0), &wide(text)]);
    let mut sheet = vec![record(129, &[]), record(148, &[&[0; 16]]), record(145, &[])];
    sheet.extend([row_start(0), record(7, &[&[0; 12]]), text(1, "votes")]);
    for (row, value) in (1..).zip(values) {
        sheet.extend([row_start(row), text(0, &format!("v{row}"))]);
        // Every other number is a short cell, which has no column.
        if row % 2 == 0 {
            sheet.push(record(16, &[&int(1), &value.to_le_bytes()]));
        } else {
            sheet.push(record(5, &[&int(1), &int(1), &value.to_le_bytes()]));
        }
    }
    sheet.extend([record(146, &[]), record(130, &[])]);

    zipped(&[
        relationship("_rels/.rels", "officeDocument", "xl/workbook.bin"),
        relationship("xl/_rels/workbook.bin.rels", "worksheet", "worksheets/sheet1.bin"),
        part("xl/workbook.bin", workbook.concat()),
        part("xl/styles.bin", styles.concat()),
        part("xl/sharedStrings.bin", strings.concat()),
        part("xl/worksheets/sheet1.bin", sheet.concat()),
    ])
}
