//! Whether a row tells anything about the next few of its series.

use std::ops::Range;

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use statrs::statistics::Statistics;

use super::Found;
use super::groups::Labels;
use crate::tuning;

const MOST_LAGS: usize = 8;
/// Memory too faint to show in so many rows does no harm.
const MOST_ROWS: usize = 20_000;
/// A smooth curve is nearly flat over so few rows.
const LOCAL_ROWS: usize = 12;
/// An age goes against the date of birth at least so closely.
const AGE: f64 = -0.95;

/// What counts as memory.
#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    /// Any, beyond the levels of the date's finest part if that has a column of its own.
    Dated(Option<&'a Labels>),
    /// Any that is not faint.
    Whole,
    /// The same, beyond what the clock would do as a cause.
    Local,
}

/// Whether a column falls as the dates rise, so that they are dates of birth.
pub(super) fn has_age(found: &Found, views: &[&[f32]]) -> bool {
    let correlation = |view: &&[f32]| {
        let cells = found.order.iter().zip(0..).filter(|(row, _)| !view[**row].is_nan());
        let (ranks, places): (Vec<_>, Vec<_>) =
            cells.map(|(&row, at)| (f64::from(view[row]), f64::from(at))).unzip();
        (&ranks).covariance(&places) / ((&ranks).std_dev() * (&places).std_dev())
    };
    views.iter().map(correlation).any(|own| own < AGE)
}

/// If some column goes with its own past or another's, more than if each group's rows were shuffled: the mean over the
/// columns of their largest squared deviations from that.
pub(super) fn of(found: &Found, views: &[&[f32]], scope: Scope) -> Option<f64> {
    let rows = found.order.len().min(MOST_ROWS);
    let panel = found.panel.select(&Vec::from_iter(0..rows));
    let mut cells = DMatrix::from_fn(rows, views.len(), |row, v| f64::from(views[v][found.order[row]]));
    let mut groups = panel.groups();
    let mut lags = MOST_LAGS;
    if let Scope::Dated(Some(parts)) = scope {
        let of_row = found.order[..rows].iter().map(|&row| parts.of_row[row]);
        of_row.zip(0..).into_group_map().values().for_each(|rows| centre(&mut cells, rows));
        lags = lags.min(parts.count - 1);
    }
    if let Scope::Local = scope {
        let steps = panel.times.iter().filter(|_| groups.len() > 1).flat_map(|times| &times.steps);
        steps.zip(0..).into_group_map().values().for_each(|rows| centre(&mut cells, rows));
        let runs = |rows: Range<usize>| {
            rows.clone().step_by(LOCAL_ROWS).map(move |at| at..rows.end.min(at + LOCAL_ROWS))
        };
        groups = groups.into_iter().flat_map(runs).collect();
    }
    groups.iter().for_each(|rows| centre(&mut cells, &rows.clone().collect_vec()));
    cells.apply(|x| *x = if x.is_nan() { 0.0 } else { *x });
    let least = if let Scope::Dated(_) = scope { 0.0 } else { tuning::PLAIN_MEMORY.powi(2) * rows as f64 };
    let needed = 2.0 * ((MOST_LAGS * views.len().pow(2)) as f64).ln() + tuning::PLAIN_DEVIATIONS.powi(2);
    let at_lag = |lag: usize| {
        // A row's neighbour in a shuffled group is, on average, the mean of the other rows.
        let (mut earlier, mut weights) = (DMatrix::zeros(rows, views.len()), vec![0.0; rows]);
        for group in groups.iter().filter(|group| group.len() > 2) {
            let pairs = (group.start + lag..group.end).map(|row| (row, row - lag));
            weights[group.clone()].fill(pairs.len() as f64 / (group.len() * (group.len() - 1)) as f64);
            pairs.for_each(|(row, before)| earlier.set_row(row, &cells.row(before)));
        }
        let expected = DMatrix::from_fn(rows, views.len(), |row, v| weights[row] * cells[(row, v)]);
        let sums = cells.transpose() * (&earlier + expected);
        // The first variance allows for uneven spread, and the second for rare events that never coincide.
        let (now, then) = (cells.map(|x| x * x), earlier.map(|x| x * x));
        let variances = (now.transpose() * &then).sup(&(now.row_mean_tr() * then.row_sum()));
        let squares = sums.zip_map(&variances, |sum, variance| sum * sum / variance.max(1e-6));
        DVector::from_iterator(views.len(), squares.row_iter().map(|own| own.max()))
    };
    let plainest = (1..=lags).map(at_lag).reduce(|a, b| a.sup(&b))?;
    plainest.iter().any(|&own| own > needed.max(least)).then(|| plainest.mean())
}

/// Takes out each column's mean in these rows.
fn centre(cells: &mut DMatrix<f64>, rows: &[usize]) {
    for mut column in cells.column_iter_mut() {
        let mean = rows.iter().map(|&row| column[row]).filter(|x| !x.is_nan()).mean();
        rows.iter().for_each(|&row| column[row] -= mean);
    }
}
