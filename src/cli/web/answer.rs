//! Runs a form's job, and gives its answer or its questions as JSON for the page's script.

use std::collections::BTreeMap;
use std::io::Cursor;

use serde_json::{Value, json};

use super::form::Form;
use super::{messages, shown};
use crate::cli::client::Connection;
use crate::cli::format::{Memory, Source};
use crate::cli::job::{self, Sources};
use crate::cli::message::{Log, Message, Outcome, Severity};
use crate::cli::options::Options;
use crate::cli::table;

/// A larger file is not read a second time to see if it could be edited as a grid.
const MAX_EDITABLE_BYTES: usize = 256 << 10;

pub(super) fn reply(form: &Form, connection: &Connection, memory: &Memory) -> Value {
    let source =
        || Source::stream(form.table_name.clone(), Cursor::new(form.table.clone()), memory);
    let log = Log::default();
    let mut reply = json!({ "command": "", "cells": null });
    let (options, outcome) = match form.options() {
        Ok(options) => (Some(options.clone()), run(&options, source(), connection, &log)),
        Err(failure) => (None, Err(failure)),
    };
    let mut said = log.all();
    match outcome {
        Ok(answer) => reply["answer"] = answer,
        Err(failure) => said.extend(failure.into_message()),
    }

    let mut rows = BTreeMap::new();
    if let Some(options) = options {
        reply["command"] = options.command_line().into();
        let questions = said.iter().filter(|message| message.severity != Severity::Note);
        let lines: Vec<u64> = questions.filter_map(|message| message.line).collect();
        if !lines.is_empty() {
            rows = table::excerpt(&lines, source(), &options);
        }
        if form.table.len() <= MAX_EDITABLE_BYTES {
            reply["cells"] = json!(table::all_cells(source(), &options));
        }
    }
    let with_its_row =
        |it: &Message| messages::to_json(it, it.line.and_then(|line| rows.get(&line)));
    reply["messages"] = said.iter().map(with_its_row).collect();

    let reading = log.reading();
    let columns =
        reading.columns.iter().map(|(title, value)| json!({ "title": title, "value": value }));
    reply["columns"] = columns.collect();
    reply["taken"] =
        reading.taken.iter().map(|(option, &column)| (option.to_string(), column)).collect();
    reply
}

fn run(options: &Options, table: Source, connection: &Connection, log: &Log) -> Outcome<Value> {
    job::check(options, log)?;
    let sources = Sources { tables: Box::new(std::iter::once(Ok(table))), queries: None };
    shown::to_json(&*job::answer(options, sources, connection, log)?)
}
