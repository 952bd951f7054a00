//! What a family's parents tell about it, by the rows themselves: noise of any shape, uneven spread, and ties.
//!
//! Normal noise would not do for choosing an order. Against the causal order, curves mimic the shape of a cause's
//! distribution, and would be credited with it while the true order is not.

use std::sync::OnceLock;

use itertools::{Itertools, izip};
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::spread::Sizes;
use super::{Mechanism, Mechanisms};
use crate::score::design::Design;
use crate::score::encoded::Encoded;
use crate::score::moments::Moments;
use crate::stats::information::{entropy, groups, with_groups};
use crate::stats::lanes;
use crate::stats::regression::precision;
use crate::stats::stepwise::Stepwise;
use crate::tuning;

pub(super) const FEWEST_ROWS: usize = 30;
/// Some sampled rows, as standardised coordinates.
#[derive(Default)]
pub struct Rows {
    pub(super) values: Vec<Vec<f32>>,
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
    pub fn new(design: &Design, moments: &Moments, picked: &[usize]) -> Self {
        let select = |columns: &[Encoded]| columns.iter().map(|column| column.select(picked)).collect_vec();
        let mut table = select(if design.adjusted.is_empty() { &design.sample } else { &design.adjusted });
        if design.adjusted.is_empty() {
            let terms = design.terms.par_iter().flat_map_iter(|term| term.columns(&table, 0..picked.len()));
            table.extend(terms.collect::<Vec<_>>());
        }
        let values = moments.standardised(&table.iter().collect_vec());
        Self { values, margins: design.sample.iter().map(|_| OnceLock::new()).collect() }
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
        let has_gaps = lanes::sum(&residuals, |e| e).is_nan();
        let complete = |values: &[f32]| match has_gaps {
            true => izip!(values, &residuals).filter(|(_, e)| !e.is_nan()).map(|(x, _)| *x).collect_vec(),
            false => values.to_vec(),
        };
        let (y, e) = (complete(response), complete(&residuals));
        if e.len() < FEWEST_ROWS {
            return None;
        }
        let whole = self.margin(child, fit);
        let own = (e.len() < response.len()).then(|| Margin::of(&y, matches!(whole, Margin::Tied(_))));
        Some(match own.as_ref().unwrap_or(whole) {
            Margin::Tied(groups) => with_groups(groups, &izip!(y, e).map(|(y, e)| y - e).collect_vec()),
            Margin::Entropy(alone) => {
                let evened = Sizes::new(all, fit, parents).and_then(|sizes| sizes.evened_entropy());
                alone - entropy(&e).min(evened.unwrap_or(f64::INFINITY))
            }
        })
    }

    /// Whether the response of this fit is a number with a density.
    pub(super) fn has_density(&self, child: usize, fit: &Stepwise) -> bool {
        fit.response().len() == 1 && matches!(self.margin(child, fit), Margin::Entropy(_))
    }

    fn margin(&self, child: usize, fit: &Stepwise) -> &Margin {
        self.margins[child].get_or_init(|| {
            let observed = self.values[fit.response().start].iter().copied().filter(|x| !x.is_nan());
            let sorted = observed.clone().sorted_unstable_by(f32::total_cmp).collect_vec();
            let pairs: usize = sorted.chunk_by(|a, b| a == b).map(|tied| tied.len() * (tied.len() - 1)).sum();
            Margin::of(&observed.collect_vec(), pairs as f64 > tuning::TIED * (sorted.len() as f64).powi(2))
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
