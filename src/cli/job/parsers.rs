//! Readers of an option's value that several jobs use.

use std::convert::Infallible;

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// One entry of a list, where spaces after the commas are forgiven.
pub(super) fn trimmed(entry: &str) -> Result<String, Infallible> {
    Ok(entry.trim().to_owned())
}

/// Takes one of `names` as the value of the protocol that it spells: `worst-relative` for
/// WORST_RELATIVE.
pub(super) fn one_of<E: Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
    value: fn(&str) -> Option<E>,
) -> impl TypedValueParser<Value = E> {
    let read = move |name: String| value(&name.replace('-', "_").to_uppercase()).ok_or("unknown");
    PossibleValuesParser::new(names).try_map(read)
}
