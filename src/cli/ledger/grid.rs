//! A column for each person, with that person's part of each expense, or a tick.
//!
//! A column is a person's if its header is a known name, alone or as in "Owed by Ida" and "Ida's
//! share". Others with the same prefix are people's too if all of them add up to the amounts.

use indexmap::IndexMap;

use super::lists::without_common_sign;
use super::model::Shares;
use super::money::add_up_to;
use super::people::People;
use crate::cli::detect::words::Words;
use crate::cli::detect::{Cell, Evidence, Row};
use crate::cli::message::{Code, Outcome};
use crate::cli::options::Mark;
use crate::cli::table::Roster;
use crate::cli::text::{is_zero, listed};

const YES: Words = Words("x y yes true ja oui sí ✓ ✔ ✅ ☑");
const NO: Words = Words("n no false nein non");

/// A prefix that says that its columns hold what each paid or is owed, and not what each used.
const PAYING: Words = Words("paid spent balance bezahlt payé pagado");

#[derive(Default)]
pub(super) struct Grid {
    /// Each column with its person's name.
    pub columns: Vec<(usize, String)>,
    /// Columns that only repeat the amount under its payer's name.
    pub redundant: Vec<usize>,
}

impl Grid {
    /// `free` are the columns with no role so far. `payers` and `amounts` have an entry for each row.
    pub fn find(
        roster: &Roster,
        free: &[usize],
        people: &People,
        payers: &[u32],
        amounts: &[String],
    ) -> Self {
        let header = |column: usize| without_suffix(roster.table.columns.header(column));
        let mut free = free.to_vec();
        free.retain(|&column| holds_parts(roster, column));
        let mut by_prefix = IndexMap::<&str, Vec<(usize, String)>>::new();
        for &column in &free {
            if let Some((prefix, name)) = split_at_name(header(column), people) {
                by_prefix.entry(prefix).or_default().push((column, name.to_owned()));
            }
        }
        free.retain(|&column| split_at_name(header(column), people).is_none());

        let mut grid = Self::default();
        for (prefix, known) in by_prefix {
            let others = free.iter().filter_map(|&column| {
                Some((column, header(column).strip_prefix(prefix)?.to_owned()))
            });
            let all: Vec<_> =
                known.iter().cloned().chain(others.filter(|(_, name)| !name.is_empty())).collect();
            let in_every_row = |holds: &dyn Fn(&Row, u32, &str) -> bool| {
                roster
                    .rows
                    .iter()
                    .zip(payers)
                    .zip(amounts)
                    .all(|((row, &payer), amount)| holds(row, payer, amount))
            };
            let adds_up = |columns: &[(usize, String)]| {
                in_every_row(&|row, _, amount| {
                    add_up_to(columns.iter().map(|(it, _)| rough(row.cell(*it))), amount)
                })
            };
            if PAYING.occur_in(prefix) && !prefix.to_lowercase().contains("for") {
                let is_own = |row: &Row, payer: u32, amount: &str| {
                    all.iter().all(|(it, name)| {
                        add_up_to(
                            [rough(row.cell(*it))],
                            if people.find(name) == Some(payer) { amount } else { "0" },
                        )
                    })
                };
                grid.redundant.extend(
                    all.iter().map(|&(column, _)| column).filter(|_| in_every_row(&is_own)),
                );
            } else if grid.columns.is_empty() && !adds_up(&known) && adds_up(&all) {
                grid.columns = all;
            } else if grid.columns.is_empty() && known.len() > 1 {
                grid.columns = known;
            }
        }
        grid.columns.sort_unstable();
        grid
    }

