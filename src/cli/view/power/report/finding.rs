//! The few sentences that open a report: how unfair the present plan is, what is proposed, how any
//! other plan compares, and every veto, dummy and dictator.

use indexmap::IndexMap;

use crate::cli::document::report::Part;
use crate::cli::text::{capitalised, listed, percent, separated};
use crate::cli::view::power::plan::{Plan, Which};
use crate::cli::view::power::roles::{self, ROLES};
use crate::cli::view::power::{Case, coalitions, refusals, summary};
use crate::proto::fairness_goal::Search;
use crate::proto::voter_power::Role;

const POWER: &str = "A member's power is how often its vote decides the outcome, as a share of all \
    the members' deciding votes. It can be far from the member's share of the votes.";

pub(super) fn parts<'a>(cases: &[Case]) -> Vec<Part<'a>> {
    let finding = Finding { cases };
    let mut leads = Vec::new();
    if cases[0].plan(Which::Changed).is_some() {
        leads.push(summary::what_changed(&cases[0]));
    }
    leads.extend(refusals::in_one_paragraph(&cases[0]));
    if let [case] = cases {
        leads.extend(coalitions::together(case).map(|sentences| sentences.join(" ")));
    }
    if cases[0].goal().is_some() {
        leads.extend(finding.present_unfairness());
        leads.extend(finding.proposal());
        leads.extend(finding.comparison(Which::Compared));
        leads.extend(finding.comparison(Which::Changed));
    } else {
        leads.extend(cases.iter().map(|case| finding.strongest(case)));
    }
    if cases.iter().any(|case| case.reply.estimated) {
        leads.push(summary::ESTIMATES.to_owned());
    }

    let mut parts: Vec<_> = leads.into_iter().map(Part::Lead).collect();
    parts.extend(finding.roles());
    parts.push(Part::Remark(POWER.to_owned()));
    parts
}

struct Finding<'a> {
    cases: &'a [Case],
}

