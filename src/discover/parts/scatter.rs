//! Sums of products: all that the score of a continuous or mixed table needs.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::Part;
use crate::score::Gaussian;

/// So few products of 16-bit numbers sum exactly in floating point.
const BLOCK_ROWS: usize = 1024;

/// The exact sums of products of the coordinates of some complete rows: a continuous variable's normal score,
/// an indicator for each level of a discrete one but the first, and last a constant 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scatter {
    widths: Vec<usize>,
    sums: Vec<i64>,
}

impl Scatter {
    /// Of one part, whose variables have these [levels](super::Encoding::levels).
    pub fn of(part: &Part, levels: &[usize]) -> Self {
        let widths: Vec<usize> = levels.iter().map(|levels| levels.checked_sub(1).unwrap_or(1)).collect();
        let size = widths.iter().sum::<usize>() + 1;
        let mut sums = vec![0; size * size];
        for first in (0..part.rows()).step_by(BLOCK_ROWS) {
            let rows = BLOCK_ROWS.min(part.rows() - first);
            let mut block = Vec::with_capacity(rows * size);
            for (column, &levels) in part.0.iter().zip(levels) {
                let cells = column[first..first + rows].iter();
                if levels == 0 {
                    block.extend(cells.clone().map(|&cell| f64::from(cell)));
                }
                (1..levels as i16)
                    .for_each(|level| block.extend(cells.clone().map(|&cell| f64::from(cell == level))));
            }
            block.resize(rows * size, 1.0);
            let block = DMatrix::from_vec(rows, size, block);
            sums.iter_mut()
                .zip(&(block.transpose() * &block))
                .for_each(|(sum, &product)| *sum += product as i64);
        }
        Self { widths, sums }
    }

    /// That of both sets of rows.
    pub fn merge(&self, other: &Self) -> Self {
        Self {
            widths: self.widths.clone(),
            sums: self.sums.iter().zip(&other.sums).map(|(a, b)| a + b).collect(),
        }
    }

    /// The score of the rows, or `None` if there are none.
    pub fn score(&self) -> Option<Gaussian> {
        let width: usize = self.widths.iter().sum();
        let rows = *self.sums.last()?;
        let mean = |i: usize, j: usize| self.sums[i * (width + 1) + j] as f64 / rows as f64;
        let covariance = DMatrix::from_fn(width, width, |i, j| mean(i, j) - mean(width, i) * mean(width, j));
        Gaussian::new(covariance, &self.widths, rows as usize)
    }
}
