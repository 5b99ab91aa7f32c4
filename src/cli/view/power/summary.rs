//! What the figures come to, in plain sentences.

use super::PowerView;
use crate::cli::text::{percent, short_count, signed_percent, significant_percent};
use crate::proto::fairness_goal::Measure;
use crate::proto::voter_power::Role;
use crate::proto::{Deviation, Plan};

pub(super) fn sentences(view: &PowerView) -> Vec<String> {
    let verdict = view.plan().map(|plan| proposal(view, plan)).or_else(|| audit(view));
    [Some(passing(view)), dummies(view), outsiders(view), verdict].into_iter().flatten().collect()
}

fn passing(view: &PowerView) -> String {
    let (request, reply) = (view.request, view.reply);
    let lead = match request.also_required.len() + request.alternatives.len() {
        0 => format!("A motion needs {} votes;", reply.quota),
        _ => format!("The first rule needs {} votes. Under all the rules,", reply.quota),
    };
    if reply.estimated {
        let share = significant_percent(reply.power_to_act, f64::round);
        let caveat = "These figures are estimates, and not exact counts.";
        format!("{lead} about {share} of the ways to vote pass it.\n{caveat}")
    } else {
        let (count, share) =
            (short_count(&reply.winning_coalitions), percent(reply.power_to_act, 2));
        format!("{lead} {count} of the ways to vote ({share}) pass it.")
    }
}

fn dummies(view: &PowerView) -> Option<String> {
    let voters = &view.reply.voters;
    match voters.iter().filter(|voter| voter.role() == Role::Dummy).count() {
        0 => None,
        1 => Some(format!(
            "1 of {} voters is a dummy: its vote never changes an outcome.",
            voters.len()
        )),
        many => Some(format!(
            "{many} of {} voters are dummies: their votes never change an outcome.",
            voters.len()
        )),
    }
}

fn outsiders(view: &PowerView) -> Option<String> {
    let has_outsider =
        view.goal().is_some() && view.reply.voters.iter().any(|voter| voter.target.is_none());
    has_outsider
        .then(|| "Deviations compare power among the voters with a population only.".to_owned())
}

fn audit(view: &PowerView) -> Option<String> {
    let Deviation { lowest_relative, highest_relative, .. } = view.reply.deviation?;
    let (lowest, highest) = (signed_percent(lowest_relative), signed_percent(highest_relative));
    Some(format!("Power deviates from {} by {lowest} to {highest}.", view.yardstick()))
}

fn proposal(view: &PowerView, plan: &Plan) -> String {
    let change = match &view.reply.quota_curve {
        Some(curve) => {
            format!("A quota of {}, the fairest in steps of {},", plan.quota, curve.step)
        }
        None => {
            let total: u128 =
                plan.weights.iter().filter_map(|weight| weight.parse::<u128>().ok()).sum();
            format!("The new plan, with {} of {total} votes to pass,", plan.quota)
        }
    };
    let (measure, yardstick) = (view.measure_name(), view.yardstick());
    let [before, after] = [view.reply.deviation, plan.deviation]
        .map(|figures| figures.map(|figures| figures.measured));
    let [from, to] = [before, after].map(|figure| percent(figure.unwrap_or(0.0), 2));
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
    fn measure(&self) -> Measure {
        self.goal().map_or(Measure::Unspecified, |goal| goal.measure())
    }

    pub(super) fn measure_name(&self) -> &'static str {
        match self.measure() {
            Measure::Unspecified | Measure::WorstRelative => "worst deviation",
            Measure::RelativeRange => "range of deviations",
            Measure::TotalAbsolute => "total deviation",
            Measure::AbsoluteRange => "range in points",
        }
    }
}
