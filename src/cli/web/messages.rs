//! Messages as the page shows them, with each option called by its label.

use serde_json::{Map, Value, json};

use crate::cli::message::{Message, Step, Suggestion};
use crate::cli::options::{Arity, Opt};
use crate::cli::text::{capitalised, printable};

/// From each flag to its label.
pub(super) fn labels() -> Value {
    let entry = |option: &Opt| Some((option.to_string(), option.declaration().label?.into()));
    Opt::ALL.iter().filter_map(entry).collect::<Map<_, _>>().into()
}

fn label(option: Opt) -> String {
    match option.declaration().label {
        Some(label) => format!("“{label}”"),
        None => option.to_string(),
    }
}

/// `row` holds the cells on the message's line.
pub(super) fn to_json(message: &Message, row: Option<&Vec<String>>) -> Value {
    // The page has only one table, so it needs no name.
    let text = Message { file: None, ..message.clone() }.sentence(label);
    // A context may start with a voter's name, which stays as it is written.
    let starts_with_a_name = message.context.as_ref().is_some_and(|it| !it.starts_with("at "));
    let text = if starts_with_a_name { text } else { capitalised(&text) };
    json!({
        "severity": message.severity.to_string(),
        "code": message.code.to_string(),
        "text": printable(&format!("{}.", text.trim_end_matches('.'))),
        "option": message.option.map(|option| option.to_string()),
        "isAboutTable": message.file.is_some(),
        "line": message.line,
        "column": message.column,
        "row": row,
        "remedies": message.suggestions.iter().filter_map(button).collect::<Value>(),
    })
}

/// Gives nothing for a command, or for an option that the page does not have.
fn button(suggestion: &Suggestion) -> Option<Value> {
    let Step::Use { option, value } = &suggestion.step else { return None };
    let declaration = option.declaration();
    let label = declaration.label?;
    let setting = match value {
        Some(value) => format!("{label}: {value}"),
        None => label.to_owned(),
    };
    Some(json!({
        "option": option.to_string(),
        "value": value,
        "needsValue": declaration.arity != Arity::Switch && value.is_none(),
        "isRepeatable": declaration.arity == Arity::Repeated,
        "label": printable(&capitalised(suggestion.reason().unwrap_or(&setting))),
        "setting": printable(&setting),
    "also": suggestion.also.as_ref().map(|(option, value)| json!({ "option": option.to_string(), "value": value })),
    }))
}
