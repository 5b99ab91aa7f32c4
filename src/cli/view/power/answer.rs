//! All that the tables, the charts and the report on power are written from.

use super::case::Case;
use super::voters::Listing;
use crate::cli::message::Message;

pub(in crate::cli) struct PowerAnswer {
    /// One for each quota, and at least one.
    pub cases: Vec<Case>,
    pub listing: Listing,
    /// These two head the chart and the report.
    pub title: Option<String>,
    pub notes: Vec<String>,
    /// The unit to which the votes were rounded, which a chart must own up to.
    pub rounded_to: Option<String>,
    pub has_charts: bool,
    /// Set where a report is wanted.
    pub report: Option<ReportExtras>,
}

/// What a report needs besides the figures.
pub(in crate::cli) struct ReportExtras {
    /// The command line that makes it again.
    pub command: String,
    /// What the reader must know, and the finding does not say.
    pub warnings: Vec<Message>,
}
