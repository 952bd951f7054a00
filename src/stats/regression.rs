//! Linear regression from second moments.

use nalgebra::{DMatrix, DVector};

/// An estimate with its uncertainty.
pub(crate) struct Fit {
    pub estimate: f64,
    pub variance: f64,
    /// The degrees of freedom of the variance.
    pub freedom: f64,
}

/// The inverse of `moments + ridge I`, unless that is singular.
pub(crate) fn precision(moments: DMatrix<f64>, ridge: f64) -> Option<DMatrix<f64>> {
    let size = moments.nrows();
    Some((moments + DMatrix::identity(size, size) * ridge).cholesky()?.inverse())
}

/// The regression of one variable on some others, from their correlations, covariances or scatter.
pub(crate) struct Regression {
    /// The target, and then the predictors.
    pub members: Vec<usize>,
    /// The weight of each member in the residual: 1 for the target, and minus a predictor's coefficient.
    pub weights: DVector<f64>,
    /// The residual's second moment.
    pub residual: f64,
    precision: DMatrix<f64>,
}

impl Regression {
    pub fn new(moments: &DMatrix<f64>, members: Vec<usize>, ridge: f64) -> Option<Self> {
        let precision = precision(moments.select_rows(&members).select_columns(&members), ridge)?;
        let residual = precision[(0, 0)].recip();
        Some(Self { members, weights: precision.column(0) * residual, residual, precision })
    }

    /// The squared partial correlation of the target with the member at this position.
    pub fn strength(&self, at: usize) -> f64 {
        self.precision[(at, 0)].powi(2) * self.residual / self.precision[(at, at)]
    }

    /// That member's coefficient, if the errors are normal and the rows leave them some freedom.
    pub fn coefficient(&self, at: usize, rows: usize) -> Option<Fit> {
        let (estimate, freedom) = (-self.weights[at], rows as f64 - self.members.len() as f64);
        let variance = (self.precision[(at, at)] * self.residual - estimate * estimate) / freedom;
        (freedom >= 1.0).then_some(Fit { estimate, variance, freedom })
    }
}
