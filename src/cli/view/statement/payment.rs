//! The statement of a payment: the rule, the rate, the totals and each person's line.

use std::sync::Arc;

use super::{Contents, Statement, people, smallest_unit};
use crate::cli::arithmetic::{Total, places_of, sum_of};
use crate::cli::document::report::{Part, Report, Section};
use crate::cli::document::{Cell, Table};
use crate::cli::text::{capitalised, is_zero, name_or_position, separated};
use crate::cli::view::claims::Claims;
use crate::cli::view::split::SplitAnswer;
use crate::proto::payout::Bound;
use crate::proto::split_payment_request::{Basis, Rounding};

/// A surplus is a fraction, and is printed with at least this many decimal places.
const SURPLUS_PLACES: u32 = 2;

const SURPLUS: &str = "A surplus is what someone put in, less what they used. Everything put in was \
    pooled, and used in proportion to the portions, which are equal unless they are shown. \
    Whoever has no surplus gets nothing.";
const CAPS: &str = "Whoever would reach their cap gets the cap. What that holds back goes to the \
    others in proportion, and is left over once all are capped.";
const MINIMUM: &str = "Whoever would get less than the minimum, before rounding, gets nothing. That \
    is decided once, and the payment is then divided again among the rest.";
const EXACT: &str = "All arithmetic is exact. The payouts come from the exact rate, and not from \
    the rate as it is printed. Nothing here says what any law or agreement requires.";

pub(in crate::cli::view) fn report<'a>(
    answer: &'a SplitAnswer,
    statement: &'a Statement,
) -> Report<'a> {
    let division = Division::new(answer);
    statement.report(Contents {
        default_title: "Statement of payouts",
        summary: division.summary(),
        figures: vec![
            Section::new("Totals", vec![Part::NarrowTable(division.totals())]),
            Section::new("Each payout", division.lines()),
        ],
        method: division.method(),
    })
}

/// The people of an answer, by what decided their payouts.
struct Division<'a> {
    answer: &'a SplitAnswer,
    claims: Arc<Claims>,
    /// The sum of the contributions.
    pool: String,
    in_proportion: Vec<usize>,
    capped: Vec<usize>,
    dropped: Vec<usize>,
    without_claim: Vec<usize>,
}

impl<'a> Division<'a> {
    fn new(answer: &'a SplitAnswer) -> Self {
        let mut division = Self {
            answer,
            claims: Arc::new(Claims::new(&answer.request)),
            pool: sum_in_cents(&answer.request.contributions),
            in_proportion: Vec::new(),
            capped: Vec::new(),
            dropped: Vec::new(),
            without_claim: Vec::new(),
        };
        for (person, payout) in answer.reply.payouts.iter().enumerate() {
            let group = match payout.bound() {
                Bound::Capped => &mut division.capped,
                Bound::BelowMinimum => &mut division.dropped,
                _ if division.claims.is_nothing(person) => &mut division.without_claim,
                Bound::Unspecified => &mut division.in_proportion,
            };
            group.push(person);
        }
        division
    }

    fn is_by_surplus(&self) -> bool {
        self.answer.request.basis() != Basis::Contribution
    }

