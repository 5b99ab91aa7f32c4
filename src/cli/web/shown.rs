//! An answer as the page shows it, with the files that can be downloaded from it.

use serde_json::{Value, json};

use super::messages;
use crate::cli::document::chart::Chart;
use crate::cli::document::{Answer, Block, Document, EditablePlan};
use crate::cli::message::Outcome;
use crate::cli::render::{csv, html, svg};
use crate::cli::text::{capitalised, printable};

/// A table on the page shows no more rows. The CSV has them all.
const MAX_ROWS: usize = 300;

/// A paragraph shows no more sentences, which may be one for each transfer.
const MAX_SENTENCES: usize = 200;

/// The digits that fit across a table, beside the form on a desktop and on a phone.
const WIDE_DIGITS: usize = 76;
const NARROW_DIGITS: usize = 46;

pub(super) fn to_json(answer: &dyn Answer) -> Outcome<Value> {
    let document = answer.document();
    let plans = answer.plans();
    let charts = document.charts.iter().map(chart).collect::<Outcome<Vec<_>>>()?;
    let (background, asked_for) = document.blocks.split_at(document.lead);
    let blocks = asked_for.iter().chain(background);

    // A finding stands for the sentences. A proposal is read as a table, and all else as a chart.
    let finding = answer.finding();
    let (details, blocks): (Vec<_>, Vec<_>) =
        blocks.partition(|it| !finding.is_empty() && matches!(it, Block::Sentences(_)));
    let leading_charts = if plans.iter().any(|plan| plan.is_proposed) { 0 } else { 1 };
    let mut charts = charts.into_iter();
    let mut parts = vec![sentences(&finding)];
    parts.extend(charts.by_ref().take(leading_charts));
    parts.extend(blocks.into_iter().map(block));
    parts.extend(charts);

    Ok(json!({
        "parts": parts,
        "details": details.into_iter().map(block).collect::<Value>(),
        "files": files(&document)?,
        "plans": plans.iter().map(plan).collect::<Value>(),
    }))
}

fn block(block: &Block) -> Value {
    match block {
        Block::Sentences(texts) => sentences(texts),
        Block::Advice(message) => {
            json!({ "kind": "advice", "message": messages::to_json(message, None) })
        }
        Block::Table(table) => json!({
            "kind": "table",
            "label": "Figures",
            "wide": html::on_a_screen(table, MAX_ROWS, WIDE_DIGITS),
            "narrow": html::on_a_screen(table, MAX_ROWS, NARROW_DIGITS),
        }),
    }
}

fn sentences(sentences: &[String]) -> Value {
    let mut plain: Vec<_> = sentences.iter().map(|it| printable(it).into_owned()).collect();
    if plain.len() > MAX_SENTENCES {
        let more = format!("… and {} more, which are in the CSV.", plain.len() - MAX_SENTENCES);
        plain.splice(MAX_SENTENCES - 1..plain.len() - 1, [more]);
    }
    json!({ "kind": "sentences", "sentences": plain })
}

fn chart(chart: &Chart) -> Outcome<Value> {
    let alone = std::slice::from_ref(chart);
    Ok(json!({
        "kind": "chart",
        "label": printable(&chart.captions.join(". ")),
        "wide": svg::draw(alone, svg::WIDE)?,
        "narrow": svg::draw(alone, svg::NARROW)?,
    }))
}

fn plan(plan: &EditablePlan) -> Value {
    json!({
        "isProposed": plan.is_proposed,
        "label": plan.label,
        "quota": plan.quota,
        "rows": plan.rows,
    })
}

/// They come with the answer, so that a download never repeats a search.
fn files(document: &Document) -> Outcome<Vec<Value>> {
    let mut files = Vec::new();
    if let Some(report) = &document.report {
        let text = html::write(report)?;
        files.push(json!({ "label": "Report to print", "name": "report.html", "text": text }));
    }
    let more_data = document.more_data.iter().map(|(subject, table)| (*subject, table));
    for (subject, table) in [(document.subject, &document.data)].into_iter().chain(more_data) {
        // Without a byte order mark, Excel takes UTF-8 for the system's own encoding.
        let mut bytes = "\u{feff}".as_bytes().to_vec();
        csv::write(table, &mut bytes)?;
        files.push(json!({
            "label": format!("{} as CSV", capitalised(subject)),
            "name": format!("{subject}.csv"),
            "text": String::from_utf8_lossy(&bytes),
        }));
    }
    Ok(files)
}
