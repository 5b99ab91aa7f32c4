//! Counts and quantiles, of all the values or of each group.

mod counter;
mod each;

mod histogram;
mod quantiles;
mod read;
mod store;

use std::cmp::Reverse;

pub(in crate::cli) use self::counter::Counter;

use self::quantiles::Quantiles;
use self::store::Store;
use super::{Context, Sources, Tables};
use crate::cli::document::Answer;
use crate::cli::message::{Code, Failure, Message, Outcome};
use crate::cli::number::{Number, Numbers};
use crate::cli::options::Options;
use crate::cli::table::measurements::Sink;
use crate::cli::view::rank::{Described, MAX_CURVES, RankAnswer, Ranked, Reservoir};
use crate::proto::compute_ranks_request::QuantileMethod;
use crate::rank::percentile::Ties;

/// The quantiles that are given where nothing is asked.
const SUMMARY: [&str; 8] = ["0%", "25%", "50%", "75%", "90%", "95%", "99%", "100%"];

pub(super) fn answer(
    options: &Options,
    sources: Sources,
    context: &Context,
) -> Outcome<Box<dyn Answer>> {
    if options.each {
        return Ok(Box::new(each::answer(options, sources.tables, context)?));
    }
    let mut shares = options.quantiles.clone();
    if shares.is_empty() && options.queries.is_empty() && sources.queries.is_none() {
        shares = SUMMARY.map(String::from).to_vec();
    }
    let queries = read::queries(sources.queries, context)?;
    let method = options.quantile_method.unwrap_or(QuantileMethod::Linear);

    let (described, groups) = if options.count_column.is_some() {
        histogram::rank(sources.tables, &queries, &shares, context)?
    } else if shares.is_empty() && options.by.is_empty() {
        count_as_read(options, sources.tables, &queries, context)?
    } else {
        let quantiles = Quantiles {
            connection: context.connection,
            shares: &shares,
            method,
            batch_size: options.batch_size(),
        };
        let needs_every_value = !queries.is_empty() || options.chart.is_some();
        let mut store = if needs_every_value {
            Store::default()
        } else {
            Store::for_quantiles(quantiles.parsed_shares()?)
        };
        let described = read::values(sources.tables, context, &mut store)?;
        store.finish()?;
        (described, rank_each_group(options, &store, &queries, &quantiles, context)?)
    };
    read::check_units_of_queries(&described, context)?;
    let ties = Ties::excluded_if(options.exclude_ties);
    Ok(Box::new(RankAnswer { described, queries, ties, shares, method, groups }))
}

/// Counts alone need the values only once, so none are kept.
fn count_as_read(
    options: &Options,
    tables: Tables,
    queries: &[Number],
    context: &Context,
) -> Outcome<(Described, Vec<Ranked>)> {
    let counter = Counter::new(context.connection, queries, options);
    let mut sink = Sampled { counter, sample: options.chart.is_some().then(Reservoir::new) };
    let described = read::values(tables, context, &mut sink)?;
    let all = Ranked { labels: Vec::new(), reply: sink.counter.finish()?, sample: sink.sample };
    Ok((described, vec![all]))
}

fn rank_each_group(
    options: &Options,
    store: &Store,
    queries: &[Number],
    quantiles: &Quantiles,
    context: &Context,
) -> Outcome<Vec<Ranked>> {
    if store.groups().next().is_none() {
        let cause = "there are no values, and quantiles and groups need at least one";
        return Err(Failure::input(Code::NoRows, cause));
    }
    let has_quantiles = !quantiles.shares.is_empty();
    let all_are_sent = store.groups().all(|(_, group)| quantiles.are_sent(group));
    if has_quantiles && !all_are_sent && context.connection.is_remote() {
        let note = "quantiles of values that one message cannot hold are worked out here, \
            and not by the server";
        context.log.report(Message::note(Code::ComputedLocally, note));
    }

    let drawn = if options.chart.is_some() { largest_groups(store) } else { Vec::new() };
    let mut groups = Vec::new();
    for (labels, group) in store.groups() {
        let counter = Counter::new(context.connection, queries, options);
        let mut sink = Sampled { counter, sample: drawn.contains(&labels).then(Reservoir::new) };
        if !queries.is_empty() || sink.sample.is_some() {
            store.replay(group, |numbers| sink.add(numbers))?;
        }
        let mut reply = sink.counter.finish()?;
        reply.value_count = group.count as u32;
        if has_quantiles {
            reply.quantiles = quantiles.of(group, store)?;
        }
        groups.push(Ranked { labels: labels.clone(), reply, sample: sink.sample });
    }
    Ok(groups)
}

/// The labels of as many groups as a chart has curves for.
fn largest_groups(store: &Store) -> Vec<&Vec<String>> {
    let mut groups: Vec<_> = store.groups().collect();
    groups.sort_by_key(|(_, group)| Reverse(group.count));
    groups.into_iter().take(MAX_CURVES).map(|(label, _)| label).collect()
}

/// Counts values, and keeps a sample of them if there is to be a chart.
struct Sampled<'a> {
    counter: Counter<'a>,
    sample: Option<Reservoir>,
}

impl Sampled<'_> {
    fn add(&mut self, values: &Numbers) -> Outcome<()> {
        if let Some(sample) = &mut self.sample {
            for value in values.iter() {
                sample.offer(value.roughly());
            }
        }
        self.counter.add(values)
    }
}

impl Sink for Sampled<'_> {
    fn numbers(&mut self, _: &[&str], values: Numbers) -> Outcome<()> {
        self.add(&values)
    }
}
