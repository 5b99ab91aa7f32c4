//! Shows the answer to `reckon power`.

mod charts;
mod summary;
mod voters;

use std::borrow::Cow;

pub(in crate::cli) use self::charts::charts;
use crate::cli::document::{Block, Document};
use crate::cli::text::name_or_position;
use crate::proto::{ComputePowerRequest, ComputePowerResponse, FairnessGoal, Plan};

pub(in crate::cli) struct PowerView<'a> {
    request: &'a ComputePowerRequest,
    reply: &'a ComputePowerResponse,
    /// Whether the table lists every voter, however many there are.
    all: bool,
    /// Each voter's share of the votes. Like all floats here, it is only for showing.
    vote_shares: Vec<f64>,
}

impl<'a> PowerView<'a> {
    pub fn new(
        request: &'a ComputePowerRequest,
        reply: &'a ComputePowerResponse,
        all: bool,
    ) -> Self {
        let weights: Vec<f64> =
            request.weights.iter().map(|weight| weight.parse().unwrap_or(0.0)).collect();
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Self {
            request,
            reply,
            all,
            vote_shares: weights.iter().map(|weight| weight / total).collect(),
        }
    }

    pub fn document(&self) -> Document<'_> {
        let mut blocks = voters::blocks(self);
        blocks.push(Block::Sentences(summary::sentences(self)));
        Document::new("reckon.v1.ComputePowerResponse", self.reply, blocks)
    }

    fn name(&self, voter: usize) -> Cow<'a, str> {
        name_or_position(&self.reply.voters[voter].name, voter)
    }

    fn goal(&self) -> Option<&'a FairnessGoal> {
        self.request.fairness.as_ref()
    }

    /// The fairest plan found.
    fn plan(&self) -> Option<&'a Plan> {
        self.reply.plans.first()
    }

    /// What power is compared with.
    fn yardstick(&self) -> &'static str {
        match self.goal().map(|goal| (goal.square_root, goal.populations.is_empty())) {
            Some((true, _)) => "square-root share",
            Some((false, false)) => "population share",
            _ => "vote share",
        }
    }

    /// The voters with the most votes first.
    fn largest_first(&self) -> Vec<usize> {
        let mut voters = Vec::from_iter(0..self.reply.voters.len());
        voters.sort_by(|&a, &b| self.vote_shares[b].total_cmp(&self.vote_shares[a]));
        voters
    }

    /// The sum of `shares` over the voters with a target.
    fn among_districts(&self, shares: &[f64]) -> f64 {
        let pairs = shares.iter().zip(&self.reply.voters);
        pairs.filter(|(_, voter)| voter.target.is_some()).map(|(share, _)| share).sum()
    }
}
