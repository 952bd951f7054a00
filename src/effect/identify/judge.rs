//! Which sets are valid for an effect, whatever kind of graph is given.

use std::borrow::Cow;

use fixedbitset::FixedBitSet;

use super::criterion::{BackDoor, Query};
use super::obeying::ObeyingMags;
use crate::data::{Constraints, MagSearch, find_mag};
use crate::effect::premises::{Structure, with_marks};
use crate::graph::{CausalGraph, MixedGraph};
use crate::progress::Cancelled;

pub(super) struct Judge<'a> {
    pub query: Query<'a>,
    pub structure: &'a Structure,
    /// The marks of the class, or the MAG of the causal graph.
    pub shown: Cow<'a, MixedGraph>,
    pub criterion: Criterion,
    /// Whether the graph has no path for the effect.
    pub is_undetected: bool,
    /// The possible descendants of the pair.
    below: FixedBitSet,
    /// Present if knowledge narrows the class.
    obeying: Option<ObeyingMags<'a>>,
}

pub(super) enum Criterion {
    /// There can be no effect, not even a weak one.
    Denied,
    /// Any set will do that the cause does not affect.
    Randomised,
    /// That of one causal graph. If it had no path for the effect, it has been given an arrow.
    Graph(CausalGraph, BackDoor),
    /// That of the PAG, if it has one without the knowledge's marks.
    Class(Option<BackDoor>),
}

impl<'a> Judge<'a> {
    pub fn new(query: Query<'a>, structure: &'a Structure, has_knowledge: bool) -> Self {
        let (shown, mut obeying) = match structure {
            Structure::Causal(graph) => (Cow::Owned(MixedGraph::clone(&graph.to_mag())), None),
            Structure::Class { pag, shown } => {
                let is_narrowed = has_knowledge || **pag != *shown;
                (Cow::Borrowed(shown), is_narrowed.then(|| ObeyingMags::new(query, pag, shown)))
            }
        };
        let Query { cause, outcome, known } = query;
        let is_randomised = known.is_randomised(cause) && obeying.is_some();
        let is_undetected = !is_randomised
            && (query.first_steps(&shown).is_empty()
                || obeying.as_mut().is_some_and(ObeyingMags::rule_out_an_effect));
        let below = shown.possible_descendants([cause, outcome]);
        let mut judge =
            Self { below, query, structure, shown, criterion: Criterion::Denied, is_undetected, obeying };
        let of_graph = |graph: CausalGraph| {
            let door = BackDoor::new(&graph, query);
            Criterion::Graph(graph, door)
        };
        judge.criterion = match structure {
            _ if known.non_ancestors[outcome][cause] => Criterion::Denied,
            _ if is_randomised => Criterion::Randomised,
            _ if is_undetected => {
                let host = judge.member_without(outcome, cause).and_then(|host| with_arrow(&host, query));
                host.map_or(Criterion::Denied, of_graph)
            }
            Structure::Causal(graph) => of_graph(graph.clone()),
            Structure::Class { pag, .. } => Criterion::Class(BackDoor::of_pag(pag, query)),
        };
        judge
    }

    pub fn admits(&mut self, set: &[usize]) -> bool {
        match &self.criterion {
            Criterion::Denied => false,
            Criterion::Randomised => set.iter().all(|&v| !self.may_follow(v)),
            Criterion::Graph(_, door) => door.admits(set),
            Criterion::Class(door) => {
                door.as_ref().is_some_and(|door| door.admits(set))
                    || self.obeying.as_mut().is_some_and(|obeying| obeying.admit(set))
            }
        }
    }

    /// A valid set, if there is one.
    pub fn valid_set(&mut self) -> Option<Vec<usize>> {
        match &self.criterion {
            Criterion::Denied => None,
            Criterion::Randomised => Some(Vec::new()),
            Criterion::Graph(_, door) => door.valid_set(),
            Criterion::Class(door) => {
                door.as_ref().and_then(BackDoor::valid_set).or_else(|| self.obeying.as_mut()?.valid_set())
            }
        }
    }

    /// Whether `v` may be an effect of the cause, or of the outcome.
    pub fn may_follow(&self, v: usize) -> bool {
        self.below[v] && !self.query.known.non_ancestors[v][self.query.cause]
    }

    /// One of the graphs in which `from` does not cause `to`.
    pub fn member_without(&self, from: usize, to: usize) -> Option<CausalGraph> {
        self.member(|known| known.deny_ancestry(from, to)).filter(|graph| !graph.ancestors([to])[from])
    }

    /// One of the graphs in which the cause has an effect.
    pub fn member_with_effect(&self) -> Option<CausalGraph> {
        let Query { cause, outcome, .. } = self.query;
        self.member(|known| known.required_ancestry.push((cause, outcome)))
            .filter(|graph| graph.ancestors([outcome])[cause])
    }

    /// Whether a search had too many graphs to try. One that was stopped has given up early, which is an error.
    pub fn finish(self) -> Result<bool, Cancelled> {
        self.obeying.map_or(Ok(false), |obeying| obeying.steps.take(0).map(|()| obeying.gave_up()))
    }

    fn member(&self, demand: impl FnOnce(&mut Constraints)) -> Option<CausalGraph> {
        let (pag, shown) = match self.structure {
            Structure::Causal(graph) => return Some(graph.clone()),
            Structure::Class { pag, shown } => (pag, shown),
        };
        let mut known = with_marks(self.query.known, pag, shown);
        demand(&mut known);
        match find_mag(pag, &known) {
            MagSearch::Found(mag) => Some(mag.to_causal()),
            MagSearch::GaveUp => Some(pag.to_mag().to_causal()),
            MagSearch::Impossible => None,
        }
    }
}

/// The graph with an arrow from the cause to the outcome, unless that closes a cycle.
fn with_arrow(graph: &CausalGraph, query: Query) -> Option<CausalGraph> {
    let arrows = graph.directed().chain([(query.cause, query.outcome)]);
    CausalGraph::new(graph.node_count(), arrows, graph.bidirected()).ok()
}
