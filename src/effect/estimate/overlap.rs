//! The rows in which two levels of a cause can be compared.

use itertools::Itertools;

use super::rows::{Cells, Variate, indicator, present};
use crate::effect::answer::Overlap;
use crate::effect::notes::Distinction;
use crate::stats::least_squares::Vector;

/// Rows are left out only as far as they would make the variance this many times the least: the interval twice as wide.
const TOLERATED: f64 = 4.0;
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
    /// Keeps the largest part of the population whose variance, by the bound of Crump, Hotz, Imbens and Mitnik (2009),
    /// is tolerable.
    pub fn new(cause: &'a [usize], levels: [usize; 2], chances: [&'a Vector; 2], on_treated: bool) -> Self {
        let mut pairing = Self { cause, levels, chances, on_treated, kept: Vec::new() };
        let cost = |row: usize| match chances.map(|chance| chance[row]) {
            [0.0, _] | [_, 0.0] => f64::INFINITY,
            [from, to] => pairing.density(row) * (1.0 / from + 1.0 / to),
        };
        let costs = (0..cause.len()).map(|row| (cost(row), pairing.density(row))).collect_vec();
        let ranked = costs
            .iter()
            .filter(|entry| entry.0.is_finite())
            .sorted_by(|a, b| a.0.total_cmp(&b.0))
            .collect_vec();
        let (mut total, mut mass) = (0.0, 0.0);
        let variance = |tied: &[&(f64, f64)]| {
            tied.iter().for_each(|(cost, density)| (total, mass) = (total + cost * density, mass + density));
            (tied[0].0, total / (mass * mass))
        };
        let variances = ranked.chunk_by(|a, b| a.0 == b.0).map(variance).collect_vec();
        let least = variances.iter().map(|entry| entry.1).fold(f64::INFINITY, f64::min);
        let limit = variances.iter().rfind(|entry| entry.1 <= TOLERATED * least).map_or(0.0, |entry| entry.0);
        pairing.kept = costs.iter().map(|entry| entry.0 <= limit).collect();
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
    pub fn weight(&self, row: usize) -> f64 {
        self.density(row) / self.chances[usize::from(self.cause[row] == self.levels[1])][row]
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
fn distinction<'a>(covariate: &Variate<'a>, groups: [&[usize]; 2]) -> (f64, Distinction<'a>) {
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
            match 10 * groups[1].iter().filter(is_outside).count() >= 9 * groups[1].len() {
                true => (f64::INFINITY, Distinction::Range(name, range)),
                false => (gap.abs(), Distinction::Mean(name, means)),
            }
        }
        Cells::Codes(codes, levels) => {
            let own = present(&groups[0].iter().map(|&row| codes[row]).collect_vec());
            if groups[1].iter().all(|&row| own.binary_search(&codes[row]).is_err()) && own.len() <= 8 {
                return (
                    f64::INFINITY,
                    Distinction::Only(name, own.iter().map(|&code| levels[code]).collect()),
                );
            }
            let shares = own.iter().map(|&code| (compare(&indicator(codes, code)), levels[code]));
            let ((gap, shares), level) =
                shares.max_by(|a, b| a.0.0.total_cmp(&b.0.0)).expect("some rows are kept");
            (gap, Distinction::Share(name, level, shares))
        }
    }
}
