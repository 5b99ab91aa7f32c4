//! The people of a ledger, each with a number, and the questions about their names.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::cli::detect::words::Words;
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::cli::table::{Table, name_key};
use crate::error::quoted;

pub(super) const EVERYONE: Words =
    Words("all everyone everybody equal equally even evenly alle allen todos tous tutti iedereen");
pub(super) const BOTH: Words = Words("both beide ambos");

/// What stands in a column of payers and is nobody, written without spaces.
const NOBODY: Words =
    Words("each perperson perhead tbd tba unknown nobody shared joint jointaccount ? ?? ???");

/// What a column headed "for" holds if it says what was bought, and not for whom.
const THINGS: Words = Words(
    "groceries food breakfast lunch dinner drinks beer wine coffee pizza snacks restaurant rent \
    electricity water internet wifi utilities bills hotel airbnb accommodation petrol gas fuel taxi \
    uber train bus flight flights parking tickets",
);

/// Longer names are not searched for typing slips.
const MAX_NAME_CHARS: usize = 40;

/// A suggestion spells out a group of at most this many.
const MAX_SUGGESTED: usize = 30;

struct Person {
    /// As it was first written.
    name: String,
    first_line: u64,
    occurrences: usize,
}

/// People are numbered as they first appear: those of `--people`, then the payers.
pub(super) struct People {
    by_key: IndexMap<String, Person, RandomState>,
    /// How many the user listed. If any, there are no others.
    listed: usize,
}

impl People {
    pub fn new(listed: &[String]) -> Self {
        let mut people = Self { by_key: IndexMap::default(), listed: 0 };
        for name in listed {
            people.add(name, 0);
        }
        Self { listed: people.len(), ..people }
    }

