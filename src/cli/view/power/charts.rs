//! The charts of one quota: who can govern, power against its yardstick, and the quota curve.

use super::plan::{Plan, Which, role_name};
use super::{Case, coalitions, groups, refusals};
use crate::cli::document::chart::{
    Axis, Bars, Chart, Figure, Layer, Mark, Plot, Point, Series, Tone, extent,
};
use crate::cli::text::{brief, brief_percent, percent, separated, signed_percent};
use crate::proto::voter_power::Role;
use crate::proto::{Bloc, Deviation};

/// With more voters than this, the largest get bars, and all of them a dot in a second plot.
const MAX_BARS: usize = 32;
const LARGEST: usize = 15;

const MAX_BARS_IN_A_REPORT: usize = 12;

/// The dots that are named at the top, and as many at the bottom.
const OUTLIERS: usize = 3;

/// A logarithmic axis cannot show zero, so a fairer quota is drawn at this deviation.
const MIN_DEVIATION: f64 = 1e-5;

pub(super) fn charts(case: &Case) -> Vec<Chart> {
    with_voters(case, case.largest_first(), Figure::Bars)
}

/// A report has the figures in its tables, so dots can take the place of bars with labels. They
/// follow the order of those tables.
pub(super) fn for_report(case: &Case, is_sorted: bool) -> Vec<Chart> {
    let voters = if is_sorted { case.largest_first() } else { (0..case.rows()).collect() };
    let has_room_for_bars = case.goal().is_none() && case.rows() <= MAX_BARS_IN_A_REPORT;
    with_voters(case, voters, if has_room_for_bars { Figure::Bars } else { Figure::Dots })
}

fn with_voters(case: &Case, mut voters: Vec<usize>, figure: fn(Bars) -> Figure) -> Vec<Chart> {
    let mut charts = coalitions::charts(case);
    if !case.reply.blocs.is_empty() {
        charts.push(blocs(case));
    }

    if case.goal().is_some() {
        voters.retain(|&voter| case.target(voter).is_some());
    }
    if voters.len() <= MAX_BARS {
        charts.push(by_name(case, &voters, figure));
    } else {
        let mut largest = by_name(case, &case.largest_first()[..LARGEST], figure);
        largest.captions.insert(1, format!("The largest {LARGEST} of {} voters", voters.len()));
        charts.push(largest);
        charts.push(dots(case));
    }
    charts.extend(quota_curve(case));
    charts
}

/// `figure` is what the chart shows of the plan.
fn label(plan: &Plan, figure: &str) -> String {
    let quota = separated(&plan.quota);
    let total = separated(&plan.total_votes);
    format!("{} {figure}: {quota} of {total} to pass", plan.which.name())
}

fn two_places(share: f64) -> String {
    percent(share, 2)
}

/// In an audit, each plan's deviations. Otherwise each plan's power, beside the vote shares.
fn by_name(case: &Case, voters: &[usize], figure: fn(Bars) -> Figure) -> Chart {
    let is_audit = case.goal().is_some();
    let mut series = Vec::new();
    if !is_audit {
        let shares = voters.iter().map(|&voter| case.main().vote_share(voter)).collect();
        series.push(Series { name: case.yardstick(), tone: Tone::Yardstick, shares });
    }
    for plan in &case.plans {
        let standings = voters.iter().map(|&voter| &plan.voters[voter]);
        let shares = standings.map(|voter| if is_audit { voter.deviation } else { voter.power });
        series.push(Series {
            name: label(plan, if is_audit { "deviation of power" } else { "power" }),
            tone: plan.which.tone(),
            shares: shares.collect(),
        });
    }

    let power = if case.reply.estimated { "Estimated power" } else { "Power" };
    let relation = if is_audit { "above or below" } else { "against" };
    let title = format!("{power} {relation} {}", case.yardstick());
    let names = voters.iter().map(|&voter| name_with_role(case, voter)).collect();
    let label = if is_audit { signed_percent } else { two_places };
    let mut captions = vec![title, format!("Quota {}", case.request.quota)];
    captions.extend(refusals::in_one_paragraph(case));
    Chart { captions, figure: figure(Bars { names, series, label }) }
}

/// Where there are several plans, a role could be that under any, so none is given.
fn name_with_role(case: &Case, voter: usize) -> String {
    match &case.plans[..] {
        [only] if only.voters[voter].role != Role::Unspecified => {
            format!("{} ({})", case.name(voter), role_name(only.voters[voter].role))
        }
        _ => case.name(voter).into(),
    }
}

