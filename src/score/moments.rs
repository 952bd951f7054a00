//! The correlations of some columns' coordinates.

use std::ops::Range;

use itertools::{Itertools, izip};
use nalgebra::DMatrix;

use super::encoded::{Encoded, spans};
use super::scatter::Scatter;
use crate::stats::stepwise::Stepwise;

/// Fewer complete rows than this say less than all rows do with their gaps filled by the mean.
const FEWEST_COMPLETE: usize = 100;

pub(super) struct Moments {
    /// A coordinate that does not vary is uncorrelated with every other.
    pub correlation: DMatrix<f64>,
    pub means: Vec<f64>,
    pub spreads: Vec<f64>,
    /// The coordinates of each column.
    pub spans: Vec<Range<usize>>,
    pub rows: f64,
}

impl Moments {
    pub fn new(scatter: &Scatter) -> Self {
        let mut correlation = scatter.covariance();
        let spread = |&variance: &f64| if variance > 1e-12 { variance.sqrt() } else { f64::INFINITY };
        let spreads = correlation.diagonal().iter().map(spread).collect_vec();
        for (j, mut column) in correlation.column_iter_mut().enumerate() {
            column.iter_mut().zip(&spreads).for_each(|(x, spread)| *x /= spread * spreads[j]);
            column[j] = 1.0;
        }
        let (means, spans, rows) = (scatter.means(), spans(scatter.widths()), scatter.rows() as f64);
        Self { correlation, means, spreads, spans, rows }
    }

    /// Over the rows in which all of the columns are observed, if those are enough.
    pub fn of_complete(columns: &[&Encoded]) -> Self {
        let rows = columns[0].rows();
        let incomplete = columns.iter().filter(|column| column.has_missing()).collect_vec();
        let is_complete = |&row: &usize| !incomplete.iter().any(|column| column.is_missing(row));
        let complete = (0..rows).filter(is_complete).collect_vec();
        if complete.len() == rows || complete.len() < FEWEST_COMPLETE {
            return Self::new(&Scatter::of(columns));
        }
        Self::new(&Scatter::of(&columns.iter().map(|column| column.select(&complete)).collect_vec()))
    }

    pub fn span(&self, column: usize) -> Range<usize> {
        self.spans[column].clone()
    }

    /// The regression of one column on some others.
    pub fn regression(&self, response: usize, predictors: impl IntoIterator<Item = usize>) -> Stepwise<'_> {
        let mut fit = Stepwise::new(&self.correlation, self.span(response));
        fit.push(predictors.into_iter().flat_map(|column| self.span(column)));
        fit
    }

    /// Each coordinate of these same columns in standard units, NaN where it is missing.
    pub fn standardised(&self, columns: &[&Encoded]) -> Vec<Vec<f32>> {
        let mut all = columns.iter().flat_map(|column| column.coordinates()).collect_vec();
        for (values, &mean, &spread) in izip!(&mut all, &self.means, &self.spreads) {
            values.iter_mut().for_each(|x| *x = (*x - mean as f32) * spread.recip() as f32);
        }
        all
    }
}
