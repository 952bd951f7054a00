//! An effect by adjustment in rows that have groups or times.

use std::ops::Range;

use itertools::Itertools;

use super::adjusted::Change;
use super::rows::{Cells, Rows, indicator, present};
use super::terms::terms;
use super::{Estimates, Levels};
use crate::data::Panel;
use crate::effect::notes::EffectNote;
use crate::series::{Cycles, Nuisance};
use crate::stats::least_squares::{LeastSquares, Vector};
use crate::stats::regression::Fit;

/// From so many groups, their own scatter shows how much an estimate errs. A series is cut into as many blocks.
const CLUSTERS: usize = 20;

/// A regression within the groups or, if the cause or the outcome is constant in each, of their means.
pub(super) fn estimates(rows: &Rows, panel: &Panel, levels: Levels) -> Estimates {
    let (panel, mut found) = (panel.select(&rows.places), Estimates::default());
    let (groups, (changes, causes)) = (panel.groups(), changes(rows, levels));
    let is_constant =
        |line: &Vector| groups.iter().all(|own| line.as_slice()[own.clone()].iter().all_equal());
    let is_between = causes.iter().all(is_constant) || rows.outcomes.iter().all(is_constant);
    let usable = if is_between { groups.len() } else { rows.count - groups.len() };
    let covariates = terms(&rows.covariates, usable, &[&causes[0], &rows.outcomes[0]]);
    let lines = causes.iter().chain(&rows.outcomes).map(|line| line.as_slice().into()).collect_vec();
    let nuisance = Nuisance::new(&panel, &Cycles::find(&panel, &lines));
    let adjusted = |line: &Vector| {
        if is_between {
            return Vector::from_iterator(
                groups.len(),
                groups.iter().map(|own| line.rows_range(own.clone()).mean()),
            );
        }
        let mut left = line.clone();
        nuisance.remove(left.as_mut_slice());
        // What is left of a constant is rounding, which a regression would take for a column.
        if left.variance() < 1e-20 * line.norm_squared() { left * 0.0 } else { left }
    };
    let model = LeastSquares::new(
        if is_between { groups.len() } else { rows.count },
        covariates.iter().chain(&causes).map(adjusted),
    );
    let clusters: Vec<Range<usize>> = match &panel.times {
        _ if is_between => Vec::new(),
        _ if groups.len() >= CLUSTERS => groups.clone(),
        Some(_) => {
            (0..CLUSTERS).map(|at| at * rows.count / CLUSTERS..(at + 1) * rows.count / CLUSTERS).collect()
        }
        None => Vec::new(),
    };
    let fit = |weights: &Vector, outcome: &Vector| {
        let outcome = adjusted(outcome);
        let (plain, errors) =
            (model.estimate(weights, &outcome)?, model.errors(&outcome).component_mul(weights));
        let (count, lost) =
            (clusters.len() as f64, if is_between { 0 } else { rows.count - nuisance.rows } as f64);
        let variance = clusters.iter().map(|own| errors.rows_range(own.clone()).sum().powi(2)).sum::<f64>();
        Some(match clusters.is_empty() {
            true => Fit {
                variance: plain.variance * plain.freedom / (plain.freedom - lost).max(1.0),
                freedom: plain.freedom - lost,
                ..plain
            },
            false => Fit { variance: variance * count / (count - 1.0), freedom: count - 1.0, ..plain },
        })
    };
    for (at, (change, sign)) in changes.into_iter().enumerate().filter_map(|(at, change)| Some((at, change?)))
    {
        let weights = model.coefficient(covariates.len() + at).map(|weights| weights * sign);
        let fits = rows.outcomes.iter().map(|outcome| fit(weights.as_ref()?, outcome)).collect();
        found.add(rows, Change { levels: change, fits, overlap: None }, levels.treated);
    }
    found.remarks.push(match &panel.group[..] {
        [] => EffectNote::WithoutCycles,
        columns if is_between => EffectNote::BetweenGroups(columns, groups.len()),
        columns => EffectNote::WithinGroups(columns),
    });
    found
}

/// The change that each line of the cause stands for, with its sign, unless it is not asked about.
type Changes = Vec<Option<(Option<[usize; 2]>, f64)>>;

fn changes(rows: &Rows, Levels { baseline, treated }: Levels) -> (Changes, Vec<Vector>) {
    let Cells::Codes(codes, _) = &rows.cause.cells else {
        return (vec![Some((None, 1.0))], rows.cause.lines());
    };
    let levels = present(codes);
    let pivot = treated.or(baseline).filter(|level| levels.contains(level)).unwrap_or(levels[0]);
    let change = |other: usize| match treated {
        Some(_) => baseline.is_none_or(|own| own == other).then_some((Some([other, pivot]), -1.0)),
        None => Some((Some([pivot, other]), 1.0)),
    };
    levels
        .into_iter()
        .filter(|&level| level != pivot)
        .map(|other| (change(other), indicator(codes, other)))
        .unzip()
}
