//! The response to each dose of a continuous cause.

use itertools::Itertools;

use super::interval;
use super::rows::{Rows, Variate};
use super::terms::{ROWS_PER_TERM, flexibility, is_clear};
use crate::effect::answer::{Dose, DoseResponse};
use crate::stats::least_squares::{LeastSquares, Vector, centred};
use crate::stats::spline::Spline;

const POINTS: usize = 21;
/// The share of the rows beyond each end of the curve. So few say little about it.
const TAIL: f64 = 0.025;

/// A curve in the cause beside the covariates' `terms`, averaged over the rows. Its slope may vary with each covariate.
pub(super) fn response(rows: &Rows, cause: &Vector, terms: &[Vector]) -> Option<DoseResponse> {
    let room = rows.count / ROWS_PER_TERM;
    let spline =
        Spline::new(cause, flexibility(rows.count).min(room.saturating_sub(terms.len())).clamp(1, 6));
    let (curve, outcome) = (spline.columns(cause), &rows.outcomes[0]);
    let slopes = rows
        .covariates
        .iter()
        .flat_map(Variate::lines)
        .map(|line| centred(&line).component_mul(&centred(cause)));
    let slopes = slopes.take(room.saturating_sub(terms.len() + curve.len())).collect_vec();
    let model = LeastSquares::new(rows.count, itertools::chain!(&curve, &slopes, terms));
    // Whatever the dose, the products average to zero over the rows, as the covariates do.
    let at = |dose: f64| {
        let values = spline.at(dose).into_iter().chain(slopes.iter().map(|_| 0.0));
        values.zip(curve.iter().chain(&slopes)).map(|(value, term)| value - term.mean()).collect_vec()
    };
    let coefficients = model.coefficients(outcome).into_iter().skip(curve.len() + slopes.len());
    let baseline =
        terms.iter().zip(coefficients).fold(Vector::zeros(rows.count), |sum, (term, by)| sum + term * by);

    let sorted = cause.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    let beyond = (TAIL * rows.count as f64) as usize;
    let (low, high) =
        Some((sorted[beyond], sorted[rows.count - 1 - beyond])).filter(|(low, high)| low < high)?;
    let dose = |share: f64| low + share * (high - low);
    let limits = if rows.has_discrete_outcome() { [0.0, 1.0] } else { [f64::MIN, f64::MAX] };
    let point = |step: usize| {
        let dose = dose(step as f64 / (POINTS - 1) as f64);
        let mut fit =
            model.estimate(&model.combination(&at(dose)).add_scalar(1.0 / rows.count as f64), outcome)?;
        fit.estimate += outcome.mean();
        fit.variance += baseline.variance() / rows.count as f64;
        let bounded = |value: f64| value.clamp(limits[0], limits[1]);
        Some(Dose { dose, mean: bounded(fit.estimate), interval: interval(&fit).map(bounded) })
    };
    let departs = |share: f64| {
        let gap = itertools::izip!(at(dose(share)), at(low), at(high));
        let gap = gap.map(|(own, low, high)| own - (low + share * (high - low))).collect_vec();
        let fit = model.estimate(&model.combination(&gap), outcome);
        fit.is_some_and(|fit| is_clear(fit.estimate.abs() / fit.variance.sqrt()))
    };
    let bends = curve.len() > 1 && [0.25, 0.5, 0.75].into_iter().any(departs);
    Some(DoseResponse { bends, points: (0..POINTS).map(point).collect::<Option<_>>()? })
}
