//! The files that flags name: opened for a job, and written from its document.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::progress;
use crate::cli::diagnostic::{Diagnostic, Diagnostics};
use crate::cli::document::Document;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::{Origin, Source};
use crate::cli::job::{Files, Sources};
use crate::cli::render::{html, svg};

/// As the path of an input.
const STANDARD_INPUT: &str = "-";

#[derive(Default)]
pub(super) struct Paths {
    /// With none, the table is on standard input.
    pub tables: Vec<PathBuf>,
    pub queries: Option<PathBuf>,
    pub chart: Option<PathBuf>,
    pub report: Option<PathBuf>,
}

impl Paths {
    pub fn given(&self) -> Files {
        Files {
            tables: self.tables.len(),
            queries: self.queries.is_some(),
            chart: self.chart.is_some(),
            report: self.report.is_some(),
        }
    }

    fn tables(&self) -> Vec<PathBuf> {
        if self.tables.is_empty() { vec![STANDARD_INPUT.into()] } else { self.tables.clone() }
    }

    pub fn open_table(&self, diagnostics: &Diagnostics) -> Outcome<Source> {
        open(&self.tables()[0], diagnostics)
    }

    pub fn open(&self, reads_table: bool, diagnostics: &Diagnostics) -> Outcome<Sources> {
        let tables = if reads_table { self.tables() } else { Vec::new() };
        let queries = self.queries.as_deref();
        if tables.iter().any(|path| is_standard_input(path))
            && queries.is_some_and(is_standard_input)
        {
            let cause = "the values and the queries cannot both come from standard input";
            return Err(Failure::input(cause));
        }
        for output in [&self.chart, &self.report].into_iter().flatten() {
            for input in tables.iter().map(PathBuf::as_path).chain(queries) {
                refuse_to_overwrite(input, output)?;
            }
        }
        refuse_repeats(&tables)?;

        let queries = queries.map(|path| open(path, diagnostics)).transpose()?;
        let diagnostics = diagnostics.clone();
        let is_one_of_several = tables.len() > 1;
        let sources = tables.into_iter().map(move |path| {
            let source = open(&path, &diagnostics)?;
            Ok(if is_one_of_several { source.one_of_several() } else { source })
        });
        Ok(Sources { tables: Box::new(sources), queries })
    }

    /// Writes the chart and the report. One that fails does not keep the other from being written.
    pub fn save(&self, document: &Document) -> Outcome<()> {
        let drawn = match &self.chart {
            Some(path) => save(path, svg::draw(&document.charts)),
            None => Ok(()),
        };
        if let (Some(path), Some(report)) = (&self.report, &document.report) {
            save(path, html::write(report))?;
        }
        drawn
    }
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new(STANDARD_INPUT)
}

fn open(path: &Path, diagnostics: &Diagnostics) -> Outcome<Source> {
    if is_standard_input(path) {
        if io::stdin().is_terminal() {
            let note = "reading from the terminal until Ctrl-D; see --help for other ways";
            diagnostics.report(Diagnostic::note(note));
        }
        return Ok(Source::stream(Origin::new("standard input", diagnostics), io::stdin()));
    }
    let origin = Origin::new(path.display(), diagnostics);
    let file = File::open(path).map_err(|error| origin.wrong(error))?;
    Ok(Source::file(origin, file))
}

/// Shows how far the reading has come, unless someone may be typing this in.
pub(super) fn with_progress(source: Source) -> Source {
    if source.size.is_none() && io::stdin().is_terminal() {
        return source;
    }
    Source { bytes: Box::new(progress::bar(source.size).wrap_read(source.bytes)), ..source }
}

/// Patterns that overlap, as `*.csv a*` do, would count a file twice.
fn refuse_repeats(tables: &[PathBuf]) -> Outcome<()> {
    let mut seen = HashSet::new();
    for path in tables {
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            return Err(Failure::input(format_args!("{} is given twice", path.display())));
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
        return Err(Failure::input(cause));
    }
    Ok(())
}

/// Opening anything but a regular file could wait for good.
fn handle_of(path: &Path) -> Option<Handle> {
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

fn save(path: &Path, text: io::Result<String>) -> Outcome<()> {
    let saved = text.and_then(|text| std::fs::write(path, text));
    saved.map_err(|error| Failure::Other(format!("cannot write {}: {error}", path.display())))
}
