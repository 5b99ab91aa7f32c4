//! `reckon web`: says where the page is, opens a browser on it, and serves it.

use super::output;
use crate::cli::client::{Connection, Link};
use crate::cli::diagnostic::{Diagnostic, Diagnostics};
use crate::cli::failure::Outcome;
use crate::cli::web::{Site, WebOptions};

pub(super) fn serve(options: &WebOptions, link: Link) -> Outcome<()> {
    // The page shows its own progress.
    let connection = Connection::new(link, |_| Box::new(()))?;
    let site = Site::bind(options, &Diagnostics::with_listener(output::show))?;
    let url = site.url();
    output::print(|out| writeln!(out, "{url}"))?;
    output::show(&Diagnostic::note("the page is served until you press Ctrl-C"));

    if !options.no_open {
        // A launcher may not return until its browser is closed.
        std::thread::spawn(move || {
            if open::that(&url).is_err() {
                let cause = format!("no browser could be opened; open {url} in one yourself");
                output::show(&Diagnostic::warning(cause));
            }
        });
    }
    site.serve(connection)
}
