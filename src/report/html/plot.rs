//! The small plot of an edge's relation. Its markup is in templates/plot.html.

use itertools::Itertools;

use crate::discover::Relation;
use crate::words::printable;

/// The area of the data within the picture: left, right, bottom and top.
const AREA: [f64; 4] = [72.0, 360.0, 132.0, 10.0];
/// The letters that fit along the axis.
const AXIS_LETTERS: usize = 48;

/// Places are in the picture's own units.
pub(super) struct Plot {
    pub caption: String,
    /// Each group's place, its mean, and the ends of its bar.
    pub points: Vec<[f64; 4]>,
    /// Whether the groups lie on a scale, so that a line may join them.
    pub is_joined: bool,
    pub x_ticks: Vec<(f64, String)>,
    pub y_ticks: Vec<(f64, String)>,
}

impl Plot {
    pub fn of(relation: &Relation) -> Option<Self> {
        let Relation { x, y, level, labels, groups } = relation;
        let [left, right, bottom, top] = AREA;
        let bar = |&[_, mean, spread]: &[f64; 3]| {
            if level.is_some() { [mean; 2] } else { [mean - spread, mean + spread] }
        };
        let (first, last) = groups.iter().map(|group| group[0]).minmax().into_option()?;
        let (low, high) = groups.iter().flat_map(bar).minmax().into_option()?;
        let share =
            |value: f64, from: f64, to: f64| if to > from { (value - from) / (to - from) } else { 0.5 };
        let across = |value: f64| left + (right - left) * (0.05 + 0.9 * share(value, first, last));
        let up = |value: f64| bottom + (top - bottom) * share(value, low, high);
        let ticks = |place: &dyn Fn(f64) -> f64, from: f64, to: f64| {
            [from, from.midpoint(to), to].map(|value| (place(value), number(value, to - from))).into()
        };
        let label = |(group, label): (&[f64; 3], &String)| {
            (across(group[0]), printable(label).chars().take(AXIS_LETTERS / labels.len()).collect())
        };
        let point = |group: &[f64; 3]| [across(group[0]), up(group[1]), up(bar(group)[0]), up(bar(group)[1])];
        Some(Self {
            caption: match level {
                Some(level) => {
                    format!("The share of rows in which {y} is {level}, by {x}. Nothing is held fixed.")
                }
                None => {
                    format!("The mean of {y} by {x}, with one standard deviation. Nothing is held fixed.")
                }
            },
            points: groups.iter().map(point).collect(),
            is_joined: labels.is_empty(),
            x_ticks: if labels.is_empty() {
                ticks(&across, first, last)
            } else {
                groups.iter().zip(labels).map(label).collect()
            },
            y_ticks: ticks(&up, low, high),
        })
    }
}

/// With the digits that tell apart values in this range.
fn number(value: f64, range: f64) -> String {
    let decimals = (1.0 - range.log10()).ceil().clamp(0.0, 9.0) as usize;
    let plain = format!("{value:.decimals$}");
    let plain = if plain.parse() == Ok(0.0) { "0".into() } else { plain };
    if plain.len() > 9 { format!("{value:.2e}") } else { plain }
}
