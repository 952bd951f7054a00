//! Means and covariances, regime by regime.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use nalgebra::DMatrix;
use statrs::function::gamma::ln_gamma;

use super::{Pooled, Settings};
use crate::score::encoded::spans;
use crate::score::family::Scores;
use crate::score::gaussian::{Gaussian, fewness, ridge};
use crate::score::set::SetScore;
use crate::tuning;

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
        let picked =
            set.iter().flat_map(|&v| self.spans[v].clone()).chain([self.total.nrows() - 1]).collect_vec();
        let block = |all: &DMatrix<f64>| {
            DMatrix::from_fn(picked.len(), picked.len(), |i, j| all[(picked[i], picked[j])])
        };
        let (own, whole) =
            (regimes.iter().map(|&at| block(&self.sums[at])).sum::<DMatrix<f64>>(), block(&self.total));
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
}
