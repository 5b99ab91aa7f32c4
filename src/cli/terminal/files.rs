//! The files that flags name: opened for a job, and written from its document.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::progress;
use crate::cli::document::Document;
use crate::cli::format::{Memory, Source};
use crate::cli::job::Sources;
use crate::cli::message::{Code, Failure, Log, Message, Outcome};
use crate::cli::options::{Opt, Options};
use crate::cli::render::{html, svg};

/// As the path of an input.
const STANDARD_INPUT: &str = "-";

/// With no path, the table is on standard input.
fn table_paths(options: &Options) -> Vec<PathBuf> {
    let paths: Vec<_> = options.file.iter().chain(&options.files).cloned().collect();
    if paths.is_empty() { vec![STANDARD_INPUT.into()] } else { paths }
}

pub(super) fn open_first(options: &Options, log: &Log) -> Outcome<Source> {
    open(&table_paths(options)[0], &Memory::default(), log)
}

pub(super) fn open_all(options: &Options, log: &Log) -> Outcome<Sources> {
    let tables = if options.reads_table() { table_paths(options) } else { Vec::new() };
    let queries = options.queries_file.as_deref();
    if tables.iter().any(|path| is_standard_input(path)) && queries.is_some_and(is_standard_input) {
        let cause = "the values and the queries cannot both come from standard input";
        return Err(Message::invalid(Opt::QueriesFile, cause).into());
    }
    for output in [&options.chart, &options.report].into_iter().flatten() {
        for input in tables.iter().map(PathBuf::as_path).chain(queries) {
            refuse_to_overwrite(input, output)?;
        }
    }
    refuse_repeats(&tables)?;

    let memory = Memory::default();
    let queries = queries.map(|path| open(path, &memory, log)).transpose()?;
    let log = log.clone();
    let sources = tables.into_iter().map(move |path| open(&path, &memory, &log).map(with_progress));
    Ok(Sources { tables: Box::new(sources), queries })
}

/// Writes the chart and the report. One that fails does not keep the other from being written.
pub(super) fn save_all(options: &Options, document: &Document) -> Outcome<()> {
    let drawn = match &options.chart {
        Some(path) => save(path, svg::draw(&document.charts, svg::WIDE)),
        None => Ok(()),
    };
    if let (Some(path), Some(report)) = (&options.report, &document.report)
        && let Err(failure) = save(path, html::write(report))
    {
        // The caller shows only the failure that is returned.
        if let Err(Some(earlier)) = drawn.map_err(Failure::into_message) {
            super::output::show(&earlier);
        }
        return Err(failure);
    }
    drawn
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new(STANDARD_INPUT)
}

fn open(path: &Path, memory: &Memory, log: &Log) -> Outcome<Source> {
    if is_standard_input(path) {
        if io::stdin().is_terminal() {
            let note = "no file was given, so the table is read from the terminal until Ctrl-D";
            log.report(Message::note(Code::DefaultUsed, note));
        }
        return Ok(Source::stream("standard input".to_owned(), io::stdin(), memory));
    }
    let name = path.display().to_string();
    match File::open(path) {
        Ok(file) => Ok(Source::file(name, file, memory)),
        Err(error) => Err(Failure::input(
            Code::CannotRead,
            format_args!("cannot open {name}: {}", error.kind()),
        )),
    }
}

/// Shows how far the reading has come, unless someone may be typing this in.
fn with_progress(mut source: Source) -> Source {
    if source.size.is_none() && io::stdin().is_terminal() {
        return source;
    }
    source.bytes = Box::new(progress::bar(source.size).wrap_read(source.bytes));
    source
}

/// Patterns that overlap, as `*.csv a*` do, would count a file twice.
fn refuse_repeats(tables: &[PathBuf]) -> Outcome<()> {
    let mut seen = HashSet::new();
    for path in tables {
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            return Err(Failure::input(
                Code::InvalidOption,
                format_args!("{} is given twice", path.display()),
            ));
        }
    }
    Ok(())
}

/// An output may be the input under another name, such as a link's.
fn refuse_to_overwrite(input: &Path, output: &Path) -> Outcome<()> {
    let Some(written) = handle_of(output) else { return Ok(()) };
    let read = if is_standard_input(input) { Handle::stdin().ok() } else { handle_of(input) };
    if read == Some(written) {
        let cause = format!("{} is the input itself; write to another file", output.display());
        return Err(Failure::input(Code::InvalidOption, cause));
    }
    Ok(())
}

/// Opening anything but a regular file could wait for good.
fn handle_of(path: &Path) -> Option<Handle> {
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

fn save(path: &Path, text: io::Result<String>) -> Outcome<()> {
    let saved = text.and_then(|text| replace(path, &text));
    saved.map_err(|error| {
        Failure::other(Message::error(
            Code::CannotWrite,
            format!("cannot write {}: {error}", path.display()),
        ))
    })
}

/// Writes a temporary file beside the target and renames it, so that a failure leaves the old one.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let existing = match path.metadata() {
        // A device or a pipe cannot be replaced.
        Ok(metadata) if !metadata.is_file() => return std::fs::write(path, text),
        // A rename alone would replace a read-only file too.
        Ok(_) => Some(File::options().write(true).open(path)?.metadata()?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    // A link's target need not exist yet. A loop of links has failed above.
    let mut target = std::path::absolute(path)?;
    while let Ok(next) = target.read_link() {
        target.pop();
        target.push(next);
    }

    let folder = target.parent().unwrap_or(&target);
    // The crate's own way of creating a file would let only its owner read it.
    let mut temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let file = temporary.as_file_mut();
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    temporary.persist(&target)?;
    Ok(())
}
