//! The covariates that the data ask for.
//!
//! A graph keeps an edge only on strong evidence, and a confounder can bias an estimate on far less. Taking in the
//! variables that predict the outcome or the cause catches those (Belloni, Chernozhukov and Hansen 2014), and does not
//! depend on the seed.

use std::ops::Range;

use itertools::Itertools;
use nalgebra::DMatrix;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::rows::{Rows, Variate};
use super::terms::ROWS_PER_TERM;
use crate::data::Dataset;
use crate::stats::least_squares::{Vector, centred, gram};
use crate::stats::spline::Spline;
use crate::stats::stepwise::Stepwise;

/// A variable is taken in if chance would predict as well less often than this. For one term, that is Akaike's rule.
const LEVEL: f64 = 0.157;
/// A predictor of the cause alone widens the interval by about its information in nats, and must be this cheap.
const MOST_COST: f64 = 0.025;
/// The terms of a curve that is tried.
const CURVE: usize = 4;
/// The most variables that are taken in, and the most cells of the candidates. Both bound the work.
const MOST_PREDICTORS: usize = 24;
const MOST_CELLS: usize = 50_000_000;

/// The places of a variable's line, and of its whole curve, among the terms.
type Places = [Range<usize>; 2];

/// The candidates that predict the outcome given the cause, and then those that predict the cause a little.
pub(in crate::effect) fn predictors(table: &Dataset, ends: [&str; 2], candidates: &[String]) -> Vec<String> {
    let column = |name: &str| table.columns().iter().find(|column| column.name == name);
    let [Some(cause), Some(outcome)] = ends.map(column) else { return Vec::new() };
    let candidates = candidates.iter().filter_map(|name| column(name));
    let candidates = candidates.take(MOST_CELLS / (CURVE * table.rows()).max(1)).collect_vec();
    let rows = Rows::new(&[cause, outcome], &[], &[], &candidates);
    let most = MOST_PREDICTORS.min(rows.count / (2 * ROWS_PER_TERM));
    if most == 0 {
        return Vec::new();
    }
    let mut terms = rows.outcomes.clone();
    let mut place = |variate: &Variate| {
        let start = terms.len();
        terms.extend(variate.lines());
        let line = start..terms.len();
        terms.extend(variate.numbers().into_iter().flat_map(|x| Spline::new(x, CURVE).columns(x)).skip(1));
        [line, start..terms.len()]
    };
    let [cause_line, cause_curve] = place(&rows.cause);
    let places = rows.covariates[..candidates.len()].iter().map(place).collect_vec();
    let correlation = correlation(&terms);

    let mut chosen = Vec::new();
    let mut of_outcome = Stepwise::new(&correlation, 0..rows.outcomes.len());
    of_outcome.extend(cause_curve);
    while chosen.len() < most && take_best(&mut of_outcome, &places, &mut chosen, rows.count, f64::INFINITY) {
    }
    let mut of_cause = Stepwise::new(&correlation, cause_line);
    of_cause.extend(chosen.iter().flat_map(|&at| places[at][1].clone()));
    while chosen.len() < most && take_best(&mut of_cause, &places, &mut chosen, rows.count, MOST_COST) {}
    chosen.into_iter().map(|at| candidates[at].name.clone()).collect()
}

/// One step of forward selection, among the variables that add no more than `limit`. False if none is worth adding.
fn take_best(
    model: &mut Stepwise,
    places: &[Places],
    chosen: &mut Vec<usize>,
    rows: usize,
    limit: f64,
) -> bool {
    let freedom = rows.saturating_sub(model.predictors().len() + CURVE) as f64;
    let mut tests = Vec::new();
    for at in (0..places.len()).filter(|at| !chosen.contains(at)) {
        let gains = places[at].clone().map(|terms| model.gain(terms));
        for (terms, gain) in places[at].iter().zip(gains).filter(|_| gains[1] <= limit) {
            let law = ChiSquared::new((terms.len() * model.response().len()) as f64);
            tests.extend(law.map(|law| (law.sf(2.0 * freedom * gain), -gain, at, terms.clone())));
        }
    }
    let best = tests.into_iter().min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let Some((.., at, terms)) = best.filter(|best| best.0 < LEVEL) else { return false };
    model.extend(terms);
    chosen.push(at);
    true
}

fn correlation(terms: &[Vector]) -> DMatrix<f64> {
    let unit = |term: &Vector| if term.iter().all_equal() { term * 0.0 } else { centred(term).normalize() };
    let cells = terms.iter().flat_map(|term| Vec::from(unit(term).data));
    gram(&DMatrix::from_iterator(terms[0].len(), terms.len(), cells), |_| 1.0)
}
