//! Refinement: find the optimal uDAG over all variables, then sample causal graphs with hidden causes.

mod candidates;
mod chain;
mod consensus;
mod dense;
mod draws;
mod estimate;
mod factors;
mod ladder;
mod moves;
mod order;
mod prior;
mod sampler;
mod search;
mod start;
mod suspects;
#[cfg(test)]
mod tests;
mod udag;

use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

pub(super) use consensus::consensus;
use dense::DenseSet;
pub(super) use draws::{Draw, MarkCounts};
pub(super) use factors::HiddenFactor;
pub(super) use order::{Dag, OrderSearch};
use prior::Prior;
use search::Search;
pub(super) use search::Work;
pub(super) use udag::OptimalDag;

use super::local::{Bayesian, Skeleton};
use super::result::Sampling;
use crate::data::Constraints;
use crate::graph::CausalGraph;
use crate::progress::{Steps, Watch};
use crate::score::Scores;

/// A DAG for drawing missing cells pays this much less for an arrow: the draws weaken any dependence that it lacks.
const IMPUTATION_RELIEF: f64 = 3.0;

/// Draws from the posterior, and how far they can be trusted.
pub(super) struct Refined {
    pub draws: Vec<Draw>,
    /// The best DAG of each search.
    pub udags: Vec<OptimalDag>,
    pub sampling: Sampling,
    pub factors: Vec<HiddenFactor>,
}

/// Samples given one table, or given each of several completions or straightenings of one.
/// `by_logic` is the graph that local evidence gives. `None` if the run is stopped before any DAG is found.
pub(super) fn refine(
    tables: &[Scores],
    skeleton: &Skeleton,
    by_logic: &CausalGraph,
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> Option<Refined> {
    let (candidates, prior) = (candidates::candidates(skeleton), Prior::from_skeleton(skeleton));
    let constraints = constraints.map(factors::with_room_for_factors);
    let search = Search { candidates: &candidates, prior, constraints: constraints.as_ref(), seed, watch };
    let (starts, udags, factors) = search.starts(tables);
    let dense = DenseSet::all(&candidates, |a, b| skeleton.adjacent(a, b));
    let ladders: Vec<_> =
        starts.par_iter().filter_map(|start| start.ladder(&search, &dense, by_logic)).collect();
    let (draws, sampling) = sampler::sample(ladders, skeleton.variables(), watch)?;
    Some(Refined { draws, udags, sampling, factors })
}

/// The better of two searches for the optimal uDAG, or `None` if the run is stopped.
pub(super) fn best_dag(
    scores: &Scores,
    may_join: impl Fn(usize, usize) -> bool,
    constraints: Option<&Constraints>,
    random: &mut Xoshiro256PlusPlus,
    steps: &Steps,
) -> Option<CausalGraph> {
    let skeleton = Skeleton::search(&Bayesian::new(&scores.sets), constraints, &steps.silent());
    let mut candidates = candidates::candidates(&skeleton);
    candidates.iter_mut().enumerate().for_each(|(v, own)| own.retain(|&u| may_join(u, v)));
    let prior = Prior::from_skeleton(&skeleton);
    let mut search = OrderSearch::new(scores, &candidates, prior.arrow + IMPUTATION_RELIEF, None);
    let best =
        (0..2).map_while(|_| search.climb(random, steps)).max_by(|a, b| a.score.total_cmp(&b.score))?;
    CausalGraph::dag(skeleton.variables(), best.arrows()).ok()
}
