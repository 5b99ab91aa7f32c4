//! Who shared each expense, from cells such as `Ida;Max`, `Ida, Max` or `Ida:2;Max:1`, and a column
//! of parts beside them.

use super::Shares;
use super::layout::LedgerColumns;
use super::people::{People, loose_items};
use crate::cli::detect::{Evidence, Row, Written, words};
use crate::cli::message::{Code, Message, Outcome};
use crate::cli::options::Mark;
use crate::cli::table::Roster;
use crate::cli::text::counted;
use crate::error::quoted;

/// These part names wherever they stand. A comma may be inside a name or a number.
const SURE_SEPARATORS: [char; 3] = [';', '|', '\n'];

pub(super) struct Lists<'a> {
    people: &'a mut People,
    /// How many of them paid something.
    payers: usize,
    /// The decimal mark of the amounts, which settles a part such as "1,500".
    mark: Mark,
    /// Whether some payer is written as "Doe, Jane" is.
    has_commas_in_names: bool,
}

impl<'a> Lists<'a> {
    /// The shares of each row. Those who only shared are added to `people`.
    pub fn read(
        roster: &Roster,
        layout: &LedgerColumns,
        people: &'a mut People,
    ) -> Outcome<Vec<Shares>> {
        let Some(column) = layout.shared else {
            return Ok(roster.rows.iter().map(|_| Shares::default()).collect());
        };
        let style = roster.table.style(&roster.rows, layout.amount);
        let has_commas_in_names = people.iter().any(|name| name.contains(','));
        let mut lists = Self {
            payers: people.len(),
            people,
            mark: style.mark.unwrap_or(Mark::Point),
            has_commas_in_names,
        };

        // A cell that is in doubt may be settled by the names in a later one.
        for row in &roster.rows {
            let _ = lists.shares(row.cell(column).text);
        }
        let mut all = Vec::new();
        for row in &roster.rows {
            let mut shares = lists.shares(row.cell(column).text).map_err(|cause| {
                roster.table.wrong_cell(Code::InvalidSharers, row, column, cause)
            })?;
            if let Some(parts) = layout.parts {
                lists.add_parts(row, parts, &mut shares).map_err(|cause| {
                    roster.table.wrong_cell(Code::InvalidParts, row, parts, cause)
                })?;
            }
            all.push(shares);
        }
        lists.speak_of_newcomers(roster, column);
        Ok(all)
    }

    /// Lists those who only shared. One in small letters, among capitalised payers, may be a word.
    fn speak_of_newcomers(&self, roster: &Roster, column: usize) {
        let is_small = |name: &str| name.starts_with(char::is_lowercase);
        let newcomers: Vec<&str> = self.people.iter().skip(self.payers).collect();
        let Some(first) = newcomers.first() else { return };
        let described = roster.table.columns.describe(column);

        let are_payers_capitalised = !self.people.iter().take(self.payers).any(is_small);
        if let Some(word) = newcomers.iter().find(|name| is_small(name))
            && are_payers_capitalised
        {
            roster.table.origin.report(Message::warning(Code::InvalidSharers, format_args!(
                "{} in {described} does not look like a name, and is taken for a person; leave the \
                cell empty for everyone",
                quoted(word)
            )));
            return;
        }
        let others = match newcomers.len() - 1 {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        roster
            .table
            .origin
            .note(Code::ReadAs, format_args!("{}{others} shared, and paid nothing", quoted(first)));
    }

    fn shares(&mut self, cell: &str) -> Result<Shares, String> {
        let is_everyone = words::EVERYONE.has(cell) || words::BOTH.has(cell) && self.payers == 2;
        if is_everyone && !self.people.has(cell) {
            return Ok(Shares::default());
        }
        let mut names = Vec::new();
        let mut parts = Vec::new();
        for item in self.items(cell)? {
            match item.rsplit_once(':').filter(|_| !self.people.has(item)) {
                Some((name, part)) => {
                    names.push(name.trim());
                    parts.push(part.trim());
                }
                None => names.push(item),
            }
        }
        if !parts.is_empty() && parts.len() < names.len() {
            return Err(format!("{} must give a part for each name, or for none", quoted(cell)));
        }
        for name in &names {
            self.check_is_one_name(name)?;
        }

        let parts = self.decimals(&parts)?;
        let sharers: Vec<u32> = names.iter().map(|name| self.people.add(name)).collect();
        let mut sorted = sharers.clone();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            let name = self.people.quoted(pair[0]);
            return Err(format!("{name} is given twice; for a double share, write NAME:2"));
        }
        Ok(Shares { sharers, parts })
    }

