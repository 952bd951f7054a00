//! The covariance matrix of encoded columns, by blocked matrix products.

use std::ops::Range;
use std::sync::Mutex;

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::Encoded;

/// Rows per product: with a panel of columns, they stay in the processor's cache.
const BLOCK_ROWS: usize = 512;
const PANEL_COLUMNS: usize = 256;

/// The covariances of the columns' coordinates (see [`Encoded::width`]).
pub(super) fn covariance(columns: &[Encoded]) -> DMatrix<f64> {
    let rows = columns.first().map_or(0, Encoded::rows);
    let width = columns.iter().map(Encoded::width).sum::<usize>();
    // A last coordinate of ones gives the sums. All sums are exact, so their order does not matter.
    let panel = |first: usize| first..(first + PANEL_COLUMNS).min(width + 1);
    let starts = || (0..=width).step_by(PANEL_COLUMNS);
    let panels: Vec<_> =
        starts().flat_map(|a| starts().filter(move |&b| b <= a).map(move |b| (panel(a), panel(b)))).collect();
    let total = Mutex::new(DMatrix::<f64>::zeros(width + 1, width + 1));
    (0..rows.div_ceil(BLOCK_ROWS)).into_par_iter().for_each(|block| {
        let cells = coordinates(columns, width, block * BLOCK_ROWS..((block + 1) * BLOCK_ROWS).min(rows));
        let transposed = cells.transpose();
        panels.par_iter().for_each(|(a, b)| {
            let product = transposed.rows_range(a.clone()) * cells.columns_range(b.clone());
            let mut total = total.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            let mut part = total.view_range_mut(a.clone(), b.clone());
            part += product;
        });
    });
    let total = total.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
    let mean = |i: usize, j: usize| total[(i.max(j), i.min(j))] / rows as f64;
    let means: Vec<f64> = (0..width).map(|i| mean(width, i)).collect();
    DMatrix::from_fn(width, width, |i, j| mean(i, j) - means[i] * means[j])
}

fn coordinates(columns: &[Encoded], width: usize, rows: Range<usize>) -> DMatrix<f64> {
    let mut cells = Vec::with_capacity(rows.len() * (width + 1));
    for column in columns {
        match column {
            Encoded::Continuous(scores) => cells.extend(scores[rows.clone()].iter().map(|&x| f64::from(x))),
            Encoded::Discrete { codes, levels } => {
                for level in 1..*levels {
                    cells.extend(
                        codes[rows.clone()].iter().map(|&code| f64::from(usize::from(code) == level)),
                    );
                }
            }
        }
    }
    cells.resize(rows.len() * (width + 1), 1.0);
    DMatrix::from_vec(rows.len(), width + 1, cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocked_products_equal_the_definition() {
        let (rows, width) = (BLOCK_ROWS + 9, PANEL_COLUMNS + 3);
        let cell = |row: usize, column: usize| ((row * row * (column + 3) + column) % 1009) as i16 - 300;
        let columns: Vec<_> =
            (0..width).map(|c| Encoded::Continuous((0..rows).map(|r| cell(r, c)).collect())).collect();
        let found = covariance(&columns);
        let mean = |c| (0..rows).map(|r| f64::from(cell(r, c))).sum::<f64>() / rows as f64;
        for (i, j) in [(0, 0), (1, 200), (200, 1), (258, 3), (3, 257), (258, 256)] {
            let (mean_i, mean_j) = (mean(i), mean(j));
            let products =
                (0..rows).map(|r| (f64::from(cell(r, i)) - mean_i) * (f64::from(cell(r, j)) - mean_j));
            assert!((found[(i, j)] - products.sum::<f64>() / rows as f64).abs() < 1e-6);
        }
    }
}
