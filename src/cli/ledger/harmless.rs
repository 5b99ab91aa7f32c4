//! Which columns of a table about money can be left unread. Any other gets a question.
//!
//! No list of harmful columns is ever complete, so this lists the harmless ones.

use indexmap::IndexSet;

use super::repayment::REPAYMENT;
use crate::cli::detect::words::{self, Words};
use crate::cli::detect::{Cell, Row};
use crate::cli::message::{Code, Suggestion};
use crate::cli::options::Opt;
use crate::cli::table::{Roster, Table};
use crate::cli::text::listed;
use crate::error::quoted;

/// A header is descriptive if it has one of these words, and beside it only those of the next list.
const DESCRIPTIVE: Words = Words(
    "item items description desc details detail what title subject expense purpose reason activity \
    category note notes comment comments memo remark remarks shop store merchant vendor place location \
    where venue city country method card receipt invoice reference ref email mail phone address \
    account iban bank zip postcode date day time when id number tag tags url link label \
    titel beschreibung bezeichnung artikel zweck verwendungszweck was wofür kategorie notiz bemerkung kommentar \
    datum libellé objet quoi catégorie remarque commentaire concepto descripción categoría nota fecha",
);
const NEUTRAL: Words =
    Words("of the for no e payment name transaction expense claim order street did you buy it");

/// Cells that say that their row is no ordinary expense or claim.
const INCOME: Words =
    Words("income revenue refund einnahme einnahmen erstattung revenu recette ingreso");
const VOID: Words = Words(
    "deleted cancelled canceled refunded void voided removed withdrawn rejected duplicate settled personal private \
    gelöscht storniert privat supprimé annulé eliminado anulado",
);

/// Headers under which even an id is a status: "type_id".
const STATUS: Words = Words("status state type kind");

/// A question lists this many of a column's values.
const MAX_LISTED: usize = 6;

pub(in crate::cli) fn is_descriptive(header: &str) -> bool {
    DESCRIPTIVE.occur_in(header)
        && words::words(header).all(|word| DESCRIPTIVE.has(word) || NEUTRAL.has(word))
}

/// The columns that have no role, and that no option names. Hidden ones are among them.
pub(in crate::cli) fn unaccounted(roster: &Roster, with_a_role: &[usize]) -> Vec<usize> {
    let mut is_free = vec![true; roster.table.columns.len()];
    for &column in with_a_role.iter().chain(&roster.table.settled_columns()) {
        if let Some(is_free) = is_free.get_mut(column) {
            *is_free = false;
        }
    }
    (0..is_free.len()).filter(|&column| is_free[column]).collect()
}

/// Whether a column is empty or constant, is the row's date or id, or has a descriptive header.
/// `is_counted_rightly` excuses a row whose cell says "income" or "repayment".
pub(in crate::cli) fn is_harmless(
    roster: &Roster,
    column: usize,
    is_counted_rightly: impl Fn(usize, Cell) -> bool,
) -> bool {
    let about = &roster.table.columns.all[column];
    let cells = || roster.rows.iter().map(|row| row.cell(column));
    let first = roster.rows.first().map_or("", |row| row.cell(column).text);
    let is_constant = cells().all(|cell| {
        cell.text == first || cell.is_absent() && Cell { text: first, ..cell }.is_absent()
    });
    // A date or an id that only some rows have may say that they were deleted.
    let is_full = cells().all(|cell| !cell.is_absent());
    let is_date = is_full && about.dates > 0 && about.dates == about.texts + about.numbers;
    let is_key = (about.is_index || about.header.ends_with('#'))
        && (about.has_unique_values() || about.texts == 0)
        && !STATUS.occur_in(&about.header);
    let is_id = is_full && is_key || words::INDEX.are_all_of(&about.header);
    let says_otherwise = cells()
        .enumerate()
        .any(|(row, cell)| says_otherwise(cell.text) && !is_counted_rightly(row, cell));
    (is_constant || is_date || is_id || is_descriptive(&about.header)) && !says_otherwise
}

