//! The zip archive of an .xlsx, .xlsb or .ods, and the XML in its parts.

use std::io::{self, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::Fallible;
use crate::cli::input::source::MOST_WHOLE_BYTES;

pub(super) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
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
    /// Refuses an archive that expands too far, before calamine holds any of it.
    pub fn open(bytes: &'a [u8]) -> Fallible<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes))?;
        let mut room = MOST_WHOLE_BYTES;
        for index in 0..zip.len() {
            let part = zip.by_index(index)?;
            // A part may understate its size, so one that claims to fit is measured.
            let mut size = part.size();
            if size <= room {
                size = io::copy(&mut part.take(room + 1), &mut io::sink())?;
            }
            if size > room {
                return Err("it expands past the limit of 1 GiB; save it as CSV".into());
            }
            room -= size;
        }
        Ok(Self { zip })
    }

    /// The part with exactly this path.
    pub fn part_at(&self, path: &str) -> Option<usize> {
        self.zip.index_for_name(path)
    }

    /// The first part whose path ends so, in any case and with either kind of slash.
    pub fn part_ending(&self, ending: &str) -> Fallible<usize> {
        let ending = format!("/{}", ending.trim_start_matches(['/', '.']).to_lowercase());
        for index in 0..self.zip.len() {
            if let Some(Ok(name)) = self.zip.name_for_index(index) {
                let path = format!("/{name}").replace('\\', "/").to_lowercase();
                if path.ends_with(&ending) {
                    return Ok(index);
                }
            }
        }
        Err(format!("it has no part {ending}").into())
    }

    /// The path of the main part of an Office document, which the package's relationships name.
    pub fn main_part(&mut self) -> Fallible<Option<String>> {
        let Ok(relationships) = self.part_ending("_rels/.rels") else { return Ok(None) };
        self.target(relationships, |relationship| {
            relationship.get("Type").is_some_and(|kind| kind.ends_with("/officeDocument"))
        })
    }

    /// The part that the one at `path` refers to, through the relationship with this `id`.
    pub fn related_part(&mut self, path: &str, id: Option<String>) -> Fallible<usize> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let relationships = self.part_ending(&format!("{name}.rels"))?;
        let target = self.target(relationships, |relationship| relationship.get("Id") == id)?;
        self.part_ending(&target.ok_or("a sheet has no part")?)
    }

    fn target(
        &mut self,
        relationships: usize,
        is_wanted: impl Fn(Attributes) -> bool,
    ) -> Fallible<Option<String>> {
        let mut target = None;
        self.walk(relationships, |node| {
            if let Node::Start("Relationship", attributes) = node
                && is_wanted(attributes)
            {
                target = attributes.get("Target");
            }
            Ok(())
        })?;
        Ok(target)
    }

    pub fn bytes_of(&mut self, part: usize) -> Fallible<Vec<u8>> {
        let mut bytes = Vec::new();
        self.zip.by_index(part)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Shows each node of a part to `visit`, in order.
    pub fn walk(
        &mut self,
        part: usize,
        mut visit: impl FnMut(Node) -> Fallible<()>,
    ) -> Fallible<()> {
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(self.zip.by_index(part)?));
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        loop {
            match reader.read_event_into(&mut buffer)? {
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
