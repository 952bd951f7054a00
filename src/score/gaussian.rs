//! The BGe score (Geiger and Heckerman) on standardised coordinates, with a prior that follows the data.

use std::f64::consts::LN_2;
use std::ops::Range;
use std::sync::Arc;

use nalgebra::DMatrix;
use smallvec::SmallVec;
use statrs::function::gamma::ln_gamma;

use super::encoded::spans;
use super::set::{Augmented, Fit, SetScore};
use crate::tuning;

/// With so few rows some columns predict another by chance, however small the residual.
const FEW_ROWS: f64 = 20.0;

/// What is added to every variance: the prior scale of I while rows are few, and soon a hundredth of that.
pub(super) fn ridge(rows: usize) -> f64 {
    (tuning::EXTRA_DEGREES[0] - 1.0) / rows as f64 * fewness(rows as f64).max(0.01)
}

/// 1 while rows are few, and soon next to 0.
pub(super) fn fewness(rows: f64) -> f64 {
    (FEW_ROWS / rows).powi(3).min(1.0)
}

/// The part of the score that depends only on the number of coordinates, for each number up to `most`.
///
/// A set of l coordinates has an inverse-Wishart prior with l + `extra` degrees of freedom, whose mean is the set's
/// own correlation matrix. A mean of I would add (`extra` - 1) / rows to every residual variance, which swamps a small one.
fn constants(most: usize, rows: usize, extra: f64) -> Arc<[f64]> {
    let (n, mut gammas) = (rows as f64, 0.0);
    let constant = |l: usize| {
        let degrees = extra + l as f64;
        if l > 0 {
            gammas += ln_gamma((degrees + n) / 2.0) - ln_gamma(degrees / 2.0);
        }
        // The second term moves the factor n out of the determinant.
        gammas + l as f64 / 2.0 * (degrees * (extra - 1.0).ln() - (degrees + n) * n.ln())
    };
    (0..=most).map(constant).collect()
}

/// The score of continuous and mixed tables. A discrete variable spans several coordinates.
#[derive(Clone, Debug)]
pub struct Gaussian {
    /// The lower triangle by rows, which clones share.
    correlation: Vec<Arc<[f64]>>,
    coordinates: Vec<Range<usize>>,
    /// Whether every variable is its own coordinate.
    one_each: bool,
    rows: usize,
    ridge: f64,
    constants: Arc<[f64]>,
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

    pub(crate) fn whitened(mut matrix: DMatrix<f64>, widths: &[usize], rows: usize) -> Self {
        let coordinates = spans(widths);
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
        Self {
            constants: constants(matrix.nrows() + Augmented::MOST_HIDDEN, rows, tuning::EXTRA_DEGREES[0]),
            correlation: (0..matrix.nrows()).map(|i| matrix.column(i).as_slice()[..=i].into()).collect(),
            coordinates,
            one_each: widths.iter().all(|&width| width == 1),
            rows,
            ridge: ridge(rows),
        }
    }

    #[inline(always)]
    fn correlation(&self, i: usize, j: usize) -> f64 {
        self.correlation[i.max(j)][i.min(j)]
    }

    pub(super) fn block(&self, picked: &[usize]) -> DMatrix<f64> {
        DMatrix::from_fn(picked.len(), picked.len(), |i, j| self.correlation(picked[i], picked[j]))
    }

    /// Replaces the variable `v` of one coordinate, or adds it after the last, as the sum of weighted other
    /// coordinates and of independent noise. Its variance must come to 1.
    pub(super) fn set_variable(&mut self, v: usize, weights: &[(usize, f64)]) {
        let width = self.correlation.len();
        let at = self.coordinates.get(v).map_or(width, |span| span.start);
        let with = |other: usize| {
            weights.iter().map(|&(i, weight)| weight * self.correlation(i, other)).sum::<f64>()
        };
        let all: Vec<f64> = (0..width).map(with).collect();
        put(&mut self.coordinates, v, at..at + 1);
        put(&mut self.correlation, at, all[..at].iter().copied().chain([1.0]).collect());
        (at + 1..width).for_each(|later| Arc::make_mut(&mut self.correlation[later])[at] = all[later]);
    }

