//! Long and deep JSON. Small cases are in the corpus.

use crate::messages::Level;
use crate::support::{Run, reckon};

fn largest(flags: &str, text: impl AsRef<[u8]>) -> Run {
    reckon(&format!("rank --quantiles 100% --format csv {flags}"), text)
}

#[track_caller]
fn assert_largest(flags: &str, text: &str, want: &str) {
    assert_eq!(largest(flags, text).answer(), format!("quantile,value\n100%,{want}\n"));
}

#[test]
fn a_late_key_is_a_column_only_if_it_is_named() {
    let mut log = "{\"ms\": 1}\n".repeat(1500);
    for key in 0..20_000 {
        log += &format!("{{\"ms\": 2, \"k{key}\": {{\"n\": 7}}}}\n");
    }
    assert_largest("", &log, "2");
    assert_largest("--column K900.n --skip-empty", &log, "7");
    largest("--column other", &log).assert_fails(2, "unknown-column, other");
}

#[test]
fn a_key_past_the_search_is_refused_with_that_cause() {
    let long_line = format!("{{\"ms\": 1}}{}\n", " ".repeat(1 << 16));
    let log = long_line.repeat(540) + "{\"late\": 2}\n";
    let run = largest("--column late", log);
    run.assert_fails(2, "unknown-column, late");
    assert!(run.says(Level::Note, "read-as, jq -c"), "{run:?}");
}

#[test]
fn a_list_of_numbers_may_be_longer_than_a_block() {
    assert_largest("", &format!("[{}2.25]", "1.25, ".repeat(50_000)), "2.25");
}

#[test]
fn deep_nesting_is_refused_with_no_stack_overflow() {
    let deep = format!("[{{\"a\": {}{}}}]", "[".repeat(100_000), "]".repeat(100_000));
    largest("", deep).assert_fails(2, "not-a-number, line 1");
}
