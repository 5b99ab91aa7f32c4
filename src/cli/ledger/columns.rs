//! Which column of a ledger holds what.

use super::{harmless, money};
use crate::cli::detect::Column;
use crate::cli::detect::words::{self, Words};
use crate::cli::message::{Code, Message, Outcome};
use crate::cli::options::Opt;
use crate::cli::table::{Role, Table};
use crate::error::quoted;

const COST: Words = Words("cost costs price total sum betrag montant importe");
const BALANCE: Words = Words("balance balances saldo");
const PAYER: Words = Words("payer payers paidby buyer zahler payeur pagador");
const PAID: Words = Words("paid bought spent bezahlt payé pagado");
const BY_WHOM: Words = Words("by who von wer par qui por quién");
/// Headers of a column that says whose a row is.
const PERSON: Words =
    Words("name names your who person member friend flat apartment household family contributor");
/// Headers of one side of a debt, which leave its direction in doubt.
pub(super) const DEBT: Words =
    Words("debtor debtors creditor creditors lender borrower borrowers owes owed to");
/// Headers of a column that says who shared, whoever is in it.
const FOR: Words =
    Words("for whom participants beneficiaries between among owers sharers für wen para pour voor");
const SPLIT: Words = Words("split shared with");
pub(super) const PARTS: Words = Words("part parts share shares split splits ratio weight weights");

const ONLY_FOR_EXPENSES: &[Opt] =
    &[Opt::ForColumn, Opt::PartsColumn, Opt::PortionColumn, Opt::Negate];

pub(super) struct LedgerColumns {
    pub amounts: usize,
    /// Whether the amounts are what each is owed, and not what each paid.
    pub are_balances: bool,
    /// There is none where each row is a person with no name.
    pub payers: Option<usize>,
    pub portions: Option<usize>,
    /// Who shared each expense.
    pub sharers: Option<usize>,
    /// A number for each of those.
    pub parts: Option<usize>,
}

impl LedgerColumns {
    pub fn find(table: &Table) -> Outcome<Self> {
        let options = &table.options;
        let mut sharers = table.named(options.for_column.as_deref(), Opt::ForColumn)?;
        let parts = table.named(options.parts_column.as_deref(), Opt::PartsColumn)?;
        let balances = table.named(options.balance_column.as_deref(), Opt::BalanceColumn)?;
        let has_payers = options.name_column.is_some() || options.sum_by.is_some();
        let mut payers = if has_payers { table.name_column(&[])? } else { None };
        let mut taken: Vec<_> = [sharers, parts, payers].into_iter().flatten().collect();

        let amounts = match balances {
            Some(column) => column,
            None => find_amounts(table, &taken)?,
        };
        taken.push(amounts);
        let are_balances = balances.is_some()
            || BALANCE.occur_in(table.columns.header(amounts))
                && options.contribution_column.is_none();
        if are_balances && let Some(option) = options.first_of(ONLY_FOR_EXPENSES) {
            return Err(not_for_balances(table, option, amounts).into());
        }

        let mut portions = None;
        if !are_balances {
            let role = Role::new(
                "portions",
                Opt::PortionColumn,
                options.portion_column.as_deref(),
                words::PORTION,
            );
            portions = table.optional(role, &taken)?;
            if sharers.is_none()
                && let [only] = table
                    .columns
                    .matching(&[&taken[..], &table.settled_columns()].concat(), is_of_sharers)[..]
            {
                sharers = Some(table.take(only, Opt::ForColumn));
            }
            taken.extend(portions.into_iter().chain(sharers));
        }
        if payers.is_none() {
            payers = find_payers(table, &taken, sharers)?
                .map(|column| table.take(column, Opt::NameColumn));
        }
        if parts.is_some() && sharers.is_none() {
            return Err(Message::needs(Opt::PartsColumn, vec![Opt::ForColumn]).into());
        }
        Ok(Self { amounts, are_balances, payers, portions, sharers, parts })
    }

    pub fn with_a_role(&self) -> Vec<usize> {
        [Some(self.amounts), self.payers, self.portions, self.sharers, self.parts]
            .into_iter()
            .flatten()
            .collect()
    }
}

/// A ledger's amounts may be headed "cost" or "total" too, beside a column for each person.
fn find_amounts(table: &Table, taken: &[usize]) -> Outcome<usize> {
    let given = table.options.contribution_column.as_deref();
    let role = Role::new("amounts", Opt::ContributionColumn, given, words::AMOUNT);
    let has_usual_header = given.is_some() || !table.columns.fitting(role.words, taken).is_empty();
    let column = match table.columns.fitting(COST, taken)[..] {
        [column] if !has_usual_header => table.take(column, role.option),
        _ => table.required(role, taken)?,
    };
    // What the other columns are depends on this one.
    table.origin.finish(Ok(column))
}

