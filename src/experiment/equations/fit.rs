//! Fitting one equation, with the errors of its weights.

use itertools::{Itertools, izip};
use nalgebra::DMatrix;
use statrs::distribution::{ContinuousCDF, Normal};

use super::beyond::damping;
use super::equation::{Equation, NOISE_REACH};
use super::frame::{Frame, seen};
use super::run::even_scores;
use super::select::{ROWS_EACH, alone, bends, select};
use super::term::{Factor, Product, Term};
use crate::stats::least_squares::{LeastSquares, Vector, gram};
use crate::stats::logistic;

/// Beyond the logarithm of the rows, a term must earn this, since it is the best of dozens.
const SEARCH_TOLL: f64 = 4.0;
/// A fitted spread is at least this share of the average one.
const LEAST_SPREAD: f64 = 0.1;
const NOISE_PIECES: usize = 12;

/// Each cause has its line. Curves and products are chosen on at most `most_rows`.
pub(super) fn fit(frame: &Frame, most_rows: usize) -> Equation {
    let seen = frame.given.iter().map(|(own, cells)| (own.name.clone(), seen(own, cells))).collect();
    let straight = frame.regression(&alone(&frame.lines()));
    let blank = Equation {
        variable: frame.variable.name.clone(),
        rows: Some(frame.rows()),
        seen,
        ties: ties(frame, &straight),
        ..Equation::default()
    };
    if !frame.variable.is_continuous() {
        let log_odds = (1..frame.variable.levels.len()).map(|level| log_odds(frame, level as f64, most_rows));
        return Equation { log_odds: log_odds.collect(), ..blank };
    }
    let [plain, rich] = candidates(frame, &frame.outcome, None, &frame.lines(), most_rows);
    let (mean, residuals) = regress(frame, &frame.outcome, plain);
    let mut mean = with_doubt(&mean, regress(frame, &frame.outcome, rich).0);
    mean.extend(damping(frame, &straight, &mean));
    let sizes = residuals.abs();
    let [plain, _] = candidates(frame, &sizes, None, &[], most_rows);
    let spread = regress(frame, &sizes, plain).0;
    let least_spread = Some((LEAST_SPREAD * sizes.mean()).max(f64::MIN_POSITIVE));
    let mut equation = Equation { mean, spread, least_spread, ..blank };
    let spreads = equation.spreads(frame.rows(), &frame.columns());
    let sorted =
        izip!(&residuals, spreads).map(|(e, spread)| e / spread).sorted_by(f64::total_cmp).collect_vec();
    let quantile = |knot: usize| {
        let share = Normal::standard().cdf((2.0 * knot as f64 / NOISE_PIECES as f64 - 1.0) * NOISE_REACH);
        sorted[(share * sorted.len() as f64) as usize]
    };
    equation.noise = (0..=NOISE_PIECES).map(quantile).collect();
    // The quantiles must not move the mean.
    let scores = even_scores();
    let shift = scores.iter().map(|&score| equation.noise_at(score)).sum::<f64>() / scores.len() as f64;
    equation.noise.iter_mut().for_each(|quantile| *quantile -= shift);
    equation
}

/// Each line that varies but follows from the others, less what they make of it.
fn ties(frame: &Frame, straight: &LeastSquares) -> Vec<Vec<Term>> {
    let lines = alone(&frame.lines());
    let columns = frame.evaluate_each(&lines);
    let tie = |tied: usize| {
        let (mut weights, spread) = (straight.coefficients(&columns[tied]), columns[tied].variance().sqrt());
        weights[tied] = -1.0;
        let constant = -izip!(&weights, &columns).map(|(weight, column)| weight * column.mean()).sum::<f64>();
        let parts = izip!(weights, &lines, &columns)
            .filter(|(weight, _, column)| weight.abs() * column.variance().sqrt() > 1e-6 * spread);
        let parts = parts.map(|(weight, line, _)| (weight, line.clone())).chain([(constant, Vec::new())]);
        parts.map(|(weight, of)| Term { weight: weight / spread, of, error: Vec::new() }).collect()
    };
    (0..lines.len()).filter(|&at| !straight.keeps(at) && !columns[at].iter().all_equal()).map(tie).collect()
}

/// The terms that are plainly needed; and those followed by the doubtful ones, and by some bends of each number.
fn candidates(
    frame: &Frame,
    outcome: &Vector,
    weights: Option<&Vector>,
    start: &[Factor],
    most_rows: usize,
) -> [Vec<Product>; 2] {
    let (chosen, toll) =
        (select(frame, outcome, weights, start, most_rows), (frame.rows() as f64).ln() + SEARCH_TOLL);
    let needed = start.len() + chosen.iter().rposition(|term| term.1 > toll).map_or(0, |last| last + 1);
    let mut rich = alone(start).into_iter().chain(chosen.into_iter().map(|term| term.0)).collect_vec();
    // At this rate a spline's bias stays below its error.
    let pieces = (frame.rows() as f64).powf(0.2).round() as u32;
    let curves = frame.given.iter().flat_map(|(own, cells)| bends(own, cells, &[pieces])).collect_vec();
    let room = (frame.rows() / ROWS_EACH).saturating_sub(rich.len());
    rich.extend(alone(&curves).into_iter().filter(|bend| !rich.contains(bend)).take(room).collect_vec());
    [rich[..needed].into(), rich]
}

