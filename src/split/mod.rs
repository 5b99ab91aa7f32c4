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

mod bounds;
mod payment;
mod rounding;

use ruint::aliases::U384;

use self::bounds::Bounds;
use self::payment::Payment;
use crate::budget::{Budget, Grant, Limits, Workers, rates};
use crate::decimal::{self, Decimal, Scaled};
use crate::error::{Error, Result, one_each_or_none};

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
    /// The most that each may get: one decimal or empty entry for each contributor, or none. What a
    /// cap holds back goes to the others in proportion, and is left over once all are capped.
    pub caps: Vec<String>,
    /// Whoever would get less than this, before rounding, gets nothing. That is decided once, and the
    /// payment is then divided again among the rest.
    pub minimum: Option<String>,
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
    /// What rounding or the caps left unpaid, as a decimal.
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
    bounds: Bounds,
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

        let bounds = Bounds::parse(request, payment.places)?;
        let amount_bytes = payment.write(payment.units).len() as f64;
        let name_bytes: usize = request.names.iter().map(String::len).sum();
        let each = rates::SPLIT_CONTRIBUTOR + rates::SPLIT_DIGIT * amount_bytes;
        let cost = bounds.cost(count) + each * count as f64 + rates::REPLY_BYTE * name_bytes as f64;
        let grant =
            limits.grant("split", &cost, "send fewer contributors, or use fewer decimal places")?;
        Ok(Self { rounding: request.rounding, contributions, portions, payment, bounds, grant })
    }

    /// What contributor `i` is owed, on a scale that is the same for all.
    fn claim(&self, i: usize) -> Wide {
        let given = Wide::from(self.contributions.units[i]);
        let Some(portions) = &self.portions else { return given };
        let used = Wide::from(portions.units[i]) * Wide::from(self.contributions.total);
        (given * Wide::from(portions.total)).saturating_sub(used)
    }

    pub fn solve(&self, names: &[String], workers: &Workers) -> Result<Split> {
        let count = self.contributions.units.len();
        let claim = |i| self.claim(i);
        if (0..count).all(|i| claim(i).is_zero()) {
            return Err(Error::NoClaims);
        }
        let division = self.bounds.divide(self.payment.units, count, &claim, workers)?;
        let mut parts = rounding::parts(&division, count, &claim, workers)?;
        let mut leftover = self.payment.units - parts.iter().map(|part| part.units).sum::<u128>();
        if self.rounding == Rounding::LargestRemainder && !division.claims.is_zero() {
            rounding::hand_out(std::mem::take(&mut leftover) as usize, &claim, names, &mut parts);
        }
        let mut payouts = Vec::with_capacity(count);
        for parts in parts.chunks(CHUNK) {
            workers.check()?;
            payouts.extend(
                parts.iter().map(|part| Payout {
                    amount: self.payment.write(part.units),
                    share: part.share,
                }),
            );
        }
        Ok(Split { payouts, leftover: self.payment.write(leftover) })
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
