//! Refinement: find the optimal uDAG over all variables, then sample causal graphs with hidden causes.

mod candidates;
mod chain;
mod consensus;
mod district;
mod estimate;
mod hubs;
mod ladder;
mod moves;
mod order;
mod prior;
mod sampler;
mod start;
mod suspects;
mod tally;
#[cfg(test)]
mod tests;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

pub(super) use consensus::consensus;
pub(super) use hubs::Hub;
use order::OrderSearch;
use prior::Prior;
use start::Search;
pub(super) use tally::{Draw, Tally};

use super::Sampling;
use super::local::{Bayesian, Skeleton};
use crate::data::Constraints;
use crate::graph::CausalGraph;
use crate::progress::{Steps, Watch};
use crate::score::Scores;

/// A DAG for drawing missing cells pays this much less for an arrow: the draws weaken any dependence that it lacks.
const IMPUTATION_RELIEF: f64 = 3.0;

/// Draws from the posterior, and how far they can be trusted.
pub(super) struct Refined {
    pub draws: Vec<Draw>,
    pub sampling: Sampling,
    pub hubs: Vec<Hub>,
}

/// Samples given one table, or given each of several completions of a table with missing cells.
/// `None` if the run is stopped before any DAG is found.
pub(super) fn refine(
    tables: &[Scores],
    skeleton: &Skeleton,
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> Option<Refined> {
    let (candidates, prior) = (candidates::candidates(skeleton), Prior::from_skeleton(skeleton));
    let constraints = constraints.map(hubs::with_room_for_hubs);
    let search = Search { candidates: &candidates, prior, constraints: constraints.as_ref(), seed, watch };
    let (starts, hubs) = search.starts(tables);
    let ladders: Vec<_> = starts.par_iter().filter_map(|start| start.ladder(&search)).collect();
    let (draws, sampling) = sampler::sample(ladders, skeleton.variables(), tables.len() == 1, watch)?;
    Some(Refined { draws, sampling, hubs })
}

/// Randomness belongs to a piece of work, not to the thread that happens to do it.
#[derive(Clone, Copy)]
pub(super) enum Work {
    Ladder,
    Hub,
    Completion,
}

impl Work {
    pub fn stream(self, seed: u64, index: usize) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(crate::score::mix(seed, (index as u64) << 2 | self as u64))
    }
}

/// The better of two searches for the optimal uDAG, or `None` if the run is stopped.
pub(super) fn best_dag(
    scores: &Scores,
    constraints: Option<&Constraints>,
    random: &mut Xoshiro256PlusPlus,
    steps: &Steps,
) -> Option<CausalGraph> {
    let skeleton = Skeleton::search(&Bayesian::new(scores), constraints, &steps.silent());
    let candidates = candidates::candidates(&skeleton);
    let prior = Prior::from_skeleton(&skeleton);
    let mut search = OrderSearch::new(scores, &candidates, prior.arrow + IMPUTATION_RELIEF, None);
    let best =
        (0..2).map_while(|_| search.climb(random, steps)).max_by(|a, b| a.score.total_cmp(&b.score))?;
    CausalGraph::dag(skeleton.variables(), best.arrows()).ok()
}
