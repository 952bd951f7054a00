//! The rows of one regression.

use itertools::Itertools;

use super::term::{Factor, Product, evaluate};
use crate::data::Variable;
use crate::experiment::tables::samples::Regime;
use crate::stats::least_squares::{LeastSquares, Vector};

/// A regression needs so many rows beyond one for each cause's line.
const SPARE_ROWS: usize = 10;

/// A share of a range in which a curve could do much, unseen.
const WIDE_GAP: f64 = 0.2;

/// The rows of some regimes that have a variable and all that it is to be regressed on.
#[derive(Clone)]
pub(crate) struct Frame<'a> {
    regimes: &'a [&'a Regime],
    /// Each row's regime, and its place there.
    places: Vec<(usize, usize)>,
    pub variable: &'a Variable,
    pub outcome: Vector,
    pub given: Vec<(&'a Variable, Vector)>,
}

impl<'a> Frame<'a> {
    /// `None` if there are too few such rows.
    pub fn new(
        variables: &'a [Variable],
        regimes: &'a [&'a Regime],
        v: usize,
        given: &[usize],
    ) -> Option<Self> {
        let places =
            regimes.iter().enumerate().flat_map(|(at, regime)| (0..regime.rows).map(move |row| (at, row)));
        let is_whole = |&(at, row): &(usize, usize)| {
            given.iter().chain([&v]).all(|&w| !regimes[at].cell(w, row).is_nan())
        };
        let (places, variable) = (places.filter(is_whole).collect(), &variables[v]);
        let mut frame = Self { regimes, places, variable, outcome: Vector::zeros(0), given: Vec::new() };
        frame.outcome = frame.column(v);
        frame.given = given.iter().map(|&w| (&variables[w], frame.column(w))).collect();
        (frame.rows() >= SPARE_ROWS && frame.rows() >= frame.lines().len() + SPARE_ROWS).then_some(frame)
    }

    pub fn rows(&self) -> usize {
        self.places.len()
    }

    /// Any variable's cells in these rows.
    pub fn column(&self, v: usize) -> Vector {
        Vector::from_iterator(self.rows(), self.places.iter().map(|&(at, row)| self.regimes[at].cell(v, row)))
    }

    /// 1 in the rows of the regimes that have a property, each given with its position, and else 0.
    pub fn indicator(&self, holds: impl Fn(usize, &Regime) -> bool) -> Vector {
        Vector::from_iterator(
            self.rows(),
            self.places.iter().map(|&(at, _)| f64::from(holds(at, self.regimes[at]))),
        )
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            places: rows.iter().map(|&row| self.places[row]).collect(),
            outcome: self.outcome.select_rows(rows),
            given: self.given.iter().map(|(variable, cells)| (*variable, cells.select_rows(rows))).collect(),
            ..*self
        }
    }

    /// The factors of a plain regression: each number less its mean, and each level seen but the first.
    pub fn lines(&self) -> Vec<Factor> {
        self.given.iter().flat_map(|(variable, cells)| lines(variable, cells)).collect()
    }

    pub fn columns<'f>(&'f self) -> impl Fn(&str) -> (&'f Variable, &'f [f64]) {
        |name| {
            let found = self.given.iter().find(|(variable, _)| variable.name == name);
            found
                .map(|(variable, cells)| (*variable, cells.as_slice()))
                .expect("terms are made of what is given")
        }
    }

    pub fn evaluate(&self, product: &[Factor]) -> Vector {
        evaluate(product, self.rows(), &self.columns()).into()
    }

    pub fn evaluate_each(&self, products: &[Product]) -> Vec<Vector> {
        products.iter().map(|product| self.evaluate(product)).collect()
    }

    pub fn regression(&self, products: &[Product]) -> LeastSquares {
        LeastSquares::new(self.rows(), products.iter().map(|product| self.evaluate(product)))
    }
}

/// The two ends of each stretch that some numbers fill, or the positions of the levels that occur.
pub(super) fn seen(variable: &Variable, cells: &Vector) -> Vec<f64> {
    if variable.is_continuous() {
        let sorted = cells.iter().copied().sorted_by(f64::total_cmp).collect_vec();
        let stretches = sorted.chunk_by(|a, b| b - a <= WIDE_GAP * (sorted[sorted.len() - 1] - sorted[0]));
        return stretches.flat_map(|own| [own[0], own[own.len() - 1]]).collect();
    }
    let mut occurs = vec![false; variable.levels.len()];
    cells.iter().for_each(|&cell| occurs[cell as usize] = true);
    occurs.into_iter().positions(|occurs| occurs).map(|level| level as f64).collect()
}

fn lines(variable: &Variable, cells: &Vector) -> Vec<Factor> {
    let name = || variable.name.clone();
    if variable.is_continuous() {
        return vec![Factor::Line { variable: name(), minus: cells.mean() }];
    }
    let level = |level: f64| Factor::Level { variable: name(), is: variable.levels[level as usize].clone() };
    seen(variable, cells).into_iter().skip(1).map(level).collect()
}
