//! The present of some series as a linear function of their past, and the errors of what is worked out from that.
//!
//! A short series' mean holds its own future. Taking it out makes every step seem to undo the last (Nickell 1981).
//! That bias is known given the weights, so they are solved for (Lancaster 2002).

use std::ops::Range;

use itertools::{Itertools, izip};
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::Nuisance;
use crate::data::Panel;
use crate::stats::least_squares::gram;
use crate::stats::regression::precision;

/// The bias of a weight, in standard errors, is about the root of the groups over their rows. Less than this is left.
const SLIGHT_BIAS: f64 = 0.2;
/// No shock is followed for more steps in working out the bias.
const LONGEST_ECHO: usize = 60;
const MOST_ROUNDS: usize = 100;

/// The sums of products of the present coordinates, and then of the same at each lag.
#[derive(Clone)]
pub(crate) struct Sums {
    products: DMatrix<f64>,
    present: usize,
    /// For each distance from 1, the pairs of a group's rows that lie so far apart, each over its group's size.
    /// Empty if the bias is slight.
    pairs: Vec<f64>,
    /// The rows that they count for.
    pub rows: f64,
}

/// Sums of parts of the rows that are about independent of each other: whole groups, or else runs of time.
pub(crate) struct Blocks {
    pub whole: Sums,
    parts: Vec<Sums>,
}

impl Blocks {
    /// Whether the levels of these groups bias the weights of their past.
    pub fn are_biased(panel: &Panel, nuisance: &Nuisance) -> bool {
        let groups = panel.groups().len() as f64;
        nuisance.has_group_levels && groups > SLIGHT_BIAS * (panel.of_row.len() as f64).sqrt()
    }

    /// At most so many, from `cells` that the nuisance was taken out of. The first columns are the `present`.
    pub fn new(
        cells: &DMatrix<f64>,
        present: usize,
        panel: &Panel,
        nuisance: &Nuisance,
        most: usize,
    ) -> Self {
        let (groups, rows) = (panel.groups(), cells.nrows());
        let is_biased = cells.ncols() > present && Self::are_biased(panel, nuisance);
        let by_group = panel.times.is_none() || is_biased || groups.len() >= most;
        let parts: Vec<Range<usize>> = if by_group {
            let runs = groups.chunks(groups.len().div_ceil(most));
            runs.map(|own| own[0].start..own[own.len() - 1].end).collect()
        } else {
            (0..most.min(rows))
                .map(|at| at * rows / most.min(rows)..(at + 1) * rows / most.min(rows))
                .collect()
        };
        let sums = |part: Range<usize>| {
            let mut pairs = vec![0.0; if is_biased { LONGEST_ECHO } else { 0 }];
            let own = groups.iter().filter(|group| is_biased && part.contains(&group.start));
            for (group, times) in own.cartesian_product(&panel.times) {
                for (a, b) in
                    group.clone().flat_map(|a| (a + 1..group.end).take(LONGEST_ECHO).map(move |b| (a, b)))
                {
                    let distance = (times.steps[b] - times.steps[a]) as usize;
                    if let Some(sum) = pairs.get_mut(distance - 1) {
                        *sum += (group.len() as f64).recip();
                    }
                }
            }
            let products = gram(&cells.rows_range(part.clone()).into(), |_| 1.0);
            Sums { products, present, pairs, rows: (part.len() * nuisance.rows) as f64 / rows as f64 }
        };
        let parts: Vec<Sums> = parts.into_par_iter().map(sums).collect();
        Self { whole: parts[1..].iter().fold(parts[0].clone(), |sum, part| sum.plus(part, 1.0)), parts }
    }

    /// The degrees of freedom of [`Self::variances`].
    pub fn freedom(&self) -> f64 {
        self.parts.len() as f64 - 1.0
    }

    /// Those of some estimates, by leaving out each block in turn. `None` if they cannot all be made without each.
    pub fn variances(&self, estimates: impl Fn(&Sums) -> Option<Vec<f64>> + Sync) -> Option<Vec<f64>> {
        let each: Option<Vec<_>> =
            self.parts.par_iter().map(|part| estimates(&self.whole.plus(part, -1.0))).collect();
        let each = each.filter(|each| each.len() > 1)?;
        let each = DMatrix::from_iterator(each[0].len(), each.len(), each.into_iter().flatten());
        Some((each.column_variance() * self.freedom()).data.into())
    }

