//! The words that tell what a column or a row is.

/// Lower-case words, separated by spaces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Words(pub(super) &'static str);

pub(crate) const WEIGHT: Words =
    Words("weight weights weighted vote votes seats shares stake stakes");
pub(crate) const POPULATION: Words = Words("population populations pop inhabitants residents");
pub(crate) const HEADCOUNT: Words = Words(
    "headcount headcounts members supervisors aldermen alderpersons legislators representatives reps \
     councillors councilors commissioners delegates trustees",
);
pub(crate) const AMOUNT: Words =
    Words("paid amount amounts contribution contributions contributed spent");
/// What else than a party a table of elections has a column for.
pub(crate) const NO_VOTER: Words = Words(
    "turnout electorate majority quota threshold vacant vacancies invalid term session election",
);
pub(crate) const BALANCE: Words = Words("balance balances saldo");
pub(crate) const CURRENCY: Words = Words("currency ccy währung devise moneda moeda valuta");
pub(crate) const CURRENCY_CODE: Words = Words(
    "usd eur gbp chf jpy cny cad aud nzd sek nok dkk pln czk huf inr brl mxn zar try thb sgd hkd krw",
);
pub(crate) const CLAIM: Words = Words(
    "claim claims claimed claimant claimants creditor creditors loss losses damages allowed admitted \
     approved owed due debt outstanding entitlement",
);
/// What makes a title such as "Claim number" or "Loss limit" that of no claim.
pub(crate) const NO_CLAIM: Words = Words(
    "number num ref reference count class type priority status claimant creditor cap limit max \
     maximum ratio rate percent percentage pct days",
);
/// Titles of money that a claimant has had already.
pub(crate) const PAID_OUT: Words =
    Words("paid already previous previously prior interim received recovered");
pub(crate) const PORTION: Words = Words("portion portions");
pub(crate) const VALUE: Words =
    Words("value values latency duration elapsed ms score scores amount");
pub(crate) const QUERY: Words = Words("query queries limit limits threshold thresholds");
const NUMERIC: [Words; 6] = [WEIGHT, POPULATION, AMOUNT, PORTION, VALUE, QUERY];

pub(super) const NAME: Words = Words(
    "name names party town member voter holder shareholder who person contributor friend payer \
     county state country district ward city municipality validator area region student",
);
/// What else than the people of a table may have a name.
pub(crate) const THING: Words = Words("company issuer fund file item category group");

/// Columns of numbers that label or date a row, and measure nothing.
pub(crate) const INDEX: Words =
    Words("id index no nr row line rank timestamp ts date epoch unix year code zip unnamed");
pub(crate) const PERCENT: Words = Words("percent percentage pct");

pub(super) const BOOLEAN: Words = Words("true false yes no");

// The words of ledgers.
pub(crate) const COST: Words = Words("cost costs price total sum betrag montant importe");
pub(crate) const PAYER: Words = Words("payer payers paidby buyer zahler payeur pagador");
pub(crate) const PAID: Words = Words("paid bought spent bezahlt payé pagado");
pub(crate) const BY_WHOM: Words = Words("by who von par por");
pub(crate) const SHARERS: Words = Words(
    "for participants beneficiaries between among owers sharers shared split members involved \
     für para pour voor",
);
/// Titles that promise the sharers, even where no payer is among them.
pub(crate) const FOR: Words = Words("for participants beneficiaries between among owers sharers");
pub(crate) const WITH: Words = Words("with");
pub(crate) const EXCEPT: Words = Words("not except excluded excluding without but");
pub(crate) const EVERYONE: Words =
    Words("all everyone everybody equal equally even evenly alle allen todos tous tutti iedereen");
pub(crate) const BOTH: Words = Words("both beide ambos");
/// Titles of a column that says who wrote a row down.
pub(crate) const AUTHOR: Words = Words("created added entered recorded updated modified author");
pub(crate) const PARTS: Words =
    Words("part parts share shares split splits ratio weight weights nights days");
