//! Where the ladders start: the best DAGs that the order search finds, with any hidden factors that help.

use std::sync::Arc;

use itertools::Itertools;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::dense::DenseSet;
use super::factors::{FactorSearch, HiddenFactor};
use super::ladder::Ladder;
use super::order::{Dag, OrderSearch};
use super::rival::Summit;
use super::search::{Search, Work};
use super::udag::OptimalDag;
use crate::discover::draft::{Draft, Link};
use crate::graph::CausalGraph;
use crate::progress::Stage;
use crate::score::{Scores, mix};
use crate::tuning;

/// What one ladder needs.
pub struct Start<'a> {
    scores: Scores<'a>,
    candidates: Arc<[Vec<usize>]>,
    /// The best first.
    dags: Vec<Dag>,
    random: Xoshiro256PlusPlus,
}

impl Search<'_> {
    /// The starts, shared out among the tables; the best DAG of each, without factors; and the likeliest factors.
    pub fn starts<'a>(
        &self,
        tables: &'a [Scores<'a>],
    ) -> (Vec<Start<'a>>, Vec<OptimalDag>, Vec<HiddenFactor>) {
        let (each, candidates) = (tuning::LADDERS.div_ceil(tables.len()), Arc::<[_]>::from(self.candidates));
        let start = |index: usize| Start {
            scores: tables[index / each].clone(),
            candidates: candidates.clone(),
            dags: Vec::new(),
            random: Work::Ladder.stream(self.seed, index),
        };
        let mut starts = (0..each * tables.len()).map(start).collect_vec();
        self.climb(&mut starts, (tuning::RESTARTS.1 / candidates.len()).clamp(1, tuning::RESTARTS.0));
        let read = |start: &Start| CausalGraph::dag(candidates.len(), start.dags.first()?.arrows()).ok();
        let whole = |dag: CausalGraph| self.window().map(|window| window.repeated(&dag)).unwrap_or(dag);
        let udags = starts.par_iter().filter_map(read).map(|dag| OptimalDag::new(&whole(dag))).collect();

        // Factors are costly to find, so two starts share one search. Each group asks more of a factor than the last,
        // so that a doubtful one is in some of the samples only.
        let size = each.min(2);
        let groups = starts.len() / size;
        let of_group = |(group, starts): (usize, &mut [Start<'a>])| {
            let demand = 1.0 + tuning::FACTOR_DOUBT * ((2 * group + 1) as f64 / groups as f64 - 1.0);
            self.add_factors(starts, &tables[group * size / each], group, demand)
        };
        let factors =
            starts.chunks_mut(size).enumerate().map(of_group).collect_vec().swap_remove((groups - 1) / 2);
        (starts, udags, factors)
    }

    fn climb(&self, starts: &mut [Start], restarts: usize) {
        let steps = self.watch.begin(Stage::Search, starts.len() * restarts);
        starts.par_iter_mut().for_each(|Start { scores, candidates, dags, random }| {
            let mut search = OrderSearch::new(
                &*scores,
                candidates,
                self.prior.arrow - tuning::SURCHARGE,
                self.constraints,
            );
            let found = (0..restarts).map_while(|_| steps.proceed().then(|| search.climb(random, &steps))?);
            dags.extend(found.sorted_by(|a, b| b.score.total_cmp(&a.score)));
        });
    }

    /// Each start gets values of its own for the factors, so that the ladders stay independent.
    fn add_factors<'a>(
        &self,
        starts: &mut [Start<'a>],
        table: &'a Scores<'a>,
        group: usize,
        demand: f64,
    ) -> Vec<HiddenFactor> {
        let best = starts.iter().flat_map(|start| &start.dags).max_by(|a, b| a.score.total_cmp(&b.score));
        let Some(best) = best.cloned() else { return Vec::new() };
        let (model, factors) =
            FactorSearch::run(&Search { seed: mix(self.seed, group as u64), ..*self }, table, best, demand);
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

impl<'s> Start<'s> {
    /// Where the ladder from this start has got to.
    pub fn summit(&self, ladder: &Ladder) -> Summit<'s> {
        let (scores, candidates) = (self.scores.clone(), self.candidates.clone());
        Summit {
            scores,
            candidates,
            prior: ladder.prior().favouring_arrows(),
            graph: ladder.coldest().graph().to_causal(),
        }
    }

    /// `None` if the run was stopped before this start had a DAG.
    pub fn ladder<'a>(
        &'a self,
        search: &Search<'a>,
        dense: &'a [DenseSet],
        by_logic: Option<&CausalGraph>,
    ) -> Option<Ladder<'a>> {
        let draft = |dag: &Dag| {
            let arrows = dag.arrows().map(|(a, b)| (a, b, Link::FORWARD));
            Draft::nearest(self.candidates.len(), arrows, search.constraints)
        };
        let mut drafts = vec![draft(self.dags.first()?)];
        // The hot chain starts from what the lemmas say, and the cold one takes over where that is better. No DAG
        // search proposes a hidden cause, and they do. They know nothing of factors.
        if let Some(by_logic) = by_logic.filter(|graph| graph.node_count() == self.candidates.len()) {
            let arrows = by_logic.directed().map(|(a, b)| (a, b, Link::FORWARD));
            let edges = arrows.chain(by_logic.bidirected().map(|(a, b)| (a, b, Link::HIDDEN)));
            drafts.push(Draft::nearest(self.candidates.len(), edges, search.constraints));
        }
        drafts.extend(self.dags[1..].iter().map(draft));
        let mut ladder =
            Ladder::new(&drafts, &self.scores, &self.candidates, dense, search.prior, self.random.clone());
        drafts[1..].iter().for_each(|other| ladder.adopt(other));
        Some(ladder)
    }
}