    fn claim_noun(&self) -> &'static str {
        if self.is_by_surplus() { "surplus" } else { "claim" }
    }

    fn claims_header(&self) -> String {
        let default = if self.is_by_surplus() { "Put in" } else { "Claim" };
        capitalised(self.answer.headers.contributions.as_deref().unwrap_or(default))
    }

    fn paid_to(&self, group: &[usize]) -> String {
        sum_of(group.iter().map(|&person| &self.answer.reply.payouts[person].amount))
    }

    fn put_in_by(&self, group: &[usize]) -> String {
        let claims = group.iter().map(|&person| &self.answer.request.contributions[person]);
        sum_of(claims.chain([&zero_like(&self.pool)]))
    }

    /// With the decimal places of the payouts.
    fn payment(&self) -> String {
        sum_of([&self.answer.paid_out(), &self.answer.reply.leftover])
    }

    fn surplus_places(&self) -> u32 {
        SURPLUS_PLACES.max(places_of(&self.pool) as u32)
    }

    fn summary(&self) -> Vec<Part<'a>> {
        let mut parts = vec![Part::Lead(self.rule()), Part::Lead(self.rate())];
        parts.extend(self.bounds().into_iter().map(Part::Lead));
        parts.push(Part::Lead(self.outcome()));
        parts
    }

    fn rule(&self) -> String {
        let request = &self.answer.request;
        let opening = format!(
            "A payment of {} is divided among {}",
            separated(&self.payment()),
            people(request.contributions.len())
        );
        let pool = separated(&self.pool);
        if !self.is_by_surplus() {
            return format!("{opening}, in proportion to their claims, which come to {pool}.");
        }
        let portion = if request.payer_portion.is_empty() { "1" } else { &request.payer_portion };
        let shared = if request.portions.is_empty() && request.payer_portion.is_empty() {
            "in equal parts with a payer who is not listed".to_owned()
        } else {
            format!("with a payer who is not listed, and whose portion is {portion}")
        };
        format!(
            "{opening}, in proportion to each one's surplus: what they put in beyond what they \
             used. They put in {pool}, and are taken to have shared it {shared}."
        )
    }

    fn rate(&self) -> String {
        let noun = self.claim_noun();
        let mut shared = sum_of([&self.paid_to(&self.in_proportion), &self.answer.reply.leftover]);
        let Some(rate) = self.claims.rate(&shared, &self.answer.reply.payouts) else {
            return format!(
                "No common rate applies, since everyone with a {noun} is capped or below the minimum."
            );
        };
        shared = separated(&shared);
        if !self.capped.is_empty() {
            shared = format!("the {shared} that the caps leave");
        }
        let claimed = if self.is_by_surplus() {
            let sum = self.claims.rounded_sum(&self.in_proportion, self.surplus_places());
            format!("surpluses of {}", separated(&sum))
        } else {
            format!("claims of {}", separated(&self.put_in_by(&self.in_proportion)))
        };
        format!(
            "The rate is {}{} for each unit of {noun}: {shared}, divided by {claimed}. It applies to {}.",
            if rate.is_exact { "" } else { "about " },
            separated(&rate.decimal),
            people(self.in_proportion.len())
        )
    }

    fn bounds(&self) -> Vec<String> {
        let request = &self.answer.request;
        let who = |group: &[usize]| match group.len() {
            0 => "Nobody is".to_owned(),
            1 => "1 person is".to_owned(),
            count => format!("{} are", people(count)),
        };
        let mut sentences = Vec::new();
        if !request.caps.is_empty() {
            sentences.push(format!("{} capped{}.", who(&self.capped), self.cap_rule()));
        }
        if !request.minimum.is_empty() {
            let minimum = separated(&request.minimum);
            sentences.push(format!(
                "{} dropped for falling below the minimum of {minimum}.",
                who(&self.dropped)
            ));
        }
        if !self.without_claim.is_empty() {
            let noun = self.claim_noun();
            sentences.push(format!("{} paid nothing, having no {noun}.", who(&self.without_claim)));
        }
        sentences
    }

    fn cap_rule(&self) -> String {
        match (&self.answer.common_cap, &self.answer.headers.caps) {
            (Some(cap), Some(header)) => {
                format!(" at the lower of {} and their “{header}”", separated(cap))
            }
            (Some(cap), None) => format!(" at {}", separated(cap)),
            (None, Some(header)) => format!(" at their “{header}”"),
            (None, None) => String::new(),
        }
    }

    fn outcome(&self) -> String {
        let paid = separated(&self.answer.paid_out());
        let leftover = &self.answer.reply.leftover;
        if is_zero(leftover) {
            return format!("The whole {paid} is paid out, and nothing is left over.");
        }
        let cause = if self.in_proportion.is_empty() { "" } else { " from rounding down" };
        format!("In all, {paid} is paid out, and {} is left over{cause}.", separated(leftover))
    }

    fn totals(&self) -> Table<'a> {
        let no_claim = format!("No {}", self.claim_noun());
        let groups = [
            ("Paid at the rate", &self.in_proportion),
            ("Capped", &self.capped),
            ("Dropped", &self.dropped),
            (no_claim.as_str(), &self.without_claim),
        ];
        let mut labels = Vec::new();
        let mut counts = Vec::new();
        let mut claimed = Vec::new();
        let mut paid = Vec::new();
        for (label, group) in groups.into_iter().filter(|(_, group)| !group.is_empty()) {
            labels.push(label.to_owned());
            counts.push(group.len());
            claimed.push(self.put_in_by(group));
            paid.push(self.paid_to(group));
        }

        let reply = &self.answer.reply;
        let mut table = Table::new(labels.len());
        let label = table.add(move |row| Cell::Text(labels[row].clone().into())).header("Group");
        label.footer("Total").footer("Left over").footer("Payment");
        let count = table.add(move |row| Cell::exact(counts[row])).header("People");
        count.footer(reply.payouts.len().to_string());
        let claim = table.add(move |row| Cell::exact(&claimed[row])).header(self.claims_header());
        claim.footer(&self.pool);
        let payout = table.add(move |row| Cell::exact(&paid[row])).header("Payout");
        payout.footer(self.answer.paid_out()).footer(&reply.leftover).footer(self.payment());
        table
    }

    fn lines(&self) -> Vec<Part<'a>> {
        let SplitAnswer { request, reply, headers, kept, .. } = self.answer;
        let payouts = &reply.payouts;
        let mut table = Table::new(payouts.len());
        let mut remarks = Vec::new();

        let name = table.add(|i| Cell::Text(name_or_position(&payouts[i].name, i)));
        name.header(capitalised(headers.names.as_deref().unwrap_or("Name"))).footer("Total");
        // One kept column tells namesakes apart. More would push the payout off a narrow page.
        if let Some(kept) = kept.first() {
            table.add_kept(&capitalised(&kept.header), |i| &kept.cells[i]);
        }
        add_amounts(&mut table, &self.claims_header(), &request.contributions, self.pool.clone());
        if !request.portions.is_empty() {
            add_amounts(&mut table, "Portion", &request.portions, sum_of(&request.portions));
        }
        if self.is_by_surplus() {
            let claims = self.claims.clone();
            let places = self.surplus_places();
            let total = claims.rounded_sum(&Vec::from_iter(0..payouts.len()), places);
            let surplus = table.add(move |i| Cell::exact(claims.rounded_sum(&[i], places)));
            surplus.header("Surplus").footer(total);
            remarks.push(Part::Remark("Surpluses are rounded only for printing.".to_owned()));
        }
        let payout = table.add(|i| Cell::exact(&payouts[i].amount));
        payout.header("Payout").footer(self.answer.paid_out());
        // A cap that is the same for all is in the summary.
        if request.caps.windows(2).any(|pair| pair[0] != pair[1]) {
            let cap = |i: usize| match &request.caps[i] {
                cap if cap.is_empty() => Cell::Absent,
                cap => Cell::exact(sum_of([cap, &zero_like(&reply.leftover)])),
            };
            table.add(cap).header("Cap");
        }
        if !self.capped.is_empty() || !self.dropped.is_empty() {
            table.add(|i| Cell::Text(note(payouts[i].bound()).into())).header("Note");
        }
        for kept in kept.iter().skip(1) {
            table.add_kept(&capitalised(&kept.header), |i| &kept.cells[i]);
        }

        let mut parts = vec![Part::Table(table)];
        parts.extend(remarks);
        parts
    }

    fn method(&self) -> Vec<String> {
        let request = &self.answer.request;
        let noun = self.claim_noun();
        let unit = smallest_unit(&self.answer.reply.leftover);
        let mut rule = format!(
            "Each payout is the {noun} times the rate, rounded toward zero to a multiple of {unit}. "
        );
        if request.rounding() == Rounding::LargestRemainder {
            rule += &format!(
                "What that leaves is handed out, {unit} each, to those with the largest remainders. \
                 Ties go to the larger {noun}, then by name, then to the earlier row."
            );
        } else {
            rule += "What that leaves is not paid out.";
        }

        let mut paragraphs = Vec::new();
        if self.is_by_surplus() {
            paragraphs.push(SURPLUS.to_owned());
        }
        paragraphs.push(rule);
        if !request.caps.is_empty() {
            paragraphs.push(CAPS.to_owned());
        }
        if !request.minimum.is_empty() {
            paragraphs.push(MINIMUM.to_owned());
        }
        paragraphs.push(EXACT.to_owned());
        paragraphs
    }
}

fn note(bound: Bound) -> &'static str {
    match bound {
        Bound::Unspecified => "",
        Bound::Capped => "capped",
        Bound::BelowMinimum => "dropped",
    }
}

/// No currency has tenths alone, so a sum of 12.5 is written as 12.50.
fn sum_in_cents(amounts: &[String]) -> String {
    let sum = sum_of(amounts);
    if sum.contains('.') { sum_of([&sum, &"0.00".to_owned()]) } else { sum }
}

/// Zero, with the decimal places of `amount`.
fn zero_like(amount: &String) -> String {
    Total::of([(amount, 0)])
}

/// A column whose amounts all have the decimal places of their total, so that they line up.
fn add_amounts<'a>(table: &mut Table<'a>, header: &str, amounts: &'a [String], total: String) {
    let zero = zero_like(&total);
    table.add(move |i| Cell::exact(sum_of([&amounts[i], &zero]))).header(header).footer(total);
}
