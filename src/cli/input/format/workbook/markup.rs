//! What a sheet's XML says beside its values: what is hidden or merged, which formulas have no
//! result, and how large it is once expanded.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufReader, Cursor, Read};
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::{Fallible, check_size};
use crate::cli::input::source::MOST_WHOLE_BYTES;

/// A row and a column, counted from 0.
pub(super) type Place = (u32, u32);

#[derive(Debug, Default)]
pub(crate) struct Markup {
    /// Counted from 0, ascending.
    pub hidden_rows: Vec<Range<u32>>,
    pub hidden_columns: Vec<Range<u32>>,
    /// The first and the last cell of each merged area.
    pub merged: Vec<(Place, Place)>,
    pub(super) uncalculated: BTreeSet<Place>,
    /// In an .ods. An .xlsx has them in its styles.
    pub(super) percentages: BTreeSet<Place>,
}

pub(super) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// The sheets of an .ods, which are all in one part.
    ods: Option<HashMap<String, Markup>>,
}

/// An element's start, its end or the text in it, with names less their prefixes.
enum Node<'a> {
    Start(&'a str, &'a BytesStart<'a>),
    End(&'a str),
    Text(&'a str),
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element
        .attributes()
        .flatten()
        .find(|attribute| attribute.key.local_name().as_ref() == name)?;
    quick_xml::escape::unescape(&found.value).ok().map(Into::into)
}

fn is_set(element: &BytesStart, name: &str) -> bool {
    attribute(element, name).is_some_and(|value| value == "1" || value == "true")
}

fn count(element: &BytesStart, name: &str) -> Option<u32> {
    attribute(element, name)?.parse().ok()
}

/// The place of a cell such as "B7".
fn place(name: &str) -> Option<Place> {
    let (letters, digits) = name
        .split_at(name.find(|c: char| !c.is_ascii_uppercase()).filter(|at| (1..=3).contains(at))?);
    let column = letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter - b'@'));
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column - 1))
}

impl<'a> Archive<'a> {
    /// Refuses an archive that expands too far, before calamine holds any of it.
    pub fn open(bytes: &'a [u8]) -> Fallible<Self> {
        let (mut archive, mut room) =
            (Self { zip: ZipArchive::new(Cursor::new(bytes))?, ods: None }, MOST_WHOLE_BYTES);
        for index in 0..archive.zip.len() {
            let part = archive.zip.by_index(index)?;
            let size = if part.size() > room {
                part.size()
            } else {
                io::copy(&mut part.take(room + 1), &mut io::sink())?
            };
            room = room
                .checked_sub(size)
                .ok_or("it expands past the limit of 1 GiB; save it as CSV")?;
        }
        if let Some(part) = archive.zip.index_for_name("content.xml") {
            archive.ods = Some(archive.ods_sheets(part)?);
        } else if archive.part_named("workbook.xml").is_err() {
            return Err(
                "it is a zip archive, but no .xlsx or .ods; unpack it, or save it as one of those"
                    .into(),
            );
        }
        Ok(archive)
    }

    pub fn is_ods(&self) -> bool {
        self.ods.is_some()
    }

    fn part_named(&self, ending: &str) -> Fallible<usize> {
        let ending = format!("/{}", ending.trim_start_matches(['/', '.']).to_lowercase());
        let is_it =
            |&index: &usize| {
                self.zip.name_for_index(index).into_iter().flatten().any(|name| {
                    format!("/{name}").replace('\\', "/").to_lowercase().ends_with(&ending)
                })
            };
        Ok((0..self.zip.len()).find(is_it).ok_or_else(|| format!("it has no part {ending}"))?)
    }

