//! The voters, from a table or from lists in options.

use std::collections::BTreeMap;

use super::options::{PowerOptions, VoterOptions};
use super::voters::{RuleWeights, Voters};
use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::{Across, Places, Roster, Source, Table, Wanted, words};
use crate::cli::job::Context;
use crate::cli::view::power::ColumnTitles;
use crate::error::{one_each_or_none, quoted};

pub(super) struct Input {
    pub voters: Voters,
    /// The line of each voter, where they came from a table.
    pub places: Option<Places>,
    pub titles: ColumnTitles,
}

pub(super) fn from_lists(options: &PowerOptions) -> Outcome<Input> {
    let VoterOptions { weights, names, populations, headcounts, .. } = &options.voters;
    one_each_or_none("--names", names.len(), weights.len())?;
    one_each_or_none("--populations", populations.len(), weights.len())?;
    one_each_or_none("--headcounts", headcounts.len(), weights.len())?;
    if let Some(title) = options.rules.columns().next() {
        return Err(Failure::input(format_args!("the column {} needs a table", quoted(title))));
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

pub(super) fn from_table(
    options: &PowerOptions,
    source: Source,
    context: &Context,
) -> Outcome<Input> {
    let mut table = Table::open(source, &context.job.tables, &named_titles(options))?;
    if options.voters.across {
        return from_columns(options, table);
    }
    let layout = VoterColumns::find(&table, options)?;
    if layout.headcounts.is_none() {
        warn_of_headcounts(&table, &layout);
    }
    // A voter with no district, such as a chair, has no population.
    table.may_be_empty = layout.populations;
    let name_column = options.voters.name_column.as_deref();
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
            context.diagnostics.report(Diagnostic::note(note));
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

fn from_columns(options: &PowerOptions, table: Table) -> Outcome<Input> {
    if let Some(title) = options.rules.columns().next() {
        let cause = format!("each column is a voter, so {} cannot be a rule's", quoted(title));
        return Err(Diagnostic::error(cause).about("--across").into());
    }
    let Across { names, weights, places } = Across::read(table)?;
    let voters = Voters { names, weights: vec![weights], ..Voters::default() };
    Ok(Input { voters, places: Some(places), titles: ColumnTitles::default() })
}

/// The titles that help to find the header.
fn named_titles(options: &PowerOptions) -> Vec<&str> {
    let voters = &options.voters;
    let titles = voters
        .weight_column
        .iter()
        .chain(&voters.name_column)
        .chain(&voters.population_column)
        .chain(&voters.headcount_column)
        .chain(&options.showing.colour_column)
        .chain(&options.fairness.compare_column);
    titles.map(String::as_str).collect()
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
    fn find(table: &Table, options: &PowerOptions) -> Outcome<Self> {
        let columns = &table.columns;
        let mut layout = Self::default();
        if let Some(title) = &options.voters.headcount_column {
            layout.headcounts = Some(columns.named(title, "--headcount-column")?);
        }
        if let Some(title) = &options.groups.bloc_column {
            layout.blocs = Some(columns.named(title, "--bloc-column")?);
        }
        if let Some(title) = &options.showing.colour_column {
            layout.colours = Some(columns.named(title, "--colour-column")?);
        }
        for title in &options.fairness.compare_column {
            layout.compared.push(columns.named(title, "--compare-column")?);
        }
        for title in options.rules.columns() {
            layout.of_rules.insert(title.clone(), columns.named(title, "--and or --or")?);
        }

        let taken = layout.columns();
        for title in &options.voters.weight_column {
            layout.weights.push(columns.named(title, "--weight-column")?);
        }
        let given = options.voters.population_column.as_deref();
        let wanted = Wanted::new("populations", "--population-column", given, words::POPULATION);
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
    let wanted = Wanted::new("weights", "--weight-column", None, words::WEIGHT);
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
        let take = |column| Remedy::set("--weight-column", columns.for_a_flag(column));
        let doubt = Diagnostic::warning(cause)
            .in_column(found)
            .remedy(take(found).to("confirm it"))
            .remedy(take(populations).to("take the populations"));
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
        let remedy = Remedy::set("--headcount-column", table.columns.for_a_flag(column))
            .when("it counts members who each hold the row's votes");
        table.origin.report(Diagnostic::warning(cause).in_column(column).remedy(remedy));
    }
}

/// Each district's population over its members, rounded.
fn votes_of_one_member(populations: &[String], headcounts: &[u32]) -> Outcome<Vec<String>> {
    let mut votes = Vec::new();
    for (population, &members) in populations.iter().zip(headcounts) {
        let Ok(people) = population.parse::<u64>() else {
            let cause = "populations that are not whole cannot stand in for votes";
            return Err(Diagnostic::error(cause).remedy(Remedy::give("--weight-column")).into());
        };
        let members = u128::from(members);
        votes.push(((u128::from(people) + members / 2) / members).to_string());
    }
    Ok(votes)
}