    /// Changes the correlation of two coordinates, unless no table could have that.
    pub(super) fn try_correlation(&mut self, i: usize, j: usize, correlation: f64) {
        let mut all = self.block(&Vec::from_iter(0..self.correlation.len()));
        (all[(i, j)], all[(j, i)]) = (correlation, correlation);
        if all.cholesky().is_some() {
            Arc::make_mut(&mut self.correlation[i.max(j)])[i.min(j)] = correlation;
        }
    }

    pub(super) fn coordinates_of(&self, set: &[usize]) -> SmallVec<[usize; 24]> {
        set.iter().flat_map(|&v| self.coordinates[v].clone()).collect()
    }

    /// The number of coordinates in `set`, and ln det(their correlations + ridge I).
    fn log_determinant(&self, set: &[usize], ridge: f64) -> (usize, f64) {
        let picked = if self.one_each { set } else { &self.coordinates_of(set) };
        macro_rules! unrolled {
            ($($size:literal)*) => {
                match picked.len() {
                    $($size => self.factor(&picked[..$size], ridge, &mut [0.0; $size * ($size + 1)]),)*
                    size => self.factor(picked, ridge, &mut vec![0.0; size * (size + 1)]),
                }
            };
        }
        (picked.len(), unrolled!(1 2 3 4 5 6 7 8 9 10))
    }

    /// Factors the block as LDLᵀ and returns its log determinant. Row i of `scratch` gets row i of L, with
    /// 1/D on the diagonal. For sets this small, that is several times quicker than a general library.
    #[inline(always)]
    fn factor(&self, picked: &[usize], ridge: f64, scratch: &mut [f64]) -> f64 {
        let size = picked.len();
        let (lower, scaled) = scratch.split_at_mut(size * size);
        let (mut product, mut halvings) = (1.0, 0.0);
        for i in 0..size {
            let (above, current) = lower.split_at_mut(i * size);
            let pivot = self.residual(picked[i], &picked[..i], above, ridge, scaled, current);
            current[i] = pivot.recip();
            product *= pivot;
            if size > 10 && product < 2f64.powi(-500) {
                (product, halvings) = (product * 2f64.powi(500), halvings + 500.0);
            }
        }
        product.ln() - halvings * LN_2
    }

    /// The variance that the factored coordinates leave in `next`. Its row of L goes to `row`, and that of LD to `scaled`.
    #[inline(always)]
    fn residual(
        &self,
        next: usize,
        factored: &[usize],
        lower: &[f64],
        ridge: f64,
        scaled: &mut [f64],
        row: &mut [f64],
    ) -> f64 {
        let stride = scaled.len();
        let mut variance = self.correlation(next, next) + ridge;
        for j in 0..factored.len() {
            // Rust 1.95 miscompiles this sum as a `for` loop, once it is unrolled. checks/builds.py would show that.
            let explained = (0..j).map(|k| scaled[k] * lower[j * stride + k]).sum::<f64>();
            scaled[j] = self.correlation(next, factored[j]) - explained;
            row[j] = scaled[j] * lower[j * stride + j];
            variance -= scaled[j] * row[j];
        }
        variance.max(ridge)
    }

    fn evidence(&self, size: usize, log_determinant: f64) -> f64 {
        self.constants[size] - self.rows as f64 / 2.0 * log_determinant
    }
}

/// One coordinate and the factorisation of some others, to which one more can be added at little cost.
struct Given<'a> {
    score: &'a Gaussian,
    child: usize,
    parents: &'a [usize],
    /// The parents' rows of L, then the child's, and room for another's and for its row of LD.
    rows: SmallVec<[f64; 96]>,
    /// The variance that the parents leave in the child.
    left: f64,
}

impl<'a> Given<'a> {
    fn new(score: &'a Gaussian, child: usize, parents: &'a [usize]) -> Self {
        let (size, mut left) = (parents.len(), 0.0);
        let mut rows = SmallVec::from_elem(0.0, size * (size + 3));
        let (lower, scaled) = rows.split_at_mut(size * (size + 2));
        for (i, &next) in parents.iter().chain([&child]).enumerate() {
            let (above, current) = lower.split_at_mut(i * size);
            left = score.residual(next, &parents[..i], above, score.ridge, scaled, current);
            current.get_mut(i).into_iter().for_each(|diagonal| *diagonal = left.recip());
        }
        Self { score, child, parents, rows, left }
    }

