//! What a job about voting power may ask. Each option is a flag of `reckon power`.

use clap::{Args, value_parser};

use crate::cli::job::OUTPUT;
use crate::cli::job::parsers::{one_of, trimmed};
use crate::proto::compute_power_request::{Index, Method};
use crate::proto::fairness_goal::Measure;

/// The built-in column that counts heads.
const MEMBERS: &str = "members";

const METHODS: &[&str] = &["exact", "estimate", "auto"];
const INDICES: &[&str] = &["shapley-shubik", "holler", "deegan-packel", "johnston"];
const MEASURES: &[&str] = &["worst-relative", "relative-range", "total-absolute", "absolute-range"];

#[derive(Debug, Default, Args)]
pub(in crate::cli) struct PowerOptions {
    /// Work out the Shapley-Shubik index too
    #[arg(long)]
    pub shapley_shubik: bool,

    /// Whether an estimate will do. `auto` estimates only what cannot be counted [default: exact]
    #[arg(long, value_parser = one_of(METHODS, Method::from_str_name))]
    pub method: Option<Method>,

    #[command(flatten)]
    pub rules: Rules,

    #[command(flatten)]
    pub voters: VoterOptions,

    #[command(flatten)]
    pub fairness: Fairness,

    #[command(flatten)]
    pub groups: Groups,

    #[command(flatten)]
    pub changes: Changes,

    #[command(flatten)]
    pub showing: Showing,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "What passes a motion")]
pub(in crate::cli) struct Rules {
    /// The votes needed to pass: 17, 65%, 2/3 or '>50%'. Repeat it for an answer to each
    #[arg(long, allow_hyphen_values = true)]
    pub quota: Vec<String>,

    /// A rule that a motion must meet too. The column `members` counts heads
    #[arg(long, value_name = "COLUMN:QUOTA", value_parser = clause)]
    pub and: Vec<Clause>,

    /// Rules that together are another way to pass
    #[arg(long, value_name = "COLUMN:QUOTA[,COLUMN:QUOTA]", value_parser = clauses)]
    pub or: Vec<Clauses>,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "The voters")]
pub(in crate::cli) struct VoterOptions {
    /// The voters' votes, instead of a table
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(allow_hyphen_values = true)]
    pub weights: Vec<String>,

    /// The voters are the columns of one row, which --where may choose
    #[arg(long)]
    pub across: bool,

    /// The voters' names, beside --weights
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    pub names: Vec<String>,

    /// The people that each voter represents, beside --weights
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = trimmed)]
    #[arg(allow_hyphen_values = true)]
    pub populations: Vec<String>,

    /// How many like voters each stands for, beside --weights
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub headcounts: Vec<u32>,

    /// The column of votes: its title, or its position from 1. Once, or once for each quota
    #[arg(long, value_name = "COLUMN")]
    pub weight_column: Vec<String>,

    /// The column of names
    #[arg(long, value_name = "COLUMN")]
    pub name_column: Option<String>,

    /// The column of populations, against which power is audited
    #[arg(long, value_name = "COLUMN")]
    pub population_column: Option<String>,

    /// The column that says how many members a row has, each with the row's votes
    #[arg(long, value_name = "COLUMN")]
    pub headcount_column: Option<String>,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Fairer plans")]
pub(in crate::cli) struct Fairness {
    /// Compare power with the votes, where there are no populations to compare it with
    #[arg(long)]
    pub audit: bool,

    /// The votes of another plan, to audit beside the present one. Once, or once for each quota
    #[arg(long, value_name = "COLUMN")]
    pub compare_column: Vec<String>,

    /// Aim for power in proportion to the square root of population
    #[arg(long)]
    pub square_root: bool,

    /// Keep the weights and find the fairest quota
    #[arg(long)]
    pub fairest_quota: bool,

    /// The lowest quota to try [default: >50%]
    #[arg(long, value_name = "QUOTA")]
    pub lowest_quota: Option<String>,

    /// The highest quota to try [default: 100%]
    #[arg(long, value_name = "QUOTA")]
    pub highest_quota: Option<String>,

