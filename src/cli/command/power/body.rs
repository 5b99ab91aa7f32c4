//! The voters, from a table or from lists in flags.

use super::flags::Arguments;
use crate::cli::command::Context;
use crate::cli::diagnostic::shell_word;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::input::{Roster, Table, Wanted, words};
use crate::error::quoted;

#[derive(Default)]
pub(super) struct Body {
    pub names: Vec<String>,
    /// One list, or one for each quota.
    pub weights: Vec<Vec<String>>,
    /// Likewise for somebody else's plan, or none.
    pub compared: Vec<Vec<String>>,
    pub populations: Vec<String>,
    pub headcounts: Vec<u32>,
    pub blocs: Vec<String>,
    pub roster: Option<Roster>,
}

impl Body {
    pub fn read(arguments: &Arguments, context: &Context) -> Outcome<Self> {
        if arguments.weights.is_empty() {
            return Self::from_table(arguments, context);
        }
        context.reads_no_table();
        Ok(Self {
            names: arguments.names.clone(),
            weights: vec![arguments.weights.clone()],
            populations: arguments.populations.clone(),
            headcounts: arguments.headcounts.clone(),
            ..Self::default()
        })
    }

    fn from_table(arguments: &Arguments, context: &Context) -> Outcome<Self> {
        let Arguments { weight_column, name_column, population_column, headcount_column, .. } =
            arguments;
        let titles = weight_column
            .iter()
            .chain(name_column)
            .chain(population_column)
            .chain(headcount_column)
            .chain(&arguments.fairness.compare_column);
        let table = context.open_table(arguments.file.as_deref(), titles)?;
        let named = |given: &String, flag| table.columns.named(given, flag);
        let heads = headcount_column
            .as_ref()
            .map(|given| named(given, "--headcount-column"))
            .transpose()?;
        let each = |titles: &[String], flag| match (titles.len(), arguments.quota.len()) {
            (given @ 2.., quotas) if given != quotas => Err(Failure::input(format!(
                "{flag} is given {given} times, and --quota {quotas}; give it once, or once for each quota"
            ))),
            _ => titles.iter().map(|given| named(given, flag)).collect::<Outcome<Vec<_>>>(),
        };
        let compared = each(&arguments.fairness.compare_column, "--compare-column")?;
        let mut weights = each(weight_column, "--weight-column")?;
        let blocs = arguments
            .politics
            .bloc_column
            .as_ref()
            .map(|given| named(given, "--bloc-column"))
            .transpose()?;
        let mut numeric = [heads.as_slice(), blocs.as_slice(), &compared].concat();
        let (weight, population) = choose_columns(&table, arguments, &numeric)?;
        weights.extend(weights.is_empty().then_some(weight));
        numeric.extend(population.iter().chain(&weights));
        if heads.is_none() {
            warn_of_headcounts(&table, arguments, &numeric);
        }

        let roster = Roster::read(table, weight, &numeric, name_column.as_deref())?;
        let populations = population
            .map_or(Ok(Vec::new()), |column| roster.decimals_or_blanks(column, "populations"))?;
        let headcounts = heads.map_or(Ok(Vec::new()), |column| roster.headcounts(column))?;
        let votes = |&column: &usize| {
            let mut weights = roster.decimals(column, "weights")?;
            if Some(column) == population && heads.is_some() {
                share_out(&mut weights, &headcounts)?;
            }
            Ok(weights)
        };
        let weights = weights.iter().map(votes).collect::<Outcome<_>>()?;
        let compared = compared
            .iter()
            .map(|&column| roster.decimals(column, "compared weights"))
            .collect::<Outcome<_>>()?;
        Ok(Self {
            names: roster.names.clone(),
            weights,
            compared,
            populations,
            headcounts,
            blocs: blocs.map_or(Ok(Vec::new()), |column| roster.labels(column))?,
            roster: Some(roster),
        })
    }

    /// The numbers in the column that `flag` names.
    pub fn column(&self, title: &str, flag: &str, what: &str) -> Outcome<Vec<String>> {
        let no_table = || Failure::input(format!("the column {} needs a table", quoted(title)));
        let roster = self.roster.as_ref().ok_or_else(no_table)?;
        roster.decimals(roster.columns().named(title, flag)?, what)
    }
}

/// The column of votes, and any of populations. With no votes, the populations serve as both.
fn choose_columns(
    table: &Table,
    arguments: &Arguments,
    others: &[usize],
) -> Outcome<(usize, Option<usize>)> {
    let (columns, given) = (&table.columns, arguments.population_column.as_deref());
    let population = Wanted::new("populations", "--population-column", given, words::POPULATION);
    let given = arguments.weight_column.first().map(String::as_str);
    let weight = Wanted::new("weights", "--weight-column", given, words::WEIGHT);
    let named = given.map(|given| columns.named(given, weight.flag)).transpose()?;
    let population = columns.titled(population, others, named)?;
    let mut taken = columns.matching(&[], |column| {
        population.is_some()
            && words::POPULATION.occur_in(&column.title)
            && !words::WEIGHT.occur_in(&column.title)
    });
    taken.extend(population.iter().chain(others));
    let found = columns.titled_or_only(weight, &taken)?;
    if let (Some(found), Some(population)) = (found, population)
        && columns.titled(weight, &taken, None)?.is_none()
    {
        let (found, flag) = (columns.describe(found), shell_word(&columns.for_a_flag(population)));
        let doubt =
            format!("no column is titled as votes, and {found} was taken as the only one left");
        table.origin.warn(format!(
            "{doubt}; confirm it with --weight-column, or give --weight-column {flag}"
        ));
    }
    Ok((found.or(population).ok_or_else(|| columns.missing(weight))?, population))
}

fn warn_of_headcounts(table: &Table, arguments: &Arguments, used: &[usize]) {
    let clauses = arguments.and.iter().chain(arguments.or.iter().flat_map(|way| &way.0));
    let ruled = clauses.filter_map(|clause| table.columns.named(clause.column.as_ref()?, "").ok());
    let used: Vec<_> = ruled.chain(used.iter().copied()).collect();
    let found = table.columns.matching(&used, |column| {
        column.numbers > column.texts
            && words::HEADCOUNT.occur_in(&column.title)
            && !words::WEIGHT.occur_in(&column.title)
    });
    if let Some(&column) = found.first() {
        let (column, flag) =
            (table.columns.describe(column), shell_word(&table.columns.for_a_flag(column)));
        table.origin.warn(format_args!(
            "{column} is not used, so each row is one voter; if it counts members who each hold the row's votes, give --headcount-column {flag}"
        ));
    }
}

/// Turns each district's population into the votes of one of its members.
fn share_out(weights: &mut [String], headcounts: &[u32]) -> Outcome<()> {
    for (weight, &count) in weights.iter_mut().zip(headcounts) {
        let problem =
            "populations that are not whole cannot stand in for votes; give --weight-column";
        let people: u64 = weight.parse().map_err(|_| Failure::input(problem.to_owned()))?;
        *weight = ((u128::from(people) + u128::from(count / 2)) / u128::from(count)).to_string();
    }
    crate::cli::console::note(
        "a member's votes are the row's population over its members, rounded",
    );
    Ok(())
}
