//! The counts and quantiles that the tables and the chart are made from.

use super::rounding::Rounding;
use super::sample::Reservoir;
use crate::cli::document::Reply;
use crate::cli::number::Number;
use crate::proto::ComputeRanksResponse;
use crate::proto::compute_ranks_request::QuantileMethod;
use crate::rank::percentile::Ties;

/// What the input calls the values and the columns beside them. A missing header is empty.
#[derive(Default)]
pub(in crate::cli) struct Described {
    pub value_header: String,
    pub group_headers: Vec<String>,
    pub kept_headers: Vec<String>,
    /// As the cells write it: "ms", "$" or "%".
    pub unit: Option<String>,
}

pub(in crate::cli) struct RankAnswer {
    pub described: Described,
    pub queries: Vec<Number>,
    pub ties: Ties,
    pub shares: Vec<String>,
    pub method: QuantileMethod,
    /// At least one.
    pub groups: Vec<Ranked>,
}

impl RankAnswer {
    pub(super) fn is_grouped(&self) -> bool {
        !self.described.group_headers.is_empty()
    }

    pub(super) fn rounding(&self) -> Rounding {
        Rounding::of(
            self.groups.iter().flat_map(|group| &group.reply.quantiles).map(String::as_str),
        )
    }
}

/// The figures of all the values, or of one group.
pub(in crate::cli) struct Ranked {
    /// One for each column that makes the groups.
    pub labels: Vec<String>,
    pub reply: ComputeRanksResponse,
    /// Where its curve is to be drawn.
    pub sample: Option<Reservoir>,
}

impl Ranked {
    /// The share of the values that a query counts.
    pub(super) fn share(&self, query: usize) -> f64 {
        f64::from(self.reply.counts[query]) / f64::from(self.reply.value_count.max(1))
    }

    /// The labels as one text, if it is a group.
    pub(super) fn label(&self) -> Option<String> {
        if self.labels.is_empty() { None } else { Some(self.labels.join(", ")) }
    }

    pub(super) fn as_reply(&self) -> Reply<'_> {
        let reply = Reply::new("reckon.v1.ComputeRanksResponse", self.label(), &self.reply);
        if self.labels.len() > 1 { Reply { labels: &self.labels, ..reply } } else { reply }
    }
}
