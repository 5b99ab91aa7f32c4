//! `reckon power`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::{Context, contest, hold_back, keep_inputs, locate, one_of, trimmed};
use crate::cli::client::Client;
use crate::cli::console;
use crate::cli::failure::{Failure, Outcome, with_flags};
use crate::cli::input::{Roster, Wanted, words};
use crate::cli::render::{self, svg};
use crate::cli::view::power::{PowerView, charts};
use crate::error::quoted;
use crate::proto::compute_power_request::{Index, Method};
use crate::proto::fairness_goal::{Measure, Search};
use crate::proto::{ComputePowerRequest, FairnessGoal, QuotaSearch, Rule, RuleSet, WeightSearch};

const EXAMPLES: &str = "\
Examples:
  reckon power --quota 17 --weights 1,7,3,12,9,1
  reckon power board.csv --quota '>50%' --chart power.svg
  reckon power board.csv --quota 2/3 --fairest-weights --total-votes 1000
  reckon power council.csv --quota 65% --and members:55% --or members:24
  reckon power holders.csv --quota '>2/3' --method auto
  echo 17 1 7 3 12 9 1 | reckon power --contest";

/// The built-in column that counts heads.
const MEMBERS: &str = "members";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("search").args(["fairest_quota", "fairest_weights"])))]
#[command(group(ArgGroup::new("columns").multiple(true).conflicts_with("weights")))]
#[command(group(ArgGroup::new("choices").multiple(true).conflicts_with("contest")))]
pub(in crate::cli) struct Arguments {
    /// A table of voters: CSV, a workbook, JSON lines or Parquet [default: standard input]
    #[arg(group = "columns")]
    file: Option<PathBuf>,

    /// The votes needed to pass: 17, 65%, 2/3 or '>50%'
    #[arg(
        long,
        group = "choices",
        required_unless_present = "contest",
        allow_hyphen_values = true
    )]
    quota: Option<String>,

    /// The voters' votes, instead of a table
    #[arg(long, group = "choices", value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = trimmed, allow_hyphen_values = true)]
    weights: Vec<String>,

    /// The voters' names, beside --weights
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(requires = "weights", conflicts_with_all = ["columns", "contest"])]
    names: Vec<String>,

    /// The people that each voter represents, beside --weights
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(requires = "weights", conflicts_with_all = ["columns", "contest"], allow_hyphen_values = true)]
    populations: Vec<String>,

    /// The column of votes: its title, or its position from 1
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN")]
    weight_column: Option<String>,

    /// The column of names
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN")]
    name_column: Option<String>,

    /// The column of populations, against which power is audited
    #[arg(long, groups = ["choices", "columns"], value_name = "COLUMN")]
    population_column: Option<String>,

    /// A rule that a motion must meet too. The column `members` counts heads
    #[arg(long, group = "choices", value_name = "COLUMN:QUOTA", value_parser = clause)]
    and: Vec<Clause>,

    /// Rules that together are another way to pass
    #[arg(long, group = "choices", value_name = "COLUMN:QUOTA[,COLUMN:QUOTA]", value_parser = clauses)]
    or: Vec<Clauses>,

    /// Work out the Shapley-Shubik index too
    #[arg(long, group = "choices")]
    shapley_shubik: bool,

    /// Whether an estimate will do. `auto` estimates only what cannot be counted
    #[arg(long, group = "choices", default_value = "exact")]
    #[arg(value_parser = one_of("exact estimate auto", Method::from_str_name))]
    method: Method,

    /// List every voter in the table and not only the largest, however many there are
    #[arg(long, group = "choices")]
    all: bool,

    /// Draw power against share, and any quota curve
    #[arg(long, group = "choices", value_name = "FILE.svg", value_parser = svg::path)]
    chart: Option<PathBuf>,

    /// Read contest text: one game a line, the quota and then the weights
    #[arg(long)]
    contest: bool,

    #[command(flatten)]
    fairness: Fairness,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Fairer plans")]
