//! Adjustment by least squares, with splines for continuous covariates and robust errors.

use itertools::Itertools;
use nalgebra::DVector;

use super::strata::number_strata;
use crate::stats::regression::{Fit, LeastSquares};

pub(super) type Vector = DVector<f64>;

/// A model is made richer only while it keeps this many rows for each term.
const ROWS_PER_TERM: usize = 20;
/// The most terms that such a model has, which bounds the time.
const MOST_TERMS: usize = 120;

/// The terms that stand for the covariates, each with mean zero.
pub(super) struct Terms(Vec<Vector>);

impl Terms {
    /// The richest terms that `rows` rows can support.
    pub fn new(numbers: &[Vector], categories: &[&[usize]], rows: usize) -> Self {
        let room = (rows / ROWS_PER_TERM).min(MOST_TERMS);
        let joint = number_strata(categories, rows);
        let mut terms = if joint.iter().all(|&stratum| stratum + numbers.len() <= room) {
            indicators(&joint)
        } else {
            categories.iter().flat_map(|codes| indicators(codes)).collect()
        };
        let each = (room.saturating_sub(terms.len()) / numbers.len().max(1)).clamp(1, 4);
        terms.extend(numbers.iter().flat_map(|numbers| natural_spline(numbers, each)));
        Self(terms.into_iter().map(|term| term.add_scalar(-term.mean())).collect())
    }

    /// The coefficient of a continuous cause in a partially linear model.
    pub fn slope(&self, cause: Vector, outcomes: &[Vector]) -> Option<Vec<Fit>> {
        let model = LeastSquares::new(cause.len(), self.0.iter().cloned().chain([cause]));
        outcomes.iter().map(|outcome| model.last_coefficient(outcome)).collect()
    }

    /// The difference between two levels of the cause, averaged over the covariates of all rows.
    /// Where the rows allow it, each level has its own regression (Lin 2013).
    pub fn difference(&self, cause: &[usize], levels: [usize; 2], outcomes: &[Vector]) -> Option<Vec<Fit>> {
        let rows = cause.iter().positions(|level| levels.contains(level)).collect_vec();
        let treated = indicator(cause, levels[1]).select_rows(&rows);
        let model = |further: Vec<Vector>| {
            LeastSquares::new(rows.len(), self.within(&rows).chain(further).chain([treated.clone()]))
        };
        let arms = levels.map(|level| cause.iter().positions(|&other| other == level).collect_vec());
        let common = model(Vec::new());
        let own = (4 * arms[0].len().min(arms[1].len()) >= ROWS_PER_TERM * self.0.len()).then(|| {
            let by_arm = arms.each_ref().map(|arm| LeastSquares::new(arm.len(), self.within(arm)));
            (model(self.within(&rows).map(|term| term.component_mul(&treated)).collect()), by_arm)
        });
        let fit = |outcome: &Vector| {
            let compared = outcome.select_rows(&rows);
            let fit = common.last_coefficient(&compared)?;
            let Some((own, by_arm)) = &own else { return Some(fit) };
            // The covariates' means are estimates too, which matters as far as the effect varies with them.
            let [without, with] = [0, 1].map(|arm| {
                let coefficients = by_arm[arm].coefficients(&outcome.select_rows(&arms[arm]));
                coefficients.fold(Vector::zeros(cause.len()), |sum, (term, by)| sum + &self.0[term] * by)
            });
            let varying = (with - without).variance() / cause.len() as f64;
            let Some(fit) = own.last_coefficient(&compared) else { return Some(fit) };
            Some(Fit { variance: fit.variance + varying, ..fit })
        };
        outcomes.iter().map(fit).collect()
    }

    fn within(&self, rows: &[usize]) -> impl Iterator<Item = Vector> {
        self.0.iter().map(move |term| term.select_rows(rows))
    }
}

pub(super) fn indicator(codes: &[usize], level: usize) -> Vector {
    Vector::from_iterator(codes.len(), codes.iter().map(|&code| f64::from(code == level)))
}

/// An indicator of each code but the first.
fn indicators(codes: &[usize]) -> Vec<Vector> {
    codes.iter().unique().sorted().skip(1).map(|&level| indicator(codes, level)).collect()
}

/// The variable and up to `terms - 1` bends of a natural cubic spline with knots at its quantiles.
fn natural_spline(line: &Vector, terms: usize) -> Vec<Vector> {
    let sorted = line.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    let quantile = |k: usize| sorted[((0.05 + 0.9 * k as f64 / terms as f64) * sorted.len() as f64) as usize];
    let knots = (0..=terms).map(quantile).dedup().collect_vec();
    let [inner @ .., penultimate, last] = &knots[..] else { return vec![line.clone()] };
    let span = last - knots[0];
    let cubed = |x: f64, knot: f64| ((x - knot) / span).max(0.0).powi(3);
    let part = |x: f64, knot: f64| (cubed(x, knot) - cubed(x, *last)) * span / (last - knot);
    let bends = inner.iter().map(|&knot| line.map(|x| part(x, knot) - part(x, *penultimate)));
    [line.clone()].into_iter().chain(bends).collect()
}
