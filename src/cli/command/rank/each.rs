//! `reckon rank --each`: every row is a query among the values of its group.

use std::collections::HashMap;

use super::Arguments;
use crate::cli::command::Context;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::measurements::Sink;
use crate::cli::number::Number;
use crate::cli::render;
use crate::cli::view::rank::Answer;
use crate::cli::view::rank::each::{Entry, document};

/// The rows are held in memory, in about 1 GiB at this many.
const MOST_ROWS: usize = 10_000_000;

impl Sink for Vec<Entry> {
    const NEEDS_LINES: bool = true;

    fn one(&mut self, line: u64, number: Number) -> Outcome<()> {
        self.row(line, [""; 2], Some(number))
    }

    fn row(&mut self, line: u64, [group, name]: [&str; 2], value: Option<Number>) -> Outcome<()> {
        if self.len() == MOST_ROWS {
            return Err(Failure::input(format!(
                "--each: there are more rows than the limit of {MOST_ROWS}; pick some with --where"
            )));
        }
        self.push(Entry { line, group: group.into(), name: name.into(), value, place: None });
        Ok(())
    }
}

pub(super) fn run(arguments: &Arguments, context: &Context) -> Outcome<()> {
    let mut entries = Vec::<Entry>::new();
    arguments.read_values(context, &mut entries)?;
    entries.sort_by_key(|entry| entry.line);
    let (mut places, mut groups) = (HashMap::new(), Vec::<(&str, Vec<Number>)>::new());
    for Entry { group, value, place, .. } in &mut entries {
        let (label, Some(value)) = (&**group, *value) else { continue };
        let group = *places.entry(label).or_insert(groups.len());
        groups.extend((group == groups.len()).then(|| (label, Vec::new())));
        *place = Some((group, groups[group].1.len()));
        groups[group].1.push(value);
    }
    let answer = |(label, values): (&str, Vec<Number>)| {
        let mut counter = arguments.counter(context, &values);
        values.into_iter().try_for_each(|value| counter.one(0, value))?;
        Ok(Answer {
            label: arguments.by.as_ref().map(|_| label.to_owned()),
            reply: counter.finish()?,
            sample: None,
        })
    };
    let answers: Vec<_> = groups.into_iter().map(answer).collect::<Outcome<_>>()?;
    if answers.is_empty() {
        return Err(Failure::input("--each needs at least one value".to_owned()));
    }
    render::print(&document(&entries, &answers, arguments.exclude_ties), context.format)
}
