//! Regression on the rows, with errors that allow for uneven noise.

use std::borrow::Borrow;

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use super::regression::Fit;

pub(crate) type Vector = DVector<f64>;

/// A term is dropped if those before it leave less than this share of its variance.
const COLLINEAR: f64 = 1e-10;
/// Above this leverage, dividing a residual by the rest would inflate its variance over ten times.
const MOST_LEVERAGE: f64 = 0.9;
/// Products are taken over this many rows at a time, so that the design is never copied.
const BLOCK: usize = 2048;

pub(crate) fn centred(term: &Vector) -> Vector {
    term.add_scalar(-term.mean())
}

/// The matrix of inner products of the columns, each row counting by its weight.
pub(crate) fn gram(design: &DMatrix<f64>, weight: impl Fn(usize) -> f64) -> DMatrix<f64> {
    let mut gram = DMatrix::zeros(design.ncols(), design.ncols());
    for start in (0..design.nrows()).step_by(BLOCK) {
        let block = design.rows(start, BLOCK.min(design.nrows() - start));
        let mut turned = block.transpose();
        turned.column_iter_mut().enumerate().for_each(|(at, mut row)| row *= weight(start + at));
        gram.gemm(1.0, &turned, &block, 1.0);
    }
    gram
}

/// A constant and some terms, factored for the regression of any outcome on them.
pub(crate) struct LeastSquares {
    /// Orthonormal columns that span the centred terms, with a zero column for each that was dropped.
    pub basis: DMatrix<f64>,
    /// Its column `j` gives the basis's column `j` as a sum of the terms.
    pub recipe: DMatrix<f64>,
    leverages: Vector,
}

impl LeastSquares {
    pub fn new(rows: usize, terms: impl IntoIterator<Item: Borrow<Vector>>) -> Self {
        let (mut cells, mut scales) = (Vec::new(), Vec::new());
        for term in terms {
            let (term, column) = (term.borrow(), centred(term.borrow()));
            let scale = if term.iter().all_equal() { 0.0 } else { column.norm().recip() };
            cells.extend(column.iter().map(|cell| cell * scale));
            scales.push(scale);
        }
        let mut basis = DMatrix::from_vec(rows, scales.len(), cells);
        let mut recipe = orthonormalising(&gram(&basis, |_| 1.0));
        for start in (0..rows).step_by(BLOCK) {
            let mut block = basis.rows_mut(start, BLOCK.min(rows - start));
            let turned = &block * &recipe;
            block.copy_from(&turned);
        }
        recipe.row_iter_mut().zip(scales).for_each(|(mut row, scale)| row *= scale);
        let squares = basis.column_iter().map(|unit| unit.component_mul(&unit));
        let leverages = squares.fold(Vector::repeat(rows, 1.0 / rows as f64), |sum, square| sum + square);
        Self { basis, recipe, leverages }
    }

    /// Whether the terms before this one leave some of it.
    pub fn keeps(&self, term: usize) -> bool {
        self.recipe[(term, term)] != 0.0
    }

    /// Each term's coefficient. One that was dropped has zero.
    pub fn coefficients(&self, outcome: &Vector) -> Vec<f64> {
        (&self.recipe * self.basis.tr_mul(&centred(outcome))).data.into()
    }

    pub fn residuals(&self, outcome: &Vector) -> Vector {
        let outcome = centred(outcome);
        &outcome - &self.basis * self.basis.tr_mul(&outcome)
    }

    /// The weight of each row's outcome in a weighted sum of the first terms' coefficients.
    pub fn combination(&self, weights: &[f64]) -> Vector {
        &self.basis * self.recipe.rows(0, weights.len()).tr_mul(&Vector::from_column_slice(weights))
    }

    /// The same for one term's coefficient, unless the term was dropped.
    pub fn coefficient(&self, term: usize) -> Option<Vector> {
        self.keeps(term).then(|| &self.basis * self.recipe.row(term).transpose())
    }

    /// A weighted sum of the outcome's deviations from its mean, with its HC3 variance (MacKinnon and White 1985).
    /// `None` if no rows are left to estimate the error from.
    pub fn estimate(&self, weights: &Vector, outcome: &Vector) -> Option<Fit> {
        let freedom = Some(self.freedom()).filter(|&freedom| freedom >= 2.0)?;
        let variance = self.errors(outcome).component_mul(weights).norm_squared();
        Some(Fit { estimate: weights.dot(&centred(outcome)), variance, freedom })
    }

    /// The number of terms that were kept.
    pub fn rank(&self) -> usize {
        (0..self.recipe.ncols()).filter(|&term| self.keeps(term)).count()
    }

    /// The rows that are left beyond the constant and those terms.
    pub fn freedom(&self) -> f64 {
        self.leverages.len() as f64 - 1.0 - self.rank() as f64
    }

    /// Each row's residual, had it been left out of the fit.
    pub fn errors(&self, outcome: &Vector) -> Vector {
        let residuals = self.residuals(outcome);
        // A row that the model fits almost exactly says nothing of its own error, and gets the average.
        let typical = (residuals.norm_squared() / self.freedom().max(1.0)).sqrt();
        residuals.zip_map(&self.leverages, |e, h| if h < MOST_LEVERAGE { e / (1.0 - h) } else { typical })
    }
}

/// Gram-Schmidt on inner products alone. Unlike a library's Cholesky factor, it passes over a dependent column.
fn orthonormalising(gram: &DMatrix<f64>) -> DMatrix<f64> {
    let mut recipe = DMatrix::zeros(gram.nrows(), gram.ncols());
    for at in 0..gram.ncols() {
        let shared = recipe.tr_mul(&gram.column(at));
        let left = gram[(at, at)] - shared.norm_squared();
        if left > COLLINEAR {
            let mut column = -(&recipe * shared);
            column[at] = 1.0;
            recipe.set_column(at, &(column / left.sqrt()));
        }
    }
    recipe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coefficient_and_its_variance_are_those_of_leaving_each_row_out() {
        let column = |k: f64| Vector::from_fn(40, |row, _| (k * row as f64).sin() + k);
        let (a, b, outcome) = (column(1.0), column(2.3) * 1e6, column(0.7));
        let slope = |rows: Vec<usize>| {
            let design =
                DMatrix::from_columns(&[Vector::repeat(40, 1.0), a.clone(), b.clone()]).select_rows(&rows);
            design.svd(true, true).solve(&outcome.select_rows(&rows), 0.0).unwrap()[2]
        };
        let whole = slope((0..40).collect());
        let moved = (0..40).map(|out| (slope((0..40).filter(|&row| row != out).collect()) - whole).powi(2));
        // The constant and the copy must be passed over.
        let model = LeastSquares::new(40, [a.clone(), Vector::repeat(40, 0.1), &a * 3.0, b.clone()]);
        let fit = model.estimate(&model.coefficient(3).unwrap(), &outcome).unwrap();
        assert!(model.coefficient(1).is_none() && model.coefficient(2).is_none());
        assert!(
            (fit.estimate / whole - 1.0).abs() < 1e-7
                && (fit.variance / moved.sum::<f64>() - 1.0).abs() < 1e-6
        );
        assert_eq!(fit.freedom, 37.0);
    }
}
