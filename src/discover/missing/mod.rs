//! Missing cells, by data augmentation (Tanner and Wong 1987): in turn, find a DAG for the completed
//! table, and redraw the missing cells from it.
//!
//! Every score then rests on the same rows. A sparse DAG is what keeps this honest: cells drawn from it
//! carry no dependence that it lacks, and the completions differ as much as the data leave open.

mod families;
mod part;

use std::borrow::Cow;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::refine::{Work, best_dag};
use super::watch::{Stage, Steps, Watch};
use crate::data::Constraints;
use crate::score::{self, DiscreteScore, Encoded, Scores};
use families::Network;
pub(crate) use part::complete_part;

/// Parameters and cells are redrawn this many times under each DAG.
const DRAWS_PER_DAG: usize = 4;

/// Several independent completions of the columns. The more is missing, the more there are.
pub(super) fn completions(
    columns: &[Encoded],
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> Vec<Vec<Encoded<'static>>> {
    let columns = informative_rows_in_order(columns);
    let rows = columns.first().map_or(0, Encoded::rows);
    let holes: Vec<Vec<usize>> =
        columns.iter().map(|column| (0..rows).filter(|&row| column.is_missing(row)).collect()).collect();
    let worst = holes.iter().map(Vec::len).max().unwrap_or(0) as f64 / rows.max(1) as f64;
    let (count, rounds) = match worst {
        ..0.01 => (2, 2),
        ..0.2 => (8, 3),
        _ => (8, 3 + (12.0 * worst) as usize),
    };
    let steps = watch.begin(Stage::Imputation, count * rounds);
    let complete = |index: usize| {
        let mut random = Work::Completion.stream(seed, index);
        let mut table = columns.clone();
        table
            .iter_mut()
            .zip(&holes)
            .for_each(|(column, holes)| fill_from_observed(column, holes, &mut random));
        for _ in (0..rounds).take_while(|_| steps.proceed()) {
            redraw(&mut table, &holes, constraints, &mut random, &steps);
        }
        table
    };
    (0..count).into_par_iter().map(complete).collect()
}

fn redraw(
    table: &mut [Encoded<'static>],
    holes: &[Vec<usize>],
    constraints: Option<&Constraints>,
    random: &mut Xoshiro256PlusPlus,
    steps: &Steps,
) {
    let scores = Scores::new(score::for_columns(table.to_vec(), DiscreteScore::default()));
    let Some(dag) = best_dag(&scores, constraints, random, steps) else { return };
    for _ in (0..DRAWS_PER_DAG).take_while(|_| !steps.should_stop()) {
        let network = Network::fit(table, &dag);
        for (v, holes) in holes.iter().enumerate() {
            holes.iter().for_each(|&row| network.redraw(table, v, row, random));
        }
    }
}

/// The rows with at least two observed cells, sorted, so that the draws do not depend on the file's order.
fn informative_rows_in_order(columns: &[Encoded]) -> Vec<Encoded<'static>> {
    let rows = 0..columns.first().map_or(0, Encoded::rows);
    let mut order = rows
        .filter(|&row| columns.iter().filter(|column| !column.is_missing(row)).nth(1).is_some())
        .collect_vec();
    let cells = |row: usize| columns.iter().map(move |column| column.cell(row));
    order.par_sort_unstable_by(|&a, &b| cells(a).cmp(cells(b)));
    let reorder = |column: &Encoded| match column {
        Encoded::Continuous(scores) => Encoded::Continuous(order.iter().map(|&row| scores[row]).collect()),
        Encoded::Discrete { codes, levels } => Encoded::Discrete {
            codes: Cow::Owned(order.iter().map(|&row| codes[row]).collect()),
            levels: *levels,
        },
    };
    columns.iter().map(reorder).collect()
}

fn fill_from_observed(column: &mut Encoded, holes: &[usize], random: &mut Xoshiro256PlusPlus) {
    let observed =
        (0..column.rows()).filter(|&row| !column.is_missing(row)).map(|row| column.cell(row)).collect_vec();
    holes.iter().for_each(|&row| column.set_cell(row, observed.choose(random).copied().unwrap_or(0)));
}
