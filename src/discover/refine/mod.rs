//! Refinement: find the optimal uDAG over all variables, then sample causal graphs with hidden causes.

mod candidates;
mod chain;
mod consensus;
mod district;
mod ladder;
mod moves;
mod order;
mod prior;
mod tally;

use itertools::Itertools;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

pub(super) use consensus::consensus;
use ladder::Ladder;
use order::{Found, OrderSearch};
use prior::Prior;
pub(super) use tally::{Draw, Tally};

use super::Sampling;
use super::draft::{Draft, Link};
use super::local::{Bayesian, Skeleton};
use super::watch::{Stage, Steps, Watch};
use crate::data::Constraints;
use crate::graph::CausalGraph;
use crate::score::Scores;
use crate::tune;

/// Draws from the posterior, and how far they can be trusted. There are none if the run stopped before any DAG was found.
pub(super) struct Refined {
    pub draws: Vec<Draw>,
    pub sampling: Sampling,
}

/// Samples with independent ladders, which take turns over `tables`: one, or several completions of missing cells.
pub(super) fn refine(
    tables: &[Scores],
    skeleton: &Skeleton,
    constraints: Option<&Constraints>,
    seed: u64,
    watch: &Watch,
) -> Option<Refined> {
    let variables = skeleton.variables();
    let candidates = candidates::candidates(skeleton);
    let count = tables.len().max(tune!("LAD", 2.0) as usize);
    let restarts = tune!("RESTARTS", 5.0) as usize;
    let edges = skeleton.edges().count() as f64;
    let prior = Prior::expecting(variables, edges, tune!("HS", 0.15) * edges);
    let steps = watch.begin(Stage::Search, count * restarts);
    let start = |index: usize| {
        let mut random = stream(seed, index);
        let scores = &tables[index % tables.len()];
        let mut search =
            OrderSearch::new(scores, &candidates, prior.arrow + tune!("BOSSP", 0.0), constraints);
        let found =
            (0..restarts).map_while(|_| steps.proceed().then(|| search.climb(&mut random, &steps))?);
        let draft = |dag: Found| {
            Draft::nearest(variables, dag.arrows.into_iter().map(|(a, b)| (a, b, Link::FORWARD)), constraints)
        };
        let starts = found.sorted_by(|a, b| b.score.total_cmp(&a.score)).map(draft).collect_vec();
        let mut ladder = (!starts.is_empty())
            .then(|| Ladder::new(starts.iter().cycle().cloned(), scores, prior, random))?;
        starts[1..].iter().for_each(|other| ladder.adopt(other));
        Some(ladder)
    };
    let mut ladders: Vec<Ladder> = (0..count).into_par_iter().filter_map(start).collect();
    crate::lap("search");
    let per = tune!("STEPS", 8.0) as usize;
    let sweeps = tune!("SWEEPS", 100.0) as usize;
    let phases = tune!("PHASES", 2.0) as usize;
    let steps = watch.begin(Stage::Sampling(1), ladders.len() * sweeps * 3 / 2);
    for _ in 0..phases {
        ladders.par_iter_mut().for_each(|ladder| {
            (0..(tune!("BURN", 0.5) * sweeps as f64) as usize / phases)
                .take_while(|_| steps.proceed())
                .for_each(|_| ladder.sweep(&candidates, per));
        });
        let graphs = ladders.iter().map(|ladder| ladder.coldest().graph().clone()).collect_vec();
        let all = (0..variables).collect_vec();
        let arrows = graphs
            .iter()
            .map(|g| all.iter().map(|&v| g.linked(v, Link::FORWARD).count()).sum::<usize>() as f64)
            .sum::<f64>();
        let hidden = graphs.iter().map(|g| prior::hidden_causes(g, &all).0).sum::<f64>();
        let prior = Prior::expecting(variables, arrows / graphs.len() as f64, hidden / graphs.len() as f64);
        ladders.par_iter_mut().for_each(|ladder| {
            ladder.set_prior(prior);
            if tables.len() == 1 && tune!("SHARE", 1.0) > 0.0 {
                graphs.iter().for_each(|other| ladder.adopt(other));
            }
        });
    }
    crate::lap("burn");
    let keep = tune!("DRAWS", 200.0) as usize / count;
    let drawn: Vec<Vec<Draw>> = ladders
        .par_iter_mut()
        .map(|ladder| {
            (0..keep)
                .map(|_| {
                    (0..(sweeps / keep).max(1))
                        .take_while(|_| steps.proceed())
                        .for_each(|_| ladder.sweep(&candidates, per));
                    Draw::new(ladder.coldest().graph().to_causal())
                })
                .collect()
        })
        .collect();
    crate::lap("sample");
    let half = |parity: usize| Tally::of(drawn.iter().skip(parity).step_by(2).flatten());
    let disagreement = half(0).distance(&half(1));
    let draws = drawn.into_iter().flatten().collect_vec();
    let sampling =
        Sampling { chains: ladders.len(), graphs: draws.len(), disagreement, converged: disagreement < 0.1 };
    (!draws.is_empty()).then_some(Refined { draws, sampling })
}

/// Randomness belongs to a piece of work, not to the thread that happens to do it.
pub(super) fn stream(seed: u64, index: usize) -> Xoshiro256PlusPlus {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..index).for_each(|_| random.jump());
    random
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
    let prior = Prior::expecting(skeleton.variables(), skeleton.edges().count() as f64, 0.0);
    let mut search = OrderSearch::new(scores, &candidates, prior.arrow, None);
    let best =
        (0..2).map_while(|_| search.climb(random, steps)).max_by(|a, b| a.score.total_cmp(&b.score))?;
    CausalGraph::dag(skeleton.variables(), best.arrows).ok()
}
