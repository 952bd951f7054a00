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
mod rival;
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
use factors::FactorSearch;
pub(super) use factors::{HiddenFactor, with_room_for_factors};
pub(super) use order::{Dag, OrderSearch};
use prior::Prior;
pub(super) use rival::{Alternative, Summit};
use search::Search;
pub(super) use search::Work;
pub(super) use udag::OptimalDag;

use super::local::{Bayesian, Skeleton};
use super::result::Sampling;
use crate::data::Constraints;
use crate::graph::CausalGraph;
use crate::progress::{Steps, Watch};
use crate::score::Scores;
use crate::tuning;

/// Draws from the posterior, and how far they can be trusted.
#[derive(Default)]
pub(super) struct Refined<'a> {
    pub draws: Vec<Draw>,
    /// The best DAG of each search.
    pub udags: Vec<OptimalDag>,
    pub summits: Vec<Summit<'a>>,
    pub sampling: Option<Sampling>,
    pub factors: Vec<HiddenFactor>,
}

/// Samples given one table, or given each of several completions or straightenings of one.
/// `by_logic` is the graph that local evidence gives. `None` if the run is stopped before any DAG is found.
pub(super) fn refine<'a>(
    tables: &'a [Scores<'a>],
    skeleton: &Skeleton,
    by_logic: &CausalGraph,
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> Option<Refined<'a>> {
    let window = constraints.and_then(|known| known.window.as_ref());
    let (candidates, prior) = (candidates::candidates(skeleton, window), Prior::from_skeleton(skeleton));
    let constraints = constraints.map(with_room_for_factors);
    let search = Search { candidates: &candidates, prior, constraints: constraints.as_ref(), seed, watch };
    let (starts, udags, factors) = search.starts(tables);
    let dense = if window.is_none() {
        DenseSet::all(&candidates, |a, b| skeleton.adjacent(a, b))
    } else {
        Vec::new()
    };
    let ladder = |at: usize| {
        Some((at, starts[at].ladder(&search, &dense, (at < tuning::LEMMA_STARTS).then_some(by_logic))?))
    };
    let (started, mut ladders): (Vec<_>, Vec<_>) =
        (0..starts.len()).into_par_iter().filter_map(ladder).unzip();
    let (draws, sampling) =
        sampler::sample(&mut ladders, skeleton.variables(), |ladder| ladder.fit_prior(), watch)?;
    let summits = started.into_iter().zip(&ladders).map(|(at, ladder)| starts[at].summit(ladder)).collect();
    Some(Refined { draws, udags, summits, sampling: Some(sampling), factors })
}

/// Samples where the scores already hold the prior of each edge. `None` if the run is stopped before any DAG is found.
pub(super) fn sample_under_own_prior<'a>(
    tables: &'a [Scores<'a>],
    candidates: &[Vec<usize>],
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> Option<(Vec<CausalGraph>, Sampling)> {
    let search = Search { candidates, prior: Prior { arrow: 0.0, hidden: 0.0 }, constraints, seed, watch };
    let starts = search.starts(tables).0;
    let mut ladders: Vec<_> =
        starts.par_iter().filter_map(|start| start.ladder(&search, &[], None)).collect();
    sampler::share_best(&mut ladders, candidates.len(), watch);
    let (draws, sampling) = sampler::sample(&mut ladders, candidates.len(), |_| {}, watch)?;
    Some((draws.into_iter().map(|draw| draw.causes.graph).collect(), sampling))
}

/// Whether some hidden factor explains the table clearly better than this DAG does.
pub(super) fn has_factor(scores: &Scores, candidates: &[Vec<usize>], dag: Dag, watch: &Watch) -> bool {
    let prior = Prior { arrow: tuning::ARROW_LOG_ODDS, hidden: f64::NEG_INFINITY };
    let search = Search { candidates, prior, constraints: None, seed: 0, watch };
    !FactorSearch::run(&search, scores, dag, 1.0).1.is_empty()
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
    let mut candidates = candidates::candidates(&skeleton, None);
    candidates.iter_mut().enumerate().for_each(|(v, own)| own.retain(|&u| may_join(u, v)));
    let prior = Prior::from_skeleton(&skeleton);
    let mut search = OrderSearch::new(scores, &candidates, prior.arrow, None);
    let best =
        (0..2).map_while(|_| search.climb(random, steps)).max_by(|a, b| a.score.total_cmp(&b.score))?;
    CausalGraph::dag(skeleton.variables(), best.arrows()).ok()
}
