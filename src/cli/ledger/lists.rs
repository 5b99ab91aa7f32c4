//! Who shared an expense, from a cell such as `Ida;Max`, `Ida, Max`, `Ida:2;Max:1` or
//! `Uma 20%; Vik 80%`, and from a cell of parts beside it.

use super::model::Shares;
use super::people::{BOTH, EVERYONE, People, loose_items};
use crate::cli::detect::words;
use crate::cli::detect::{Evidence, Written, is_currency};
use crate::cli::options::Mark;
use crate::cli::text::{counted, is_zero};
use crate::error::quoted;

/// These separate names wherever they stand. A comma may be inside a name or a number.
const SURE_SEPARATORS: [char; 4] = [';', '|', '\n', '/'];

pub(super) struct Lists<'a> {
    pub people: &'a mut People,
    /// Whether some payer is written as "Doe, Jane" is.
    pub has_commas_in_names: bool,
    /// The decimal separator of the amounts, which settles a part such as "1,500".
    pub mark: Mark,
}

impl Lists<'_> {
    /// Those who are new are added to the people. An error is the cause.
    pub fn shares(&mut self, cell: &str, line: u64) -> Result<Shares, String> {
        let is_everyone = EVERYONE.has(cell) || BOTH.has(cell) && self.people.len() == 2;
        if is_everyone && !self.people.has(cell) {
            return Ok(Shares::default());
        }
        let (names, parts): (Vec<_>, Vec<_>) =
            self.items(cell)?.into_iter().map(|item| self.name_and_part(item)).unzip();
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if !parts.is_empty() && parts.len() < names.len() {
            return Err(format!("{} must give a part for each name, or for none", quoted(cell)));
        }
        for name in &names {
            self.check_is_one_name(name)?;
        }
        let mut shares = self.with_parts(Shares::default(), &parts)?;
        shares.sharers = names.iter().map(|name| self.people.add(name, line)).collect();

        let mut sorted = shares.sharers.clone();
        sorted.sort_unstable();
        match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(format!(
                "{} is listed twice; for a double share, write NAME:2",
                quoted(self.people.name(pair[0]))
            )),
            None => Ok(shares),
        }
    }

    /// The names in a cell, each with any part.
    fn items<'c>(&self, cell: &'c str) -> Result<Vec<&'c str>, String> {
        // JSON and Parquet have a list in brackets, with each name in quotes.
        if let Some(inside) = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            if inside.contains(['{', '[', '\\']) || inside == "..." {
                return Err(format!("{} is not a plain list of names", quoted(cell)));
            }
            let separators: &[char] = if inside.starts_with('"') { &['"'] } else { &[','] };
            let names = pieces(inside, separators).into_iter().filter(|&piece| piece != ",");
            return Ok(names.map(|name| name.trim_matches('\'')).collect());
        }
        let is_one = |(name, part): (&str, Option<&str>)| {
            self.people.has(name) || part.is_some() && !name.contains(',')
        };
        if is_one(self.name_and_part(cell))
            && (self.people.has(cell) || !cell.contains(SURE_SEPARATORS))
        {
            return Ok(vec![cell]);
        }
        if cell.contains(SURE_SEPARATORS) {
            return Ok(pieces(cell, &SURE_SEPARATORS));
        }

        let loose = loose_items(cell);
        let is_known = |item: &&str| self.people.has(self.name_and_part(item).0);
        if loose.iter().all(is_known) {
            return Ok(loose);
        }
        let items = pieces(cell, &[',']);
        let is_surely_several = loose.iter().any(is_known) || items.len() > 2 || cell.contains(':');
        if items.len() > 1 && (self.has_commas_in_names || !is_surely_several) {
            return Err(format!(
                "{} may be one name or several; put ; between names, or after a lone one",
                quoted(cell)
            ));
        }
        Ok(items)
    }

    /// "Ida:2", "Uma 20%" and "Vik 7.50" have a part, and "Flat 2" has none.
    fn name_and_part<'c>(&self, item: &'c str) -> (&'c str, Option<&'c str>) {
        let has_part = |(_, part): &(&str, &str)| {
            Written::parse(part).is_some_and(|(number, _)| {
                number.unit == "%" || is_currency(number.unit) || part.contains(['.', ','])
            })
        };
        let split = item.rsplit_once(':').or_else(|| item.rsplit_once(' ').filter(has_part));
        match split.filter(|_| !self.people.has(item)) {
            Some((name, part)) => (name.trim(), Some(part.trim())),
            None => (item, None),
        }
    }

    /// Refuses a new name that is more likely several people, a phrase, or a name with a part.
    fn check_is_one_name(&self, name: &str) -> Result<(), String> {
        if self.people.has(name) {
            return Ok(());
        }
        let is_word = |word: &str| {
            word.len() > 2
                && word.chars().all(char::is_lowercase)
                && name.contains(char::is_uppercase)
        };
        let all_words: Vec<_> = words::words(name).collect();
        // "Ana Maria" is a name, and "Ana only", "Ida (2)", "Ida x2" and "Ida Max" are not.
        let mentions_someone = all_words.iter().any(|word| self.people.has(word));
        let says_more = name.contains(|c: char| c.is_ascii_digit() || c == '(')
            || all_words.iter().any(|word| is_word(word))
            || all_words.iter().all(|word| self.people.has(word));
        let says_everyone =
            BOTH.has(name) || all_words.first().is_some_and(|word| EVERYONE.has(word));
        // Where people go by numbers, as flats do, a new number is a new person.
        let is_a_stray_number =
            all_words.is_empty() && self.people.names().all(|it| it.contains(char::is_alphabetic));
        let ends_in_amount =
            name.rsplit_once(' ').is_some_and(|(_, end)| end.parse::<u64>().is_ok_and(|it| it > 9))
                && !self.people.names().any(|it| it.contains(|c: char| c.is_ascii_digit()));
        let is_several = loose_items(name).len() > 1 && (!name.contains(',') || mentions_someone);
        if is_several
            || says_everyone
            || is_a_stray_number
            || ends_in_amount
            || mentions_someone && says_more
        {
            return Err(format!(
                "{} is not one name; write Ida;Max or Ida:2;Max:1, and leave the cell empty for everyone",
                quoted(name)
            ));
        }
        Ok(())
    }

    /// Adds the parts from a cell of their own.
    pub fn add_parts(&self, shares: Shares, cell: &str) -> Result<Shares, String> {
        if cell.is_empty() {
            return Ok(shares);
        }
        if !shares.parts.is_empty() {
            return Err("this row has parts both beside its names and in this column".to_owned());
        }
        let parts = numbers_in(cell, shares.sharers.len());
        if parts.len() != shares.sharers.len() {
            let (parts, names) =
                (counted(parts.len(), "part"), counted(shares.sharers.len(), "name"));
            return Err(format!(
                "{} has {parts}, for {names}; give one part for each name",
                quoted(cell)
            ));
        }
        self.with_parts(shares, &parts)
    }

    fn with_parts(&self, mut shares: Shares, parts: &[&str]) -> Result<Shares, String> {
        for (place, part) in parts.iter().enumerate() {
            let not_a_number = || format!("the part {} is not a number", quoted(part));
            let (number, evidence) = Written::parse(part).ok_or_else(not_a_number)?;
            if place > 0 && (number.unit == "%") != (shares.unit == "%") {
                return Err("some of these parts are percentages, and some are not".to_owned());
            }
            number.unit.clone_into(&mut shares.unit);
            let mark = if let Evidence::Only(mark) = evidence { mark } else { self.mark };
            shares.parts.push(number.decimal(mark).ok_or_else(not_a_number)?);
        }
        shares.parts = without_common_sign(shares.parts)?;
        Ok(shares)
    }
}

