//! What a family's parents tell about it, by the rows themselves: noise of any shape, uneven spread, and ties.
//!
//! Normal noise would not do for choosing an order. Against the causal order, curves mimic the shape of a cause's
//! distribution, and would be credited with it while the true order is not.

use std::sync::OnceLock;

use itertools::{Itertools, izip};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::{Mechanism, Mechanisms, TERM_TOLL};
use crate::score::design::{COORDINATE_TOLL, Design, Term};
use crate::score::encoded::Encoded;
use crate::score::moments::Moments;
use crate::stats::information::{entropy, groups, spread, with_groups};
use crate::stats::regression::precision;
use crate::stats::stepwise::Stepwise;

const MOST_ROWS: usize = 1 << 12;
const FEWEST_ROWS: usize = 30;
/// A column has no density to speak of if two random rows are this likely to tie.
const TIED: f64 = 0.02;
/// The spread is fitted to ½ ln(e² + 0.1), which ignores residuals near zero. For normal noise that rises by
/// 0.63 with the logarithm of the spread, so its slopes are multiplied by this.
const SOFTENING: (f32, f32) = (0.1, 1.6);
/// The spread may be e to this power above or below its usual size.
const WIDEST_SWING: f32 = 1.5;

/// Some sampled rows, as standardised coordinates.
pub struct Rows {
    values: Vec<Vec<f32>>,
    margins: Vec<OnceLock<Margin>>,
}

/// A response by itself.
enum Margin {
    Entropy(f64),
    Tied(Vec<u8>),
}

impl Margin {
    fn of(values: &[f32], is_tied: bool) -> Self {
        if is_tied { Self::Tied(groups(values)) } else { Self::Entropy(entropy(values)) }
    }
}

