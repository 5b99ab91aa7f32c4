//! Each plan as a table, so that it can be changed and tried again.

use super::plan::{Plan, Which};
use super::{Case, PowerAnswer};
use crate::cli::document::EditablePlan;

/// Nobody edits a longer table by hand.
const MAX_ROWS: usize = 300;

impl PowerAnswer {
    /// The plan that was asked about, and then each that a search found.
    pub(super) fn editable_plans(&self) -> Vec<EditablePlan> {
        let first = &self.cases[0];
        if first.rows() > MAX_ROWS {
            return Vec::new();
        }
        let mut plans = vec![editable(first, first.main())];
        for case in &self.cases {
            let found = [Which::Proposed, Which::WithVeto].into_iter();
            plans.extend(found.filter_map(|which| Some(editable(case, case.plan(which)?))));
        }
        plans
    }
}

fn editable(case: &Case, plan: &Plan) -> EditablePlan {
    let is_proposed = !case.is_main(plan);
    let populations = case.goal().map_or(&[][..], |goal| &goal.populations);
    let headcounts = &case.request.headcounts;

    let mut headers = vec!["Name"];
    let mut rows: Vec<_> = (0..case.rows()).map(|row| vec![case.name(row).into_owned()]).collect();
    let mut add_column = |header, cells: Vec<String>| {
        if !cells.is_empty() {
            headers.push(header);
            for (row, cell) in rows.iter_mut().zip(cells) {
                row.push(cell);
            }
        }
    };
    add_column("Population", populations.to_vec());
    add_column("Members", headcounts.iter().map(u32::to_string).collect());
    let planned = plan.voters.iter().map(|voter| voter.votes.clone()).collect();
    // A new board has no present votes to compare a proposal with.
    if is_proposed && case.main().which != Which::Proportional {
        add_column("Votes", case.request.weights.clone());
        add_column("Plan to try", planned);
    } else {
        add_column("Votes", planned);
    }
    add_column(
        "Colour",
        case.colours.iter().map(|it| it.map(|it| it.to_string()).unwrap_or_default()).collect(),
    );

    rows.insert(0, headers.into_iter().map(String::from).collect());
    EditablePlan {
        label: format!("the {} plan for {}", plan.which.name(), case.quota_as_written()),
        is_proposed,
        quota: case.quota_as_written().to_owned(),
        rows,
    }
}
