//! From a position in a request back to a line of the table.

use super::Origin;
use crate::cli::failure::Failure;
use crate::error::quoted;

pub(crate) struct Places {
    pub(super) origin: Origin,
    /// The line of each person's first row.
    pub(super) lines: Vec<u64>,
}

impl Places {
    /// Rewrites a refusal of `weights[3]` as one of that row's line, with its name.
    pub fn locate(&self, failure: Failure, names: &[String]) -> Failure {
        let Some((field, problem)) = failure.violation() else { return failure };
        let (list, index) = field
            .strip_suffix(']')
            .and_then(|field| field.rsplit_once('['))
            .unwrap_or((&field, ""));
        let what = list.rsplit('.').next().unwrap_or(list);
        if !["weights", "populations", "contributions", "portions", "caps"].contains(&what) {
            return failure;
        }
        match index.parse().ok().filter(|&index: &usize| index < self.lines.len()) {
            Some(index) => {
                let name = names.get(index).map(|name| format!(" of {}", quoted(name)));
                let (one, name) = (what.trim_end_matches('s'), name.unwrap_or_default());
                self.origin.wrong_at(self.lines[index], format_args!("the {one}{name}: {problem}"))
            }
            None => self.origin.wrong(format_args!("{what}: {problem}")),
        }
    }
}
