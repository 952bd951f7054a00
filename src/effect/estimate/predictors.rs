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
use super::terms::{ROWS_PER_TERM, curve};
use crate::data::Dataset;
use crate::stats::least_squares::{Vector, centred, gram};
use crate::stats::stepwise::Stepwise;

/// A variable is taken in if chance would predict as well less often than this. The first is Akaike's rule, and is for
/// one that can do no harm: it is known to come before the cause, and tells little of it.
const LEVELS: [f64; 2] = [0.157, 0.005];
/// A predictor of the cause widens the interval by about its information in nats. Up to this much is little.
const MOST_COST: f64 = 0.025;
/// The terms of a curve that is tried.
const CURVE: usize = 4;
/// The most variables that are taken in, and the most cells of the candidates. Both bound the work.
const MOST_PREDICTORS: usize = 24;
const MOST_CELLS: usize = 50_000_000;

/// A variable's places among the terms, and how readily it is taken in.
struct Candidate {
    line: Range<usize>,
    curve: Range<usize>,
    level: f64,
}

/// The candidates that predict the outcome given the cause, and then the `earlier` ones that predict the cause a little.
pub(in crate::effect) fn predictors(
    table: &Dataset,
    ends: [&str; 2],
    candidates: &[String],
    earlier: &[String],
) -> Vec<String> {
    let column = |name: &str| table.columns().iter().find(|column| column.name == name);
    let [Some(cause), Some(outcome)] = ends.map(column) else { return Vec::new() };
    let candidates = candidates.iter().filter_map(|name| column(name));
    let candidates = candidates.take(MOST_CELLS / (CURVE * table.rows()).max(1)).collect_vec();
    let rows = Rows::new(&[cause, outcome], &[], &[], &candidates, false);
    let most = MOST_PREDICTORS.min(rows.count / (2 * ROWS_PER_TERM));
    if most == 0 {
        return Vec::new();
    }
    let mut terms = rows.outcomes.clone();
    let mut place = |variate: &Variate| {
        let start = terms.len();
        terms.extend(variate.lines());
        let line = start..terms.len();
        terms.extend(variate.numbers().into_iter().flat_map(|numbers| curve(numbers, CURVE)).skip(1));
        [line, start..terms.len()]
    };
    let [cause_line, cause_curve] = place(&rows.cause);
    let places = rows.covariates[..candidates.len()].iter().map(place).collect_vec();
    let correlation = correlation(&terms);

    let mut of_cause = Stepwise::new(&correlation, cause_line);
    let judged = places.into_iter().zip(&candidates).map(|([line, curve], column)| {
        let is_safe = earlier.contains(&column.name) && of_cause.gain(curve.clone()) <= MOST_COST;
        Candidate { line, curve, level: LEVELS[usize::from(!is_safe)] }
    });
    let (mut judged, mut chosen) = (judged.collect_vec(), Vec::new());
    let mut of_outcome = Stepwise::new(&correlation, 0..rows.outcomes.len());
    of_outcome.extend(cause_curve);
    while chosen.len() < most && take_best(&mut of_outcome, &judged, &mut chosen, rows.count, f64::INFINITY) {
    }
    // Any other predictor of the cause alone is left to a variant.
    judged.iter_mut().filter(|own| own.level < LEVELS[0]).for_each(|own| own.level = 0.0);
    of_cause.extend(chosen.iter().flat_map(|&at| judged[at].curve.clone()));
    while chosen.len() < most && take_best(&mut of_cause, &judged, &mut chosen, rows.count, MOST_COST) {}
    chosen.into_iter().map(|at| candidates[at].name.clone()).collect()
}

/// One step of forward selection, among the variables that add no more than `limit`. False if none is worth adding.
fn take_best(
    model: &mut Stepwise,
    all: &[Candidate],
    chosen: &mut Vec<usize>,
    rows: usize,
    limit: f64,
) -> bool {
    let freedom = rows.saturating_sub(model.predictors().len() + CURVE) as f64;
    let mut tests = Vec::new();
    for (at, Candidate { line, curve, level }) in
        all.iter().enumerate().filter(|(at, _)| !chosen.contains(at))
    {
        let gains = [line, curve].map(|terms| (terms, model.gain(terms.clone())));
        for (terms, gain) in gains.into_iter().filter(|_| gains[1].1 <= limit) {
            let law = ChiSquared::new((terms.len() * model.response().len()) as f64);
            tests.extend(
                law.is_ok_and(|law| law.sf(2.0 * freedom * gain) < *level).then_some((gain, at, terms)),
            );
        }
    }
    // Akaike's penalty sets a line against a curve.
    let worth = |&(gain, _, terms): &(f64, usize, &Range<usize>)| freedom * gain - terms.len() as f64;
    let Some((_, at, terms)) = tests.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b))) else {
        return false;
    };
    model.extend(terms.clone());
    chosen.push(at);
    true
}

fn correlation(terms: &[Vector]) -> DMatrix<f64> {
    let unit = |term: &Vector| if term.iter().all_equal() { term * 0.0 } else { centred(term).normalize() };
    let cells = terms.iter().flat_map(|term| Vec::from(unit(term).data));
    gram(&DMatrix::from_iterator(terms[0].len(), terms.len(), cells), |_| 1.0)
}
