//! The voters, from a table or from lists in options.

use std::collections::BTreeMap;

use super::voters::{RuleWeights, Voters};
use crate::cli::input::{Across, Places, Roster, Source, Table, Wanted, words};
use crate::cli::job::Context;
use crate::cli::message::{Code, Failure, Message, Outcome, Suggestion};
use crate::cli::options::{Opt, Options};
use crate::cli::view::power::ColumnTitles;
use crate::error::{one_each_or_none, quoted};

pub(super) struct Input {
    pub voters: Voters,
    /// The line of each voter, where they came from a table.
    pub places: Option<Places>,
    pub titles: ColumnTitles,
}

pub(super) fn from_lists(options: &Options) -> Outcome<Input> {
    let Options { weights, names, populations, headcounts, .. } = options;
    one_each_or_none(Opt::Names, names.len(), weights.len())?;
    one_each_or_none(Opt::Populations, populations.len(), weights.len())?;
    one_each_or_none(Opt::Headcounts, headcounts.len(), weights.len())?;
    if let Some(title) = options.rule_columns().next() {
        return Err(Failure::input(
            Code::UnknownColumn,
            format_args!("the column {} needs a table", quoted(title)),
        ));
    }
    let voters = Voters {
        names: names.clone(),
        weights: vec![weights.clone()],
        populations: populations.clone(),
        headcounts: headcounts.clone(),
        ..Voters::default()
    };
    Ok(Input { voters, places: None, titles: ColumnTitles::default() })
}

pub(super) fn from_table(options: &Options, source: Source, context: &Context) -> Outcome<Input> {
    let mut table = Table::open(source, options, &options.named_columns())?;
    if options.across {
        return from_columns(options, table);
    }
    let layout = VoterColumns::find(&table, options)?;
    if layout.headcounts.is_none() {
        warn_of_headcounts(&table, &layout);
    }
    // A voter with no district, such as a chair, has no population.
    table.may_be_empty = layout.populations;
    let name_column = options.name_column.as_deref();
    let roster = Roster::read(table, layout.weights[0], &layout.columns(), name_column)?;

    let titles = layout.titles(&roster);
    let mut voters = Voters::default();
    if let Some(column) = layout.populations {
        voters.populations = roster.decimals_or_blanks(column, "populations")?;
    }
    if let Some(column) = layout.headcounts {
        voters.headcounts = roster.headcounts(column)?;
    }
    for &column in &layout.weights {
        let mut weights = roster.decimals(column, "weights")?;
        if layout.populations == Some(column) && layout.headcounts.is_some() {
            weights = votes_of_one_member(&weights, &voters.headcounts)?;
            let note = "a member's votes are the row's population over its members, rounded";
            context.log.report(Message::note(Code::ReadAs, note));
        }
        voters.weights.push(weights);
    }
    for &column in &layout.compared {
        voters.compared.push(roster.decimals(column, "compared weights")?);
    }
    if let Some(column) = layout.blocs {
        voters.blocs = roster.labels(column)?;
    }
    if let Some(column) = layout.colours {
        voters.colours = roster.colours(column)?;
    }
    voters.are_percentages = roster.has_percentages(layout.weights[0]);
    for (title, column) in layout.of_rules {
        let place = layout.weights.iter().position(|&votes| votes == column);
        let weights = match place {
            Some(place) if layout.populations != Some(column) => RuleWeights::Votes(place),
            _ => RuleWeights::Own(roster.decimals(column, "weights of a further rule")?),
        };
        voters.rule_weights.insert(title, weights);
    }
    let places = Some(roster.places());
    voters.names = roster.names;
    Ok(Input { voters, places, titles })
}

fn from_columns(options: &Options, table: Table) -> Outcome<Input> {
    if let Some(title) = options.rule_columns().next() {
        let cause = format!("each column is a voter, so {} cannot be a rule's", quoted(title));
        return Err(Message::invalid(Opt::Across, cause).into());
    }
    let Across { names, weights, places } = Across::read(table)?;
    let voters = Voters { names, weights: vec![weights], ..Voters::default() };
    Ok(Input { voters, places: Some(places), titles: ColumnTitles::default() })
}

/// Which columns of a table hold what.
#[derive(Default)]
struct VoterColumns {
    weights: Vec<usize>,
    compared: Vec<usize>,
    of_rules: BTreeMap<String, usize>,
    populations: Option<usize>,
    headcounts: Option<usize>,
    blocs: Option<usize>,
    colours: Option<usize>,
}

