//! `reckon web`: says where the page is, opens a browser on it, and serves it.

use super::output;
use crate::cli::client::Connection;
use crate::cli::message::{Code, Log, Message, Outcome};
use crate::cli::options::Options;
use crate::cli::web::Site;

pub(super) fn serve(options: &Options, log: &Log) -> Outcome<()> {
    // The page shows its own progress.
    let connection = Connection::new(options, |_| Box::new(()))?;
    let site = Site::bind(options, &connection, log)?;
    let url = site.url();
    output::print(|out| writeln!(out, "{url}"))?;
    output::show(&Message::note(Code::Serving, "the page is served until you press Ctrl-C"));

    if site.has_key() {
        // Other users could read the key in the command line of a browser started from here.
        let text = "open that address in a browser. Anyone who has its key can use the page";
        output::show(&Message::note(Code::Serving, text));
    } else if !options.no_open {
        // A launcher may not return until its browser is closed.
        std::thread::spawn(move || {
            if open::that(&url).is_err() {
                let cause = format!("no browser could be opened; open {url} in one yourself");
                output::show(&Message::warning(Code::Serving, cause));
            }
        });
    }
    site.serve(connection)
}
