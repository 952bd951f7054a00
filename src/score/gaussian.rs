//! The BGe score (Geiger and Heckerman) on standardised coordinates.

use std::f64::consts::LN_2;
use std::ops::Range;

use nalgebra::DMatrix;
use smallvec::SmallVec;
use statrs::function::gamma::ln_gamma;

use super::{Encoded, Fit, SetScore, scatter};

/// A set of l coordinates has an inverse-Wishart prior with l + 4 degrees of freedom and scale 3I,
/// whose mean is the identity.
const EXTRA_DEGREES: f64 = 4.0;
const PRIOR_SCALE: f64 = EXTRA_DEGREES - 1.0;

/// The score of continuous and mixed tables. A discrete variable spans several coordinates.
#[derive(Clone, Debug)]
pub struct Gaussian {
    correlation: DMatrix<f64>,
    coordinates: Vec<Range<usize>>,
    rows: usize,
    /// The part of the score that depends only on the number of coordinates.
    constants: Vec<f64>,
}

impl Gaussian {
    /// The score for a covariance matrix of `rows` rows, in which variable `v` spans `widths[v]` coordinates.
    ///
    /// Each variable's coordinates are whitened, so that neither units nor the coding of levels matter.
    /// `None` if the matrix is not square, of the widths' total size, and finite.
    pub fn new(covariance: DMatrix<f64>, widths: &[usize], rows: usize) -> Option<Self> {
        let width: usize = widths.iter().sum();
        let fits = covariance.shape() == (width, width) && covariance.iter().all(|x| x.is_finite());
        fits.then(|| Self::whitened(covariance, widths, rows))
    }

    pub(crate) fn from_columns(columns: &[Encoded]) -> Self {
        let widths: Vec<usize> = columns.iter().map(Encoded::width).collect();
        Self::whitened(scatter::covariance(columns), &widths, columns.first().map_or(0, Encoded::rows))
    }

    pub(crate) fn whitened(mut matrix: DMatrix<f64>, widths: &[usize], rows: usize) -> Self {
        let spans = widths.iter().scan(0, |next, width| Some(std::mem::replace(next, *next + width)..*next));
        let coordinates: Vec<Range<usize>> = spans.collect();
        let whiteners: Vec<_> = coordinates
            .iter()
            .map(|span| whitener(matrix.view_range(span.clone(), span.clone()).into()))
            .collect();
        for _side in 0..2 {
            for (span, whitener) in coordinates.iter().zip(&whiteners) {
                let white = matrix.columns_range(span.clone()) * whitener;
                matrix.columns_range_mut(span.clone()).copy_from(&white);
            }
            matrix.transpose_mut();
        }
        let n = rows as f64;
        let mut gammas = 0.0;
        let constants = (0..=matrix.nrows()).map(|l| {
            let degrees = EXTRA_DEGREES + l as f64;
            if l > 0 {
                gammas += ln_gamma((degrees + n) / 2.0) - ln_gamma(degrees / 2.0);
            }
            // The second term moves the factor n out of the determinant.
            gammas + l as f64 / 2.0 * (degrees * PRIOR_SCALE.ln() - (degrees + n) * n.ln())
        });
        Self { constants: constants.collect(), correlation: matrix, coordinates, rows }
    }

    /// The number of coordinates in `set`, and ln det(their correlations + ridge I).
    fn log_determinant(&self, set: &[usize], ridge: f64) -> (usize, f64) {
        let mut picked: SmallVec<[usize; 24]> = SmallVec::new();
        set.iter().for_each(|&v| self.coordinates[v].clone().for_each(|at| picked.push(at)));
        let size = picked.len();
        let log_determinant = match size {
            ..=4 => self.eliminate(&picked, ridge, &mut [0.0; 4 * 5]),
            5..=8 => self.eliminate(&picked, ridge, &mut [0.0; 8 * 9]),
            9..=16 => self.eliminate(&picked, ridge, &mut [0.0; 16 * 17]),
            _ => self.eliminate(&picked, ridge, &mut vec![0.0; size * (size + 1)]),
        };
        (size, log_determinant)
    }