/// The plain fit's weights, with the errors of the rich fit and, as one more, the gap between the two. The plain fit's own
/// errors would take for granted that it lacks nothing.
fn with_doubt(plain: &[Term], rich: Vec<Term>) -> Vec<Term> {
    let term = |(at, mut term): (usize, Term)| {
        let weight = plain.get(at).map_or(0.0, |own| own.weight);
        term.error.insert(0, term.weight - weight);
        Term { weight, error: term.error.into_iter().map(shortened).collect(), of: term.of }
    };
    rich.into_iter().enumerate().map(term).collect()
}

/// Errors are most of a file, and six digits are plenty.
fn shortened(error: f64) -> f64 {
    format!("{error:.5e}").parse().unwrap_or(error)
}

/// The terms, with errors that allow for uneven noise, and the residuals at the size of fresh ones.
fn regress(frame: &Frame, outcome: &Vector, products: Vec<Product>) -> (Vec<Term>, Vector) {
    let (rows, columns) = (frame.rows() as f64, frame.evaluate_each(&products));
    let fit = LeastSquares::new(frame.rows(), &columns);
    let (residuals, errors) = (fit.residuals(outcome), fit.errors(outcome));
    let mut to_terms = fit.recipe.clone().insert_column(0, 0.0).insert_row(0, 0.0);
    to_terms[(0, 0)] = 1.0;
    let squares = gram(&fit.basis.clone().insert_column(0, rows.recip()), |row| errors[row] * errors[row]);
    let weights = Vector::from_vec(fit.coefficients(outcome)).insert_row(0, outcome.mean());
    let terms = terms(products, &columns, &weights, &(&to_terms * squares * to_terms.transpose()));
    (terms, residuals * (rows / (rows - 1.0 - columns.len() as f64).max(1.0)).sqrt())
}

/// Of this level against those before it.
fn log_odds(all: &Frame, level: f64, most_rows: usize) -> Vec<Term> {
    let frame = &all.select(&all.outcome.iter().positions(|&cell| cell <= level).collect_vec());
    let outcome = frame.outcome.map(|cell| f64::from(cell == level));
    let lines = frame.lines();
    let fitted = logistic::fit(frame.evaluate_each(&alone(&lines)), &outcome).and_then(|plain| {
        // One step of reweighted least squares from the plain fit shows what a further term would earn.
        let chances = plain.log_odds.map(|odds| logistic::chance(odds).clamp(1e-3, 1.0 - 1e-3));
        let weights = chances.map(|p| p * (1.0 - p));
        let working = plain.log_odds + (&outcome - chances).component_div(&weights);
        let [plain, rich] = candidates(frame, &working, Some(&weights), &lines, most_rows).map(|products| {
            let columns = frame.evaluate_each(&products);
            logistic::fit(&columns, &outcome)
                .map(|fit| terms(products, &columns, &fit.coefficients, &fit.covariance))
        });
        Some(with_doubt(&plain?, rich?))
    });
    // Without both outcomes, half a row of each.
    fitted.unwrap_or_else(|| {
        let [hits, misses] = [outcome.sum(), frame.rows() as f64 - outcome.sum()].map(|rows| rows + 0.5);
        vec![Term {
            weight: (hits / misses).ln(),
            of: Vec::new(),
            error: vec![(hits.recip() + misses.recip()).sqrt()],
        }]
    })
}

/// From the weights of a constant and of the centred columns, and their covariance.
fn terms(
    products: Vec<Product>,
    columns: &[Vector],
    weights: &Vector,
    covariance: &DMatrix<f64>,
) -> Vec<Term> {
    let mut uncentre = DMatrix::identity(weights.len(), weights.len());
    columns.iter().enumerate().for_each(|(at, column)| uncentre[(0, at + 1)] = -column.mean());
    let (weights, covariance) = (&uncentre * weights, &uncentre * covariance * uncentre.transpose());
    // Factored as correlations, since the weights' units differ.
    let spreads = covariance.diagonal().map(|variance| variance.max(0.0).sqrt());
    let correlation = covariance.map_with_location(|i, j, shared| match spreads[i] * spreads[j] {
        _ if i == j => 1.0 + 1e-9,
        0.0 => 0.0,
        unit => shared / unit,
    });
    let root = correlation
        .cholesky()
        .map_or_else(|| DMatrix::identity(weights.len(), weights.len()), |factor| factor.l());
    let term = |(at, of)| Term {
        weight: weights[at],
        of,
        error: (0..=at).map(|j| spreads[at] * root[(at, j)]).collect(),
    };
    [Vec::new()].into_iter().chain(products).enumerate().map(term).collect()
}
