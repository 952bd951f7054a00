//! Contingency tables, regime by regime.

use std::sync::Arc;

use itertools::Itertools;
use nalgebra::DMatrix;

use super::{Covariation, Pooled, Settings, Side};
use crate::data::counting::{CodedRows, Counter, Groups, cells, projection};
use crate::score::choice::coded;
use crate::score::discrete::{DiscreteScore, Multinomial};
use crate::score::encoded::Encoded;
use crate::score::family::Scores;
use crate::score::set::sorted;

/// Beyond so many pairs of levels, a correlation of each is hardly simpler than the whole table.
const MOST_COORDINATES: usize = 9;

#[derive(Clone)]
pub(crate) struct RegimeCounts<'a> {
    together: Multinomial<CodedRows<'a>>,
    regimes: Arc<[CodedRows<'a>]>,
}

impl<'a> RegimeCounts<'a> {
    /// From each regime's complete columns of categories.
    pub fn new(regimes: Vec<Vec<Encoded<'a>>>, kind: DiscreteScore) -> Self {
        let regimes: Arc<[_]> = regimes.into_iter().map(coded).collect();
        let stacked = |(v, &levels): (usize, &usize)| Encoded::Discrete {
            codes: regimes.iter().flat_map(|regime| regime.codes(v)).copied().collect(),
            levels,
        };
        let together = coded(regimes[0].levels().iter().enumerate().map(stacked).collect());
        Self { together: Multinomial::new(together, kind), regimes }
    }

    /// The scores, or else their second opinion if there is one.
    pub fn scores(&self, settings: &Settings, is_second: bool) -> Scores<'a> {
        let together = self.together.second().filter(|_| is_second).unwrap_or_else(|| self.together.clone());
        let pooled = Self { together: together.clone(), regimes: self.regimes.clone() };
        Scores::of_regimes(Arc::new(together), Arc::new(pooled), settings)
    }
}

impl Pooled for RegimeCounts<'_> {
    fn log_evidence(&self, regimes: &[usize], set: &[usize]) -> f64 {
        let (parts, levels) = (regimes.iter().map(|&regime| &self.regimes[regime]), self.regimes[0].levels());
        let rows: usize = parts.clone().map(Counter::rows).sum();
        let counts = CodedRows::count_together(parts.clone(), set).unwrap_or_else(|| {
            let column = |v: usize| parts.clone().flat_map(move |part| part.codes(v)).copied().collect_vec();
            Groups::distinct(rows, set.iter().map(|&v| (column(v).into_iter(), levels[v]))).sizes()
        });
        self.together.evidence_among(rows, (cells(levels, set) as f64).min(1e150), counts.into_iter())
    }

    fn covariation(&self, first: &Side, second: &Side, both: &[usize]) -> Option<Covariation> {
        let levels = self.regimes[0].levels();
        let [width, height] = [first, second].map(|side| levels[side.variable] - 1);
        if !(1..=MOST_COORDINATES).contains(&(width * height)) {
            return None;
        }
        let (one, other) = (self.residuals(first)?, self.residuals(second)?);
        let mut set = sorted(one.axes.iter().chain(&other.axes).copied());
        set.dedup();
        let joint = self.count(both, &set)?;
        let [in_one, in_other] = [&one, &other].map(|table| projection(levels, &set, &table.axes));
        // For each cell of the second family: the sums of the first residual, and of its squares, where both are free.
        let mut sums = vec![(DMatrix::zeros(width, 1), DMatrix::zeros(width, width)); other.counts.len()];
        for (cell, &rows) in joint.iter().enumerate().filter(|(_, rows)| **rows > 0) {
            let (residual, (sum, squares)) = (&one.residuals[in_one[cell]], &mut sums[in_other[cell]]);
            *sum += residual * f64::from(rows);
            squares.gemm(rows.into(), residual, &residual.transpose(), 1.0);
        }
        let (mut total, mut information) =
            (DMatrix::zeros(width * height, 1), DMatrix::zeros(width * height, width * height));
        for (stratum, sums) in sums.chunks(height + 1).enumerate() {
            let cells = stratum * (height + 1)..(stratum + 1) * (height + 1);
            // The second family's own table takes up what the first residual averages in a stratum.
            let rows = f64::from(other.counts[cells.clone()].iter().sum::<u32>().max(1));
            let mean = sums.iter().map(|sums| &sums.0).sum::<DMatrix<f64>>() / rows;
            for (cell, (sum, squares)) in cells.zip(sums) {
                let (residual, cross) = (&other.residuals[cell], sum * mean.transpose());
                let spread = squares - cross.transpose() - cross
                    + &mean * mean.transpose() * f64::from(other.counts[cell]);
                total += residual.kronecker(sum);
                information += (residual * residual.transpose()).kronecker(&spread);
            }
        }
        Some(Covariation { sum: total, information, unit: other.covariance().kronecker(&one.covariance()) })
    }
}

/// A family's table, with the child's level changing fastest.
struct Residuals {
    axes: Vec<usize>,
    counts: Vec<u32>,
    /// In each cell, the indicators of all levels but the last, less their shares in the stratum.
    residuals: Vec<DMatrix<f64>>,
}

impl Residuals {
    fn covariance(&self) -> DMatrix<f64> {
        let squares = self
            .residuals
            .iter()
            .zip(&self.counts)
            .map(|(own, &rows)| own * own.transpose() * f64::from(rows));
        squares.sum::<DMatrix<f64>>() / f64::from(self.counts.iter().sum::<u32>())
    }
}

impl RegimeCounts<'_> {
    fn count(&self, regimes: &[usize], axes: &[usize]) -> Option<Vec<u32>> {
        CodedRows::count_together(regimes.iter().map(|&regime| &self.regimes[regime]), axes)
    }

    fn residuals(&self, side: &Side) -> Option<Residuals> {
        let (axes, levels) =
            ([side.parents, &[side.variable]].concat(), self.regimes[0].levels()[side.variable]);
        let counts = self.count(&side.regimes, &axes)?;
        let residuals = counts.chunks(levels).flat_map(|stratum| {
            let rows = f64::from(stratum.iter().sum::<u32>().max(1));
            (0..levels).map(move |seen| {
                DMatrix::from_fn(levels - 1, 1, |level, _| {
                    f64::from(level == seen) - f64::from(stratum[level]) / rows
                })
            })
        });
        Some(Residuals { residuals: residuals.collect(), axes, counts })
    }
}