    pub fn len(&self) -> usize {
        self.by_key.len()
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.by_key.get_index_of(&*name_key(name)).map(|place| place as u32)
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The number of the person with this name, who may be new.
    pub fn add(&mut self, name: &str, line: u64) -> u32 {
        let entry = self.by_key.entry(name_key(name).into_owned());
        let number = entry.index() as u32;
        entry
            .or_insert_with(|| Person { name: name.to_owned(), first_line: line, occurrences: 0 })
            .occurrences += 1;
        number
    }

    pub fn name(&self, person: u32) -> &str {
        &self.by_key[person as usize].name
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_key.values().map(|person| person.name.as_str())
    }

    /// Suggests listing everyone so far, and these `others`.
    pub fn list_with(&self, others: &[&str]) -> Suggestion {
        let names: Vec<_> = self.names().chain(others.iter().copied()).collect();
        if names.len() > MAX_SUGGESTED {
            return Suggestion::option(Opt::People);
        }
        let separator = if names.iter().any(|name| name.contains(',')) { ";" } else { "," };
        Suggestion::set(Opt::People, names.join(separator))
    }

    /// Asks about names that may not be those of further people. The first `payers` paid something,
    /// and the rest are from the column of `sharers`, if there is one.
    pub fn ask_about_names(&self, payers: usize, sharers: Option<usize>, table: &Table) {
        let origin = &table.origin;
        let ask = |code, person: &Person, problem: String, condition: &str| {
            let question = Message::error(code, format_args!("{} {problem}", quoted(&person.name)));
            origin.report(
                question.at_line(person.first_line).suggest(self.list_with(&[]).when(condition)),
            );
        };
        if self.listed > 0 {
            if let Some(stranger) = self.by_key.values().nth(self.listed) {
                ask(
                    Code::UnknownPerson,
                    stranger,
                    "is not among the people listed".to_owned(),
                    "they are in the group",
                );
            }
            return;
        }
        if let Some(joint) =
            self.by_key.values().take(payers).find(|person| self.is_joint(&person.name))
        {
            let problem =
                "may be several people, and an expense has one payer; give each payer a row";
            ask(Code::JointPayer, joint, problem.to_owned(), "they pay and owe as one");
        }
        if let Some((_, nobody)) = self.by_key.iter().take(payers).find(|(key, _)| NOBODY.has(key))
        {
            let problem = "does not look like a name; say who paid, or remove the row".to_owned();
            ask(Code::UnknownPerson, nobody, problem, "it is a person");
        }
        if let Some((thing, column)) = self.thing_among_sharers(payers).zip(sharers) {
            let text = format!(
                "{} does not look like a name; leave the cell empty for everyone",
                quoted(&thing.name)
            );
            let skip = table.set_to(Opt::SkipColumn, column);
            origin.report(
                Message::error(Code::UnknownPerson, text)
                    .at_line(thing.first_line)
                    .suggest(skip.when("the column says what was bought"))
                    .suggest(self.list_with(&[]).when("it is a person")),
            );
        }
        for (slip, meant) in self.typing_slips() {
            let problem = format!(
                "occurs once, and may be a slip for {}; if so, correct it",
                quoted(&meant.name)
            );
            ask(Code::SimilarNames, slip, problem, "they are different people");
        }
    }

    /// A sharer who never paid, and is a usual expense or is alone in having no capital letter.
    fn thing_among_sharers(&self, payers: usize) -> Option<&Person> {
        let is_lower_case = |person: &Person| person.name.starts_with(char::is_lowercase);
        let have_capitals = !self.by_key.values().take(payers).any(is_lower_case);
        let mut sharers = self.by_key.values().skip(payers);
        sharers.find(|it| THINGS.occur_in(&it.name) || have_capitals && is_lower_case(it))
    }

    /// "Doe, Jane" is one person, unless a piece of it is known by itself.
    fn is_joint(&self, name: &str) -> bool {
        let has_joint =
            name.contains(['&', '/', '+', ';']) || AND.iter().any(|and| name.contains(and));
        has_joint
            || EVERYONE.has(name)
            || BOTH.has(name)
            || name.contains(',') && name.split(',').any(|piece| self.has(piece))
    }

    /// Names that occur once, each with one that occurs more often and is one edit away. Two such
    /// names are equal once at most one letter is taken out of each, so that is the index.
    fn typing_slips(&self) -> Vec<(&Person, &Person)> {
        let mut frequent = HashMap::<String, Vec<usize>, RandomState>::default();
        for (place, (key, _)) in
            self.by_key.iter().enumerate().filter(|(_, (_, it))| it.occurrences > 1)
        {
            for variant in with_deletions(key) {
                frequent.entry(variant).or_default().push(place);
            }
        }
        let mut slips = Vec::new();
        for (key, person) in
            self.by_key.iter().filter(|(_, it)| it.occurrences == 1 && !frequent.is_empty())
        {
            let near = with_deletions(key)
                .into_iter()
                .filter_map(|variant| frequent.get(&variant))
                .flatten();
            let mut near = near.filter_map(|&place| self.by_key.get_index(place));
            if let Some((_, meant)) = near.find(|(other, _)| is_slip(key, other)) {
                slips.push((person, meant));
            }
        }
        slips.truncate(MAX_SUGGESTED);
        slips
    }
}

fn with_deletions(key: &str) -> Vec<String> {
    if key.chars().count() > MAX_NAME_CHARS {
        return Vec::new();
    }
    let letters = key.char_indices().filter(|(_, letter)| !letter.is_ascii_digit());
    letters
        .map(|(at, letter)| [&key[..at], &key[at + letter.len_utf8()..]].concat())
        .chain([key.to_owned()])
        .collect()
}

/// A different digit is no slip, and nor is a change in a name of one or two letters.
fn is_slip(one: &str, other: &str) -> bool {
    let digits = |name| str::chars(name).filter(char::is_ascii_digit);
    let letters = |name| str::chars(name).filter(|c| c.is_alphabetic()).count();
    digits(one).eq(digits(other)) && letters(other) > 2 && strsim::osa_distance(one, other) == 1
}

const AND: [&str; 4] = [" and ", " und ", " et ", " y "];

/// What a cell would list, if all that can stand between names did.
pub(super) fn loose_items(cell: &str) -> Vec<&str> {
    let mut pieces: Vec<&str> = cell.split([';', ',', '|', '\n', '&', '/', '+']).collect();
    for and in AND {
        pieces = pieces.into_iter().flat_map(|piece| piece.split(and)).collect();
    }
    pieces
        .into_iter()
        .map(|name| name.trim().trim_matches(['[', ']', '"', '\'']))
        .filter(|it| !it.is_empty())
        .collect()
}
