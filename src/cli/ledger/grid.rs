//! A column for each person, with that person's part of each expense, or a mark.
//!
//! Such columns are told by their titles, which are the payers' names in one frame: "Ida" or
//! "Owed by Ida". Those who never paid have titles in the same frame.

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use super::layout::LedgerColumns;
use super::lists::without_common_sign;
use super::people::People;
use super::{Shares, add_up_to, is_one_digit, refuse_column};
use crate::cli::detect::{Cell, Evidence, Row, words};
use crate::cli::message::{Code, Outcome};
use crate::cli::options::Mark;
use crate::cli::table::Roster;
use crate::cli::text::listed;

/// Titles are searched for the names of this many people.
const MOST_PEOPLE: usize = 1000;

/// What stands before and after the name in a title.
#[derive(PartialEq, Eq, Hash)]
struct Frame {
    before: String,
    after: String,
}

impl Frame {
    /// The frame of a title that has someone's name in it as whole words. The longest name counts.
    fn around_a_name(title: &str, people: &People) -> Option<Self> {
        let mut found: Option<(usize, usize)> = None;
        for name in people.iter().take(MOST_PEOPLE) {
            let name: String = name.nfc().collect();
            let Some(start) = position_of_words(title, &name) else { continue };
            if found.is_none_or(|(_, longest)| name.len() > longest) {
                found = Some((start, name.len()));
            }
        }
        let (start, length) = found?;
        Some(Self { before: title[..start].to_owned(), after: title[start + length..].to_owned() })
    }

    fn name_in<'a>(&self, title: &'a str) -> Option<&'a str> {
        let name = title.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        if name.is_empty() { None } else { Some(name) }
    }

    fn is_bare(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// Whether it says that its columns hold what each paid or is owed, and not what each used.
    fn is_about_paying(&self) -> bool {
        let text = format!("{} {}", self.before, self.after);
        let says_paid = words::PAID.occur_in(&text) && !words::SHARERS.occur_in(&text);
        says_paid || words::BALANCE.occur_in(&text)
    }
}

/// Where `name` stands in `title`, in any ASCII case, with no letter or digit touching it.
fn position_of_words(title: &str, name: &str) -> Option<usize> {
    let lower_title = title.to_ascii_lowercase();
    let lower_name = name.to_ascii_lowercase();
    let mut starts = lower_title.match_indices(&lower_name).map(|(start, _)| start);
    starts.find(|&start| {
        !title[..start].ends_with(char::is_alphanumeric)
            && !title[start + name.len()..].starts_with(char::is_alphanumeric)
    })
}

pub(super) struct Grid {
    /// Each column with its person's name.
    columns: Vec<(usize, String)>,
}

impl Grid {
    /// Finds the one grid of parts, if there is any, and marks its columns as used.
    pub fn find(
        roster: &Roster,
        layout: &mut LedgerColumns,
        people: &People,
        amounts: &[String],
    ) -> Outcome<Option<Self>> {
        if layout.payer.is_none() {
            return Ok(None);
        }
        let mut unused = layout.unused(roster);
        let mut frames = IndexMap::<Frame, Vec<usize>>::new();
        for &column in &unused {
            if let Some(frame) = Frame::around_a_name(&title(roster, column), people) {
                frames.entry(frame).or_default().push(column);
            }
        }
        unused.retain(|column| !frames.values().flatten().any(|framed| framed == column));

        let mut found = None;
        for (frame, known) in &frames {
            let grid = Self::in_frame(roster, frame, known, &unused, people, amounts);
            layout.grid.extend(grid.columns.iter().map(|&(column, _)| column));
            if frame.is_about_paying() && grid.repeats_the_payers(roster, amounts) {
                continue;
            }
            let problem = if frame.is_about_paying() {
                "says what one person paid or is owed, which the other columns do not agree with"
            } else if found.is_some() {
                "is one person's, and so are other columns that say who shared"
            } else if grid.columns.len() == 1 {
                "is one person's, and nobody else has such a column"
            } else {
                found = Some(grid);
                continue;
            };
            return Err(refuse_column(roster, known[0], problem, None));
        }
        Ok(found)
    }

