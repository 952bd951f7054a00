//! Logistic regression.

use nalgebra::DMatrix;

use super::least_squares::{Vector, gram};

const MOST_STEPS: usize = 50;

/// Each row's fitted chance that `outcome` is 1. The columns of `basis` are orthonormal and have mean zero.
///
/// A standard normal prior on the log odds along each of them keeps the fit finite where the rows are separated.
pub(crate) fn chances(basis: &DMatrix<f64>, outcome: &Vector) -> Vector {
    let rows = outcome.len() as f64;
    let share = outcome.mean();
    if share == 0.0 || share == 1.0 {
        return outcome.clone();
    }
    let design = (basis * rows.sqrt()).insert_column(0, 1.0);
    let penalty = Vector::from_fn(design.ncols(), |at, _| f64::from(at > 0));
    let loss = |coefficients: &Vector| {
        let misfit = |odds: f64, y: f64| odds.max(0.0) + (-odds.abs()).exp().ln_1p() - y * odds;
        (&design * coefficients).zip_map(outcome, misfit).sum()
            + coefficients.component_mul(&penalty).norm_squared() / 2.0
    };
    let fitted = |coefficients: &Vector| (&design * coefficients).map(|odds| 1.0 / (1.0 + (-odds).exp()));
    let mut coefficients =
        Vector::from_fn(design.ncols(), |at, _| if at == 0 { (share / (1.0 - share)).ln() } else { 0.0 });
    for _ in 0..MOST_STEPS {
        let chances = fitted(&coefficients);
        let gradient = design.tr_mul(&(outcome - &chances)) - coefficients.component_mul(&penalty);
        let curvature =
            gram(&design, |row| chances[row] * (1.0 - chances[row])) + DMatrix::from_diagonal(&penalty);
        let Some(step) = curvature.cholesky().map(|factor| factor.solve(&gradient)) else { break };
        let before = loss(&coefficients);
        let mut tries = (0..30).map(|halvings| &coefficients + &step * 0.5f64.powi(halvings));
        let Some(better) = tries.find(|next| loss(next) < before) else { break };
        coefficients = better;
        if step.dot(&gradient) < 1e-6 {
            break;
        }
    }
    fitted(&coefficients)
}
