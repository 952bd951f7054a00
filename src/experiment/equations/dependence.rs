//! Does a variable depend on something more, given its causes?
//!
//! Both are regressed on the causes, and their residuals are compared (Shah and Peters 2020). A misfit then matters only
//! as the product of two, so the level holds where curves are merely approximated.

use itertools::Itertools;
use nalgebra::DMatrix;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::frame::Frame;
use super::select::{alone, bends, select};
use super::term::{Factor, Product};
use crate::stats::least_squares::{LeastSquares, Vector, centred, gram};

/// The rows on which terms are chosen.
const CHOOSING_ROWS: usize = 1 << 14;
/// What the causes leave of something must be this share of its variance. With less, the two cannot be told apart.
const LEAST_LEFT: f64 = 0.01;
/// An outcome with less than this share left is an exact function, and what is left is rounding.
const ROUNDING: f64 = 1e-6;

/// What about a variable is compared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aspect {
    Mean,
    /// The mean distance from the mean.
    Spread,
    /// The chance of the level at this position.
    Chance(usize),
}

/// A variable's regression on its causes.
pub(crate) struct Baseline<'a> {
    pub frame: Frame<'a>,
    outcomes: Vec<(Aspect, Vector)>,
    terms: Vec<Product>,
    pub fit: LeastSquares,
}

/// How an aspect moves with some probes.
pub(crate) struct Shift {
    pub aspect: Aspect,
    pub chi_square: f64,
    freedom: usize,
    /// The weight of each probe, and their covariance. A probe that cannot be told from the causes has no variance.
    pub weights: Vector,
    pub covariance: DMatrix<f64>,
    /// The standard deviation of the noise or, for the spread, its mean distance from 0.
    pub unit: f64,
}

impl Shift {
    pub fn p(&self) -> f64 {
        ChiSquared::new(self.freedom as f64).map_or(1.0, |law| law.sf(self.chi_square))
    }

    /// The same where the errors' variance is so many times as large.
    pub fn widened(self, times: f64) -> Self {
        Self { chi_square: self.chi_square / times, covariance: self.covariance * times, ..self }
    }
}

impl<'a> Baseline<'a> {
    pub fn new(frame: Frame<'a>) -> Self {
        let indicator =
            |level: usize| (Aspect::Chance(level), frame.outcome.map(|cell| f64::from(cell == level as f64)));
        let outcomes = match frame.variable.levels.len() {
            0 => vec![(Aspect::Mean, frame.outcome.clone())],
            levels => (1..levels).map(indicator).collect(),
        };
        let mut terms =
            with_terms_for(&frame, alone(&frame.lines()), outcomes.iter().map(|outcome| &outcome.1));
        if frame.variable.is_continuous() {
            let sizes = frame.regression(&terms).residuals(&frame.outcome).abs();
            terms = with_terms_for(&frame, terms, [&sizes]);
        }
        Self { fit: frame.regression(&terms), frame, outcomes, terms }
    }

    /// Whether the causes leave nothing to test.
    pub fn is_exact(&self) -> bool {
        self.outcomes.iter().all(|(_, outcome)| is_rounding(&self.fit.residuals(outcome), outcome))
    }

    /// The regression with the terms that these features call for too.
    pub fn allowing_for(&self, features: &[Vector]) -> LeastSquares {
        self.frame.regression(&with_terms_for(&self.frame, self.terms.clone(), features))
    }

    /// What a change of mechanism may be a multiple of: 1, each cause's line, and the bend of each that is a number.
    /// All but the first are centred, and a bend is free of the lines.
    pub fn modifiers(&self) -> Vec<(Option<Factor>, Vector)> {
        let (frame, column) =
            (&self.frame, |factor: &Factor| self.frame.evaluate(std::slice::from_ref(factor)));
        let lines = frame.lines().into_iter().map(|line| (centred(&column(&line)), line)).collect_vec();
        let plain = LeastSquares::new(frame.rows(), lines.iter().map(|line| &line.0));
        let curves = frame.given.iter().flat_map(|(own, cells)| bends(own, cells, &[1]));
        let curves = curves.filter_map(|bend| Some((left_of(&plain, &column(&bend))?, bend))).collect_vec();
        let kept = lines.into_iter().enumerate().filter(|(at, _)| plain.keeps(*at)).map(|(_, line)| line);
        let named = kept.chain(curves).map(|(cells, factor)| (Some(factor), cells));
        [(None, Vector::repeat(frame.rows(), 1.0))].into_iter().chain(named).collect()
    }

