//! Finds the columns that were computed from others as a product or a ratio, such as a body mass index.
//!
//! Any member of such a relation is a function of the rest, and the independences often point to the wrong one: a
//! ratio is made to be independent of its denominator. The digits tell. Arithmetic on the recorded cells gives the
//! computed column to its last digit, and that digit is finer than an argument's rounding would let chance hit.

use itertools::{Itertools, izip};
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::data::{Rounding, Values};
use crate::stats::regression::Regression;
use crate::tuning;

/// The least and the most rows on which a formula is tried.
const ROWS: (usize, usize) = (30, 300);

/// For each column, the others from which it was computed, if that is certain.
pub fn find_formulas(columns: &[Values], neighbours: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let numbers = |v: usize| match &columns[v] {
        Values::Continuous(cells) => Some((v, &cells[..])),
        Values::Discrete { .. } => None,
    };
    let around = |v: usize| {
        let members = [numbers(v)?].into_iter().chain(neighbours[v].iter().filter_map(|&u| numbers(u)));
        computed(&powers(&members.collect_vec())?)
    };
    let mut formulas = vec![Vec::new(); columns.len()];
    let found: Vec<_> = (0..columns.len()).into_par_iter().filter_map(around).collect();
    found.into_iter().for_each(|(v, arguments)| formulas[v] = arguments);
    formulas
}

/// A column in a product of powers that is constant.
struct Factor {
    variable: usize,
    power: f64,
    cells: Vec<f64>,
}

/// The product of whole and half powers that holds the first of these columns, if there is one.
fn powers(members: &[(usize, &[f64])]) -> Option<Vec<Factor>> {
    let has_logarithms = |&row: &usize| members.iter().all(|member| member.1[row].is_normal());
    let rows = (0..members[0].1.len()).filter(has_logarithms).take(ROWS.1).collect_vec();
    if rows.len() < ROWS.0 || members.len() < 3 {
        return None;
    }
    let mut logarithms = DMatrix::from_fn(rows.len(), members.len(), |i, j| members[j].1[rows[i]].abs().ln());
    logarithms.column_iter_mut().for_each(|mut column| column.add_scalar_mut(-column.mean()));
    let scatter = logarithms.tr_mul(&logarithms);
    let fit = Regression::new(&scatter, (0..members.len()).collect(), 1e-10 * scatter[(0, 0)])?;
    let factor = |(&(variable, cells), weight): (&(usize, &[f64]), &f64)| {
        let cells = rows.iter().map(|&row| cells[row].abs()).collect();
        Factor { variable, power: (2.0 * weight).round() / 2.0, cells }
    };
    let factors = izip!(members, &fit.weights).map(factor).filter(|factor| factor.power != 0.0).collect_vec();
    // Few rows may hold a slip, which the sum of squares shows more than it should.
    (factors.len() >= 3 && fit.residual < 10.0 * tuning::FUNCTION * scatter[(0, 0)]).then_some(factors)
}

/// The factor that the others reproduce, and those others.
fn computed(factors: &[Factor]) -> Option<(usize, Vec<usize>)> {
    let rows = factors[0].cells.len();
    let in_row = |row: usize| factors.iter().map(|factor| factor.power * factor.cells[row].ln()).sum::<f64>();
    let products = (0..rows).map(in_row).collect_vec();
    let constant = median(&products);
    // What one step of a factor's rounding does to the logarithm of the product, in each row.
    let steps = |factor: &Factor| {
        let rounding = Rounding::of(factor.cells.iter().copied());
        factor.cells.iter().map(|&cell| factor.power.abs() * rounding.step(cell) / cell).collect_vec()
    };
    let steps = factors.iter().map(steps).collect_vec();
    let coarsest = steps.iter().map(|own| median(own)).fold(0.0, f64::max);
    // Half a step, with room for the error in the constant and in the logarithms.
    let is_reproduced = |steps: &[f64]| {
        let within = izip!(&products, steps)
            .filter(|&(product, step)| (product - constant).abs() < 0.6 * step + 1e-12);
        within.count() as f64 >= tuning::REPRODUCED * rows as f64
    };
    let finest = izip!(factors, &steps)
        .filter(|(_, own)| is_reproduced(own))
        .map(|(factor, own)| (median(own), factor.variable));
    let (step, result) = finest.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let arguments = factors.iter().map(|factor| factor.variable).filter(|&v| v != result);
    (coarsest >= tuning::COARSER * step.max(1e-12)).then(|| (result, arguments.sorted_unstable().collect()))
}

fn median(values: &[f64]) -> f64 {
    *values.to_vec().select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}
