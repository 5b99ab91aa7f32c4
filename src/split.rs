//! Divides a payment among those who put in more than they used, in integers throughout.
//!
//! ```
//! use reckon::{Budget, split};
//!
//! let request = split::Request::new("100", ["7", "13"]);
//! let split = split::compute(&request, &Budget::default())?;
//! assert_eq!((&*split.payouts[0].amount, &*split.payouts[1].amount), ("5", "95"));
//! # Ok::<(), reckon::Error>(())
//! ```

use std::cmp::Reverse;

use ruint::aliases::U384;

use crate::budget::{Budget, Grant, Limits, Workers, rates};
use crate::decimal::{self, Decimal, MOST_PLACES, Scaled};
use crate::error::{Error, Excess, Result, one_each_or_none, quoted};

/// Holds a contribution times a portion times a payment, each of them below 10^38.
type Wide = U384;

/// Contributors handled between two looks at the cancel flag.
const CHUNK: usize = 1 << 14;

/// A group pooled something and used it up; the payer put in nothing and now pays.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// What each of the others put in, as non-negative decimals.
    pub contributions: Vec<String>,
    /// The sum to divide, as a decimal. A negative sum mirrors the positive one.
    pub payment: String,
    /// One name for each contributor, or none. Names settle ties between remainders.
    pub names: Vec<String>,
    /// What the payouts are in proportion to.
    pub basis: Basis,
    /// What happens to fractions of the smallest unit.
    pub rounding: Rounding,
    /// Decimal places of the payouts. Defaults to as many as `payment` is written with.
    pub decimals: Option<u32>,
    /// How much each contributor used, relative to the rest. Defaults to 1 each.
    pub portions: Vec<String>,
    /// How much the payer used, on the same scale. Defaults to 1.
    pub payer_portion: Option<String>,
}

impl Request {
    /// Divides `payment` by surplus, rounding down.
    pub fn new(payment: impl ToString, contributions: impl IntoIterator<Item: ToString>) -> Self {
        let contributions = contributions.into_iter().map(|amount| amount.to_string()).collect();
        Self { contributions, payment: payment.to_string(), ..Self::default() }
    }
}

/// What the payouts are in proportion to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// What each put in beyond what they used.
    #[default]
    Surplus,
    /// What each put in. Portions do not apply.
    Contribution,
}

/// What happens to fractions of the smallest unit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rounding {
    /// Round toward zero, and report what is left over.
    #[default]
    Down,
    /// Hand the leftover units to the largest remainders. Ties go to the larger claim, then the
    /// first name in byte order, then the first in the request.
    LargestRemainder,
}

/// Payouts that, with the leftover, add up to the payment exactly.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Split {
    /// One for each contributor, in order.
    pub payouts: Vec<Payout>,
    /// What rounding left unpaid, as a decimal.
    pub leftover: String,
}

/// What one contributor gets.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Payout {
    /// A decimal with exactly the places asked for.
    pub amount: String,
    /// The fraction of the payment before rounding.
    pub share: f64,
}

/// Divides the payment.
///
/// # Errors
///
/// When the request is malformed or past a limit, nobody has a claim, or the job is cancelled.
pub fn compute(request: &Request, budget: &Budget) -> Result<Split> {
    let job = Job::new(request, &budget.limits)?;
    job.solve(&request.names, &job.grant.workers(&budget.cancel)?)
}

/// A request that has been checked and priced.
pub(crate) struct Job {
    rounding: Rounding,
    contributions: Scaled,
    /// One for each contributor and then the payer's, or none for a plain pro-rata split.
    portions: Option<Scaled>,
    payment: Payment,
    pub grant: Grant,
}

impl Job {
    pub fn new(request: &Request, limits: &Limits) -> Result<Self> {
        let count = request.contributions.len();
        if count == 0 {
            return Err(Error::invalid("contributions", "is empty; give at least one"));
        }
        Limits::check_length("contributions", "contributors", count, limits.contributors)?;
        one_each_or_none("names", request.names.len(), count)?;
        let payment = Payment::parse(request, limits)?;
        let contributions = Scaled::parse(&request.contributions, "contributions", limits)?;
        let portions = parse_portions(request, limits)?;

        let amount_bytes = payment.write(payment.units).len() as f64;
        let name_bytes: usize = request.names.iter().map(String::len).sum();
        let each = rates::SPLIT_CONTRIBUTOR + rates::SPLIT_DIGIT * amount_bytes;
        let cost = each * count as f64 + rates::REPLY_BYTE * name_bytes as f64;
        let grant =
            limits.grant("split", &cost, "send fewer contributors, or use fewer decimal places")?;
        Ok(Self { rounding: request.rounding, contributions, portions, payment, grant })
    }

    /// What contributor `i` is owed, on a scale that is the same for all.
    fn claim(&self, i: usize) -> Wide {
        let given = Wide::from(self.contributions.units[i]);
        let Some(portions) = &self.portions else { return given };
        let used = Wide::from(portions.units[i]) * Wide::from(self.contributions.total);
        (given * Wide::from(portions.total)).saturating_sub(used)
    }

