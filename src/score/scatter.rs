//! Sums of products: all that the Gaussian score of a continuous or mixed table needs.

use std::borrow::Borrow;
use std::ops::Range;

use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::encoded::{Encoded, spans};
use super::gaussian::Gaussian;
use crate::stats::lanes;
use crate::stats::products::{BLOCK_ROWS, add_lower_products};

/// Threads share out the rows, each with a matrix of its own, while those hold no more cells than this in all.
const MOST_CELLS: usize = 1 << 24;

/// The sums of products of the coordinates of some complete rows: a number on its scale, an
/// indicator for each level of a discrete one but the first, and last a constant 1. They are whole numbers, so
/// the order of summing cannot matter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scatter {
    widths: Vec<usize>,
    /// By columns. Only the lower triangle counts.
    sums: Vec<i64>,
}

impl Scatter {
    /// A missing cell counts as 0 in every coordinate.
    pub(crate) fn of<'a>(columns: &[impl Borrow<Encoded<'a>>]) -> Self {
        let columns = &columns.iter().map(Borrow::borrow).collect::<Vec<_>>();
        let rows = columns.first().map_or(0, |column| column.rows());
        let widths: Vec<usize> = columns.iter().map(|column| column.width()).collect();
        let size = widths.iter().sum::<usize>() + 1;
        let add = |mut sums: DMatrix<f64>, first: usize| {
            let block = first..rows.min(first + BLOCK_ROWS);
            add_lower_products(&mut sums, &coordinates(columns, size, block.clone()), block.len());
            sums
        };
        let shares = (MOST_CELLS / size.pow(2)).clamp(1, rayon::current_num_threads());
        let blocks = (0..rows).into_par_iter().step_by(BLOCK_ROWS).with_min_len(rows / BLOCK_ROWS / shares);
        let zeros = || DMatrix::zeros(size, size);
        let sums: Vec<f64> =
            blocks.fold(zeros, add).reduce_with(|a, b| a + b).unwrap_or_else(zeros).data.into();
        Self { widths, sums: sums.into_iter().map(|sum| sum as i64).collect() }
    }

    /// That of these columns alone.
    pub(crate) fn among(&self, columns: &[usize]) -> Self {
        let (spans, size) = (spans(&self.widths), self.sums.len().isqrt());
        let kept: Vec<usize> = columns.iter().flat_map(|&v| spans[v].clone()).chain([size - 1]).collect();
        let sums = itertools::iproduct!(&kept, &kept).map(|(i, j)| self.sums[i.min(j) * size + i.max(j)]);
        Self { widths: columns.iter().map(|&v| self.widths[v]).collect(), sums: sums.collect() }
    }

    /// The same coordinates as those of variables with these widths.
    pub(crate) fn spanning(self, widths: Vec<usize>) -> Self {
        Self { widths, ..self }
    }

    /// The same centred coordinates, counting for so many rows.
    pub(crate) fn worth(mut self, rows: usize) -> Self {
        self.sums.last_mut().into_iter().for_each(|ones| *ones = rows as i64);
        self
    }

    /// That of both sets of rows.
    pub fn merge(&self, other: &Self) -> Self {
        let sums = self.sums.iter().zip(&other.sums).map(|(a, b)| a + b).collect();
        Self { widths: self.widths.clone(), sums }
    }

    pub(crate) fn gaussian(&self) -> Gaussian {
        Gaussian::whitened(self.covariance(), &self.widths, self.rows())
    }

    /// The sums as a matrix.
    pub(crate) fn sums(&self) -> DMatrix<f64> {
        let size = self.sums.len().isqrt();
        DMatrix::from_fn(size, size, |i, j| self.sums[i.min(j) * size + i.max(j)] as f64)
    }

    pub(crate) fn widths(&self) -> &[usize] {
        &self.widths
    }

    pub(crate) fn rows(&self) -> usize {
        self.sums.last().map_or(0, |&ones| ones as usize)
    }

    fn mean(&self, width: usize, i: usize, j: usize) -> f64 {
        self.sums[i.min(j) * (width + 1) + i.max(j)] as f64 / self.rows().max(1) as f64
    }

    pub(super) fn means(&self) -> Vec<f64> {
        let width = self.widths.iter().sum();
        (0..width).map(|i| self.mean(width, width, i)).collect()
    }

    pub(super) fn covariance(&self) -> DMatrix<f64> {
        let means = self.means();
        DMatrix::from_fn(means.len(), means.len(), |i, j| self.mean(means.len(), i, j) - means[i] * means[j])
    }
}