struct Fairness {
    /// Compare power with the votes, where there are no populations to compare it with
    #[arg(long, group = "choices")]
    audit: bool,

    /// Aim for power in proportion to the square root of population
    #[arg(long, group = "choices")]
    square_root: bool,

    /// Keep the weights and find the fairest quota
    #[arg(long, group = "choices")]
    fairest_quota: bool,

    /// The lowest quota to try [default: >50%]
    #[arg(long, value_name = "QUOTA", requires = "fairest_quota", conflicts_with_all = ["fairest_weights", "contest"])]
    lowest_quota: Option<String>,

    /// The highest quota to try [default: 100%]
    #[arg(long, value_name = "QUOTA", requires = "fairest_quota", conflicts_with_all = ["fairest_weights", "contest"])]
    highest_quota: Option<String>,

    /// Keep the quota as written and find fairer whole-number weights
    #[arg(long, group = "choices")]
    fairest_weights: bool,

    /// The votes to hand out [default: the present total]
    #[arg(long, value_name = "N", requires = "fairest_weights", conflicts_with_all = ["fairest_quota", "contest"])]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    total_votes: Option<u64>,

    /// What a search minimises [default: worst-relative]
    #[arg(long, group = "choices", requires = "search")]
    #[arg(value_parser = one_of("worst-relative relative-range total-absolute absolute-range", Measure::from_str_name))]
    measure: Option<Measure>,
}

/// One `COLUMN:QUOTA`. No column is the count of heads.
#[derive(Debug, Clone)]
struct Clause {
    column: Option<String>,
    quota: String,
}

#[derive(Debug, Clone)]
struct Clauses(Vec<Clause>);

fn clause(text: &str) -> Result<Clause, &'static str> {
    let (column, quota) = text.rsplit_once(':').ok_or("write COLUMN:QUOTA, as in members:55%")?;
    let column =
        Some(column.trim().to_owned()).filter(|column| !column.eq_ignore_ascii_case(MEMBERS));
    Ok(Clause { column, quota: quota.trim().to_owned() })
}

fn clauses(text: &str) -> Result<Clauses, &'static str> {
    text.split(',').map(clause).collect::<Result<_, _>>().map(Clauses)
}

pub(in crate::cli) fn run(arguments: &Arguments, context: &Context) -> Outcome<()> {
    if arguments.contest {
        return contest::power(arguments.file.as_deref(), context.for_contest()?);
    }
    keep_inputs(arguments.chart.as_deref(), &[arguments.file.as_deref()])?;
    let (mut request, roster) = if arguments.weights.is_empty() {
        let (request, roster) = arguments.read_table(context)?;
        (request, Some(roster))
    } else {
        context.reads_no_table();
        let no_table = |column: &str| {
            Err(Failure::Input(format!("the column {} needs a table", quoted(column))))
        };
        let Arguments { weights, names, populations, .. } = arguments;
        (arguments.request(weights.clone(), names.clone(), populations.clone(), no_table)?, None)
    };
    let located = |failure| locate(roster.as_ref(), failure);
    let names = hold_back(&mut request.names, request.weights.len());
    let mut reply = context.connection.call(Client::compute_power, &request).map_err(located)?;
    reply.voters.iter_mut().zip(names).for_each(|(voter, name)| voter.name = name);

    reply.warnings.iter().map(|warning| with_flags(warning)).for_each(console::warning);
    let view = PowerView::new(&request, &reply, arguments.all);
    let drawn = arguments.chart.as_ref().map_or(Ok(()), |path| svg::save(path, &charts(&view)));
    render::print(&view.document(), context.format).and(drawn)
}

