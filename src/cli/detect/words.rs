//! The words that tell what a column or a row is.

/// Lower-case words, separated by spaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) struct Words(pub &'static str);

pub(in crate::cli) const WEIGHT: Words =
    Words("weight weights weighted vote votes seats shares stake stakes power");
pub(in crate::cli) const POPULATION: Words =
    Words("population populations pop inhabitants residents");
pub(in crate::cli) const HEADCOUNT: Words = Words(
    "headcount headcounts members supervisors aldermen alderpersons legislators representatives reps \
     councillors councilors commissioners delegates trustees",
);
pub(in crate::cli) const AMOUNT: Words =
    Words("paid amount amounts contribution contributions contributed spent");
/// What else than a party a table of elections has a column for.
pub(in crate::cli) const NO_VOTER: Words = Words(
    "turnout electorate majority quota threshold vacant vacancies invalid term session election",
);
pub(in crate::cli) const CLAIM: Words = Words(
    "claim claims claimed claimant claimants creditor creditors loss losses damages allowed admitted \
     approved owed due debt outstanding entitlement",
);
/// Headers of money that a claimant has had already.
pub(in crate::cli) const PAID_OUT: Words =
    Words("paid already previous previously prior interim received recovered");
pub(in crate::cli) const PORTION: Words = Words("portion portions");
pub(in crate::cli) const VALUE: Words =
    Words("value values latency duration elapsed ms score scores amount");
pub(in crate::cli) const QUERY: Words = Words("query queries limit limits threshold thresholds");
const NUMERIC: [Words; 6] = [WEIGHT, POPULATION, AMOUNT, PORTION, VALUE, QUERY];

pub(in crate::cli) const NAME: Words = Words(
    "name names party town member voter holder shareholder who person contributor friend payer \
     county state country district ward city municipality validator area region student",
);
/// What else than the people of a table may have a name.
pub(in crate::cli) const THING: Words = Words("company issuer fund file item category group");

/// How the header of a column ends, if its numbers label or date the rows and measure nothing.
pub(in crate::cli) const INDEX: Words = Words(
    "id ids no nr row line rank timestamp ts date epoch unix year code zip fips geoid unnamed",
);
/// These are such a header only by themselves, since a "speed index" is a measurement.
pub(super) const BARE_INDEX: Words = Words("index idx position pos");
pub(in crate::cli) const PERCENT: Words = Words("percent percentage pct");

pub(super) const BOOLEAN: Words = Words("true false yes no");

// The words of ledgers.

/// Words that may stand beside a known one without changing its sense.
pub(super) const FILLER: Words =
    Words("of the number no num in per all grand sub overall total voting µs ns");

pub(in crate::cli) const TOTAL: Words = Words(
    "total totals subtotal sum summe gesamt insgesamt totale totaal totalt razem celkem toplam \
     yhteensä összesen итого всего 合计 总计 合計 합계",
);

/// Statistics that may close a table.
pub(super) const STATISTIC: Words = Words("average avg mean median");

/// Headers of a column that says what each value measures.
pub(in crate::cli) const SERIES: Words =
    Words("metric metrics measure variable indicator statistic unit units currency");
/// Headers of a column that says how often each value occurs.
pub(in crate::cli) const FREQUENCY: Words =
    Words("count counts frequency freq occurrences n samples observations");
/// These say so too, but only in a table that is nothing but a list of distinct values.
pub(in crate::cli) const COUNTED: Words = Words("count counts frequency number num requests hits");

/// How remarks start, above a table or below it.
pub(in crate::cli) const REMARK: Words =
    Words("source sources note notes generated exported created updated printed");

/// How other rows above a table describe it.
const ABOUT: Words = Words(
    "quota header date report unit units count account period balance currency threshold majority",
);

/// How programs and statistical offices write that there is no value.
pub(in crate::cli) const ABSENT: Words =
    Words("nan -nan na n/a #n/a null none absent - – — : .. ...");

/// The runs of letters, also parted where a capital follows a small letter: "voteWeight".
pub(in crate::cli) fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphabetic());
        let (word, tail) = rest.split_at(word_length(rest));
        rest = tail;
        (!word.is_empty()).then_some(word)
    })
}

/// The length in bytes of the word with which `text` starts.
fn word_length(text: &str) -> usize {
    let mut is_after_small = false;
    for (at, c) in text.char_indices() {
        if !c.is_alphabetic() || is_after_small && c.is_uppercase() {
            return at;
        }
        is_after_small = c.is_lowercase();
    }
    text.len()
}

impl Words {
    /// Whether `word` is one of these, in any case.
    pub(in crate::cli) fn has(self, word: &str) -> bool {
        self.0
            .as_bytes()
            .split(|&byte| byte == b' ')
            .any(|known| known.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// Whether any word of `text` is one of these.
    pub(in crate::cli) fn occur_in(self, text: &str) -> bool {
        words(text).any(|word| self.has(word))
    }

    /// Whether `text` has one of these words, and beside it only words such as "number of" or "name".
    pub(in crate::cli) fn are_all_of(self, text: &str) -> bool {
        let is_filler = |word: &str| FILLER.has(word) || Words("name value").has(word);
        self.occur_in(text) && words(text).all(|word| self.has(word) || is_filler(word))
    }

    /// Whether `text` has one of these words, no digits, and no word that is not known.
    pub(in crate::cli) fn make_up(self, text: &str) -> bool {
        let known = |word| [self, FILLER, NAME].iter().chain(&NUMERIC).any(|words| words.has(word));
        !text.contains(|c: char| c.is_ascii_digit())
            && self.occur_in(text)
            && words(text).all(known)
    }
}

/// Whether a cell is surely a column's name, being known words alone: "Number of Votes".
pub(super) fn is_column_name(text: &str) -> bool {
    NUMERIC.iter().chain([&NAME]).any(|words| words.make_up(text))
}

/// Whether a cell has a word for a column of numbers: "Votes lost" or "2020 votes", but not "5 votes".
pub(super) fn mentions_numbers(text: &str) -> bool {
    let is_quantity = text.starts_with(|c: char| c.is_ascii_digit()) && !starts_with_year(text);
    !is_quantity && NUMERIC.iter().any(|words| words.occur_in(text))
}

pub(in crate::cli) fn starts_with_year(text: &str) -> bool {
    let digits = text.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    digits.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}

/// Whether a row that starts with `label` says something about the table.
pub(in crate::cli) fn is_about(label: &str) -> bool {
    label.ends_with(':')
        || [REMARK, ABOUT, TOTAL, STATISTIC].iter().any(|words| words.occur_in(label))
}

/// Whether `text` is how spreadsheets write that a formula failed: "#DIV/0!", "#NAME?".
pub(in crate::cli) fn is_formula_error(text: &str) -> bool {
    let Some(code) = text.strip_prefix('#') else { return false };
    let is_capitals = !code.contains(|c: char| c.is_lowercase() || c == ' ');
    is_capitals && code.ends_with(['!', '?']) || matches!(code, "N/A" | "#######")
}
