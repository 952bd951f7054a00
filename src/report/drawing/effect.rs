//! An effect as a figure: its response over time, its dose-response curve, or else its intervals. The markup is in templates/effect.svg.

use askama::Template;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::effect::{Contrast, Dose, Effect, Response};
use crate::report::summary::effect::figures;
use crate::report::text::{LISTED, wrapped};

const WIDTH: f64 = 680.0;
/// The left and right edges of the data.
const SIDES: [f64; 2] = [84.0, 650.0];
const LINE: f64 = 18.0;
/// The letters that fit on a line.
const LETTERS: usize = 96;
const CURVE_HEIGHT: f64 = 280.0;

#[derive(Default, Template)]
#[template(path = "effect.svg")]
struct Figure {
    title: String,
    /// Each line of text, with its baseline.
    lines: Vec<(f64, String)>,
    /// The top and the bottom of the data, if there are any.
    area: Option<[f64; 2]>,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    labels: [String; 2],
    curve: Vec<[f64; 2]>,
    band: Vec<[f64; 2]>,
    /// Each interval's height, and the places of its low end, its estimate and its high end.
    bars: Vec<[f64; 4]>,
    zero: Option<f64>,
    height: f64,
}

/// The effect as a standalone SVG picture.
pub fn effect_svg(effect: &Effect) -> String {
    let mut figure = Figure { title: effect.headline(), height: 8.0, ..Figure::default() };
    figure.write(&effect.headline());
    effect
        .finding()
        .iter()
        .chain(&effect.overlap())
        .chain(&effect.warnings)
        .for_each(|line| figure.write(line));
    match (&effect.dose_response, effect.first()) {
        (_, Some(first)) if !effect.response.is_empty() => {
            figure.labels = ["steps later".into(), format!("change in {}", effect.measure(first))];
            let point = |step: &Response| Dose {
                dose: step.lag as f64,
                mean: step.estimate,
                interval: step.interval,
            };
            figure.draw_curve(&effect.response.iter().map(point).collect_vec());
        }
        (Some(response), Some(first)) => {
            figure.labels = [format!("{}, as set", effect.of), effect.measure(first)];
            figure.draw_curve(&response.points);
        }
        _ => figure.draw_intervals(effect),
    }
    if figure.area.is_some() {
        figure.height += 48.0;
    }
    if effect.dose_response.is_some() {
        figure.write("The band is a 95% interval at each dose, if the graph is right.");
    }
    let unless = effect.possible.first().filter(|_| !effect.response.is_empty()).map(|own| &own.assumes);
    effect
        .assumes
        .as_ref()
        .or(unless)
        .inspect(|assumes| figure.write(&format!("It assumes that {assumes}.")));
    figure.height += 14.0;
    figure.to_string()
}

impl Figure {
    fn write(&mut self, text: &str) {
        for line in wrapped(text, LETTERS) {
            self.height += LINE;
            self.lines.push((self.height, line));
        }
    }

    fn draw_curve(&mut self, points: &[Dose]) {
        let (top, bottom) = (self.height + LINE, self.height + LINE + CURVE_HEIGHT);
        let across = Axis::new(points.iter().map(|point| point.dose), SIDES);
        let up = Axis::new(points.iter().flat_map(|point| point.interval), [bottom, top]);
        let edge = |end: usize| points.iter().map(move |point| (point.dose, point.interval[end]));
        let place = |(x, y): (f64, f64)| [across.place(x), up.place(y)];
        self.curve = points.iter().map(|point| place((point.dose, point.mean))).collect();
        self.band = edge(0).chain(edge(1).rev()).map(place).collect();
        (self.x_ticks, self.y_ticks) = (across.ticks(), up.ticks());
        (self.area, self.height) = (Some([top, bottom]), bottom);
    }

    fn draw_intervals(&mut self, effect: &Effect) {
        let own = effect
            .contrasts
            .iter()
            .map(|own| (own, format!("{}, {}", effect.action(own), effect.measure(own))));
        let possible = effect.possible.iter().map(|one| (&one.contrast, format!("If {}", one.assumes)));
        let entries: Vec<(&Contrast, String)> = own.chain(possible).take(LISTED).collect();
        let Some(first) = entries.first() else { return };
        self.labels[0] = match effect.possible.is_empty() {
            true => "change, with its 95% interval".into(),
            false => format!("change in {} from setting {}", effect.measure(first.0), effect.action(first.0)),
        };
        let across = Axis::new(entries.iter().flat_map(|entry| entry.0.interval).chain([0.0]), SIDES);
        self.height += LINE / 2.0;
        let top = self.height;
        for (contrast, label) in entries {
            let ([estimate, interval], [low, high]) =
                (figures(contrast), contrast.interval.map(|end| across.place(end)));
            self.write(&if low < high { format!("{label}: {estimate} ({interval})") } else { label });
            self.bars.push([self.height + 14.0, low, across.place(contrast.estimate), high]);
            self.height += 28.0;
        }
        (self.area, self.x_ticks, self.zero) =
            (Some([top, self.height]), across.ticks(), Some(across.place(0.0)));
    }

    /// A label's size, which shrinks until it fits so many units.
    fn size(&self, label: &str, room: f64) -> f64 {
        (room / (0.6 * label.width().max(1) as f64)).min(13.0).floor()
    }
}

/// A range of values, and where its ends lie in the picture.
struct Axis {
    range: [f64; 2],
    ends: [f64; 2],
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, ends: [f64; 2]) -> Self {
        let (low, high) = values.minmax().into_option().unwrap_or_default();
        let margin = if high > low { 0.04 * (high - low) } else { 1.0 };
        Self { range: [low - margin, high + margin], ends }
    }

    fn place(&self, value: f64) -> f64 {
        let ([low, high], [start, end]) = (self.range, self.ends);
        start + (end - start) * (value - low) / (high - low)
    }

    /// Up to seven round values.
    fn ticks(&self) -> Vec<(f64, String)> {
        let least = (self.range[1] - self.range[0]) / 7.0;
        let unit = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|by| by * unit)
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(10.0 * unit);
        let tick = |value: f64| {
            let plain = format!("{value:.*}", (-step.log10()).ceil() as usize);
            (self.place(value), if plain.len() > 9 { format!("{value:.2e}") } else { plain })
        };
        let values = (0..8).map(|at| ((self.range[0] / step).ceil() + f64::from(at)) * step + 0.0);
        values.filter(|&value| value <= self.range[1]).map(tick).collect()
    }
}
