//! The people of a ledger, each with a number.

use indexmap::IndexMap;

use crate::cli::message::{Code, Outcome};
use crate::cli::table::{Roster, name_key};
use crate::error::quoted;

/// People are numbered as they first appear, the payers first.
#[derive(Default)]
pub(super) struct People {
    /// From a name's key to the name as it was first written.
    names: IndexMap<String, String, foldhash::fast::RandomState>,
}

impl People {
    /// The payers, and the number of each row's. In a table without names, each row is a person.
    pub fn of_payers(roster: &Roster) -> Outcome<(Self, Vec<u32>)> {
        let mut people = Self::default();
        let Some(column) = roster.name_column else {
            let payers = (1..=roster.rows.len()).map(|place| people.add(&place.to_string()));
            let payers = payers.collect();
            return Ok((people, payers));
        };

        let mut payers = Vec::new();
        for (row, name) in roster.rows.iter().zip(&roster.names()) {
            if name.is_empty() {
                let cause = "the name is empty, so nobody paid this";
                return Err(roster.table.wrong_cell(Code::UnnamedRow, row, column, cause));
            }
            payers.push(people.add(name));
        }
        for (row, name) in roster.rows.iter().zip(&roster.names()) {
            if is_list(name, |item| people.has(item)) {
                let cause = format!(
                    "{} in {} is a list, and an expense has one payer; give each payer a row",
                    quoted(name),
                    roster.table.columns.describe(column)
                );
                return Err(roster.table.wrong_cell(Code::JointPayer, row, column, cause));
            }
        }
        Ok((people, payers))
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.names.get_index_of(&*name_key(name)).map(|place| place as u32)
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The number of the person with this name, who may be new.
    pub fn add(&mut self, name: &str) -> u32 {
        match self.find(name) {
            Some(person) => person,
            None => self.names.insert_full(name_key(name).into_owned(), name.to_owned()).0 as u32,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.names.values().map(String::as_str)
    }

    pub fn quoted(&self, person: u32) -> String {
        quoted(&self.names[person as usize])
    }

    pub fn into_names(self) -> Vec<String> {
        self.names.into_values().collect()
    }
}

/// What a cell would list, if all that can stand between names did. Any parts are left off.
pub(super) fn loose_items(cell: &str) -> impl Iterator<Item = &str> {
    let mut pieces: Vec<&str> = cell.split([';', ',', '|', '\n', '&', '/', '+']).collect();
    for and in [" and ", " und ", " et ", " y "] {
        pieces = pieces.into_iter().flat_map(|piece| piece.split(and)).collect();
    }
    let names = pieces.into_iter().map(|piece| piece.split(':').next().unwrap_or_default());
    names.map(|name| name.trim().trim_matches(['[', ']', '"', '\''])).filter(|it| !it.is_empty())
}

/// Whether a cell names several people. "Doe, Jane" and "Ann & Bob" are one, unless each piece is
/// known by itself.
pub(super) fn is_list(cell: &str, is_known: impl Fn(&str) -> bool) -> bool {
    let items: Vec<&str> = loose_items(cell).collect();
    let known = items.iter().filter(|item| is_known(item)).count();
    items.len() > 1
        && (cell.contains(';') || known == items.len() || known > 0 && cell.contains(','))
}
