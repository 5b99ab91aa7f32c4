//! Shows each voter's power, under one quota or several.

mod answer;
mod call;
mod case;
mod charts;
mod coalitions;
mod editable;
mod groups;
mod headers;
mod plan;
mod refusals;
mod report;
mod roles;
mod rules;
mod summary;
mod voters;
mod warnings;

pub(in crate::cli) use self::answer::{PowerAnswer, ReportExtras};
pub(in crate::cli) use self::call::Call;
pub(in crate::cli) use self::case::{Calls, Case, Labels};
pub(in crate::cli) use self::headers::Headers;
pub(in crate::cli) use self::voters::Listing;
use crate::cli::document::chart::Chart;
use crate::cli::document::{Answer, Block, Document, EditablePlan, Reply, Table};
use crate::cli::message::{Code, Message};

const REPLY: &str = "reckon.v1.ComputePowerResponse";

impl Answer for PowerAnswer {
    fn document(&self) -> Document<'_> {
        let mut document = Document::new(self.blocks(), self.data(), self.replies());
        if let [case] = &self.cases[..]
            && case.reply.coalitions.is_some()
        {
            document.lead = document.blocks.len() - coalitions::blocks(case).len();
            document.subject = "list";
            document.more_data.push(("power", voters::table(case)));
        }
        if self.has_charts {
            document.charts = self.charts();
        }
        if let Some(extras) = &self.report {
            document.report = Some(report::report(self, extras));
        }
        document
    }

    fn finding(&self) -> Vec<String> {
        if self.cases[0].goal().is_some() {
            report::finding_in_words(&self.cases)
        } else {
            Vec::new()
        }
    }

    fn plans(&self) -> Vec<EditablePlan> {
        self.editable_plans()
    }
}

impl PowerAnswer {
    /// What the table says of coalitions, and CSV has no place for.
    pub fn notes_for_csv(&self) -> Vec<Message> {
        let mut notes = Vec::new();
        for case in &self.cases {
            let together = coalitions::together(case).map(|sentences| sentences.join(" "));
            notes.extend(together.map(|text| Message::note(Code::VotesTogether, text)));
            notes.extend(coalitions::cut_note(case));
        }
        notes
    }

    fn blocks(&self) -> Vec<Block<'_>> {
        let has_several = self.cases.len() > 1;
        let mut blocks = Vec::new();
        if has_several {
            blocks.extend(self.readable(&self.cases[0], voters::overview(&self.cases)));
        }
        for (place, case) in self.cases.iter().enumerate() {
            // The overview has no room for further indices.
            if !has_several || !case.request.indices.is_empty() || !case.reply.blocs.is_empty() {
                blocks.extend(self.readable(case, voters::table(case)));
            }
            let mut paragraphs = summary::paragraphs(case);
            if has_several {
                paragraphs[0].insert(0, format!("At {}:", case.request.quota));
            }
            if let Some(last) = paragraphs.last_mut()
                && place + 1 == self.cases.len()
            {
                last.extend(summary::legend(case));
            }
            blocks.extend(paragraphs.into_iter().map(Block::Sentences));
            if !case.reply.blocs.is_empty() {
                blocks.push(Block::Table(groups::blocs(case)));
            }
            blocks.extend(coalitions::blocks(case));
        }
        blocks
    }

    /// A table of voters, cut to a length that people can read.
    fn readable<'a>(&self, case: &Case, mut table: Table<'a>) -> Vec<Block<'a>> {
        match self.listing.arrange_and_cut(case, &mut table) {
            Some(remark) => vec![Block::Table(table), Block::Advice(remark)],
            None => vec![Block::Table(table)],
        }
    }

    fn data(&self) -> Table<'_> {
        match &self.cases[..] {
            [case] => self.data_of(case),
            cases => {
                let labelled = |case| (Case::quota_as_written(case), self.data_of(case));
                Table::stack("quota", cases.iter().map(labelled).collect())
            }
        }
    }

    fn data_of<'a>(&self, case: &'a Case) -> Table<'a> {
        if let Some(coalitions) = coalitions::table(case) {
            return coalitions;
        }
        let mut table = voters::table(case);
        self.listing.arrange(case, &mut table);
        table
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

    /// The user's title replaces that of the first chart, and the notes follow it.
    fn charts(&self) -> Vec<Chart> {
        let mut charts: Vec<_> = self.cases.iter().flat_map(charts::charts).collect();
        let captions = &mut charts[0].captions;
        if let Some(title) = &self.title {
            captions[0].clone_from(title);
        }
        captions.splice(1..1, self.notes.iter().cloned());
        if let Some(unit) = &self.rounded_to {
            captions.push(format!("The votes are rounded to multiples of {unit}."));
        }
        charts
    }
}