    /// Keep the quota as written and find fairer whole-number weights
    #[arg(long)]
    pub fairest_weights: bool,

    /// The votes to hand out [default: the present total]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub total_votes: Option<u64>,

    /// Find the fewest votes that are this fair, such as 2%. --total-votes is then a ceiling
    #[arg(long, value_name = "DEVIATION", value_parser = tolerance)]
    pub within: Option<String>,

    /// The most votes that any one member may get
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub most_votes: Option<u64>,

    /// Try only plans in which no district can block a motion alone
    #[arg(long)]
    pub no_veto: bool,

    /// What a search minimises [default: worst-relative]
    #[arg(long, value_parser = one_of(MEASURES, Measure::from_str_name))]
    pub measure: Option<Measure>,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Coalitions and blocs")]
pub(in crate::cli) struct Groups {
    /// List the coalitions that can pass a motion and need every member
    #[arg(long)]
    pub coalitions: bool,

    /// How many coalitions to list [default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub most_coalitions: Option<u32>,

    /// Say what these voters hold together, and list only the coalitions with them. May be repeated
    #[arg(long, value_name = "NAME", value_parser = trimmed)]
    pub with: Vec<String>,

    /// List only the coalitions without this voter, which still keeps its power. May be repeated
    #[arg(long, value_name = "NAME", value_parser = trimmed)]
    pub without: Vec<String>,

    /// The first of these will work with none of the others. With one name, nobody will work with it
    #[arg(long, value_name = "NAME,NAME...")]
    pub never: Vec<String>,

    /// These vote as one, and are kept apart to show their power inside the bloc. See also --join
    #[arg(long, value_name = "NAME,NAME...")]
    pub bloc: Vec<String>,

    /// The column that names each voter's bloc, if it has one
    #[arg(long, value_name = "COLUMN")]
    pub bloc_column: Option<String>,

    /// Work out these indices too
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = one_of(INDICES, Index::from_str_name))]
    pub index: Vec<Index>,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "What if")]
pub(in crate::cli) struct Changes {
    /// Make one voter of these, for every other flag too. May be repeated
    #[arg(long, value_name = "NAME,NAME...")]
    pub join: Vec<String>,

    /// Round each voter's votes to a multiple of this, which makes a large game quicker to count
    #[arg(long, value_name = "UNIT", value_parser = trimmed)]
    pub round_to: Option<String>,

    /// Set a voter's votes, or add a voter, and show power before and after. A=+2 or A=-2 is a change
    #[arg(long, value_name = "NAME=WEIGHT", value_parser = assignment)]
    pub set: Vec<Assignment>,

    /// Treat a row, such as a free float, as many holders of this much each
    #[arg(long, value_name = "NAME=HOLDING", value_parser = assignment)]
    pub spread: Vec<Assignment>,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = OUTPUT)]
pub(in crate::cli) struct Showing {
    /// List every voter in the table and not only the largest, however many there are
    #[arg(long)]
    pub all: bool,

    /// The title of the chart and the report
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,

    /// A line under that title: who made it, when, from which source. May be repeated
    #[arg(long, value_name = "TEXT")]
    pub note: Vec<String>,

    /// The column of each party's colour, such as #e3000f or red, for the chart of coalitions
    #[arg(long, value_name = "COLUMN", alias = "color-column")]
    pub colour_column: Option<String>,

    /// List the largest voters first: by population where there is one, and else by votes
    #[arg(long)]
    pub sort: bool,
}

