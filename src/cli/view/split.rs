//! Shows the answer to `reckon split`.

use crate::cli::document::{Block, Cell, Document, Table};
use crate::cli::text::name_or_position;
use crate::proto::{SplitPaymentRequest, SplitPaymentResponse};

/// Says what is left over, if anything is.
pub(in crate::cli) fn leftover(reply: &SplitPaymentResponse) -> Option<String> {
    let is_some = reply.leftover.contains(|digit| matches!(digit, '1'..='9'));
    is_some.then(|| format!("{} is left over", reply.leftover))
}

pub(in crate::cli) fn document<'a>(
    request: &'a SplitPaymentRequest,
    reply: &'a SplitPaymentResponse,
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
    let rest = leftover(reply).map(|left| left + "; --rounding largest-remainder hands it out.");
    let rest = Block::Sentences(vec![rest.unwrap_or_else(|| "Nothing is left over.".to_owned())]);
    Document::new("reckon.v1.SplitPaymentResponse", reply, vec![Block::Table(table), rest])
}
