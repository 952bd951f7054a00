//! One regression on the rows of two systems: whether it differs between them, how, and by how much at most.

use itertools::Itertools;
use nalgebra::DMatrix;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::comparison::{Along, Change, Moment};
use crate::data::Variable;
use crate::experiment::Equations;
use crate::experiment::equations::dependence::{Aspect, Baseline, Shift};
use crate::experiment::equations::frame::Frame;
use crate::experiment::equations::term::Factor;
use crate::experiment::tables::block::Block;
use crate::experiment::tables::samples::Regime;
use crate::stats::least_squares::{Vector, gram};

/// A comparison needs so many rows of each system.
const FEWEST_ROWS: f64 = 10.0;
/// A change is described if it is so many standard errors from none.
const CLEAR: f64 = 3.0;

pub(super) struct Task<'a> {
    pub block: Block,
    /// The first system's regimes come first.
    pub regimes: Vec<&'a Regime>,
    pub of_first: usize,
}

pub(super) struct Finding {
    pub p_values: Vec<f64>,
    pub changes: Vec<Change>,
    /// About the most that the squared Hellinger distance between the kernels can be, on average over the rows.
    pub distance: f64,
}

impl Task<'_> {
    /// `None` if either system has too few rows, the causes alone tell the systems apart, or the model misfits.
    pub(super) fn run(
        &self,
        variables: &[Variable],
        model: Option<&Equations>,
        error: f64,
    ) -> Option<Finding> {
        if model.is_some_and(|model| model.misfit_at.contains(&variables[self.block.last()].name)) {
            return None;
        }
        let frame = Frame::new(variables, &self.regimes, self.block.last(), self.block.context())?;
        let is_second = [frame.indicator(|at, _| at >= self.of_first)];
        let rows = [frame.rows() as f64 - is_second[0].sum(), is_second[0].sum()];
        if rows[0].min(rows[1]) < FEWEST_ROWS {
            return None;
        }
        // A learned equation has the error of its own rows besides.
        let own =
            model.iter().flat_map(|model| &model.equations).filter(|own| own.variable == frame.variable.name);
        let learned = own.filter_map(|equation| equation.rows).min();
        let widening = 1.0
            + learned.map_or(0.0, |learned| (learned as f64 * (rows[0].recip() + rows[1].recip())).recip());
        let baseline = Baseline::new(frame);
        let (fit, modifiers) = (baseline.allowing_for(&is_second), baseline.modifiers());
        let columns = modifiers.iter().map(|modifier| &modifier.1).collect_vec();
        let shifts = |modifiers: &[&Vector]| {
            baseline
                .shifts(&fit, &is_second, modifiers)
                .into_iter()
                .map(|shift| shift.widened(widening))
                .collect_vec()
        };
        let whole = shifts(&columns);
        if whole.is_empty() && !baseline.is_exact() {
            return None;
        }
        // A plain shift is the commonest change, and is found soonest by itself.
        let plain = if columns.len() > 1 { shifts(&[]) } else { Vec::new() };
        let squares = gram(&DMatrix::from_columns(&columns.into_iter().cloned().collect_vec()), |_| 1.0)
            / (rows[0] + rows[1]);
        let changes = whole
            .iter()
            .flat_map(|shift| changes(shift, baseline.frame.variable, &modifiers))
            .sorted_by(|a, b| b.0.total_cmp(&a.0));
        Some(Finding {
            p_values: whole.iter().chain(&plain).map(Shift::p).collect(),
            changes: changes
                .enumerate()
                .take_while(|(nth, change)| *nth == 0 || change.0 >= CLEAR)
                .map(|(_, change)| change.1)
                .collect(),
            distance: whole
                .iter()
                .map(|shift| distance(shift, &squares, error).unwrap_or(f64::INFINITY))
                .sum(),
        })
    }
}

/// Each weight in words, with its distance from 0 in standard errors.
fn changes(shift: &Shift, variable: &Variable, modifiers: &[(Option<Factor>, Vector)]) -> Vec<(f64, Change)> {
    let unit = if shift.aspect == Aspect::Spread { shift.unit } else { 1.0 };
    let change = |(at, (factor, _)): (usize, &(Option<Factor>, Vector))| {
        let (weight, error) = (
            shift.weights[at] / unit,
            Some(shift.covariance[(at, at)].sqrt() / unit).filter(|&error| error > 0.0)?,
        );
        let (of, level) = match shift.aspect {
            Aspect::Mean => (Moment::Mean, None),
            Aspect::Spread => (Moment::Spread, None),
            Aspect::Chance(level) => (Moment::Chance, Some(variable.levels[level].clone())),
        };
        let along = factor.as_ref().map(|factor| match factor {
            Factor::Level { variable, is } => Along::Level { variable: variable.clone(), level: is.clone() },
            Factor::Bend { variable, .. } => Along::Bend { variable: variable.clone() },
            line => Along::Slope { variable: line.variable().clone() },
        });
        let interval = [weight - 1.96 * error, weight + 1.96 * error];
        Some(((weight / error).abs(), Change { of, level, along, difference: weight, interval }))
    };
    modifiers.iter().enumerate().filter_map(change).collect()
}

/// An upper limit on the squared Hellinger distance, as it would be under normal noise. It fails with chance `error`.
/// `squares` are the modifiers' mean products. `None` if the rows say nothing of some weight.
fn distance(shift: &Shift, squares: &DMatrix<f64>, error: f64) -> Option<f64> {
    let root = squares.clone().cholesky().filter(|_| shift.covariance.diagonal().min() > 0.0)?.l();
    let widest = (root.transpose() * &shift.covariance * &root).symmetric_eigenvalues().max();
    let reach = ChiSquared::new(shift.weights.len() as f64).ok()?.inverse_cdf(1.0 - error);
    let most = (root.tr_mul(&shift.weights).norm() + (reach * widest).sqrt()) / shift.unit;
    Some(most * most / if shift.aspect == Aspect::Spread { 4.0 } else { 8.0 })
}
