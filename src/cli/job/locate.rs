//! From a field that the server refused back to the row or the option that it came from.

use super::checks;
use crate::cli::message::{Code, Failure, Message};
use crate::cli::options::{Opt, Options};
use crate::cli::table::Places;
use crate::error::quoted;

/// The lists that a table's columns fill, each with the word for one entry.
const COLUMNS: [(&str, &str); 5] = [
    ("weights", "weight"),
    ("populations", "population"),
    ("contributions", "contribution"),
    ("portions", "portion"),
    ("caps", "cap"),
];

/// Where the people came from a table, puts a refusal of `weights[3]` on that row's line.
pub(super) fn on_its_row(failure: Failure, places: Option<&Places>, names: &[String]) -> Failure {
    let (Failure::Field(field), Some(places)) = (&failure, places) else { return failure };
    if field.conflicts_with.is_some() {
        return failure;
    }
    let (path, entry) = field.list_and_entry();
    let list = path.rsplit('.').next().unwrap_or(path);
    let Some((_, noun)) = COLUMNS.iter().find(|&&(column, _)| column == list) else {
        return failure;
    };
    let problem = &field.problem;
    let Some(entry) = entry.filter(|&entry| entry < places.lines.len()) else {
        return places
            .origin
            .complete(Message::error(Code::InvalidValue, format_args!("the {list}: {problem}")))
            .into();
    };
    let cause = match names.get(entry) {
        Some(name) => format!("the {noun} of {}: {problem}", quoted(name)),
        None => format!("the {noun}: {problem}"),
    };
    places.origin.wrong_at(Code::InvalidValue, places.lines[entry], cause)
}

/// Puts a refusal of a field on the option that filled it.
pub(super) fn on_its_option(failure: Failure, options: &Options) -> Failure {
    let Failure::Field(field) = &failure else { return failure };
    let Some(option) = source_of(&field.path, options) else { return failure };
    if let Some(other) = field.conflicts_with.as_ref().and_then(|path| source_of(path, options)) {
        let mut error = Message::conflict(option, other);
        // The library refuses only some of the choices of such an option.
        if option.declaration().has_choices() {
            error.text = format!("with this value {}", error.text);
        } else if other.declaration().has_choices() {
            error.text += " this value of";
        }
        if matches!((option, other), (Opt::Bloc | Opt::BlocColumn, Opt::Never)) {
            error = error.suggest(checks::join(options));
        }
        return error.into();
    }
    let error = match field.list_and_entry() {
        (_, Some(entry)) if option.declaration().is_list() => {
            Message::invalid(option, format_args!("entry {}: {}", entry + 1, field.problem))
        }
        _ => Message::invalid(option, &field.problem),
    };
    error.into()
}

/// A part of a field, such as `also_required[0].quota`, belongs to the option of the whole.
fn source_of(path: &str, options: &Options) -> Option<Opt> {
    let field = path.split('[').next().unwrap_or(path);
    let fills = |option: &Opt| option.declaration().fields.contains(&field);
    // An option that was left at its default is named too, unless a table stands in for it.
    let is_column = COLUMNS.iter().any(|&(list, _)| list == field);
    let has_default = |option: &Opt| !option.declaration().is_list() && !is_column;
    let unset = || Opt::ALL.iter().copied().filter(has_default).find(fills);
    // The client's own checks call the field by its flag.
    Opt::with_flag(field).or_else(|| options.given().find(fills)).or_else(unset)
}