impl PowerOptions {
    /// Every option, and whether it is set.
    pub(in crate::cli::job) fn listed(&self) -> Vec<(&'static str, bool)> {
        let Self { rules, voters, fairness, groups, changes, showing, .. } = self;
        vec![
            ("--shapley-shubik", self.shapley_shubik),
            ("--method", self.method.is_some()),
            ("--quota", !rules.quota.is_empty()),
            ("--and", !rules.and.is_empty()),
            ("--or", !rules.or.is_empty()),
            ("--weights", !voters.weights.is_empty()),
            ("--across", voters.across),
            ("--names", !voters.names.is_empty()),
            ("--populations", !voters.populations.is_empty()),
            ("--headcounts", !voters.headcounts.is_empty()),
            ("--weight-column", !voters.weight_column.is_empty()),
            ("--name-column", voters.name_column.is_some()),
            ("--population-column", voters.population_column.is_some()),
            ("--headcount-column", voters.headcount_column.is_some()),
            ("--audit", fairness.audit),
            ("--compare-column", !fairness.compare_column.is_empty()),
            ("--square-root", fairness.square_root),
            ("--fairest-quota", fairness.fairest_quota),
            ("--lowest-quota", fairness.lowest_quota.is_some()),
            ("--highest-quota", fairness.highest_quota.is_some()),
            ("--fairest-weights", fairness.fairest_weights),
            ("--total-votes", fairness.total_votes.is_some()),
            ("--within", fairness.within.is_some()),
            ("--most-votes", fairness.most_votes.is_some()),
            ("--no-veto", fairness.no_veto),
            ("--measure", fairness.measure.is_some()),
            ("--coalitions", groups.coalitions),
            ("--most-coalitions", groups.most_coalitions.is_some()),
            ("--with", !groups.with.is_empty()),
            ("--without", !groups.without.is_empty()),
            ("--never", !groups.never.is_empty()),
            ("--bloc", !groups.bloc.is_empty()),
            ("--bloc-column", groups.bloc_column.is_some()),
            ("--index", !groups.index.is_empty()),
            ("--join", !changes.join.is_empty()),
            ("--round-to", changes.round_to.is_some()),
            ("--set", !changes.set.is_empty()),
            ("--spread", !changes.spread.is_empty()),
            ("--all", showing.all),
            ("--title", showing.title.is_some()),
            ("--note", !showing.note.is_empty()),
            ("--colour-column", showing.colour_column.is_some()),
            ("--sort", showing.sort),
        ]
    }
}

impl Rules {
    /// The titles of the columns that the further rules count.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.clauses().filter_map(|clause| clause.column.as_ref())
    }

    /// What each further rule counts.
    pub fn further_titles(&self) -> Vec<String> {
        self.clauses().map(|clause| clause.column.as_deref().unwrap_or(MEMBERS).into()).collect()
    }

    fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.and.iter().chain(self.or.iter().flat_map(|way| &way.0))
    }
}

/// One `COLUMN:QUOTA`.
#[derive(Debug, Clone)]
pub(in crate::cli) struct Clause {
    /// There is none where heads are counted.
    pub column: Option<String>,
    pub quota: String,
}

#[derive(Debug, Clone)]
pub(in crate::cli) struct Clauses(pub Vec<Clause>);

/// One `NAME=NUMBER`.
#[derive(Debug, Clone)]
pub(in crate::cli) struct Assignment {
    pub name: String,
    pub number: String,
}

fn clause(text: &str) -> Result<Clause, &'static str> {
    let (column, quota) = text.rsplit_once(':').ok_or("write COLUMN:QUOTA, as in members:55%")?;
    let column = column.trim();
    let column = if column.eq_ignore_ascii_case(MEMBERS) { None } else { Some(column.to_owned()) };
    Ok(Clause { column, quota: quota.trim().to_owned() })
}

fn clauses(text: &str) -> Result<Clauses, &'static str> {
    text.split(',').map(clause).collect::<Result<_, _>>().map(Clauses)
}

/// Refuses "5", which would let any plan through.
fn tolerance(text: &str) -> Result<String, String> {
    match text.trim().parse::<f64>() {
        Ok(1.0..) => Err(format!("write it as a percentage, {text}%, or as a decimal below 1")),
        _ => Ok(text.trim().to_owned()),
    }
}

fn assignment(text: &str) -> Result<Assignment, &'static str> {
    let (name, number) = text.rsplit_once('=').unwrap_or_default();
    if name.trim().is_empty() {
        return Err("write a name, = and a number");
    }
    Ok(Assignment { name: name.trim().to_owned(), number: number.trim().to_owned() })
}
