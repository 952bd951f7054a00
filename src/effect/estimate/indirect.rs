//! An effect in spite of a hidden cause: by an instrument, or through the front door.

use itertools::Itertools;

use super::adjusted::{Change, differences, slope};
use super::rows::{Cells, Rows, Variate, indicator, present};
use super::terms::{ROWS_PER_TERM, terms};
use super::{Estimates, Levels, critical};
use crate::effect::notes::EffectNote;
use crate::progress::Steps;
use crate::stats::least_squares::{LeastSquares, Vector, centred};

/// Under this first-stage F statistic, an instrument is too weak to use (Staiger and Stock 1997).
const LEAST_STRENGTH: f64 = 10.0;

/// Two-stage least squares. The interval holds the effects that leave the outcome unrelated to the instrument
/// (Anderson and Rubin 1949), and so stays right where the instrument is weak.
pub(super) fn by_instrument(rows: &Rows, levels: Levels) -> Estimates {
    let (cause, change) = match &rows.cause.cells {
        Cells::Numbers(numbers) => (numbers.clone(), None),
        Cells::Codes(codes, _) => {
            let Ok(mut pair) = <[usize; 2]>::try_from(present(codes)) else {
                return Estimates::none(EffectNote::ManyLevels);
            };
            pair.sort_by_key(|&level| Some(level) != levels.baseline);
            (indicator(codes, pair[1]), Some(pair))
        }
    };
    let lines = rows.own.iter().flat_map(Variate::lines).collect_vec();
    let responses = [&cause, &rows.outcomes[0]].into_iter().chain(lines.first()).collect_vec();
    let covariates = terms(&rows.covariates, rows.count, &responses);
    let first_stage = |instruments: Vec<Vector>| {
        let predicted =
            &cause - LeastSquares::new(rows.count, covariates.iter().chain(&instruments)).residuals(&cause);
        let model = LeastSquares::new(rows.count, covariates.iter().chain([&predicted]));
        let weights = model.coefficient(covariates.len())?;
        let moved = model.estimate(&weights, &cause)?;
        let is_strong = moved.estimate.powi(2) / moved.variance >= LEAST_STRENGTH * instruments.len() as f64;
        is_strong.then_some((model, weights, moved))
    };
    // Each further term of the first stage adds bias, so curves are a last resort.
    let Some((model, weights, moved)) =
        first_stage(lines).or_else(|| first_stage(terms(&rows.own, rows.count / 4, &[&cause])))
    else {
        return Estimates::none(EffectNote::WeakInstrument(rows.cause.name));
    };
    let estimate = |outcome: &Vector| {
        let without = |effect: f64| model.estimate(&weights, &(outcome - &cause * effect));
        let effect = without(0.0)?.estimate / moved.estimate;
        // At `effect + d`, the variance is the quadratic `least - 2 d shared + d² moved.variance`.
        let least = without(effect)?.variance;
        let step = (least / moved.variance).sqrt();
        let shared =
            if step > 0.0 { (2.0 * least - without(effect + step)?.variance) / (2.0 * step) } else { 0.0 };
        let squared = critical(&moved).powi(2);
        let (a, b) = (moved.estimate.powi(2) - squared * moved.variance, squared * shared);
        let root = (b * b + a * squared * least).sqrt();
        (a > 0.0).then(|| (effect, [-root, root].map(|root| effect + (root - b) / a)))
    };
    let Some(estimates) = rows.outcomes.iter().map(estimate).collect::<Option<Vec<_>>>() else {
        return Estimates::none(EffectNote::WeakInstrument(rows.cause.name));
    };
    let contrasts = rows.contrasts(change, estimates).collect();
    Estimates { contrasts, ..Estimates::none(EffectNote::TwoStages(rows.cause.name)) }
}

/// The outcome's regression on the mediators, with the cause held fixed, gives what each row's mediators are worth.
/// The effect is that of the cause on their worth.
pub(super) fn by_front_door(rows: &Rows, levels: Levels, steps: &Steps) -> Estimates {
    let (outcome, causes) = (&rows.outcomes[0], rows.cause.lines());
    let mediators = terms(&rows.own, rows.count / 4, &[outcome]);
    let covariates = terms(&rows.covariates, rows.count / 2, &[&causes[0], outcome]);
    let own = terms(std::slice::from_ref(&rows.cause), rows.count / 4, &[outcome]);
    // With these centred, a mediator's own coefficient is its average over the values of the cause.
    let products = causes.iter().cartesian_product(&mediators).map(|(x, m)| centred(x).component_mul(m));
    let products = products.take(rows.count / (4 * ROWS_PER_TERM)).collect_vec();
    let model = LeastSquares::new(rows.count, itertools::chain!(&own, &covariates, &mediators, &products));
    let first = own.len() + covariates.len();
    if !(first..first + mediators.len()).any(|at| model.keeps(at)) {
        return Estimates::none(EffectNote::NoVariation(rows.own[0].name));
    }
    let worth = |outcome: &Vector| {
        let coefficients = model.coefficients(outcome).into_iter().skip(first);
        mediators.iter().zip(coefficients).fold(Vector::zeros(rows.count), |sum, (term, by)| sum + term * by)
    };
    let responses = rows.outcomes.iter().map(worth).chain(mediators.iter().cloned()).collect_vec();
    let changes = match rows.cause.numbers() {
        Some(cause) => vec![slope(cause, &covariates, &responses)],
        None => differences(rows, &responses, levels, &mut Estimates::default(), steps),
    };
    let mut found = Estimates::none(EffectNote::TwoSteps);
    for Change { levels, fits, overlap } in changes {
        // The errors of the two steps are uncorrelated, so their variances add.
        let fits = fits.and_then(|mut fits| {
            let moved = fits.split_off(rows.outcomes.len());
            let weights =
                std::iter::repeat_n(0.0, first).chain(moved.iter().map(|fit| fit.estimate)).collect_vec();
            for (fit, outcome) in fits.iter_mut().zip(&rows.outcomes) {
                fit.variance += model.estimate(&model.combination(&weights), outcome)?.variance;
            }
            Some(fits)
        });
        found.add(rows, Change { levels, fits, overlap }, None);
    }
    found
}
