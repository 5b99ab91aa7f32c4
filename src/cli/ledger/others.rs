//! The columns of a ledger that have no role, and the roles that they could have.

use super::columns::{DEBT, LedgerColumns, PARTS};
use super::grid::{self, Grid};
use super::harmless;
use super::lists::numbers_in;
use super::money;
use super::people::{People, loose_items};
use super::repayment;
use crate::cli::detect::{Cell, words};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::cli::table::Roster;
use crate::cli::text::listed;
use crate::error::quoted;
use crate::proto::Expense;

/// At most this many columns get a question in one run.
const MAX_QUESTIONS: usize = 20;

/// What the questions about the columns with no role depend on.
pub(super) struct Others<'a> {
    pub roster: &'a Roster,
    pub columns: &'a LedgerColumns,
    pub grid: &'a Grid,
    pub people: &'a People,
    pub expenses: &'a [Expense],
}

impl Others<'_> {
    pub fn ask(&self, with_a_role: &[usize]) {
        let mut questions = 0;
        for column in harmless::unaccounted(self.roster, with_a_role) {
            if questions == MAX_QUESTIONS {
                break;
            }
            if let Some(question) = self.repayment_shared_by_all(column) {
                self.roster.table.origin.report(question);
            } else if self.is_harmless(column) {
                continue;
            } else {
                harmless::ask(self.roster, column, self.readings(column));
            }
            questions += 1;
        }
    }

    /// A row that says that it pays someone back must also say that it is for that person.
    fn repayment_shared_by_all(&self, column: usize) -> Option<Message> {
        let is_in_doubt = |text: &str, expense: &Expense| {
            expense.sharers.is_empty() && repayment::is_described(text, self.people)
        };
        let mut rows = self.roster.rows.iter().zip(self.expenses);
        let (row, _) = rows.find(|(row, expense)| is_in_doubt(row.cell(column).text, expense))?;
        let text = format!(
            "{} may be a repayment; if so, name who received it in a column headed \"for\"",
            quoted(row.cell(column).text)
        );
        let skip = self.roster.table.set_to(Opt::SkipColumn, column);
        let question = Message::error(Code::UnusedColumn, text).at_line(row.line).in_column(column);
        Some(question.suggest(skip.when("it is an expense that everyone shared")))
    }

    fn is_harmless(&self, column: usize) -> bool {
        let Self { roster, expenses, .. } = *self;
        let cells = || roster.rows.iter().map(|row| row.cell(column));
        let repeats_payers = self.columns.payers.is_some_and(|payers| {
            roster.rows.iter().all(|row| row.cell(column).text == row.cell(payers).text)
        });
        if repeats_payers
            || cells().all(Cell::is_absent)
            || money::is_currency_column(&roster.table, column)
        {
            return true;
        }
        let is_counted_rightly = |row: usize, cell: Cell| {
            let expense = &expenses[row];
            let is_for_another = matches!(expense.sharers[..], [only] if only != expense.payer);
            harmless::says_income(cell.text) && expense.amount.starts_with('-')
                || is_for_another && repayment::is_hinted(cell.text, self.people)
        };
        !self.holds_names(column)
            && !self.may_be_a_persons(column)
            && !self.says_who_owes(column)
            && harmless::is_harmless(roster, column, is_counted_rightly)
    }

    /// Whether its cells hold just people's names, perhaps with numbers, and someone is known.
    fn holds_names(&self, column: usize) -> bool {
        let about = &self.roster.table.columns.all[column];
        let is_known = |item: &&str| {
            self.people
                .has(item.trim_end_matches(|c: char| c.is_ascii_digit() || " :=%.()".contains(c)))
                || self.people.has(item)
        };
        let filled =
            self.roster.rows.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_absent());
        let items: Vec<_> = filled.flat_map(|cell| loose_items(cell.text)).collect();
        about.is_mostly_text()
            && self.columns.payers.is_some()
            && 2 * items.iter().filter(|item| is_known(item)).count() >= items.len()
    }

    /// Whether it names a debtor or an uneven split, which matters even if every row has the same.
    fn says_who_owes(&self, column: usize) -> bool {
        let about = &self.roster.table.columns.all[column];
        let is_uneven = |text: &str| match numbers_in(text, 1)[..] {
            [only] => only.strip_suffix('%').is_some_and(|percent| {
                !money::add_up_to(
                    percent.parse().map(|it: f64| it * self.people.len() as f64),
                    "100",
                )
            }),
            ref parts => parts.iter().any(|part| *part != parts[0]),
        };
        let mut cells = self.roster.rows.iter().map(|row| row.cell(column).text);
        self.columns.sharers.is_none()
            && self.grid.columns.is_empty()
            && (DEBT.occur_in(&about.header) && about.could_be_names()
                || PARTS.occur_in(&about.header) && cells.any(is_uneven))
    }

    /// Whether it holds crosses, or parts under someone's name, or stands among the people's columns.
    fn may_be_a_persons(&self, column: usize) -> bool {
        let header = self.roster.table.columns.header(column);
        let ends = self.grid.columns.first().zip(self.grid.columns.last());
        let is_beside_grid = ends.is_some_and(|(first, last)| {
            (first.0.saturating_sub(1)..=last.0 + 1).contains(&column)
        });
        let is_named =
            self.columns.payers.is_some() && grid::split_at_name(header, self.people).is_some();
        let has_crosses =
            self.roster.rows.iter().any(|row| row.cell(column).text.eq_ignore_ascii_case("x"));
        (is_named || (is_beside_grid || has_crosses) && !harmless::is_descriptive(header))
            && grid::holds_parts(self.roster, column)
    }

    /// Suggests listing everyone, with each unknown name that may head a person's column.
    fn list_with_strangers(&self) -> Suggestion {
        let columns = &self.roster.table.columns;
        let mut free = harmless::unaccounted(self.roster, &self.columns.with_a_role());
        free.retain(|&column| {
            grid::split_at_name(columns.header(column), self.people).is_none()
                && self.may_be_a_persons(column)
        });
        let names: Vec<_> =
            free.iter().map(|&it| grid::without_suffix(columns.header(it))).collect();
        let are = if names.len() == 1 { "is a further person" } else { "are further people" };
        let quoted_names = Vec::from_iter(names.iter().map(|name| quoted(name)));
        self.people.list_with(&names).when(format_args!("{} {are}", listed(&quoted_names)))
    }

    /// The roles that the column could have.
    fn readings(&self, column: usize) -> Vec<Suggestion> {
        let table = &self.roster.table;
        let about = &table.columns.all[column];
        let mut readings = Vec::new();
        if self.columns.are_balances {
            let paid = table.set_to(Opt::ContributionColumn, self.columns.amounts);
            return Vec::from_iter(
                words::PORTION
                    .occur_in(&about.header)
                    .then(|| paid.when("the amounts are what each paid")),
            );
        }
        if self.may_be_a_persons(column) {
            if grid::split_at_name(&about.header, self.people).is_none() {
                readings.push(self.list_with_strangers());
            }
        } else if about.is_mostly_numbers()
            && self.columns.portions.is_none()
            && about.distinct > 1
            && !self.roster.rows.iter().any(|row| row.cell(column).text == "0")
        {
            readings.push(
                table
                    .set_to(Opt::PortionColumn, column)
                    .when("it says how many each payer stands for"),
            );
        }
        let has_lists =
            self.roster.rows.iter().any(|row| row.cell(column).text.contains([';', '|', '[']));
        let mut items = self.roster.rows.iter().flat_map(|row| loose_items(row.cell(column).text));
        let mentions_someone = about.is_mostly_text() && items.any(|item| self.people.has(item));
        if self.columns.sharers.is_none()
            && (mentions_someone
                || self.holds_names(column)
                || (has_lists || DEBT.occur_in(&about.header)) && about.could_be_names()
                || words::words(&about.header).any(|it| it.eq_ignore_ascii_case("for")))
        {
            readings.push(
                table
                    .set_to(Opt::ForColumn, column)
                    .when("it says who shared, or who owes the payer"),
            );
        } else if self.says_who_owes(column) {
            let condition = "you rewrite its cells with the names, as in Ida:60;Max:40";
            readings.push(table.set_to(Opt::ForColumn, column).when(condition));
        } else if has_lists && self.columns.sharers.is_some() && self.columns.parts.is_none() {
            readings.push(
                table.set_to(Opt::PartsColumn, column).when("it has a part for each who shared"),
            );
        }
        readings
    }
}
