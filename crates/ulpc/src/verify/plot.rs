//! The worst error against the first argument, with a panel for each finding.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use ulpc_verify::audit::{Axis, Finding};

use super::text::{decimal, error};

const PANEL: (u32, u32) = (920, 380);
const TICKS: usize = 11;
/// Colours that stay apart for colour-blind readers.
const WITHIN: RGBColor = RGBColor(0, 114, 178);
const BEYOND: RGBColor = RGBColor(213, 94, 0);
/// The scale shows at most this many times the bound, so that one huge error hides no other.
const HEADROOM: f64 = 8.0;

pub fn of(findings: &[Finding]) -> Result<String> {
    let mut text = String::new();
    let page = SVGBackend::with_string(&mut text, (PANEL.0, PANEL.1 * findings.len() as u32))
        .into_drawing_area();
    page.fill(&WHITE)?;
    page.split_evenly((findings.len(), 1))
        .iter()
        .zip(findings)
        .try_for_each(|(area, finding)| draw(area, finding))?;
    page.present()?;
    drop(page);
    Ok(text)
}

fn draw(area: &DrawingArea<SVGBackend, Shift>, finding: &Finding) -> Result<()> {
    let (Finding { claim, evidence, tally, .. }, axis) = (finding, Axis::of(&finding.claim));
    let errors = || tally.profile.iter().map(|ulps| ulps.0);
    let shown = errors().filter(|&ulps| {
        ulps.is_finite() && claim.bound.is_none_or(|bound| ulps <= HEADROOM * bound)
    });
    let top = 1.15 * shown.fold(claim.bound.unwrap_or(0.5), f64::max);
    let at = tally.worst.iter().map(|worst| {
        format!(
            " at {}",
            Vec::from_iter(worst.input.0.iter().map(|&x| decimal(claim.format, x))).join(", ")
        )
    });
    let summary = format!(
        "Stated: {}. Worst error: {}{} ({evidence}).",
        claim.terms(),
        error(tally.worst_ulps()),
        String::from_iter(at)
    );
    area.draw(&Text::new(claim.to_string(), (12, 10), ("sans-serif", 21)))?;
    area.draw(&Text::new(summary, (12, 36), ("sans-serif", 17)))?;

    let width = Axis::BINS as f64;
    let mut chart = ChartBuilder::on(area)
        .margin(30)
        .margin_top(66)
        .margin_left(8)
        .margin_bottom(8)
        .x_label_area_size(46)
        .y_label_area_size(80)
        .build_cartesian_2d(0.0..width, 0.0..top)?;
    let has_orange = errors().any(|ulps| claim.is_exceeded_by(ulps) || ulps > top);
    let key = if has_orange {
        ". Orange is beyond the bound, and off the scale where it reaches the top"
    } else {
        ""
    };
    (chart
        .configure_mesh()
        .disable_x_mesh()
        .x_labels(0)
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1)))
    .y_labels(6)
    .y_label_formatter(&|&ulps| short((ulps * 1e6).round() / 1e6))
    .x_desc(format!(
        "{}, on a squeezed logarithmic scale{key}",
        if claim.function.arity() == 1 { "Input" } else { "First argument" }
    ))
    .y_desc("Worst error in ULP")
    .label_style(("sans-serif", 17))
    .draw()?;
    let bar = |(bin, ulps): (usize, f64), is_beyond: bool| {
        // A single bad bin must not go unseen.
        let (colour, spread) = if is_beyond { (BEYOND, 1.0) } else { (WITHIN, 0.0) };
        let corners = [(bin as f64 - spread, 0.0), (bin as f64 + 1.0 + spread, ulps.min(top))];
        (ulps > top / 500.0 && is_beyond == (claim.is_exceeded_by(ulps) || ulps > top))
            .then(|| Rectangle::new(corners, colour.filled()))
    };
    for is_beyond in [false, true] {
        chart.draw_series(errors().enumerate().filter_map(|peak| bar(peak, is_beyond)))?;
    }
    let line = |bound| DashedLineSeries::new([(0.0, bound), (width, bound)], 7, 5, BLACK.into());
    chart.draw_series(claim.bound.into_iter().flat_map(line))?;
    let style = TextStyle::from(("sans-serif", 17)).pos(Pos::new(HPos::Center, VPos::Top));
    let tick = |x: f64| {
        EmptyElement::at((axis.place(x), 0.0))
            + PathElement::new([(0, 0), (0, 6)], BLACK)
            + Text::new(short(x), (0, 9), style.clone())
    };
    chart.draw_series(ticks(&axis).into_iter().map(tick))?;
    Ok(())
}

fn short(value: f64) -> String {
    if value == 0.0 || (1e-3..1e5).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// The roundest numbers that keep their distance.
fn ticks(axis: &Axis) -> Vec<f64> {
    let parse = |text: String| text.parse::<f64>().ok();
    let powers = (0..=308)
        .flat_map(|exponent| [exponent, -exponent])
        .filter_map(|exponent| parse(format!("1e{exponent}")));
    let (low, high) = (axis.ends.low, axis.ends.high);
    let between = (0..=64).map(|step| low + (high - low) * f64::from(step) / 64.0);
    let rounded = (0..17)
        .flat_map(|digits| between.clone().filter_map(move |x| parse(format!("{x:.digits$e}"))));
    let mut ticks = Vec::<f64>::new();
    for x in [0.0]
        .into_iter()
        .chain(powers.flat_map(|x| [x, -x]))
        .chain(rounded)
        .filter(|&x| axis.ends.contains(x))
    {
        if ticks.iter().all(|&other| {
            (axis.place(x) - axis.place(other)).abs() > (Axis::BINS / (TICKS + 2)) as f64
        }) {
            ticks.push(x);
        }
    }
    ticks
}
