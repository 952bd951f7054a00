//! Uneven spread: the parents that act on it, and what it does to the evidence for other edges.

use itertools::{Itertools, izip};
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::shape::FEWEST_ROWS;
use super::{Mechanism, Mechanisms};
use crate::score::design::Term;
use crate::score::set::{Set, sorted};
use crate::stats::information::{entropy, log_sizes, spread};
use crate::stats::lanes;
use crate::stats::stepwise::Stepwise;
use crate::tuning;

/// The log sizes of one family's residuals in the sampled rows, ready to be regressed on its parents.
pub(super) struct Sizes<'a> {
    all: &'a Mechanisms<'a>,
    residuals: Vec<f32>,
    /// Those that are complete.
    rows: f64,
    /// The parents' lines and first bends, and the family's terms.
    predictors: Vec<usize>,
    /// The moments of the sizes and then of the predictors.
    joint: DMatrix<f64>,
}

/// A parent that acts on the spread alone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub parent: usize,
    /// In nats a row.
    information: f64,
    slope: f64,
}

impl Stretch {
    /// A slope that tells twice as much about a response with this `noise`, since sizes show only part of a spread.
    pub fn weight(&self, noise: f64) -> f64 {
        (2.0 * noise * (2.0 * self.information).exp_m1()).sqrt().copysign(self.slope)
    }
}

impl<'a> Sizes<'a> {
    /// `None` with too few complete rows.
    pub fn new(all: &'a Mechanisms<'a>, fit: &Stepwise, parents: &[usize]) -> Option<Self> {
        let residuals = fit.residuals(0, &all.rows.values);
        let sizes = lanes::map(&log_sizes(&residuals), |size| if size.is_nan() { 0.0 } else { size });
        let rows = lanes::sum(&residuals, |e| u32::from(!e.is_nan()));
        let bends =
            parents.iter().flat_map(|&v| all.line_and_bends(v)).filter(|x| !fit.predictors().contains(x));
        let predictors = fit.predictors().iter().copied().chain(bends).collect_vec();
        let mean_product = |values: &[f32]| {
            let sum = lanes::sum_pairs(values, &sizes, |x, size| if size == 0.0 { 0.0 } else { x * size });
            f64::from(sum) / f64::from(rows)
        };
        let joint = DMatrix::from_fn(predictors.len() + 1, predictors.len() + 1, |i, j| match (i, j) {
            (0, 0) => mean_product(&sizes),
            (0, _) => mean_product(&all.rows.values[predictors[j - 1]]),
            (_, 0) => 0.0,
            _ => all.moments.correlation[(predictors[i - 1], predictors[j - 1])],
        });
        (rows as usize >= FEWEST_ROWS).then_some(Self {
            all,
            residuals,
            rows: rows.into(),
            predictors,
            joint,
        })
    }

    /// The entropy of the residuals if their log spread is linear in the predictors, with the toll for that.
    /// `None` if it plainly does not pay.
    pub fn evened_entropy(&self) -> Option<f64> {
        let (mut fit, rows) = (Stepwise::new(&self.joint, 0..1), self.rows);
        let toll = tuning::TERM_TOLL + tuning::COORDINATE_TOLL * self.predictors.len() as f64;
        if rows * fit.extend(1..=self.predictors.len()) < toll / 2.0 {
            return None;
        }
        let mut ln_spreads = vec![0.0; self.residuals.len()];
        for (&at, weight) in izip!(&self.predictors, fit.coefficients(0)) {
            let weight = weight as f32 * tuning::SOFTENING;
            lanes::update(&mut ln_spreads, &self.all.rows.values[at], |sum, x| sum + weight * x);
        }
        let complete = izip!(&self.residuals, ln_spreads).filter(|(e, _)| !e.is_nan());
        let (evened, ln_spreads): (Vec<f32>, Vec<f32>) = complete.map(|(e, x)| (e * (-x).exp(), x)).unzip();
        Some(entropy(&evened) + (f64::from(ln_spreads.iter().sum::<f32>()) + toll) / rows)
    }

    /// Those of the `idle` parents that tell enough about the sizes beyond the other parents, and their net gain.
    fn stretches(&self, idle: &[usize]) -> (Vec<Stretch>, f64) {
        let place = |x: usize| self.predictors.iter().position(|&own| own == x).map(|at| at + 1);
        let places = |v: usize| self.all.line_and_bends(v).filter_map(place).collect_vec();
        let (mut fit, rows, late) =
            (Stepwise::new(&self.joint, 0..1), self.rows, idle.iter().flat_map(|&v| places(v)).collect_vec());
        let others = fit.extend((1..=self.predictors.len()).filter(|at| !late.contains(at)));
        let least = tuning::LEAST_STRETCH.0 + tuning::LEAST_STRETCH.1 * others;
        let (mut found, mut net) = (Vec::new(), 0.0);
        for &parent in idle {
            let (own, before) = (places(parent), fit.predictors().len());
            let information = fit.extend(own.iter().copied());
            let toll = (tuning::TERM_TOLL + tuning::COORDINATE_TOLL * own.len() as f64).max(least * rows);
            if rows * information > toll {
                found.push(Stretch { parent, information, slope: fit.coefficients(0)[before] });
                net += rows * information - toll;
            } else {
                fit.truncate(before);
            }
        }
        (found, net)
    }
}

