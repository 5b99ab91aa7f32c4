//! Shows how a payment is divided.

mod answer;

pub(in crate::cli) use self::answer::{Headers, Kept, SplitAnswer};
use super::statement::payment;
use crate::cli::arithmetic::sum_of;
use crate::cli::document::{Answer, Block, Cell, Document, Reply, Table};
use crate::cli::message::{Code, Message, Suggestion};
use crate::cli::options::Opt;
use crate::cli::text::{is_zero, name_or_position};
use crate::proto::Payout;
use crate::proto::payout::Bound;
use crate::proto::split_payment_request::Basis;

pub(super) const REPLY: &str = "reckon.v1.SplitPaymentResponse";

impl Answer for SplitAnswer {
    fn document(&self) -> Document<'_> {
        let mut blocks = vec![Block::Table(self.table()), Block::Advice(self.leftover())];
        blocks.extend(self.assumption().map(Block::Advice));
        let replies = vec![Reply::new(REPLY, None, &self.reply)];
        let report = self.statement.as_ref().map(|statement| payment::report(self, statement));
        Document { report, subject: "payouts", ..Document::new(blocks, self.table(), replies) }
    }
}

impl SplitAnswer {
    fn table(&self) -> Table<'_> {
        let request = &self.request;
        let payouts = &self.reply.payouts;
        let mut table = Table::new(payouts.len());
        table.key_order = &["name", "contribution", "amount", "share"];
        table
            .add(|i| Cell::Text(name_or_position(&payouts[i].name, i)))
            .key("name")
            .header("Name")
            .footer("Total");
        table
            .add(|i| Cell::Exact(request.contributions[i].as_str().into()))
            .key("contribution")
            .header("Put in")
            .footer_with(|| sum_of(&request.contributions));
        if !request.portions.is_empty() {
            table.add(|i| Cell::exact(&request.portions[i])).header("Portion");
        }
        table.add(|i| Cell::Share(payouts[i].share)).key("share").header("Share");
        table
            .add(|i| Cell::Exact(payouts[i].amount.as_str().into()))
            .key("amount")
            .header("Payout")
            .footer_with(|| self.paid_out());
        if !request.caps.is_empty() || !request.minimum.is_empty() {
            let bound = |i: usize| Cell::Text(bound_name(payouts[i].bound()).into());
            table.add(bound).key("bound").header("Note");
        }
        for kept in &self.kept {
            table.add_kept(&kept.header, |i| &kept.cells[i]);
        }
        table
    }

    fn leftover(&self) -> Message {
        let leftover = &self.reply.leftover;
        let could_get_more =
            |payout: &Payout| payout.bound() == Bound::Unspecified && payout.share > 0.0;
        let note = |text: &str| Message::note(Code::LeftOver, text);
        if is_zero(leftover) {
            note("Nothing is left over")
        } else if self.reply.payouts.iter().any(could_get_more) {
            let hand_out = Suggestion::set(Opt::Rounding, "largest-remainder").to("hand it out");
            note(&format!("{leftover} is left over")).suggest(hand_out)
        } else {
            note(&format!(
                "{leftover} is left over, since everyone with a claim is capped or below the minimum"
            ))
        }
    }

    /// What paying by surplus takes for granted.
    fn assumption(&self) -> Option<Message> {
        if self.request.basis() == Basis::Contribution {
            return None;
        }
        let listed = self.request.contributions.len();
        let portion = &self.request.payer_portion;
        if !portion.is_empty() {
            let text = format!(
                "The pool is taken to be shared by the {listed} listed, and a payer whose portion is {portion}"
            );
            return Some(Message::note(Code::DefaultUsed, text));
        }
        let text = format!(
            "The pool is taken to be shared by {} people: the {listed} listed, and a payer who is not",
            listed + 1
        );
        let pro_rata = Suggestion::set(Opt::Basis, "contribution").to("pay in plain proportion");
        Some(Message::note(Code::DefaultUsed, text).suggest(pro_rata))
    }
}

fn bound_name(bound: Bound) -> &'static str {
    match bound {
        Bound::Unspecified => "",
        Bound::Capped => "capped",
        Bound::BelowMinimum => "below minimum",
    }
}
