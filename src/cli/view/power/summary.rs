//! What the figures come to, in plain sentences.

use super::{Allotment, Kind, PowerView};
use crate::cli::text::{counted, percent, short_count, signed_percent, significant_percent};
use crate::proto::Deviation;
use crate::proto::fairness_goal::{Measure, Search};
use crate::proto::voter_power::Role;

pub(super) fn sentences(view: &PowerView) -> Vec<String> {
    [findings(view), legend(view)].concat()
}

pub(super) fn findings(view: &PowerView) -> Vec<String> {
    passing(view)
        .into_iter()
        .chain(fewest(view))
        .chain(dummies(view))
        .chain(change(view))
        .chain(verdict(view))
        .collect()
}

/// How fair each plan is.
pub(super) fn verdict(view: &PowerView) -> Vec<String> {
    let mut lines = Vec::new();
    for allotment in &view.allotments {
        if allotment.kind == Kind::Proposed {
            lines.push(proposal(view, allotment));
        }
        lines.extend(audit(view, allotment));
    }
    lines.extend(proof(view));
    lines
}

/// How to read the table, where that is not plain.
pub(super) fn legend(view: &PowerView) -> Vec<String> {
    let shared = "A row's votes, shares and power are those of one of its members.";
    let outside =
        "Shares and deviations are among the districts, which are the voters with a population.";
    let is_shared = view.request.headcounts.iter().any(|&count| count > 1);
    is_shared
        .then_some(shared)
        .into_iter()
        .chain(view.has_outsider().then_some(outside))
        .map(String::from)
        .collect()
}

fn passing(view: &PowerView) -> Vec<String> {
    let (request, reply) = (view.request, view.reply);
    let lead = match request.also_required.len() + request.alternatives.len() {
        0 if !request.rivals.is_empty() => {
            format!("A motion needs {} votes with no two rivals among them;", reply.quota)
        }
        0 => format!("A motion needs {} votes;", reply.quota),
        _ => format!("The first rule needs {} votes. Under all the rules,", reply.quota),
    };
    if reply.estimated {
        let share = significant_percent(reply.power_to_act, f64::round);
        let caveat = "These figures are estimates, and not exact counts.";
        vec![format!("{lead} about {share} of the ways to vote pass it."), caveat.to_owned()]
    } else {
        let (count, share) =
            (short_count(&reply.winning_coalitions), percent(reply.power_to_act, 2));
        vec![format!("{lead} {count} of the ways to vote ({share}) pass it.")]
    }
}

fn change(view: &PowerView) -> Option<String> {
    Some(format!(
        "Before the change, a motion needed {}.",
        view.allotment(Kind::Before)?.votes_needed()
    ))
}

fn fewest(view: &PowerView) -> Option<String> {
    let (pass, block) = view.reply.fewest_to_pass.zip(view.reply.fewest_to_block)?;
    Some(format!(
        "As few as {} can pass a motion, and {block} can block one.",
        counted(pass as usize, "voter")
    ))
    .filter(|_| pass > 0 && block > 0)
}

fn dummies(view: &PowerView) -> Option<String> {
    let (mut all, mut dummies) = (0, 0);
    for (i, voter) in view.reply.voters.iter().enumerate() {
        let members = view.request.headcounts.get(i).unwrap_or(&1);
        (all, dummies) =
            (all + members, dummies + members * u32::from(voter.role() == Role::Dummy));
    }
    match dummies {
        0 => None,
        1 => Some(format!("1 of {all} voters is a dummy: its vote never changes an outcome.")),
        many => Some(format!(
            "{many} of {all} voters are dummies: their votes never change an outcome."
        )),
    }
}