/// Each bloc's power when it votes as one, beside its share of the votes.
fn blocs(case: &Case) -> Chart {
    let vote_share = |bloc: &Bloc| case.main().share(&groups::bloc_votes(case, bloc));
    let mut blocs: Vec<_> = case.reply.blocs.iter().map(|bloc| (vote_share(bloc), bloc)).collect();
    blocs.sort_by(|(one, _), (other, _)| other.unwrap_or(0.0).total_cmp(&one.unwrap_or(0.0)));

    let mut captions = vec!["Power of the blocs, each voting as one".to_owned()];
    if blocs.len() > MAX_BARS {
        captions.push(format!("The largest {LARGEST} of {} blocs", blocs.len()));
        blocs.truncate(LARGEST);
    }
    let (shares, blocs): (Vec<_>, Vec<_>) = blocs.into_iter().unzip();
    let power = blocs.iter().map(|bloc| groups::bloc_power(bloc).banzhaf).collect();
    let series = vec![
        Series { name: case.headers.share_name(), tone: Tone::Yardstick, shares },
        Series { name: label(case.main(), "power"), tone: case.main().which.tone(), shares: power },
    ];
    let names = blocs.iter().map(|bloc| groups::bloc_name(case, bloc).into()).collect();
    Chart { captions, figure: Figure::Bars(Bars { names, series, label: two_places }) }
}

struct Dot {
    voter: usize,
    /// The logarithm of the share that the voter ought to have.
    across: f64,
    deviation: f64,
}

impl Dot {
    fn of(case: &Case, plan: &Plan, voter: usize) -> Option<Self> {
        let standing = &plan.voters[voter];
        let is_audit = case.goal().is_some();
        let share = if is_audit { standing.target? } else { plan.vote_share(voter)? };
        if share == 0.0 {
            return None;
        }
        let deviation = if is_audit { standing.deviation? } else { standing.power? / share - 1.0 };
        Some(Self { voter, across: share.log10(), deviation })
    }

    fn point(&self) -> Point {
        (self.across, self.deviation)
    }
}

/// Every voter's power over its share, against that share on a logarithmic axis.
fn dots(case: &Case) -> Chart {
    let dots_of = |plan| (0..case.rows()).filter_map(move |voter| Dot::of(case, plan, voter));
    let clouds: Vec<Vec<Dot>> = case.plans.iter().map(|plan| dots_of(plan).collect()).collect();

    let shares = extent(clouds.iter().flatten().map(|dot| dot.across));
    let left = (shares.start - 0.05).floor();
    let right = (shares.end + 0.05).ceil().min(0.1);
    let deviations = extent(clouds.iter().flatten().map(|dot| dot.deviation).chain([-0.01, 0.01]));
    let room = 0.08 * (deviations.end - deviations.start);

    let mut layers = vec![(Tone::Yardstick, Layer::Line(vec![(left, 0.0), (right, 0.0)]))];
    let mut legend = Vec::new();
    for (plan, mut dots) in case.plans.iter().zip(clouds) {
        dots.sort_by(|one, other| one.deviation.total_cmp(&other.deviation));
        let outliers = dots.iter().rev().take(OUTLIERS).chain(dots.iter().take(OUTLIERS));
        let mark =
            |dot: &Dot| Mark { point: dot.point(), label: Some(case.name(dot.voter).into()) };
        let tone = plan.which.tone();
        layers.push((tone, Layer::Cloud(dots.iter().map(Dot::point).collect())));
        layers.push((tone, Layer::Marks(outliers.map(mark).collect())));
        legend.push((tone, label(plan, "power")));
    }
    let x = Axis {
        title: case.yardstick(),
        range: left..right,
        is_logarithmic: true,
        tick: brief_percent,
    };
    let y = Axis {
        title: "power above or below share".into(),
        range: deviations.start - room..deviations.end + room,
        is_logarithmic: false,
        tick: brief_percent,
    };
    let figure = Figure::Plot(Plot { legend, ..Plot::new(x, y, layers) });
    Chart { captions: vec!["All voters".to_owned()], figure }
}

/// On a linear axis the far quotas would flatten the dip that matters.
fn curve_point(quota: &str, deviation: Option<Deviation>) -> Option<Point> {
    Some((quota.parse().ok()?, deviation?.measured.max(MIN_DEVIATION).log10()))
}

fn quota_curve(case: &Case) -> Option<Chart> {
    let tried = case.reply.quota_curve.as_ref()?.points.iter();
    let points: Vec<_> = tried.filter_map(|at| curve_point(&at.quota, at.deviation)).collect();
    let plan = case.plan(Which::Proposed)?;
    let fairest = Mark { point: curve_point(&plan.quota, plan.deviation)?, label: None };
    let title = format!(
        "The fairest quota is {} ({}), with a {} of {}",
        plan.quota,
        two_places(plan.share(&plan.quota)?),
        case.measure_name(),
        case.measured(plan.deviation?.measured)
    );

    let quotas = extent(points.iter().map(|&(quota, _)| quota));
    let heights = extent(points.iter().map(|&(_, height)| height));
    let x = Axis { title: "quota".into(), range: quotas, is_logarithmic: false, tick: brief };
    let y = Axis {
        title: case.measure_name().into(),
        range: (heights.start - 0.05).floor()..(heights.end + 0.05).ceil(),
        is_logarithmic: true,
        tick: brief_percent,
    };
    let layers =
        vec![(Tone::Present, Layer::Line(points)), (Tone::Marked, Layer::Marks(vec![fairest]))];
    let figure = Figure::Plot(Plot::new(x, y, layers));
    Some(Chart { captions: vec![title], figure })
}
