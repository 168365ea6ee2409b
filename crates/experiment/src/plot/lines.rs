//! Small line charts side by side, under one legend.

use std::f64::consts::TAU;

use super::Svg;
use super::canvas::{BLUE, Canvas, FAINT, Font, GRID, INK, Point, text_width};
use crate::stats::Summary;

/// Okabe and Ito's colours, which stay apart under colour blindness.
const COLOURS: [&str; 7] = [BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK];
/// Markers as regular polygons: corners, and the first one's angle in turns. There are fewer
/// than colours, so that 35 series all differ.
const MARKERS: [(u8, f64); 5] = [(10, 0.0), (4, 0.125), (3, 0.75), (4, 0.0), (3, 0.25)];

const PANEL: Point = (290.0, 230.0);
const MARGIN: f64 = 16.0;
const LEGEND_ROW: f64 = 20.0;

/// Panels that show the same series, each on scales of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct LineChart {
    /// What the horizontal axis shows.
    pub x_label: String,
    /// The series' names, for the legend.
    pub series: Vec<String>,
    /// The panels, row by row.
    pub panels: Vec<Panel>,
    /// The most panels in a row.
    pub columns: usize,
}

/// One set of axes in a [`LineChart`].
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    /// Written above the axes.
    pub title: String,
    /// Where the series were measured, ascending.
    pub x: Vec<f64>,
    /// `values[series][x]`, drawn with a whisker of one deviation each way. `None` leaves a gap.
    pub values: Vec<Vec<Option<Summary>>>,
}

impl LineChart {
    /// Draws the chart.
    pub fn draw(&self) -> Svg {
        let columns = self.columns.min(self.panels.len()).max(1);
        let widest_entry = self.series.iter().map(|name| legend_width(name)).fold(0.0, f64::max);
        let width = (columns as f64 * PANEL.0).max(widest_entry) + 2.0 * MARGIN;
        let mut canvas = Canvas::default();
        let top = self.draw_legend(&mut canvas, width);
        for (index, panel) in self.panels.iter().enumerate() {
            let (column, row) = ((index % columns) as f64, (index / columns) as f64);
            self.draw_panel(&mut canvas, panel, (MARGIN + column * PANEL.0, top + row * PANEL.1));
        }
        let height = top + self.panels.len().div_ceil(columns) as f64 * PANEL.1;
        canvas.finish(
            (width, height),
            &format!("{} against {}", self.series.join(", "), self.x_label),
        )
    }

    /// Returns where the legend ends.
    fn draw_legend(&self, canvas: &mut Canvas, width: f64) -> f64 {
        let (mut x, mut y) = (MARGIN, MARGIN);
        for (series, name) in self.series.iter().enumerate() {
            if x > MARGIN && x + legend_width(name) > width {
                (x, y) = (MARGIN, y + LEGEND_ROW);
            }
            canvas.line(&[(x, y), (x + 22.0, y)], colour(series), 1.8);
            draw_marker(canvas, series, (x + 11.0, y), name);
            canvas.text((x + 28.0, y), name, Font::START);
            x += legend_width(name);
        }
        y + LEGEND_ROW
    }

    fn draw_panel(&self, canvas: &mut Canvas, panel: &Panel, (x, y): Point) {
        let (left, right, top, bottom) =
            (x + 46.0, x + PANEL.0 - 14.0, y + 26.0, y + PANEL.1 - 48.0);
        let ends = panel.values.iter().flatten().flatten().flat_map(|&value| whisker(value));
        let vertical = Axis::covering(ends);
        let horizontal = Axis::covering(panel.x.iter().copied());
        let x_at = |value| left + 10.0 + horizontal.share(value) * (right - left - 20.0);
        let y_at = |value| bottom - vertical.share(value) * (bottom - top);

        let centre = f64::midpoint(left, right);
        canvas.text((centre, y + 10.0), &panel.title, Font::MIDDLE.bold());
        canvas.text((centre, bottom + 30.0), &self.x_label, Font::MIDDLE.coloured(FAINT));
        for (tick, label) in vertical.ticks() {
            canvas.line(&[(left, y_at(tick)), (right, y_at(tick))], GRID, 1.0);
            canvas.text((left - 6.0, y_at(tick)), &label, Font::END.coloured(FAINT));
        }
        canvas.line(&[(left, bottom), (right, bottom)], FAINT, 1.0);
        for (tick, label) in horizontal.ticks() {
            canvas.line(&[(x_at(tick), bottom), (x_at(tick), bottom + 4.0)], FAINT, 1.0);
            canvas.text((x_at(tick), bottom + 14.0), &label, Font::MIDDLE.coloured(FAINT));
        }

        for (series, (name, values)) in self.series.iter().zip(&panel.values).enumerate() {
            // Series stand slightly apart, so that their whiskers do not hide each other.
            let nudge = 10.0 * ((series as f64 + 0.5) / self.series.len() as f64 - 0.5);
            let mut previous = None;
            for (&x, &value) in panel.x.iter().zip(values) {
                let point = value.map(|value| (x_at(x) + nudge, y_at(value.mean)));
                if let (Some(point), Some(value)) = (point, value) {
                    canvas.line(
                        &whisker(value).map(|end| (point.0, y_at(end))),
                        colour(series),
                        0.7,
                    );
                    if let Some(previous) = previous {
                        canvas.line(&[previous, point], colour(series), 1.8);
                    }
                    draw_marker(canvas, series, point, &format!("{name}: {:.3}", value.mean));
                }
                previous = point;
            }
        }
    }
}

fn whisker(Summary { mean, sd }: Summary) -> [f64; 2] {
    [mean - sd.unwrap_or(0.0), mean + sd.unwrap_or(0.0)]
}

fn legend_width(name: &str) -> f64 {
    text_width(name) + 44.0
}

fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

fn draw_marker(canvas: &mut Canvas, series: usize, (x, y): Point, tooltip: &str) {
    let (corners, start) = MARKERS[series % MARKERS.len()];
    let radius = 2.6 + 7.0 / f64::from(corners);
    let corner = |index: u8| {
        let (sin, cos) = (TAU * (start + f64::from(index) / f64::from(corners))).sin_cos();
        (x + radius * cos, y + radius * sin)
    };
    canvas.polygon(&(0..corners).map(corner).collect::<Vec<_>>(), colour(series), tooltip);
}

/// A scale from `first × step` to `last × step`, where `step` is 1, 2 or 5 times a power of ten.
struct Axis {
    step: f64,
    first: i64,
    last: i64,
}

impl Axis {
    fn covering(values: impl Iterator<Item = f64>) -> Self {
        const STEPS: f64 = 5.0;
        /// Keeps a value that is a tick but for rounding from adding another.
        const SLACK: f64 = 1e-9;
        let (low, high) = values
            .filter(|value| value.is_finite())
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0.0, 1.0));
        let least_step = if high - low > SLACK { (high - low) / STEPS } else { 0.1 };
        let power = 10_f64.powf(least_step.log10().floor());
        let step =
            power * [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= least_step).unwrap_or(10.0);
        let first = (low / step + SLACK).floor() as i64;
        Self {
            step,
            first,
            last: ((high / step - SLACK).ceil() as i64).max(first.saturating_add(1)),
        }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    fn share(&self, value: f64) -> f64 {
        (value / self.step - self.first as f64) / (self.last - self.first) as f64
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10() - 0.01).ceil().max(0.0) as usize;
        (self.first..=self.last).map(move |index| {
            let tick = index as f64 * self.step;
            (tick, format!("{tick:.decimals$}"))
        })
    }
}
