//! An effect by adjustment. Every estimate here is linear in the outcome, and right if the model of either the cause
//! or the outcome is.

use itertools::Itertools;

use super::overlap::Pairing;
use super::rows::{Cells, Rows, Variate, indicator, present};
use super::strata::{Comparison, number_strata, shares};
use super::terms::{ROWS_PER_TERM, is_clear, strength, terms};
use super::{Estimates, Levels, dose, interval, sensitivity};
use crate::effect::answer::{Contrast, LITTLE_VARIANCE, Overlap};
use crate::effect::notes::EffectNote;
use crate::progress::Steps;
use crate::stats::least_squares::{LeastSquares, Vector};
use crate::stats::logistic;
use crate::stats::regression::Fit;

/// An arm that is compared with a far larger one is as precise as this many times its rows in a balanced table.
const ARM_WORTH: usize = 2;

/// An arm with fewer rows gets a warning, and so does a row with more than this share of the weight of a slope.
const FEW_ROWS: usize = 20;
const DOMINANT: f64 = 0.5;

/// The effect of one change of the cause on each outcome, if the rows allow it.
pub(super) struct Change {
    pub levels: Option<[usize; 2]>,
    pub fits: Option<Vec<Fit>>,
    pub overlap: Option<Overlap>,
}

/// Only the main estimate gets a dose-response curve.
pub(super) fn estimates(rows: &Rows, levels: Levels, is_main: bool, steps: &Steps) -> Estimates {
    let mut found = Estimates::default();
    let changes = match &rows.cause.cells {
        Cells::Codes(..) => differences(rows, &rows.outcomes, levels, &mut found, steps),
        Cells::Numbers(cause) => {
            let terms = terms(&rows.covariates, rows.count, &[cause, &rows.outcomes[0]]);
            let change = slope(cause, &terms, &rows.outcomes);
            if change.fits.is_some() && is_main {
                found.describe_slope(rows, cause, &terms);
            }
            vec![change]
        }
    };
    let first = changes.iter().find_map(|change| change.fits.as_ref()?.first());
    found.sensitivity = first.map(|fit| sensitivity(fit, rows.count));
    changes.into_iter().for_each(|change| found.add(rows, change, levels.treated));
    found
}

impl Estimates {
    fn describe_slope(&mut self, rows: &Rows, cause: &Vector, terms: &[Vector]) {
        let free = LeastSquares::new(rows.count, terms).residuals(cause);
        self.free_variance = (!terms.is_empty()).then(|| free.variance() / cause.variance());
        // Without overlap a curve would be all extrapolation.
        self.dose_response = if self.lacks_overlap() { None } else { dose::response(rows, cause, terms) };
        self.remarks.push(if terms.is_empty() { EffectNote::Slope } else { EffectNote::SlopeWithCurves });
        self.remarks.extend(self.dose_response.iter().filter(|curve| curve.bends).map(|_| EffectNote::Bends));
        let outlier = EffectNote::Outlier(rows.cause.name, cause[free.iamax()]);
        self.remarks.extend(
            (rows.count >= FEW_ROWS && free.amax().powi(2) > DOMINANT * free.norm_squared())
                .then_some(outlier),
        );
    }

    fn lacks_overlap(&self) -> bool {
        self.free_variance.is_some_and(|left| left < LITTLE_VARIANCE)
    }

    pub(super) fn add(
        &mut self,
        rows: &Rows,
        Change { levels, fits, overlap }: Change,
        treated: Option<usize>,
    ) {
        let named = levels.map(|pair| pair.map(|code| rows.cause.level(code)));
        let Some(fits) = fits else {
            let reason = named.map(|[from, to]| EffectNote::NoOverlap(from, to));
            return self.remarks.push(reason.unwrap_or(EffectNote::NoVariation(rows.cause.name)));
        };
        if let (Some([from, to]), Some(part)) = (named, &overlap) {
            self.remarks.push(EffectNote::PartOverlap { from, to, rows: part.rows, all: part.out_of });
            self.remarks.extend((part.is_poor() && treated.is_none()).then_some(EffectNote::TryTreated));
        }
        let contrasts = rows.contrasts(levels, fits.iter().map(|fit| (fit.estimate, interval(fit))));
        self.contrasts.extend(contrasts.map(|contrast| Contrast { overlap: overlap.clone(), ..contrast }));
    }
}

/// The coefficient of a continuous cause in a partially linear model (Robinson 1988).
pub(super) fn slope(cause: &Vector, terms: &[Vector], outcomes: &[Vector]) -> Change {
    let model = LeastSquares::new(cause.len(), terms.iter().chain([cause]));
    let weights = model.coefficient(terms.len());
    let fits = outcomes.iter().map(|outcome| model.estimate(weights.as_ref()?, outcome)).collect();
    Change { levels: None, fits, overlap: None }
}

