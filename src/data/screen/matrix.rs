//! The same screening for a covariance matrix.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::algebra::inverse_factor;
use super::rounding::Rounding;
use crate::data::notes::{Likeness, Unusable};
use crate::data::{DataFault, SetAside};

/// How far below zero the arithmetic alone may push a variance.
const SLACK: f64 = 1e-6;
/// However few digits a matrix has, a residual above this share of the variance is taken at its word.
const MAX_RESIDUAL: f64 = 1e-3;

/// Returns the copies among the variables of a finite, symmetric matrix with a positive diagonal, to be set
/// aside, or refuses collinear ones.
pub(in crate::data) fn matrix(
    names: &[String],
    matrix: &DMatrix<f64>,
    rows: usize,
) -> Result<Vec<SetAside>, DataFault> {
    let (order, correlations) = correlations_by_name(names, matrix);
    let name = |variable: usize| &names[order[variable]];
    let (mut kept, mut set_aside) = (Vec::<usize>::new(), Vec::new());
    for variable in 0..order.len() {
        match kept.iter().find(|&&other| (correlations[(other, variable)].abs() - 1.0).abs() < SLACK) {
            Some(&other) => {
                set_aside.push(Unusable::Duplicate(name(other), Likeness::Same).of(name(variable)))
            }
            None => kept.push(variable),
        }
    }
    // From no more rows than variables, any matrix is singular.
    if rows > kept.len() {
        let rounding = Rounding::of(
            order.iter().take(100).cartesian_product(order.iter().take(100)).map(|(&i, &j)| matrix[(i, j)]),
        );
        let steps = matrix.diagonal().map(|variance| rounding.step(variance) / variance);
        let tolerance = steps.max().clamp(SLACK, MAX_RESIDUAL);
        let block = correlations.select_rows(&kept).select_columns(&kept);
        if let Some((members, residual)) = first_relation(&block, 1e-9, tolerance) {
            let members = members.into_iter().map(|member| name(kept[member]).clone()).collect_vec();
            return Err(if residual < -10.0 * tolerance {
                DataFault::Indefinite(members)
            } else {
                DataFault::Collinear(vec![members])
            });
        }
    }
    Ok(set_aside)
}

/// Fails if no data can have this finite, symmetric matrix with a positive diagonal.
pub(in crate::data) fn check_semi_definite(names: &[String], matrix: &DMatrix<f64>) -> Result<(), DataFault> {
    let (order, correlations) = correlations_by_name(names, matrix);
    let Some((members, _)) = first_relation(&correlations, SLACK, 0.0) else { return Ok(()) };
    Err(DataFault::Indefinite(members.into_iter().map(|member| names[order[member]].clone()).collect()))
}

fn correlations_by_name(names: &[String], matrix: &DMatrix<f64>) -> (Vec<usize>, DMatrix<f64>) {
    let order = (0..names.len()).sorted_by_key(|&variable| &names[variable]).collect_vec();
    let deviations = matrix.diagonal().map(f64::sqrt);
    let correlation =
        |i: usize, j: usize| matrix[(order[i], order[j])] / deviations[order[i]] / deviations[order[j]];
    let correlations = DMatrix::from_fn(order.len(), order.len(), correlation);
    (order, correlations)
}

/// The first weighted sum whose variance, with its largest weight at 1, is at most `tolerance`: its members, and
/// that variance.
fn first_relation(correlations: &DMatrix<f64>, ridge: f64, tolerance: f64) -> Option<(Vec<usize>, f64)> {
    let (inverse, pivots) = inverse_factor(correlations.as_view(), ridge);
    let inverse = inverse.transpose();
    pivots.iter().enumerate().find_map(|(last, pivot)| {
        let weights = inverse.column(last) / inverse[(last, last)];
        let largest = weights.amax();
        let residual = pivot / largest.powi(2);
        let is_member = |member: &usize| {
            *member == last || weights[*member].abs() > largest * (5.0 * tolerance).max(1e-3)
        };
        (residual <= tolerance || residual.is_nan())
            .then(|| ((0..=last).filter(is_member).collect(), residual))
    })
}
