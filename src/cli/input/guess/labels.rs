//! What the words in a cell say of its row: that it is a total, or may sum the others up.
//!
//! Such a cell must start or end with a known word. So three bytes at each end are enough to show
//! that a cell is no such thing, which keeps the scanners of long files quick.

use super::words::{FILLER, NAME, STATISTIC, TOTAL, Words, words};

const TOGETHER: Words = Words("all overall together");

/// What rows among the data are called when they sum it up, carry it forward or bound it.
const SUMMARY: Words = Words("balance saldo aggregate aggregated summary maximum possible marks");

/// These stand beside such words, and mean nothing alone.
const QUALIFIER: Words = Words(
    "opening closing starting initial previous final ending brought carried forward full max points \
     score stats statistics",
);

/// Every word that [`is_total`], [`is_statistic`] and [`hints_at_summary`] look for at either end.
const AT_AN_END: [Words; 6] = [TOTAL, STATISTIC, TOGETHER, SUMMARY, QUALIFIER, Words("grand sub")];

/// "Total", "(Total)" or "Grand total:", but not "Total SE" or "/api/total".
pub(crate) fn is_total(label: &str) -> bool {
    has_known_end(label) && TOTAL.make_up(label)
}

/// "Average" or "Median score", but not "Mean district".
pub(super) fn is_statistic(label: &str) -> bool {
    has_known_end(label) && STATISTIC.make_up(label) && !NAME.occur_in(label)
}

/// "Max" or "Std dev", which close a table only beside other statistics.
pub(super) fn is_further_statistic(label: &str) -> bool {
    const FURTHER: Words = Words(
        "min max minimum maximum lowest highest std stdev stddev sd dev standard deviation \
         variance count n range mode avg",
    );
    FURTHER.occur_in(label) && words(label).all(|word| FURTHER.has(word) || FILLER.has(word))
}

/// "All towns" or "East total". That is evidence only where the row's number agrees.
pub(super) fn hints_at_total(text: &str) -> bool {
    end_words(text).into_iter().any(|word| TOTAL.has(word) || TOGETHER.has(word))
}

/// "East total", "Average" or "Opening balance", but not "New Balance" or "Forward Together".
pub(crate) fn hints_at_summary(text: &str) -> bool {
    if !has_known_end(text) {
        return false;
    }
    let is_known = |word| AT_AN_END.iter().chain([&FILLER]).any(|known| known.has(word));
    let is_telling = |word: &str| {
        STATISTIC.has(word) || SUMMARY.has(word) || Words("all overall brought carried").has(word)
    };
    let is_made_of_such_words = words(text).all(is_known) && words(text).any(is_telling);
    let [first, last] = end_words(text);
    is_made_of_such_words
        || TOTAL.has(first)
        || TOTAL.has(last)
        || first.eq_ignore_ascii_case("all") && words(text).count() == 2 && is_lower_case(last)
}

fn is_lower_case(word: &str) -> bool {
    word.chars().all(char::is_lowercase)
}

fn has_known_end(text: &str) -> bool {
    end_words(text).into_iter().any(|word| AT_AN_END.iter().any(|known| known.has(word)))
}

/// The letters with which a text starts and ends, inside any punctuation. A path has none.
fn end_words(text: &str) -> [&str; 2] {
    if text.contains('/') {
        return ["", ""];
    }
    let bare = text.trim_matches(|c: char| !c.is_alphanumeric());
    let mut parts = bare.split(|c: char| !c.is_alphabetic());
    let first = parts.next().unwrap_or_default();
    let last = parts.next_back().unwrap_or(first);
    // "GrandTotal" is two words.
    [words(first).next().unwrap_or_default(), words(last).last().unwrap_or_default()]
}

/// False only if a cell has no word at either end that could make its row anything but data.
#[inline(always)]
pub(crate) fn may_be_summary(cell: &[u8]) -> bool {
    let Some((start, end)) = cell.first_chunk().zip(cell.last_chunk()) else { return false };
    if start[0] == b'/' {
        return false;
    }
    let is_bare = start[0].is_ascii_alphanumeric() & end[2].is_ascii_alphanumeric();
    if is_bare & !TRIGRAMS.starts.has(start) & !TRIGRAMS.ends.has(end) {
        return false;
    }
    looks_like_summary(cell)
}

/// The slow and sure way. Text that is not UTF-8 is left to the careful reader.
fn looks_like_summary(cell: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(cell) else { return true };
    has_known_end(text)
        && (is_total(text) || is_statistic(text) || hints_at_total(text) || hints_at_summary(text))
}

/// The first and the last three letters of each word in [`AT_AN_END`].
struct Trigrams {
    starts: TrigramSet,
    ends: TrigramSet,
}

static TRIGRAMS: Trigrams = {
    let mut starts = TrigramSet([0; 1024]);
    let mut ends = TrigramSet([0; 1024]);
    let mut list = 0;
    while list < AT_AN_END.len() {
        let text = AT_AN_END[list].0.as_bytes();
        let mut at = 0;
        while at + 3 <= text.len() {
            let three = [text[at], text[at + 1], text[at + 2]];
            if at == 0 || text[at - 1] == b' ' {
                starts.insert(&three);
            }
            if at + 3 == text.len() || text[at + 3] == b' ' {
                ends.insert(&three);
            }
            at += 1;
        }
        list += 1;
    }
    Trigrams { starts, ends }
};

/// A bit for each three letters, in any case. Other bytes pass for letters, which costs only time.
struct TrigramSet([u32; 1024]);

impl TrigramSet {
    const fn insert(&mut self, three: &[u8; 3]) {
        let (word, bit) = Self::place(three);
        self.0[word] |= bit;
    }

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
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::oracle::seeded(3000))]

        #[test]
        fn the_quick_test_misses_no_summary(
            text in "([ (*:/«7]|Total|sum|Grand|all|MEAN|opening|balance|votes|of|East|é){1,5}"
        ) {
            let says_something = is_total(&text)
                || is_statistic(&text)
                || hints_at_total(&text)
                || hints_at_summary(&text);
            prop_assert_eq!(may_be_summary(text.as_bytes()), says_something);
        }
    }

    #[test]
    fn a_name_with_such_a_word_in_it_hints_at_nothing() {
        for name in ["Forward Together", "New Balance", "Mean Street", "All Saints", "Max"] {
            assert!(!hints_at_summary(name), "{name}");
        }
        for label in ["East Total", "Opening balance", "Carried forward", "All hosts", "Average"] {
            assert!(hints_at_summary(label), "{label}");
        }
    }
}
