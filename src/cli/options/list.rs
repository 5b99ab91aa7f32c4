//! Every option of the client, each declared once.
//!
//! A declaration has the option's help, its id and field, its flag and parser, its label on the
//! page, the fields of the request that it fills, and what it needs or excludes. Rules that the
//! library checks are not repeated here: its errors are traced back through `fills`.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::value_parser;

use self::Opt::*;
use super::condition::Condition;
use super::declaration::Subcommand::{Power, Rank, Split, Web};
use super::declaration::{Declaration, Field, Subcommand, declare_options, flag};
use super::values::{
    self, Action, Assignment, Clause, Clauses, Mark, NameList, assignment, clause, clauses,
    ending_in, line_range, one_of, quota, text, trimmed,
};
use crate::cli::number::Number;
use crate::proto::{
    compute_power_request, compute_ranks_request, fairness_goal, split_payment_request,
};

pub(in crate::cli) const READING_TABLES: &str = "Reading tables";
pub(super) const CONNECTING: &str = "Connecting";

const JOBS: &[Subcommand] = &[Power, Rank, Split];

/// The options that give the numbers as a list, in place of a table.
const LISTS: &[Opt] = &[Weights, Values, Contributions];
const SEARCHES: &[Opt] = &[FairestQuota, FairestWeights];
const COALITION_LISTS: &[Opt] = &[Coalitions, MostCoalitions, With, Without];
const DOCUMENTS: &[Opt] = &[Chart, Report];

const METHODS: &[&str] = &["exact", "estimate", "auto"];
const INDICES: &[&str] = &["shapley-shubik", "holler", "deegan-packel", "johnston"];
const MEASURES: &[&str] = &["worst-relative", "relative-range", "total-absolute", "absolute-range"];
const QUANTILE_METHODS: &[&str] =
    &["linear", "inverted-cdf", "lower", "higher", "nearest", "midpoint"];

impl Opt {
    /// Whether its value is the path of a job's input or output.
    pub(super) fn is_path(self) -> bool {
        matches!(self, File | Files | QueriesFile | Chart | Report)
    }
}