impl Mechanisms<'_> {
    fn line_and_bends(&self, v: usize) -> impl Iterator<Item = usize> {
        let curves = self.terms_from[v].iter().filter(|&&at| matches!(self.term(at), Term::Curve(..)));
        self.moments
            .span(v)
            .chain(curves.flat_map(|&at| self.term_spans[at].clone().take(tuning::SPREAD_BENDS)))
    }

    /// The parents that do little for the mean of `child` but act on its spread, and what they gain.
    pub(super) fn stretches(&self, child: usize, parents: &[usize], own: &Mechanism) -> (Vec<Stretch>, f64) {
        let is_idle = |&v: &usize| {
            let terms = own.terms.iter().filter(|term| self.term(term.0).variables().contains(&v));
            let spans =
                terms.map(|term| self.term_spans[term.0].clone()).chain([self.moments.span(v)]).collect_vec();
            let others =
                own.fit.predictors().iter().copied().filter(|at| !spans.iter().any(|span| span.contains(at)));
            self.effective_rows[child]
                * (own.fit.information() - self.moments.regression(child, []).extend(others))
                < tuning::CERTAIN
        };
        let idle: Set = parents
            .iter()
            .copied()
            .filter(|v| self.design.spreads[child].contains(v) && is_idle(v))
            .collect();
        let is_tried = !idle.is_empty() && self.rows.has_density(child, &own.fit);
        let sizes = is_tried.then(|| Sizes::new(self, &own.fit, parents)).flatten();
        sizes.map(|sizes| sizes.stretches(&idle)).unwrap_or_default()
    }

    /// Where a DAG shows very uneven spread, chance gains are large too, and have given it needless parents and terms.
    /// This makes such variables' rows count for less from now on, and says whether there were any.
    pub fn allow_for_spread(&mut self, parents: &[Set]) -> bool {
        let fit = |v: usize| self.fit(v, &sorted(parents[v].iter().copied())).fit;
        let fits = (0..parents.len()).map(fit).collect_vec();
        let numbers = fits.iter().enumerate().filter(|(v, fit)| self.rows.has_density(*v, fit)).collect_vec();
        let inflations =
            self.inflations(&numbers.iter().map(|(_, fit)| (*fit, fit.response().start)).collect_vec());
        let worst = |at: usize| {
            (0..numbers.len())
                .filter(|&other| other != at)
                .map(|other| inflations[(other, at)])
                .fold(1.0, f32::max)
        };
        let uneven = numbers.iter().enumerate().map(|(at, &(v, _))| (v, f64::from(worst(at))));
        let uneven = uneven.filter(|own| own.1 > tuning::VERY_UNEVEN).collect_vec();
        uneven.iter().for_each(|&(v, excess)| self.effective_rows[v] /= excess);
        !uneven.is_empty()
    }

    /// For each pair of these residuals, the variance of their product over that of normal ones. Where both are
    /// large in the same rows, their correlation rests on those few, and strays further by chance (White 1980).
    pub(super) fn inflations(&self, residuals: &[(&Stepwise, usize)]) -> DMatrix<f32> {
        let standardised = |&(fit, at): &(&Stepwise, usize)| {
            let residuals = fit.residuals(at - fit.response().start, &self.more_rows.values);
            let usual = spread(&residuals.iter().copied().filter(|e| !e.is_nan()).collect_vec());
            residuals.into_iter().map(move |e| e / usual)
        };
        let rows = self.more_rows.count() as usize;
        let all = DMatrix::from_vec(
            rows,
            residuals.len(),
            residuals.par_iter().flat_map_iter(standardised).collect(),
        );
        let mean_products = |of: fn(f32) -> f32| {
            let values = all.map(|e| if e.is_nan() { 0.0 } else { of(e) });
            values.transpose() * values / rows as f32
        };
        let inflation =
            |shared: f32, correlation: f32| ((1.0 + shared) / (1.0 + 2.0 * correlation.powi(2))).max(1.0);
        mean_products(|e| e * e - 1.0).zip_map(&mean_products(|e| e), inflation)
    }
}
