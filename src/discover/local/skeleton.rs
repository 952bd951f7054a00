//! The adjacency search: drop each pair that some small set of variables shows to be non-adjacent.

use bccd_rules::{MAX_NODES, Statement};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::posterior::LocalModel;
use crate::data::Constraints;
use crate::progress::{Stage, Watch};
use crate::score::Set;
use crate::tuning;

/// A class without the edge loses to the same class with it by the edge's odds, given some parents.
/// While all of those log odds are above this, the posterior need not be computed.
const DECISIVE_LOG_ODDS: f32 = 7.0;

/// What is known about one pair.
#[derive(Clone, Copy)]
struct Pair {
    /// The log odds of an edge when nothing is conditioned on.
    association: f32,
    /// The smallest probability of adjacency in any set so far.
    p_adjacent: f32,
}

/// The pairs that remain adjacent, and how likely the others are.
pub struct Skeleton {
    /// Row `b` holds the pairs (a, b) with a < b.
    pairs: Vec<Vec<Pair>>,
    neighbours: Vec<Vec<usize>>,
    /// The pairs (a, b), with a < b, that knowledge keeps adjacent.
    required: FxHashSet<(usize, usize)>,
}

impl Skeleton {
    /// Pairs are dropped only between sizes, so neither their order nor the threads matter.
    pub fn search(model: &impl LocalModel, constraints: Option<&Constraints>, watch: &Watch) -> Self {
        let variables = model.variables();
        let steps = watch.begin(Stage::Skeleton(2), variables);
        let row = |b: usize| -> Vec<Pair> {
            let proceed = steps.proceed();
            let pair = |a: usize| {
                let association = if proceed { model.edge_odds(a, b, &[]) as f32 } else { f32::MIN };
                Pair { association, p_adjacent: p_dependent(association) }
            };
            (0..b).map(pair).collect()
        };
        let required = constraints
            .iter()
            .flat_map(|known| &known.required_arrows)
            .map(|&(a, b)| (a.min(b), a.max(b)))
            .collect();
        let mut skeleton = Self {
            pairs: (0..variables).into_par_iter().map(row).collect(),
            neighbours: Vec::new(),
            required,
        };
        skeleton.keep_likely((0..variables).flat_map(|b| (0..b).map(move |a| (a, b))));
        let mut weakest: Vec<_> = skeleton.edges().map(|(a, b)| (a, b, skeleton.association(a, b))).collect();
        for size in 3..=MAX_NODES.min(variables) {
            let steps = watch.begin(Stage::Skeleton(size), weakest.len());
            let test = |(a, b, odds): &mut (usize, usize, f32)| match steps.proceed() {
                true => skeleton.lowest_probability(model, (*a, *b), size, odds),
                false => 1.0,
            };
            let found: Vec<f32> = weakest.par_iter_mut().map(test).collect();
            for (&(a, b, _), p) in weakest.iter().zip(found) {
                let pair = &mut skeleton.pairs[b][a];
                pair.p_adjacent = pair.p_adjacent.min(p);
            }
            if watch.was_stopped() && size == 3 {
                skeleton.thin_to_forest();
            }
            skeleton.keep_likely(weakest.iter().map(|&(a, b, _)| (a, b)));
            weakest.retain(|&(a, b, _)| skeleton.adjacent(a, b));
        }
        skeleton
    }

    pub fn variables(&self) -> usize {
        self.pairs.len()
    }

    pub fn neighbours(&self, v: usize) -> &[usize] {
        &self.neighbours[v]
    }

    /// The adjacent pairs (a, b), with a < b.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.neighbours
            .iter()
            .enumerate()
            .flat_map(|(a, list)| list.iter().filter(move |&&b| a < b).map(move |&b| (a, b)))
    }

    pub fn adjacent(&self, a: usize, b: usize) -> bool {
        self.p_adjacent(a, b) >= 0.5
    }

    pub fn p_adjacent(&self, a: usize, b: usize) -> f32 {
        if self.required.contains(&(a.min(b), a.max(b))) { 1.0 } else { self.p_adjacent_in_data(a, b) }
    }

    /// The probability of an edge, whatever the knowledge says.
    pub fn p_adjacent_in_data(&self, a: usize, b: usize) -> f32 {
        self.pairs[a.max(b)][a.min(b)].p_adjacent
    }

    pub fn p_dependent(&self, a: usize, b: usize) -> f32 {
        p_dependent(self.association(a, b))
    }

    pub fn association(&self, a: usize, b: usize) -> f32 {
        self.pairs[a.max(b)][a.min(b)].association
    }

    /// The `count` neighbours of `a` or `b` that rank highest, given their associations with the two.
    pub fn best_neighbours(
        &self,
        (a, b): (usize, usize),
        count: usize,
        rank: impl Fn(f32, f32) -> f32,
    ) -> Vec<usize> {
        let around =
            self.neighbours[a].iter().merge(&self.neighbours[b]).dedup().filter(|&&v| v != a && v != b);
        let ranked = around.map(|&v| (rank(self.association(a, v), self.association(b, v)), v));
        ranked
            .k_smallest_relaxed_by(count, |x, y| y.0.total_cmp(&x.0).then(x.1.cmp(&y.1)))
            .map(|entry| entry.1)
            .collect()
    }

    fn keep_likely(&mut self, pairs: impl Iterator<Item = (usize, usize)>) {
        let mut neighbours = vec![Vec::new(); self.variables()];
        for (a, b) in pairs.filter(|&(a, b)| self.adjacent(a, b)) {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        self.neighbours = neighbours;
    }

    /// Tries sets of `size` around the pair, the likeliest separators first, until one drops it.
    fn lowest_probability(
        &self,
        model: &impl LocalModel,
        (a, b): (usize, usize),
        size: usize,
        weakest: &mut f32,
    ) -> f32 {
        let mut lowest = 1.0f32;
        for given in self
            .best_neighbours((a, b), tuning::SEPARATORS_TRIED[size - 3], f32::min)
            .into_iter()
            .combinations(size - 2)
        {
            let odds = model.edge_odds(a, b, &given) as f32;
            *weakest = weakest.min(odds);
            if *weakest > DECISIVE_LOG_ODDS {
                continue;
            }
            let mut set: Set = given.into_iter().chain([a, b]).collect();
            set.sort_unstable();
            let place = |v: usize| set.partition_point(|&w| w < v) as u8;
            let separated = model.posterior(&set).probability(Statement::NonAdjacent(place(a), place(b)));
            lowest = lowest.min(1.0 - separated as f32);
            if lowest < 0.5 {
                break;
            }
        }
        lowest.max(0.0)
    }

    /// A search cut short this early still joins every correlated pair. Its strongest spanning forest
    /// (Chow and Liu) is a better guess, and quick to finish with.
    fn thin_to_forest(&mut self) {
        let strength = |&(a, b): &(usize, usize)| self.association(a, b);
        let remaining = self.edges().filter(|&(a, b)| self.adjacent(a, b));
        let mut joined = petgraph::unionfind::UnionFind::new(self.variables());
        for (a, b) in remaining.sorted_by(|x, y| strength(y).total_cmp(&strength(x))) {
            if !joined.union(a, b) {
                self.pairs[b][a].p_adjacent = 0.5f32.next_down();
            }
        }
    }
}

/// The posterior on two variables, where the class with the edge has two DAGs.
fn p_dependent(association: f32) -> f32 {
    1.0 / (1.0 + (-association).exp() / 2.0)
}