declare_options! {
    "Input", for JOBS => {
        /// A table in CSV, a workbook, JSON or Parquet [default: standard input]
        File(file: Option<PathBuf>) = flag("FILE").takes("FILE", value_parser!(PathBuf))
            .only(&[Power, Split]).excludes(LISTS);

        /// Tables in CSV, workbooks, JSON or Parquet [default: standard input]
        Files(files: Vec<PathBuf>) = flag("FILES").takes("FILE", value_parser!(PathBuf))
            .only(&[Rank]).excludes(LISTS);

        /// Read and print contest text. For power, each line is a quota and the weights. For
        /// rank, two counts come before the values and the queries. For split, a count comes
        /// before the amounts, and the payment is 100
        Contest(contest: bool) = flag("--contest");

        /// The names of the voters or contributors, when their numbers are passed as a list
        Names(names: Vec<String>) = flag("--names").takes_list(trimmed)
            .only(&[Power, Split]).needs(LISTS);

        /// The column of names. Choose any column by its header, or by its position from 1
        NameColumn(name_column: Option<String>) = flag("--name-column").takes("COLUMN", text)
            .label("Names").needs(&[Each]).excludes(LISTS).excludes(&[Across]);

        /// Copy this column, such as an id, into each row of the answer. May be repeated
        Keep(keep: Vec<String>) = flag("--keep").takes("COLUMN", text)
            .only(&[Rank, Split]).label("Copy a column, such as an id")
            .needs(&[Each]).needs(&[Payment]).excludes(LISTS);
    }

    "What passes a motion", for &[Power] => {
        /// The votes needed: 17, 65%, 2/3 or majority [default: majority]
        Quota(quota: Vec<String>) = flag("--quota").takes("QUOTA", quota).signed().common()
            .label("Quota").fills(&["quota"]);

        /// Another rule that a motion must meet. The built-in column `members` counts the voters
        And(and: Vec<Clause>) = flag("--and").takes("COLUMN:QUOTA", clause)
            .fills(&["also_required"]);

        /// Another way to pass a motion, by meeting all of these rules
        Or(or: Vec<Clauses>) = flag("--or").takes("COLUMN:QUOTA[,COLUMN:QUOTA]", clauses)
            .fills(&["alternatives"]);
    }

    "The voters", for &[Power] => {
        /// The voters' votes, instead of a table
        Weights(weights: Vec<String>) = flag("--weights").takes_list(trimmed).signed().common()
            .fills(&["weights"]);

        /// Read each column of a single row as a voter. Use --where to choose the row
        Across(across: bool) = flag("--across")
            .label("Each column is a voter").excludes(&[Weights, SumBy, CountBy]);

        /// The population of each voter in --weights
        Populations(populations: Vec<String>) = flag("--populations").takes_list(trimmed).signed()
            .fills(&["fairness.populations"]).needs(&[Weights]);

        /// How many identical voters each entry of --weights represents
        Headcounts(headcounts: Vec<u32>) = flag("--headcounts").takes_list(value_parser!(u32))
            .fills(&["headcounts"]).needs(&[Weights]);

        /// The column of votes, by its header or its position
        WeightColumn(weight_column: Vec<String>) = flag("--weight-column").takes("COLUMN", text)
            .common().label("Votes or seats").excludes(&[Weights, Across, CountBy]);

        /// The column of populations to compare power with
        PopulationColumn(population_column: Option<String>) = flag("--population-column")
            .takes("COLUMN", text).label("Populations").excludes(&[Weights, Across]);

        /// The column with each row's number of members, who each have the row's votes
        HeadcountColumn(headcount_column: Option<String>) = flag("--headcount-column")
            .takes("COLUMN", text).label("Members for each town")
            .fills(&["headcounts"]).excludes(&[Weights, Across, CountBy]);
    }

    "Measures of power", for &[Power] => {
        /// Also compute the Shapley-Shubik index
        ShapleyShubik(shapley_shubik: bool) = flag("--shapley-shubik")
            .label("Show the Shapley-Shubik index too");

        /// Also compute these indices
        Index(index: Vec<compute_power_request::Index>) = flag("--index")
            .takes_list(one_of(INDICES, compute_power_request::Index::from_str_name))
            .fills(&["indices"]);

        /// Count exactly or estimate. `auto` estimates only if counting costs too much [default:
        /// exact]
        Method(method: Option<compute_power_request::Method>) = flag("--method")
            .takes("METHOD", one_of(METHODS, compute_power_request::Method::from_str_name))
            .label("Allow an estimate").fills(&["method"]);

        /// Limit the processor time of each count or search, such as 5s [default: the server's
        /// limit]
        MaxWork(max_work: Option<Duration>) = flag("--max-work").takes("TIME", values::timeout)
            .label("Time for the search").fills(&["max_work_ms"]);
    }

    "Fairer plans", for &[Power] => {
        /// Compare power with vote share, when there are no populations
        Audit(audit: bool) = flag("--audit");

        /// The column with another plan's votes, to compare with the present plan. Use it once, or
        /// once for each quota
        CompareColumn(compare_column: Vec<String>) = flag("--compare-column").takes("COLUMN", text)
            .label("Another plan to compare").excludes(&[Weights, Across, Set, Spread]);

        /// Aim for power in proportion to the square root of population
        SquareRoot(square_root: bool) = flag("--square-root");

        /// Keep the weights and find the fairest quota
        FairestQuota(fairest_quota: bool) = flag("--fairest-quota")
            .fills(&["fairness.quota_search", "fairness"]).excludes(&[FairestWeights]);

        /// The lowest quota to try [default: majority]
        LowestQuota(lowest_quota: Option<String>) = flag("--lowest-quota").takes("QUOTA", quota)
            .fills(&["fairness.quota_search.lowest"]).needs(&[FairestQuota]);

        /// The highest quota to try [default: 100%]
        HighestQuota(highest_quota: Option<String>) = flag("--highest-quota").takes("QUOTA", quota)
            .fills(&["fairness.quota_search.highest"]).needs(&[FairestQuota]);

        /// Find whole-number votes whose power matches population
        FairestWeights(fairest_weights: bool) = flag("--fairest-weights").common()
            .label("Find votes whose power matches population")
            .fills(&["fairness.weight_search", "fairness"]);

        /// The total votes in the plan [default: the present total, or for a census the fewest that
        /// are fair to within 2%]
        TotalVotes(total_votes: Option<u64>) = flag("--total-votes")
            .takes("N", value_parser!(u64).range(1..)).label("Votes to hand out")
            .fills(&["fairness.weight_search.total_votes"]).needs(&[FairestWeights]);

        /// Find the fewest votes that keep power this close to population share, such as 2%
        Within(within: Option<String>) = flag("--within").takes("PERCENT", values::tolerance)
            .common().label("Fair to within")
            .fills(&["fairness.tolerance"]).needs(&[FairestWeights]);

        /// Keep each member's share of the votes this close to its share of the population
        VotesWithin(votes_within: Option<String>) = flag("--votes-within")
            .takes("PERCENT", values::tolerance).label("Share of the votes fair to within")
            .fills(&["fairness.vote_tolerance"]).needs(&[FairestWeights]);

        /// The maximum votes for any one member
        MostVotes(most_votes: Option<u64>) = flag("--most-votes")
            .takes("N", value_parser!(u64).range(1..)).label("The most votes for one member")
            .fills(&["fairness.weight_search.most_votes_each"]).needs(&[FairestWeights]);

        /// Let a search give a veto to a member who has none today
        AllowVeto(allow_veto: bool) = flag("--allow-veto").label("A member may gain a veto")
            .fills(&["fairness.allow_veto"]).needs(SEARCHES).excludes(&[NoVeto]);

        /// Try only plans with no veto, even for a member who has one today
        NoVeto(no_veto: bool) = flag("--no-veto").label("No town may have a veto")
            .fills(&["fairness.weight_search.no_veto"]).needs(&[FairestWeights]);

        /// What a search minimises [default: worst-relative]
        Measure(measure: Option<fairness_goal::Measure>) = flag("--measure")
            .takes("MEASURE", one_of(MEASURES, fairness_goal::Measure::from_str_name))
            .fills(&["fairness.measure"]).needs(SEARCHES);
    }

    "Coalitions and blocs", for &[Power] => {
        /// List the coalitions that can govern and need every member
        Coalitions(coalitions: bool) = flag("--coalitions").common()
            .label("Coalitions").fills(&["coalitions"]);

        /// How many coalitions to list [default: 100]
        MostCoalitions(most_coalitions: Option<u32>) = flag("--most-coalitions")
            .takes("N", value_parser!(u32).range(1..)).label("Coalitions to list")
            .fills(&["coalitions.most", "coalitions"]);

        /// Show the combined votes of these voters, and list only coalitions that include them. May
        /// be repeated
        With(with: Vec<String>) = flag("--with").takes("NAME", trimmed)
            .label("Pick parties").fills(&["coalitions"]);

        /// List only coalitions without this voter. Its power is unchanged. May be repeated
        Without(without: Vec<String>) = flag("--without").takes("NAME", trimmed)
            .fills(&["coalitions"]);

        /// The first voter refuses to work with the others. With only one name, nobody will work
        /// with that voter
        Never(never: Vec<String>) = flag("--never").takes("NAME,NAME...", text)
            .label("Rule out partners").fills(&["rivals"]);

        /// Make these voters vote together, and show each one's power within the bloc. See also
        /// --join
        Bloc(bloc: Vec<String>) = flag("--bloc").takes("NAME,NAME...", text)
            .fills(&["blocs"]).excludes(&[BlocColumn]);

        /// The column that names each voter's bloc, if it has one
        BlocColumn(bloc_column: Option<String>) = flag("--bloc-column").takes("COLUMN", text)
            .fills(&["blocs"]).excludes(&[Weights, Across]);
    }

    "What if", for &[Power] => {
        /// Merge these voters into one, as in CDU,CSU or Union=CDU,CSU. May be repeated
        Join(join: Vec<String>) = flag("--join").takes("NAME,NAME...", text)
            .label("Count these as one party");

        /// Round each voter's votes to a multiple of this, so that a large game is quicker to count
        RoundTo(round_to: Option<String>) = flag("--round-to").takes("UNIT", trimmed)
            .label("Round the votes to");

        /// Set a voter's votes or add a voter, and show power before and after. A=+2 adds two
        /// votes, and A=-2 removes two
        Set(set: Vec<Assignment>) = flag("--set").takes("NAME=WEIGHT", assignment)
            .label("Votes changed");

        /// Treat a row, such as a free float, as many small holders of this size
        Spread(spread: Vec<Assignment>) = flag("--spread").takes("NAME=HOLDING", assignment)
            .fills(&["headcounts"]);
    }

    "The values", for &[Rank] => {
        /// The values, instead of a table
        Values(values: Vec<Number>) = flag("--values").takes_list(values::value).signed().common();

        /// The column of values
        Column(column: Option<String>) = flag("--column").takes("COLUMN", text).common()
            .label("Values").excludes(&[Values, CountBy]);

        /// Answer for each group in this column. `--by file` answers for each file
        By(by: Vec<String>) = flag("--by").takes("COLUMN", text).common()
            .label("Groups").excludes(&[Values]);

        /// The column that says how many times each value occurs
        CountColumn(count_column: Option<String>) = flag("--count-column").takes("COLUMN", text)
            .label("How often each occurs").fills(&["value_counts"])
            .excludes(&[Values, Each, SumBy, CountBy, BatchSize]);

        /// Skip values that are NaN, n/a or empty, instead of stopping
        SkipNan(skip_nan: bool) = flag("--skip-nan");

        /// The maximum values, and queries, in one message. Each takes 8 bytes [default: 1000000]
        BatchSize(batch_size: Option<usize>) = flag("--batch-size")
            .takes("N", RangedU64ValueParser::<usize>::new().range(1..));
    }

    "Counts and ranks", for &[Rank] => {
        /// Count the values that are at most each of these, such as 100 or 250ms
        Queries(queries: Vec<values::Query>) = flag("--queries").takes_list(values::query).signed()
            .common().label("How many values are at most").excludes(&[QueriesFile, Each]);

        /// A table of queries
        QueriesFile(queries_file: Option<PathBuf>) = flag("--queries-file")
            .takes("FILE", value_parser!(PathBuf)).excludes(&[Each]);

        /// The column of queries in --queries-file
        QueryColumn(query_column: Option<String>) = flag("--query-column").takes("COLUMN", text)
            .needs(&[QueriesFile]);

        /// Rank every row among all the rows, or within its group
        Each(each: bool) = flag("--each").common().label("Rank every row")
            .excludes(&[Quantiles, QuantileMethod, Chart]);

        /// Count only the values that are strictly below each query
        ExcludeTies(exclude_ties: bool) = flag("--exclude-ties")
            .needs(&[Queries, QueriesFile, Each]);

        /// Also compute percentile ranks, using one of SciPy's definitions
        Percentile(percentile: Option<crate::rank::Percentile>) = flag("--percentile")
            .takes("KIND", values::percentile()).needs(&[Queries, QueriesFile, Each]);
    }

    "Quantiles", for &[Rank] => {
        /// The quantiles to find: median, 50%,99%, p99 or 0.999 [default: a summary]
        Quantiles(quantiles: Vec<String>) = flag("--quantiles").takes_list(values::share).common()
            .label("Percentiles").fills(&["quantiles"]);

        /// How to interpolate a quantile between two values, as in NumPy [default: linear]
        QuantileMethod(quantile_method: Option<compute_ranks_request::QuantileMethod>) =
            flag("--quantile-method").takes(
                "METHOD",
                one_of(QUANTILE_METHODS, compute_ranks_request::QuantileMethod::from_str_name),
            );
    }

    "The people", for &[Split] => {
        /// What each person put in, instead of a table
        Contributions(contributions: Vec<String>) = flag("--contributions").takes_list(trimmed)
            .signed().common().fills(&["contributions"]);

        /// How much each person in --contributions used [default: 1 each]
        Portions(portions: Vec<String>) = flag("--portions").takes_list(trimmed).signed()
            .fills(&["portions"]).needs(&[Contributions]);

        /// The column of amounts
        ContributionColumn(contribution_column: Option<String>) = flag("--contribution-column")
            .takes("COLUMN", text).label("Amounts")
            .excludes(&[Contributions, CountBy, BalanceColumn]);

        /// The column that says how much each person used
        PortionColumn(portion_column: Option<String>) = flag("--portion-column")
            .takes("COLUMN", text).label("Portions")
            .fills(&["portions"]).excludes(&[Contributions, BalanceColumn]);
    }

    "Settling up", for &[Split] => {
        /// Work out who pays whom. This is the default without --payment
        Settle(settle: bool) = flag("--settle").common()
            .label("Who pays whom");

        /// Everyone in the group, including any who paid nothing, as in Ida,Max,Noor
        People(people: Option<NameList>) = flag("--people").takes("LIST", values::name_list)
            .common().label("Everyone in the group").excludes(&[Payment, Contributions]);

        /// The column of who shared each expense, as in Ida;Max or Ida:2;Max:1
        ForColumn(for_column: Option<String>) = flag("--for-column").takes("COLUMN", text).common()
            .label("Who shared").excludes(&[Payment, Contributions, BalanceColumn]);

        /// The column with the share of each person who shared the expense, as in 2;1
        PartsColumn(parts_column: Option<String>) = flag("--parts-column").takes("COLUMN", text)
            .label("Their parts").excludes(&[Payment, Contributions, BalanceColumn]);

        /// Reverse the sign of the amount in the rows that match, such as income. May be repeated
        Negate(negate: Vec<Condition>) = flag("--negate").takes("COLUMN=VALUE", Condition::parse)
            .label("Rows that are income")
            .excludes(&[Payment, Contributions, BalanceColumn]);

        /// The column of what each person is owed, negative for a debt
        BalanceColumn(balance_column: Option<String>) = flag("--balance-column")
            .takes("COLUMN", text).label("Balances").excludes(&[Payment, Contributions]);
    }

    "Dividing a payment", for &[Split] => {
        /// The sum to divide, such as 100.00
        Payment(payment: Option<String>) = flag("--payment").takes("AMOUNT", text).signed().common()
            .label("The sum to divide").fills(&["payment"]).excludes(&[Settle]);

        /// Pay in proportion to each contribution, or to the surplus over what each person used
        Basis(basis: Option<split_payment_request::Basis>) = flag("--basis")
            .takes(
                "BASIS",
                one_of(&["surplus", "contribution"], split_payment_request::Basis::from_str_name),
            )
            .common().label("How to divide it").fills(&["basis"]).needs(&[Payment]);

        /// Round down and report the leftover, or give it to the largest remainders [default: down]
        Rounding(rounding: Option<split_payment_request::Rounding>) = flag("--rounding")
            .takes(
                "RULE",
                one_of(
                    &["down", "largest-remainder"],
                    split_payment_request::Rounding::from_str_name,
                ),
            )
            .label("Hand out the odd cents").needs(&[Payment]);

        /// How much the payer used, on the scale of the portions [default: 1]
        PayerPortion(payer_portion: Option<String>) = flag("--payer-portion").takes("PORTION", text)
            .signed().fills(&["payer_portion"]).needs(&[Payment]);

        /// The maximum payout for anyone. With --cap-column, the lower cap applies
        Cap(cap: Option<String>) = flag("--cap").takes("AMOUNT", text).signed()
            .label("The most for anyone").fills(&["caps"]).needs(&[Payment]);

        /// The column of each person's maximum payout. It may be the column of amounts
        CapColumn(cap_column: Option<String>) = flag("--cap-column").takes("COLUMN", text)
            .label("Each one's limit").needs(&[Payment]).excludes(&[Contributions]);

        /// Drop payouts below this amount, and share them among the rest
        Minimum(minimum: Option<String>) = flag("--minimum").takes("AMOUNT", text).signed()
            .label("The least worth paying").fills(&["minimum"]).needs(&[Payment]);
    }

    READING_TABLES, for JOBS => {
        /// Use only the rows that match. You can also compare with !=, <, <=, > and >=
        Where(conditions: Vec<Condition>) = flag("--where").takes("COLUMN=VALUE", Condition::parse)
            .common().label("Only rows where");

        /// Skip these lines, as in 2,7-9,22-
        SkipLines(skip_lines: Vec<RangeInclusive<u64>>) = flag("--skip-lines")
            .takes_list(line_range).label("Lines left out");

        /// Ignore this column. May be repeated
        SkipColumn(skip_column: Vec<String>) = flag("--skip-column").takes("COLUMN", text)
            .label("Column left out");

        /// Skip rows that have no number: an empty cell, NA, ":" or "-"
        SkipEmpty(skip_empty: bool) = flag("--skip-empty").label("Leave out rows with no number");

        /// Add up the rows that have the same value in this column, and use that value as the name
        SumBy(sum_by: Option<String>) = flag("--sum-by").takes("COLUMN", text)
            .label("Add up the rows by");

        /// Count the rows that have the same value in this column, and use that value as the name
        CountBy(count_by: Option<String>) = flag("--count-by").takes("COLUMN", text)
            .label("Count the rows by").needs(&[Payment]).excludes(&[SumBy]);

        /// The decimal separator in the table. Numbers in flags always use a point
        DecimalMark(decimal_mark: Option<Mark>) = flag("--decimal-mark")
            .takes("MARK", value_parser!(Mark)).label("Decimal separator");

        /// The field separator
        Delimiter(delimiter: Option<values::Delimiter>) = flag("--delimiter")
            .takes("KIND", value_parser!(values::Delimiter)).label("Field separator");

        /// The line of the header, or 0 if there is none. The lines above it are skipped
        HeaderLine(header_line: Option<u64>) = flag("--header-line")
            .takes("LINE", value_parser!(u64)).label("Line of the header");

        /// What to do with rows that look like totals
        TotalRow(total_row: Option<Action>) = flag("--total-row")
            .takes("ACTION", value_parser!(Action)).label("Rows that look like totals");

        /// What to do with rows that start with #
        HashRows(hash_rows: Option<Action>) = flag("--hash-rows")
            .takes("ACTION", value_parser!(Action)).label("Rows that start with #");

        /// What to do with the hidden rows of a workbook
        HiddenRows(hidden_rows: Option<Action>) = flag("--hidden-rows")
            .takes("ACTION", value_parser!(Action)).label("Hidden rows");

        /// Treat rows with the same name as different people. To add them up, use --sum-by
        RepeatedNames(repeated_names: Option<String>) = flag("--repeated-names")
            .takes("ACTION", ["keep"]).only(&[Power, Split]).label("Rows with the same name")
            .needs(&[Payment]).excludes(&[SumBy, CountBy, Across]);

        /// The encoding of a text file, such as windows-1252 [default: UTF-8, or what its byte
        /// order mark says]
        Encoding(encoding: Option<&'static encoding_rs::Encoding>) = flag("--encoding")
            .takes("NAME", values::encoding).label("Encoding");

        /// The sheet of a workbook
        Sheet(sheet: Option<String>) = flag("--sheet").takes("NAME", text).label("Sheet");
    }

    "Output", for JOBS => {
        /// How to print the answer
        Format(format: Option<values::Format>) = flag("--format")
            .takes("FORMAT", value_parser!(values::Format)).global().common();

        /// Draw the answer as a chart
        Chart(chart: Option<PathBuf>) = flag("--chart").takes("FILE.svg", ending_in("svg"))
            .only(&[Power, Rank]).common();

        /// Write a printable report
        Report(report: Option<PathBuf>) = flag("--report").takes("FILE.html", ending_in("html"))
            .only(&[Power, Split]).common();

        /// The title of the chart and the report
        Title(title: Option<String>) = flag("--title").takes("TEXT", text)
            .only(&[Power, Split]).label("Title").needs(DOCUMENTS);

        /// A line under the title, such as the author, date or source. May be repeated
        Note(note: Vec<String>) = flag("--note").takes("TEXT", text)
            .only(&[Power, Split]).label("A line under the title").needs(DOCUMENTS);

        /// The column of each party's colour, such as #e3000f or red, for the chart of coalitions
        /// [default: a column headed colour or color]
        ColourColumn(colour_column: Option<String>) = flag("--colour-column").takes("COLUMN", text)
            .configure(|arg| arg.alias("color-column")).only(&[Power]).label("Colours")
            .needs(DOCUMENTS).needs(COALITION_LISTS).excludes(&[Weights, Across]);

        /// List every voter in the table, and not only the largest
        All(all: bool) = flag("--all").only(&[Power]).label("List every voter");

        /// List the largest voters first, by population if there is one and otherwise by votes
        Sort(sort: bool) = flag("--sort").only(&[Power]).label("List the largest first");

        /// The decimal places of the payouts [default: cents, or as the payment is written]
        Decimals(decimals: Option<u32>) = flag("--decimals").takes("N", value_parser!(u32))
            .only(&[Split]).label("Decimal places").fills(&["decimals"]);
    }

    "The page", for &[Web] => {
        /// Where to serve the page. Port 0 is any free port [default: 127.0.0.1:8137]
        Listen(listen: Option<SocketAddr>) = flag("--listen")
            .takes("ADDRESS", value_parser!(SocketAddr)).common();

        /// Print the address, and do not open a browser
        NoOpen(no_open: bool) = flag("--no-open").common();

        /// Require no key, even when the page listens beyond loopback or holds credentials
        AllowAnonymous(allow_anonymous: bool) = flag("--allow-anonymous");
    }

    CONNECTING, for &[Power, Rank, Split, Web] => {
        /// A reckon-server, as http://HOST:PORT or https://HOST:PORT [default: one in this process]
        Server(server: Option<String>) = flag("--server").takes("URL", text)
            .global().env("RECKON_SERVER");

        /// The time limit for one call, including retries: 30, 1.5 or 2m [default: 5m]
        Timeout(timeout: Option<Duration>) = flag("--timeout").takes("TIME", values::timeout)
            .global().env("RECKON_TIMEOUT");

        /// Trust this PEM certificate authority instead of the system's
        CaCert(ca_cert: Option<PathBuf>) = flag("--ca-cert").takes("FILE", value_parser!(PathBuf))
            .global().env("RECKON_CA_CERT");

        /// Present this PEM certificate to the server
        ClientCert(client_cert: Option<PathBuf>) = flag("--client-cert")
            .takes("FILE", value_parser!(PathBuf)).global().env("RECKON_CLIENT_CERT");

        /// The PEM private key of that certificate
        ClientKey(client_key: Option<PathBuf>) = flag("--client-key")
            .takes("FILE", value_parser!(PathBuf)).global().env("RECKON_CLIENT_KEY");

        /// Send the bearer token in this file. You can also put the token in RECKON_TOKEN
        TokenFile(token_file: Option<PathBuf>) = flag("--token-file")
            .takes("FILE", value_parser!(PathBuf)).global().env("RECKON_TOKEN_FILE");

        /// Send the token without TLS even to a server on another machine
        AllowPlaintextToken(allow_plaintext_token: bool) = flag("--allow-plaintext-token").global();
    }
}
