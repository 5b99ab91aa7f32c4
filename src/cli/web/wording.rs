//! Options as the page speaks of them, since its user knows no flags.

use crate::cli::diagnostic::{Diagnostic, Remedy};
use crate::cli::text::{capitalised, printable};

/// Each option's name on the page.
const NAMES: [(&str, &str); 58] = [
    ("--across", "voters across the columns"),
    ("--balance-column", "balances"),
    ("--basis", "how to divide"),
    ("--by", "groups"),
    ("--cap", "the most for anyone"),
    ("--cap-column", "each one's limit"),
    ("--colour-column", "colours"),
    ("--column", "values"),
    ("--compare-column", "the plan to compare with"),
    ("--contribution-column", "amounts"),
    ("--count-by", "count the rows by"),
    ("--decimal-mark", "decimal mark"),
    ("--decimals", "decimal places"),
    ("--delimiter", "what stands between cells"),
    ("--fairest-weights", "a fairer plan"),
    ("--for-column", "who shared"),
    ("--format", "the format"),
    ("--hash-rows", "rows that start with #"),
    ("--headcount-column", "members"),
    ("--header-line", "the line of the titles"),
    ("--join", "parties joined"),
    ("--keep", "the column to carry along"),
    ("--method", "estimates"),
    ("--minimum", "the least worth paying"),
    ("--most-coalitions", "coalitions to list"),
    ("--most-votes", "the most votes for one member"),
    ("--name-column", "names"),
    ("--negate", "reverse the sign where"),
    ("--never", "partners ruled out"),
    ("--no-veto", "no veto"),
    ("--parts-column", "parts"),
    ("--payment", "the sum to divide"),
    ("--population-column", "populations"),
    ("--portion-column", "portions"),
    ("--quantile-method", "the method"),
    ("--quantiles", "percentiles"),
    ("--queries", "limits"),
    ("--quota", "the votes needed"),
    ("--round-to", "round the votes to"),
    ("--rounding", "odd cents"),
    ("--set", "votes changed"),
    ("--settle", "who pays whom"),
    ("--shapley-shubik", "the Shapley-Shubik index"),
    ("--sheet", "sheet"),
    ("--skip-column", "the column to leave out"),
    ("--skip-empty", "leave out rows with no number"),
    ("--skip-lines", "lines left out"),
    ("--sum-by", "add up the rows by"),
    ("--total-row", "rows like totals"),
    ("--total-votes", "votes to hand out"),
    ("--weight-column", "votes"),
    ("--where", "only rows where"),
    ("--with", "parties picked"),
    ("--within", "fair to within"),
    ("--without", "parties left out"),
    ("--all", "every voter"),
    ("--title", "title"),
    ("--note", "note"),
];

fn name_of(option: &str) -> Option<&'static str> {
    NAMES.iter().find(|&&(known, _)| known == option).map(|&(_, name)| name)
}

/// The length of the flag with which a text starts.
fn flag_length(text: &str) -> usize {
    text.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(text.len())
}

/// The option with which a diagnostic's subject starts, as "--weights, entry 2" does.
pub(super) fn option_in(subject: &str) -> Option<&str> {
    subject.starts_with("--").then(|| &subject[..flag_length(subject)])
}

/// Puts each option's name in place of its flag.
fn without_flags(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some(start) = rest.find("--") {
        let (flag, after) = rest[start..].split_at(flag_length(&rest[start..]));
        plain += &rest[..start];
        // A quote opens the user's own text.
        match name_of(flag).filter(|_| !plain.ends_with('"')) {
            Some(_) if flag == "--where" => plain += "the filter",
            Some(name) => plain += &format!("“{name}”"),
            None => plain += flag,
        }
        rest = after;
    }
    plain + rest
}

/// A sentence of the answer, less any clause that points to a flag. The form offers those itself.
pub(super) fn without_advice(sentence: &str) -> Option<String> {
    let is_advice = |clause: &str| {
        let mut flags = clause.match_indices(" --").map(|(start, _)| &clause[start + 1..]);
        flags.any(|flag| name_of(&flag[..flag_length(flag)]).is_some())
    };
    if !is_advice(sentence) {
        return Some(sentence.to_owned());
    }
    let (fact, _) = sentence.split_once("; ")?;
    if is_advice(fact) { None } else { Some(format!("{fact}.")) }
}

