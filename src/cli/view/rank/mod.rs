//! Shows the answer to `reckon rank`.

mod chart;
pub(in crate::cli) mod each;

pub(in crate::cli) use self::chart::{MOST_CURVES, Sample};
use crate::cli::document::{Block, Cell, Document, Reply, Table};
use crate::cli::number::Number;
use crate::cli::text::counted;
use crate::proto::ComputeRanksResponse;
use crate::proto::compute_ranks_request::QuantileMethod;

/// Up to this many quantiles, people get a row for each group.
const MOST_ACROSS: usize = 12;

/// The answer for all the values, or for one group.
pub(in crate::cli) struct Answer {
    pub label: Option<String>,
    pub reply: ComputeRanksResponse,
    /// Where its curve is to be drawn.
    pub sample: Option<Sample>,
}

impl Answer {
    /// The share of the values that a query counts.
    fn share(&self, query: usize) -> f64 {
        f64::from(self.reply.counts[query]) / f64::from(self.reply.value_count.max(1))
    }
}

pub(in crate::cli) struct RankView<'a> {
    pub queries: &'a [Number],
    pub exclude_ties: bool,
    pub shares: &'a [String],
    pub method: QuantileMethod,
    pub answers: &'a [Answer],
}

fn count_title(exclude_ties: bool) -> &'static str {
    if exclude_ties { "Below" } else { "At most" }
}

fn document<'a>(
    answers: &'a [Answer],
    blocks: Vec<Block<'a>>,
    data: Option<Table<'a>>,
) -> Document<'a> {
    let replies =
        answers.iter().map(|answer| Reply::new(answer.label.clone(), &answer.reply)).collect();
    Document { blocks, data, message: "reckon.v1.ComputeRanksResponse", replies }
}

impl<'a> RankView<'a> {
    fn is_grouped(&self) -> bool {
        self.answers[0].label.is_some()
    }

    pub fn document(&self) -> Document<'a> {
        let values = self.answers.iter().map(|answer| answer.reply.value_count as usize).sum();
        let groups = if self.is_grouped() {
            format!(" in {}", counted(self.answers.len(), "group"))
        } else {
            String::new()
        };
        let (mut sentences, mut blocks, mut data) =
            (vec![format!("Of {}{groups}.", counted(values, "value"))], Vec::new(), None);
        if !self.queries.is_empty() || self.shares.is_empty() {
            blocks.push(Block::Table(self.counts()));
        }
        if !self.shares.is_empty() {
            let is_across = self.is_grouped() && self.shares.len() <= MOST_ACROSS;
            blocks.push(Block::Table(if is_across {
                self.quantiles_across()
            } else {
                self.quantiles()
            }));
            data = Some(self.quantiles());
            let method = self.method.as_str_name().to_lowercase().replace('_', "-");
            sentences.push(format!(
                "The quantiles are exact, by the {method} method; --quantile-method has others."
            ));
        }
        blocks.push(Block::Sentences(sentences));
        document(self.answers, blocks, data)
    }

    /// A table with this many rows for each answer.
    fn table(&self, each: usize) -> Table<'a> {
        let (answers, mut table) = (self.answers, Table::new(self.answers.len() * each, ""));
        if self.is_grouped() {
            table.add("group", "Group", move |i| {
                Cell::Text(answers[i / each].label.as_deref().unwrap_or_default().into())
            });
        }
        table
    }

    fn counts(&self) -> Table<'a> {
        let (answers, queries, each) = (self.answers, self.queries, self.queries.len());
        let mut table = self.table(each);
        table.add("query", "Query", move |i| Cell::exact(queries[i % each]));
        table.add("count", count_title(self.exclude_ties), move |i| {
            Cell::exact(answers[i / each].reply.counts[i % each])
        });
        table.add("", "Share", move |i| Cell::Share(Some(answers[i / each].share(i % each))));
        if !answers[0].reply.percentiles.is_empty() {
            table.add("percentile", "Percentile", move |i| {
                Cell::Real(Some(answers[i / each].reply.percentiles[i % each]))
            });
        }
        table
    }

    fn quantiles(&self) -> Table<'a> {
        let (answers, shares, each) = (self.answers, self.shares, self.shares.len());
        let mut table = self.table(each);
        table.add("quantile", "Quantile", move |i| Cell::exact(&shares[i % each]));
        table.add("value", "Value", move |i| {
            Cell::exact(&answers[i / each].reply.quantiles[i % each])
        });
        table
    }

    fn quantiles_across(&self) -> Table<'a> {
        let (answers, mut table) = (self.answers, self.table(1));
        table.add("", "Values", move |i| Cell::exact(answers[i].reply.value_count));
        for (place, share) in self.shares.iter().enumerate() {
            table.add("", share, move |i| Cell::exact(&answers[i].reply.quantiles[place]));
        }
        table
    }
}
