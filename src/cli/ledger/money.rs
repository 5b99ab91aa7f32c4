//! Currencies, and amounts that a program has calculated.

use crate::cli::arithmetic::{divide_rounded, roughly, ten_to};
use crate::cli::detect::words::{self, Words};
use crate::cli::detect::{Row, is_currency};
use crate::cli::format::{Kind, Stored};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::cli::table::Table;
use crate::cli::text::counted;
use crate::decimal::{Decimal, write_fixed, write_short};
use crate::error::quoted;

/// The decimal places of cents.
pub(in crate::cli) const CENTS: u32 = 2;

const CURRENCY: Words = Words("currency ccy cur curr währung devise moneda moeda valuta");
const WITHOUT_CENTS: Words = Words("¥ ￥ ₩ ₫ jpy krw vnd isk clp yen");

/// A float that is written out has about this many significant digits, and a price has fewer.
const FLOAT_DIGITS: std::ops::RangeInclusive<u32> = 12..=17;

/// Whether the amounts are in a currency that has no cents. Asks if there are two currencies.
pub(super) fn is_in_whole_units(table: &Table, rows: &[Row], amounts: usize) -> bool {
    let header = table.columns.all.get(amounts).map_or("", |column| &column.header);
    check_currency(table, rows, amounts)
        || WITHOUT_CENTS.occur_in(header)
        || WITHOUT_CENTS.has(&table.style(rows, amounts).unit)
}

/// Asks where a column names two currencies. Returns whether a column names one with no cents.
pub(in crate::cli) fn check_currency(table: &Table, rows: &[Row], amounts: usize) -> bool {
    let mut has_no_cents = false;
    for (column, about) in table.columns.all.iter().enumerate() {
        let mut filled = rows.iter().filter(|row| !row.cell(column).is_absent());
        let is_plainly_currency = CURRENCY.are_all_of(&about.header);
        let holds_currencies = CURRENCY.occur_in(&about.header) && about.is_mostly_text()
            || filled.clone().all(|row| is_currency(row.cell(column).text));
        // An "original currency" beside converted amounts can be left out, and the currency cannot.
        if !holds_currencies || about.is_ignored && !is_plainly_currency {
            continue;
        }
        let Some(first) = filled.next().map(|row| row.cell(column).text) else { continue };
        has_no_cents |= WITHOUT_CENTS.has(first)
            && (is_plainly_currency
                || !words::words(&about.header).any(|it| it.eq_ignore_ascii_case("original")));
        if let Some(other) = filled.find(|row| !row.cell(column).text.eq_ignore_ascii_case(first)) {
            let text = format!(
                "{} and {} are two currencies, which cannot be added",
                quoted(first),
                quoted(other.cell(column).text)
            );
            let one = Suggestion::set(
                Opt::Where,
                format_args!("{}={first}", table.columns.for_an_option(column)),
            );
            let mut question =
                Message::error(Code::MixedCurrencies, text).at_line(other.line).in_column(column);
            question = question.suggest(one.to("take one currency at a time"));
            if !is_plainly_currency {
                question = question.suggest(
                    table.set_to(Opt::SkipColumn, column).when("the amounts are already converted"),
                );
            }
            table.origin.report(question);
        } else if let Some(blank) = rows.iter().find(|row| row.cell(column).is_absent())
            && !about.is_ignored
            && table.style(rows, amounts).unit != first
        {
            // People note the currency only where it is not their own.
            let text = format!("this row names no currency, and another is in {}", quoted(first));
            let header = table.columns.for_an_option(column);
            let blanks = Suggestion::set(Opt::Where, format_args!("{header}!={first}"));
            let skip = table.set_to(Opt::SkipColumn, column);
            table.origin.report(
                Message::error(Code::MixedCurrencies, text)
                    .at_line(blank.line)
                    .in_column(column)
                    .suggest(blanks.to("take one currency at a time"))
                    .suggest(skip.when("all amounts are in one currency")),
            );
        }
    }
    has_no_cents
}

pub(in crate::cli) fn is_currency_column(table: &Table, column: usize) -> bool {
    CURRENCY.occur_in(table.columns.header(column)) && table.columns.all[column].is_mostly_text()
}

/// Rounds the results of formulas and floats to what their format shows, or to `min_places`.
pub(super) fn round_calculated(
    table: &Table,
    rows: &[Row],
    column: usize,
    min_places: u32,
    amounts: &mut [String],
) {
    let shown = match &table.kind {
        Kind::Sheet(markup) => markup.shown_places.get(&(column as u32)).copied(),
        _ => None,
    };
    let places = shown.unwrap_or(0).max(min_places).max(table.options.decimals.unwrap_or(0));
    let mut rounded_lines = Vec::new();
    for (amount, row) in amounts.iter_mut().zip(rows) {
        let Ok(exact) = Decimal::parse(amount, "") else { continue };
        let digits = exact.digits.checked_ilog10().map_or(0, |power| power + 1);
        let is_float = FLOAT_DIGITS.contains(&digits) && exact.places() > 8;
        let is_formatted = shown.is_some() && row.cell(column).stored == Stored::Number;
        if exact.places() <= places || !is_float && !is_formatted {
            continue;
        }
        // An amount below the last place keeps four digits, since it is simply small.
        let leading_zeros = exact.places().saturating_sub(digits);
        let is_small = digits + places <= exact.places();
        let kept = if is_small { exact.places().min(leading_zeros + 4) } else { places };
        if kept < exact.places() {
            let units = divide_rounded(exact.digits.into(), &ten_to(exact.places() - kept));
            let size =
                if kept == places { write_fixed(units, kept) } else { write_short(units, kept) };
            *amount = if exact.negative { format!("-{size}") } else { size };
            rounded_lines.push(row.line);
        }
    }
    if let Some(first) = rounded_lines.first() {
        let text = format!(
            "rounded {} to {places} decimal places, starting on line {first}",
            counted(rounded_lines.len(), "calculated amount")
        );
        table.origin.note(Code::AmountsRounded, text);
    }
}

/// Whether some parts add up to `amount`, whatever the signs, to within 0.01 for each.
pub(super) fn add_up_to(parts: impl IntoIterator<Item = f64>, amount: &str) -> bool {
    // These floats only tell what a column is. No answer passes through them.
    let sizes: Vec<f64> = parts.into_iter().map(f64::abs).collect();
    (sizes.iter().sum::<f64>() - roughly(amount).abs()).abs() <= 0.0101 * sizes.len() as f64
}
