//! Which columns of a table of voters hold what, and the questions about those that have no role.

use std::collections::BTreeMap;

use crate::cli::detect::{Column, Row, words};
use crate::cli::message::{Code, Message, Outcome, Suggestion};
use crate::cli::options::Opt;
use crate::cli::table::{Role, Roster, Table};

/// Percentages that add up to less than this leave some holders out. Rounding loses less.
const ALMOST_ALL: f64 = 97.0;

#[derive(Default)]
pub(super) struct VoterColumns {
    /// There is at least one.
    pub weights: Vec<usize>,
    pub compared: Vec<usize>,
    pub of_rules: BTreeMap<String, usize>,
    pub populations: Option<usize>,
    /// A column of votes that only those with no population fill, such as a chair.
    pub kept_votes: Option<usize>,
    pub headcounts: Option<usize>,
    pub blocs: Option<usize>,
    pub colours: Option<usize>,
}

impl VoterColumns {
    pub fn find(table: &Table) -> Outcome<Self> {
        let options = &table.options;
        let mut layout = Self {
            headcounts: table.named(options.headcount_column.as_deref(), Opt::HeadcountColumn)?,
            blocs: table.named(options.bloc_column.as_deref(), Opt::BlocColumn)?,
            colours: table.named(options.colour_column.as_deref(), Opt::ColourColumn)?,
            ..Self::default()
        };
        for given in &options.compare_column {
            layout.compared.push(table.columns.named(given, Opt::CompareColumn)?);
        }
        for given in options.rule_columns() {
            let option = if options.and.is_empty() { Opt::Or } else { Opt::And };
            layout.of_rules.insert(given.clone(), table.columns.named(given, option)?);
        }

        let taken = layout.taken();
        for given in &options.weight_column {
            layout.weights.push(table.columns.named(given, Opt::WeightColumn)?);
        }
        let given = options.population_column.as_deref();
        let role = Role::new("populations", Opt::PopulationColumn, given, words::POPULATION);
        // Of the populations of several years, the one that is named as the votes is meant.
        let named_as_votes = table
            .columns
            .fitting(role.words, &taken)
            .into_iter()
            .find(|it| layout.weights.contains(it));
        layout.populations = match named_as_votes.filter(|_| given.is_none()) {
            Some(column) => Some(column),
            None => table.optional(role, &taken)?,
        };
        if layout.weights.is_empty() {
            layout.weights.push(find_weights(table, layout.populations, taken)?);
        }
        if let (&[votes], Some(populations)) = (&layout.weights[..], layout.populations)
            && votes != populations
            && options.count_by.is_none()
            && table
                .sample
                .iter()
                .all(|row| row.cell(votes).is_absent() || !row.cell(populations).is_number())
        {
            layout.kept_votes = Some(votes);
            layout.weights = vec![populations];
        }
        Ok(layout)
    }

    pub fn is_census(&self) -> bool {
        self.populations.is_some_and(|populations| self.weights == [populations])
    }

    /// All that have a role. A further rule may count any column, and so takes none.
    pub fn taken(&self) -> Vec<usize> {
        let single = [self.headcounts, self.blocs, self.colours, self.populations, self.kept_votes];
        single.iter().flatten().chain(&self.compared).chain(&self.weights).copied().collect()
    }

    fn without_a_role(&self, table: &Table, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        table.columns.matching(&[self.taken(), table.settled_columns()].concat(), test)
    }

    pub fn ask_about_headcounts(&self, roster: &Roster) {
        let table = &roster.table;
        let says_members = |column: &Column| {
            column.is_mostly_numbers()
                && words::HEADCOUNT.occur_in(&column.header)
                && !words::WEIGHT.occur_in(&column.header)
        };
        for column in self.without_a_role(table, says_members) {
            if self.headcounts.is_none()
                && roster.rows.iter().any(|row| row.cell(column).text != "1")
            {
                let reading = table
                    .set_to(Opt::HeadcountColumn, column)
                    .when("each member holds the row's votes");
                table.ask_about_column(
                    Code::UnusedColumn,
                    column,
                    "may say that a row has several members",
                    vec![reading],
                );
            }
        }
    }

