//! The schedule to adopt: each member's votes under each quota, and nothing else.

use super::Subject;
use crate::cli::document::Cell;
use crate::cli::document::report::Part;
use crate::cli::view::power::plan::Which;

pub(super) fn parts(subject: Subject<'_>) -> Vec<Part<'_>> {
    let first = &subject.cases[0];
    let mut table = subject.named_rows(first);
    table.columns[0].footer("Total votes").footer("Votes needed");

    for case in subject.cases {
        let heading = match case.reply.quota_curve {
            Some(_) => "Votes, with a new quota for",
            None => "Votes at a quota of",
        };
        let label = case.quota_as_written();
        for plan in &case.plans {
            let title = match plan.which {
                Which::Proposed => label.to_owned(),
                Which::WithVeto => format!("{label}, no\u{a0}veto"),
                _ => continue,
            };
            table
                .add(|row| Cell::exact(&plan.voters[row].votes))
                .heading(heading)
                .title(title)
                .footer(&plan.total_votes)
                .footer(&plan.quota);
        }
    }
    subject.listing.arrange(first, &mut table);

    let mut parts = vec![Part::NarrowTable(table)];
    if (0..first.rows()).any(|row| first.members(row) > 1) {
        parts.push(Part::Remark("Where a row has several members, each has its votes.".to_owned()));
    }
    parts
}
