//! The causal statements about adjacent variables, scored on the final skeleton.
//!
//! Statements about distant pairs are left out: those look independent whenever the dependence is
//! merely weak, and the largest probability over many sets would collect such errors.

use bccd_rules::{SmallDag, Statement};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::posterior::LocalModel;
use super::proposition::Proposition;
use super::skeleton::Skeleton;
use crate::progress::{Stage, Watch};
use crate::score::Set;
use crate::tuning;

/// A statement with the set of variables that supports it best.
#[derive(Clone)]
pub struct Support {
    pub proposition: Proposition,
    pub weight: f64,
    pub set: Set,
    /// The statement in terms of positions in `set`, and the likeliest DAG there that entails it.
    pub statement: Statement,
    pub dag: SmallDag,
}

/// The statements that are more likely than not in some set, the most probable first.
pub fn supported(model: &impl LocalModel, skeleton: &Skeleton, watch: &Watch) -> Vec<Support> {
    let sets = neighbourhoods(skeleton);
    let steps = watch.begin(Stage::Statements, sets.len());
    let keep_better = |mut best: FxHashMap<Proposition, Support>, support: Support| {
        let beaten = |old: &Support| (support.weight, &old.set) > (old.weight, &support.set);
        if best.get(&support.proposition).is_none_or(beaten) {
            best.insert(support.proposition, support);
        }
        best
    };
    let score = |mut best: FxHashMap<Proposition, Support>, set: &Set| {
        let posterior = model.posterior(set);
        for (index, p) in posterior.probabilities().into_iter().enumerate().filter(|entry| entry.1 > 0.5) {
            let (statement, weight) = (Statement::from_index(index), f64::from(p));
            let Some(proposition) = about_neighbours(statement, set, skeleton) else { continue };
            if best.get(&proposition).is_none_or(|old| weight >= old.weight)
                && let Some(dag) = posterior.witness(statement)
            {
                best = keep_better(best, Support { proposition, weight, set: set.clone(), statement, dag });
            }
        }
        best
    };
    let best = (sets.par_iter().filter(|_| steps.proceed()).fold(FxHashMap::default, score))
        .reduce(FxHashMap::default, |a, b| b.into_values().fold(a, keep_better));
    best.into_values()
        .sorted_by(|a, b| b.weight.total_cmp(&a.weight).then(a.proposition.cmp(&b.proposition)))
        .collect()
}

/// Each edge with up to three of its ends' neighbours, each set once.
fn neighbourhoods(skeleton: &Skeleton) -> Vec<Set> {
    let around = |(a, b): (usize, usize)| {
        let neighbours = skeleton.best_neighbours((a, b), tuning::NEIGHBOURS_TRIED, f32::max);
        // Of five or more, half the triples hold every pair, and it is pairs that show colliders and separators.
        let is_few = neighbours.len() < 5;
        let ranks = (0..neighbours.len()).combinations(neighbours.len().min(3));
        ranks.filter(move |ranks| is_few || ranks.iter().sum::<usize>() % 2 == 1).map(move |ranks| {
            let mut set: Set = ranks.into_iter().map(|rank| neighbours[rank]).chain([a, b]).collect();
            set.sort_unstable();
            set
        })
    };
    let mut sets: Vec<Set> = skeleton.edges().flat_map(around).collect();
    sets.par_sort_unstable();
    sets.dedup();
    sets
}

fn about_neighbours(statement: Statement, set: &[usize], skeleton: &Skeleton) -> Option<Proposition> {
    let name = |at: u8| set[usize::from(at)];
    let adjacent = |a: u8, b: u8| skeleton.adjacent(name(a), name(b));
    match statement {
        Statement::NotCause(a, b) if adjacent(a, b) => Some(Proposition::NotCause(name(a), name(b))),
        Statement::Cause(a, b) if adjacent(a, b) => Some(Proposition::Cause(name(a), name(b))),
        // Only a separator's place between two non-adjacent neighbours says more than the other two kinds.
        Statement::CauseEither(z, a, b) if adjacent(z, a) && adjacent(z, b) && !adjacent(a, b) => {
            Some(Proposition::CauseEither(name(z), name(a), name(b)))
        }
        _ => None,
    }
}
