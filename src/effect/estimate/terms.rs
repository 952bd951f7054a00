//! The terms that stand for covariates in a regression: curves, levels and products.

use itertools::Itertools;

use super::rows::{Variate, indicators};
use super::strata::number_strata;
use crate::stats::least_squares::{LeastSquares, Vector, centred};
use crate::stats::spline::Spline;

/// A model is made richer only while it keeps this many rows for each term.
pub(super) const ROWS_PER_TERM: usize = 10;
/// The most terms that such a model has, which bounds the time. A long table gets fewer, to bound the memory.
const MOST_TERMS: [usize; 2] = [30, 120];
const MOST_CELLS: usize = 50_000_000;
/// The products of at most this many covariates and levels are tried.
const MOST_FACTORS: usize = 24;

/// The richest terms that `usable` rows support, each with mean zero. Products must predict one of the `responses`.
pub(super) fn terms(covariates: &[Variate], usable: usize, responses: &[&Vector]) -> Vec<Vector> {
    let rows = responses[0].len();
    let room = (usable / ROWS_PER_TERM).min((MOST_CELLS / rows).clamp(MOST_TERMS[0], MOST_TERMS[1]));
    let numbers = covariates.iter().filter_map(Variate::numbers).collect_vec();
    let categories = covariates.iter().filter_map(Variate::codes).collect_vec();
    let joint = number_strata(&categories, rows);
    let mut terms = if joint.iter().all(|&stratum| 4 * (stratum + numbers.len()) <= room) {
        indicators(&joint)
    } else {
        categories.iter().flat_map(|codes| indicators(codes)).collect()
    };
    let each = (room.saturating_sub(terms.len()) / numbers.len().max(1)).clamp(1, flexibility(usable));
    terms.extend(numbers.iter().flat_map(|numbers| curve(numbers, each)));
    let products = products(covariates, &terms, responses).take(room.max(terms.len() + 2) - terms.len());
    terms.extend(products.collect_vec());
    terms.into_iter().map(|term| centred(&term)).collect()
}

/// The terms of one curve. They grow with the rows, so that what a curve misses shrinks faster than the interval.
pub(super) fn flexibility(rows: usize) -> usize {
    (rows as f64).powf(0.25).ceil().min(12.0) as usize
}

/// A spline. A heap at the lowest value, as of people without earnings, gets one of the terms to itself.
fn curve(numbers: &Vector, terms: usize) -> Vec<Vector> {
    let lowest = numbers.min();
    let heap = numbers.map(|x| f64::from(x == lowest));
    let has_heap = terms > 2 && heap.mean() >= 0.1;
    let mut columns = Spline::new(numbers, terms - usize::from(has_heap)).columns(numbers);
    columns.extend(has_heap.then_some(heap));
    columns
}

/// The products of two covariates that predict what the terms leave of a response, the clearest first.
fn products(
    covariates: &[Variate],
    terms: &[Vector],
    responses: &[&Vector],
) -> impl Iterator<Item = Vector> + use<> {
    let lines = covariates
        .iter()
        .enumerate()
        .flat_map(|(at, v)| v.lines().into_iter().map(move |line| (at, centred(&line))));
    let lines = lines.take(MOST_FACTORS).collect_vec();
    let mut clear = Vec::new();
    if covariates.len() > 1 {
        let model = LeastSquares::new(responses[0].len(), terms);
        let residuals = responses.iter().map(|response| model.residuals(response)).collect_vec();
        let pairs = (0..lines.len()).array_combinations().filter(|&[a, b]| lines[a].0 != lines[b].0);
        for [a, b] in pairs {
            let product = centred(&lines[a].1.component_mul(&lines[b].1));
            let strength = residuals.iter().map(|left| strength(&product, left)).fold(0.0, f64::max);
            clear.extend(is_clear(strength).then_some((strength, a, b)));
        }
    }
    let ranked = clear.into_iter().sorted_by(|x, y| y.0.total_cmp(&x.0));
    ranked.map(move |(_, a, b)| lines[a].1.component_mul(&lines[b].1))
}

/// By how many standard errors a term predicts these residuals.
pub(super) fn strength(term: &Vector, residuals: &Vector) -> f64 {
    let scores = term.component_mul(residuals);
    scores.sum().abs() / scores.norm()
}

/// Chance gives this many standard errors once in 370 tries.
pub(super) fn is_clear(strength: f64) -> bool {
    strength > 3.0
}
