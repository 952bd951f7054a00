//! Missing cells, by data augmentation (Tanner and Wong 1987): in turn, find a DAG for the completed
//! table, and redraw the missing cells from it.
//!
//! Every score then rests on the same rows. A sparse DAG is what keeps this honest: cells drawn from it
//! carry no dependence that it lacks, and the completions differ as much as the data leave open.

mod families;

use std::borrow::Cow;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::posterior::{Work, best_dag};
use crate::data::Constraints;
use crate::progress::{Stage, Steps, Watch};
use crate::score::{self, DiscreteScore, Encoded};
use families::Families;

/// Parameters and cells are redrawn this many times under each DAG.
const DRAWS_PER_DAG: usize = 4;
const NEGLIGIBLE_SHARE: f64 = 0.01;

/// Several independent completions of the columns. The more is missing, the more there are.
pub(super) fn completions(
    columns: &[Encoded],
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> Vec<Vec<Encoded<'static>>> {
    let table = Incomplete::new(columns);
    let count = if table.worst_share() < NEGLIGIBLE_SHARE { 2 } else { 8 };
    let steps = watch.begin(Stage::Imputation, count * table.rounds());
    (0..count).into_par_iter().map(|index| table.complete(constraints, seed, index, &steps)).collect()
}

/// One completion of a part of a large table, from a DAG that is learned on it alone. With many rows, one is enough.
pub(super) fn complete_part(
    columns: &[Encoded],
    constraints: Option<&Constraints>,
    seed: u64,
) -> Vec<Encoded<'static>> {
    let (table, watch) = (Incomplete::new(columns), Watch::new(None));
    table.complete(constraints, seed, 0, &watch.begin(Stage::Imputation, table.rounds()))
}

struct Incomplete {
    columns: Vec<Encoded<'static>>,
    /// For each column, the rows in which it is missing.
    holes: Vec<Vec<usize>>,
}

impl Incomplete {
    fn new(columns: &[Encoded]) -> Self {
        let columns = informative_rows_in_order(columns);
        let holes = |column: &Encoded| (0..column.rows()).filter(|&row| column.is_missing(row)).collect();
        Self { holes: columns.iter().map(holes).collect(), columns }
    }

    /// The largest share of any column that is missing.
    fn worst_share(&self) -> f64 {
        let rows = self.columns.first().map_or(0, Encoded::rows);
        self.holes.iter().map(Vec::len).max().unwrap_or(0) as f64 / rows.max(1) as f64
    }

    /// The more is missing, the longer the draws take to forget their start.
    fn rounds(&self) -> usize {
        match self.worst_share() {
            0.0 => 0,
            ..NEGLIGIBLE_SHARE => 2,
            ..0.2 => 3,
            share => 3 + (12.0 * share) as usize,
        }
    }

    fn complete(
        &self,
        constraints: Option<&Constraints>,
        seed: u64,
        index: usize,
        steps: &Steps,
    ) -> Vec<Encoded<'static>> {
        let (mut table, mut random) = (self.columns.clone(), Work::Completion.stream(seed, index));
        table
            .iter_mut()
            .zip(&self.holes)
            .for_each(|(column, holes)| fill_from_observed(column, holes, &mut random));
        for _ in (0..self.rounds()).take_while(|_| steps.proceed()) {
            redraw(&mut table, &self.holes, constraints, &mut random, steps);
        }
        table
    }
}

fn redraw(
    table: &mut [Encoded<'static>],
    holes: &[Vec<usize>],
    constraints: Option<&Constraints>,
    random: &mut Xoshiro256PlusPlus,
    steps: &Steps,
) {
    let scores = score::for_encoded(table.to_vec(), DiscreteScore::default());
    let Some(dag) = best_dag(&scores, constraints, random, steps) else { return };
    for _ in (0..DRAWS_PER_DAG).take_while(|_| !steps.should_stop()) {
        let network = Families::fit(table, &dag, |v| !holes[v].is_empty());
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
