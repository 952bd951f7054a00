//! The rows in which two levels of a cause can be compared.

use itertools::Itertools;

use super::rows::{Cells, Variate, indicator, present};
use crate::effect::answer::Overlap;
use crate::effect::notes::Distinction;
use crate::stats::least_squares::Vector;
use crate::stats::regression::Fit;

/// Rows are left out only as far as they would make the variance this many times the least: the interval twice as wide.
const TOLERATED: f64 = 4.0;
/// An arm's weights add up to the population, but for noise. Where the arms are separated they reach only half.
const LEAST_REACH: f64 = 0.75;
/// The covariates by which the kept rows are described.
const DESCRIBED: usize = 3;

/// Two levels of the cause, and the population in which they are compared.
pub(super) struct Pairing<'a> {
    pub cause: &'a [usize],
    /// The level that is changed from, and the one that is changed to.
    pub levels: [usize; 2],
    /// Each row's chance of each of the two.
    chances: [&'a Vector; 2],
    /// Whether the population is the rows with the second level, and not all.
    on_treated: bool,
    pub kept: Vec<bool>,
}

impl<'a> Pairing<'a> {
    /// Keeps the largest part of the population that both arms reach, and whose variance is tolerable by the bound of
    /// Crump, Hotz, Imbens and Mitnik (2009).
    pub fn new(cause: &'a [usize], levels: [usize; 2], chances: [&'a Vector; 2], on_treated: bool) -> Self {
        let mut pairing = Self { cause, levels, chances, on_treated, kept: Vec::new() };
        let cost = |row: usize| match chances.map(|chance| chance[row]) {
            [0.0, _] | [_, 0.0] => f64::INFINITY,
            [from, to] => pairing.density(row) * (1.0 / from + 1.0 / to),
        };
        let costs = (0..cause.len()).map(cost).collect_vec();
        let finite = (0..cause.len()).filter(|&row| costs[row].is_finite());
        let ranked = finite.sorted_by(|&a, &b| costs[a].total_cmp(&costs[b])).collect_vec();
        let (mut total, mut mass, mut reach) = (0.0, 0.0, [0.0; 2]);
        let variance = |tied: &[usize]| {
            for &row in tied {
                (total, mass) = (total + costs[row] * pairing.density(row), mass + pairing.density(row));
                levels
                    .iter()
                    .position(|&level| level == cause[row])
                    .inspect(|&side| reach[side] += pairing.weight(row));
            }
            (reach[0].min(reach[1]) >= LEAST_REACH * mass).then_some((costs[tied[0]], total / (mass * mass)))
        };
        let variances = ranked.chunk_by(|&a, &b| costs[a] == costs[b]).filter_map(variance).collect_vec();
        let least = variances.iter().map(|entry| entry.1).fold(f64::INFINITY, f64::min);
        let limit = variances.iter().rfind(|entry| entry.1 <= TOLERATED * least).map_or(0.0, |entry| entry.0);
        pairing.kept = costs.iter().map(|&cost| cost <= limit).collect();
        pairing
    }

    /// How much of the population rows like this one are.
    fn density(&self, row: usize) -> f64 {
        if self.on_treated { self.chances[1][row] } else { 1.0 }
    }

    pub fn in_population(&self, row: usize) -> bool {
        !self.on_treated || self.cause[row] == self.levels[1]
    }

    /// The rows that the estimate is about.
    pub fn subjects(&self) -> Vec<usize> {
        (0..self.cause.len()).filter(|&row| self.kept[row] && self.in_population(row)).collect()
    }

    /// The kept rows with one of the two levels.
    pub fn arm(&self, side: usize) -> Vec<usize> {
        (0..self.cause.len()).filter(|&row| self.kept[row] && self.cause[row] == self.levels[side]).collect()
    }

    /// The weight that makes a row's arm resemble the population.
    fn weight(&self, row: usize) -> f64 {
        self.density(row) / self.chances[usize::from(self.cause[row] == self.levels[1])][row]
    }

    /// An arm's weights, which add up to 1.
    pub fn weights(&self, arm: &[usize]) -> Vector {
        let weights = Vector::from_iterator(arm.len(), arm.iter().map(|&row| self.weight(row)));
        &weights / weights.sum()
    }

    /// Allows for an arm that rests on few rows: by Satterthwaite's degrees of freedom and, for an `indicator` of a rare
    /// event, by the variance of one more such event (Agresti and Caffo 2000).
    pub fn temper(&self, fit: &mut Fit, indicator: Option<&Vector>) {
        let (mut spread, mut doubt) = (0.0, 0.0);
        for arm in [0, 1].map(|side| self.arm(side)) {
            let squares = self.weights(&arm).map(|weight| weight * weight);
            let typical = squares.norm_squared() / squares.sum();
            spread += squares.sum();
            doubt += squares.sum().powi(2) / (squares.sum() / typical - 1.0).max(1.0);
            fit.variance +=
                indicator.map_or(0.0, |hits| typical * (1.0 - 2.0 * hits.select_rows(&arm).mean()).powi(2));
        }
        fit.freedom = fit.freedom.min(spread * spread / doubt);
    }

    /// Whom the estimate is about, unless that is the whole population.
    pub fn overlap(&self, covariates: &[Variate]) -> Option<Overlap> {
        let population = (0..self.cause.len()).filter(|&row| self.in_population(row));
        let (kept, others): (Vec<_>, Vec<_>) = population.partition(|&row| self.kept[row]);
        if kept.is_empty() || others.is_empty() {
            return None;
        }
        let ranked =
            covariates.iter().map(|v| distinction(v, [&kept, &others])).sorted_by(|a, b| b.0.total_cmp(&a.0));
        let telling = ranked.enumerate().take_while(|(at, entry)| *at == 0 || entry.0 > 0.5).take(DESCRIBED);
        let about = telling.map(|(_, entry)| entry.1.to_string()).join("; ");
        Some(Overlap { rows: kept.len(), out_of: kept.len() + others.len(), about })
    }
}