impl Rows {
    pub fn new(design: &Design, moments: &Moments) -> Self {
        let (all, most) = (design.sample[0].rows(), MOST_ROWS);
        let picked = (0..all.min(most)).map(|at| at * all / all.min(most)).collect_vec();
        let table = design.sample.iter().map(|column| column.select(&picked)).collect_vec();
        let terms = design.terms.par_iter().flat_map_iter(|term| term.columns(&table, 0..picked.len()));
        let terms: Vec<Encoded> = terms.collect();
        let values = moments.standardised(&table.iter().chain(&terms).collect_vec());
        Self { values, margins: table.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn count(&self) -> f64 {
        self.values[0].len() as f64
    }

    /// In nats a row. `None` without parents, or with too few complete rows.
    pub(super) fn information(
        &self,
        child: usize,
        parents: &[usize],
        mechanism: &Mechanism,
        all: &Mechanisms,
    ) -> Option<f64> {
        let fit = Some(&mechanism.fit).filter(|_| !parents.is_empty())?;
        if fit.response().len() > 1 {
            return self.about_categories(fit, &all.moments);
        }
        let (response, residuals) = (&self.values[fit.response().start], fit.residuals(0, &self.values));
        let complete = |values: &[f32]| {
            izip!(values, &residuals).filter(|(_, e)| !e.is_nan()).map(|(x, _)| *x).collect_vec()
        };
        let (y, e) = (complete(response), complete(&residuals));
        if e.len() < FEWEST_ROWS {
            return None;
        }
        let whole = self.margins[child].get_or_init(|| {
            let observed = response
                .iter()
                .copied()
                .filter(|x| !x.is_nan())
                .sorted_unstable_by(f32::total_cmp)
                .collect_vec();
            let pairs: usize =
                observed.chunk_by(|a, b| a == b).map(|tied| tied.len() * (tied.len() - 1)).sum();
            let observed = response.iter().copied().filter(|x| !x.is_nan()).collect_vec();
            Margin::of(&observed, pairs as f64 > TIED * (observed.len() as f64).powi(2))
        });
        let own = (e.len() < response.len()).then(|| Margin::of(&y, matches!(whole, Margin::Tied(_))));
        Some(match own.as_ref().unwrap_or(whole) {
            Margin::Tied(groups) => with_groups(groups, &izip!(y, e).map(|(y, e)| y - e).collect_vec()),
            Margin::Entropy(alone) => {
                let curves = parents
                    .iter()
                    .flat_map(|&v| &all.terms_from[v])
                    .filter(|&&at| matches!(all.term(at), Term::Curve(..)));
                let bends = curves.flat_map(|&at| all.term_spans[at].clone().take(2));
                let predictors = fit.predictors().iter().copied().chain(bends).unique().collect_vec();
                let values = predictors.iter().map(|&at| complete(&self.values[at])).collect_vec();
                alone - entropy(&e).min(uneven_entropy(&e, &predictors, &values, &all.moments))
            }
        })
    }

    /// The likelihood of linear discriminants. That of the indicators as normal numbers has no bound, so it would
    /// take a category for the effect of everything that it causes.
    fn about_categories(&self, fit: &Stepwise, moments: &Moments) -> Option<f64> {
        let (span, width) = (fit.response(), fit.response().len());
        let (values, means) = (&self.values[span.clone()], &moments.means.as_slice()[span.clone()]);
        let residuals = (0..width).map(|i| fit.residuals(i, &self.values)).collect_vec();
        let rows = residuals[0].iter().positions(|e| !e.is_nan()).collect_vec();
        let fitted = DMatrix::from_fn(width, rows.len(), |i, at| {
            f64::from(values[i][rows[at]] - residuals[i][rows[at]])
        });
        // Row k holds the standardised indicators of level k. The first level has none of its own.
        let levels = DMatrix::from_fn(width + 1, width, |k, i| {
            (f64::from(k == i + 1) - means[i]) / moments.spreads[span.start + i]
        });
        let own = moments.correlation.view_range(span.clone(), span).into_owned();
        let weights = &levels * precision(&own - fit.explained(), 1e-6)?;
        let offsets = (&weights - &levels * precision(own, 1e-6)?).component_mul(&levels).column_sum() / 2.0;
        let shares = [1.0 - means.iter().sum::<f64>()].into_iter().chain(means.iter().copied());
        let ln_shares = DVector::from_iterator(width + 1, shares.map(|share| share.max(0.0).ln()));
        let (scores, priors) = (weights * fitted, ln_shares - &offsets);
        let gains = izip!(scores.column_iter(), &rows).map(|(scores, &row)| {
            let level = values.iter().position(|indicator| indicator[row] > 0.0).map_or(0, |i| i + 1);
            let joint = scores + &priors;
            let most = joint.max();
            scores[level] - offsets[level] - most - joint.iter().map(|x| (x - most).exp()).sum::<f64>().ln()
        });
        Some(gains.sum::<f64>() / rows.len() as f64)
            .filter(|mean| rows.len() >= FEWEST_ROWS && mean.is_finite())
    }
}

/// The entropy of residuals whose log spread is linear in the `predictors`, with the toll for that.
fn uneven_entropy(residuals: &[f32], predictors: &[usize], values: &[Vec<f32>], moments: &Moments) -> f64 {
    let (rows, usual) = (residuals.len() as f64, spread(residuals));
    let mut sizes = residuals.iter().map(|e| ((e / usual).powi(2) + SOFTENING.0).ln() / 2.0).collect_vec();
    let mean = sizes.iter().sum::<f32>() / rows as f32;
    sizes.iter_mut().for_each(|size| *size -= mean);
    let mut joint = moments
        .correlation
        .select_rows(predictors)
        .select_columns(predictors)
        .insert_row(0, 0.0)
        .insert_column(0, 0.0);
    joint[(0, 0)] = spread(&sizes).powi(2).into();
    for (at, values) in values.iter().enumerate() {
        joint[(0, at + 1)] = f64::from(izip!(values, &sizes).map(|(x, size)| x * size).sum::<f32>()) / rows;
    }
    let mut fit = Stepwise::new(&joint, 0..1);
    let toll = TERM_TOLL + COORDINATE_TOLL * predictors.len() as f64;
    if rows * fit.extend(1..=predictors.len()) < toll / 2.0 {
        return f64::INFINITY;
    }
    let mut ln_spreads = vec![0.0; residuals.len()];
    for (values, weight) in izip!(values, fit.coefficients(0)) {
        izip!(&mut ln_spreads, values).for_each(|(sum, x)| *sum += weight as f32 * SOFTENING.1 * x);
    }
    ln_spreads.iter_mut().for_each(|x| *x = x.clamp(-WIDEST_SWING, WIDEST_SWING));
    let evened = izip!(residuals, &ln_spreads).map(|(e, ln_spread)| e * (-ln_spread).exp()).collect_vec();
    entropy(&evened) + (f64::from(ln_spreads.iter().sum::<f32>()) + toll) / rows
}
