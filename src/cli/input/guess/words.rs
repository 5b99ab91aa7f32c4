//! The words that tell what a column or a row is.

/// Lower-case words, separated by spaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Words(&'static str);

pub(crate) const WEIGHT: Words =
    Words("weight weights weighted vote votes seats shares stake stakes");
pub(crate) const POPULATION: Words = Words("population populations pop inhabitants residents");
pub(crate) const AMOUNT: Words =
    Words("paid amount amounts contribution contributions contributed spent");
pub(crate) const PORTION: Words = Words("portion portions");
pub(crate) const VALUE: Words =
    Words("value values latency duration elapsed ms score scores amount");
pub(crate) const QUERY: Words = Words("query queries limit limits threshold thresholds");

pub(crate) const NAME: Words = Words(
    "name names party town member voter holder shareholder who person contributor friend county \
     state country district ward city municipality validator area region",
);

/// Columns of numbers that label or date a row, and measure nothing.
pub(crate) const INDEX: Words =
    Words("id index no nr row line rank timestamp ts date epoch unix year code zip unnamed");
pub(crate) const PERCENT: Words = Words("percent percentage pct");

/// Words that may stand beside a known one without changing its sense.
const FILLER: Words = Words("of the number no num in per all grand sub overall total");

const TOTAL: Words = Words("total totals subtotal sum summe gesamt insgesamt totale totaal totalt");

/// Figures that may close a table. "Max" and "Min" are left out: they are also names.
const STATISTIC: Words = Words("average mean median quota");

/// How remarks start, above a table or below it.
const REMARK: Words = Words("source sources note notes generated exported created updated printed");

/// How other rows above a table describe it.
const ABOUT: Words =
    Words("title date report unit units count account period balance currency threshold majority");

const NUMERIC: [Words; 6] = [WEIGHT, POPULATION, AMOUNT, PORTION, VALUE, QUERY];

/// The runs of letters, also parted where a capital follows a small letter: "voteWeight".
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphabetic());
        let mut after_small = false;
        let ends = |c: char| {
            !c.is_alphabetic()
                || std::mem::replace(&mut after_small, c.is_lowercase()) && c.is_uppercase()
        };
        let (word, tail) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        rest = tail;
        (!word.is_empty()).then_some(word)
    })
}

impl Words {
    fn has(self, word: &str) -> bool {
        self.0.split(' ').any(|known| known.eq_ignore_ascii_case(word))
    }

    /// Whether any word of `text` is one of these.
    pub(crate) fn occur_in(self, text: &str) -> bool {
        words(text).any(|word| self.has(word))
    }

    /// Whether `text` has one of these words, no digits, and no word that is not known.
    pub(crate) fn make_up(self, text: &str) -> bool {
        let known = |word| [self, FILLER, NAME].iter().chain(&NUMERIC).any(|words| words.has(word));
        !text.contains(|c: char| c.is_ascii_digit())
            && self.occur_in(text)
            && words(text).all(known)
    }
}

/// How much a cell reads like a column's title: 2 for known words alone, 1 for a mention.
pub(crate) fn title_score(cell: &str) -> u32 {
    if NUMERIC.iter().chain([&NAME]).any(|words| words.make_up(cell)) {
        2
    } else {
        let is_quantity = cell.starts_with(|c: char| c.is_ascii_digit()) && !starts_with_year(cell);
        u32::from(!is_quantity && NUMERIC.iter().any(|words| words.occur_in(cell)))
    }
}

pub(crate) fn starts_with_year(cell: &str) -> bool {
    let digits = cell.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    digits.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}

/// "Total" or "Grand total:", but not "Total SE" or "/api/total".
pub(crate) fn is_total(label: &str) -> bool {
    // Every row is asked this, so most are turned away on two letters.
    let might_be = |pair: &[u8]| {
        matches!([pair[0] | 32, pair[1] | 32], [b't', b'o'] | [b's', b'u' | b'a' | b'o'])
    };
    label.len() <= 32
        && !label.contains('/')
        && label.as_bytes().windows(2).any(might_be)
        && TOTAL.make_up(label)
}

pub(crate) fn mentions_total(label: &str) -> bool {
    TOTAL.occur_in(label) || Words("all overall together").occur_in(label)
}

pub(crate) fn is_statistic(label: &str) -> bool {
    STATISTIC.make_up(label) && !NAME.occur_in(label)
}

/// Whether a row that starts with `label` says something about the table.
pub(crate) fn is_about(label: &str) -> bool {
    label.ends_with(':')
        || [REMARK, ABOUT, TOTAL, STATISTIC].iter().any(|words| words.occur_in(label))
}

/// Whether a row below the table starts as footnotes do.
pub(crate) fn opens_footnote(label: &str) -> bool {
    label.starts_with(['*', '©', '(']) || words(label).next().is_some_and(|word| REMARK.has(word))
}

/// How programs write that there is no value.
pub(crate) fn is_missing(cell: &str) -> bool {
    cell.is_empty() || Words("nan -nan na n/a #n/a null none -").has(cell)
}

/// How spreadsheets write that a formula failed.
pub(crate) fn is_formula_error(cell: &str) -> bool {
    let code = |rest: &str| {
        rest.ends_with(['!', '?']) && !rest.contains(|c: char| c.is_lowercase() || c == ' ')
    };
    cell.strip_prefix('#').is_some_and(|rest| rest == "N/A" || code(rest) || rest == "#######")
}