/// Some apps write every part of an expense as a debt, with a minus sign.
pub(super) fn without_common_sign(mut parts: Vec<String>) -> Result<Vec<String>, String> {
    let signs: Vec<bool> =
        parts.iter().filter(|part| !is_zero(part)).map(|part| part.starts_with('-')).collect();
    if signs.is_empty() && !parts.is_empty() {
        return Err("the parts are all zero, so nobody shared this".to_owned());
    }
    if signs.contains(&true) && signs.contains(&false) {
        return Err("the parts have both signs, so they are balances and not shares".to_owned());
    }
    for part in &mut parts {
        *part = part.trim_start_matches('-').to_owned();
    }
    Ok(parts)
}

/// The numbers in a cell of parts, for so many sharers. Commas separate them where nothing else does.
pub(super) fn numbers_in(cell: &str, sharers: usize) -> Vec<&str> {
    let cell = cell.trim_matches(['[', ']']);
    let sure = pieces(cell, &[';', '|', '\n', ':', '/']);
    if sure.len() == 1 && sharers > 1 { pieces(cell, &[',']) } else { sure }
}

fn pieces<'c>(cell: &'c str, separators: &[char]) -> Vec<&'c str> {
    cell.split(separators).map(str::trim).filter(|piece| !piece.is_empty()).collect()
}
