//! The best graph in which a mark is false. How much worse that is, and where, is the reason for the mark.

use itertools::Itertools;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::chain::Chain;
use super::draws::without_factors;
use super::estimate::Edit;
use super::ladder::{ROUNDING, adopt, improve, regions};
use super::moves::{LINKS, redraw_triangles, step};
use super::prior::{Prior, Tempered};
use crate::data::Constraints;
use crate::discover::draft::{Change, Draft, Link};
use crate::graph::CausalGraph;
use crate::score::Scores;

/// The sweeps that take a sampled graph to the best one near it.
const POLISHING_SWEEPS: usize = 48;
/// The search for one rival: its rounds, the steps of each, and the variables that they go over.
const ROUNDS: usize = 3;
const STEPS: usize = 384;
const MOST_AROUND: usize = 12;

/// That the first variable causes the second, or that it does not.
pub type Ancestry = (usize, usize, bool);

/// Where a ladder ended.
pub struct Summit<'a> {
    pub scores: Scores<'a>,
    pub candidates: std::sync::Arc<[Vec<usize>]>,
    pub prior: Prior,
    /// With any hidden factors.
    pub graph: CausalGraph,
}

/// A graph over the observed variables that differs from the summit as little as some claim allows.
pub struct Alternative {
    pub graph: CausalGraph,
    /// The log of the summit's posterior odds against it.
    pub shortfall: f64,
}

impl Summit<'_> {
    /// Moves the graph to the best of a short run, region by region, so that no rival gains by mending it elsewhere.
    pub fn polish(&mut self, constraints: Option<&Constraints>, random: &mut Xoshiro256PlusPlus) {
        let start = || self.chain(Draft::nearest(self.candidates.len(), links(&self.graph), constraints));
        let (mut best, mut runner) = (start(), start());
        for _ in 0..POLISHING_SWEEPS {
            self.candidates.iter().enumerate().for_each(|(v, near)| step(&mut runner, v, near, random));
            adopt(&mut best, runner.graph());
        }
        (0..self.candidates.len()).for_each(|v| climb(&mut best, v));
        self.graph = best.graph().to_causal();
    }

    /// The summit itself.
    pub fn alternative(&self, observed: usize) -> Alternative {
        Alternative { graph: without_factors(self.graph.clone(), observed), shortfall: 0.0 }
    }

    /// The best graph nearby in which the claim holds. `None` if the knowledge leaves none.
    pub fn best_with(
        &self,
        (from, to, is_cause): Ancestry,
        observed: usize,
        constraints: Option<&Constraints>,
        random: &mut Xoshiro256PlusPlus,
    ) -> Option<Alternative> {
        let nodes = self.candidates.len();
        let mut stricter = constraints.cloned().unwrap_or_else(|| Constraints::none(nodes));
        if is_cause {
            stricter.required_ancestry.push((from, to))
        } else {
            stricter.non_ancestors[to].insert(from)
        }
        let wanted = is_cause.then_some((from, to, Link::FORWARD)).into_iter().chain(links(&self.graph));
        let first = Draft::nearest(nodes, wanted, Some(&stricter));
        if !first.obeys(&Vec::from_iter(0..nodes)) {
            return None;
        }
        let own = self.chain(Draft::nearest(nodes, links(&self.graph), constraints));
        let mut runner = self.chain(first);
        let mut best = (runner.log_weight(), runner.graph().clone());
        // One change calls for the next, so each round looks around all that have been made.
        for _ in 0..ROUNDS {
            let changed =
                regions(own.graph(), &best.1).into_iter().flatten().flat_map(|edit| [edit.a, edit.b]);
            let near = [from, to].into_iter().flat_map(|v| best.1.links(v).map(|entry| entry.0));
            let around =
                [from, to].into_iter().chain(near).chain(changed).unique().take(MOST_AROUND).collect_vec();
            for (index, &v) in around.iter().cycle().take(STEPS).enumerate() {
                if index + around.len() < STEPS {
                    step(&mut runner, v, &self.candidates[v], random);
                } else {
                    climb(&mut runner, v);
                }
                if runner.log_weight() > best.0 + ROUNDING {
                    best = (runner.log_weight(), runner.graph().clone());
                }
            }
            [from, to].into_iter().for_each(|v| redraw_triangles(&mut runner, v, random));
        }
        // Whatever can be as it was, for better or worse, is no part of the claim.
        let mut best = self.chain(best.1);
        for region in regions(best.graph(), own.graph()) {
            let is_possible = best.propose(&region).is_finite() && best.settle().is_finite();
            if is_possible { best.accept() } else { best.reject() }
        }
        let graph = without_factors(best.graph().to_causal(), observed);
        Some(Alternative { graph, shortfall: own.log_weight() - best.log_weight() })
    }

    fn chain<'b>(&'b self, graph: Draft<'b>) -> Chain<'b> {
        Chain::new(graph, &self.scores, Tempered::new(self.prior, 1.0))
    }
}

/// Gives each edge at `a` its best kind. A sampler passes near the best graph more often than through it.
fn climb(chain: &mut Chain, a: usize) {
    for (b, new) in
        chain.graph().links(a).map(|entry| entry.0).collect_vec().into_iter().cartesian_product(LINKS)
    {
        let old = chain.graph().link(a, b);
        if old != new {
            improve(chain, &[Edit { a, b, old, new }]);
        }
    }
}

/// Every link of the graph, causes first, since then no ancestry has to be revised.
fn links(graph: &CausalGraph) -> impl Iterator<Item = Change> {
    let hidden = |a: usize, b: usize| if graph.spouses(a).contains(&b) { Link::HIDDEN } else { Link::NONE };
    let into =
        move |&b: &usize| graph.parents(b).iter().map(move |&a| (a, b, Link::FORWARD.with(hidden(a, b))));
    graph
        .topological_order()
        .iter()
        .flat_map(into)
        .chain(graph.bidirected().map(|(a, b)| (a, b, Link::HIDDEN)))
}
