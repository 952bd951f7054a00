//! What the unit tests of discovery share.

use std::sync::Arc;

use itertools::Itertools;
use nalgebra::DMatrix;
use proptest::test_runner::{Config, RngSeed};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::SplitMix64;

use crate::graph::CausalGraph;
use crate::score::{Gaussian, Scores};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The scores of a sample from a random linear model.
pub fn linear_scores(variables: usize, rows: usize, seed: u64) -> Scores<'static> {
    let mut random = SplitMix64::seed_from_u64(seed);
    let mut cells = DMatrix::<f64>::from_fn(rows, variables, |_, _| random.sample(StandardNormal));
    for (cause, effect) in (0..variables).flat_map(|effect| (0..effect).map(move |cause| (cause, effect))) {
        let (source, weight) = (cells.column(cause).into_owned(), random.random_range(-0.8..0.8));
        cells.column_mut(effect).axpy(weight * f64::from(random.random_bool(0.5)), &source, 1.0);
    }
    Scores::of_sets(Arc::new(Gaussian::whitened(cells.tr_mul(&cells), &vec![1; variables], rows)))
}

/// A graph in which each pair has an arrow, and a bidirected edge, with these chances.
pub fn random_graph(variables: usize, arrow: f64, bidirected: f64, seed: u64) -> CausalGraph {
    let mut random = SplitMix64::seed_from_u64(seed);
    let mut order: Vec<usize> = (0..variables).collect();
    order.shuffle(&mut random);
    let mut pairs = |chance: f64| {
        order
            .iter()
            .array_combinations()
            .filter(|_| random.random_bool(chance))
            .map(|[&a, &b]| (a, b))
            .collect_vec()
    };
    CausalGraph::new(variables, pairs(arrow), pairs(bidirected)).unwrap()
}