/// How the first group of rows differs from the second in one covariate, and by how many standard deviations.
fn distinction<'a>(covariate: &'a Variate, groups: [&[usize]; 2]) -> (f64, Distinction<'a>) {
    let compare = |values: &Vector| {
        let [kept, others] = groups.map(|rows| values.select_rows(rows));
        let spread = (kept.variance().midpoint(others.variance())).sqrt().max(f64::MIN_POSITIVE);
        ((kept.mean() - others.mean()) / spread, [kept.mean(), others.mean()])
    };
    let name = covariate.name;
    match &covariate.cells {
        Cells::Numbers(numbers) => {
            let kept = groups[0].iter().map(|&row| numbers[row]).sorted_by(f64::total_cmp).collect_vec();
            let (range, (gap, means)) =
                ([kept.len() / 40, kept.len() - 1 - kept.len() / 40].map(|at| kept[at]), compare(numbers));
            let is_outside = |row: &&usize| !(range[0]..=range[1]).contains(&numbers[**row]);
            match 4 * groups[1].iter().filter(is_outside).count() >= 3 * groups[1].len() {
                true => (f64::INFINITY, Distinction::Range(name, range)),
                false => (gap.abs(), Distinction::Mean(name, means)),
            }
        }
        Cells::Codes(codes, levels) => {
            let [own, others] = groups.map(|rows| present(&rows.iter().map(|&row| codes[row]).collect_vec()));
            if others.iter().all(|code| own.binary_search(code).is_err()) {
                let named = |codes: &[usize]| codes.iter().map(|&code| levels[code].as_str()).collect();
                let shorter = if own.len() <= others.len() {
                    Distinction::Only(name, named(&own))
                } else {
                    Distinction::Not(name, named(&others))
                };
                return (f64::INFINITY, shorter);
            }
            let shares = own.iter().map(|&code| (compare(&indicator(codes, code)), levels[code].as_str()));
            let ((gap, shares), level) =
                shares.max_by(|a, b| a.0.0.total_cmp(&b.0.0)).expect("some rows are kept");
            (gap, Distinction::Share(name, level, shares))
        }
    }
}
