//! The keys of JSON objects as columns. A nested key is named by its path: "request.ms".

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::raw::{each_entry, unquoted};
use crate::cli::format::contents::MAX_COLUMNS;
use crate::cli::message::{Code, Failure, Outcome};
use crate::cli::options::Opt;

/// Every key of this many objects becomes a column. A later key must be named.
const SURVEYED_OBJECTS: usize = 1000;

/// Past this many columns, a nested key must be named. An object that maps ids to values would
/// otherwise bring new columns on every line.
const MAX_UNNAMED_COLUMNS: usize = 512;

const MAX_PATH_PARTS: usize = 16;
const MAX_PATH_BYTES: usize = 1 << 10;
const MAX_NAMES_BYTES: usize = 1 << 20;

/// The columns that options name.
#[derive(Clone)]
pub(super) struct Named {
    /// In lower case. A position is not a name.
    paths: Vec<String>,
    /// The option that would name the job's main column.
    pub option: Opt,
}

impl Named {
    pub fn new(names: &[&str], option: Opt) -> Self {
        let names = names.iter().map(|name| folded(name));
        Self { paths: names.filter(|name| name.parse::<usize>().is_err()).collect(), option }
    }

    pub fn has(&self, path: &str) -> bool {
        !self.paths.is_empty() && self.paths.contains(&folded(path))
    }

    /// Whether it has this path or one below it, as "request.ms" is below "request".
    pub fn reaches(&self, path: &str) -> bool {
        let path = folded(path);
        let mut rests = self.paths.iter().filter_map(|name| name.strip_prefix(&path));
        rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// `prefix` is empty, or a path with a closing dot.
pub(super) fn path_of(prefix: &str, key: &str) -> Outcome<String> {
    if prefix.len() + key.len() > MAX_PATH_BYTES {
        let text = format!("the path of a key is past the limit of {MAX_PATH_BYTES} bytes");
        return Err(Failure::input(Code::TooLarge, text));
    }
    Ok([prefix, key].concat())
}

/// The keys of the objects at one path, in the order in which they first came.
pub(super) type Level = IndexMap<Box<str>, Key, RandomState>;

pub(super) struct Key {
    pub column: usize,
    pub inner: Level,
}

/// Collects the columns from the first objects.
pub(super) struct Survey {
    top: Level,
    /// A path has one column, whether it is written as nested keys or as one key with dots.
    names: IndexSet<String>,
    names_bytes: usize,
    /// The named columns that no object has had.
    missing: Named,
    objects: usize,
}

impl Survey {
    pub fn new(named: &Named) -> Self {
        let missing = named.clone();
        Self { top: Level::default(), names: IndexSet::new(), names_bytes: 0, missing, objects: 0 }
    }

    pub fn is_complete(&self) -> bool {
        self.objects >= SURVEYED_OBJECTS && self.missing().is_none()
    }

    pub fn missing(&self) -> Option<&str> {
        self.missing.paths.first().map(String::as_str)
    }

    pub fn add(&mut self, object: &str) -> Outcome<()> {
        let mut top = std::mem::take(&mut self.top);
        self.add_keys(&mut top, "", object, 1)?;
        self.top = top;
        self.objects += 1;
        Ok(())
    }

    fn add_keys(
        &mut self,
        level: &mut Level,
        prefix: &str,
        json: &str,
        depth: usize,
    ) -> Outcome<()> {
        if !json.starts_with('{') || depth > MAX_PATH_PARTS {
            return Ok(());
        }
        each_entry(json, |key, value| {
            let key = unquoted(key);
            if !level.contains_key(&*key)
                && let Some(column) = self.column_for(path_of(prefix, &key)?, depth)?
            {
                level.insert(key.as_ref().into(), Key { column, inner: Level::default() });
            }
            match level.get_mut(&*key) {
                Some(known) if value.starts_with('{') => {
                    self.add_keys(&mut known.inner, &format!("{prefix}{key}."), value, depth + 1)
                }
                _ => Ok(()),
            }
        })
    }

    fn column_for(&mut self, path: String, depth: usize) -> Outcome<Option<usize>> {
        if let Some(column) = self.names.get_index_of(&path) {
            return Ok(Some(column));
        }
        let has_room = depth == 1 || self.names.len() < MAX_UNNAMED_COLUMNS;
        let is_taken = has_room && self.objects < SURVEYED_OBJECTS || self.missing.reaches(&path);
        if !is_taken {
            return Ok(None);
        }
        self.names_bytes += path.len();
        if self.names.len() == MAX_COLUMNS || self.names_bytes > MAX_NAMES_BYTES {
            let text = format!("its keys are past the limit of {MAX_COLUMNS} columns or 1 MiB");
            return Err(Failure::input(Code::TooLarge, text));
        }
        self.missing.paths.retain(|name| *name != folded(&path));
        Ok(Some(self.names.insert_full(path).0))
    }

    /// The keys and the column names. Nested keys come last, so that they move no other column.
    pub fn finish(mut self) -> (Level, Vec<String>) {
        let mut order: IndexSet<usize> = self.top.values().map(|key| key.column).collect();
        order.extend(0..self.names.len());
        renumber(&mut self.top, &order);
        (self.top, order.iter().map(|&column| self.names[column].clone()).collect())
    }
}

/// `order` has the old number of each column, in its new place.
fn renumber(level: &mut Level, order: &IndexSet<usize>) {
    for key in level.values_mut() {
        key.column = order.get_index_of(&key.column).unwrap_or(key.column);
        renumber(&mut key.inner, order);
    }
}
