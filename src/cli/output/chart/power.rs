//! Power against share, and the curve of a quota search.

use std::collections::BTreeSet;
use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use super::{Area, Axis, Drawn, FONT, MARKED, PLAIN, PLOT_HEIGHT, PRESENT, RULED, TITLE_FONT};
use super::{brief, brief_percent, decade, extent, plot, save};
use crate::cli::failure::Outcome;
use crate::cli::output::PowerView;
use crate::cli::text::{fitted, percent};
use crate::proto::QuotaCurve;

/// With more voters than this, the largest get bars, and all of them a dot in a second plot.
const MOST_BARRED: usize = 32;
const LARGEST: usize = 15;

const BAR_HEIGHT: u32 = 9;
const NAME_COLUMNS: usize = 34;

/// One figure for each voter.
struct Series {
    name: String,
    colour: RGBColor,
    shares: Vec<f64>,
}

pub(in crate::cli) fn power(path: &Path, view: &PowerView) -> Outcome<()> {
    let (series, mut barred) = (series(view), view.largest_first());
    let is_crowded = barred.len() > MOST_BARRED;
    let mut title = format!(
        "{} against {}",
        if view.reply.estimated { "Estimated power" } else { "Power" },
        view.yardstick()
    );
    if is_crowded {
        title += &format!(": the largest {LARGEST} of {} voters", barred.len());
        barred.truncate(LARGEST);
    }
    let curve = view.reply.quota_curve.as_ref().filter(|curve| !curve.points.is_empty());
    let bars_height = 120 + barred.len() as u32 * (BAR_HEIGHT * (series.len() as u32 + 1));
    let plots = u32::from(is_crowded) + u32::from(curve.is_some());

    save(path, bars_height + plots * PLOT_HEIGHT, |area| {
        let (top, rest) = area.split_vertically(bars_height);
        let (dotted, curved) = rest.split_vertically(u32::from(is_crowded) * PLOT_HEIGHT);
        let names: Vec<_> =
            barred.iter().map(|&voter| fitted(&view.name(voter), NAME_COLUMNS)).collect();
        bars(&top.titled(&title, TITLE_FONT)?, &series, &barred, &names)?;
        if is_crowded {
            dots(&dotted, &series)?;
        }
        curve.map_or(Ok(()), |curve| quota_curve(&curved, curve, view))
    })
}

/// The share, the power, and the power under any proposed plan. With a goal, power is the share
/// among the voters with a population, as in their deviations; any other voter's is on that scale.
fn series(view: &PowerView) -> Vec<Series> {
    let voters = &view.reply.voters;
    let power = |name: &str, colour, mut shares: Vec<f64>| {
        let districts: f64 = shares
            .iter()
            .zip(voters)
            .filter(|(_, voter)| voter.target.is_some())
            .map(|(share, _)| share)
            .sum();
        shares.iter_mut().filter(|_| districts > 0.0).for_each(|share| *share /= districts);
        Series { name: name.to_owned(), colour, shares }
    };
    let shares = match view.goal() {
        Some(_) => voters.iter().map(|voter| voter.target.unwrap_or(0.0)).collect(),
        None => view.vote_shares.clone(),
    };
    let mut series = vec![Series { name: view.yardstick().to_owned(), colour: PLAIN, shares }];
    series.push(power(
        "power",
        PRESENT,
        voters.iter().map(|voter| voter.banzhaf.unwrap_or(0.0)).collect(),
    ));
    series.extend(
        view.plan().map(|plan| power("power under the new plan", MARKED, plan.banzhaf.clone())),
    );
    series
}

fn bars(area: &Area, series: &[Series], voters: &[usize], names: &[String]) -> Drawn {
    // The viewer chooses the font, so this is a generous guess at the width of a name.
    let width = |name: &String| 7 * name.width() + 5 * name.matches(char::is_uppercase).count();
    let names_width = 24 + names.iter().map(width).max().unwrap_or(0) as i32;
    let mut left = names_width.min(300);
    for Series { name, colour, .. } in series {
        area.draw(&Rectangle::new([(left, 12), (left + 12, 24)], colour.filled()))?;
        area.draw(&Text::new(name.as_str(), (left + 18, 18), anchored(FONT, HPos::Left)))?;
        left += 44 + 7 * name.len() as i32;
    }

    let shares = series.iter().flat_map(|series| voters.iter().map(|&voter| series.shares[voter]));
    let (widest, rows) = (shares.fold(1e-9, f64::max), voters.len() as f64);
    let mut chart = ChartBuilder::on(area)
        .margin_top(36)
        .margin_left(names_width)
        .margin_right(24)
        .x_label_area_size(36)
        .build_cartesian_2d(0.0..1.1 * widest, rows..0.0)?;
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh().x_labels(8).max_light_lines(0).bold_line_style(RULED);
    mesh.label_style(FONT).x_label_formatter(&brief_percent).draw()?;

    let slot = 1.0 / (series.len() + 1) as f64;
    for (row, (&voter, name)) in (0..).map(f64::from).zip(voters.iter().zip(names)) {
        let label = Text::new(name.clone(), (-8, 0), anchored(FONT, HPos::Right));
        chart.plotting_area().draw(&(EmptyElement::at((0.0, row + 0.5)) + label))?;
        for (place, Series { colour, shares, .. }) in (0..).map(f64::from).zip(series) {
            let (top, share) = (row + (place + 0.5) * slot, shares[voter]);
            let figure = Text::new(percent(share, 2), (4, 0), anchored((FONT.0, 11), HPos::Left));
            chart
                .plotting_area()
                .draw(&Rectangle::new([(0.0, top), (share, top + 0.85 * slot)], colour.filled()))?;
            chart.plotting_area().draw(&(EmptyElement::at((share, top + 0.5 * slot)) + figure))?;
        }
    }
    Ok(())
}

