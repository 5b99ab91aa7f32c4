//! Percentile ranks, from the counts with and without ties.

/// How a percentile rank treats ties. The kinds are SciPy's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Percentile {
    /// The percentage of values at most the query: the empirical distribution.
    Weak,
    /// The percentage of values below the query.
    Strict,
    /// The mean of `Weak` and `Strict`.
    Mean,
    /// The mean percentage rank of the values equal to the query; `Weak` if none is.
    Rank,
}

/// Whether the values equal to a query are counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ties {
    Included,
    Excluded,
}

impl Ties {
    pub fn excluded_if(exclude_ties: bool) -> Self {
        if exclude_ties { Self::Excluded } else { Self::Included }
    }

    /// The counts to be taken for an answer with these ties, and for its percentile ranks.
    pub fn and_those_for(self, percentile: Option<Percentile>) -> &'static [Self] {
        match (self, percentile) {
            (Self::Included, None | Some(Percentile::Weak)) => &[Self::Included],
            (Self::Excluded, None | Some(Percentile::Strict)) => &[Self::Excluded],
            _ => &[Self::Included, Self::Excluded],
        }
    }
}

/// The counts for each query. A list that is not needed may stay empty.
#[derive(Default)]
pub(crate) struct Counts {
    pub at_most: Vec<u32>,
    pub below: Vec<u32>,
}

impl Counts {
    pub fn with(&mut self, ties: Ties) -> &mut Vec<u32> {
        match ties {
            Ties::Included => &mut self.at_most,
            Ties::Excluded => &mut self.below,
        }
    }

    /// Each query's percentile rank among so many values.
    pub fn percentiles(&self, kind: Percentile, values: u32) -> Vec<f64> {
        // Every kind is the mean of two counts, which for the first two kinds are the same.
        let lower = if kind == Percentile::Weak { &self.at_most } else { &self.below };
        let upper = if kind == Percentile::Strict { &self.below } else { &self.at_most };
        let percentile = |(&lower, &upper): (&u32, &u32)| {
            // Ranks count from 1, so the first of the tied values has rank `lower + 1`.
            let is_tied = kind == Percentile::Rank && upper > lower;
            (f64::from(lower) + f64::from(is_tied) + f64::from(upper)) * 50.0 / f64::from(values)
        };
        lower.iter().zip(upper).map(percentile).collect()
    }
}
