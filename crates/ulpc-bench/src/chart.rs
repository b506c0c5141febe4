//! The chart of speed against error: a small panel for each function, on the same axes.

use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

pub struct Point {
    pub library: String,
    /// In ULP, as stated.
    pub bound: f64,
    /// In ns per element.
    pub time: f64,
}

/// Colours that stay apart for colour-blind readers.
const LIBRARIES: [(&str, RGBColor); 5] = [
    ("SVML", RGBColor(0, 114, 178)),
    ("SLEEF", RGBColor(0, 158, 115)),
    ("libmvec", RGBColor(204, 121, 167)),
    ("CORE-MATH", RGBColor(90, 90, 90)),
    ("ulpc", RGBColor(213, 94, 0)),
];
const COLUMNS: usize = 6;
const PANEL: (u32, u32) = (190, 165);
const HEADING: u32 = 64;

pub fn draw(
    path: &Path,
    subject: &str,
    presets: [f64; 4],
    panels: &[(String, Vec<Point>)],
) -> Result<()> {
    let rows = panels.len().div_ceil(COLUMNS);
    let size = (PANEL.0 * COLUMNS as u32, PANEL.1 * rows as u32 + HEADING);
    let page = SVGBackend::new(path, size).into_drawing_area();
    page.fill(&WHITE)?;
    let (heading, grid) = page.split_vertically(HEADING);
    let title =
        format!("{subject}: ns per element against the stated bound in ULP. Lower is faster.");
    heading.draw(&Text::new(title, (12, 10), ("sans-serif", 21)))?;
    for ((name, colour), left) in LIBRARIES.into_iter().rev().zip((18..).step_by(110)) {
        heading.draw(&Circle::new((left, 46), 5, colour.filled()))?;
        heading.draw(&Text::new(name, (left + 10, 40), ("sans-serif", 17)))?;
    }
    for (area, (function, points)) in grid.split_evenly((rows, COLUMNS)).iter().zip(panels) {
        draw_panel(area, function, presets, points)?;
    }
    Ok(page.present()?)
}

fn draw_panel(
    area: &DrawingArea<SVGBackend, Shift>,
    function: &str,
    presets: [f64; 4],
    points: &[Point],
) -> Result<()> {
    // The presets are evenly spaced, and any other bound lies between them by its logarithm.
    let place = |bound: f64| {
        let left = presets[1..3].iter().filter(|&&preset| preset <= bound).count();
        left as f64 + (bound / presets[left]).log(presets[left + 1] / presets[left])
    };
    let mut chart = ChartBuilder::on(area)
        .caption(function, ("sans-serif", 17))
        .margin(5)
        .x_label_area_size(18)
        .y_label_area_size(28)
        .build_cartesian_2d(-0.3..3.3, (0.1..40.0).log_scale())?;
    (chart.configure_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.1)))
        .x_labels(presets.len())
        .x_label_formatter(&|at: &f64| match presets[at.round() as usize] {
            preset if preset > 9999.0 => format!("2^{}", preset.log2()),
            preset => preset.to_string(),
        })
        .y_labels(3)
        .y_label_formatter(&|time| time.to_string())
        .label_style(("sans-serif", 14))
        .draw()?;
    for (name, colour) in LIBRARIES {
        let own = points.iter().filter(|point| point.library == name);
        let mut line = Vec::from_iter(own.map(|point| (place(point.bound), point.time)));
        line.sort_by(|a, b| a.0.total_cmp(&b.0));
        let width = if name == "ulpc" { 3 } else { 1 };
        chart.draw_series(
            LineSeries::new(line, colour.filled().stroke_width(width)).point_size(2),
        )?;
    }
    Ok(())
}