fn anchored(font: (&'static str, u32), side: HPos) -> TextStyle<'static> {
    TextStyle::from(font).pos(Pos::new(side, VPos::Center))
}

/// Every voter's power over its share, against that share on a logarithmic axis.
fn dots(area: &Area, series: &[Series]) -> Drawn {
    let (shares, powers) = (&series[0], &series[1..]);
    let points = |power: &Series| -> Vec<(f64, f64)> {
        let pairs = shares.shares.iter().zip(&power.shares).filter(|&(&share, _)| share > 0.0);
        pairs.map(|(share, power)| (share.log10(), power / share - 1.0)).collect()
    };
    let all = || powers.iter().flat_map(points);
    let (left, right) = extent(all().map(|(x, _)| x)).unwrap_or_default();
    let (low, high) = extent(all().map(|(_, y)| y).chain([-0.01, 0.01])).unwrap_or_default();
    let (left, right, room) =
        ((left - 0.05).floor(), (right + 0.05).ceil().min(0.1), 0.08 * (high - low));
    let x = Axis { title: &shares.name, low: left, high: right, label: &decade_percent };
    let y = Axis {
        title: "power above or below share",
        low: low - room,
        high: high + room,
        label: &brief_percent,
    };
    let mut plot = plot(area, "All voters", x, y)?;
    plot.draw_series(LineSeries::new([(left, 0.0), (right, 0.0)], PLAIN.stroke_width(2)))?;
    for power in powers {
        // Of thousands of dots on one pixel, one is enough.
        let mut pixels = BTreeSet::new();
        let distinct: Vec<_> = points(power)
            .into_iter()
            .filter(|point| pixels.insert(plot.backend_coord(point)))
            .collect();
        plot.draw_series(
            distinct.into_iter().map(|point| Circle::new(point, 3, power.colour.mix(0.6).filled())),
        )?;
    }
    Ok(())
}

fn quota_curve(area: &Area, curve: &QuotaCurve, view: &PowerView) -> Drawn {
    // On a linear axis the far quotas would flatten the dip that matters.
    let height = |deviation: f64| deviation.max(1e-5).log10();
    let point =
        |quota: &str, deviation| Some((quota.parse().ok()?, height(view.measured(deviation?))));
    let points: Vec<(f64, f64)> =
        curve.points.iter().filter_map(|tried| point(&tried.quota, tried.deviation)).collect();
    let (left, right) = extent(points.iter().map(|&(quota, _)| quota)).unwrap_or_default();
    let (low, high) = extent(points.iter().map(|&(_, height)| height)).unwrap_or_default();
    let fairest = view.plan().and_then(|plan| point(&plan.quota, plan.deviation));
    let title = view.plan().and_then(|plan| {
        let (measure, least) = (view.measure_name(), percent(view.measured(plan.deviation?), 2));
        Some(format!("The fairest quota is {}, with a {measure} of {least}", plan.quota))
    });

    let x = Axis { title: "quota", low: left, high: right, label: &|&quota| brief(quota) };
    let (low, high) = ((low - 0.05).floor(), (high + 0.05).ceil());
    let y = Axis { title: view.measure_name(), low, high, label: &decade_percent };
    let mut plot = plot(area, &title.unwrap_or_default(), x, y)?;
    plot.draw_series(LineSeries::new(points, PRESENT.stroke_width(2)))?;
    plot.draw_series(fairest.map(|point| Circle::new(point, 5, MARKED.filled())))?;
    Ok(())
}

/// Labels a logarithmic axis of shares at the powers of ten.
fn decade_percent(power: &f64) -> String {
    decade(*power).as_ref().map(brief_percent).unwrap_or_default()
}
