//! Refinement: find the optimal uDAG over all variables, then sample causal graphs with hidden causes.

mod candidates;
mod chain;
mod consensus;
mod district;
mod estimate;
mod ladder;
mod moves;
mod order;
mod prior;
mod tally;
#[cfg(test)]
mod tests;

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
use super::statements::rounded;
use super::watch::{Stage, Steps, Watch};
use crate::data::Constraints;
use crate::graph::CausalGraph;
use crate::score::Scores;

/// Ladders run independently, and in parallel. Their number is fixed, so that threads change no result.
const LADDERS: usize = 2;
/// Each ladder's searches for the optimal uDAG.
const RESTARTS: usize = 4;
/// The search charges this much more for an arrow than the sampler does. A DAG makes up for hidden causes
/// with weak extra arrows, and those get in the sampler's way.
const SEARCH_SURCHARGE: f64 = 4.0;
/// The sweeps of the first round, over all ladders. Each later round is twice as long as the last.
const FIRST_SWEEPS: usize = 128;
/// A small table gets more sweeps: at least this many over its number of variables.
const LEAST_WORK: usize = 5000;
const STEPS_PER_VARIABLE: usize = 4;
const MOST_ROUNDS: usize = 5;
const MOST_DRAWS: usize = 512;
/// Chains that differ on a larger share of the marks have not converged.
const TOLERANCE: f64 = 0.08;
/// Until this many sweeps times variables are spent, the tolerance is tighter in proportion: precision is cheap.
const CHEAP_WORK: f64 = 6400.0;
/// A DAG for drawing missing cells pays this much less for an arrow: the draws weaken any dependence that it lacks.
const IMPUTATION_RELIEF: f64 = 3.0;

/// Draws from the posterior, and how far they can be trusted.
pub(super) struct Refined {
    pub draws: Vec<Draw>,
    pub sampling: Sampling,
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
    let candidates = candidates::candidates(skeleton);
    let prior = Prior::from_skeleton(skeleton);
    let count = tables.len().max(LADDERS);
    let steps = watch.begin(Stage::Search, count * RESTARTS);
    let start = |index: usize| {
        let (scores, mut random) = (&tables[index % tables.len()], stream(seed, index));
        let mut search = OrderSearch::new(scores, &candidates, prior.arrow - SEARCH_SURCHARGE, constraints);
        let dags = (0..RESTARTS).map_while(|_| steps.proceed().then(|| search.climb(&mut random, &steps))?);
        let draft = |dag: Found| {
            Draft::nearest(
                skeleton.variables(),
                dag.arrows.into_iter().map(|(a, b)| (a, b, Link::FORWARD)),
                constraints,
            )
        };
        let starts = dags.sorted_by(|a, b| b.score.total_cmp(&a.score)).map(draft).collect_vec();
        let others = starts.get(1..)?;
        let mut ladder = Ladder::new(starts.iter().cycle().cloned(), scores, prior, random);
        others.iter().for_each(|other| ladder.adopt(other));
        Some(ladder)
    };
    let ladders: Vec<Ladder> = (0..count).into_par_iter().filter_map(start).collect();
    (!ladders.is_empty())
        .then(|| Sampler { ladders, candidates: &candidates, one_table: tables.len() == 1 }.run(watch))
}

struct Sampler<'a> {
    ladders: Vec<Ladder<'a>>,
    candidates: &'a [Vec<usize>],
    one_table: bool,
}

impl Sampler<'_> {
    /// Runs ever longer rounds until two groups of ladders agree. Within a round the ladders are
    /// independent and their target is fixed; only the last round's draws are kept.
    fn run(mut self, watch: &Watch) -> Refined {
        let first = FIRST_SWEEPS.max(LEAST_WORK / self.candidates.len());
        let mut sweeps = (first / self.ladders.len()).max(FIRST_SWEEPS / 4);
        let mut best: Option<Refined> = None;
        for round in 1.. {
            let warm_up = if round == 1 { 3 * sweeps / 5 } else { sweeps / 5 };
            let steps = watch.begin(Stage::Sampling(round), self.ladders.len() * (sweeps + warm_up));
            for _ in (0..2).take_while(|_| !watch.was_stopped()) {
                self.ladders.par_iter_mut().for_each(Ladder::redraw_triangles);
                self.advance(warm_up / 3, 0, &steps);
            }
            self.regroup();
            self.advance(warm_up / 3, 0, &steps);
            let drawn = self.advance(sweeps, sweeps.min(MOST_DRAWS / self.ladders.len()), &steps);
            let half = |parity: usize| Tally::of(drawn.iter().skip(parity).step_by(2).flatten());
            let (first, second) = rayon::join(|| half(0), || half(1));
            let disagreement = rounded(first.distance(&second));
            let draws = drawn.into_iter().flatten().collect_vec();
            let converged = disagreement <= TOLERANCE && !watch.was_stopped();
            let sampling =
                Sampling { chains: self.ladders.len(), graphs: draws.len(), disagreement, converged };
            if best.as_ref().is_none_or(|earlier| earlier.draws.len() <= draws.len()) {
                best = Some(Refined { draws, sampling });
            }
            let work = (sweeps * self.ladders.len() * self.candidates.len()) as f64;
            if watch.was_stopped()
                || round == MOST_ROUNDS
                || disagreement <= TOLERANCE * (work / CHEAP_WORK).min(1.0)
            {
                break;
            }
            sweeps *= 2;
        }
        best.expect("the first round always counts")
    }

    /// Runs each ladder for so many sweeps, and returns its evenly spaced draws. Cut short, it has at least one.
    fn advance(&mut self, sweeps: usize, draws: usize, steps: &Steps) -> Vec<Vec<Draw>> {
        let candidates = self.candidates;
        let advance = |ladder: &mut Ladder| {
            let mut drawn = Vec::new();
            for sweep in 1..=sweeps {
                let proceed = steps.proceed();
                if proceed {
                    ladder.sweep(candidates, STEPS_PER_VARIABLE);
                }
                if drawn.len() < draws && (!proceed || drawn.len() < sweep * draws / sweeps) {
                    drawn.push(Draw::new(ladder.coldest().graph().to_causal()));
                }
                if !proceed {
                    break;
                }
            }
            drawn
        };
        self.ladders.par_iter_mut().map(advance).collect()
    }

    /// Fits the prior to the graphs so far, and lets each ladder leave a mode that another has clearly beaten.
    fn regroup(&mut self) {
        let graphs = self.ladders.iter().map(|ladder| ladder.coldest().graph().clone()).collect_vec();
        let (prior, one_table) = (Prior::from_graphs(&graphs), self.one_table);
        self.ladders.par_iter_mut().for_each(|ladder| {
            ladder.set_prior(prior);
            graphs.iter().filter(|_| one_table).for_each(|other| ladder.adopt(other));
        });
    }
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
    let prior = Prior::from_skeleton(&skeleton);
    let mut search = OrderSearch::new(scores, &candidates, prior.arrow + IMPUTATION_RELIEF, None);
    let best =
        (0..2).map_while(|_| search.climb(random, steps)).max_by(|a, b| a.score.total_cmp(&b.score))?;
    CausalGraph::dag(skeleton.variables(), best.arrows).ok()
}