    /// A quota that is a share is one of the votes listed, which is wrong if some are not.
    pub fn ask_about_missing_holders(&self, roster: &Roster) {
        let table = &roster.table;
        let options = &table.options;
        let picks_rows = !options.conditions.is_empty() || !options.skip_lines.is_empty();
        let Some(share) =
            options.quota.iter().find(|quota| quota.contains(['%', '/'])).filter(|_| !picks_rows)
        else {
            return;
        };
        let main = self.weights[0];
        let mut candidates = self.without_a_role(table, |column| column.is_mostly_numbers());
        candidates.extend(options.weight_column.is_empty().then_some(main));
        candidates.retain(|&column| has_percentages(roster, column));
        if candidates.is_empty() {
            return;
        }

        // These floats only tell what a column is.
        let figures = |column: usize| -> Vec<f64> {
            let style = table.style(&roster.rows, column);
            let numbers = roster.rows.iter().map(|row| style.number(row.cell(column).value()));
            numbers.map(|number| number.map_or(0.0, |it| it.roughly())).collect()
        };
        let votes = figures(main);
        for column in candidates {
            let percentages = figures(column);
            let sum: f64 = percentages.iter().sum();
            let are_fractions = (ALMOST_ALL..=103.0).contains(&(100.0 * sum));
            let places = |row: &Row| {
                row.cell(column)
                    .text
                    .trim_end_matches(['%', ' '])
                    .rsplit_once(['.', ','])
                    .map_or(0, |(_, places)| places.len())
            };
            let last_place =
                10f64.powi(-(roster.rows.iter().map(places).max().unwrap_or(0) as i32));
            if sum >= ALMOST_ALL
                || are_fractions
                || !are_in_proportion(&votes, &percentages, last_place)
            {
                continue;
            }
            let text = format!(
                "the percentages in {} add up to only {sum:.1}, so holders may be missing, and {share} would be a share of those listed",
                table.columns.describe(column)
            );
            let settling = if column == main { Opt::WeightColumn } else { Opt::SkipColumn };
            let question = Message::error(Code::MissingHolders, text)
                .in_column(column)
                .suggest(table.set_to(settling, column).when("only those listed can vote"))
                .suggest(Suggestion::option(Opt::Quota).to("give the quota as a number of votes"));
            return table.origin.report(question);
        }
    }
}

/// Whether one factor turns every vote into its percentage, to within the rounding of that.
fn are_in_proportion(votes: &[f64], percentages: &[f64], last_place: f64) -> bool {
    let mut lowest = f64::MIN_POSITIVE;
    let mut highest = f64::INFINITY;
    for (votes, percentage) in votes.iter().zip(percentages).filter(|&(&votes, _)| votes > 0.0) {
        lowest = lowest.max((percentage - 0.5001 * last_place) / votes);
        highest = highest.min((percentage + 0.5001 * last_place) / votes);
    }
    lowest <= highest * (1.0 + 1e-9)
}

/// Whether the column's header or its cells say that it is in percent.
pub(super) fn has_percentages(roster: &Roster, column: usize) -> bool {
    let header = roster.header(Some(column)).unwrap_or_default();
    let has_sign = roster.rows.iter().take(10).any(|row| row.cell(column).text.ends_with('%'));
    has_sign || header.contains('%') || words::PERCENT.occur_in(&header)
}

/// The column of votes, where no option names it. With none, the populations serve.
fn find_weights(
    table: &Table,
    populations: Option<usize>,
    mut taken: Vec<usize>,
) -> Outcome<usize> {
    let role = Role::new("weights", Opt::WeightColumn, None, words::WEIGHT);
    let Some(populations) = populations.filter(|_| table.options.count_by.is_none()) else {
        return table.required(role, &taken);
    };
    // The populations of another year are no votes either.
    taken.push(populations);
    taken.extend(table.columns.matching(&[], |column| {
        words::POPULATION.occur_in(&column.header) && !words::WEIGHT.occur_in(&column.header)
    }));
    if let Some(column) = table.optional(role, &taken)? {
        return Ok(column);
    }
    taken.extend(table.settled_columns());
    let mut candidates = vec![populations];
    candidates.extend(
        table.columns.matching(&taken, |column| column.is_candidate() && !column.is_share()),
    );
    Ok(table.one_of(&candidates, role).unwrap_or(populations))
}