    /// Sets each row's shares. Where a list says who shared too, the two must agree.
    pub fn read(&self, roster: &Roster, people: &mut People, all: &mut [Shares]) -> Outcome<()> {
        let table = &roster.table;
        let Some(&(first, _)) = self.columns.first() else { return Ok(()) };
        let persons: Vec<_> =
            self.columns.iter().map(|(_, name)| people.add(name, table.columns.line)).collect();
        let styles: Vec<_> =
            self.columns.iter().map(|&(column, _)| table.style(&roster.rows, column)).collect();
        for (row, shares) in roster.rows.iter().zip(all) {
            let cells: Vec<_> = self.columns.iter().map(|&(column, _)| row.cell(column)).collect();
            if cells.iter().all(|cell| cell.is_absent()) {
                continue;
            }
            let wrong = |cause: &str| {
                table.wrong_cell(
                    Code::InvalidParts,
                    row,
                    first,
                    format_args!("from {} on, {cause}", table.columns.describe(first)),
                )
            };
            let mut parts = Vec::new();
            for (&cell, style) in cells.iter().zip(&styles) {
                parts.push(match tick(cell) {
                    Some(is_ticked) => u8::from(is_ticked).to_string(),
                    None => style
                        .decimal(cell)
                        .map_err(|_| wrong("the numbers are not all written in one style"))?,
                });
            }
            // `x` means one share, so it may be mixed with small counts but not with money.
            if cells.iter().any(|&cell| tick(cell) == Some(true))
                && parts.iter().any(|part| part.len() > 1)
            {
                return Err(wrong("some people have a tick and others an amount"));
            }

            let parts =
                persons.iter().zip(without_common_sign(parts).map_err(|cause| wrong(&cause))?);
            let (sharers, parts): (Vec<u32>, _) = parts.filter(|(_, part)| !is_zero(part)).unzip();
            let agrees = shares.parts.is_empty()
                && sharers.len() == shares.sharers.len()
                && sharers.iter().all(|it| shares.sharers.contains(it));
            if !shares.sharers.is_empty() && !agrees {
                return Err(wrong("the people's columns do not agree with the list of who shared"));
            }
            let unit = styles.iter().map(|style| &style.unit).max().cloned().unwrap_or_default();
            *shares = Shares { sharers, parts, unit };
        }
        let names: Vec<&str> = self.columns.iter().map(|(_, name)| name.as_str()).collect();
        let text = format!(
            "the shares are in a column each for {}; a row with none is everyone's",
            listed(&names)
        );
        table.origin.note(Code::ColumnUsed, text);
        Ok(())
    }
}

/// "Ida", from "Ida's share" or "Ida %".
pub(super) fn without_suffix(header: &str) -> &str {
    const SUFFIXES: [&str; 7] = ["'s share", "’s share", " share", "_share", " owes", " %", " (%)"];
    let strip = |suffix: &&str| {
        let (name, end) = header.split_at_checked(header.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some(name)
    };
    SUFFIXES.iter().find_map(strip).unwrap_or(header)
}

/// The words before a known name, and that name. The longest name counts.
pub(super) fn split_at_name<'h>(header: &'h str, people: &People) -> Option<(&'h str, &'h str)> {
    const MAX_PREFIX_WORDS: usize = 4;
    let header = without_suffix(header);
    let starts =
        header.match_indices([' ', '_', '.', ':']).take(MAX_PREFIX_WORDS).map(|(at, _)| at + 1);
    [0].into_iter()
        .chain(starts)
        .map(|start| header.split_at(start))
        .find(|(_, name)| people.has(name))
}

/// Whether a column holds only numbers and ticks.
pub(super) fn holds_parts(roster: &Roster, column: usize) -> bool {
    roster
        .rows
        .iter()
        .map(|row| row.cell(column))
        .all(|cell| cell.is_number() || tick(cell).is_some())
}

/// Whether a cell says that its person shared, unless it says how much.
fn tick(cell: Cell) -> Option<bool> {
    if cell.is_absent() || NO.has(cell.text) {
        return Some(false);
    }
    YES.has(cell.text).then_some(true)
}

/// A cell's number by its own evidence, or zero. It only serves to tell what a column is.
fn rough(cell: Cell) -> f64 {
    let decimal = cell.number().and_then(|(number, evidence)| {
        number.decimal(if let Evidence::Only(mark) = evidence { mark } else { Mark::Point })
    });
    decimal.and_then(|decimal| decimal.parse().ok()).unwrap_or(0.0)
}