    /// Gives one more unit to each of the `leftover` largest remainders.
    fn hand_out(&self, leftover: usize, names: &[String], parts: &mut [Part]) {
        let mut order: Vec<usize> = (0..parts.len()).collect();
        let tie = |i: usize| (Reverse(self.claim(i)), names.get(i), i);
        // The remainders sum to `leftover` whole units, so there are more parts than that.
        order.select_nth_unstable_by(leftover, |&a, &b| {
            parts[b].remainder.cmp(&parts[a].remainder).then_with(|| tie(a).cmp(&tie(b)))
        });
        for &i in &order[..leftover] {
            parts[i].units += 1;
        }
    }

    pub fn solve(&self, names: &[String], workers: &Workers) -> Result<Split> {
        let count = self.contributions.units.len();
        let all_claims: Wide = (0..count).map(|i| self.claim(i)).sum();
        if all_claims.is_zero() {
            return Err(Error::NoClaims);
        }
        let (payment, whole) = (Wide::from(self.payment.units), f64::from(all_claims));
        let mut parts = vec![Part::default(); count];
        workers.for_each(parts.chunks_mut(CHUNK).enumerate(), |(chunk, parts)| {
            for (i, part) in (chunk * CHUNK..).zip(parts) {
                let claim = self.claim(i);
                let (units, remainder) = (payment * claim).div_rem(all_claims);
                *part = Part { units: units.to(), remainder, share: f64::from(claim) / whole };
            }
        })?;

        let mut leftover = self.payment.units - parts.iter().map(|part| part.units).sum::<u128>();
        if self.rounding == Rounding::LargestRemainder {
            self.hand_out(std::mem::take(&mut leftover) as usize, names, &mut parts);
        }

        let mut payouts = Vec::with_capacity(count);
        for parts in parts.chunks(CHUNK) {
            workers.check()?;
            let pay =
                |part: &Part| Payout { amount: self.payment.write(part.units), share: part.share };
            payouts.extend(parts.iter().map(pay));
        }
        Ok(Split { payouts, leftover: self.payment.write(leftover) })
    }
}

/// One contributor's part of the payment, rounded down.
#[derive(Clone, Default)]
struct Part {
    units: u128,
    remainder: Wide,
    share: f64,
}

/// The sum to divide, in the smallest unit that is paid out.
struct Payment {
    negative: bool,
    units: u128,
    places: u32,
}

impl Payment {
    fn parse(request: &Request, limits: &Limits) -> Result<Self> {
        let payment = Decimal::parse(&request.payment, "payment")?;
        let places = request.decimals.unwrap_or(payment.written_places);
        let text = || quoted(&request.payment);
        if places > MOST_PLACES {
            let problem =
                format_args!("{places} places, and the limit is {MOST_PLACES}; use fewer");
            return Err(Error::limit(
                "decimals",
                problem,
                Excess::new("places", MOST_PLACES.into(), places.into()),
            ));
        }
        if payment.places() > places {
            let (text, needed) = (text(), payment.places());
            let problem = format_args!("{text} needs {needed} places, but `decimals` is {places}");
            return Err(Error::invalid("payment", problem));
        }
        let digits = limits.digits.min(Limits::MOST_DIGITS);
        let Some(units) = payment.in_units(places).filter(|&units| units < 10u128.pow(digits))
        else {
            let (text, advice) = (text(), "use fewer places, or a larger unit");
            let problem = format!(
                "{text} needs more than {digits} digits at {places} decimal places; {advice}"
            );
            return Err(Error::limit("payment", problem, payment.too_many_digits(places, digits)));
        };
        Ok(Self { negative: payment.negative, units, places })
    }

    /// Writes a part of the payment, with its sign.
    fn write(&self, units: u128) -> String {
        let mut text = decimal::write_fixed(units, self.places);
        if self.negative && units > 0 {
            text.insert(0, '-');
        }
        text
    }
}

fn parse_portions(request: &Request, limits: &Limits) -> Result<Option<Scaled>> {
    if request.basis == Basis::Contribution {
        let unused = |field| Err(Error::invalid(field, "applies only when the basis is SURPLUS"));
        return match (request.portions.is_empty(), &request.payer_portion) {
            (false, _) => unused("portions"),
            (_, Some(_)) => unused("payer_portion"),
            _ => Ok(None),
        };
    }
    let count = request.contributions.len();
    one_each_or_none("portions", request.portions.len(), count)?;
    let mut portions =
        decimal::parse_list(request.portions.iter().map(String::as_str), "portions")?;
    portions.resize(count, Decimal::parse("1", "portions")?);
    let payer = request.payer_portion.as_deref().unwrap_or("1");
    portions.push(Decimal::parse_non_negative(payer, "payer_portion")?);
    let portions = Scaled::new(&portions, "portions", limits)?;
    if portions.total == 0 {
        return Err(Error::invalid(
            "portions",
            "are all zero, the payer's too; someone must have used some",
        ));
    }
    Ok(Some(portions))
}
