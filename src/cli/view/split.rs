//! Shows the answer to `reckon split`.

use crate::cli::document::{Block, Cell, Document, Table};
use crate::cli::text::name_or_position;
use crate::decimal::Decimal;
use crate::proto::split_payment_request::Basis;
use crate::proto::{SplitPaymentRequest, SplitPaymentResponse};

/// Says what is left over, if anything is.
pub(in crate::cli) fn leftover(reply: &SplitPaymentResponse) -> Option<String> {
    let is_some = reply.leftover.contains(|digit| matches!(digit, '1'..='9'));
    is_some.then(|| format!("{} is left over", reply.leftover))
}

/// `has_claim` says who would be paid with no minimum, where there is one.
pub(in crate::cli) fn document<'a>(
    request: &'a SplitPaymentRequest,
    reply: &'a SplitPaymentResponse,
    has_claim: Option<&'a [bool]>,
) -> Document<'a> {
    let payouts = &reply.payouts;
    let mut table = Table::new(payouts.len(), "name contribution amount share");
    table.add("name", "Name", |i| Cell::Text(name_or_position(&payouts[i].name, i)));
    table.add("contribution", "Put in", |i| Cell::exact(&request.contributions[i]));
    if !request.portions.is_empty() {
        table.add("", "Portion", |i| Cell::exact(&request.portions[i]));
    }
    table.add("share", "Share", |i| Cell::Share(Some(payouts[i].share)));
    table.add("amount", "Payout", |i| Cell::exact(&payouts[i].amount));
    let value = |text: &str| {
        Decimal::parse(text, "").ok().map(|decimal| (decimal.digits, decimal.exponent))
    };
    let bound = move |i: usize| match request.caps.get(i) {
        _ if payouts[i].share == 0.0 && has_claim.is_some_and(|all| all[i]) => "below minimum",
        Some(cap) if value(cap) == value(&payouts[i].amount) => "capped",
        _ => "",
    };
    if !request.caps.is_empty() || has_claim.is_some() {
        table.add("bound", "Note", move |i| Cell::Text(bound(i).into()));
    }
    let rest = match leftover(reply) {
        None => "Nothing is left over.".to_owned(),
        Some(left)
            if (0..payouts.len()).all(|i| !bound(i).is_empty() || payouts[i].share == 0.0) =>
        {
            left + ", since everyone with a claim is capped or below the minimum."
        }
        Some(left) => left + "; --rounding largest-remainder hands it out.",
    };
    let sentences = Block::Sentences([rest].into_iter().chain(assumed(request)).collect());
    Document::new("reckon.v1.SplitPaymentResponse", reply, vec![Block::Table(table), sentences])
}

/// What the default basis takes for granted.
fn assumed(request: &SplitPaymentRequest) -> Vec<String> {
    let listed = request.contributions.len();
    let lead = match (request.basis(), &request.payer_portion[..]) {
        (Basis::Contribution, _) => return Vec::new(),
        (_, "") => format!(
            "This takes {} people to have shared the pool: the {listed} listed, and a payer who is not.",
            listed + 1
        ),
        (_, portion) => {
            return vec![format!(
                "This takes the pool to be shared by the {listed} listed, and a payer whose portion is {portion}."
            )];
        }
    };
    vec![
        lead,
        "If everyone is listed, --settle says who pays whom; --basis contribution pays in plain proportion.".to_owned(),
    ]
}
