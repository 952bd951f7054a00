//! The response to each dose of a continuous cause.

use itertools::Itertools;

use super::interval;
use super::rows::{Rows, Variate};
use super::terms::{ROWS_PER_TERM, flexibility, is_clear};
use crate::effect::answer::{Dose, DoseResponse};
use crate::stats::least_squares::{LeastSquares, Vector, centred};
use crate::stats::logistic::{self, Logistic, chance};
use crate::stats::regression::Fit;
use crate::stats::spline::Spline;

const POINTS: usize = 21;
/// The share of the rows beyond each end of the curve. So few say little about it.
const TAIL: f64 = 0.025;

/// A curve in the cause beside the covariates' terms. Its slope may vary with each covariate.
struct Surface<'a> {
    cause: &'a Vector,
    spline: Spline,
    curve: Vec<Vector>,
    /// The centred covariates by which the slope varies.
    modifiers: Vec<Vector>,
    terms: &'a [Vector],
}

/// The fitted outcome with everyone's cause set to each dose, averaged over the rows.
pub(super) fn response(rows: &Rows, cause: &Vector, terms: &[Vector]) -> Option<DoseResponse> {
    let sorted = cause.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    let beyond = (TAIL * rows.count as f64) as usize;
    let (low, high) =
        Some((sorted[beyond], sorted[rows.count - 1 - beyond])).filter(|(low, high)| low < high)?;
    let dose = |share: f64| low + share * (high - low);
    let doses = (0..POINTS).map(|step| dose(step as f64 / (POINTS - 1) as f64));

    let (surface, outcome) = (Surface::new(rows, cause, terms), &rows.outcomes[0]);
    let design = surface.design(cause);
    let means = design.iter().map(Vector::mean).collect_vec();
    let model = LeastSquares::new(rows.count, &design);
    // A weighted sum of the outcome's deviations that gives the curve's, at this dose.
    let weights = |dose: f64| {
        let set = surface.spline.at(dose).into_iter().chain(surface.modifiers.iter().map(|_| 0.0));
        model.combination(&set.zip(&means).map(|(value, mean)| value - mean).collect_vec())
    };
    let departs = |share: f64| {
        let gap = weights(dose(share)) - weights(low) * (1.0 - share) - weights(high) * share;
        model.estimate(&gap, outcome).is_some_and(|fit| is_clear(fit.estimate.abs() / fit.variance.sqrt()))
    };
    let bends = surface.curve.len() > 1 && [0.25, 0.5, 0.75].into_iter().any(departs);
    if rows.has_discrete_outcome() {
        let fitted = logistic::fit(&design, outcome)?;
        return Some(DoseResponse {
            bends,
            points: doses.map(|dose| surface.probability(&fitted, &means, dose)).collect(),
        });
    }
    let coefficients = model.coefficients(outcome).into_iter().skip(design.len() - terms.len());
    let baseline =
        terms.iter().zip(coefficients).fold(Vector::zeros(rows.count), |sum, (term, by)| sum + term * by);
    let point = |dose: f64| {
        let mut fit = model.estimate(&weights(dose).add_scalar(1.0 / rows.count as f64), outcome)?;
        fit.estimate += outcome.mean();
        fit.variance += baseline.variance() / rows.count as f64;
        Some(Dose { dose, mean: fit.estimate, interval: interval(&fit) })
    };
    Some(DoseResponse { bends, points: doses.map(point).collect::<Option<_>>()? })
}

impl<'a> Surface<'a> {
    fn new(rows: &Rows, cause: &'a Vector, terms: &'a [Vector]) -> Self {
        let room = (rows.count / ROWS_PER_TERM).saturating_sub(terms.len());
        let spline = Spline::new(cause, flexibility(rows.count).min(room).clamp(1, 6));
        let curve = spline.columns(cause);
        let lines = rows.covariates.iter().flat_map(Variate::lines).take(room.saturating_sub(curve.len()));
        Self { cause, spline, curve, modifiers: lines.map(|line| centred(&line)).collect(), terms }
    }

    /// Its terms, with these values of the cause.
    fn design(&self, doses: &Vector) -> Vec<Vector> {
        let shifted = doses.add_scalar(-self.cause.mean());
        let slopes = self.modifiers.iter().map(|line| line.component_mul(&shifted));
        itertools::chain!(self.spline.columns(doses), slopes, self.terms.iter().cloned()).collect()
    }

    /// The mean chance at a dose. Its interval is by the delta method, on the scale of the log odds.
    fn probability(&self, fitted: &Logistic, means: &[f64], dose: f64) -> Dose {
        let rows = self.cause.len();
        let design = self
            .design(&Vector::repeat(rows, dose))
            .into_iter()
            .zip(means)
            .map(|(term, mean)| term.add_scalar(-mean));
        let design = [Vector::repeat(rows, 1.0)].into_iter().chain(design).collect_vec();
        let terms = design.iter().zip(&fitted.coefficients);
        let chances = terms.fold(Vector::zeros(rows), |sum, (term, &by)| sum + term * by).map(chance);
        let (mean, slopes) =
            (chances.mean().clamp(1e-12, 1.0 - 1e-12), chances.map(|p| p * (1.0 - p) / rows as f64));
        let gradient = Vector::from_iterator(design.len(), design.iter().map(|term| term.dot(&slopes)));
        let variance = gradient.dot(&(&fitted.covariance * &gradient)) + chances.variance() / rows as f64;
        let (estimate, variance) = ((mean / (1.0 - mean)).ln(), variance / (mean * (1.0 - mean)).powi(2));
        Dose { dose, mean, interval: interval(&Fit { estimate, variance, freedom: rows as f64 }).map(chance) }
    }
}