/// Compares each level of a discrete cause with the baseline, or else the treated level with each other one.
pub(super) fn differences(
    rows: &Rows,
    outcomes: &[Vector],
    Levels { baseline, treated }: Levels,
    found: &mut Estimates,
    steps: &Steps,
) -> Vec<Change> {
    let cause = rows.cause.codes().unwrap_or_default();
    let levels = present(cause);
    // The second largest arm limits what can be compared.
    let second = cause.iter().counts().into_values().sorted().nth_back(1).unwrap_or_default();
    let usable = rows.count.min(ARM_WORTH * levels.len() * second);
    let categories: Option<Vec<_>> = rows.covariates.iter().map(Variate::codes).collect();
    let strata = categories.map(|categories| number_strata(&categories, rows.count));
    let strata = strata.filter(|strata| strata.iter().all(|&stratum| ROWS_PER_TERM * stratum < usable));
    let pivot = treated.or(baseline).unwrap_or(levels[0]);
    let terms = match strata {
        Some(_) => Vec::new(),
        None => terms(&rows.covariates, usable, &[&indicator(cause, pivot), &outcomes[0]]),
    };
    let method = if strata.is_some() { EffectNote::Stratified } else { EffectNote::DoublyRobust };
    found.remarks.extend((!rows.covariates.is_empty()).then_some(method));

    let chances = |level: usize| match &strata {
        Some(strata) => shares(strata, &indicator(cause, level)),
        None => logistic::chances(&terms, &indicator(cause, level)),
    };
    let of_pivot = chances(pivot);
    let compare = |&other: &usize| {
        let of_other = if levels.len() == 2 && levels.contains(&pivot) {
            of_pivot.map(|p| 1.0 - p)
        } else {
            chances(other)
        };
        let pairing = match treated {
            Some(_) => Pairing::new(cause, [other, pivot], [&of_other, &of_pivot], true),
            None => Pairing::new(cause, [pivot, other], [&of_pivot, &of_other], false),
        };
        let are_events = rows.has_discrete_outcome() && rows.own.is_empty();
        let mut fits = match &strata {
            Some(strata) => Comparison::new(strata, &pairing).map(|comparison| {
                outcomes.iter().map(|outcome| comparison.fit(outcome.as_slice(), are_events)).collect()
            }),
            None => augmented(&pairing, &rows.covariates, &terms, outcomes),
        };
        for (fit, outcome) in fits.iter_mut().flatten().zip(outcomes) {
            pairing.temper(fit, are_events.then_some(outcome));
        }
        for (side, level) in pairing.levels.into_iter().enumerate().filter(|_| fits.is_some()) {
            let (count, cause) = (pairing.arm(side).len(), &rows.cause);
            found.remarks.extend((count < FEW_ROWS).then_some(EffectNote::SmallArm(
                count,
                cause.name,
                cause.level(level),
            )));
        }
        Change { levels: Some(pairing.levels), fits, overlap: pairing.overlap(&rows.covariates) }
    };
    levels
        .iter()
        .filter(|&&level| {
            level != pivot && baseline.is_none_or(|baseline| [level, pivot].contains(&baseline))
        })
        .take_while(|_| !steps.should_stop())
        .map(compare)
        .collect()
}

/// The regression's estimate, corrected by its residuals with inverse-probability weights (Robins, Rotnitzky and Zhao
/// 1994). Where the rows allow it, each level has its own slopes (Lin 2013), and its own bends where those are clear.
fn augmented(
    pairing: &Pairing,
    covariates: &[Variate],
    terms: &[Vector],
    outcomes: &[Vector],
) -> Option<Vec<Fit>> {
    let (arms, subjects) = ([0, 1].map(|side| pairing.arm(side)), pairing.subjects());
    let smaller = Some(arms[0].len().min(arms[1].len())).filter(|&rows| rows > 0)?;
    let rows = arms.concat();
    let treated = indicator(pairing.cause, pairing.levels[1]).select_rows(&rows);
    let around_subjects = |term: &Vector| term.add_scalar(-term.select_rows(&subjects).mean());
    let if_treated = |term: &Vector| term.select_rows(&rows).component_mul(&treated);
    let model_with = |own: &[Vector]| {
        let shared = terms.iter().map(|term| term.select_rows(&rows)).chain([treated.clone()]);
        LeastSquares::new(rows.len(), shared.chain(own.iter().map(if_treated)))
    };
    let room = smaller / ROWS_PER_TERM;
    let mut own = covariates
        .iter()
        .flat_map(Variate::lines)
        .take(room)
        .map(|line| around_subjects(&line))
        .collect_vec();
    let mut model = model_with(&own);
    let residuals = model.residuals(&outcomes[0].select_rows(&rows));
    let differs = |term: &Vector| is_clear(strength(&model.residuals(&if_treated(term)), &residuals));
    if own.len() + terms.len() <= room && terms.iter().any(differs) {
        // Bends that one arm hardly reaches would be guessed wildly.
        let bent = own.iter().cloned().chain(terms.iter().map(around_subjects)).collect_vec();
        let richer = model_with(&bent);
        if richer.coefficient(terms.len())?.norm() < 2.0 * model.coefficient(terms.len())?.norm() {
            (own, model) = (bent, richer);
        }
    }
    let balance = [-pairing.weights(&arms[0]), pairing.weights(&arms[1])];
    let balance = Vector::from_iterator(rows.len(), balance.iter().flatten().copied());
    let weights = model.coefficient(terms.len())? + model.residuals(&balance);
    let fit = |outcome: &Vector| {
        let outcome = outcome.select_rows(&rows);
        let fit = model.estimate(&weights, &outcome)?;
        // The subjects are a sample too, which matters as far as the effect varies among them.
        let changes = own.iter().zip(model.coefficients(&outcome).into_iter().skip(terms.len() + 1));
        let varying = changes
            .fold(Vector::zeros(subjects.len()), |sum, (term, by)| sum + term.select_rows(&subjects) * by);
        Some(Fit { variance: fit.variance + varying.variance() / subjects.len() as f64, ..fit })
    };
    outcomes.iter().map(fit).collect()
}
