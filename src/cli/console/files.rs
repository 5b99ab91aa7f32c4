//! Opens the files that flags name.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;

use super::progress;
use crate::cli::diagnostic::Diagnostics;
use crate::cli::failure::Outcome;
use crate::cli::input::{Origin, Source};

/// No path, or `-`, is standard input.
pub(in crate::cli) fn open(path: Option<&Path>) -> Outcome<Source> {
    let diagnostics = Diagnostics::with_listener(super::show);
    let Some(path) = path.filter(|path| !is_standard_input(Some(path))) else {
        if io::stdin().is_terminal() {
            super::note("reading from the terminal until Ctrl-D; see --help for other ways");
        }
        return Ok(Source::stream(Origin::new("standard input", &diagnostics), io::stdin()));
    };
    let origin = Origin::new(path.display(), &diagnostics);
    let file = File::open(path).map_err(|error| origin.wrong(error))?;
    Ok(Source::file(origin, file))
}

pub(in crate::cli) fn is_standard_input(path: Option<&Path>) -> bool {
    path.is_none_or(|path| path == Path::new("-"))
}

/// Shows how far the reading has come, unless someone may be typing this in.
pub(in crate::cli) fn with_progress(source: Source) -> Source {
    if source.size.is_none() && io::stdin().is_terminal() {
        return source;
    }
    Source { bytes: Box::new(progress::bar(source.size).wrap_read(source.bytes)), ..source }
}
