//! Means and covariances, regime by regime.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use nalgebra::{Cholesky, DMatrix, Dyn};
use statrs::function::gamma::ln_gamma;

use super::{Covariation, Pooled, Settings, Side};
use crate::score::encoded::spans;
use crate::score::family::Scores;
use crate::score::gaussian::{Gaussian, fewness, ridge};
use crate::score::set::SetScore;
use crate::tuning;

/// A variance below this share of the whole table's is rounding.
const CONSTANT: f64 = 1e-9;

#[derive(Clone)]
pub(crate) struct RegimeMoments {
    together: Gaussian,
    /// Each regime's sums of products of the coordinates, in standard units of the whole table, and last of a constant 1.
    sums: Arc<[DMatrix<f64>]>,
    total: Arc<DMatrix<f64>>,
    spans: Vec<Range<usize>>,
    extra_degrees: f64,
}

impl RegimeMoments {
    /// From such sums in any units, where variable `v` spans `widths[v]` coordinates.
    pub fn new(sums: &[DMatrix<f64>], widths: &[usize]) -> Self {
        let (total, width) = (sums.iter().sum::<DMatrix<f64>>(), widths.iter().sum::<usize>());
        let whole = covariance(&total);
        let unit = |at: usize| {
            if at < width && whole[(at, at)] > 1e-12 { whole[(at, at)].sqrt().recip() } else { 1.0 }
        };
        let scaled = |sums: &DMatrix<f64>| sums.map_with_location(|i, j, sum| sum * unit(i) * unit(j));
        Self {
            sums: sums.iter().map(scaled).collect(),
            total: scaled(&total).into(),
            together: Gaussian::whitened(whole, widths, total[(width, width)].round() as usize),
            spans: spans(widths),
            extra_degrees: tuning::EXTRA_DEGREES[0],
        }
    }

    /// The scores, or else their second opinion.
    pub fn scores<'a>(&self, settings: &Settings, is_second: bool) -> Scores<'a> {
        let together = self.together.second_opinion().filter(|_| is_second);
        let pooled = Self { extra_degrees: tuning::EXTRA_DEGREES[usize::from(is_second)], ..self.clone() };
        Scores::of_regimes(
            together.unwrap_or_else(|| Arc::new(self.together.clone())),
            Arc::new(pooled),
            settings,
        )
    }
}

fn covariance(sums: &DMatrix<f64>) -> DMatrix<f64> {
    let last = sums.nrows() - 1;
    let mean = |i: usize, j: usize| sums[(i, j)] / sums[(last, last)];
    DMatrix::from_fn(last, last, |i, j| mean(i, j) - mean(i, last) * mean(j, last))
}

impl Pooled for RegimeMoments {
    /// The evidence under a normal-inverse-Wishart prior. As in [`Gaussian`], that is centred on the rows' own moments.
    /// A few rows would then fit themselves perfectly, so theirs is centred on the whole table.
    fn log_evidence(&self, regimes: &[usize], set: &[usize]) -> f64 {
        let one = self.total.nrows() - 1;
        // What these rows hold constant is no evidence against its effects, and so must cost nothing.
        let varies = |&at: &usize| covariance(&self.block(regimes, &[at, one], &[at, one]))[0] > CONSTANT;
        let picked =
            set.iter().flat_map(|&v| self.spans[v].clone()).filter(varies).chain([one]).collect_vec();
        let own = self.block(regimes, &picked, &picked);
        let whole = DMatrix::from_fn(picked.len(), picked.len(), |i, j| self.total[(picked[i], picked[j])]);
        let size = picked.len() - 1;
        let (rows, all_rows) = (own[(size, size)], whole[(size, size)]);
        let centre = &own * ((1.0 - fewness(rows)) / rows) + whole * (fewness(rows) / all_rows);
        let floor = ridge(all_rows.round() as usize);
        let ridge = DMatrix::identity(size, size) * floor;
        let prior = (covariance(&centre) + &ridge) * (self.extra_degrees - 1.0);
        // The prior on the means is worth one row.
        let with_means = own + centre.column(size) * centre.row(size);
        let posterior = &prior + covariance(&with_means) * (rows + 1.0) + ridge * rows;
        let log_determinant = |scale: DMatrix<f64>| {
            scale.cholesky().map_or(size as f64 * floor.ln(), |factor| factor.ln_determinant())
        };
        let degrees = |coordinates: usize| self.extra_degrees + coordinates as f64;
        let gammas: f64 =
            (1..=size).map(|l| ln_gamma((degrees(l) + rows) / 2.0) - ln_gamma(degrees(l) / 2.0)).sum();
        let scales =
            degrees(size) * log_determinant(prior) - (degrees(size) + rows) * log_determinant(posterior);
        gammas + (scales - size as f64 * (rows + 1.0).ln()) / 2.0
    }

    fn covariation(&self, first: &Side, second: &Side, both: &[usize]) -> Option<Covariation> {
        let (one, other) = (self.regression(first)?, self.regression(second)?);
        let across = |columns: &[usize]| one.weights.tr_mul(&self.block(both, &one.picked, columns));
        let (own, with_other) = (across(&one.picked) * &one.weights, across(&other.picked));
        // The second family's own regression takes up what its predictors tell of the first residual.
        let with_predictors = with_other.columns(0, other.predictors.l_dirty().nrows()).transpose();
        let left = own - with_predictors.tr_mul(&other.predictors.solve(&with_predictors));
        let products = with_other * &other.weights;
        Some(Covariation {
            sum: DMatrix::from_column_slice(products.len(), 1, products.as_slice()),
            information: other.covariance.kronecker(&left),
            unit: other.covariance.kronecker(&one.covariance),
        })
    }
}

/// A variable's regression on a constant and its parents.
struct Regression {
    /// Their coordinates, and then its own.
    picked: Vec<usize>,
    /// Each column gives a coordinate of the residual as a sum of those.
    weights: DMatrix<f64>,
    covariance: DMatrix<f64>,
    /// The predictors' sums of products.
    predictors: Cholesky<f64, Dyn>,
}

impl RegimeMoments {
    /// The sums of products of some coordinates with some others, in these regimes.
    fn block(&self, regimes: &[usize], rows: &[usize], columns: &[usize]) -> DMatrix<f64> {
        let sum = |i: usize, j: usize| regimes.iter().map(|&at| self.sums[at][(rows[i], columns[j])]).sum();
        DMatrix::from_fn(rows.len(), columns.len(), sum)
    }

    fn regression(&self, side: &Side) -> Option<Regression> {
        let coordinates = side.parents.iter().chain([&side.variable]).flat_map(|&v| self.spans[v].clone());
        let picked = [self.total.nrows() - 1].into_iter().chain(coordinates).collect_vec();
        let (mut sums, width) =
            (self.block(&side.regimes, &picked, &picked), self.spans[side.variable].len());
        let (rows, given) = (sums[(0, 0)], picked.len() - width);
        // With few rows to spare, the residuals are mostly the fit's own doing.
        if rows < 5.0 * picked.len() as f64 {
            return None;
        }
        (1..picked.len()).for_each(|at| sums[(at, at)] += rows * ridge(rows as usize));
        let predictors = sums.view((0, 0), (given, given)).cholesky()?;
        let slopes = predictors.solve(&sums.view((0, given), (given, width)));
        let weight = |i: usize, j: usize| if i < given { -slopes[(i, j)] } else { f64::from(i - given == j) };
        let weights = DMatrix::from_fn(picked.len(), width, weight);
        Some(Regression { covariance: weights.tr_mul(&sums) * &weights / rows, picked, weights, predictors })
    }
}
