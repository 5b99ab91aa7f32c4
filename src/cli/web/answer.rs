//! Runs a form's job, and gives its document as the page shows it or as a file to take away.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use bytes::Bytes;
use serde_json::{Value, json};

use super::form::{Arity, Form, Grammar, Wanted};
use super::wording;
use crate::cli::client::{Connection, Watcher};
use crate::cli::diagnostic::{Diagnostic, Diagnostics, Remedy, Severity};
use crate::cli::document::{Answer, Block, Document};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::{self, Origin, Source};
use crate::cli::job::{Job, Sources};
use crate::cli::render::{self, Format, html, svg};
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
pub(super) fn reply(form: &Form, connection: &Connection) -> Reply {
    let diagnostics = Diagnostics::default();
    let answer = form.job().and_then(|job| run(job, form, connection, &diagnostics));
    let mut shown = json!({ "command": form.command() });
    let written = answer.and_then(|answer| match form.wanted {
        Wanted::Page => {
            shown["answer"] = as_page(&*answer)?;
            Ok(None)
        }
        wanted => Ok(Some(as_file(&answer.document(), wanted)?)),
    });

    let mut said = diagnostics.all();
    match written {
        Ok(Some(file)) => return file,
        Ok(None) => {}
        Err(Failure::Input(error) | Failure::TooCostly(error)) => said.push(*error),
        Err(other) => said.push(Diagnostic::error(other)),
    }
    shown["messages"] = messages(&said, form, connection);
    let reading = diagnostics.reading();
    let columns =
        reading.columns.iter().map(|(title, value)| json!({ "title": title, "value": value }));
    shown["columns"] = columns.collect();
    shown["taken"] = json!(reading.taken);
    Reply::json(&shown)
}

fn run(
    job: Job,
    form: &Form,
    connection: &Connection,
    diagnostics: &Diagnostics,
) -> Outcome<Box<dyn Answer>> {
    let job = job.check(diagnostics)?;
    let table = source(form, connection, diagnostics);
    let sources = Sources { tables: Box::new(std::iter::once(Ok(table))), queries: None };
    job.answer(sources, connection, diagnostics)
}

fn source(form: &Form, connection: &Connection, diagnostics: &Diagnostics) -> Source {
    let upload = Upload { bytes: Cursor::new(form.table.clone()), watcher: connection.watcher() };
    Source::stream(Origin::new(&form.table_name, diagnostics), upload)
}

/// The table, which can be read only while someone waits for the answer.
struct Upload {
    bytes: Cursor<Bytes>,
    watcher: Watcher,
}

impl Read for Upload {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.watcher.has_left() {
            return Err(io::Error::other("the job was cancelled"));
        }
        self.bytes.read(buffer)
    }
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
        _ => return Err(Failure::input("this job has no such file")),
    };
    Ok(Reply { content_type, body })
}

/// The sentences, the charts and the tables, each as HTML in which users' text is escaped.
fn as_page(answer: &dyn Answer) -> Outcome<Value> {
    let document = answer.document();
    let mut paragraphs = Vec::new();
    let mut tables = Vec::new();
    for block in &document.blocks {
        match block {
            Block::Sentences(sentences) => paragraphs.push(paragraph(sentences)),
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
        json!({ "finding": paragraph(&answer.finding()), "paragraphs": paragraphs, "charts": charts, "tables": tables, "plans": plans }),
    )
}

/// As plain text, a sentence each.
fn paragraph(sentences: &[String]) -> Vec<String> {
    let plain = sentences.iter().filter_map(|sentence| wording::without_advice(sentence));
    let mut plain: Vec<String> = plain.map(|sentence| printable(&sentence).into_owned()).collect();
    if plain.len() > MOST_SENTENCES {
        let more = format!("… and {} more, which are in the CSV.", plain.len() - MOST_SENTENCES);
        plain.splice(MOST_SENTENCES - 1..plain.len() - 1, [more]);
    }
    plain
}

fn messages(said: &[Diagnostic], form: &Form, connection: &Connection) -> Value {
    let grammar = form.grammar();
    let rows = rows_in_doubt(said, form, connection);
    let message = |diagnostic: &Diagnostic| {
        let subject = diagnostic.subject.as_deref().filter(|&subject| subject != form.table_name);
        let option = subject.and_then(wording::option_in);
        let remedies = diagnostic.remedies.iter().filter_map(|remedy| button(remedy, &grammar));
        json!({
            "severity": match diagnostic.severity {
                Severity::Note => "note",
                Severity::Warning => "warning",
                Severity::Error => "error",
            },
            "text": wording::message(subject, diagnostic),
            "option": option,
            "isAboutTable": diagnostic.subject.as_ref() == Some(&form.table_name),
            "line": diagnostic.line,
            "column": diagnostic.column,
            "row": diagnostic.line.and_then(|line| rows.get(&line)),
            "remedies": remedies.collect::<Value>(),
        })
    };
    said.iter().map(message).collect()
}

/// The cells of each row that a warning or an error is about. The table is read again for them.
fn rows_in_doubt(
    said: &[Diagnostic],
    form: &Form,
    connection: &Connection,
) -> BTreeMap<u64, Vec<String>> {
    let doubts = said.iter().filter(|diagnostic| diagnostic.severity != Severity::Note);
    let lines: Vec<u64> = doubts.filter_map(|diagnostic| diagnostic.line).collect();
    match form.job() {
        Ok(job) if !lines.is_empty() => {
            input::rows_on(&lines, source(form, connection, &Diagnostics::default()), &job.tables)
        }
        _ => BTreeMap::new(),
    }
}

/// Gives nothing for an option that the form does not have.
fn button(remedy: &Remedy, grammar: &Grammar) -> Option<Value> {
    let arity = grammar.arity(remedy.option)?;
    Some(json!({
        "option": remedy.option,
        "value": remedy.value,
        "needsValue": arity != Arity::Switch && remedy.value.is_none(),
        "isRepeatable": arity == Arity::Repeated,
        "label": wording::button(remedy),
        "setting": wording::setting(remedy),
    }))
}
