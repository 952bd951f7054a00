//! Missing cells, by data augmentation (Tanner and Wong 1987): in turn, find a DAG for the completed
//! table, and redraw the missing cells from it.
//!
//! Every score then rests on the same rows. A sparse DAG is what keeps this honest: cells drawn from it
//! carry no dependence that it lacks, and the completions differ as much as the data leave open.

mod colliders;
mod families;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::mechanisms;
use super::posterior::{Work, best_dag};
use crate::data::Constraints;
use crate::graph::CausalGraph;
use crate::progress::{Stage, Steps, Watch};
use crate::score::{self, Design, DiscreteScore, Encoded, Mechanisms, Term, sorted};
use crate::tuning;
use families::Families;

const NEGLIGIBLE_SHARE: f64 = 0.01;

/// Several independent completions of the columns. The more is missing, the more there are.
pub(super) fn completions(
    columns: &[Encoded],
    design: &Design,
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> Vec<Vec<Encoded<'static>>> {
    Incomplete::new(informative_rows_in_order(columns)).completions(design, constraints, seed, watch)
}

/// The same by straight lines, for rows that must keep their places.
pub(super) fn in_place(
    columns: Vec<Encoded<'static>>,
    seed: u64,
    watch: &Watch,
) -> Vec<Vec<Encoded<'static>>> {
    match columns.iter().any(Encoded::has_missing) {
        true => Incomplete::new(columns).completions(&Design::default(), None, seed, watch),
        false => vec![columns],
    }
}

/// The same where variables were set, with each completion's columns regime by regime. Each regime is completed alone:
/// cells drawn from one model for all would bring back the dependences that setting cuts.
pub(super) fn regime_completions(
    columns: &[Encoded],
    regimes: &[Vec<usize>],
    design: &Design,
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> Vec<Vec<Vec<Encoded<'static>>>> {
    let complete = |rows: &Vec<usize>| match columns.iter().map(|column| column.select(rows)).collect_vec() {
        own if own.iter().any(Encoded::has_missing) => completions(&own, design, constraints, seed, watch),
        own => vec![own],
    };
    let each = regimes.iter().map(complete).collect_vec();
    let count = each.iter().map(Vec::len).max().unwrap_or(1);
    (0..count).map(|at| each.iter().map(|own| own[at % own.len()].clone()).collect()).collect()
}

/// One completion of a part of a large table, from a DAG that is learned on it alone. With many rows, one is enough.
pub(super) fn complete_part(
    columns: &[Encoded],
    design: &Design,
    constraints: Option<&Constraints>,
    seed: u64,
) -> Vec<Encoded<'static>> {
    let (table, watch) = (Incomplete::new(informative_rows_in_order(columns)), Watch::new(None));
    table.complete(design, constraints, seed, 0, &watch.begin(Stage::Imputation, table.rounds(design)))
}

struct Incomplete {
    columns: Vec<Encoded<'static>>,
    /// For each column, the rows in which it is missing.
    holes: Vec<Vec<usize>>,
}

impl Incomplete {
    fn new(columns: Vec<Encoded<'static>>) -> Self {
        let holes = |column: &Encoded| (0..column.rows()).filter(|&row| column.is_missing(row)).collect();
        Self { holes: columns.iter().map(holes).collect(), columns }
    }

    fn completions(
        &self,
        design: &Design,
        constraints: Option<&Constraints>,
        seed: u64,
        watch: &Watch,
    ) -> Vec<Vec<Encoded<'static>>> {
        let count = if self.worst_share() < NEGLIGIBLE_SHARE { 2 } else { 8 };
        let steps = watch.begin(Stage::Imputation, count * self.rounds(design));
        (0..count)
            .into_par_iter()
            .map(|index| self.complete(design, constraints, seed, index, &steps))
            .collect()
    }

    fn meet(&self, a: usize, b: usize) -> bool {
        self.columns[a].meets(&self.columns[b])
    }

    /// The largest share of any column that is missing.
    fn worst_share(&self) -> f64 {
        let rows = self.columns.first().map_or(0, Encoded::rows);
        self.holes.iter().map(Vec::len).max().unwrap_or(0) as f64 / rows.max(1) as f64
    }

    /// The more is missing, the longer the draws take to forget their start.
    fn straight_rounds(&self) -> usize {
        match self.worst_share() {
            0.0 => 0,
            ..NEGLIGIBLE_SHARE => 2,
            ..0.2 => 3,
            share => 3 + (12.0 * share) as usize,
        }
    }

    /// Curves come in only after the straight rounds. The first cells are drawn blindly, which can look like a
    /// curve, and the cells drawn from that curve would keep it up.
    fn rounds(&self, design: &Design) -> usize {
        let straight = self.straight_rounds();
        if design.terms.is_empty() { straight } else { straight + straight.min(tuning::CURVED_ROUNDS) }
    }

    fn complete(
        &self,
        design: &Design,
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
        for round in (0..self.rounds(design)).take_while(|_| steps.proceed()) {
            let curved = (round >= self.straight_rounds()).then_some(design);
            let Some((dag, terms)) = self.dag(&table, curved, constraints, &mut random, steps) else { break };
            // Three of the four ways to direct A - X - B make no collider, so that share of the completions has none.
            let avoids_colliders = index % 4 != 3 && curved.is_none();
            let other = avoids_colliders
                .then(|| colliders::without_unseen(&dag, |a, b| self.meet(a, b), constraints));
            let dag = other.flatten().unwrap_or(dag);
            for _ in (0..tuning::DRAWS_PER_DAG).take_while(|_| !steps.should_stop()) {
                let network = Families::fit(&table, &dag, &terms, |v| !self.holes[v].is_empty());
                network.redraw(&mut table, &self.holes, &mut random);
            }
        }
        table
    }

    /// A DAG for the table as it is now filled, and each variable's terms. Two columns that no row has both of
    /// get no arrow: nothing could correct it, and the cells drawn from it would confirm it.
    fn dag(
        &self,
        table: &[Encoded],
        curved: Option<&Design>,
        constraints: Option<&Constraints>,
        random: &mut Xoshiro256PlusPlus,
        steps: &Steps,
    ) -> Option<(CausalGraph, Vec<Vec<Term>>)> {
        let Some(design) = curved else {
            let scores = score::for_encoded(table.to_vec(), DiscreteScore::default());
            return Some((
                best_dag(&scores, |a, b| self.meet(a, b), constraints, random, steps)?,
                vec![Vec::new(); table.len()],
            ));
        };
        let fitted = Mechanisms::new(design, &design.scatter(table), random).with_own_rows(random);
        let quiet = steps.silent().begin(Stage::Mechanisms, 1);
        let dag = mechanisms::best_dag(design, &fitted, constraints, random, &quiet);
        let terms =
            dag.parents.iter().enumerate().map(|(v, own)| fitted.terms_of(v, &sorted(own.iter().copied())));
        Some((CausalGraph::dag(table.len(), dag.arrows()).ok()?, terms.collect()))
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
    columns.iter().map(|column| column.select(&order)).collect()
}

fn fill_from_observed(column: &mut Encoded, holes: &[usize], random: &mut Xoshiro256PlusPlus) {
    let observed =
        (0..column.rows()).filter(|&row| !column.is_missing(row)).map(|row| column.cell(row)).collect_vec();
    holes.iter().for_each(|&row| column.set_cell(row, observed.choose(random).copied().unwrap_or(0)));
}