    /// The rows that the corrected sums are as precise as, since they err by more than a regression's. A series with a
    /// long memory errs the most, and sets the measure.
    pub fn worth(&self) -> f64 {
        let (whole, present) = (&self.whole, self.whole.present);
        let inflation = || {
            let (_, noise) = whole.fit()?;
            let usual = whole.inverse()?.diagonal() * noise.diagonal().transpose() / whole.rows;
            let found = self.variances(|sums| Some(sums.fit()?.0.data.into()))?;
            let ratios = DMatrix::from_vec(usual.nrows(), present, found).component_div(&usual);
            let ratios = ratios.map(|ratio| if ratio.is_finite() { ratio } else { 1.0 });
            Some(ratios.column_mean().max())
        };
        whole.rows / if whole.pairs.is_empty() { 1.0 } else { inflation().unwrap_or(1.0).max(1.0) }
    }
}

impl Sums {
    fn plus(&self, other: &Self, sign: f64) -> Self {
        Self {
            products: &self.products + &other.products * sign,
            present: self.present,
            pairs: izip!(&self.pairs, &other.pairs).map(|(a, b)| a + b * sign).collect(),
            rows: self.rows + other.rows * sign,
        }
    }

    fn inverse(&self) -> Option<DMatrix<f64>> {
        let mut past: DMatrix<f64> = self.products.view_range(self.present.., self.present..).into();
        past.set_diagonal(&past.diagonal().map(|square| square * (1.0 + 1e-10) + f64::MIN_POSITIVE.sqrt()));
        precision(past, 0.0)
    }

    /// The weights, with a column for each present coordinate, and the sums of products of the noise.
    pub fn fit(&self) -> Option<(DMatrix<f64>, DMatrix<f64>)> {
        let (width, inverse) = (self.present, self.inverse()?);
        let (own, shared) =
            (self.products.view_range(..width, ..width), self.products.view_range(width.., ..width));
        let plain = &inverse * shared;
        let least = own - shared.transpose() * &plain;
        // The bias is the covariance of the past with the noise.
        let (mut weights, mut noise, mut moved) = (plain.clone(), least.clone(), f64::INFINITY);
        for _ in 0..if self.pairs.is_empty() { 0 } else { MOST_ROUNDS } {
            let reach = self.pairs.iter().rposition(|&count| count > 1e-9).map_or(0, |last| last + 1);
            let (echoes, mut bias) = (
                Self::responses(&weights, &(&noise / self.rows), reach),
                DMatrix::zeros(plain.nrows(), width),
            );
            for lag in 0..plain.nrows() / width {
                let mut block = bias.rows_mut(lag * width, width);
                izip!(self.pairs.iter().skip(lag), &echoes).for_each(|(count, echo)| block += echo * *count);
            }
            let next = &plain + &inverse * &bias;
            let change = (&next - &weights)
                .component_mul(&(self.products.view_range(width.., width..) * (&next - &weights)));
            let change: f64 =
                izip!(&change.row_sum(), &least.diagonal()).map(|(own, left)| own / left.max(1e-300)).sum();
            // Near a unit root there may be no solution, and the nearest miss is taken.
            if change >= moved || change < 1e-10 {
                break;
            }
            (noise, weights, moved) = (&least + bias.transpose() * &inverse * bias, next, change);
        }
        Some((weights, noise))
    }

    /// What each column of `shocks` has done to the series after 0 steps, 1 step and so on.
    pub fn responses(weights: &DMatrix<f64>, shocks: &DMatrix<f64>, steps: usize) -> Vec<DMatrix<f64>> {
        let (width, mut responses) = (weights.ncols(), vec![shocks.clone()]);
        while responses.len() < steps {
            let mut next = DMatrix::zeros(width, shocks.ncols());
            for (lag, earlier) in responses.iter().rev().take(weights.nrows() / width).enumerate() {
                next.gemm_tr(1.0, &weights.rows(lag * width, width), earlier, 1.0);
            }
            responses.push(next);
        }
        responses
    }

    /// The sums of products that a regression would get the weights of [`Self::fit`] from.
    pub fn corrected(&self) -> DMatrix<f64> {
        let (mut products, width) = (self.products.clone(), self.present);
        if let Some((weights, noise)) = (!self.pairs.is_empty()).then(|| self.fit()).flatten() {
            let shared = products.view_range(width.., width..) * &weights;
            products.view_range_mut(..width, ..width).copy_from(&(noise + weights.transpose() * &shared));
            products.view_range_mut(..width, width..).copy_from(&shared.transpose());
            products.view_range_mut(width.., ..width).copy_from(&shared);
        }
        products
    }
}
