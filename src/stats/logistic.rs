//! Logistic regression.

use std::borrow::Borrow;

use nalgebra::DMatrix;

use super::least_squares::{LeastSquares, Vector, gram};

const MOST_STEPS: usize = 50;

/// A fitted model of the log odds that an outcome is 1.
pub(crate) struct Logistic {
    /// Each row's.
    pub log_odds: Vector,
    /// The coefficients of a constant and then of the centred terms, and their covariance.
    pub coefficients: Vector,
    pub covariance: DMatrix<f64>,
}

pub(crate) fn chance(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Each row's fitted chance that `outcome` is 1.
pub(crate) fn chances(terms: &[Vector], outcome: &Vector) -> Vector {
    fit(terms, outcome).map_or_else(|| outcome.clone(), |fit| fit.log_odds.map(chance))
}

/// A standard normal prior on the log odds along each orthonormal direction of the terms keeps the fit finite where the
/// rows are separated. `None` if the outcome does not vary.
pub(crate) fn fit(terms: impl IntoIterator<Item: Borrow<Vector>>, outcome: &Vector) -> Option<Logistic> {
    let share = Some(outcome.mean()).filter(|&share| share > 0.0 && share < 1.0)?;
    let (LeastSquares { basis, recipe, .. }, root) =
        (LeastSquares::new(outcome.len(), terms), (outcome.len() as f64).sqrt());
    let design = (basis * root).insert_column(0, 1.0);
    let penalty = Vector::from_fn(design.ncols(), |at, _| f64::from(at > 0));
    let loss = |coefficients: &Vector| {
        let misfit = |odds: f64, y: f64| odds.max(0.0) + (-odds.abs()).exp().ln_1p() - y * odds;
        (&design * coefficients).zip_map(outcome, misfit).sum()
            + coefficients.component_mul(&penalty).norm_squared() / 2.0
    };
    let mut covariance = DMatrix::identity(design.ncols(), design.ncols());
    let mut coefficients =
        Vector::from_fn(design.ncols(), |at, _| if at == 0 { (share / (1.0 - share)).ln() } else { 0.0 });
    for _ in 0..MOST_STEPS {
        let chances = (&design * &coefficients).map(chance);
        let gradient = design.tr_mul(&(outcome - &chances)) - coefficients.component_mul(&penalty);
        let curvature =
            gram(&design, |row| chances[row] * (1.0 - chances[row])) + DMatrix::from_diagonal(&penalty);
        let Some(factor) = curvature.cholesky() else { break };
        covariance = factor.inverse();
        let step = &covariance * &gradient;
        let before = loss(&coefficients);
        let mut tries = (0..30).map(|halvings| &coefficients + &step * 0.5f64.powi(halvings));
        let Some(better) = tries.find(|next| loss(next) < before) else { break };
        coefficients = better;
        if step.dot(&gradient) < 1e-6 {
            break;
        }
    }
    let mut to_terms = (recipe * root).insert_column(0, 0.0).insert_row(0, 0.0);
    to_terms[(0, 0)] = 1.0;
    Some(Logistic {
        log_odds: design * &coefficients,
        coefficients: &to_terms * coefficients,
        covariance: &to_terms * covariance * to_terms.transpose(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_many_rows_the_chances_are_the_shares_in_each_group() {
        let group = Vector::from_fn(30_000, |row, _| f64::from(row % 3 == 0));
        let outcome =
            Vector::from_fn(30_000, |row, _| f64::from(row / 3 % 10 < if row % 3 == 0 { 9 } else { 2 }));
        let found = chances(&[group], &outcome);
        assert!((found[0] - 0.9).abs() < 1e-3 && (found[1] - 0.2).abs() < 1e-3, "{}", found.rows(0, 2));
    }

    #[test]
    fn separated_rows_get_chances_short_of_certainty() {
        let line = Vector::from_fn(200, |row, _| row as f64);
        let found = chances(std::slice::from_ref(&line), &line.map(|x| f64::from(x >= 100.0)));
        assert!(found[0] > 0.0 && found[0] < 0.001 && found[199] < 1.0 && found[199] > 0.999);
    }
}
