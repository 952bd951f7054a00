//! The terms that stand for covariates in a regression: curves, levels and products.

use itertools::Itertools;
use statrs::distribution::{ChiSquared, ContinuousCDF, Normal};

use super::rows::{Rows, Variate, indicators, present};
use super::strata::{number_strata, shares};
use crate::stats::least_squares::{LeastSquares, Vector, centred};
use crate::stats::spline::Spline;

/// A model is made richer only while it keeps this many rows for each term.
pub(super) const ROWS_PER_TERM: usize = 10;
/// The most terms that such a model has, which bounds the time. A long table gets fewer, to bound the memory.
const MOST_TERMS: [usize; 2] = [30, 120];
const MOST_CELLS: usize = 50_000_000;
/// Numbers that correlate less with their normal scores have a long tail. Uniform ones reach 0.98.
const NEARLY_NORMAL: f64 = 0.95;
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
    if covariates.len() > 1 {
        let products =
            products(covariates, &residuals(&terms, responses)).take(room.max(terms.len() + 2) - terms.len());
        terms.extend(products.collect_vec());
    }
    terms.into_iter().map(|term| centred(&term)).collect()
}

/// The terms of one curve. They grow with the rows, so that what a curve misses shrinks faster than the interval.
pub(super) fn flexibility(rows: usize) -> usize {
    (rows as f64).powf(0.25).ceil().min(12.0) as usize
}

/// The line, and then the bends of a spline. A heap at the lowest value, as of people without earnings, gets one of the
/// terms to itself. A long tail would leave the other values no room, so it is bent on the normal scores of the ranks.
pub(super) fn curve(numbers: &Vector, terms: usize) -> Vec<Vector> {
    let lowest = numbers.min();
    let heap = Some(numbers.map(|x| f64::from(x == lowest))).filter(|heap| terms > 2 && heap.mean() >= 0.1);
    let (bends, scores) = (terms - 1 - usize::from(heap.is_some()), normal_scores(numbers));
    let bends = match centred(numbers).normalize().dot(&centred(&scores).normalize()) < NEARLY_NORMAL {
        _ if bends == 0 => Vec::new(),
        true => Spline::new(&scores, bends).columns(&scores),
        // With the line, the others span the first.
        false => Spline::new(numbers, bends + 1).columns(numbers).into_iter().skip(1).collect(),
    };
    itertools::chain!([numbers.clone()], bends, heap).collect()
}

/// Tied values share the score of their middle rank.
fn normal_scores(numbers: &Vector) -> Vector {
    let order = (0..numbers.len()).sorted_by(|&a, &b| numbers[a].total_cmp(&numbers[b])).collect_vec();
    let (mut scores, mut below) = (numbers.clone(), 0);
    for tied in order.chunk_by(|&a, &b| numbers[a] == numbers[b]) {
        let score =
            Normal::standard().inverse_cdf((below as f64 + tied.len() as f64 / 2.0) / order.len() as f64);
        tied.iter().for_each(|&row| scores[row] = score);
        below += tied.len();
    }
    scores
}

fn residuals(terms: &[Vector], responses: &[&Vector]) -> Vec<Vector> {
    let model = LeastSquares::new(responses[0].len(), terms);
    responses.iter().map(|response| model.residuals(response)).collect()
}

/// Turns into categories the covariates whose values predict what no curve does, as the numbers of sites do. It
/// returns their names.
pub(super) fn find_labels<'a>(rows: &mut Rows<'a>) -> Vec<&'a str> {
    let most = MOST_TERMS[1].min(rows.count / ROWS_PER_TERM);
    let coded = rows
        .covariates
        .iter()
        .enumerate()
        .filter_map(|(at, covariate)| Some((at, covariate.as_labels(most)?)));
    let (coded, causes) = (coded.collect_vec(), rows.cause.lines());
    if coded.is_empty() {
        return Vec::new();
    }
    let responses = causes.iter().take(1).chain(&rows.outcomes[..1]).collect_vec();
    let residuals = residuals(&terms(&rows.covariates, rows.count, &responses), &responses);
    let matters = |(_, labels): &(usize, Variate)| {
        let codes = labels.codes().unwrap_or_default();
        let law = ChiSquared::new(present(codes).len() as f64 - 1.0);
        law.is_ok_and(|law| {
            residuals.iter().any(|left| law.sf(shares(codes, left).norm_squared() / left.variance()) < 0.001)
        })
    };
    coded
        .into_iter()
        .filter(matters)
        .map(|(at, labels)| std::mem::replace(&mut rows.covariates[at], labels).name)
        .collect()
}

/// The products of two covariates that predict any of the residuals, the clearest first.
fn products(covariates: &[Variate], residuals: &[Vector]) -> impl Iterator<Item = Vector> + use<> {
    let lines = covariates
        .iter()
        .enumerate()
        .flat_map(|(at, v)| v.lines().into_iter().map(move |line| (at, centred(&line))));
    let lines = lines.take(MOST_FACTORS).collect_vec();
    let mut clear = Vec::new();
    for [a, b] in (0..lines.len()).array_combinations().filter(|&[a, b]| lines[a].0 != lines[b].0) {
        let product = centred(&lines[a].1.component_mul(&lines[b].1));
        let strength = residuals.iter().map(|left| strength(&product, left)).fold(0.0, f64::max);
        clear.extend(is_clear(strength).then_some((strength, a, b)));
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
