//! Power against share, and the curve of a quota search.

use super::PowerView;
use crate::cli::document::chart::{Axis, Chart, Layer, Series, Tone, extent};
use crate::cli::text::{brief, brief_percent, percent};

/// With more voters than this, the largest get bars, and all of them a dot in a second plot.
const MOST_BARRED: usize = 32;
const LARGEST: usize = 15;

pub(in crate::cli) fn charts(view: &PowerView) -> Vec<Chart> {
    let (mut series, mut barred) = (series(view), view.largest_first());
    let power = if view.reply.estimated { "Estimated power" } else { "Power" };
    let mut title = format!("{power} against {}", view.yardstick());
    let dots = (barred.len() > MOST_BARRED).then(|| {
        title += &format!(": the largest {LARGEST} of {} voters", barred.len());
        barred.truncate(LARGEST);
        dots(&series)
    });
    for Series { shares, .. } in &mut series {
        *shares = barred.iter().map(|&voter| shares[voter]).collect();
    }
    let names = barred.iter().map(|&voter| view.name(voter).into()).collect();
    [Some(Chart::Bars { title, names, series }), dots, quota_curve(view)]
        .into_iter()
        .flatten()
        .collect()
}

/// The share, the power, and the power under any proposed plan. With a goal, power is the share
/// among the voters with a population, as in their deviations; any other voter's is on that scale.
fn series(view: &PowerView) -> Vec<Series> {
    let voters = &view.reply.voters;
    let power = |name, tone, mut shares: Vec<f64>| {
        let districts = shares
            .iter()
            .zip(voters)
            .filter(|(_, voter)| voter.target.is_some())
            .map(|(share, _)| share)
            .sum::<f64>();
        shares.iter_mut().filter(|_| districts > 0.0).for_each(|share| *share /= districts);
        Series { name, tone, shares }
    };
    let shares = match view.goal() {
        Some(_) => voters.iter().map(|voter| voter.target()).collect(),
        None => (0..voters.len()).map(|voter| view.present().vote_share(voter)).collect(),
    };
    let present =
        power("power", Tone::Present, voters.iter().map(|voter| voter.banzhaf()).collect());
    let new = view
        .plan()
        .map(|plan| power("power under the new plan", Tone::Marked, plan.banzhaf.clone()));
    [Series { name: view.yardstick(), tone: Tone::Yardstick, shares }, present]
        .into_iter()
        .chain(new)
        .collect()
}

/// Every voter's power over its share, against that share on a logarithmic axis.
fn dots(series: &[Series]) -> Chart {
    let (shares, powers) = (&series[0], &series[1..]);
    let points = |power: &Series| -> Vec<(f64, f64)> {
        let pairs = shares.shares.iter().zip(&power.shares).filter(|&(&share, _)| share > 0.0);
        pairs.map(|(share, power)| (share.log10(), power / share - 1.0)).collect()
    };
    let all = || powers.iter().flat_map(points);
    let (left, right) = extent(all().map(|(x, _)| x));
    let (low, high) = extent(all().map(|(_, y)| y).chain([-0.01, 0.01]));
    let (range, room) =
        (((left - 0.05).floor(), (right + 0.05).ceil().min(0.1)), 0.08 * (high - low));
    let mut layers = vec![(Tone::Yardstick, Layer::Line(vec![(range.0, 0.0), (range.1, 0.0)]))];
    layers.extend(powers.iter().map(|power| (power.tone, Layer::Cloud(points(power)))));
    let x = Axis { title: shares.name, range, is_logarithmic: true, tick: brief_percent };
    let (title, range) = ("power above or below share", (low - room, high + room));
    let y = Axis { title, range, is_logarithmic: false, tick: brief_percent };
    Chart::Plot { title: "All voters".to_owned(), x, y, layers }
}

fn quota_curve(view: &PowerView) -> Option<Chart> {
    let (curve, plan) = (view.reply.quota_curve.as_ref()?, view.plan()?);
    // On a linear axis the far quotas would flatten the dip that matters.
    let height = |deviation: crate::proto::Deviation| deviation.measured.max(1e-5).log10();
    let point = |quota: &str, deviation| Some((quota.parse().ok()?, height(deviation?)));
    let points: Vec<(f64, f64)> =
        curve.points.iter().filter_map(|tried| point(&tried.quota, tried.deviation)).collect();
    let (low, high) = extent(points.iter().map(|&(_, height)| height));
    let (measure, least) = (view.measure_name(), percent(plan.deviation?.measured, 2));
    let title = format!("The fairest quota is {}, with a {measure} of {least}", plan.quota);

    let range = extent(points.iter().map(|&(quota, _)| quota));
    let x = Axis { title: "quota", range, is_logarithmic: false, tick: brief };
    let range = ((low - 0.05).floor(), (high + 0.05).ceil());
    let y = Axis { title: measure, range, is_logarithmic: true, tick: brief_percent };
    let fairest = Layer::Marks(vec![(point(&plan.quota, plan.deviation)?, String::new())]);
    Some(Chart::Plot {
        title,
        x,
        y,
        layers: vec![(Tone::Present, Layer::Line(points)), (Tone::Marked, fairest)],
    })
}
