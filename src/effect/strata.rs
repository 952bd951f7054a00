//! Adjustment for discrete covariates: the adjustment formula itself, with no model.

use itertools::Itertools;

use crate::data::counting::Groups;
use crate::data::limits::MAX_LEVELS;
use crate::stats::regression::Fit;

/// Numbers each combination of levels that occurs, from 0.
pub(super) fn number_strata(columns: &[&[usize]], rows: usize) -> Vec<usize> {
    let columns = columns.iter().map(|codes| (codes.iter().map(|&code| code as u16), MAX_LEVELS));
    Groups::distinct(rows, columns).ids.into_iter().map(|id| id as usize).collect()
}

/// The strata in which two levels of the cause both occur.
pub(super) struct Comparison {
    /// For each, its number of rows, and its rows with each of the two levels.
    strata: Vec<(usize, [Vec<usize>; 2])>,
    /// The rows of these strata, whatever their level of the cause.
    pub rows: usize,
    freedom: f64,
}

impl Comparison {
    /// `None` if there is no such stratum, or none from which to estimate the error.
    pub fn new(strata: &[usize], cause: &[usize], levels: [usize; 2]) -> Option<Self> {
        let groups = (0..strata.len()).into_group_map_by(|&row| strata[row]).into_iter().sorted();
        let arms = |rows: &[usize]| {
            levels.map(|level| rows.iter().copied().filter(|&row| cause[row] == level).collect_vec())
        };
        let groups = groups.map(|(_, rows)| (rows.len(), arms(&rows)));
        let strata = groups.filter(|(_, arms)| arms.iter().all(|arm| !arm.is_empty())).collect_vec();
        let freedom =
            strata.iter().flat_map(|stratum| &stratum.1).map(|arm| arm.len() - 1).sum::<usize>() as f64;
        (freedom >= 1.0).then(|| Self { rows: strata.iter().map(|stratum| stratum.0).sum(), strata, freedom })
    }

    /// The difference in the outcome's mean, averaged over the strata.
    pub fn fit(&self, outcome: &[f64], is_indicator: bool) -> Fit {
        let cell = |arm: &Vec<usize>| {
            let mean = arm.iter().map(|&row| outcome[row]).sum::<f64>() / arm.len() as f64;
            Cell {
                rows: arm.len() as f64,
                mean,
                squares: arm.iter().map(|&row| (outcome[row] - mean).powi(2)).sum(),
            }
        };
        let total = self.rows as f64;
        let strata = self
            .strata
            .iter()
            .map(|(size, arms)| (*size as f64 / total, arms.each_ref().map(cell)))
            .collect_vec();
        // A cell's variance borrows one row's worth, so that a tiny or uniform cell is not taken as exact.
        let pooled =
            strata.iter().flat_map(|stratum| &stratum.1).map(|cell| cell.squares).sum::<f64>() / self.freedom;
        let borrowed = if is_indicator { 0.25 } else { pooled };
        let estimate: f64 = strata.iter().map(|(weight, [from, to])| weight * (to.mean - from.mean)).sum();
        let variance = |(weight, [from, to]): &(f64, [Cell; 2])| {
            let within: f64 =
                [from, to].iter().map(|cell| (cell.squares + borrowed) / cell.rows.powi(2)).sum();
            weight * weight * within + weight * (to.mean - from.mean - estimate).powi(2) / total
        };
        Fit { estimate, variance: strata.iter().map(variance).sum(), freedom: self.freedom }
    }
}

/// The outcome in the rows of one stratum with one level of the cause.
struct Cell {
    rows: f64,
    mean: f64,
    squares: f64,
}