    /// The names in a cell, each with any part.
    fn items<'c>(&self, cell: &'c str) -> Result<Vec<&'c str>, String> {
        // JSON has a list in brackets, with each name in quotes.
        if let Some(inside) = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let names = pieces(inside, &[',']).into_iter();
            return Ok(names.map(|name| name.trim_matches(['"', '\''])).collect());
        }
        if self.people.has(cell) {
            return Ok(vec![cell]);
        }
        if cell.contains(SURE_SEPARATORS) || self.is_one_with_a_part(cell) {
            return Ok(pieces(cell, &SURE_SEPARATORS));
        }

        let loose: Vec<&str> = loose_items(cell).collect();
        if !cell.contains(':') && loose.iter().all(|name| self.people.has(name)) {
            return Ok(loose);
        }
        let items = pieces(cell, &[',']);
        let has_known_name = loose.iter().any(|name| self.people.has(name));
        let is_surely_several = has_known_name || items.len() > 2 || cell.contains(':');
        if items.len() > 1 && (self.has_commas_in_names || !is_surely_several) {
            let cell = quoted(cell);
            return Err(format!(
                "{cell} may be one name or several; put ; between names, or after a lone one"
            ));
        }
        Ok(items)
    }

    /// Whether a cell is such as "Ida:12,50" or "Doe, Jane:2".
    fn is_one_with_a_part(&self, cell: &str) -> bool {
        cell.split_once(':').is_some_and(|(name, part)| {
            (self.people.has(name) || !name.contains(',')) && Written::parse(part.trim()).is_some()
        })
    }

    /// Refuses a new name that is more likely several people, or one with a part.
    fn check_is_one_name(&self, name: &str) -> Result<(), String> {
        if self.people.has(name) {
            return Ok(());
        }
        let has_joint = name.contains(['&', '/', '+']) || name.contains(" and ");
        let has_known_piece = loose_items(name).any(|piece| self.people.has(piece));
        let says_everyone = words::BOTH.has(name)
            || words::words(name).next().is_some_and(|it| words::EVERYONE.has(it));
        // "Ana only" is a phrase, and "Ana Maria" a name.
        let is_phrase = name.split(' ').any(|word| self.people.has(word))
            && name.split(' ').any(|word| word.chars().all(char::is_lowercase) && word.len() > 2)
            && name.contains(char::is_uppercase);
        if name.is_empty() || has_joint || has_known_piece || says_everyone || is_phrase {
            return Err(format!(
                "{} is not one name; put ; between names, and leave the cell empty for everyone",
                quoted(name)
            ));
        }

        // "Ida (2)", "Ida x2", "2x Ida" and "Ida=30" are not new people, and nor is "Ida Max".
        let is_padding = |c: char| c.is_ascii_digit() || " ()[]=*×.,%$€£".contains(c);
        let bare = name.trim_matches(is_padding);
        let bare = bare.strip_suffix(" x").or(bare.strip_prefix("x ")).unwrap_or(bare);
        let has_number = name.contains(|c: char| c.is_ascii_digit());
        let is_set_apart = name.len() > bare.len() + 1;
        if has_number && (bare.is_empty() || is_set_apart && self.people.has(bare)) {
            return Err(format!("{} is no name; write a part as in Ida:2;Max:1", quoted(name)));
        }
        if name.contains(' ') && name.split(' ').all(|word| self.people.has(word)) {
            return Err(format!("{} is not one name; put ; between names", quoted(name)));
        }
        Ok(())
    }

    fn add_parts(&self, row: &Row, column: usize, shares: &mut Shares) -> Result<(), String> {
        let cell = row.cell(column).text;
        if cell.is_empty() {
            return Ok(());
        }
        if !shares.parts.is_empty() {
            return Err("this row has parts both beside its names and in this column".to_owned());
        }
        let parts = numbers_in(cell, shares.sharers.len());
        if parts.len() != shares.sharers.len() {
            return Err(format!(
                "{} has {}, for {}; give one part for each name",
                quoted(cell),
                counted(parts.len(), "part"),
                counted(shares.sharers.len(), "name")
            ));
        }
        shares.parts = self.decimals(&parts)?;
        Ok(())
    }

    /// The parts of one expense as the protocol writes them.
    fn decimals(&self, parts: &[&str]) -> Result<Vec<String>, String> {
        let mut decimals = Vec::new();
        let mut percentages = 0;
        for part in parts {
            let decimal = Written::parse(part).and_then(|(number, evidence)| {
                percentages += usize::from(number.unit == "%");
                number.decimal(if let Evidence::Only(mark) = evidence { mark } else { self.mark })
            });
            decimals
                .push(decimal.ok_or_else(|| format!("the part {} is no number", quoted(part)))?);
        }
        if percentages > 0 && percentages < parts.len() {
            return Err("some of these parts are percentages, and some are not".to_owned());
        }
        without_common_sign(decimals)
    }
}

/// Some apps write every part of an expense as a debt, with a minus sign.
pub(super) fn without_common_sign(mut parts: Vec<String>) -> Result<Vec<String>, String> {
    let is_zero = |part: &String| !part.contains(|digit| matches!(digit, '1'..='9'));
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

/// The numbers in a cell of parts, for so many sharers. Commas part them where nothing else does.
pub(super) fn numbers_in(cell: &str, sharers: usize) -> Vec<&str> {
    let cell = cell.trim_matches(['[', ']']);
    let sure = pieces(cell, &[';', '|', '\n', ':', '/']);
    if sure.len() == 1 && sharers > 1 { pieces(cell, &[',']) } else { sure }
}

fn pieces<'c>(cell: &'c str, separators: &[char]) -> Vec<&'c str> {
    cell.split(separators).map(str::trim).filter(|piece| !piece.is_empty()).collect()
}