fn audit(view: &PowerView, allotment: &Allotment) -> Option<String> {
    let Deviation { lowest_relative, highest_relative, lowest_absolute, highest_absolute, .. } =
        allotment.deviation?;
    let lead = match allotment.kind {
        Kind::Present => "Power".to_owned(),
        Kind::Proposed => "Its power".to_owned(),
        Kind::Before => "Before the change, power".to_owned(),
        Kind::Compared => {
            format!("Under the compared plan, with {} to pass, power", allotment.votes_needed())
        }
    };
    let [lowest, highest] = [lowest_relative, highest_relative].map(signed_percent);
    let [least, most] =
        [lowest_absolute, highest_absolute].map(|gap| signed_percent(gap).replace('%', ""));
    let (yardstick, range) = (view.yardstick(), 100.0 * (highest_absolute - lowest_absolute));
    Some(format!(
        "{lead} deviates from {yardstick} by {lowest} to {highest}; in percentage points, by {least} to {most}, a range of {range:.2}."
    ))
}

/// Whether there is no better plan.
pub(super) fn proof(view: &PowerView) -> Option<String> {
    let (is_proved, goal) = (view.plan()?.proved_fairest, view.goal()?);
    let total = view.allotment(Kind::Proposed)?.total_votes();
    let mut sentence = match (goal.search.as_ref()?, is_proved) {
        (Search::QuotaSearch(_), true) => "Proved: no quota in the range is fairer.".to_owned(),
        (Search::QuotaSearch(_), false) => {
            "Not proved: a quota between the steps may be fairer.".to_owned()
        }
        (_, true) => format!("Proved: within the same limits, no plan of {total} votes is fairer."),
        (_, false) => {
            "This is the best plan found, and is not proved to be the fairest.".to_owned()
        }
    };
    if !goal.tolerance.is_empty() {
        sentence += &format!(" No plan with fewer votes was found within {}.", goal.tolerance);
    }
    Some(sentence)
}

pub(super) fn proposal(view: &PowerView, plan: &Allotment) -> String {
    let change = match &view.reply.quota_curve {
        Some(curve) => {
            format!("A quota of {}, the fairest in steps of {},", plan.votes_needed(), curve.step)
        }
        None => format!("The new plan, with {} to pass,", plan.votes_needed()),
    };
    let (measure, yardstick) = (view.measure_name(), view.yardstick());
    let [before, after] = [view.reply.deviation, plan.deviation]
        .map(|figures| figures.map(|figures| figures.measured));
    let [from, to] = [before, after].map(|figure| view.measured(figure.unwrap_or(0.0)));
    match before {
        None => format!("{change} makes the {measure} from {yardstick} {to}."),
        Some(_) if after < before && from != to => {
            format!("{change} cuts the {measure} from {yardstick} from {from} to {to}.")
        }
        Some(_) => format!(
            "{change} is no fairer: the {measure} from {yardstick} is {from} now, and would be {to}."
        ),
    }
}

impl PowerView<'_> {
    /// Says so if a quota in votes is another share of another plan's total.
    pub fn shifted_quota(&self) -> Option<String> {
        let (present, other) = (self.present(), self.allotment(Kind::Compared)?);
        let is_shifted = !self.request.quota.contains(['%', '/'])
            && present.total_votes() != other.total_votes();
        is_shifted.then(|| {
            let (present, other) = (present.votes_needed(), other.votes_needed());
            format!("the quota is {present} in one plan and {other} in the other; write --quota as a share to keep it the same")
        })
    }

    fn measure(&self) -> Measure {
        self.goal().map_or(Measure::Unspecified, |goal| goal.measure())
    }

    /// A figure of the measure, with its unit.
    pub(super) fn measured(&self, figure: f64) -> String {
        percent(figure, 2)
            .replace('%', if self.measure() == Measure::AbsoluteRange { " points" } else { "%" })
    }

    pub(super) fn measure_name(&self) -> &'static str {
        match self.measure() {
            Measure::Unspecified | Measure::WorstRelative => "worst deviation",
            Measure::RelativeRange => "range of deviations",
            Measure::TotalAbsolute => "total deviation",
            Measure::AbsoluteRange => "range of gaps",
        }
    }
}