    fn walk(&mut self, part: usize, mut visit: impl FnMut(Node) -> Fallible<()>) -> Fallible<()> {
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(self.zip.by_index(part)?));
        let mut buffer = Vec::new();
        reader.config_mut().expand_empty_elements = true;
        loop {
            match reader.read_event_into(&mut buffer)? {
                Event::Start(element) => {
                    visit(Node::Start(element.local_name().as_ref(), &element))?
                }
                Event::End(element) => visit(Node::End(element.local_name().as_ref()))?,
                Event::Text(text) => visit(Node::Text(&text))?,
                Event::Eof => return Ok(()),
                _ => {}
            }
            buffer.clear();
        }
    }

    pub fn markup(&mut self, sheet: &str) -> Fallible<Markup> {
        if let Some(sheets) = &mut self.ods {
            return Ok(sheets.remove(sheet).unwrap_or_default());
        }
        let (mut id, mut target, mut is_stale) = (None, None, false);
        self.walk(self.part_named("workbook.xml")?, |node| {
            match node {
                Node::Start("sheet", element)
                    if attribute(element, "name").as_deref() == Some(sheet) =>
                {
                    id = attribute(element, "id")
                }
                Node::Start("calcPr", element) => is_stale = is_set(element, "fullCalcOnLoad"),
                _ => {}
            }
            Ok(())
        })?;
        self.walk(self.part_named("workbook.xml.rels")?, |node| {
            if let Node::Start("Relationship", element) = node
                && attribute(element, "Id") == id
            {
                target = attribute(element, "Target");
            }
            Ok(())
        })?;
        self.xlsx_sheet(self.part_named(&target.ok_or("a sheet has no part")?)?, is_stale)
    }

    /// A program that cannot calculate saves 0 for every formula, and asks for the book to be
    /// calculated when it is opened: it `is_stale`.
    fn xlsx_sheet(&mut self, part: usize, is_stale: bool) -> Fallible<Markup> {
        let (mut markup, mut zeros, mut has_result) = (Markup::default(), Vec::new(), false);
        let (mut row, mut column, mut is_formula, mut is_text, mut value) =
            (0u32, 0u32, false, false, None::<String>);
        self.walk(part, |node| {
            match node {
                Node::Start("col", element) if is_set(element, "hidden") => {
                    let [first, last] =
                        ["min", "max"].map(|name| count(element, name).unwrap_or(0));
                    markup.hidden_columns.push(first.saturating_sub(1)..last);
                }
                Node::Start("row", element) => {
                    (row, column) =
                        (count(element, "r").map_or(row, |line| line.saturating_sub(1)), 0);
                    markup
                        .hidden_rows
                        .extend(is_set(element, "hidden").then_some(row..row.saturating_add(1)));
                }
                Node::Start("c", element) => {
                    (row, column) = attribute(element, "r")
                        .and_then(|name| place(&name))
                        .unwrap_or((row, column));
                    (is_formula, is_text, value) =
                        (false, attribute(element, "t").is_some_and(|kind| kind != "n"), None);
                }
                Node::Start("f", _) => is_formula = true,
                Node::Start("v", _) if is_formula => value = Some(String::new()),
                Node::Text(text) => value.iter_mut().for_each(|value| value.push_str(text.trim())),
                Node::End("c") => {
                    match value.as_deref().unwrap_or_default() {
                        _ if !is_formula || is_text => {}
                        "" => _ = markup.uncalculated.insert((row, column)),
                        "0" => zeros.push((row, column)),
                        _ => has_result = true,
                    }
                    (column, value) = (column.saturating_add(1), None);
                }
                Node::End("row") => row = row.saturating_add(1),
                Node::Start("mergeCell", element) => {
                    let area = attribute(element, "ref").unwrap_or_default();
                    markup.merged.extend(
                        area.split_once(':')
                            .and_then(|(first, last)| place(first).zip(place(last))),
                    );
                }
                _ => {}
            }
            Ok(())
        })?;
        markup.uncalculated.extend(zeros.into_iter().filter(|_| is_stale && !has_result));
        Ok(markup)
    }

    /// Rows and cells may each say that they repeat, so this also measures what they come to.
    fn ods_sheets(&mut self, part: usize) -> Fallible<HashMap<String, Markup>> {
        let (mut sheets, mut markup, mut name) = (HashMap::new(), Markup::default(), String::new());
        let (mut rows, mut columns, mut extent, mut cells, mut text_bytes) =
            (0..0u32, 0..0u32, (0, 0), 0u64, 0u64);
        let next = |last: &Range<u32>, element: &BytesStart, repeats| {
            last.end..last.end.saturating_add(count(element, repeats).unwrap_or(1))
        };
        let is_hidden = |element: &BytesStart| {
            attribute(element, "visibility").is_some_and(|state| state != "visible")
        };
        self.walk(part, |node| {
            let area = (rows.len() as u64).saturating_mul(columns.len() as u64);
            match node {
                Node::Start("table", element) => {
                    (name, rows, columns, extent) =
                        (attribute(element, "name").unwrap_or_default(), 0..0, 0..0, (0, 0))
                }
                Node::End("table") => {
                    cells += extent.0 * extent.1;
                    sheets.insert(name.clone(), std::mem::take(&mut markup));
                }
                Node::Start("table-column", element) => {
                    columns = next(&columns, element, "number-columns-repeated");
                    markup.hidden_columns.extend(is_hidden(element).then(|| columns.clone()));
                }
                Node::Start("table-row", element) => {
                    (rows, columns) = (next(&rows, element, "number-rows-repeated"), 0..0);
                    markup.hidden_rows.extend(is_hidden(element).then(|| rows.clone()));
                }
                Node::Start("table-cell" | "covered-table-cell", element) => {
                    columns = next(&columns, element, "number-columns-repeated");
                    let [down, across] = ["number-rows-spanned", "number-columns-spanned"]
                        .map(|name| count(element, name).unwrap_or(1).saturating_sub(1));
                    let last =
                        (rows.start.saturating_add(down), columns.start.saturating_add(across));
                    markup.merged.extend(
                        (down > 0 || across > 0).then_some(((rows.start, columns.start), last)),
                    );
                    let (kind, is_formula) =
                        (attribute(element, "value-type"), attribute(element, "formula").is_some());
                    if kind.is_some() || is_formula {
                        extent = (u64::from(rows.end), extent.1.max(u64::from(columns.end)));
                        check_size(cells.saturating_add(extent.0 * extent.1), text_bytes)?;
                        let places = rows
                            .clone()
                            .flat_map(|row| columns.clone().map(move |column| (row, column)));
                        match kind.as_deref() {
                            Some("percentage") => markup.percentages.extend(places),
                            None => markup.uncalculated.extend(places),
                            _ => {}
                        }
                    }
                }
                Node::Text(text) => {
                    text_bytes =
                        text_bytes.saturating_add(area.saturating_mul(text.trim().len() as u64))
                }
                _ => {}
            }
            check_size(cells, text_bytes)
        })?;
        Ok(sheets)
    }
}
