//! A payment divided by claims.

use super::bounds::Bounds;
use super::payment::Payment;
use super::rounding::{self, Part};
use super::{Basis, Payout, Request, Rounding, Solution, Wide};
use crate::budget::{Grant, Limits, Workers, rates};
use crate::decimal::{self, Decimal, Scaled};
use crate::error::{Error, Result, one_each_or_none};

pub(crate) struct Payouts {
    rounding: Rounding,
    contributions: Scaled,
    /// One for each contributor and then the payer's, or none for a plain pro-rata split.
    portions: Option<Scaled>,
    payment: Payment,
    bounds: Bounds,
    pub grant: Grant,
}

impl Payouts {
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
        // They used `portion / all portions` of the pool. Times `all portions`, that is whole.
        let used = Wide::from(portions.units[i]) * Wide::from(self.contributions.total);
        (given * Wide::from(portions.total)).saturating_sub(used)
    }

    pub fn solve(&self, names: &[String], workers: &Workers) -> Result<Solution<'_>> {
        let count = self.contributions.units.len();
        let claim = |i| self.claim(i);
        if (0..count).all(|i| claim(i).is_zero()) {
            return Err(Error::NoClaims);
        }
        let division = self.bounds.divide(self.payment.units, count, &claim, workers)?;
        let mut parts = rounding::parts(&division, count, &claim, workers)?;
        let mut leftover = self.payment.units - rounding::total(&parts);
        let has_sharers = !division.claims.is_zero();
        if self.rounding == Rounding::LargestRemainder && has_sharers {
            rounding::hand_out(&division, &claim, &|i| names.get(i), &mut parts, workers)?;
            leftover = 0;
        }

        let payout = |part: Part| Payout {
            amount: self.payment.write(part.units),
            share: part.share,
            bound: part.bound,
            paid: None,
            used: None,
        };
        Ok(Solution {
            payouts: Box::new(parts.into_iter().map(payout)),
            leftover: self.payment.write(leftover),
            transfers: Vec::new(),
            proved_fewest: false,
        })
    }
}

fn parse_portions(request: &Request, limits: &Limits) -> Result<Option<Scaled>> {
    if request.basis == Basis::Contribution {
        return Ok(None);
    }
    let count = request.contributions.len();
    one_each_or_none("portions", request.portions.len(), count)?;
    let mut portions =
        decimal::parse_list(request.portions.iter().map(String::as_str), "portions")?;
    // Room for the payer too, or the list would double for that one entry.
    portions.reserve_exact(count + 1 - portions.len());
    portions.resize(count, Decimal::parse("1", "portions")?);
    let payer = request.payer_portion.as_deref().unwrap_or("1");
    portions.push(Decimal::parse_non_negative(payer, "payer_portion")?);
    let portions = Scaled::new(&portions, "portions", limits)?;
    if portions.total == 0 {
        let problem = "are all zero, the payer's too; someone must have used some";
        return Err(Error::invalid("portions", problem));
    }
    Ok(Some(portions))
}
