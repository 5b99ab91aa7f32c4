//! The ways to write a quota: "17", "65%", "2/3", each with an optional ">".

use num_bigint::BigUint;
use num_integer::Integer;

use crate::decimal::{Decimal, write_short};
use crate::error::{Error, Result, quoted};

/// A quota as it was written, before it meets a list of weights.
#[derive(Debug, Clone)]
pub(crate) struct Quota {
    numerator: BigUint,
    denominator: BigUint,
    /// Whether the fraction is a share of all votes, and not a number of votes.
    pub is_share: bool,
    /// Whether the votes must exceed it, and not only reach it.
    strict: bool,
}

impl Quota {
    /// Reads a quota. An error names `field`.
    pub fn parse(text: &str, field: &str) -> Result<Self> {
        let invalid =
            |problem: &str| Error::invalid(field, format_args!("{} {problem}", quoted(text)));
        let number = |part: &str| match Decimal::parse(part, field) {
            Ok(decimal) if decimal.negative => Err(invalid("is negative")),
            Ok(decimal) => Ok(decimal),
            Err(Error::Invalid { .. }) => {
                Err(invalid("is not a quota such as \"17\", \"65%\", \"2/3\" or \">50%\""))
            }
            Err(other) => Err(other),
        };
        let body = text.strip_prefix('>').unwrap_or(text);
        let (above, below, is_share) = match (body.strip_suffix('%'), body.split_once('/')) {
            (Some(percentage), _) => (percentage, "100", true),
            (None, Some((above, below))) => (above, below, true),
            (None, None) => (body, "1", false),
        };
        let above = number(above)?;
        let below = number(below)?;
        if below.digits == 0 {
            return Err(invalid("divides by zero"));
        }
        let shift = above.exponent - below.exponent;
        Ok(Self {
            numerator: ten_to(shift.max(0) as u32) * above.digits,
            denominator: ten_to((-shift).max(0) as u32) * below.digits,
            is_share,
            strict: text.starts_with('>'),
        })
    }

    /// Reads a quota for weights that add up to `total` units of `10^-places`.
    ///
    /// A fraction of one vote, such as "0.667", is refused where the total is more than 2 votes,
    /// since a share was almost certainly meant.
    pub fn parse_for_total(text: &str, field: &str, total: u128, places: u32) -> Result<Self> {
        let quota = Self::parse(text, field)?;
        let is_below_one = quota.numerator > BigUint::ZERO && quota.numerator < quota.denominator;
        if quota.is_share || !is_below_one || BigUint::from(total) <= ten_to(places) * 2u8 {
            return Ok(quota);
        }
        let problem = format_args!(
            "{} is less than one of the {} votes; for a share of all votes, write {}",
            quoted(text),
            write_short(total, places),
            quota.spellings_as_share()
        );
        Err(Error::invalid(field, problem))
    }

    /// How to write a decimal below 1 as a share: `"66.7%" or "2/3"`.
    fn spellings_as_share(&self) -> String {
        let prefix = if self.strict { ">" } else { "" };
        // The denominator of a decimal is a power of ten.
        let places = self.denominator.to_string().len() as u32 - 1;
        let percentage = write_short(&self.numerator * 100u8, places);
        let mut spellings = format!("\"{prefix}{percentage}%\"");
        if percentage == "50" && !self.strict {
            spellings += ", or \">50%\" for a majority";
        }
        for thirds in [1u8, 2] {
            let rounded_down = &self.denominator * thirds / 3u8;
            let roundings = [&rounded_down + 1u8, rounded_down];
            if places >= 2 && roundings.contains(&self.numerator) {
                spellings += &format!(" or \"{prefix}{thirds}/3\"");
            }
        }
        spellings
    }

    /// The fewest units of `10^-places` that meet the quota, where all votes are `total` units.
    pub fn units_needed(&self, total: u128, places: u32) -> BigUint {
        let scale = if self.is_share { total.into() } else { ten_to(places) };
        let (whole, rest) = (scale * &self.numerator).div_rem(&self.denominator);
        whole + u8::from(self.strict || rest != BigUint::ZERO)
    }

    /// Like [`Self::units_needed`], with `total + 1` for every quota that is out of reach.
    pub fn threshold(&self, total: u128, places: u32) -> u128 {
        u128::try_from(self.units_needed(total, places)).unwrap_or(u128::MAX).min(total + 1)
    }
}

fn ten_to(power: u32) -> BigUint {
    BigUint::from(10u8).pow(power)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::oracle::seeded;

    #[test]
    fn every_spelling_gives_the_fewest_votes_that_meet_it() {
        for (text, votes) in [
            ("50%", 15),
            (">50%", 16),
            ("2/3", 20),
            (">2/3", 21),
            ("66.7%", 21),
            ("0.5/1.5", 10),
            (">16", 17),
            ("16.5", 17),
            (">16.5", 17),
            ("1e1", 10),
            ("0", 0),
            ("200%", 31),
            ("1e90", 31),
        ] {
            assert_eq!(Quota::parse(text, "quota").unwrap().threshold(30, 0), votes, "{text}");
        }
        assert_eq!(Quota::parse(">0.8", "quota").unwrap().threshold(100, 2), 81);
    }

    #[test]
    fn malformed_quotas_are_invalid() {
        for text in ["", ">", "%", "1/0", "-1", "1/-2", "1/2%", "1/2/3", ">>1", "half", "<5"] {
            assert!(matches!(Quota::parse(text, "quota"), Err(Error::Invalid { .. })), "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn any_text_gives_a_threshold_or_names_the_field(text in "[-0-9.e>%/]{0,10}|.{0,9}") {
            match Quota::parse(&text, "quota") {
                Ok(quota) => prop_assert!(quota.threshold(1000, 3) <= 1001),
                Err(error) => prop_assert!(error.to_string().starts_with("quota: ")),
            }
        }
    }
}
