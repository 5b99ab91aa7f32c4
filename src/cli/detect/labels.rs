//! What the words in a cell say of its row. Words alone never remove a row that has a number.

use super::row::trim_bytes;
use super::words::{FILLER, NAME, STATISTIC, TOTAL, Words, words};

/// What rows are called that sum the data up, carry it forward or bound it.
const SUMMARY: Words = Words(
    "all overall balance saldo aggregate aggregated summary possible quota majority brought carried",
);

/// These stand beside such words, and mean nothing alone.
const QUALIFIER: Words = Words(
    "opening closing starting initial previous final ending forward full max maximum points marks \
    score stats statistics grand sub class group of out",
);

/// These are also names, so they count only beside an average or a median.
const OTHER_STATISTIC: Words = Words(
    "min max minimum maximum lowest highest std stdev stddev sd dev standard deviation variance \
    count n range mode",
);

/// No label of a total is longer.
const MAX_LABEL_BYTES: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Label {
    /// "Total", "(Total)", "East total", "All towns", "Opening balance" or "of which urban".
    Summary,
    /// "Average" or "Median score", but not "Mean Street".
    Statistic,
}

/// An identifier or a path, such as `http_requests_total` or `/api/total`, is no such label.
pub(in crate::cli) fn of(text: &str) -> Option<Label> {
    if !may_be_label(text.as_bytes()) {
        return None;
    }
    let bare = text.trim_matches(|c: char| !c.is_alphanumeric());
    let is_identifier = bare.contains(['_', '.', '/', '@']) && !bare.contains(' ');
    if is_identifier {
        return None;
    }
    let all: Vec<&str> = words(bare).collect();
    let (&first, &last) = all.first().zip(all.last())?;
    let is_known = |word: &&str| {
        [TOTAL, STATISTIC, SUMMARY, QUALIFIER, FILLER].iter().any(|list| list.has(word))
    };
    let has_only_known_words =
        all.iter().all(is_known) && !bare.contains(|c: char| c.is_ascii_digit());
    let has_word_of = |list: Words| all.iter().any(|word| list.has(word));

    if has_word_of(STATISTIC)
        && (has_only_known_words || STATISTIC.make_up(bare) && !NAME.occur_in(bare))
    {
        return Some(Label::Statistic);
    }
    // "Dim sum" is no total, and nor is the "total" of "get-total".
    let is_total = |word: &str| TOTAL.has(word) && !word.eq_ignore_ascii_case("sum");
    let is_phrase = bare.contains(' ');
    let lower = bare.to_lowercase();
    let says_total = TOTAL.make_up(bare) || is_phrase && (is_total(first) || is_total(last));
    let refers_to_rows = lower.starts_with("sum of ") || lower.starts_with("of which");
    let says_all =
        lower.starts_with("all ") && all.len() == 2 && NAME.has(last.trim_end_matches('s'));
    let has_only_qualifiers = all.len() > 1 && all.iter().all(|word| QUALIFIER.has(word));
    let says_summary = has_only_known_words && (has_word_of(SUMMARY) || has_only_qualifiers);
    let is_summary = says_total || refers_to_rows || says_all || says_summary;
    is_summary.then_some(Label::Summary)
}

/// "Max" or "Std dev".
pub(in crate::cli) fn is_other_statistic(text: &str) -> bool {
    !text.contains(|c: char| c.is_ascii_digit())
        && OTHER_STATISTIC.occur_in(text)
        && words(text)
            .all(|word| OTHER_STATISTIC.has(word) || FILLER.has(word) || QUALIFIER.has(word))
}

/// False only where [`of`] gives nothing. Such a label starts or ends with a known word, so
/// three bytes at each end are enough to rule most cells out.
#[inline(always)]
pub(in crate::cli) fn may_be_label(cell: &[u8]) -> bool {
    let Some((start, end)) = cell.first_chunk().zip(cell.last_chunk()) else { return false };
    if start[0] == b'/' || start[0].is_ascii_digit() && end[2].is_ascii_digit() {
        return false;
    }
    let is_bare = start[0].is_ascii_alphanumeric() & end[2].is_ascii_alphanumeric();
    (!is_bare | TRIGRAMS.has(start) | TRIGRAMS.has(end))
        && (cell.len() <= MAX_LABEL_BYTES || trim_bytes(cell).len() <= MAX_LABEL_BYTES)
}

/// The first and the last three letters of each word with which a label may start or end.
static TRIGRAMS: Trigrams = {
    let lists = [TOTAL, STATISTIC, SUMMARY, QUALIFIER];
    let mut trigrams = Trigrams([0; 1024]);
    let mut list = 0;
    while list < lists.len() {
        let text = lists[list].0.as_bytes();
        let mut at = 0;
        while at + 3 <= text.len() {
            let is_first = at == 0 || text[at - 1] == b' ';
            let is_last = at + 3 == text.len() || text[at + 3] == b' ';
            if is_first || is_last {
                let (word, bit) = Trigrams::place(&[text[at], text[at + 1], text[at + 2]]);
                trigrams.0[word] |= bit;
            }
            at += 1;
        }
        list += 1;
    }
    trigrams
};

/// A bit for each three letters, in any case. Other bytes pass for letters, which costs only time.
struct Trigrams([u32; 1024]);

impl Trigrams {
    #[inline(always)]
    fn has(&self, three: &[u8; 3]) -> bool {
        let (word, bit) = Self::place(three);
        self.0[word] & bit != 0
    }

    /// The low five bits of a letter are its place in the alphabet.
    #[inline(always)]
    const fn place(&[a, b, c]: &[u8; 3]) -> (usize, u32) {
        ((a as usize & 31) << 5 | b as usize & 31, 1 << (c & 31))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_such_a_word_in_it_is_no_label() {
        for name in [
            "Forward Together",
            "New Balance",
            "Mean Street",
            "All Saints",
            "Max",
            "Dim sum",
            "N7",
            "http_requests_total",
            "/api/total",
            "Zürich",
            "Grand Forks",
        ] {
            assert_eq!(of(name), None, "{name}");
        }
        for label in [
            "East Total",
            "*Total*",
            "Opening balance",
            "Carried forward",
            "All towns",
            "Aggregated",
            "Points Possible",
            "Max points",
            "GrandTotal",
            "Sum",
            "Total 2031",
        ] {
            assert_eq!(of(label), Some(Label::Summary), "{label}");
        }
        assert_eq!(of("Class average"), Some(Label::Statistic));
    }
}
