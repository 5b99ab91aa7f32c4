//! Shows the answer to `reckon split`.

use std::io::{self, Write};

use anstyle::Style;

use super::View;
use super::grid::Grid;
use super::records::Records;
use crate::cli::text::{name_or_position, percent};
use crate::proto::{SplitPaymentRequest, SplitPaymentResponse};

pub(in crate::cli) struct SplitView<'a> {
    pub request: &'a SplitPaymentRequest,
    pub reply: &'a SplitPaymentResponse,
}

impl SplitView<'_> {
    pub fn has_leftover(&self) -> bool {
        self.reply.leftover.contains(|digit| matches!(digit, '1'..='9'))
    }
}

impl View for SplitView<'_> {
    const MESSAGE: &'static str = "reckon.v1.SplitPaymentResponse";

    fn reply(&self) -> &impl prost::Message {
        self.reply
    }

    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        let payouts = &self.reply.payouts;
        let mut grid = Grid::new();
        grid.words("Name", |i: usize| name_or_position(&payouts[i].name, i).into());
        grid.figures("Put in", |i| self.request.contributions[i].clone());
        if !self.request.portions.is_empty() {
            grid.figures("Portion", |i| self.request.portions[i].clone());
        }
        grid.figures("Share", |i| percent(payouts[i].share, 2));
        grid.figures("Payout", |i| payouts[i].amount.clone());
        grid.write(&Vec::from_iter(0..payouts.len()), |_| Style::new(), out)?;
        if self.has_leftover() {
            writeln!(
                out,
                "\n{} is left over; --rounding largest-remainder hands it out.",
                self.reply.leftover
            )
        } else {
            writeln!(out, "\nNothing is left over.")
        }
    }

    fn records(&self) -> Records<'_> {
        let payouts = &self.reply.payouts;
        let mut records = Records::new(payouts.len());
        records.text("name", |i| name_or_position(&payouts[i].name, i));
        records.plain("contribution", |i| &self.request.contributions[i]);
        records.plain("amount", |i| &payouts[i].amount);
        records.real("share", |i| Some(payouts[i].share));
        records
    }
}
