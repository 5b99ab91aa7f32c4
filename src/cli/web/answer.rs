//! Runs a form's job, and gives its document as the page shows it or as a file to take away.

use std::collections::BTreeMap;
use std::io::Cursor;

use serde_json::{Value, json};

use super::form::{Form, Wanted};
use super::messages;
use crate::cli::client::Connection;
use crate::cli::document::{Answer, Block, Document};
use crate::cli::format::{Memory, Source};
use crate::cli::job::{self, Sources};
use crate::cli::message::{Code, Failure, Log, Message, Outcome, Severity};
use crate::cli::options::{Format, Options};
use crate::cli::render::{self, html, svg};
use crate::cli::table;
use crate::cli::text::printable;

/// A table on the page shows no more rows. The CSV has them all.
const MOST_ROWS: usize = 300;

/// A paragraph shows no more sentences, which may be one for each transfer.
const MOST_SENTENCES: usize = 200;

pub(super) struct Reply {
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

impl Reply {
    fn json(value: &Value) -> Self {
        Self { content_type: "application/json", body: value.to_string().into_bytes() }
    }
}

/// A file where one is wanted and can be made, and otherwise JSON for the page's script.
pub(super) fn reply(form: &Form, connection: &Connection, memory: &Memory) -> Reply {
    let log = Log::default();
    let mut shown = json!({ "command": "" });
    let answer = form.options().and_then(|options| {
        shown["command"] = options.command_line().into();
        run(&options, source(form, memory), connection, &log)
    });
    let written = answer.and_then(|answer| match form.wanted {
        Wanted::Page => {
            shown["answer"] = as_page(&*answer)?;
            Ok(None)
        }
        wanted => Ok(Some(as_file(&answer.document(), wanted)?)),
    });

    let mut said = log.all();
    match written {
        Ok(Some(file)) => return file,
        Ok(None) => {}
        Err(failure) => said.extend(failure.into_message()),
    }
    shown["messages"] = messages(&said, form, memory);
    let reading = log.reading();
    let columns =
        reading.columns.iter().map(|(title, value)| json!({ "title": title, "value": value }));
    shown["columns"] = columns.collect();
    shown["taken"] =
        reading.taken.iter().map(|(option, &column)| (option.to_string(), column)).collect();
    Reply::json(&shown)
}

fn run(
    options: &Options,
    table: Source,
    connection: &Connection,
    log: &Log,
) -> Outcome<Box<dyn Answer>> {
    job::check(options, log)?;

    let sources = Sources { tables: Box::new(std::iter::once(Ok(table))), queries: None };
    job::answer(options, sources, connection, log)
}

fn source(form: &Form, memory: &Memory) -> Source {
    Source::stream(form.table_name.clone(), Cursor::new(form.table.clone()), memory)
}

fn as_file(document: &Document, wanted: Wanted) -> Outcome<Reply> {
    let (content_type, body) = match (wanted, &document.report) {
        (Wanted::Report, Some(report)) => ("text/html", html::write(report)?.into_bytes()),
        (Wanted::Chart, _) if !document.charts.is_empty() => {
            ("image/svg+xml", svg::draw(&document.charts)?.into_bytes())
        }
        (Wanted::Csv, _) => {
            let mut csv = Vec::new();
            render::write(document, Format::Csv, &mut csv)?;
            ("text/csv", csv)
        }
        _ => return Err(Failure::input(Code::InvalidRequest, "this job has no such file")),
    };
    Ok(Reply { content_type, body })
}

/// The sentences, the charts and the tables, each as HTML in which users' text is escaped.
fn as_page(answer: &dyn Answer) -> Outcome<Value> {
    let document = answer.document();
    let mut paragraphs = Vec::new();
    let mut advice = Vec::new();
    let mut tables = Vec::new();
    for block in &document.blocks {
        match block {
            Block::Sentences(sentences) => paragraphs.push(paragraph(sentences)),
            Block::Advice(message) => advice.push(messages::to_json(message, None)),
            Block::Table(table) => tables.push(html::on_a_screen(table, MOST_ROWS)),
        }
    }
    let mut charts = Vec::new();
    for chart in &document.charts {
        let drawing = svg::draw(std::slice::from_ref(chart))?;
        charts.push(json!({ "label": printable(&chart.captions.join(". ")), "svg": drawing }));
    }
    let plans = answer.plans().into_iter().map(|plan| {
        json!({ "isProposed": plan.is_proposed, "label": plan.label, "quota": plan.quota, "rows": plan.rows })
    });
    let plans: Value = plans.collect();
    Ok(
        json!({ "finding": paragraph(&answer.finding()), "paragraphs": paragraphs, "advice": advice, "charts": charts, "tables": tables, "plans": plans }),
    )
}

/// As plain text, a sentence each.
fn paragraph(sentences: &[String]) -> Vec<String> {
    let mut plain: Vec<_> = sentences.iter().map(|it| printable(it).into_owned()).collect();
    if plain.len() > MOST_SENTENCES {
        let more = format!("… and {} more, which are in the CSV.", plain.len() - MOST_SENTENCES);
        plain.splice(MOST_SENTENCES - 1..plain.len() - 1, [more]);
    }
    plain
}

fn messages(said: &[Message], form: &Form, memory: &Memory) -> Value {
    let rows = rows_in_doubt(said, form, memory);
    let row_of = |message: &Message| rows.get(&message.line?);
    said.iter().map(|message| messages::to_json(message, row_of(message))).collect()
}

/// The cells of each row that a warning or an error is about. The table is read again for them.
fn rows_in_doubt(said: &[Message], form: &Form, memory: &Memory) -> BTreeMap<u64, Vec<String>> {
    let doubts = said.iter().filter(|message| message.severity != Severity::Note);
    let lines: Vec<u64> = doubts.filter_map(|message| message.line).collect();
    match form.options() {
        Ok(options) if !lines.is_empty() => table::excerpt(&lines, source(form, memory), &options),
        _ => BTreeMap::new(),
    }
}
