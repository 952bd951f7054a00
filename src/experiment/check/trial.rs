//! The tests of one block's last variable, by tables or by regression.

use itertools::Itertools;

use crate::data::Variable;
use crate::experiment::Against;
use crate::experiment::equations::dependence::Baseline;
use crate::experiment::equations::frame::Frame;
use crate::experiment::tables::block::Ordered;
use crate::experiment::tables::samples::{Regime, Samples};
use crate::experiment::tables::strata::{Rows, dependence};
use crate::stats::least_squares::{Vector, centred};
use crate::stats::spline::Spline;

/// A table with fewer samples a row than this can show next to nothing.
const THINNEST: usize = 4;
/// Of the experiments, a regression compares so many of the largest, each of at least so many rows.
const COMPARED: (usize, usize) = (12, 20);
/// Only a dependence with a p-value below this is worth the search for the other variable's own curves.
const SUSPECT: f64 = 0.05;
/// The terms of a close look at a number.
const WAVES: usize = 6;

pub(super) struct Trial<'a> {
    pub variables: &'a [Variable],
    pub samples: &'a Samples,
    pub order: &'a Ordered,
    pub v: usize,
    pub given: &'a [usize],
    pub regimes: Vec<&'a Regime>,
    pub against: Vec<Against<usize>>,
    /// Whether to look too for a value that acts in waves, or only together with a cause.
    pub is_close: bool,
}

pub(super) struct Test {
    pub v: usize,
    pub against: Against<usize>,
    pub given: Vec<usize>,
    pub p: f64,
    pub strength: f64,
}

/// Whether `w` comes before `v` in this regime.
pub(super) fn precedes(order: &Ordered, w: usize, v: usize, regime: &Regime) -> bool {
    order.rank[w] < order.rank[v] || regime.targets[w]
}

impl Trial<'_> {
    /// `None` if the rows are too few.
    pub fn run(&self) -> Option<Vec<Test>> {
        if self.against.is_empty() || self.regimes.is_empty() {
            Some(Vec::new())
        } else if self.samples.has_numbers() {
            self.by_regression()
        } else {
            self.by_tables()
        }
    }

    fn test(&self, against: &Against<usize>, p: f64, strength: f64) -> Test {
        Test { v: self.v, against: against.clone(), given: self.given.to_vec(), p, strength }
    }

    fn by_tables(&self) -> Option<Vec<Test>> {
        let rows = Rows::new(self.samples, self.regimes.clone());
        let levels = self.given.iter().map(|&w| rows.level(w));
        let strata = rows.label(|_| ()).split_within(64.max(rows.len() / THINNEST), levels)?;
        let outcome = rows.level(self.v);
        let test = |against: &Against<usize>| {
            let groups = match *against {
                Against::Experiment => rows.label(|regime| regime.targets.clone()),
                Against::Setting(u) => rows.label(|regime| regime.targets[u]),
                Against::Value(w) => rows.level_where(w, |regime| precedes(self.order, w, self.v, regime)),
            };
            let evidence = dependence(&outcome, &groups, &strata);
            Some(self.test(against, evidence.p?, evidence.strength))
        };
        Some(self.against.iter().filter_map(test).collect())
    }

    fn by_regression(&self) -> Option<Vec<Test>> {
        let baseline = Baseline::new(Frame::new(self.variables, &self.regimes, self.v, self.given)?);
        let (frame, modifiers) = (&baseline.frame, baseline.modifiers());
        let modifiers = modifiers.iter().map(|own| &own.1).collect_vec();
        let shifts = |features: &[Vector], modifiers: &[&Vector]| {
            let quick = baseline.shifts(&baseline.fit, features, modifiers);
            let is_suspect = quick.iter().any(|shift| shift.p() < SUSPECT);
            if is_suspect {
                baseline.shifts(&baseline.allowing_for(features), features, modifiers)
            } else {
                quick
            }
        };
        let tests = |against: &Against<usize>| {
            let found = match *against {
                Against::Experiment => shifts(&self.experiments(frame), &[]),
                Against::Setting(u) => shifts(&[frame.indicator(|_, regime| regime.targets[u])], &modifiers),
                Against::Value(w) => {
                    let mut found = shifts(&self.values(frame, w, 2), &[]);
                    if self.is_close {
                        found.extend(shifts(&self.values(frame, w, WAVES), &[]));
                        found.extend(shifts(&self.values(frame, w, 1), &modifiers));
                    }
                    found
                }
            };
            found.iter().map(|shift| self.test(against, shift.p(), shift.chi_square)).collect_vec()
        };
        Some(self.against.iter().flat_map(tests).collect())
    }

    /// An indicator of each large experiment but the largest.
    fn experiments(&self, frame: &Frame) -> Vec<Vector> {
        let large = self.regimes.iter().positions(|regime| regime.rows >= COMPARED.1);
        let largest = large.k_largest_by_key(COMPARED.0, |&at| (self.regimes[at].rows, at));
        largest.skip(1).map(|chosen| frame.indicator(|at, _| at == chosen)).collect()
    }

    /// So many terms of a spline in a number, or the indicators of levels. They are centred, and 0 where `w` cannot be used.
    fn values(&self, frame: &Frame, w: usize, terms: usize) -> Vec<Vector> {
        let (usable, cells) =
            (frame.indicator(|_, regime| precedes(self.order, w, self.v, regime)), frame.column(w));
        let rows = (0..frame.rows()).filter(|&row| usable[row] > 0.0 && !cells[row].is_nan()).collect_vec();
        let cells = cells.select_rows(&rows);
        let features = match self.variables[w].levels.len() {
            _ if rows.is_empty() => Vec::new(),
            0 => Spline::new(&cells, terms).columns(&cells),
            levels => (1..levels).map(|level| cells.map(|cell| f64::from(cell == level as f64))).collect(),
        };
        let spread_out = |feature: &Vector| {
            let mut all = Vector::zeros(frame.rows());
            rows.iter().zip(&centred(feature)).for_each(|(&row, &value)| all[row] = value);
            all
        };
        features.iter().map(spread_out).collect()
    }
}
