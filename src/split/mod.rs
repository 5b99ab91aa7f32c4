//! Divides a payment among those who put in more than they used, or settles up, in integers throughout.
//!
//! ```
//! use reckon::Budget;
//! use reckon::split::{self, Basis, Request};
//!
//! let request = Request::new("100.00", [7, 13]).basis(Basis::Contribution).caps(["", "60"]);
//! let split = split::compute(&request, &Budget::default())?;
//! assert_eq!(split.payouts[0].amount, "40.00");
//! assert_eq!(split.payouts[1].amount_in_units(), Some(6000));
//! # Ok::<(), reckon::Error>(())
//! ```

mod amounts;
mod bounds;
mod builder;
mod circles;
mod combinations;
mod expenses;
mod payment;
mod payouts;
mod rounding;
mod settlement;
mod sharing;
mod tally;
mod transfers;
mod units;

use ruint::aliases::U384;

use self::combinations::check_fields_go_together;
use self::payouts::Payouts;
use self::settlement::Settlement;
use crate::ExactNumber;
use crate::budget::{Budget, Grant, Limits, Workers};
use crate::decimal::texts;
use crate::error::Result;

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
    /// Decimal places of the payouts. Defaults to as many as `payment` is written with, or in
    /// settling up to the most that any amount is.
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
    /// Settle up instead: there is no payer, and those who used more than they put in pay those who
    /// used less. Leave the payment, the payer's portion, the basis, the rounding and the bounds unset.
    pub settle_up: bool,
    /// For settling up, in place of contributions and portions: what each is owed, negative for a
    /// debt. They must add up to zero.
    pub balances: Vec<String>,
    /// For settling up, in place of contributions and balances: who paid what for whom. `names` must
    /// then have an entry for each person, though it may be an empty string.
    ///
    /// Rounding happens once, on the total of each person's shares, so that total is off by less
    /// than one unit, in any order of the expenses. Totals are rounded toward minus infinity, and the
    /// units left go to the largest remainders. Ties go by name in byte order, and then by position.
    pub expenses: Vec<Expense>,
}

impl Request {
    /// Divides `payment` by surplus, rounding down.
    ///
    /// `"100.00"` is paid out in cents, and `100` in whole units.
    pub fn new(
        payment: impl ExactNumber,
        contributions: impl IntoIterator<Item: ExactNumber>,
    ) -> Self {
        Self {
            contributions: texts(contributions),
            payment: payment.to_string(),
            ..Self::default()
        }
    }
}

/// One payment by one person. People are positions in [`Request::names`], counted from 0. A
/// repayment is an expense whose only sharer is the one repaid.
///
/// ```
/// use reckon::Budget;
/// use reckon::split::{self, Expense, Request};
///
/// let room = Expense::new(0, "90.00").sharers([0, 1]).parts([2, 1]);
/// let request = Request::settle(["Ida", "Max"]).expense(room);
///
/// let ida = &split::compute(&request, &Budget::default())?.payouts[0];
/// assert_eq!(ida.used_in_units(), Some(6000));
/// assert_eq!(ida.amount, "30.00");
/// # Ok::<(), reckon::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expense {
    /// Who paid.
    pub payer: u32,
    /// A decimal. A negative amount is money that the payer received for the sharers.
    pub amount: String,
    /// Who used it, each at most once. Empty means everyone.
    pub sharers: Vec<u32>,
    /// How much each sharer used, as non-negative decimals on any scale. Someone must have used
    /// some. Empty means [`Request::portions`].
    pub parts: Vec<String>,
}

impl Expense {
    /// An expense that everyone shared. Write the amount as text, such as `"0.30"`.
    pub fn new(payer: u32, amount: impl ExactNumber) -> Self {
        Self { payer, amount: amount.to_string(), ..Self::default() }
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
    /// In settling up, where each payout is a balance: payments that clear them all. Nobody both pays and is paid.
    pub transfers: Vec<Transfer>,
    /// In settling up: whether no shorter list of transfers exists.
    pub proved_fewest: bool,
}

/// One person pays another. People are positions, counted from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transfer {
    /// Who pays.
    pub sender: u32,
    /// Who is paid.
    pub receiver: u32,
    /// A positive decimal with exactly the places asked for.
    pub amount: String,
}

/// What one contributor gets.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Payout {
    /// A decimal with exactly the places asked for.
    pub amount: String,
    /// The fraction of the payment before rounding.
    pub share: f64,
    /// Set where a cap or the minimum decided the amount.
    pub bound: Option<Bound>,
    /// In settling up from contributions or expenses: all that they paid.
    pub paid: Option<String>,
    /// Likewise, all that they used. `amount` is `paid` less `used`.
    pub used: Option<String>,
}

/// Why a payout is not in proportion to its claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bound {
    /// It reached its cap.
    Capped,
    /// It would have been less than the minimum, and so is nothing.
    BelowMinimum,
}

/// Divides the payment.
///
/// # Errors
///
/// When the request is malformed or past a limit, nobody has a claim, or the job is cancelled.
pub fn compute(request: &Request, budget: &Budget) -> Result<Split> {
    let job = Job::new(request, &budget.limits)?;
    let Solution { payouts, leftover, transfers, proved_fewest } =
        job.solve(&request.names, &job.grant().workers(&budget.cancel)?)?;
    Ok(Split { payouts: payouts.collect(), leftover, transfers, proved_fewest })
}

/// A request that has been checked and priced.
pub(crate) enum Job {
    Payout(Box<Payouts>),
    Settlement(Settlement),
}

/// A [`Split`] whose payouts are written as they are taken, so that a reply need not copy them.
pub(crate) struct Solution<'a> {
    pub payouts: Box<dyn ExactSizeIterator<Item = Payout> + 'a>,
    pub leftover: String,
    pub transfers: Vec<Transfer>,
    pub proved_fewest: bool,
}

impl Job {
    pub fn new(request: &Request, limits: &Limits) -> Result<Self> {
        check_fields_go_together(request)?;
        if request.settle_up {
            Ok(Self::Settlement(Settlement::new(request, limits)?))
        } else {
            Ok(Self::Payout(Box::new(Payouts::new(request, limits)?)))
        }
    }

    pub fn grant(&self) -> Grant {
        match self {
            Self::Payout(job) => job.grant,
            Self::Settlement(job) => job.grant,
        }
    }

    pub fn solve(&self, names: &[String], workers: &Workers) -> Result<Solution<'_>> {
        match self {
            Self::Payout(job) => job.solve(names, workers),
            Self::Settlement(job) => job.solve(names, workers),
        }
    }
}
