//! JSON lines: an object on each line, whose keys are the columns.

use std::sync::Arc;

use super::keys::{Level, Named, Survey};
use super::raw::{as_utf8, cause};
use super::rows::Rows;
use crate::cli::format::blocks::{Block, Blocks, line_length};
use crate::cli::format::contents::{Chunk, Contents, Kind, Visit, Wanted};
use crate::cli::format::memory::Memory;
use crate::cli::format::source::Source;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Lines, Opt};
use crate::error::quoted;

/// The most text that is searched for keys. It is held meanwhile, since a pipe cannot be read twice.
const MAX_SURVEY_BYTES: usize = 32 << 20;

/// What the blocks of a file share.
struct Layout {
    keys: Level,
    columns: usize,
    skipped: Lines,
    /// Charged for the blocks that were searched for keys.
    _memory: Memory,
}

pub(super) fn open(text: Source, named: &Named, skipped: Lines) -> Outcome<Contents> {
    let end = skipped.all_from().unwrap_or(u64::MAX);
    let mut blocks = Blocks::new(text.bytes, |lines: &[u8]| Some(lines.len()))
        .take_while(move |block| !block.as_ref().is_ok_and(|block| block.first_line >= end));

    let mut survey = Survey::new(named);
    let mut held = Vec::new();
    let mut held_bytes = 0;
    let mut notes = Vec::new();
    while !survey.is_complete() {
        text.memory.check_cancelled()?;
        let Some(block) = blocks.next().transpose()? else { break };
        let mut last_line = None;
        for (line, json) in data_lines(&as_utf8(&block.bytes), block.first_line, &skipped) {
            last_line = Some(line);
            survey.add(json.trim_ascii_start())?;
            if survey.is_complete() {
                break;
            }
        }
        let Some(last_line) = last_line else { continue };
        text.memory.charge(block.bytes.capacity() as u64)?;
        held_bytes += block.bytes.len();
        held.push(Ok(block));
        if held_bytes >= MAX_SURVEY_BYTES {
            notes.extend(survey.missing().map(|key| not_found(key, last_line)));
            break;
        }
    }

    let (keys, names) = survey.finish();
    let layout = Arc::new(Layout { keys, columns: names.len(), skipped, _memory: text.memory });
    let chunks = held.into_iter().chain(blocks).map(move |block| {
        Ok(Box::new(Objects { block: block?, layout: layout.clone() }) as Box<dyn Chunk>)
    });
    Ok(Contents { chunks: Box::new(chunks), kind: Kind::Records { names, rows: None }, notes })
}

/// The lines that are neither blank nor skipped, with their numbers.
fn data_lines<'a>(
    mut text: &'a str,
    first_line: u64,
    skipped: &'a Lines,
) -> impl Iterator<Item = (u64, &'a str)> {
    let lines = std::iter::from_fn(move || {
        let (line, rest) = text.split_at(line_length(text.as_bytes()));
        text = rest;
        (!line.is_empty()).then(|| line.trim_ascii_end())
    });
    (first_line..).zip(lines).filter(|(line, json)| !json.is_empty() && !skipped.contains(*line))
}

struct Objects {
    block: Block,
    layout: Arc<Layout>,
}

impl Chunk for Objects {
    fn decode(&self, wanted: Wanted, visit: &mut Visit) -> Outcome<()> {
        let Layout { keys, columns, skipped, .. } = &*self.layout;
        let text = as_utf8(&self.block.bytes);
        let mut rows = Rows::new(&self.block.bytes, &text, keys, *columns, wanted);
        let mut outcome = Ok(());
        for (line, json) in data_lines(&text, self.block.first_line, skipped) {
            if let Err(error) = rows.read_object(json) {
                outcome = Err(not_an_object(line, json, &error).into());
                break;
            }
            if rows.end_row(line, visit).is_break() {
                return Ok(());
            }
        }
        if rows.finish(visit).is_break() { Ok(()) } else { outcome }
    }
}

fn not_an_object(line: u64, json: &str, error: &serde_json::Error) -> Message {
    let mut text = "this is not one JSON object on a line of its own".to_owned();
    if json.trim_ascii_start().starts_with('{') {
        text = format!("{text} ({})", cause(error));
    }
    let filter = Suggestion::run("jq -cR 'fromjson? | objects' FILE");
    Message::error(Code::DamagedFile, text)
        .at_line(line)
        .suggest(Suggestion::set(Opt::SkipLines, line).to("leave this line out"))
        .suggest(filter.to("keep only the lines that are objects"))
}

fn not_found(key: &str, line: u64) -> Message {
    let text = format!("the search for the key {} ended at line {line}", quoted(key));
    let filter = Suggestion::run("jq -c 'select(.KEY != null)' FILE");
    Message::note(Code::ReadAs, text).suggest(filter.to("keep only the lines that have it"))
}
