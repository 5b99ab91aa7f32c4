//! The words that tell what a column or a row is.

/// Lower-case words, separated by spaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) struct Words(pub(super) &'static str);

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
pub(in crate::cli) const BALANCE: Words = Words("balance balances saldo");
pub(in crate::cli) const CURRENCY: Words = Words("currency ccy währung devise moneda moeda valuta");
pub(in crate::cli) const CURRENCY_CODE: Words = Words(
    "usd eur gbp chf jpy cny cad aud nzd sek nok dkk pln czk huf inr brl mxn zar try thb sgd hkd krw",
);
pub(in crate::cli) const CLAIM: Words = Words(
    "claim claims claimed claimant claimants creditor creditors loss losses damages allowed admitted \
     approved owed due debt outstanding entitlement",
);
/// What makes a header such as "Claim number" or "Loss limit" that of no claim.
pub(in crate::cli) const NO_CLAIM: Words = Words(
    "number num ref reference count class type priority status claimant creditor cap limit max \
     maximum ratio rate percent percentage pct days",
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
pub(in crate::cli) const COST: Words = Words("cost costs price total sum betrag montant importe");
pub(in crate::cli) const PAYER: Words = Words("payer payers paidby buyer zahler payeur pagador");
pub(in crate::cli) const PAID: Words = Words("paid bought spent bezahlt payé pagado");
pub(in crate::cli) const BY_WHOM: Words = Words("by who von par por");
pub(in crate::cli) const SHARERS: Words = Words(
    "for participants beneficiaries between among owers sharers shared split members involved \
     für para pour voor",
);
/// Headers that promise the sharers, even where no payer is among them.
pub(in crate::cli) const FOR: Words =
    Words("for participants beneficiaries between among owers sharers");
pub(in crate::cli) const WITH: Words = Words("with");
pub(in crate::cli) const EXCEPT: Words = Words("not except excluded excluding without but");
pub(in crate::cli) const EVERYONE: Words =
    Words("all everyone everybody equal equally even evenly alle allen todos tous tutti iedereen");
pub(in crate::cli) const BOTH: Words = Words("both beide ambos");
/// Headers of a column that says who wrote a row down.
pub(in crate::cli) const AUTHOR: Words =
    Words("created added entered recorded updated modified author");
pub(in crate::cli) const PARTS: Words =
    Words("part parts share shares split splits ratio weight weights nights days");
/// Headers of columns that stand beside the people's, and are nobody's.
pub(in crate::cli) const NO_PERSON: Words = Words(
    "qty quantity rate tax vat tip fee nights days people persons count share shares parts split \
     each per check diff difference note notes comment comments receipt settled deleted shared \
     net gross checked done ok verified cleared reimbursed repaid",
);
pub(in crate::cli) const YES: Words = Words("x y yes true ja oui sí ✓ ✔ ✅ ☑");
pub(in crate::cli) const NO: Words = Words("n no false nein non");
pub(in crate::cli) const KIND: Words = Words("type kind category status");
pub(in crate::cli) const EXPENSE: Words = Words("expense normal bill");
pub(in crate::cli) const INCOME: Words = Words("income revenue refund einnahme revenu ingreso");
pub(in crate::cli) const REPAYMENT: Words = Words("repayment reimbursement settlement payback");
/// These mean a repayment only in a column of kinds.
pub(in crate::cli) const TRANSFER: Words = Words("transfer payment");
pub(in crate::cli) const WAY_TO_PAY: Words = Words("cash card cheque paypal");
pub(in crate::cli) const SETTLED: Words = Words("settled repaid reimbursed");
pub(in crate::cli) const PERSONAL: Words = Words("personal private");
pub(in crate::cli) const SHARED: Words = Words("shared split joint common");
pub(in crate::cli) const DELETED: Words = Words("deleted cancelled canceled void voided removed");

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
pub(in crate::cli) const ABSENT: Words = Words("nan -nan na n/a #n/a null none - – — : .. ...");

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
