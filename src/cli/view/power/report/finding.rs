//! The few sentences that open a report: how unfair the baseline is, what is proposed, how any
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
        leads.extend(finding.proposal());
        leads.extend(finding.baseline());
        leads.extend(finding.comparison(Which::Compared));
        leads.extend(finding.comparison(Which::Changed));
    } else {
        leads.extend(cases.iter().map(|case| finding.strongest(case)));
    }
    if cases.iter().any(|case| case.reply.estimated) {
        leads.push(summary::ESTIMATES.to_owned());
    }

    leads.extend(cases.iter().filter_map(|case| finding.alternative(case)));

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

    /// How far a plan is from population in power, and then in votes.
    fn deviations(&self, which: Which) -> Option<String> {
        let first = &self.cases[0];
        let mut text = format!(
            "the {} of power from {} is {}.",
            first.measure_name(),
            first.yardstick(),
            self.at_each_quota(which)?
        );
        let mut quotas_of = IndexMap::<String, Vec<&str>>::new();
        for case in self.cases {
            if let Some(worst) =
                case.plan(which).and_then(|it| summary::worst_vote_deviation(case, it))
            {
                quotas_of.entry(percent(worst, 2)).or_default().push(case.quota_as_written());
            }
        }
        let in_votes =
            Vec::from_iter(quotas_of.iter().map(|(worst, at)| format!("{worst}{}", self.at(at))));
        if !in_votes.is_empty() && which != Which::Proportional {
            text += &format!(" In votes, the worst deviation is {}.", listed(&in_votes));
        }
        Some(text)
    }

    fn baseline(&self) -> Option<String> {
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
        let subject = match case.baseline {
            Which::Proportional => "With votes in proportion to population (the proportional plan)",
            _ => "Under the present plan",
        };
        let mut sentence = format!("{subject}, {}", self.deviations(case.baseline)?);
        if deviation != 0.0 {
            sentence += &format!(
                " Furthest off in power is {}, with {} {} power than its share{}.",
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
        let is_worse = |case: &Case| is_fairer(case, case.baseline, Which::Proposed);
        let is_level =
            |case: &Case| !is_worse(case) && !is_fairer(case, Which::Proposed, case.baseline);
        let is_found = |case: &Case| case.plan(Which::Proposed).is_some();
        let baseline = first.baseline.name();
        remark(&format!("That is less fair than the {baseline} plan"), &|case| {
            is_found(case) && is_worse(case)
        });
        remark(&format!("That is no fairer than the {baseline} plan"), &|case| {
            is_found(case) && is_level(case)
        });
        remark(
            &format!("The plan has the fewest votes found to be within {}", goal.tolerance),
            &|case| {
                let is_within =
                    case.plan(Which::Proposed).is_some_and(|plan| !plan.misses_tolerance);
                is_within && !goal.tolerance.is_empty()
            },
        );
        remark(&format!("No plan within {} was found", goal.tolerance), &|case| {
            case.plan(Which::Proposed).is_some_and(|plan| plan.misses_tolerance)
        });
        remark("The search found no plan to propose", &|case| !is_found(case));
        Some(sentences.join(" "))
    }

    fn new_votes(&self) -> Option<String> {
        Some(format!(
            "The proposed plan gives the members the votes in the schedule below. Under it, {}",
            self.deviations(Which::Proposed)?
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
        let mut text = format!("Under the {} plan, {}", which.name(), self.deviations(which)?);
        for rival in [self.cases[0].baseline, Which::Proposed] {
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
        for which in [Which::Proposed, self.cases[0].baseline, Which::Compared, Which::Changed] {
            for case in self.cases {
                let Some(plan) = case.plan(which) else { continue };
                // Beside a proposal, the changed plan is only where the search started.
                if which == Which::Changed && case.plan(Which::Proposed).is_some() {
                    continue;
                }
                for role in ROLES {
                    let mut holders = plan.holders(role);
                    // A chair's few votes say nothing beside a baseline of one for each resident.
                    if which == Which::Proportional && case.plan(Which::Proposed).is_some() {
                        holders.retain(|&row| case.target(row).is_some());
                    }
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
            let text = format!("The {} plan{} {what}.", which.name(), self.at(&quotas));

            alerts.push(Part::Alert(text));
        }
        alerts
    }

    /// An estimate cannot show that nobody has a role.
    fn no_roles<'a>(&self) -> Option<Part<'a>> {
        let plans = || self.cases.iter().flat_map(|case| &case.plans);
        if plans().any(|plan| plan.is_estimated) {
            return None;
        }
        let subject = match self.cases[0].plans.len() {
            1 => "No",
            _ if plans().any(Plan::has_roles) => "Under the proposed plan, no",
            _ => "Under every plan, no",
        };
        Some(Part::Lead(format!(
            "{subject} member has a veto, and every member's vote can matter."
        )))
    }

    /// What a veto would gain in fairness.
    fn alternative(&self, case: &Case) -> Option<String> {
        let plan = case.plan(Which::WithVeto)?;
        let holders = [plan.holders(Role::Dictator), plan.holders(Role::Veto)].concat();
        let mut text = format!(
            "An alternative plan{} would cut the {} of power from {} to {}, but it gives {} a veto, so it is not proposed.",
            self.at(&[case.quota_as_written()]),
            case.measure_name(),
            case.measured(case.plan(Which::Proposed)?.measured()?),
            case.measured(plan.measured()?),
            case.in_words(&holders),
        );
        if let Some(worst) = summary::worst_vote_deviation(case, plan) {
            text += &format!(" In votes, its worst deviation is {}.", percent(worst, 2));
        }
        Some(text)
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
        "nobody has more power than {}, with {} of it on {} of the {}.",
        case.in_words(&[voter]),
        percent(plan.voters[voter].power?, 2),
        percent(plan.vote_share(voter)?, 2),
        case.headers.unit()
    ))
}