    /// Tests each aspect against what `fit` leaves of each feature, times each of any modifiers.
    pub fn shifts(&self, fit: &LeastSquares, features: &[Vector], modifiers: &[&Vector]) -> Vec<Shift> {
        let left = features.iter().filter_map(|feature| left_of(fit, feature));
        let probes = match modifiers {
            [] => left.collect_vec(),
            _ => {
                let probe =
                    |(left, modifier): (Vector, &&Vector)| left_of(fit, &left.component_mul(modifier));
                let zero = || Vector::zeros(self.frame.rows());
                left.cartesian_product(modifiers).map(|pair| probe(pair).unwrap_or_else(zero)).collect()
            }
        };
        let probed = LeastSquares::new(self.frame.rows(), &probes);
        let mut shifts = Vec::new();
        for (aspect, outcome) in &self.outcomes {
            let residuals = fit.residuals(outcome);
            if is_rounding(&residuals, outcome) {
                continue;
            }
            // A shift of the mean must not pass for one of the spread.
            let noise = probed.residuals(&residuals);
            let unit = noise.norm() / (noise.len() as f64).sqrt();
            shifts.extend(shift(*aspect, &residuals, fit, &probed, unit));
            if *aspect == Aspect::Mean {
                // Under skewed noise the fitted mean's error moves the sizes. This adds that to their variance.
                let sizes = noise.abs() - &noise * noise.map(f64::signum).mean();
                shifts.extend(shift(Aspect::Spread, &fit.residuals(&sizes), fit, &probed, sizes.mean()));
            }
        }
        shifts
    }
}

fn is_rounding(residuals: &Vector, outcome: &Vector) -> bool {
    residuals.norm_squared() <= ROUNDING * centred(outcome).norm_squared() || outcome.iter().all_equal()
}

fn left_of(fit: &LeastSquares, column: &Vector) -> Option<Vector> {
    let is_left = |left: &Vector| left.norm_squared() > LEAST_LEFT * centred(column).norm_squared();
    Some(fit.residuals(column)).filter(|left| is_left(left) && !column.iter().all_equal())
}

fn with_terms_for<'v>(
    frame: &Frame,
    mut terms: Vec<Product>,
    outcomes: impl IntoIterator<Item = &'v Vector>,
) -> Vec<Product> {
    let lines = frame.lines();
    // A needless term costs a test next to nothing, while a missing one raises false alarms. So the doubtful count too.
    for (product, _) in
        outcomes.into_iter().flat_map(|outcome| select(frame, outcome, None, &lines, CHOOSING_ROWS))
    {
        // Most of the rows are left for the test.
        if !terms.contains(&product) && terms.len() < lines.len() + frame.rows() / 4 {
            terms.push(product);
        }
    }
    terms
}

/// The score test, with even noise or with the rows' own, whichever finds less. Each alone is fooled by skewed noise in
/// a small group: the first when that holds a large value, and the second when it holds none.
fn shift(
    aspect: Aspect,
    residuals: &Vector,
    fit: &LeastSquares,
    probed: &LeastSquares,
    unit: f64,
) -> Option<Shift> {
    let (rows, freedom) = (residuals.len() as f64, probed.rank());
    let spare = Some(fit.freedom()).filter(|&spare| freedom > 0 && spare > freedom as f64 + 2.0)?;
    let score = probed.basis.tr_mul(residuals);
    let variance = residuals.norm_squared() / spare;
    let mut uneven = gram(&probed.basis, |row| residuals[row].powi(2) * rows / spare);
    (0..score.len()).for_each(|at| uneven[(at, at)] += if probed.keeps(at) { 1e-9 * variance } else { 1.0 });
    let chi_square = score.dot(&uneven.cholesky()?.solve(&score)).min(score.norm_squared() / variance);
    let errors = probed.errors(residuals);
    let squares = gram(&probed.basis, |row| errors[row].powi(2) * rows / spare);
    Some(Shift {
        aspect,
        chi_square: Some(chi_square).filter(|value| value.is_finite())?.max(0.0),
        freedom,
        weights: &probed.recipe * score,
        covariance: &probed.recipe * squares * probed.recipe.transpose(),
        unit,
    })
}