/// `subject` is what the message is about, unless that is the table.
pub(super) fn message(subject: Option<&str>, diagnostic: &Diagnostic) -> String {
    let cause = without_flags(diagnostic.cause.trim_end_matches('.'));
    // Some causes go on from their subject: "has no rows of data".
    let verbs = ["has ", "holds ", "is ", "cannot go ", "takes ", "must "];
    let goes_on = verbs.iter().any(|verb| cause.starts_with(verb));
    let name = subject.and_then(option_in).and_then(name_of);

    let text = match (subject, name, diagnostic.line) {
        (_, Some(name), _) if cause.starts_with("is needed") => format!("Give {name}"),
        (_, Some(name), _) if goes_on => format!("“{}” {cause}", capitalised(name)),
        (_, Some(name), _) => {
            format!("{}: {}", capitalised(name), cause.trim_start_matches("quantile: "))
        }
        (Some(subject), None, _) if subject.starts_with("at ") => {
            format!("{}: {cause}", capitalised(subject))
        }
        (Some(subject), None, _) => format!("{subject}: {cause}"),
        (None, _, Some(line)) => format!("Line {line}: {cause}"),
        (None, _, None) if goes_on => format!("The table {cause}"),
        (None, _, None) => capitalised(&cause),
    };
    printable(&format!("{text}.")).into_owned()
}

/// What a remedy sets: "Lines left out: 7".
pub(super) fn setting(remedy: &Remedy) -> String {
    let name = capitalised(name_of(remedy.option).unwrap_or(remedy.option.trim_start_matches('-')));
    match &remedy.value {
        Some(value) => format!("{name}: {}", printable(value)),
        None => name,
    }
}

/// What a remedy's button says: "If it is no data, leave out line 7".
pub(super) fn button(remedy: &Remedy) -> String {
    let action = action(remedy);
    let label = match &remedy.condition {
        Some(condition) => format!("If {condition}, {action}"),
        None => capitalised(&action),
    };
    printable(&label).into_owned()
}

fn action(remedy: &Remedy) -> String {
    let name = name_of(remedy.option).unwrap_or(remedy.option.trim_start_matches('-'));
    match (remedy.option, remedy.value.as_deref(), &remedy.purpose) {
        ("--where", Some(condition), _) => format!("keep only rows where {condition}"),
        ("--skip-lines", Some(lines), _) if lines.ends_with('-') => {
            format!("leave out line {} and all below", lines.trim_end_matches('-'))
        }
        ("--skip-lines", Some(lines), _) => format!("leave out line {lines}"),
        ("--skip-column", Some(column), _) => format!("leave out “{column}”"),
        ("--total-row", Some("keep"), None) => "count it".to_owned(),
        ("--method", ..) => "allow an estimate".to_owned(),
        ("--basis", Some("contribution"), _) => "pay in plain proportion".to_owned(),
        ("--basis", Some(_), _) => "pay by what each put in beyond their share".to_owned(),
        ("--header-line", Some("0"), _) => "read the table with no titles".to_owned(),
        ("--header-line", Some(line), _) => format!("take line {line} for the titles"),
        ("--across", ..) => "read the voters across".to_owned(),
        (option, Some(column), _)
            if option.ends_with("column") && column.parse::<u32>().is_ok() =>
        {
            format!("take column {column} for {name}")
        }
        (option, Some(column), _) if option.ends_with("column") => {
            format!("take “{column}” for {name}")
        }
        ("--sum-by" | "--count-by" | "--negate" | "--round-to", Some(value), _) => {
            format!("{name} {value}")
        }
        (_, _, Some(purpose)) => purpose.clone(),
        (_, Some(value), None) => format!("{name}: {value}"),
        (_, None, None) => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clause_about_a_flag_is_left_off_and_a_name_is_not() {
        let sentence = "0.01 is left over; --rounding largest-remainder hands it out.";
        assert_eq!(without_advice(sentence).unwrap(), "0.01 is left over.");
        assert_eq!(without_advice("Its definition is that at --quota 50%."), None);
        assert_eq!(without_advice("Al --x pays Bo; 5.").unwrap(), "Al --x pays Bo; 5.");
        assert_eq!(
            without_flags("\"--by\" cannot go with --by"),
            "\"--by\" cannot go with “groups”"
        );
    }
}