    /// The variance that is left with this `other` parent too.
    #[inline(always)]
    fn left_by(&mut self, other: usize) -> f64 {
        let (score, size) = (self.score, self.parents.len());
        let (lower, rest) = self.rows.split_at_mut(size * (size + 1));
        let (row, scaled) = rest.split_at_mut(size);
        let own = score.residual(other, self.parents, lower, score.ridge, scaled, row);
        let explained: f64 = scaled.iter().zip(&lower[size * size..]).map(|(a, b)| a * b).sum();
        let shared = score.correlation(other, self.child) - explained;
        (self.left - shared * shared / own).max(score.ridge)
    }
}

/// Replaces an entry, or adds it after the last.
fn put<T>(list: &mut Vec<T>, at: usize, entry: T) {
    match list.get_mut(at) {
        Some(slot) => *slot = entry,
        None => list.push(entry),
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
        let (size, log_determinant) = self.log_determinant(set, self.ridge);
        self.evidence(size, log_determinant)
    }

    /// Factors the parents once; each candidate then costs one more row.
    fn with_each(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Option<Vec<f64>> {
        self.one_each.then(|| {
            let (mut given, size) = (Given::new(self, child, parents), parents.len());
            let constant = self.constants[size + 2] - self.constants[size + 1];
            candidates
                .iter()
                .map(|&other| constant - self.rows as f64 / 2.0 * given.left_by(other).ln())
                .collect()
        })
    }

    fn dependence(&self, x: usize, y: usize, given: &[usize]) -> Option<f64> {
        self.one_each.then(|| {
            let (mut factored, constants) = (Given::new(self, x, given), &self.constants[given.len()..]);
            let share = factored.left_by(y) / factored.left;
            constants[2] - 2.0 * constants[1] + constants[0] - self.rows as f64 / 2.0 * share.ln()
        })
    }

    fn is_cheap(&self) -> bool {
        true
    }

    fn second_opinion<'a>(&self) -> Option<Arc<dyn SetScore + 'a>>
    where
        Self: 'a,
    {
        let constants = constants(self.constants.len() - 1, self.rows, tuning::EXTRA_DEGREES[1]);
        Some(Arc::new(Self { constants, ..self.clone() }))
    }

    fn augmented(&self) -> Option<Augmented<'_>> {
        Some(Augmented::new(self.clone()))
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
        let priors = [(score.second_opinion().unwrap(), 12.0), (Arc::new(score), 4.0)];
        for ((score, extra), size) in itertools::iproduct!(priors, [1, 2, 4, 5, 9, 17, 25]) {
            let set: Vec<usize> = (5..5 + size).collect();
            let correlation =
                |i: usize, j: usize| covariance[(i, j)] / (covariance[(i, i)] * covariance[(j, j)]).sqrt();
            let own = DMatrix::from_fn(size, size, |i, j| {
                correlation(set[i], set[j]) + ridge(50) * f64::from(i == j)
            });
            let (prior, scatter) = (&own * (extra - 1.0), &own * n);
            let nu = extra + size as f64;
            let gammas: f64 = (0..size)
                .map(|j| ln_gamma((nu + n - j as f64) / 2.0) - ln_gamma((nu - j as f64) / 2.0))
                .sum();
            let expected =
                gammas + nu / 2.0 * prior.determinant().ln() - (nu + n) / 2.0 * scatter.determinant().ln();
            assert!((score.log_evidence(&set) - expected).abs() < 1e-7, "{size}");
        }
    }

    #[test]
    fn growing_by_one_row_equals_scoring_each_set() {
        let score = Gaussian::new(correlated(12), &[1; 12], 300).unwrap();
        let f = |members: &[&[usize]]| score.log_evidence(&members.concat());
        for parents in [&[][..], &[3], &[7, 1, 9, 4]] {
            let found = score.with_each(5, parents, &[0, 11, 2]).unwrap();
            for (found, candidate) in found.into_iter().zip([0, 11, 2]) {
                assert!((found - f(&[parents, &[candidate, 5]]) + f(&[parents, &[candidate]])).abs() < 1e-8);
                let gain = found - f(&[parents, &[5]]) + if parents.is_empty() { 0.0 } else { f(&[parents]) };
                assert!((score.dependence(5, candidate, parents).unwrap() - gain).abs() < 1e-8);
            }
        }
    }
}
