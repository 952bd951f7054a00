//! Correlations that keep every exact linear relation and that no extreme row or scale can dominate.
//!
//! Each column is centred and scaled by medians, and each row is shrunk until none of its cells is far out.
//! A relation that holds in every row survives any weighting of the rows.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::rounding::Rounding;
use super::view::View;
use crate::stats::products::{BLOCK_ROWS, add_lower_products};

/// How many typical deviations from its median a cell may lie before its row is shrunk.
const FAR: f64 = 8.0;

pub(super) struct Moments<'a> {
    /// With each missing cell at its column's median.
    pub correlations: DMatrix<f64>,
    views: &'a [&'a View<'a>],
    rows: &'a [usize],
    scales: Vec<Scale>,
    weights: Vec<f64>,
    /// Each column's weighted sum of squares.
    squares: Vec<f64>,
}

impl<'a> Moments<'a> {
    pub fn new(views: &'a [&'a View<'a>], rows: &'a [usize]) -> Self {
        let scales: Vec<Scale> =
            views.par_iter().with_min_len(64).map(|view| Scale::new(view, rows)).collect();
        let size = views.len();
        let mut weights = vec![1.0; rows.len()];
        let (mut products, mut sums) = (DMatrix::zeros(size, size), vec![0.0; size]);
        for (rows, weights) in rows.chunks(BLOCK_ROWS).zip(weights.chunks_mut(BLOCK_ROWS)) {
            let mut block = Vec::with_capacity(rows.len() * size);
            for (view, scale) in views.iter().zip(&scales) {
                block.extend(rows.iter().map(|&row| scale.apply(view.get(row))));
            }
            let mut furthest = vec![FAR; rows.len()];
            for column in block.chunks(rows.len()) {
                furthest
                    .iter_mut()
                    .zip(column)
                    .for_each(|(furthest, cell)| *furthest = furthest.max(cell.abs()));
            }
            weights.iter_mut().zip(furthest).for_each(|(weight, furthest)| *weight = FAR / furthest);
            for (column, sum) in block.chunks_mut(rows.len()).zip(&mut sums) {
                column.iter_mut().zip(&*weights).for_each(|(cell, weight)| *cell *= weight);
                *sum += column.iter().zip(&*weights).map(|(cell, weight)| cell * weight).sum::<f64>();
            }
            add_lower_products(&mut products, &block, rows.len());
        }

        let total = weights.iter().map(|weight| weight * weight).sum::<f64>().max(f64::MIN_POSITIVE);
        let squares: Vec<f64> = (0..size).map(|i| products[(i, i)] - sums[i] * sums[i] / total).collect();
        // A column that does not vary on these rows is related to none.
        let factor = |i: usize| {
            if squares[i] > 1e-9 * products[(i, i)] + 1e-200 { squares[i].sqrt().recip() } else { 0.0 }
        };
        let factors: Vec<f64> = (0..size).map(factor).collect();
        for (j, mut column) in products.column_iter_mut().enumerate() {
            column[j] = 1.0;
            for i in j + 1..size {
                column[i] = (column[i] - sums[i] * sums[j] / total) * factors[i] * factors[j];
            }
        }
        products.fill_upper_triangle_with_lower_triangle();
        Self { correlations: products, views, rows, scales, weights, squares }
    }

    /// The share of a column's variance that its rounding accounts for, judged from its first `sample` rows.
    pub fn rounding_share(&self, column: usize, sample: usize) -> f64 {
        let view = self.views[column];
        if view.levels().is_some() || self.squares[column] <= 0.0 {
            return 0.0;
        }
        let cells = || self.rows.iter().take(sample).map(|&row| view.get(row));
        let rounding = Rounding::of(cells());
        let step = |(cell, weight): (f64, &f64)| {
            weight * rounding.step(cell) / 2.0 / self.scales[column].half_spread
        };
        let mean =
            cells().zip(&self.weights).map(|cell| step(cell).powi(2)).sum::<f64>() / cells().len() as f64;
        // An error that is uniform over a step has a twelfth of its square as variance.
        mean / 12.0 * self.rows.len() as f64 / self.squares[column]
    }
}

/// A column's median and typical deviation, both halved so that no difference overflows.
struct Scale {
    half_median: f64,
    half_spread: f64,
}

impl Scale {
    fn new(view: &View, rows: &[usize]) -> Self {
        let median = |values: &mut Vec<f64>| {
            let middle = values.len() / 2;
            (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
        };
        let mut halves: Vec<f64> = rows.iter().map(|&row| view.get(row) / 2.0).collect();
        halves.retain(|half| !half.is_nan());
        let half_median = median(&mut halves).unwrap_or(0.0);
        halves.iter_mut().for_each(|half| *half = (*half - half_median).abs());
        halves.retain(|&deviation| deviation > 0.0);
        Self { half_median, half_spread: median(&mut halves).unwrap_or(1.0) }
    }

    #[inline]
    fn apply(&self, cell: f64) -> f64 {
        if cell.is_nan() {
            0.0
        } else {
            ((cell / 2.0 - self.half_median) / self.half_spread).clamp(-1e300, 1e300)
        }
    }
}
