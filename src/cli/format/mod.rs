//! From bytes to batches of cells. A format knows nothing of headers, totals or what a column is for.

mod batch;
mod blocks;
mod contents;
pub(super) mod delimited;
mod json;
mod memory;
mod numeric;
mod panics;
mod parquet;
mod source;
mod spaced;
#[cfg(test)]
mod testing;
mod workbook;

pub(super) use self::batch::{Array, Batch, Record, Stored, Value};
pub(super) use self::contents::{Chunk, Chunks, Contents, Kind, MAX_COLUMNS, Markup, Wanted};
pub(super) use self::memory::{Memory, Pool};
pub(super) use self::panics::is_panic_expected;
pub(super) use self::source::Source;
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::{Lines, Opt, Options, Subcommand};

/// This much of a text tells JSON from delimited text, and either from bytes that are no text.
const HEAD_BYTES: u64 = 1 << 18;

pub(super) enum Opened {
    Contents(Contents),
    /// Delimited text, in UTF-8. The caller finds its delimiter, and then calls [`delimited::open`].
    Text(Source),
}

/// Tells the format by the first bytes.
pub(super) fn open(source: Source, options: &Options) -> Outcome<Opened> {
    let mut source = source.decompressed()?;
    let signature = source.peek(4)?;
    if workbook::SIGNATURES.contains(&&signature[..]) {
        return workbook::open(source, options.sheet.as_deref()).map(Opened::Contents);
    }
    if signature == parquet::SIGNATURE {
        return parquet::open(source).map(Opened::Contents);
    }

    let mut text = source.decoded(options.encoding);
    let head = text.peek(HEAD_BYTES)?;
    check_is_text(&head)?;
    let skipped = Lines(options.skip_lines.clone());
    // Of several files, a delimiter may be meant for only some.
    let is_delimited = options.delimiter.is_some() && options.files.len() < 2;
    if !is_delimited && json::is_json(&head, &skipped) {
        let option = match options.subcommand {
            Subcommand::Power => Opt::WeightColumn,
            Subcommand::Split => Opt::ContributionColumn,
            Subcommand::Rank | Subcommand::Web => Opt::Column,
        };
        return json::open(text, &options.named_columns(), option, skipped).map(Opened::Contents);
    }
    Ok(Opened::Text(text))
}

/// No table has control characters other than white space, an escape or Ctrl-Z.
fn check_is_text(head: &[u8]) -> Outcome<()> {
    let start = &head[..head.len().min(4096)];
    let Some(at) = start.iter().position(|byte| matches!(byte, 0..=7 | 0x0e..=0x19)) else {
        return Ok(());
    };
    let text = "this is not UTF-8 text, a workbook or Parquet, nor any of them compressed with gzip or zstd";
    let error = Message::error(Code::UnsupportedFormat, text)
        .at_line(1 + blocks::line_breaks(&start[..at]))
        .suggest(
            Suggestion::run("xz -dc FILE | reckon ...").to("decompress another format, such as xz"),
        )
        .suggest(
            Suggestion::set(Opt::Encoding, "utf-16le").when("it is UTF-16 with no byte order mark"),
        );
    Err(error.into())
}