/// Titles of columns that stand beside the people's, and are nobody's.
pub(crate) const NO_PERSON: Words = Words(
    "qty quantity rate tax vat tip fee nights days people persons count share shares parts split \
     each per check diff difference note notes comment comments receipt settled deleted shared \
     net gross checked done ok verified cleared reimbursed repaid",
);
pub(crate) const YES: Words = Words("x y yes true ja oui sí ✓ ✔ ✅ ☑");
pub(crate) const NO: Words = Words("n no false nein non");
pub(crate) const KIND: Words = Words("type kind category status");
pub(crate) const EXPENSE: Words = Words("expense normal bill");
pub(crate) const INCOME: Words = Words("income revenue refund einnahme revenu ingreso");
pub(crate) const REPAYMENT: Words = Words("repayment reimbursement settlement payback");
/// These mean a repayment only in a column of kinds.
pub(crate) const TRANSFER: Words = Words("transfer payment");
pub(crate) const WAY_TO_PAY: Words = Words("cash card cheque paypal");
pub(crate) const SETTLED: Words = Words("settled repaid reimbursed");
pub(crate) const PERSONAL: Words = Words("personal private");
pub(crate) const SHARED: Words = Words("shared split joint common");
pub(crate) const DELETED: Words = Words("deleted cancelled canceled void voided removed");

/// Words that may stand beside a known one without changing its sense.
pub(super) const FILLER: Words =
    Words("of the number no num in per all grand sub overall total µs ns");

pub(crate) const TOTAL: Words =
    Words("total totals subtotal sum summe gesamt insgesamt totale totaal totalt");

/// Figures that may close a table. "Max" and "Min" are left out: they are also names.
pub(super) const STATISTIC: Words = Words("average mean median quota");

/// Titles of a column that says which series a row belongs to.
pub(super) const SERIES: Words =
    Words("metric series measure variable indicator statistic unit currency");

/// Titles that do not say what their numbers measure.
pub(super) const ANY_NUMBER: Words = Words("value values val obs result reading");

/// How remarks start, above a table or below it.
pub(super) const REMARK: Words =
    Words("source sources note notes generated exported created updated printed");

/// How other rows above a table describe it.
const ABOUT: Words =
    Words("title date report unit units count account period balance currency threshold majority");

/// How programs and statistical offices write that there is no value.
pub(crate) const ABSENT: Words = Words("nan -nan na n/a #n/a null none - – — : .. ...");

/// The runs of letters, also parted where a capital follows a small letter: "voteWeight".
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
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
    pub(crate) fn has(self, word: &str) -> bool {
        self.0
            .as_bytes()
            .split(|&byte| byte == b' ')
            .any(|known| known.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// Whether any word of `text` is one of these.
    pub(crate) fn occur_in(self, text: &str) -> bool {
        words(text).any(|word| self.has(word))
    }

    /// Whether `text` has one of these words, no digits, and no word that is not known.
    pub(super) fn make_up(self, text: &str) -> bool {
        let known = |word| [self, FILLER, NAME].iter().chain(&NUMERIC).any(|words| words.has(word));
        !text.contains(|c: char| c.is_ascii_digit())
            && self.occur_in(text)
            && words(text).all(known)
    }
}

/// Whether a cell is surely a column's title, being known words alone: "Number of Votes".
pub(super) fn is_sure_title(text: &str) -> bool {
    NUMERIC.iter().chain([&NAME]).any(|words| words.make_up(text))
}

/// Whether a cell has a word for a column of numbers: "Votes lost" or "2020 votes", but not "5 votes".
pub(super) fn mentions_numbers(text: &str) -> bool {
    let is_quantity = text.starts_with(|c: char| c.is_ascii_digit()) && !starts_with_year(text);
    !is_quantity && NUMERIC.iter().any(|words| words.occur_in(text))
}

pub(crate) fn starts_with_year(text: &str) -> bool {
    let digits = text.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    digits.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}

/// Whether a row that starts with `label` says something about the table.
pub(super) fn is_about(label: &str) -> bool {
    label.ends_with(':')
        || [REMARK, ABOUT, TOTAL, STATISTIC].iter().any(|words| words.occur_in(label))
}

/// Whether `text` is how spreadsheets write that a formula failed: "#DIV/0!", "#NAME?".
pub(crate) fn is_formula_error(text: &str) -> bool {
    let Some(code) = text.strip_prefix('#') else { return false };
    let is_capitals = !code.contains(|c: char| c.is_lowercase() || c == ' ');
    is_capitals && code.ends_with(['!', '?']) || matches!(code, "N/A" | "#######")
}
