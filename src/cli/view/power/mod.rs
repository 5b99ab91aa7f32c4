//! Shows each voter's power, under one quota or several.

mod case;
mod charts;
mod groups;
mod plan;
mod report;
mod summary;
mod voters;

pub(in crate::cli) use self::case::{Call, Calls, Case};
use crate::cli::diagnostic::Diagnostic;
use crate::cli::document::{Answer, Block, Document, Reply, Table};

const REPLY: &str = "reckon.v1.ComputePowerResponse";

pub(in crate::cli) struct PowerAnswer {
    /// One for each quota, and at least one.
    pub cases: Vec<Case>,
    /// Whether tables list every voter, however many there are.
    pub lists_all: bool,
    pub title: Option<String>,
    pub has_charts: bool,
    /// With a report: the command that makes it again.
    pub report_command: Option<String>,
    /// All that the job gave, so that the report's reader has them too.
    pub warnings: Vec<Diagnostic>,
}

impl Answer for PowerAnswer {
    fn document(&self) -> Document<'_> {
        let mut document = Document::new(self.blocks(), self.data(), self.replies());
        if self.has_charts {
            document.charts = self.cases.iter().flat_map(charts::charts).collect();
            if let Some(title) = &self.title {
                document.charts[0].captions.insert(0, title.clone());
            }
        }
        if let Some(command) = &self.report_command {
            document.report = Some(report::report(self, command));
        }
        document
    }
}

impl PowerAnswer {
    fn blocks(&self) -> Vec<Block<'_>> {
        match &self.cases[..] {
            [case] => self.blocks_of_one(case),
            _ => self.blocks_of_several(),
        }
    }

    fn blocks_of_one<'a>(&self, case: &'a Case) -> Vec<Block<'a>> {
        let mut blocks = self.readable(case, voters::table(case));
        blocks.push(Block::Sentences([summary::findings(case), summary::legend(case)].concat()));
        blocks.extend(groups::blocks(case));
        blocks
    }

    fn blocks_of_several(&self) -> Vec<Block<'_>> {
        let mut blocks = self.readable(&self.cases[0], voters::overview(&self.cases));
        for (place, case) in self.cases.iter().enumerate() {
            // The overview has no room for further indices.
            if !case.request.indices.is_empty() || !case.reply.blocs.is_empty() {
                blocks.extend(self.readable(case, voters::table(case)));
            }
            let mut sentences = vec![format!("At {}:", case.request.quota)];
            sentences.extend(summary::findings(case));
            if place + 1 == self.cases.len() {
                sentences.extend(summary::legend(case));
            }
            blocks.push(Block::Sentences(sentences));
            blocks.extend(groups::blocks(case));
        }
        blocks
    }

    /// A table of voters, cut to a length that people can read.
    fn readable<'a>(&self, case: &Case, table: Table<'a>) -> Vec<Block<'a>> {
        voters::readable(case, table, self.lists_all)
    }

    fn data(&self) -> Table<'_> {
        let data = |case| groups::coalitions(case).unwrap_or_else(|| voters::table(case));
        match &self.cases[..] {
            [case] => data(case),
            cases => {
                let parts = cases.iter().map(|case| (case.request.quota.as_str(), data(case)));
                Table::stack("quota", parts.collect())
            }
        }
    }

    fn replies(&self) -> Vec<Reply<'_>> {
        let mut replies = Vec::new();
        for case in &self.cases {
            let quota = &case.request.quota;
            replies.push(Reply::new(REPLY, Some(quota.clone()), &case.reply));
            if let Some(compared) = &case.compared_reply {
                replies.push(Reply::new(REPLY, Some(format!("{quota} compared")), compared));
            }
        }
        if let [only] = &mut replies[..] {
            only.label = None;
        }
        replies
    }
}
