//! The keys of JSON objects as columns. A nested key is named by its path: "request.ms".

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::scan::{Member, Scanner};
use crate::cli::input::format::Named;
use crate::cli::input::sample::MOST_COLUMNS;

/// Past so many columns, a nested key becomes one only if it is named. An object that maps ids to
/// values would otherwise bring new columns on every line.
const MOST_COLUMNS_UNASKED: usize = 512;

/// Objects that are deeper than this are not looked into.
const MOST_PATH_PARTS: usize = 16;

/// The keys of the objects that stand at one path.
#[derive(Clone, Default)]
struct Level {
    keys: IndexMap<Box<[u8]>, Key, RandomState>,
}

#[derive(Clone)]
struct Key {
    column: usize,
    /// With its quotes, as it was first written.
    spelling: Box<[u8]>,
    inner: Level,
}

#[derive(Clone, Default)]
pub(super) struct Keys {
    top: Level,
    /// A path has one column, whether it is written as nested keys or as one key with dots.
    titles: IndexSet<String>,
}

/// Where an object has its value for each column.
#[derive(Default)]
pub(super) struct Cells {
    /// A range is empty where the key is absent.
    pub ranges: Vec<Range<usize>>,
    /// The columns whose key was given again with another value. The last value stands.
    pub repeated: Vec<usize>,
}

impl Keys {
    pub fn titles(&self) -> Vec<String> {
        self.titles.iter().cloned().collect()
    }

    /// Adds the keys of the valid object at `at` that no object before it had.
    pub fn learn(&mut self, json: Scanner, at: usize, named: &Named) {
        let mut learner = Learner { json, titles: &mut self.titles, named, takes_all: true };
        learner.learn(&mut self.top, "", at, 1);
    }

    /// Likewise, but only the keys that are named, and those that lead to them.
    pub fn learn_named(&mut self, json: Scanner, at: usize, named: &Named) {
        let mut learner = Learner { json, titles: &mut self.titles, named, takes_all: false };
        learner.learn(&mut self.top, "", at, 1);
    }

    /// Moves the nested keys behind the others, so that they do not change the others' positions.
    pub fn put_nested_last(&mut self) {
        let mut order: IndexSet<usize> = self.top.keys.values().map(|key| key.column).collect();
        order.extend(0..self.titles.len());
        self.titles = order.iter().map(|&column| self.titles[column].clone()).collect();
        self.top.renumber(&order);
    }

    /// Finds the cells of the object at `at`, and gives its end. Gives nothing if it is not valid.
    #[inline]
    pub fn locate(&self, json: Scanner, at: usize, cells: &mut Cells) -> Option<usize> {
        cells.ranges.clear();
        cells.ranges.resize(self.titles.len(), 0..0);
        cells.repeated.clear();
        self.top.locate(json, at, cells)
    }
}

impl Level {
    fn locate(&self, json: Scanner, at: usize, cells: &mut Cells) -> Option<usize> {
        let mut expected = 0;
        json.object(
            at,
            #[inline(always)]
            |Member { key, value_start }| {
                let Some((place, key)) = self.find(json, key, expected) else {
                    return json.value(value_start, 1);
                };
                expected = place + 1;

                let end = if json.byte(value_start) == b'{' && !key.inner.keys.is_empty() {
                    key.inner.locate(json, value_start, cells)?
                } else {
                    json.value(value_start, 1)?
                };
                let earlier = std::mem::replace(&mut cells.ranges[key.column], value_start..end);
                if !earlier.is_empty() && json.text[earlier] != json.text[value_start..end] {
                    cells.repeated.push(key.column);
                }
                Some(end)
            },
        )
    }

    /// Keys mostly come in the same order, so the one that is `expected` is tried before a search.
    #[inline(always)]
    fn find(&self, json: Scanner, key: Range<usize>, expected: usize) -> Option<(usize, &Key)> {
        if let Some((_, known)) = self.keys.get_index(expected)
            && *known.spelling == json.text[key.clone()]
        {
            return Some((expected, known));
        }
        let (place, _, known) = self.keys.get_full(json.unquoted(key).as_bytes())?;
        Some((place, known))
    }

    /// `order` has the old number of each column, in its new place.
    fn renumber(&mut self, order: &IndexSet<usize>) {
        for key in self.keys.values_mut() {
            key.column = order.get_index_of(&key.column).unwrap_or(key.column);
            key.inner.renumber(order);
        }
    }
}

struct Learner<'a> {
    json: Scanner<'a>,
    titles: &'a mut IndexSet<String>,
    named: &'a Named,
    takes_all: bool,
}

impl Learner<'_> {
    /// `prefix` is the object's path with a closing dot, or empty at the top.
    fn learn(&mut self, level: &mut Level, prefix: &str, at: usize, depth: usize) {
        let json = self.json;
        json.object(at, |Member { key, value_start }| {
            let name = json.unquoted(key.clone());
            if !level.keys.contains_key(name.as_bytes())
                && let Some(column) = self.column_for(format!("{prefix}{name}"), depth)
            {
                let key = Key { column, spelling: json.text[key].into(), inner: Level::default() };
                level.keys.insert(name.as_bytes().into(), key);
            }
            if json.byte(value_start) == b'{'
                && depth < MOST_PATH_PARTS
                && let Some(key) = level.keys.get_mut(name.as_bytes())
            {
                self.learn(&mut key.inner, &format!("{prefix}{name}."), value_start, depth + 1);
            }
            json.value(value_start, depth)
        });
    }

    fn column_for(&mut self, title: String, depth: usize) -> Option<usize> {
        let most = if depth == 1 { MOST_COLUMNS } else { MOST_COLUMNS_UNASKED };
        let is_taken = self.takes_all && self.titles.len() < most
            || self.titles.contains(&title)
            || self.named.has(&title)
            || self.named.has_part_of(&title);
        is_taken.then(|| self.titles.insert_full(title).0)
    }
}
