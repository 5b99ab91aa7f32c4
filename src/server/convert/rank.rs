//! ComputeRanks, between the protocol and the solver.

use super::known;
use crate::budget::{Limits, Workers};
use crate::error::{Error, Result};
use crate::proto::compute_ranks_request::{Percentile, QuantileMethod};
use crate::proto::{ComputeRanksRequest, ComputeRanksResponse};
use crate::rank::{self, Numbers, Ranks};
use crate::server::admission::{Solve, Task};

pub(in crate::server) fn prepare(
    message: ComputeRanksRequest,
    limits: &Limits,
) -> Result<Task<impl Solve<ComputeRanksResponse> + use<>>> {
    let job = rank::Job::new(&request(&message)?, limits)?;
    let grant = job.grant;
    let solve = move |workers: &Workers| {
        let Ranks { counts, percentiles, value_count, quantiles } =
            job.solve(&request(&message)?, workers)?;
        Ok(ComputeRanksResponse { counts, percentiles, value_count, quantiles })
    };
    Ok(Task { grant, solve })
}

fn request(message: &ComputeRanksRequest) -> Result<rank::Request<'_>> {
    Ok(rank::Request {
        values: side(&message.values, &message.real_values, "values")?,
        value_counts: &message.value_counts,
        queries: side(&message.queries, &message.real_queries, "queries")?,
        exclude_ties: message.exclude_ties,
        skip_nan: message.skip_nan,
        quantiles: &message.quantiles,
        quantile_method: known::<QuantileMethod>(message.quantile_method, "quantile_method")?
            .of_solver(),
        percentile: match known(message.percentile, "percentile")? {
            Percentile::Unspecified => None,
            Percentile::Weak => Some(rank::Percentile::Weak),
            Percentile::Strict => Some(rank::Percentile::Strict),
            Percentile::Mean => Some(rank::Percentile::Mean),
            Percentile::Rank => Some(rank::Percentile::Rank),
        },
    })
}

/// The values or the queries, which come in one of two lists.
fn side<'a>(integers: &'a [i64], reals: &'a [f64], name: &str) -> Result<Numbers<'a>> {
    match (integers, reals) {
        (_, []) => Ok(Numbers::Integers(integers)),
        ([], _) => Ok(Numbers::Reals(reals)),
        _ => Err(Error::invalid(
            format_args!("real_{name}"),
            format_args!("is set together with `{name}`; use one of the two"),
        )),
    }
}

impl QuantileMethod {
    pub(crate) fn of_solver(self) -> Option<rank::QuantileMethod> {
        Some(match self {
            Self::Unspecified => return None,
            Self::Linear => rank::QuantileMethod::Linear,
            Self::InvertedCdf => rank::QuantileMethod::InvertedCdf,
            Self::Lower => rank::QuantileMethod::Lower,
            Self::Higher => rank::QuantileMethod::Higher,
            Self::Nearest => rank::QuantileMethod::Nearest,
            Self::Midpoint => rank::QuantileMethod::Midpoint,
        })
    }
}
