//! Logistic regression.

use nalgebra::DMatrix;

use super::least_squares::{LeastSquares, Vector, gram};

const MOST_STEPS: usize = 50;

/// Each row's fitted chance that `outcome` is 1.
///
/// A standard normal prior on the log odds along each orthonormal direction of the terms keeps the fit finite where the rows are separated.
pub(crate) fn chances(terms: &[Vector], outcome: &Vector) -> Vector {
    let rows = outcome.len() as f64;
    let share = outcome.mean();
    if share == 0.0 || share == 1.0 {
        return outcome.clone();
    }
    let design = (LeastSquares::new(outcome.len(), terms).basis * rows.sqrt()).insert_column(0, 1.0);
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