impl Arguments {
    fn read_table(&self, context: &Context) -> Outcome<(ComputePowerRequest, Roster)> {
        let columns = [&self.weight_column, &self.name_column, &self.population_column];
        let table = context.open_table(self.file.as_deref(), columns)?;

        let given = self.population_column.as_deref();
        let population =
            Wanted::new("populations", "--population-column", given, words::POPULATION);
        let given = self.weight_column.as_deref();
        let weight = Wanted::new("weights", "--weight-column", given, words::WEIGHT);
        let named = given.map(|given| table.columns.named(given, weight.flag)).transpose()?;
        let population = table.columns.titled(population, &[], named)?;
        let mut taken =
            table.columns.matching(&[], |column| words::POPULATION.occur_in(&column.title));
        taken.retain(|&column| {
            population.is_some() && !words::WEIGHT.occur_in(&table.columns.all[column].title)
        });
        taken.extend(population);
        let found = table.columns.titled_or_only(weight, &taken)?;
        if let (Some(found), Some(population)) = (found, population)
            && table.columns.titled(weight, &[population], None)?.is_none()
        {
            let (found, flag) =
                (table.columns.describe(found), table.columns.for_a_flag(population));
            let doubt =
                format!("no column is titled as votes, and {found} was taken as the only one left");
            table.origin.warn(format!(
                "{doubt}; confirm it with --weight-column, or give --weight-column {flag}"
            ));
        }
        let weight = found.or(population).ok_or_else(|| table.columns.missing(weight))?;
        let numeric = [weight, population.unwrap_or(weight)];
        let roster = Roster::read(table, weight, &numeric, self.name_column.as_deref())?;
        let populations = population
            .map_or(Ok(Vec::new()), |column| roster.decimals_or_blanks(column, "populations"))?;
        let column = |title: &str| {
            roster.decimals(
                roster.columns().named(title, "--and or --or")?,
                "weights of a further rule",
            )
        };
        let request = self.request(
            roster.decimals(weight, "weights")?,
            roster.names.clone(),
            populations,
            column,
        )?;
        Ok((request, roster))
    }

    /// `column` gives the weights of the column that a further rule names.
    fn request(
        &self,
        weights: Vec<String>,
        names: Vec<String>,
        populations: Vec<String>,
        column: impl Fn(&str) -> Outcome<Vec<String>>,
    ) -> Outcome<ComputePowerRequest> {
        let rule = |clause: &Clause| {
            let weights = clause.column.as_deref().map_or(Ok(Vec::new()), &column)?;
            Ok(Rule { quota: clause.quota.clone(), weights })
        };
        let rules = |clauses: &[Clause]| clauses.iter().map(rule).collect::<Outcome<Vec<_>>>();
        Ok(ComputePowerRequest {
            quota: self.quota.clone().unwrap_or_default(),
            weights,
            names,
            also_required: rules(&self.and)?,
            alternatives: self
                .or
                .iter()
                .map(|way| Ok(RuleSet { rules: rules(&way.0)? }))
                .collect::<Outcome<_>>()?,
            indices: Vec::from_iter(self.shapley_shubik.then_some(Index::ShapleyShubik.into())),
            method: self.method.into(),
            fairness: self.fairness.goal(populations),
            ..Default::default()
        })
    }
}

impl Fairness {
    fn goal(&self, populations: Vec<String>) -> Option<FairnessGoal> {
        let search = if self.fairest_quota {
            let [lowest, highest] = [&self.lowest_quota, &self.highest_quota]
                .map(|quota| quota.clone().unwrap_or_default());
            Some(Search::QuotaSearch(QuotaSearch { lowest, highest }))
        } else {
            let total_votes = self.total_votes.unwrap_or_default();
            self.fairest_weights
                .then_some(Search::WeightSearch(WeightSearch { total_votes, most_votes_each: 0 }))
        };
        let is_wanted =
            self.audit || self.square_root || search.is_some() || !populations.is_empty();
        is_wanted.then_some(FairnessGoal {
            populations,
            square_root: self.square_root,
            measure: self.measure.unwrap_or_default().into(),
            search,
            ..Default::default()
        })
    }
}
