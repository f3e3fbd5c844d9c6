//! Draws the learning curve.

use anyhow::Result;
use plotters::prelude::*;

use crate::nn::model::LearningCurvePoint;

/// It also tells a curve of any release from a file of the user's.
pub const TIME_AXIS_LABEL: &str = "Minutes of training";
const CHART_WIDTH_PX: u32 = 800;
const CHART_HEIGHT_PX: u32 = 320;
/// The axes reach at least this far, so that neither has an empty range.
const MIN_X_AXIS_MINUTES: f64 = 1e-3;
const MIN_Y_AXIS_VALUE: f64 = 1e-9;
/// The y axis ends at this multiple of the highest value, so that the line stays off the edge.
const Y_AXIS_HEADROOM: f64 = 1.05;

/// An SVG file with the mean score over time, and below it the loss if there is one.
pub fn draw_curve(curve: &[LearningCurvePoint]) -> Result<String> {
    let series = |value: fn(&LearningCurvePoint) -> Option<f64>| -> Vec<(f64, f64)> {
        curve
            .iter()
            .filter_map(|point| Some((point.seconds / 60.0, value(point)?)))
            .collect()
    };
    let mut charts = vec![
        (
            "Mean score with no search",
            series(|point| Some(point.mean_score)),
        ),
        ("Loss", series(|point| point.loss)),
    ];
    charts.retain(|(_, points)| !points.is_empty());
    let mut svg = String::new();
    let page = SVGBackend::with_string(
        &mut svg,
        (CHART_WIDTH_PX, CHART_HEIGHT_PX * charts.len().max(1) as u32),
    )
    .into_drawing_area();
    page.fill(&WHITE)?;
    for (area, (title, points)) in page
        .split_evenly((charts.len().max(1), 1))
        .iter()
        .zip(charts)
    {
        let (minutes, highest) = points
            .iter()
            .fold((MIN_X_AXIS_MINUTES, MIN_Y_AXIS_VALUE), |(x, y), point| {
                (point.0.max(x), point.1.max(y))
            });
        let mut chart = ChartBuilder::on(area)
            .caption(title, ("sans-serif", 20))
            .margin(16)
            .x_label_area_size(40)
            .y_label_area_size(70)
            .build_cartesian_2d(0.0..minutes, 0.0..highest * Y_AXIS_HEADROOM)?;
        chart
            .configure_mesh()
            .x_desc(TIME_AXIS_LABEL)
            .max_light_lines(0)
            .label_style(("sans-serif", 15))
            .draw()?;
        chart.draw_series(LineSeries::new(
            points,
            RGBColor(214, 84, 40).stroke_width(2),
        ))?;
    }
    page.present()?;
    drop(page);
    Ok(svg)
}