impl VoterColumns {
    fn find(table: &Table, options: &Options) -> Outcome<Self> {
        let columns = &table.columns;
        let mut layout = Self::default();
        if let Some(title) = &options.headcount_column {
            layout.headcounts = Some(columns.named(title, Opt::HeadcountColumn)?);
        }
        if let Some(title) = &options.bloc_column {
            layout.blocs = Some(columns.named(title, Opt::BlocColumn)?);
        }
        if let Some(title) = &options.colour_column {
            layout.colours = Some(columns.named(title, Opt::ColourColumn)?);
        }
        for title in &options.compare_column {
            layout.compared.push(columns.named(title, Opt::CompareColumn)?);
        }
        for title in options.rule_columns() {
            layout.of_rules.insert(
                title.clone(),
                columns.named(title, if options.and.is_empty() { Opt::Or } else { Opt::And })?,
            );
        }

        let taken = layout.columns();
        for title in &options.weight_column {
            layout.weights.push(columns.named(title, Opt::WeightColumn)?);
        }
        let given = options.population_column.as_deref();
        let wanted = Wanted::new("populations", Opt::PopulationColumn, given, words::POPULATION);
        layout.populations = columns.titled(wanted, &taken, layout.weights.first().copied())?;
        if layout.weights.is_empty() {
            layout.weights.push(guess_weights(table, layout.populations, taken)?);
        }
        Ok(layout)
    }

    fn titles(&self, roster: &Roster) -> ColumnTitles {
        let title = |column: Option<usize>| {
            let title = &roster.columns().all[column?].title;
            if title.is_empty() { None } else { Some(title.clone()) }
        };
        let votes = match self.weights[..] {
            [only] if self.populations != Some(only) => Some(only),
            _ => None,
        };
        ColumnTitles {
            names: title(roster.name_column),
            votes: title(votes),
            populations: title(self.populations),
        }
    }

    /// All that are spoken for. A further rule may count any column, and so takes none.
    fn columns(&self) -> Vec<usize> {
        let single =
            [self.headcounts, self.blocs, self.colours, self.populations].into_iter().flatten();
        single.chain(self.compared.iter().copied()).chain(self.weights.iter().copied()).collect()
    }
}

/// The column of votes, where no option names it. With none, the populations serve.
fn guess_weights(
    table: &Table,
    populations: Option<usize>,
    mut taken: Vec<usize>,
) -> Outcome<usize> {
    let columns = &table.columns;
    if let Some(counts) = columns.counts {
        return Ok(counts);
    }
    let wanted = Wanted::new("weights", Opt::WeightColumn, None, words::WEIGHT);
    let Some(populations) = populations else {
        return columns.titled_or_only(wanted, &taken)?.ok_or_else(|| columns.missing(wanted));
    };

    // The populations of another year are no votes either.
    taken.push(populations);
    taken.extend(columns.matching(&[], |column| {
        words::POPULATION.occur_in(&column.title) && !words::WEIGHT.occur_in(&column.title)
    }));
    let Some(found) = columns.titled_or_only(wanted, &taken)? else {
        columns.choose(Some(populations), wanted.flag);
        return Ok(populations);
    };
    if columns.titled(wanted, &taken, None)?.is_none() {
        let cause = format!(
            "no column is titled as votes, and {} was taken as the only one left",
            columns.describe(found)
        );
        let take = |column| Suggestion::set(Opt::WeightColumn, columns.for_a_flag(column));
        let doubt = Message::warning(Code::WhichColumn, cause)
            .in_column(found)
            .suggest(take(found).to("confirm it"))
            .suggest(take(populations).to("take the populations"));
        table.origin.report(doubt);
    }
    Ok(found)
}

fn warn_of_headcounts(table: &Table, layout: &VoterColumns) {
    let mut used = layout.columns();
    used.extend(layout.of_rules.values());
    let found = table.columns.matching(&used, |column| {
        column.numbers > column.texts
            && words::HEADCOUNT.occur_in(&column.title)
            && !words::WEIGHT.occur_in(&column.title)
    });
    if let Some(&column) = found.first() {
        let cause =
            format!("{} is not used, so each row is one voter", table.columns.describe(column));
        let remedy = Suggestion::set(Opt::HeadcountColumn, table.columns.for_a_flag(column))
            .when("it counts members who each hold the row's votes");
        table
            .origin
            .report(Message::warning(Code::UnusedColumn, cause).in_column(column).suggest(remedy));
    }
}

/// Each district's population over its members, rounded.
fn votes_of_one_member(populations: &[String], headcounts: &[u32]) -> Outcome<Vec<String>> {
    let mut votes = Vec::new();
    for (population, &members) in populations.iter().zip(headcounts) {
        let Ok(people) = population.parse::<u64>() else {
            let cause = "populations that are not whole cannot stand in for votes";
            return Err(Message::error(Code::WhichColumn, cause)
                .suggest(Suggestion::option(Opt::WeightColumn))
                .into());
        };
        let members = u128::from(members);
        votes.push(((u128::from(people) + members / 2) / members).to_string());
    }
    Ok(votes)
}
