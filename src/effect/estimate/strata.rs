//! Adjustment for discrete covariates: the adjustment formula itself, with no model.

use itertools::Itertools;

use super::overlap::Pairing;
use crate::data::counting::Groups;
use crate::data::limits::MAX_LEVELS;
use crate::stats::least_squares::Vector;
use crate::stats::regression::Fit;

/// Numbers each combination of levels that occurs, from 0.
pub(super) fn number_strata(columns: &[&[usize]], rows: usize) -> Vec<usize> {
    let columns = columns.iter().map(|codes| (codes.iter().map(|&code| code as u16), MAX_LEVELS + 1));
    Groups::distinct(rows, columns).ids.into_iter().map(|id| id as usize).collect()
}

/// For each row, the mean of these values in its stratum.
pub(super) fn shares(strata: &[usize], indicator: &Vector) -> Vector {
    let mut sums = vec![(0.0, 0.0); strata.iter().max().map_or(0, |last| last + 1)];
    strata.iter().zip(indicator).for_each(|(&at, hit)| sums[at] = (sums[at].0 + hit, sums[at].1 + 1.0));
    Vector::from_iterator(strata.len(), strata.iter().map(|&at| sums[at].0 / sums[at].1))
}

/// The strata in which two levels of the cause both occur.
pub(super) struct Comparison {
    /// For each, its number of subjects, and its rows with each of the two levels.
    strata: Vec<(usize, [Vec<usize>; 2])>,
    /// The subjects in all.
    rows: usize,
    freedom: f64,
}

impl Comparison {
    /// `None` if there is no such stratum, or none from which to estimate the error.
    pub fn new(strata: &[usize], pairing: &Pairing) -> Option<Self> {
        let kept = (0..strata.len()).filter(|&row| pairing.kept[row]);
        let split = |(_, rows): (usize, Vec<usize>)| {
            let arm =
                |level: usize| rows.iter().copied().filter(|&row| pairing.cause[row] == level).collect_vec();
            (rows.iter().filter(|&&row| pairing.in_population(row)).count(), pairing.levels.map(arm))
        };
        let strata = kept.into_group_map_by(|&row| strata[row]).into_iter().sorted().map(split).collect_vec();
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
