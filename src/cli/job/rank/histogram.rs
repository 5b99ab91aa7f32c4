//! `--count-column`: values that each occur a number of times, sent with their counts.

use indexmap::IndexMap;

use super::counter::{Counter, too_many_values};
use super::read;
use crate::cli::job::{Context, Tables};
use crate::cli::message::{Code, Failure, Outcome};
use crate::cli::number::{EXACT_IN_A_DOUBLE, Number, Numbers};
use crate::cli::table::measurements::{Measurement, Sink};
use crate::cli::view::rank::{Described, Ranked, Reservoir};
use crate::proto::ComputeRanksRequest;

/// The values of each group, with their counts.
#[derive(Default)]
struct Histograms(IndexMap<Vec<String>, Vec<(Number, u32)>>);

impl Sink for Histograms {
    fn numbers(&mut self, group: &[&str], numbers: Numbers) -> Outcome<()> {
        numbers.iter().try_for_each(|value| self.row(Measurement::of(group, value)))
    }

    fn row(&mut self, row: Measurement) -> Outcome<()> {
        if let (Some(value), count @ 1..) = (row.value, row.count.unwrap_or(1)) {
            let labels = row.group.iter().map(|&label| label.to_owned()).collect();
            self.0.entry(labels).or_default().push((value, count));
        }
        Ok(())
    }
}

pub(super) fn rank(
    tables: Tables,
    queries: &[Number],
    shares: &[String],
    context: &Context,
) -> Outcome<(Described, Vec<Ranked>)> {
    let options = context.options;
    let mut histograms = Histograms::default();
    let described = read::values(tables, context, &mut histograms)?;
    if histograms.0.is_empty() {
        return Err(Failure::input(Code::NoRows, "no value has a count above zero"));
    }

    let mut groups = Vec::new();
    for (labels, entries) in histograms.0 {
        let total = entries.iter().try_fold(0u32, |total, &(_, count)| total.checked_add(count));
        let total = total.ok_or_else(too_many_values)?;
        let request = request(&entries)?;
        let mut counter = Counter::new(context.connection, queries, options);
        counter.add_histogram(request.clone())?;
        let mut reply = counter.finish()?;
        if !shares.is_empty() {
            let quantile_method = options.quantile_method.unwrap_or_default().into();
            let request =
                ComputeRanksRequest { quantiles: shares.to_vec(), quantile_method, ..request };
            reply.quantiles = context.connection.call(&request)?.quantiles;
        }
        let sample = options.chart.is_some().then(|| Reservoir::of_histogram(&entries, total));
        groups.push(Ranked { labels, reply, sample });
    }
    Ok((described, groups))
}

fn request(entries: &[(Number, u32)]) -> Outcome<ComputeRanksRequest> {
    let value_counts = entries.iter().map(|&(_, count)| count).collect();
    let values: Numbers = entries.iter().map(|&(value, _)| value).collect();
    if values.reals.is_empty() {
        return Ok(ComputeRanksRequest {
            values: values.integers,
            value_counts,
            ..Default::default()
        });
    }
    if values.integers.iter().any(|integer| integer.unsigned_abs() > EXACT_IN_A_DOUBLE) {
        let text = "a histogram cannot hold both fractions and whole numbers above 2^53";
        return Err(Failure::input(Code::InvalidValue, text));
    }
    let real_values = entries.iter().map(|(value, _)| value.roughly()).collect();
    Ok(ComputeRanksRequest { real_values, value_counts, ..Default::default() })
}
