//! Where the ladders start: the best DAGs that the order search finds, with any hidden factors that help.

use std::sync::Arc;

use itertools::Itertools;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::dense::DenseSet;
use super::factors::{FactorSearch, HiddenFactor};
use super::ladder::Ladder;
use super::order::{Dag, OrderSearch};
use super::search::{Search, Work};
use crate::discover::draft::{Draft, Link};
use crate::progress::Stage;
use crate::score::Scores;

/// Ladders run independently, and in parallel. Their number is fixed, so that threads change no result.
const LADDERS: usize = 2;
/// Each ladder's searches for the optimal uDAG.
const RESTARTS: usize = 4;
/// The search charges this much more for an arrow than the sampler does. A DAG makes up for hidden causes
/// with weak extra arrows, and those get in the sampler's way.
const SURCHARGE: f64 = 4.0;

/// What one ladder needs.
pub struct Start<'a> {
    scores: Scores<'a>,
    candidates: Arc<[Vec<usize>]>,
    /// The best first.
    dags: Vec<Dag>,
    random: Xoshiro256PlusPlus,
}

impl Search<'_> {
    /// At least one start for each table, and the factors of the first.
    pub fn starts<'a>(&self, tables: &'a [Scores<'a>]) -> (Vec<Start<'a>>, Vec<HiddenFactor>) {
        let (each, candidates) = (LADDERS.div_ceil(tables.len()), Arc::<[_]>::from(self.candidates));
        let start = |index: usize| Start {
            scores: tables[index / each].clone(),
            candidates: candidates.clone(),
            dags: Vec::new(),
            random: Work::Ladder.stream(self.seed, index),
        };
        let mut starts = (0..each * tables.len()).map(start).collect_vec();
        self.climb(&mut starts, RESTARTS);
        let factors =
            starts.chunks_mut(each).zip(tables).map(|(starts, table)| self.add_factors(starts, table));
        let factors = factors.collect_vec().swap_remove(0);
        (starts, factors)
    }

    fn climb(&self, starts: &mut [Start], restarts: usize) {
        let steps = self.watch.begin(Stage::Search, starts.len() * restarts);
        starts.par_iter_mut().for_each(|Start { scores, candidates, dags, random }| {
            let mut search =
                OrderSearch::new(&*scores, candidates, self.prior.arrow - SURCHARGE, self.constraints);
            let found = (0..restarts).map_while(|_| steps.proceed().then(|| search.climb(random, &steps))?);
            dags.extend(found.sorted_by(|a, b| b.score.total_cmp(&a.score)));
        });
    }

    /// Each start gets values of its own for the factors, so that the ladders stay independent.
    fn add_factors<'a>(&self, starts: &mut [Start<'a>], table: &'a Scores<'a>) -> Vec<HiddenFactor> {
        let best = starts.iter().flat_map(|start| &start.dags).max_by(|a, b| a.score.total_cmp(&b.score));
        let Some(best) = best.cloned() else { return Vec::new() };
        let (model, factors) = FactorSearch::run(self, table, best);
        if let Some(model) = model {
            let candidates = Arc::<[_]>::from(model.candidates(self.candidates));
            starts.par_iter_mut().for_each(|start| {
                start.scores = model.redrawn(table, &mut start.random);
                (start.candidates, start.dags) = (candidates.clone(), vec![model.dag.clone()]);
            });
            self.climb(starts, 1);
        }
        factors
    }
}

impl Start<'_> {
    /// `None` if the run was stopped before this start had a DAG.
    pub fn ladder<'a>(&'a self, search: &Search<'a>, dense: &'a [DenseSet]) -> Option<Ladder<'a>> {
        let draft = |dag: &Dag| {
            let arrows = dag.arrows().map(|(a, b)| (a, b, Link::FORWARD));
            Draft::nearest(self.candidates.len(), arrows, search.constraints)
        };
        let drafts = self.dags.iter().map(draft).collect_vec();
        let others = drafts.get(1..)?;
        let mut ladder =
            Ladder::new(&drafts, &self.scores, &self.candidates, dense, search.prior, self.random.clone());
        others.iter().for_each(|other| ladder.adopt(other));
        Some(ladder)
    }
}