    /// The `known` columns, whose titles have payers' names, and those of the `others` that are
    /// people's too.
    fn in_frame(
        roster: &Roster,
        frame: &Frame,
        known: &[usize],
        others: &[usize],
        people: &People,
        amounts: &[String],
    ) -> Self {
        let mut members = known.to_vec();
        let fits = |column: usize| {
            others.contains(&column) && frame.name_in(&title(roster, column)).is_some()
        };
        if frame.is_bare() {
            // Any title fits, so only the neighbours that look like the others are taken.
            let are_in_words = known.iter().any(|&column| has_words(roster, column));
            let is_person = |&column: &usize| {
                let is_alike = are_in_words || !has_words(roster, column);
                fits(column) && could_be_a_person(roster, column) && is_alike
            };
            let first = known[0];
            let last = known[known.len() - 1];
            members.extend((first..last).filter(is_person));
            members.extend((0..first).rev().take_while(is_person));
            members.extend((last + 1..roster.table.columns.len()).take_while(is_person));
            if are_amounts(roster, known, amounts) {
                members.retain(|&column| known.contains(&column) || is_blank(roster, column));
            }
        } else {
            members.extend(others.iter().copied().filter(|&column| fits(column)));
        }
        members.sort_unstable();

        let mut columns = Vec::new();
        for column in members {
            let title = title(roster, column);
            let name = frame.name_in(&title).unwrap_or(&title);
            let as_payer = people.iter().take(MOST_PEOPLE).find(|it| it.eq_ignore_ascii_case(name));
            let name = if people.has(name) { name } else { as_payer.unwrap_or(name) };
            columns.push((column, name.to_owned()));
        }
        Self { columns }
    }

    /// Whether each row has just its amount, in its payer's column.
    fn repeats_the_payers(&self, roster: &Roster, amounts: &[String]) -> bool {
        roster.rows.iter().zip(&roster.names()).zip(amounts).all(|((row, payer), amount)| {
            self.columns.iter().all(|(column, name)| {
                let figure = rough_decimal(row.cell(*column), roster);
                add_up_to([figure.as_str()], if name == payer { amount } else { "0" })
            })
        })
    }

    /// Sets each row's shares. Where a list says who shared too, the two must agree.
    pub fn read(&self, roster: &Roster, people: &mut People, all: &mut [Shares]) -> Outcome<()> {
        let table = &roster.table;
        let mut persons = Vec::new();
        let mut styles = Vec::new();
        for (column, name) in &self.columns {
            let has_column = |payer: &str| self.columns.iter().any(|(_, other)| other == payer);
            let is_meant = |payer: &str| is_short_for(name, payer) && !has_column(payer);
            if !people.has(name) && people.iter().take(MOST_PEOPLE).any(is_meant) {
                let problem =
                    "may be that of a payer with a longer name; write it the same way in both";
                return Err(refuse_column(roster, *column, problem, None));
            }
            let person = people.add(name);
            if persons.contains(&person) {
                return Err(refuse_column(roster, *column, "is a second one for its person", None));
            }
            persons.push(person);
            styles.push(table.style(&roster.rows, *column));
        }

        let mut first_blank_line = None;
        for (row, shares) in roster.rows.iter().zip(all) {
            if self.columns.iter().all(|&(column, _)| row.cell(column).is_absent()) {
                if shares.sharers.is_empty() {
                    first_blank_line.get_or_insert(row.line);
                }
                continue;
            }
            let mut parts = Vec::new();
            for (&(column, _), style) in self.columns.iter().zip(&styles) {
                parts.push(match mark_in(row.cell(column)) {
                    Some(is_marked) => u8::from(is_marked).to_string(),
                    None => style.decimal(row.cell(column)).map_err(|_| {
                        table.wrong_cell(
                            Code::NotANumber,
                            row,
                            column,
                            "this share is not a number",
                        )
                    })?,
                });
            }
            *shares = self.shares(roster, row, &persons, parts, shares)?;
        }

        let names: Vec<&str> = self.columns.iter().map(|(_, name)| name.as_str()).collect();
        table.origin.note(
            Code::ReadAs,
            format_args!("the shares are in a column each for {}", listed(&names)),
        );
        if let Some(line) = first_blank_line {
            table.origin.note(
                Code::ReadAs,
                format_args!("a row with no shares, as on line {line}, is everyone's"),
            );
        }
        Ok(())
    }