fn says_otherwise(text: &str) -> bool {
    says_income(text) || says_void(text) || REPAYMENT.has(text)
}

/// "Income" or "Hotel refund".
pub(in crate::cli) fn says_income(text: &str) -> bool {
    INCOME.has(text) || Words("refund").occur_in(text)
}

/// "Deleted", "(void)" or "Cancelled, refunded".
fn says_void(text: &str) -> bool {
    VOID.occur_in(text) && words::words(text).all(|word| VOID.has(word))
}

/// Lists the column's values, and offers to leave out the rows with those that stand out.
pub(in crate::cli) fn ask(roster: &Roster, column: usize, mut readings: Vec<Suggestion>) {
    let table = &roster.table;
    let values: IndexSet<&str> = roster.rows.iter().map(|row| row.cell(column).text).collect();
    let mut shown: Vec<_> = values.iter().take(MAX_LISTED).map(|value| quoted(value)).collect();
    if values.len() > MAX_LISTED {
        shown.push("...".to_owned());
    }

    let count = |value: &&&str| {
        roster.rows.iter().filter(|row: &&Row| row.cell(column).text == **value).count()
    };
    // A status or a type has a few values, which repeat.
    let has_few_values =
        values.len() == 2 || (2..roster.rows.len().min(MAX_LISTED + 1)).contains(&values.len());
    let rarest = || has_few_values.then(|| values.iter().rev().min_by_key(count)).flatten();
    let mut odd: Vec<&str> = values.iter().copied().filter(|value| says_otherwise(value)).collect();
    let is_a_mark = odd.is_empty() && values.len() > 1 && values.contains("");
    if odd.is_empty() {
        odd.extend(rarest());
    }
    if readings.is_empty() {
        readings = if is_a_mark {
            ways_to_read_a_mark(table, column)
        } else {
            ways_to_count(table, column, &odd)
        };
    }
    let problem =
        format!("is not used, and may change who gets what; it holds {}", shown.join(", "));
    table.ask_about_column(Code::UnusedColumn, column, &problem, readings);
}

/// A column that only some rows fill in may mark those that count, or those that do not.
fn ways_to_read_a_mark(table: &Table, column: usize) -> Vec<Suggestion> {
    let header = table.columns.for_an_option(column);
    vec![
        Suggestion::set(Opt::Where, format_args!("{header}="))
            .when("only the rows where it is empty count"),
        Suggestion::set(Opt::Where, format_args!("{header}!="))
            .when("only the rows where it is filled in count"),
    ]
}

/// The rows with these values may be income, or may not count. Each suggestion covers all of them.
fn ways_to_count(table: &Table, column: usize, values: &[&str]) -> Vec<Suggestion> {
    // A suggestion sets at most two options.
    if values.len() > 2 {
        return vec![Suggestion::option(Opt::Where).to("leave out each value that does not count")];
    }
    let header = table.columns.for_an_option(column);
    let can_negate = table.options.payment.is_none() && !VOID.occur_in(&header);
    let mut income = values.to_vec();
    income.retain(|it| can_negate && !it.is_empty() && !says_void(it) && !REPAYMENT.has(it));

    let negating = |negated: &[&str]| {
        let mut settings = values.iter().map(|value| {
            if negated.contains(value) {
                (Opt::Negate, format!("{header}={value}"))
            } else {
                (Opt::Where, format!("{header}!={value}"))
            }
        });
        let first = settings.next().map(|(option, value)| Suggestion::set(option, value))?;
        Some(settings.fold(first, |all, (option, value)| all.and(option, value)))
    };
    let in_words = |values: &[&str]| listed(&Vec::from_iter(values.iter().map(|it| quoted(it))));
    let as_income = negating(&income).filter(|_| !income.is_empty()).map(|it| {
        it.when(format_args!(
            "the rows with {} are money that the payer received",
            in_words(&income)
        ))
    });
    let left_out = negating(&[])
        .map(|it| it.when(format_args!("the rows with {} do not count", in_words(values))));
    as_income.into_iter().chain(left_out).collect()
}