    /// An LDLᵀ factorisation on the stack, with one logarithm in all: see `benches/kernels.rs`.
    #[inline(always)]
    fn eliminate(&self, picked: &[usize], ridge: f64, scratch: &mut [f64]) -> f64 {
        let size = picked.len();
        let (scaled, lower) = scratch.split_at_mut(size);
        let (mut product, mut halvings) = (1.0, 0.0);
        for (i, &row) in picked.iter().enumerate() {
            let source = &self.correlation.as_slice()[row * self.correlation.nrows()..];
            let (above, current) = lower.split_at_mut(i * size);
            let mut pivot = source[row] + ridge;
            for (j, earlier) in above.chunks_exact(size).enumerate() {
                let known: f64 = scaled[..j].iter().zip(earlier).map(|(a, b)| a * b).sum();
                scaled[j] = source[picked[j]] - known;
                // The diagonal holds the pivots' reciprocals.
                current[j] = scaled[j] * earlier[j];
                pivot -= scaled[j] * current[j];
            }
            let pivot = pivot.max(ridge);
            current[i] = pivot.recip();
            product *= pivot;
            if product < 2f64.powi(-500) {
                (product, halvings) = (product * 2f64.powi(500), halvings + 500.0);
            }
        }
        product.ln() - halvings * LN_2
    }
}

/// The matrix W with Wᵀ C W = I, leaving out any direction in which nothing varies.
fn whitener(covariance: DMatrix<f64>) -> DMatrix<f64> {
    let floor = covariance.trace() * 1e-12;
    let scale = |variance: f64| if variance > floor { variance.sqrt().recip() } else { 0.0 };
    if covariance.len() <= 1 {
        return covariance.map(scale);
    }
    let eigen = covariance.symmetric_eigen();
    eigen.eigenvectors * DMatrix::from_diagonal(&eigen.eigenvalues.map(scale))
}

impl SetScore for Gaussian {
    fn variables(&self) -> usize {
        self.coordinates.len()
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn log_evidence(&self, set: &[usize]) -> f64 {
        let n = self.rows as f64;
        let (size, log_determinant) = self.log_determinant(set, PRIOR_SCALE / n);
        self.constants[size] - (EXTRA_DEGREES + size as f64 + n) / 2.0 * log_determinant
    }

    fn fit(&self, set: &[usize]) -> Fit {
        let (size, log_determinant) = self.log_determinant(set, 1e-12);
        Fit {
            log_likelihood: -(self.rows as f64) / 2.0 * log_determinant,
            parameters: (size * (size + 1) / 2) as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn correlated(size: usize) -> DMatrix<f64> {
        let factors = DMatrix::from_fn(size, size + 2, |i, j| ((i * 7 + j * j * (i + 1)) % 13) as f64 - 5.0);
        &factors * factors.transpose() + DMatrix::identity(size, size)
    }

    #[test]
    fn the_score_is_the_bge_formula() {
        let (covariance, n) = (correlated(30), 50.0);
        let score = Gaussian::new(covariance.clone(), &[1; 30], 50).unwrap();
        for size in [1, 2, 4, 5, 9, 17, 25] {
            let set: Vec<usize> = (5..5 + size).collect();
            let correlation =
                |i: usize, j: usize| covariance[(i, j)] / (covariance[(i, i)] * covariance[(j, j)]).sqrt();
            let scatter = DMatrix::from_fn(size, size, |i, j| {
                n * correlation(set[i], set[j]) + 3.0 * f64::from(i == j)
            });
            let nu = 4.0 + size as f64;
            let gammas: f64 = (0..size)
                .map(|j| ln_gamma((nu + n - j as f64) / 2.0) - ln_gamma((nu - j as f64) / 2.0))
                .sum();
            let expected =
                gammas + nu * size as f64 / 2.0 * 3f64.ln() - (nu + n) / 2.0 * scatter.determinant().ln();
            assert!((score.log_evidence(&set) - expected).abs() < 1e-7, "{size}");
        }
    }

    #[test]
    fn the_coding_of_levels_does_not_matter() {
        let score = |recode: [u16; 3]| {
            let codes: Vec<u16> = (0..200).map(|row| recode[row * row % 7 % 3]).collect();
            let numbers = (0..200).map(|row| (row * row % 7 * 100 + row % 11 * 90) as i16).collect();
            Gaussian::from_columns(&[
                Encoded::Discrete { codes: codes.into(), levels: 3 },
                Encoded::Continuous(numbers),
            ])
        };
        assert!(
            (score([0, 1, 2]).log_evidence(&[0, 1]) - score([2, 0, 1]).log_evidence(&[0, 1])).abs() < 1e-8
        );
    }
}