impl Finding<'_> {
    /// " at 2/3 and 3/4", " at every quota", or nothing where there is only one.
    fn at(&self, quotas: &[&str]) -> String {
        match self.cases.len() {
            1 => String::new(),
            all if quotas.len() == all => " at every quota".to_owned(),
            _ => format!(" at {}", listed(quotas)),
        }
    }

    /// Each quota that has such a plan with a figure of the measure.
    fn figures(&self, which: Which) -> Vec<(&Case, f64)> {
        self.cases.iter().filter_map(|case| Some((case, case.plan(which)?.measured()?))).collect()
    }

    /// "1.96%", or "1.96% at 2/3 and 1.80% at 3/4".
    fn at_each_quota(&self, which: Which) -> Option<String> {
        let write = |&(case, figure): &(&Case, f64)| {
            format!("{}{}", case.measured(figure), self.at(&[case.quota_as_written()]))
        };
        let figures: Vec<_> = self.figures(which).iter().map(write).collect();
        if figures.is_empty() { None } else { Some(listed(&figures)) }
    }

    fn present_unfairness(&self) -> Option<String> {
        let mut deviations = Vec::new();
        for case in self.cases {
            for (row, voter) in case.present().voters.iter().enumerate() {
                if let Some(deviation) = voter.deviation {
                    deviations.push((case, row, deviation));
                }
            }
        }
        let (case, row, deviation) =
            deviations.into_iter().max_by(|one, other| one.2.abs().total_cmp(&other.2.abs()))?;
        let figures = self.at_each_quota(Which::Present)?;
        let mut sentence = format!(
            "Under the present plan, the {} of power from {} is {figures}.",
            case.measure_name(),
            case.yardstick()
        );
        if deviation != 0.0 {
            sentence += &format!(
                " Furthest off is {}, with {} {} power than its share{}.",
                case.name(row),
                percent(deviation.abs(), 2),
                if deviation > 0.0 { "more" } else { "less" },
                self.at(&[case.quota_as_written()])
            );
        }
        Some(sentence)
    }

    fn proposal(&self) -> Option<String> {
        let first = &self.cases[0];
        let goal = first.goal()?;
        let mut sentences = match goal.search.as_ref()? {
            Search::QuotaSearch(_) => {
                self.cases.iter().filter_map(|case| self.new_quota(case)).collect()
            }
            Search::WeightSearch(_) => Vec::from_iter(self.new_votes()),
        };

        let mut remark = |words: &str, holds: &dyn Fn(&Case) -> bool| {
            let quotas = self.quotas_where(holds);
            if !quotas.is_empty() {
                sentences.push(format!("{words}{}.", self.at(&quotas)));
            }
        };
        let is_worse = |case: &Case| is_fairer(case, Which::Present, Which::Proposed);
        let is_level =
            |case: &Case| !is_worse(case) && !is_fairer(case, Which::Proposed, Which::Present);
        let is_found = |case: &Case| case.plan(Which::Proposed).is_some();
        remark("That is less fair than the present plan", &|case| is_found(case) && is_worse(case));
        remark("That is no fairer than the present plan", &|case| is_found(case) && is_level(case));
        remark(&format!("No plan within {} was found", goal.tolerance), &|case| {
            case.plan(Which::Proposed).is_some_and(|plan| plan.misses_tolerance)
        });
        remark("The search found no plan to propose", &|case| !is_found(case));
        Some(sentences.join(" "))
    }

    fn new_votes(&self) -> Option<String> {
        Some(format!(
            "The proposed plan, in the schedule below, gives the members new votes. Its {} is {}.",
            self.cases[0].measure_name(),
            self.at_each_quota(Which::Proposed)?
        ))
    }

    fn new_quota(&self, case: &Case) -> Option<String> {
        let plan = case.plan(Which::Proposed)?;
        Some(format!(
            "The proposed plan keeps the votes, and in place of {} has a motion need {}. Its {} is {}.",
            case.quota_as_written(),
            in_votes(plan),
            case.measure_name(),
            case.measured(plan.measured()?)
        ))
    }

    fn quotas_where(&self, holds: impl Fn(&Case) -> bool) -> Vec<&str> {
        self.cases.iter().filter(|case| holds(case)).map(Case::quota_as_written).collect()
    }

    /// How another plan stands against the present one, and against the proposed one.
    fn comparison(&self, which: Which) -> Option<String> {
        let figures = self.at_each_quota(which)?;
        let measure = self.cases[0].measure_name();
        let mut text = format!("Under the {} plan, the {measure} is {figures}.", which.name());
        for rival in [Which::Present, Which::Proposed] {
            if self.figures(rival).is_empty() {
                continue;
            }
            let fairer = self.quotas_where(|case| is_fairer(case, which, rival));
            let verdict = if fairer.is_empty() { "no fairer" } else { "fairer" };
            let quotas = if fairer.is_empty() { String::new() } else { self.at(&fairer) };
            text += &format!(" It is {verdict} than the {} plan{quotas}.", rival.name());
        }
        Some(text)
    }

    /// Where there is nothing to audit: what a motion needs, and who has the most power.
    fn strongest(&self, case: &Case) -> String {
        let at = self.at(&[case.quota_as_written()]);
        let needed = in_votes(case.present());
        let mut text = format!("A motion{at} needs {needed}{}.", summary::condition(case));
        for plan in &case.plans {
            let Some(sentence) = most_power(case, plan) else { continue };
            text += &match case.plans.len() {
                1 => format!(" {}", capitalised(&sentence)),
                _ => format!(" Under the {} plan, {sentence}", plan.which.name()),
            };
        }
        if let Some(count) = coalitions::count(case) {
            text += &format!(" {count}");
        }
        text
    }

    /// One alert for each role under each plan, with the quotas at which the same voters have it.
    fn roles<'a>(&self) -> Vec<Part<'a>> {
        let mut quotas_of = IndexMap::<_, Vec<&str>>::new();
        for which in
            [Which::Proposed, Which::WithVeto, Which::Present, Which::Compared, Which::Changed]
        {
            for case in self.cases {
                let Some(plan) = case.plan(which) else { continue };
                // Beside a proposal, the changed plan is only where the search started.
                if which == Which::Changed && case.plan(Which::Proposed).is_some() {
                    continue;
                }
                for role in ROLES {
                    let holders = plan.holders(role);
                    if !holders.is_empty() {
                        let key = (which, role, holders);
                        quotas_of.entry(key).or_default().push(case.quota_as_written());
                    }
                }
            }
        }
        if quotas_of.is_empty() {
            return Vec::from_iter(self.no_roles());
        }

        let mut alerts = Vec::new();
        for ((which, role, holders), quotas) in quotas_of {
            let what = roles::confers(&self.cases[0], role, &holders);
            let mut text = format!("The {} plan{} {what}.", which.name(), self.at(&quotas));
            if which == Which::Proposed && role != Role::Dummy {
                let cases =
                    self.cases.iter().filter(|case| quotas.contains(&case.quota_as_written()));
                for case in cases.filter(|case| case.proposes_veto) {
                    if let Some(sentence) = self.votes_of(case, &holders) {
                        text += &format!(" {sentence}");
                    }
                    text += &format!(" {}", self.way_out(case));
                }
            }
            alerts.push(Part::Alert(text));
        }
        alerts
    }

    /// An estimate cannot show that nobody has a role.
    fn no_roles<'a>(&self) -> Option<Part<'a>> {
        let mut plans = self.cases.iter().flat_map(|case| &case.plans);
        if plans.any(|plan| plan.is_estimated) {
            return None;
        }
        let subject = if self.cases[0].plans.len() > 1 { "Under every plan, no" } else { "No" };
        Some(Part::Lead(format!(
            "{subject} member has a veto, and every member's vote can matter."
        )))
    }

    /// How many of the proposed votes a lone holder of a veto has. That may be most of them.
    fn votes_of(&self, case: &Case, holders: &[usize]) -> Option<String> {
        let &[holder] = holders else { return None };
        let share = percent(case.plan(Which::Proposed)?.vote_share(holder)?, 2);
        let at = self.at(&[case.quota_as_written()]);
        let subject = if case.members(holder) > 1 { "Each" } else { "It" };
        Some(format!("{subject} holds {share} of the votes{at}."))
    }

    /// What it costs to do without a proposed veto.
    fn way_out(&self, case: &Case) -> String {
        let at = self.at(&[case.quota_as_written()]);
        let figure = |plan: &Plan| case.measured(plan.measured().unwrap_or_default());
        let (Some(proposed), Some(other)) =
            (case.plan(Which::Proposed), case.plan(Which::WithVeto))
        else {
            return format!("Every plan within the same limits{at} gives a veto.");
        };
        let mut text = format!(
            "The schedule also has the fairest plan found with {}{at}. Its {} is {}, against {}.",
            summary::no_veto(case),
            case.measure_name(),
            figure(other),
            figure(proposed)
        );
        if other.misses_tolerance {
            text += " That is outside the tolerance.";
        }
        text
    }
}

/// Any plan is fairer than one that leaves every district without power.
fn is_fairer(case: &Case, one: Which, other: Which) -> bool {
    let figure = |which| case.plan(which)?.measured();
    match (figure(one), figure(other)) {
        (Some(one), Some(other)) => case.is_fairer(one, other),
        (Some(_), None) => true,
        (None, _) => false,
    }
}

fn in_votes(plan: &Plan) -> String {
    format!("{} of the {} votes", separated(&plan.quota), separated(&plan.total_votes))
}

fn most_power(case: &Case, plan: &Plan) -> Option<String> {
    let power = |voter: usize| plan.voters[voter].power.unwrap_or(0.0);
    // Of equals `max_by` takes the last, which is then the largest.
    let smallest_first = case.largest_first().into_iter().rev();
    let voter = smallest_first.max_by(|&one, &other| power(one).total_cmp(&power(other)))?;
    Some(format!(
        "nobody has more power than {}, with {} of it on {} of the votes.",
        case.in_words(&[voter]),
        percent(plan.voters[voter].power?, 2),
        percent(plan.vote_share(voter)?, 2)
    ))
}
