//! From a field that the server refused back to the row or the option that it came from.

use crate::cli::diagnostic::Diagnostic;
use crate::cli::failure::Failure;
use crate::cli::input::Places;
use crate::error::quoted;

/// The lists that a table's columns fill, each with the word for one entry.
const COLUMNS: [(&str, &str); 5] = [
    ("weights", "weight"),
    ("populations", "population"),
    ("contributions", "contribution"),
    ("portions", "portion"),
    ("caps", "cap"),
];

/// The fields that an option fills. The option is named even where it was left at its default.
const SETTINGS: [(&str, &str); 19] = [
    ("quota", "--quota"),
    ("also_required", "--and"),
    ("alternatives", "--or"),
    ("method", "--method"),
    ("rivals", "--never"),
    ("coalitions.most", "--most-coalitions"),
    ("fairness.measure", "--measure"),
    ("fairness.tolerance", "--within"),
    ("fairness.quota_search.lowest", "--lowest-quota"),
    ("fairness.quota_search.highest", "--highest-quota"),
    ("fairness.weight_search.total_votes", "--total-votes"),
    ("fairness.weight_search.most_votes_each", "--most-votes"),
    ("fairness.weight_search.no_veto", "--no-veto"),
    ("quantiles", "--quantiles"),
    ("payment", "--payment"),
    ("caps", "--cap"),
    ("minimum", "--minimum"),
    ("decimals", "--decimals"),
    ("payer_portion", "--payer-portion"),
];

/// The lists that may come from an option, or from elsewhere.
const LISTS: [(&str, &str); 6] = [
    ("weights", "--weights"),
    ("headcounts", "--headcounts"),
    ("headcounts", "--headcount-column"),
    ("fairness.populations", "--populations"),
    ("contributions", "--contributions"),
    ("portions", "--portions"),
];

/// Where the people came from a table, puts a refusal of `weights[3]` on that row's line.
pub(super) fn on_its_row(failure: Failure, places: Option<&Places>, names: &[String]) -> Failure {
    let (Failure::Field(field), Some(places)) = (&failure, places) else { return failure };
    let (path, entry) = field.list_and_entry();
    let list = path.rsplit('.').next().unwrap_or(path);
    let Some((_, noun)) = COLUMNS.iter().find(|&&(column, _)| column == list) else {
        return failure;
    };
    let problem = &field.problem;
    let Some(entry) = entry.filter(|&entry| entry < places.lines.len()) else {
        return places.origin.wrong(format_args!("{list}: {problem}"));
    };
    let cause = match names.get(entry) {
        Some(name) => format!("the {noun} of {}: {problem}", quoted(name)),
        None => format!("the {noun}: {problem}"),
    };
    places.origin.wrong_at(places.lines[entry], cause)
}

/// Puts a refusal of a field on the option that filled it. `given` are the options that are set.
pub(super) fn on_its_option(failure: Failure, given: &[&str]) -> Failure {
    let Failure::Field(field) = &failure else { return failure };
    let (list, entry) = field.list_and_entry();
    // A part of a rule, such as `also_required[0].quota`, belongs to the option of the whole list.
    let outermost = field.path.split('[').next().unwrap_or_default();
    let setting = SETTINGS.iter().find(|&&(path, _)| path == outermost);
    let given_list = LISTS.iter().find(|&&(path, option)| path == list && given.contains(&option));

    let subject = match (setting, given_list, entry) {
        (_, Some((_, option)), Some(entry)) => format!("{option}, entry {}", entry + 1),
        (Some((_, option)), ..) | (_, Some((_, option)), _) => (*option).to_owned(),
        (None, None, _) => list.rsplit('.').next().unwrap_or(list).to_owned(),
    };
    Diagnostic::error(&field.problem).about(subject).into()
}
