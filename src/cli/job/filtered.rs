//! An answer about only some rows, whose charts say so, since they may be shown apart from it.

use crate::cli::document::{Answer, Document, EditablePlan};
use crate::cli::options::Options;

struct Filtered {
    answer: Box<dyn Answer>,
    caption: String,
}

pub(super) fn with_filters_on_charts(
    answer: Box<dyn Answer>,
    options: &Options,
) -> Box<dyn Answer> {
    let mut filters: Vec<_> = options.conditions.iter().map(|it| format!("where {it}")).collect();
    if options.skip_empty {
        filters.push("with a number".to_owned());
    }
    if filters.is_empty() {
        return answer;
    }
    Box::new(Filtered { answer, caption: format!("Only rows {}", filters.join(" and ")) })
}

impl Answer for Filtered {
    fn document(&self) -> Document<'_> {
        let mut document = self.answer.document();
        for chart in &mut document.charts {
            chart.captions.push(self.caption.clone());
        }
        document
    }

    fn finding(&self) -> Vec<String> {
        self.answer.finding()
    }

    fn plans(&self) -> Vec<EditablePlan> {
        self.answer.plans()
    }
}
