//! The zip archive of an .xlsx, .xlsb or .ods, and the XML in its parts.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::cli::format::memory::Memory;
use crate::cli::message::{Code, Failure, Outcome};

/// All the parts together. Sheets are streamed, so this bounds time and not memory.
const MAX_EXPANDED_BYTES: u64 = 1 << 30;

/// A tag, or a text between tags, is held whole.
const MAX_NODE_BYTES: u64 = 64 << 20;

pub(super) fn damaged(cause: impl Display) -> Failure {
    Failure::input(Code::DamagedFile, format!("cannot be read as a workbook: {cause}"))
}

pub(super) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// The path and the index of each part, by its file name. Both names are as [`folded`] has them.
    parts: HashMap<String, Vec<(String, usize)>>,
    pub memory: Memory,
}

/// In lower case, and with one slash before each name.
fn folded(path: &str) -> String {
    format!("/{}", path.replace('\\', "/").trim_start_matches(['/', '.']).to_lowercase())
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// About how many bytes calamine holds for each byte of a part.
fn held_per_byte(name: &str) -> u64 {
    match name.split('.').next() {
        Some("styles") => 16,
        Some("sharedstrings" | "workbook") => 4,
        _ => 0,
    }
}

/// An element's start, its end or the text in it, with names less their prefixes.
pub(super) enum Node<'a> {
    Start(&'a str, Attributes<'a>),
    End(&'a str),
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub(super) struct Attributes<'a>(&'a BytesStart<'a>);

impl Attributes<'_> {
    pub fn get(self, name: &str) -> Option<String> {
        let mut all = self.0.attributes().flatten();
        let found = all.find(|attribute| attribute.key.local_name().as_ref() == name)?;
        quick_xml::escape::unescape(&found.value).ok().map(Into::into)
    }

    pub fn is_true(self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value == "1" || value == "true")
    }

    pub fn number(self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok()
    }
}

impl<'a> Archive<'a> {
    /// Charges for the parts that calamine holds, before it reads any.
    pub fn open(bytes: &'a [u8], memory: &Memory) -> Outcome<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut parts: HashMap<_, Vec<_>> = HashMap::new();
        let mut room = MAX_EXPANDED_BYTES;
        for index in 0..zip.len() {
            let path = match zip.name_for_index(index) {
                Some(Ok(name)) => folded(&name),
                _ => String::new(),
            };
            let part = zip.by_index(index).map_err(damaged)?;
            let size = part.size();
            room = room.checked_sub(size).ok_or_else(|| {
                Failure::input(Code::TooLarge, "it expands past the limit of 1 GiB; save it as CSV")
            })?;
            memory.charge(size * held_per_byte(file_name(&path)))?;
            if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(damaged)? > size {
                return Err(damaged("a part is larger than it claims"));
            }
            parts.entry(file_name(&path).to_owned()).or_default().push((path, index));
        }
        Ok(Self { zip, parts, memory: memory.clone() })
    }

    /// The part with exactly this path.
    pub fn part_at(&self, path: &str) -> Option<usize> {
        self.zip.index_for_name(path)
    }

    /// The first part whose path ends so, in any case and with either kind of slash.
    pub fn part_ending(&self, ending: &str) -> Outcome<usize> {
        let ending = folded(ending);
        let mut namesakes = self.parts.get(file_name(&ending)).into_iter().flatten();
        let found = namesakes.find(|(path, _)| path.ends_with(&ending));
        found.map(|&(_, index)| index).ok_or_else(|| damaged(format!("it has no part {ending}")))
    }

    /// The path of the main part of an Office document, which the package's relationships name.
    pub fn main_part(&mut self) -> Outcome<Option<String>> {
        let Ok(relationships) = self.part_ending("_rels/.rels") else { return Ok(None) };
        let mut target = None;
        self.walk(relationships, |node| {
            if let Node::Start("Relationship", attributes) = node
                && attributes.get("Type").is_some_and(|kind| kind.ends_with("/officeDocument"))
            {
                target = attributes.get("Target");
            }
            Ok(())
        })?;
        Ok(target)
    }

    /// The paths that the part at `path` refers to, by the id of the relationship.
    pub fn relationships(&mut self, path: &str) -> Outcome<HashMap<String, String>> {
        let part = self.part_ending(&format!("{}.rels", file_name(path)))?;
        let mut targets = HashMap::new();
        self.walk(part, |node| {
            if let Node::Start("Relationship", attributes) = node {
                targets.extend(attributes.get("Id").zip(attributes.get("Target")));
            }
            Ok(())
        })?;
        Ok(targets)
    }

    pub fn bytes_of(&mut self, part: usize, memory: &Memory) -> Outcome<Vec<u8>> {
        let mut part = self.zip.by_index(part).map_err(damaged)?;
        memory.charge(part.size())?;
        let mut bytes = Vec::with_capacity(part.size() as usize);
        part.read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }

    /// Shows each node of a part to `visit`, in order.
    pub fn walk(&mut self, part: usize, mut visit: impl FnMut(Node) -> Outcome<()>) -> Outcome<()> {
        let part = BufReader::new(self.zip.by_index(part).map_err(damaged)?);
        let mut reader = quick_xml::Reader::from_reader(part.take(0));
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        loop {
            self.memory.check_cancelled()?;
            reader.get_mut().set_limit(MAX_NODE_BYTES);
            let event = reader.read_event_into(&mut buffer);
            if reader.get_ref().limit() == 0 {
                return Err(Failure::input(Code::TooLarge, "a cell is past the limit of 64 MiB"));
            }
            match event.map_err(damaged)? {
                Event::Start(element) => {
                    visit(Node::Start(element.local_name().as_ref(), Attributes(&element)))?;
                }
                Event::End(element) => visit(Node::End(element.local_name().as_ref()))?,
                Event::Text(text) => visit(Node::Text(&text))?,
                Event::Eof => return Ok(()),
                _ => {}
            }
            buffer.clear();
        }
    }
}
