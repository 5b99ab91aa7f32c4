//! Shows the answer to `reckon power`.

mod allotment;
mod charts;
mod groups;
mod report;
mod summary;
mod voters;

use std::borrow::Cow;

use self::allotment::{Allotment, Kind};
pub(in crate::cli) use self::charts::charts;
pub(in crate::cli) use self::report::sections;
use crate::cli::document::{Block, Document, Reply, Table};
use crate::cli::text::name_or_position;
use crate::proto::{ComputePowerRequest, ComputePowerResponse, FairnessGoal, Plan, VoterPower};

pub(in crate::cli) struct Answer {
    pub request: ComputePowerRequest,
    pub reply: ComputePowerResponse,
}

impl Answer {
    /// With a row of nothing for each voter that `later` has added.
    pub fn padded_to(mut self, later: &Self) -> Self {
        self.request.weights.resize(later.request.weights.len(), "0".to_owned());
        self.reply.voters.resize(
            later.reply.voters.len(),
            VoterPower { swings: "0".to_owned(), ..Default::default() },
        );
        self
    }
}

/// All that was asked about one quota.
pub(in crate::cli) struct Case {
    pub present: Answer,
    /// Somebody else's plan.
    pub compared: Option<Answer>,
    /// The present plan before a change.
    pub before: Option<Answer>,
    /// The full figures of the fairest plan found, which only a report needs.
    pub proposed: Option<Answer>,
}

pub(in crate::cli) struct PowerView<'a> {
    request: &'a ComputePowerRequest,
    reply: &'a ComputePowerResponse,
    /// Whether the table lists every voter, however many there are.
    all: bool,
    /// The present one is first.
    allotments: Vec<Allotment<'a>>,
}

pub(in crate::cli) fn document<'a>(views: &'a [PowerView]) -> Document<'a> {
    let mut blocks = if views.len() > 1 {
        voters::blocks(&views[0], voters::overview(views))
    } else {
        Vec::new()
    };
    for view in views {
        let mut sentences = summary::findings(view);
        if views.len() > 1 {
            sentences.insert(0, format!("At {}:", view.request.quota));
        }
        // The overview has no room for further indices.
        if views.len() == 1 || !view.request.indices.is_empty() || !view.reply.blocs.is_empty() {
            blocks.extend(voters::blocks(view, voters::table(view)));
        }
        sentences.extend(
            summary::legend(view)
                .into_iter()
                .filter(|_| std::ptr::eq(view, &views[views.len() - 1])),
        );
        blocks.push(Block::Sentences(sentences));
        blocks.extend(groups::blocks(view));
    }
    let data = |view| groups::coalitions(view).unwrap_or_else(|| voters::table(view));
    let data = match views {
        [view] => data(view),
        _ => Table::stack(
            "quota",
            views.iter().map(|view| (&view.request.quota[..], data(view))).collect(),
        ),
    };
    let is_labelled = views.len() > 1 || views[0].allotment(Kind::Compared).is_some();
    let replies = views.iter().flat_map(|view| {
        let quota = &view.request.quota;
        let compared = view.allotment(Kind::Compared).and_then(|compared| compared.reply);
        let compared = compared.map(|reply| Reply::new(Some(format!("{quota} compared")), reply));
        std::iter::once(Reply::new(is_labelled.then(|| quota.clone()), view.reply)).chain(compared)
    });
    Document {
        blocks,
        data: Some(data),
        message: "reckon.v1.ComputePowerResponse",
        replies: replies.collect(),
    }
}

impl<'a> PowerView<'a> {
    pub fn new(case: &'a Case, all: bool) -> Self {
        let Answer { request, reply } = &case.present;
        let mut allotments = vec![Allotment::of(Kind::Present, &case.present)];
        allotments.extend(case.before.iter().map(|answer| Allotment::of(Kind::Before, answer)));
        allotments.extend(case.compared.iter().map(|answer| Allotment::of(Kind::Compared, answer)));
        allotments.extend(match &case.proposed {
            Some(answer) => Some(Allotment::of(Kind::Proposed, answer)),
            None => reply.plans.first().map(|plan| Allotment::proposed(plan, &case.present)),
        });
        Self { request, reply, all, allotments }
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

    fn present(&self) -> &Allotment<'a> {
        &self.allotments[0]
    }

    fn allotment(&self, kind: Kind) -> Option<&Allotment<'a>> {
        self.allotments.iter().find(|allotment| allotment.kind == kind)
    }

    fn has_populations(&self) -> bool {
        self.goal().is_some_and(|goal| !goal.populations.is_empty())
    }

    /// Whether some voter, such as a chair, is left out of the audit.
    fn has_outsider(&self) -> bool {
        self.goal().is_some() && self.reply.voters.iter().any(|voter| voter.target.is_none())
    }

    /// What power is compared with.
    fn yardstick(&self) -> &'static str {
        match self.goal() {
            Some(goal) if goal.square_root => "square-root share",
            _ if self.has_populations() => "population share",
            _ => "vote share",
        }
    }

    /// The voters with the most votes first.
    fn largest_first(&self) -> Vec<usize> {
        let mut voters = Vec::from_iter(0..self.reply.voters.len());
        // The bits of floats that are not negative are in their order.
        voters.sort_by_cached_key(|&voter| !self.present().vote_share(voter).abs().to_bits());
        voters
    }
}
