//! Power against share, or each deviation; and the curve of a quota search.

use super::{Allotment, PowerView, groups};
use crate::cli::document::chart::{Axis, Chart, Figure, Layer, Point, Series, Tone, extent};
use crate::cli::text::{brief, brief_percent, percent, signed_percent};

/// With more voters than this, the largest get bars, and all of them a dot in a second plot.
const MOST_BARRED: usize = 32;
const LARGEST: usize = 15;

/// The dots that are named at the top, and as many at the bottom.
const OUTLIERS: usize = 3;

pub(in crate::cli) fn charts(view: &PowerView) -> Vec<Chart> {
    let (is_audit, mut barred) = (view.goal().is_some(), view.largest_first());
    barred.retain(|&voter| !is_audit || view.reply.voters[voter].target.is_some());
    let power = if view.reply.estimated { "Estimated power" } else { "Power" };
    let mut title = format!(
        "{power} {} {}",
        if is_audit { "above or below" } else { "against" },
        view.yardstick()
    );
    let dots = (barred.len() > MOST_BARRED).then(|| {
        title += &format!(": the largest {LARGEST} of {} voters", barred.len());
        barred.truncate(LARGEST);
        dots(view)
    });
    let of_barred =
        |figure: &dyn Fn(usize) -> Option<f64>| barred.iter().map(|&voter| figure(voter)).collect();
    let mut series = Vec::from_iter((!is_audit).then(|| Series {
        name: view.yardstick().to_owned(),
        tone: Tone::Yardstick,
        shares: of_barred(&|voter| Some(view.present().vote_share(voter))),
    }));
    for allotment in &view.allotments {
        let figures = if is_audit { &allotment.deviations } else { &allotment.power };
        series.push(Series {
            name: label(allotment),
            tone: allotment.kind.tone(),
            shares: of_barred(&|voter| figures[voter]),
        });
    }
    let names = barred.iter().map(|&voter| view.name(voter).into()).collect();
    let label = if is_audit { signed_percent } else { |share| percent(share, 2) };
    let captions = vec![title, format!("Quota {}", view.request.quota)];
    let bars = Chart { captions, figure: Figure::Bars { names, series, label } };
    [groups::chart(view), Some(bars), dots, quota_curve(view)].into_iter().flatten().collect()
}

fn label(allotment: &Allotment) -> String {
    format!("{} power: {} to pass", allotment.kind.name(), allotment.votes_needed())
}

/// Every voter's power over its share, against that share on a logarithmic axis.
fn dots(view: &PowerView) -> Chart {
    let points = |allotment: &Allotment| -> Vec<(Point, usize)> {
        let point = |voter: usize| {
            let (share, deviation) = match view.goal() {
                Some(_) => view.reply.voters[voter].target.zip(allotment.deviations[voter])?,
                None => (
                    allotment.vote_share(voter),
                    allotment.power[voter]? / allotment.vote_share(voter) - 1.0,
                ),
            };
            (share > 0.0).then(|| ((share.log10(), deviation), voter))
        };
        (0..view.reply.voters.len()).filter_map(point).collect()
    };
    let all = || view.allotments.iter().flat_map(points).map(|(point, _)| point);
    let (left, right) = extent(all().map(|(x, _)| x));
    let (low, high) = extent(all().map(|(_, y)| y).chain([-0.01, 0.01]));
    let (range, room) =
        (((left - 0.05).floor(), (right + 0.05).ceil().min(0.1)), 0.08 * (high - low));
    let mut layers = vec![(Tone::Yardstick, Layer::Line(vec![(range.0, 0.0), (range.1, 0.0)]))];
    for allotment in &view.allotments {
        let (mut points, tone) = (points(allotment), allotment.kind.tone());
        points.sort_by(|((_, a), _), ((_, b), _)| a.total_cmp(b));
        let outliers = points.iter().rev().take(OUTLIERS).chain(points.iter().take(OUTLIERS));
        let marks = outliers.map(|&(point, voter)| (point, view.name(voter).into())).collect();
        layers.push((tone, Layer::Cloud(points.iter().map(|&(point, _)| point).collect())));
        layers.push((tone, Layer::Marks(marks)));
    }
    let x = Axis { title: view.yardstick(), range, is_logarithmic: true, tick: brief_percent };
    let (title, range) = ("power above or below share", (low - room, high + room));
    let y = Axis { title, range, is_logarithmic: false, tick: brief_percent };
    let legend =
        view.allotments.iter().map(|allotment| (allotment.kind.tone(), label(allotment))).collect();
    Chart { captions: vec!["All voters".to_owned()], figure: Figure::Plot { x, y, layers, legend } }
}

fn quota_curve(view: &PowerView) -> Option<Chart> {
    let (curve, plan) = (view.reply.quota_curve.as_ref()?, view.plan()?);
    // On a linear axis the far quotas would flatten the dip that matters.
    let height = |deviation: crate::proto::Deviation| deviation.measured.max(1e-5).log10();
    let point = |quota: &str, deviation| Some((quota.parse().ok()?, height(deviation?)));
    let points: Vec<(f64, f64)> =
        curve.points.iter().filter_map(|tried| point(&tried.quota, tried.deviation)).collect();
    let (low, high) = extent(points.iter().map(|&(_, height)| height));
    let (measure, least) = (view.measure_name(), view.measured(plan.deviation?.measured));
    let share = percent(view.present().share(&plan.quota), 2);
    let title =
        format!("The fairest quota is {} ({share}), with a {measure} of {least}", plan.quota);

    let range = extent(points.iter().map(|&(quota, _)| quota));
    let x = Axis { title: "quota", range, is_logarithmic: false, tick: brief };
    let range = ((low - 0.05).floor(), (high + 0.05).ceil());
    let y = Axis { title: measure, range, is_logarithmic: true, tick: brief_percent };
    let fairest = Layer::Marks(vec![(point(&plan.quota, plan.deviation)?, String::new())]);
    let layers = vec![(Tone::Present, Layer::Line(points)), (Tone::Marked, fairest)];
    Some(Chart { captions: vec![title], figure: Figure::Plot { x, y, layers, legend: Vec::new() } })
}