fn not_for_balances(table: &Table, option: Opt, balances: usize) -> Message {
    let text = format!("it does not apply to the balances in {}", table.columns.describe(balances));
    let as_paid = table.set_to(Opt::ContributionColumn, balances).when("they are amounts paid");
    Message::error(Code::OptionConflict, text).about(option).suggest(as_paid)
}

/// "For", "For whom" or "Split between", but not "What for" or "Paid for", which may be things.
fn is_of_sharers(column: &Column) -> bool {
    let mut all = words::words(&column.header);
    let says_so = FOR.occur_in(&column.header) || words::words(&column.header).count() == 2;
    says_so && all.all(|word| FOR.has(word) || SPLIT.has(word)) && column.dates == 0
}

/// "Payer", "Paid by" or "Who paid".
pub(super) fn is_of_payers(header: &str) -> bool {
    PAYER.occur_in(header) || PAID.occur_in(header) && BY_WHOM.occur_in(header)
}

/// The column whose header says that it holds the payers, or else the only candidate.
fn find_payers(table: &Table, taken: &[usize], sharers: Option<usize>) -> Outcome<Option<usize>> {
    let columns = &table.columns;
    let mut headed = columns.matching(taken, |it| is_of_payers(&it.header) && it.dates == 0);
    // Of "payer_id", "payer_weight" and "payer_name", the last.
    if headed.iter().any(|&column| columns.all[column].could_be_names()) {
        headed.retain(|&column| columns.all[column].could_be_names());
    }
    if headed.len() > 1 {
        headed.retain(|&column| !words::INDEX.occur_in(columns.header(column)));
    }
    if let [only] = headed[..] {
        return Ok(Some(only));
    }

    // People may go by ids, as under "Flat no".
    let all = columns.matching(taken, |it| {
        it.distinct > 0 && it.dates == 0 && (!it.is_index || PERSON.are_all_of(&it.header))
    });
    let mut candidates = all.clone();
    candidates.retain(|&it| {
        columns.all[it].could_be_names()
            && !harmless::is_descriptive(columns.header(it))
            && !money::is_currency_column(table, it)
    });
    // "Name" beside "Who" may be the name of the expense.
    let mut named = all.clone();
    named.retain(|&column| {
        PERSON.are_all_of(columns.header(column)) || PERSON.has(columns.header(column))
    });
    // Payers tend to repeat, and things do not.
    let is_rival = |other: usize, chosen: usize| {
        let about = &columns.all[other];
        let repeats_alone = repeats(about) && !repeats(&columns.all[chosen]);
        other != chosen
            && about.could_be_names()
            && (repeats_alone || DEBT.are_all_of(&about.header))
    };
    let has_rival = |chosen, others: &[usize]| others.iter().any(|&other| is_rival(other, chosen));
    match (&named[..], &candidates[..]) {
        (&[only], _) if !has_rival(only, &candidates) => Ok(Some(only)),
        ([], &[only]) if !has_rival(only, &all) => Ok(Some(only)),
        _ if all.is_empty() => Ok(None),
        _ => {
            Err(which_payers(table, if candidates.len() > 1 { &candidates } else { &all }, sharers)
                .into())
        }
    }
}

fn repeats(column: &Column) -> bool {
    !column.has_unique_values()
}

/// Where two columns hold the same names, each direction is offered in words.
fn which_payers(table: &Table, candidates: &[usize], sharers: Option<usize>) -> Message {
    let columns = &table.columns;
    let text = format!("no header says who paid, which could be in {}", columns.list(candidates));
    let mut question = Message::error(Code::WhichColumn, text).at_line(columns.line);
    let has =
        |column: usize, name: &str| table.sample.iter().any(|row| row.cell(column).text == name);
    let are_both_names = |one: usize, other: usize| {
        let says_debt = |column| DEBT.occur_in(columns.header(column));
        says_debt(one)
            || says_debt(other)
            || table.sample.iter().any(|row| has(other, row.cell(one).text))
    };
    for &column in candidates.iter().take(12) {
        let payers = table.set_to(Opt::NameColumn, column);
        question = question.suggest(match (candidates, table.sample.first()) {
            (&[one, other], Some(row)) if sharers.is_none() && are_both_names(one, other) => {
                let debtors = if column == one { other } else { one };
                let [debtor, creditor] = [debtors, column].map(|it| quoted(row.cell(it).text));
                payers
                    .and(Opt::ForColumn, columns.for_an_option(debtors))
                    .when(format_args!("{debtor} owes {creditor} on line {}", row.line))
            }
            _ => payers.when(format_args!("the payers are in {}", columns.describe(column))),
        });
    }
    question
}
