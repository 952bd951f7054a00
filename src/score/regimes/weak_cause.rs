//! The evidence for a weak hidden cause of two variables.
//!
//! The score of heads lets a hidden cause change the pair's whole joint table, and charges for every cell. A weak one
//! shows mostly as one correlation between what the two families leave unexplained. That is weighed here, from the
//! efficient score at no correlation (Johnson 2005). Under an arrow it compares seeing the cause with setting it.

use nalgebra::DMatrix;

use crate::tuning;

/// A variable, its sorted parents, and the regimes that leave it free.
pub(crate) struct Side<'a> {
    pub variable: usize,
    pub parents: &'a [usize],
    pub regimes: Vec<usize>,
}

/// How the residuals of two families vary together where both are free. Each coordinate is a pair of theirs.
pub(crate) struct Covariation {
    /// The sum of their products, as a column.
    pub sum: DMatrix<f64>,
    /// Its covariance if nothing joins them, allowing for the fitting of the families.
    pub information: DMatrix<f64>,
    /// The covariance of one row's product, if they were unrelated.
    pub unit: DMatrix<f64>,
}

impl Covariation {
    /// The log Bayes factor for a correlation against none.
    pub fn log_bayes_factor(self) -> Option<f64> {
        let prior = self.unit / tuning::WEAK_CORRELATION.powi(2);
        let (posterior, prior) = ((self.information + &prior).cholesky()?, prior.cholesky()?);
        let fit = self.sum.dot(&posterior.solve(&self.sum));
        Some((fit + prior.ln_determinant() - posterior.ln_determinant()) / 2.0)
    }
}
