//! What rows share without causing each other: their group's level, a trend, a season, or the events of their date.
//!
//! Taking that out of every column is the same as making it a cause of all (Frisch and Waugh 1933).

use std::ops::Range;

use itertools::{Itertools, izip};
use nalgebra::DMatrix;

use super::Cycles;
use crate::data::Panel;
use crate::stats::least_squares::LeastSquares;

/// With so many series at each step, their mean there stands for every trend and season.
const MANY_SERIES: usize = 10;
/// A series needs so many rows for each term of its own trend and seasons.
const ROWS_EACH: usize = 4;
/// Where cells are missing, or two kinds of level cross, the parts are taken out in turn up to so many times.
const MOST_PASSES: usize = 50;

#[derive(Default)]
pub(crate) struct Nuisance {
    /// For each kind of level, each row's class and the number of classes.
    levels: Vec<(Vec<u32>, usize)>,
    /// The rows of each series, with an orthonormal basis of its trend and seasons.
    curves: Vec<(Range<usize>, DMatrix<f64>)>,
    /// Whether each group has its own level.
    pub has_group_levels: bool,
    /// Whether each step has.
    pub has_step_levels: bool,
    /// The rows that are left for evidence.
    pub rows: usize,
}

impl Nuisance {
    /// Whether the series' mean at each step is known well enough to be taken out.
    pub fn is_broad(panel: &Panel) -> bool {
        panel.times.as_ref().is_some_and(|times| {
            times.steps.len() >= MANY_SERIES * times.steps.iter().unique().count().max(1)
        })
    }

    /// Groups of one row each get no levels.
    pub fn new(panel: &Panel, cycles: &Cycles) -> Self {
        let (groups, mut levels, mut curves) = (panel.groups(), Vec::new(), Vec::new());
        let has_group_levels = groups.len() > 1 && groups.len() < panel.of_row.len();
        if has_group_levels {
            let classes = groups.iter().zip(0..).flat_map(|(rows, class)| rows.clone().map(move |_| class));
            levels.push((classes.collect(), groups.len()));
        }
        let has_step_levels = Self::is_broad(panel);
        match &panel.times {
            Some(times) if has_step_levels => {
                let steps = times.steps.iter().unique().sorted().collect_vec();
                let class = |step| steps.partition_point(|&other| other < step) as u32;
                levels.push((times.steps.iter().map(class).collect(), steps.len()));
            }
            Some(times) if !cycles.is_empty() => {
                let basis = |rows: Range<usize>| {
                    let terms = cycles.terms(&times.steps[rows.clone()]);
                    (rows.len() >= ROWS_EACH * terms.len())
                        .then(|| (rows.clone(), LeastSquares::new(rows.len(), terms).basis))
                };
                curves.extend(groups.into_iter().filter_map(basis));
            }
            _ => {}
        }
        let used = levels.iter().map(|own| own.1 - 1).chain(curves.iter().map(|own| own.1.ncols())).sum();
        let rows = panel.of_row.len().saturating_sub(used);
        Self { levels, curves, has_group_levels, has_step_levels, rows }
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty() && self.curves.is_empty()
    }

    /// Takes it out of a column, and the mean too. A missing cell is NaN, and stays so.
    pub fn remove(&self, column: &mut [f64]) {
        let squares = |column: &[f64]| column.iter().filter(|x| !x.is_nan()).map(|x| x * x).sum::<f64>();
        let is_direct =
            self.levels.len() < 2 && (self.curves.is_empty() || !column.iter().any(|x| x.is_nan()));
        let mut before = f64::INFINITY;
        for _ in 0..if is_direct { 1 } else { MOST_PASSES } {
            subtract_means(column, std::iter::repeat(0), 1);
            self.levels
                .iter()
                .for_each(|(classes, count)| subtract_means(column, classes.iter().copied(), *count));
            for (rows, basis) in &self.curves {
                let own = &mut column[rows.clone()];
                for term in basis.column_iter() {
                    let weight: f64 =
                        izip!(&*own, &term).filter(|(x, _)| !x.is_nan()).map(|(x, t)| x * t).sum();
                    izip!(&mut *own, &term).for_each(|(x, t)| *x -= weight * t);
                }
            }
            if std::mem::replace(&mut before, squares(column)) < (1.0 + 1e-7) * before {
                break;
            }
        }
    }
}

fn subtract_means(column: &mut [f64], classes: impl Iterator<Item = u32> + Clone, count: usize) {
    let mut sums = vec![(0.0, 0.0); count];
    for (x, class) in izip!(&*column, classes.clone()).filter(|(x, _)| !x.is_nan()) {
        let own = &mut sums[class as usize];
        *own = (own.0 + x, own.1 + 1.0);
    }
    izip!(column, classes).for_each(|(x, class)| *x -= sums[class as usize].0 / sums[class as usize].1);
}