    fn shares(
        &self,
        roster: &Roster,
        row: &Row,
        persons: &[u32],
        parts: Vec<String>,
        listed: &Shares,
    ) -> Outcome<Shares> {
        let wrong = |cause: &str| {
            let first = self.columns[0].0;
            let from = roster.table.columns.describe(first);
            roster.table.wrong_cell(
                Code::InvalidParts,
                row,
                first,
                format_args!("from {from} on, {cause}"),
            )
        };
        let is_marked = |&(column, _): &(usize, String)| mark_in(row.cell(column)) == Some(true);
        let is_number = |&(column, _): &(usize, String)| mark_in(row.cell(column)).is_none();
        // A mark counts as 1, which goes with a double share of 2, and not with an amount.
        let has_large_part = parts.iter().any(|part| !is_one_digit(part));
        if self.columns.iter().any(is_marked)
            && self.columns.iter().any(is_number)
            && has_large_part
        {
            return Err(wrong("some people have a mark and others an amount"));
        }

        let mut shares = Shares::default();
        for (&person, part) in
            persons.iter().zip(without_common_sign(parts).map_err(|it| wrong(&it))?)
        {
            if part.contains(|digit| matches!(digit, '1'..='9')) {
                shares.sharers.push(person);
                shares.parts.push(part);
            }
        }
        let is_listed = |person: &u32| listed.sharers.contains(person);
        let agrees = shares.sharers.len() == listed.sharers.len()
            && shares.sharers.iter().all(is_listed)
            && listed.parts.is_empty();
        if !listed.sharers.is_empty() && !agrees {
            return Err(wrong("the people's columns do not agree with the list of who shared"));
        }
        Ok(shares)
    }
}

fn title(roster: &Roster, column: usize) -> String {
    roster.table.columns.all[column].header.nfc().collect()
}

/// Whether a cell says that its person shared, unless it says how much.
fn mark_in(cell: Cell) -> Option<bool> {
    if cell.is_absent() || words::NO.has(cell.text) {
        Some(false)
    } else if words::YES.has(cell.text) {
        Some(true)
    } else {
        None
    }
}

fn is_blank(roster: &Roster, column: usize) -> bool {
    roster.rows.iter().all(|row| row.cell(column).is_absent())
}

/// Whether a column holds only parts and marks, under a title that is no word for something else.
pub(super) fn could_be_a_person(roster: &Roster, column: usize) -> bool {
    let about = &roster.table.columns.all[column];
    let other_things =
        [words::AMOUNT, words::COST, words::BALANCE, words::PORTION, words::NO_PERSON];
    let mut cells = roster.rows.iter().map(|row| row.cell(column));
    !about.is_index
        && !about.header.ends_with('?')
        && !other_things.iter().any(|words| words.occur_in(&about.header))
        && cells.all(|cell| cell.is_number() || mark_in(cell).is_some())
}

/// Whether a title is the start of someone's longer name, or their initials: "Ana" or "AR".
pub(super) fn is_short_for_a_name(title: &str, people: &People) -> bool {
    !title.is_empty() && people.iter().take(MOST_PEOPLE).any(|name| is_short_for(title, name))
}

fn is_short_for(title: &str, name: &str) -> bool {
    let initials: String = name.split(' ').filter_map(|word| word.chars().next()).collect();
    title != name && (name.starts_with(title) || initials == title)
}

/// Whether a column says yes and no in words.
fn has_words(roster: &Roster, column: usize) -> bool {
    roster.rows.iter().any(|row| {
        let cell = row.cell(column);
        cell.text.chars().count() > 1 && !cell.is_absent() && mark_in(cell).is_some()
    })
}

/// Whether these columns add up to the amount in every row.
pub(super) fn are_amounts(roster: &Roster, columns: &[usize], amounts: &[String]) -> bool {
    roster.rows.iter().zip(amounts).all(|(row, amount)| {
        let figures: Vec<String> =
            columns.iter().map(|&column| rough_decimal(row.cell(column), roster)).collect();
        add_up_to(figures.iter().map(String::as_str), amount)
    })
}

/// A cell's number by its own evidence, or nothing. It only serves to tell what a column is.
fn rough_decimal(cell: Cell, roster: &Roster) -> String {
    let usual_mark = roster.table.options.decimal_mark.unwrap_or(Mark::Point);
    let decimal = cell.number().and_then(|(number, evidence)| {
        number.decimal(if let Evidence::Only(mark) = evidence { mark } else { usual_mark })
    });
    decimal.unwrap_or_default()
}