/// The `size` coordinates of these rows, by columns.
fn coordinates(columns: &[&Encoded], size: usize, rows: Range<usize>) -> Vec<f64> {
    let mut cells = vec![1.0; rows.len() * size];
    let lines =
        columns.iter().flat_map(|column| (1..=column.width() as u16).map(move |level| (column, level)));
    for (line, (column, level)) in cells.chunks_mut(rows.len()).zip(lines) {
        match column {
            Encoded::Continuous(scores) => lanes::update(line, &scores[rows.clone()], |_, x| {
                f64::from(if x == Encoded::MISSING_NUMBER { 0 } else { x })
            }),
            Encoded::Discrete { codes, .. } => {
                lanes::update(line, &codes[rows.clone()], |_, code| f64::from(code == level))
            }
        }
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score::SetScore;
    use crate::stats::products::PANEL_COLUMNS;

    #[test]
    fn blocked_products_equal_the_definition() {
        let (rows, width) = (BLOCK_ROWS + 9, PANEL_COLUMNS + 3);
        let cell = |row: usize, column: usize| ((row * row * (column + 3) + column) % 1009) as i16 - 300;
        let columns: Vec<_> =
            (0..width).map(|c| Encoded::Continuous((0..rows).map(|r| cell(r, c)).collect())).collect();
        let found = Scatter::of(&columns).covariance();
        let mean = |c| (0..rows).map(|r| f64::from(cell(r, c))).sum::<f64>() / rows as f64;
        for (i, j) in [(0, 0), (1, 200), (200, 1), (258, 3), (3, 257), (258, 256)] {
            let (mean_i, mean_j) = (mean(i), mean(j));
            let products =
                (0..rows).map(|r| (f64::from(cell(r, i)) - mean_i) * (f64::from(cell(r, j)) - mean_j));
            assert!((found[(i, j)] - products.sum::<f64>() / rows as f64).abs() < 1e-6);
        }
    }

    #[test]
    fn a_few_columns_by_themselves_give_their_part_of_the_whole() {
        let column = |c: usize| match c % 3 {
            0 => Encoded::Discrete {
                codes: (0..700).map(|r| ((r * r + c) % 7 % 3) as u16).collect(),
                levels: 3,
            },
            _ => Encoded::Continuous((0..700).map(|r| (r * r * (c + 3) % 1009) as i16 - 300).collect()),
        };
        let (columns, few) = ((0..60).map(column).collect::<Vec<_>>(), [41, 3, 59, 0]);
        assert_eq!(Scatter::of(&columns).among(&few).sums(), Scatter::of(&few.map(|c| &columns[c])).sums());
    }

    #[test]
    fn the_coding_of_levels_does_not_matter() {
        let score = |recode: [u16; 3]| {
            let codes: Vec<u16> = (0..200).map(|row| recode[row * row % 7 % 3]).collect();
            let numbers = (0..200).map(|row| (row * row % 7 * 100 + row % 11 * 90) as i16).collect();
            Scatter::of(&[Encoded::Discrete { codes: codes.into(), levels: 3 }, Encoded::Continuous(numbers)])
                .gaussian()
        };
        assert!(
            (score([0, 1, 2]).log_evidence(&[0, 1]) - score([2, 0, 1]).log_evidence(&[0, 1])).abs() < 1e-8
        );
    }
}
