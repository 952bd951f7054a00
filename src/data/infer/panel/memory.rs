//! Whether a row tells anything about the next few of its series.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::Found;
use super::views::Views;
use crate::tuning;

const MOST_LAGS: usize = 8;
/// Memory too faint to show in so many rows does no harm.
const MOST_ROWS: usize = 20_000;

/// Whether some column goes with its own past or another's, more than if each group's rows were shuffled.
pub(super) fn is_shown(found: &Found, views: &Views) -> bool {
    let views = views.without(&found.columns().chain(&found.calendar).collect_vec());
    let rows = found.order.len().min(MOST_ROWS);
    let panel = found.panel.select(&Vec::from_iter(0..rows));
    let mut cells = DMatrix::from_fn(rows, views.len(), |row, v| f64::from(views[v][found.order[row]]));
    let groups = panel.groups();
    for (group, v) in groups.iter().cartesian_product(0..views.len()) {
        let mut own = cells.view_range_mut(group.clone(), v);
        let observed = own.iter().copied().filter(|x| !x.is_nan()).collect_vec();
        let mean = observed.iter().sum::<f64>() / observed.len() as f64;
        own.apply(|x| *x = if x.is_nan() { 0.0 } else { *x - mean });
    }
    let needed = 2.0 * ((MOST_LAGS * views.len().pow(2)) as f64).ln() + tuning::PLAIN_DEVIATIONS.powi(2);
    let is_shown_at = |lag: usize| {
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
        sums.iter().zip(&variances).any(|(sum, variance)| sum * sum > needed * variance.max(1e-6))
    };
    !views.is_empty() && (1..=MOST_LAGS).any(is_shown_at)
}
