//! Adjustment with background knowledge: a set must be valid in every MAG of the PAG that obeys it.
//!
//! There can be exponentially many, so they are never listed. To look for one in which a set fails, the
//! search finds a path on which it might, and tries both marks for a circle there. Each MAG that defeats
//! a set is kept, and shapes the next set.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::criterion::{BackDoor, Query};
use crate::data::{MagSearch, find_mag};
use crate::effect::premises::with_marks;
use crate::graph::Mark::{Arrow, Circle, Tail};
use crate::graph::{Mag, MixedGraph, Pag};
use crate::progress::{self, Stage, Steps};

/// The most partly oriented graphs that one question may look at, times the number of variables.
const BUDGET: usize = 1_000_000;
/// Every subset of the candidates is tried if there are no more than this.
const FEW: usize = 12;

/// A circle: the node that it is at, and the edge's other end.
type Choice = (usize, usize);

pub(super) struct ObeyingMags<'a> {
    query: Query<'a>,
    pag: &'a Pag,
    shown: &'a MixedGraph,
    budget: usize,
    pub steps: Steps,
    /// The MAGs found so far. `None` stands for one in which no set is valid.
    witnesses: Vec<Option<BackDoor>>,
}

impl<'a> ObeyingMags<'a> {
    pub fn new(query: Query<'a>, pag: &'a Pag, shown: &'a MixedGraph) -> Self {
        let budget = BUDGET / pag.node_count();
        let steps = progress::begin(Stage::Identifying, budget);
        Self { query, pag, shown, budget, steps, witnesses: Vec::new() }
    }

    pub fn gave_up(&self) -> bool {
        self.budget == 0 || self.steps.should_stop()
    }

    /// Whether the cause is an ancestor of the outcome in none of them.
    pub fn rule_out_an_effect(&mut self) -> bool {
        let query = self.query;
        let doubt = |graph: &MixedGraph| {
            let path = query.path_through(graph, *query.first_steps(graph).first()?, &[query.outcome])?;
            circle_on(graph, &path)
        };
        matches!(self.search(|mag| !query.first_steps(mag).is_empty(), doubt), MagSearch::Impossible)
    }

    /// Whether the set is sure to be valid in all of them.
    pub fn admit(&mut self, set: &[usize]) -> bool {
        let query = self.query;
        let fails = |mag: &Mag| !BackDoor::of_mag(mag, query).is_some_and(|door| door.admits(set));
        self.witnesses_admit(set)
            && match self.search(fails, |graph| doubt_about(set, query, graph)) {
                MagSearch::Found(mag) => {
                    self.witnesses.push(BackDoor::of_mag(&mag, query));
                    false
                }
                MagSearch::Impossible => true,
                MagSearch::GaveUp => false,
            }
    }

    /// A set that is valid in all of them.
    pub fn valid_set(&mut self) -> Option<Vec<usize>> {
        while !self.gave_up() {
            let set = self.candidate()?;
            if self.admit(&set) {
                return Some(set);
            }
        }
        None
    }

    fn witnesses_admit(&self, set: &[usize]) -> bool {
        self.witnesses.iter().all(|door| door.as_ref().is_some_and(|door| door.admits(set)))
    }

    /// A set that is valid in the MAGs found so far.
    fn candidate(&self) -> Option<Vec<usize>> {
        let doors: Vec<&BackDoor> = self.witnesses.iter().map(Option::as_ref).collect::<Option<_>>()?;
        let (mut forbidden, mut ancestors) = (FixedBitSet::new(), FixedBitSet::new());
        for door in &doors {
            forbidden.union_with(&door.forbidden);
            ancestors.union_with(&door.ancestors);
        }
        let allowed = |nodes: &FixedBitSet| nodes.difference(&forbidden).collect_vec();
        let all = allowed(&ancestors);
        let subsets = all.iter().copied().powerset().take(1 << FEW);
        let canonical = doors.iter().map(|door| allowed(&door.ancestors));
        [all.clone()].into_iter().chain(canonical).chain(subsets).find(|set| self.witnesses_admit(set))
    }

    /// Looks for an obeying MAG that `fails`. Given a graph with a MAG that does not fail, `doubt` must name
    /// a circle unless none of that graph's MAGs fails.
    fn search(
        &mut self,
        fails: impl Fn(&Mag) -> bool,
        doubt: impl Fn(&MixedGraph) -> Option<Choice>,
    ) -> MagSearch {
        let mut stack = vec![self.shown.clone()];
        while let Some(graph) = stack.pop() {
            if self.gave_up() || !self.steps.proceed() {
                return MagSearch::GaveUp;
            }
            self.budget -= 1;
            match find_mag(self.pag, &with_marks(self.query.known, self.pag, &graph)) {
                MagSearch::Found(mag) if fails(&mag) => return MagSearch::Found(mag),
                MagSearch::Found(_) => {
                    stack.extend(doubt(&graph).into_iter().flat_map(|circle| both_ways(&graph, circle)))
                }
                MagSearch::Impossible => {}
                MagSearch::GaveUp => {
                    self.budget = 0;
                    return MagSearch::GaveUp;
                }
            }
        }
        MagSearch::Impossible
    }
}

/// The graph with a tail in place of the circle, and with an arrowhead.
fn both_ways(graph: &MixedGraph, (at, other): Choice) -> [MixedGraph; 2] {
    let far = graph.marks(at, other).map_or(Circle, |marks| marks.1);
    [(Tail, Arrow), (Arrow, far)].map(|(mark, far)| {
        let mut narrower = graph.clone();
        narrower.set_edge(at, other, mark, far);
        narrower
    })
}

/// A circle on which it may hang whether the set meets each of the criterion's three conditions.
fn doubt_about(set: &[usize], query: Query, graph: &MixedGraph) -> Option<Choice> {
    let doubt_through = |first: usize| {
        let visible = query.is_visible(graph, first);
        let to_set = query.path_through(graph, first, set);
        if visible && to_set.is_none() {
            return None;
        }
        let to_outcome = query.path_through(graph, first, &[query.outcome]);
        // What makes an edge visible runs through the neighbours of its head.
        let around = [query.cause].into_iter().chain(graph.neighbours(first).iter().map(|edge| edge.node));
        let mut edges = around
            .flat_map(|v| graph.neighbours(v).iter().flat_map(move |edge| [[v, edge.node], [edge.node, v]]));
        (to_outcome.iter().chain(&to_set).find_map(|path| circle_on(graph, path)))
            .or_else(|| edges.find_map(|edge| circle_on(graph, &edge)))
    };
    query.first_steps(graph).into_iter().find_map(doubt_through).or_else(|| {
        let walk = query.open_walk(graph, set)?;
        circle_on(graph, &walk[1..])
            .or_else(|| circle_on(graph, &walk[..walk.len() - 1].iter().copied().rev().collect_vec()))
    })
}

/// The first circle at which the path enters an edge.
fn circle_on(graph: &MixedGraph, path: &[usize]) -> Option<Choice> {
    path.iter().copied().tuple_windows().find(|&(v, w)| matches!(graph.marks(v, w), Some((Circle, _))))
}
