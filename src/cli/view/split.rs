//! Shows how a payment is divided.

mod answer;

pub(super) use self::answer::sum_of;
pub(in crate::cli) use self::answer::{Kept, SplitAnswer, Titles};
use super::statement::payment;
use crate::cli::document::{Answer, Block, Cell, Document, Reply, Table};
use crate::cli::text::{is_zero, name_or_position};
use crate::proto::Payout;
use crate::proto::payout::Bound;
use crate::proto::split_payment_request::Basis;

pub(super) const REPLY: &str = "reckon.v1.SplitPaymentResponse";

const OTHER_WAYS: &str = "If everyone is listed, --settle says who pays whom; \
    --basis contribution pays in plain proportion.";

impl Answer for SplitAnswer {
    fn document(&self) -> Document<'_> {
        let mut sentences = vec![self.leftover()];
        sentences.extend(self.assumptions());
        let blocks = vec![Block::Table(self.table_with_totals()), Block::Sentences(sentences)];
        let replies = vec![Reply::new(REPLY, None, &self.reply)];
        let report = self.statement.as_ref().map(|statement| payment::report(self, statement));
        Document { report, ..Document::new(blocks, self.table(), replies) }
    }
}

impl SplitAnswer {
    fn table(&self) -> Table<'_> {
        let request = &self.request;
        let payouts = &self.reply.payouts;
        let mut table = Table::new(payouts.len());
        table.key_order = &["name", "contribution", "amount", "share"];
        table.add(|i| Cell::Text(name_or_position(&payouts[i].name, i))).key("name").title("Name");
        table.add(|i| Cell::exact(&request.contributions[i])).key("contribution").title("Put in");
        if !request.portions.is_empty() {
            table.add(|i| Cell::exact(&request.portions[i])).title("Portion");
        }
        table.add(|i| Cell::Share(payouts[i].share)).key("share").title("Share");
        table.add(|i| Cell::exact(&payouts[i].amount)).key("amount").title("Payout");
        if !request.caps.is_empty() || !request.minimum.is_empty() {
            let bound = |i: usize| Cell::Text(bound_name(payouts[i].bound()).into());
            table.add(bound).key("bound").title("Note");
        }
        for kept in &self.kept {
            table.add_kept(&kept.title, |i| &kept.cells[i]);
        }
        table
    }

    fn table_with_totals(&self) -> Table<'_> {
        let mut table = self.table();
        let totals = [
            ("name", "Total".to_owned()),
            ("contribution", sum_of(&self.request.contributions)),
            ("amount", self.paid_out()),
        ];
        for (key, total) in totals {
            let keyed = table.columns.iter_mut().find(|column| column.key.as_deref() == Some(key));
            keyed.expect("every split has these columns").footer(total);
        }
        table
    }

    fn leftover(&self) -> String {
        let leftover = &self.reply.leftover;
        let could_get_more =
            |payout: &Payout| payout.bound() == Bound::Unspecified && payout.share > 0.0;
        if is_zero(leftover) {
            "Nothing is left over.".to_owned()
        } else if self.reply.payouts.iter().any(could_get_more) {
            format!("{leftover} is left over; --rounding largest-remainder hands it out.")
        } else {
            format!(
                "{leftover} is left over, since everyone with a claim is capped or below the minimum."
            )
        }
    }

    /// What the default basis takes for granted.
    fn assumptions(&self) -> Vec<String> {
        if self.request.basis() == Basis::Contribution {
            return Vec::new();
        }
        let listed = self.request.contributions.len();
        let portion = &self.request.payer_portion;
        if !portion.is_empty() {
            return vec![format!(
                "This takes the pool to be shared by the {listed} listed, and a payer whose \
                 portion is {portion}."
            )];
        }
        let sharers = format!(
            "This takes {} people to have shared the pool: the {listed} listed, and a payer who \
             is not.",
            listed + 1
        );
        vec![sharers, OTHER_WAYS.to_owned()]
    }
}

fn bound_name(bound: Bound) -> &'static str {
    match bound {
        Bound::Unspecified => "",
        Bound::Capped => "capped",
        Bound::BelowMinimum => "below minimum",
    }
}
