//! Messages as the page shows them, with each option called by its label.

use serde_json::{Map, Value, json};

use crate::cli::message::{Message, Step, Suggestion};
use crate::cli::options::{Arity, Opt};
use crate::cli::text::{capitalised, printable};

/// What the page's script needs to know of each option that it may set.
pub(super) fn options() -> Value {
    let entry = |option: &Opt| {
        let declaration = option.declaration();
        let about =
            json!({ "label": declaration.label?, "takesColumn": declaration.names_a_column() });
        Some((option.to_string(), about))
    };
    Opt::ALL.iter().filter_map(entry).collect::<Map<_, _>>().into()
}

fn label(option: Opt) -> Option<String> {
    option.declaration().label.map(|label| format!("“{label}”"))
}

/// `row` holds the cells on the message's line.
pub(super) fn to_json(message: &Message, row: Option<&Vec<String>>) -> Value {
    // The page has only one table, so it needs no name, and it has only the options with a label.
    let mut on_the_page = Message { file: None, ..message.clone() };
    on_the_page.option.take_if(|option| label(*option).is_none());
    on_the_page.related.retain(|&option| label(option).is_some());
    let text = on_the_page.sentence(|option| label(option).unwrap_or_default());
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
        "suggestions": message.suggestions.iter().filter_map(button).collect::<Value>(),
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
    let also =
        |(option, value): &(Opt, String)| json!({ "option": option.to_string(), "value": value });
    Some(json!({
        "option": option.to_string(),
        "value": value,
        "needsValue": declaration.arity != Arity::Switch && value.is_none(),
        "isRepeatable": declaration.arity == Arity::Repeated,
        "label": printable(&capitalised(suggestion.reason().unwrap_or(&setting))),
        "also": suggestion.also.as_ref().map(also),
    }))
}
