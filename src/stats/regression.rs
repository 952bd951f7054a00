//! Linear regression: from second moments where they are all there is, and else from the rows.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

/// A term is dropped if those before it leave less than this share of it.
const COLLINEAR: f64 = 1e-7;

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

/// A constant and some terms, factored for the regression of any outcome on them.
pub(crate) struct LeastSquares {
    /// The constant is column 0. These are the columns that those before them do not determine.
    kept: Vec<usize>,
    columns: usize,
    q: DMatrix<f64>,
    r: DMatrix<f64>,
}

impl LeastSquares {
    pub fn new(rows: usize, terms: impl IntoIterator<Item = DVector<f64>>) -> Self {
        let centred = terms.into_iter().map(|term| term.add_scalar(-term.mean()));
        let design =
            DMatrix::from_columns(&[DVector::repeat(rows, 1.0)].into_iter().chain(centred).collect_vec());
        let (tall, small) = design.qr().unpack();
        // A dependent column spoils the factors of those after it. The small factor has the same dependences
        // as the design, and is quick to factor again without one.
        let mut kept = (0..small.ncols()).collect_vec();
        loop {
            let (q, r) = small.select_columns(&kept).qr().unpack();
            let is_new = |at: usize| at < r.nrows() && r[(at, at)].abs() > COLLINEAR * r.column(at).norm();
            match (1..kept.len()).find(|&at| !is_new(at)) {
                Some(at) => kept.remove(at),
                None => return Self { kept, columns: small.ncols(), q: tall * q, r },
            };
        }
    }

    /// Each term that is kept, by its position, with its coefficient.
    pub fn coefficients(&self, outcome: &DVector<f64>) -> impl Iterator<Item = (usize, f64)> + use<'_> {
        let mut solution = self.q.tr_mul(&outcome.add_scalar(-outcome.mean()));
        self.r.solve_upper_triangular_mut(&mut solution);
        (1..self.kept.len()).map(move |at| (self.kept[at] - 1, solution[at]))
    }

    /// The last term's coefficient with its HC3 variance (MacKinnon and White 1985). `None` if the other terms
    /// determine it, or leave no rows to estimate the error from.
    pub fn last_coefficient(&self, outcome: &DVector<f64>) -> Option<Fit> {
        let (last, freedom) = (self.kept.len() - 1, (outcome.len() - self.kept.len()) as f64);
        if self.kept[last] + 1 < self.columns || freedom < 2.0 {
            return None;
        }
        let (outcome, weights) =
            (outcome.add_scalar(-outcome.mean()), self.q.column(last) / self.r[(last, last)]);
        let residuals = &outcome - &self.q * self.q.tr_mul(&outcome);
        let leverages = self.q.column_iter().map(|unit| unit.component_mul(&unit)).sum::<DVector<f64>>();
        // A row that the model fits exactly says nothing of its own error, and gets the average.
        let typical = (residuals.norm_squared() / freedom).sqrt();
        let errors =
            residuals.zip_map(&leverages, |e, h| if h < 1.0 - 1e-8 { e / (1.0 - h) } else { typical });
        Some(Fit {
            estimate: weights.dot(&outcome),
            variance: errors.component_mul(&weights).norm_squared(),
            freedom,
        })
    }
}
