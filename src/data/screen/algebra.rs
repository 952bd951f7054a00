//! Finding near-linear relations in a correlation matrix.

use nalgebra::{DMatrix, DMatrixView, DVector};

/// The inverse `W` of the Cholesky factor of `matrix + ridge I`, and that factor's pivots.
///
/// Row `j` of `W` holds the weights of what is left of variable `j` after those before it, scaled to unit
/// variance, and pivot `j` is the variance of that rest. A pivot below `ridge` is raised to it for `W`.
/// Halving the matrix puts nearly all the work into matrix products, which are several times faster than
/// nalgebra's own column-by-column factorisation.
pub(super) fn inverse_factor(matrix: DMatrixView<f64>, ridge: f64) -> (DMatrix<f64>, Vec<f64>) {
    let size = matrix.nrows();
    if size <= 1 {
        let pivots: Vec<f64> = matrix.iter().map(|variance| variance + ridge).collect();
        return (
            DMatrix::from_iterator(size, size, pivots.iter().map(|pivot| pivot.max(ridge).sqrt().recip())),
            pivots,
        );
    }
    let (half, rest) = (size / 2, size - size / 2);
    let (first, mut pivots) = inverse_factor(matrix.view((0, 0), (half, half)), ridge);
    let below = matrix.view((half, 0), (rest, half)) * first.transpose();
    let mut complement = matrix.view((half, half), (rest, rest)).into_owned();
    complement.gemm(-1.0, &below, &below.transpose(), 1.0);
    let (second, more_pivots) = inverse_factor(complement.as_view(), ridge);
    pivots.extend(more_pivots);
    let mut inverse = DMatrix::zeros(size, size);
    inverse.view_mut((half, 0), (rest, half)).gemm(-1.0, &second, &(below * &first), 0.0);
    inverse.view_mut((0, 0), (half, half)).copy_from(&first);
    inverse.view_mut((half, half), (rest, rest)).copy_from(&second);
    (inverse, pivots)
}

/// Up to `most` predictors of `target`, each the one that explains most of what the others leave, and the share
/// of its variance that they leave in the end.
pub(super) fn forward_selection(
    correlations: &DMatrix<f64>,
    target: usize,
    most: usize,
) -> (Vec<usize>, f64) {
    // What is left of each variable's variance, and of its covariance with the target.
    let mut variances = DVector::from_element(correlations.nrows(), 1.0);
    let mut covariances = correlations.column(target).into_owned();
    let (mut chosen, mut factors) = (Vec::new(), Vec::<DVector<f64>>::new());
    while chosen.len() < most && covariances[target] > 1e-9 {
        let (mut best, mut best_gain) = (None, 0.5 * covariances[target] / most as f64);
        for (candidate, (&covariance, &variance)) in covariances.iter().zip(&variances).enumerate() {
            if covariance * covariance > best_gain * variance && variance > 1e-9 && candidate != target {
                (best, best_gain) = (Some(candidate), covariance * covariance / variance);
            }
        }
        let Some(best) = best else { break };
        let mut factor = correlations.column(best).into_owned();
        factors.iter().for_each(|earlier| factor.axpy(-earlier[best], earlier, 1.0));
        factor /= variances[best].sqrt();
        covariances.axpy(-factor[target], &factor, 1.0);
        variances.zip_apply(&factor, |variance, loading| *variance -= loading * loading);
        chosen.push(best);
        factors.push(factor);
    }
    (chosen, covariances[target])
}
