//! The generalised adjustment criterion (Perković, Textor, Kalisch and Maathuis 2018) for one cause and
//! one outcome.
//!
//! A set is valid if (a) every possibly causal path starts with a visible edge out of the cause,
//! (b) the set holds no possible descendant of a later node on such a path, and (c) it blocks every other path.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::data::Constraints;
use crate::graph::Mark::{Arrow, Tail};
use crate::graph::{CausalGraph, Mag, MixedGraph, Neighbour, Pag, reach, shortest_path};

/// The ordered pair whose total effect is asked for, and what is known.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    pub cause: usize,
    pub outcome: usize,
    pub known: &'a Constraints,
}

/// Conditions (b) and (c) in one graph, ready to be tried on many sets.
pub(super) struct BackDoor {
    cause: usize,
    outcome: usize,
    pub forbidden: FixedBitSet,
    /// The ancestors of the pair. If any set is valid, then so are those of them that are not forbidden.
    pub ancestors: FixedBitSet,
    /// The graph without the first edges of its causal paths.
    graph: CausalGraph,
}

impl BackDoor {
    pub fn new(graph: &CausalGraph, query: Query) -> Self {
        let Query { cause, outcome, .. } = query;
        let leading = graph.ancestors([outcome]);
        let mut forbidden = graph.descendants(graph.children(cause).iter().copied().filter(|&v| leading[v]));
        forbidden.extend([cause, outcome]);
        Self {
            cause,
            outcome,
            forbidden,
            ancestors: graph.ancestors([cause, outcome]),
            graph: graph.keeping(|from, to| from != cause || !leading[to], |_, _| true),
        }
    }

    /// `None` if the MAG fails condition (a).
    pub fn of_mag(mag: &Mag, query: Query) -> Option<Self> {
        query.is_amenable(mag).then(|| Self::new(&mag.to_causal(), query))
    }

    /// `None` if the PAG fails condition (a). Given (a) and (b), the MAGs of a class agree on (c).
    pub fn of_pag(pag: &Pag, query: Query) -> Option<Self> {
        let mut door = query.is_amenable(pag).then(|| Self::new(&pag.to_mag().to_causal(), query))?;
        door.forbidden.union_with(&pag.possible_descendants(query.first_steps(pag)));
        door.ancestors = query.possible_ancestors(pag);
        Some(door)
    }

    pub fn admits(&self, set: &[usize]) -> bool {
        set.iter().all(|&v| !self.forbidden[v]) && self.graph.separated(self.cause, self.outcome, set)
    }

    /// The largest set of ancestors, which is valid if any set is.
    pub fn valid_set(&self) -> Option<Vec<usize>> {
        Some(self.ancestors.difference(&self.forbidden).collect_vec()).filter(|set| self.admits(set))
    }

    /// A shortest walk that fails condition (c), as each step's edge and the node that it leads to.
    pub fn open_walk(&self, set: &[usize]) -> Option<Vec<(&'static str, usize)>> {
        // State 3v + k is "at v by the k-th of these edges".
        const EDGES: [&str; 3] = ["<--", "-->", "<->"];
        let graph = &self.graph;
        let onward = |state: usize| {
            let (v, is_held) = (state / 3, set.contains(&(state / 3)));
            let by_head_open = is_held == EDGES[state % 3].ends_with('>');
            let ways = [
                (graph.parents(v), by_head_open),
                (graph.children(v), !is_held),
                (graph.spouses(v), by_head_open),
            ];
            let open = ways.into_iter().enumerate().filter(|(_, way)| way.1);
            open.flat_map(|(edge, way)| way.0.iter().map(move |&w| 3 * w + edge))
        };
        let walk =
            shortest_path(3 * graph.node_count(), 3 * self.cause, onward, |state| state / 3 == self.outcome)?;
        Some(walk[1..].iter().map(|state| (EDGES[state % 3], state / 3)).collect())
    }
}

fn possible_parents(graph: &MixedGraph, v: usize) -> impl Iterator<Item = usize> + '_ {
    graph.neighbours(v).iter().filter(|edge| edge.far != Arrow && edge.near != Tail).map(|edge| edge.node)
}

impl Query<'_> {
    /// The second nodes of the possibly causal paths.
    pub fn first_steps(self, graph: &MixedGraph) -> Vec<usize> {
        let leading = reach(graph.node_count(), [self.outcome], |v| {
            possible_parents(graph, v).filter(|&w| w != self.cause)
        });
        graph.possible_children(self.cause).filter(|&v| leading[v]).collect()
    }

    pub fn possible_ancestors(self, graph: &MixedGraph) -> FixedBitSet {
        reach(graph.node_count(), [self.cause, self.outcome], |v| possible_parents(graph, v))
    }

    /// Whether the cause has an arrow to `v` that the graph or the knowledge shows to be free of hidden causes.
    pub fn is_visible(self, graph: &MixedGraph, v: usize) -> bool {
        graph.is_visible(self.cause, v)
            || graph.is_directed(self.cause, v) && !self.known.may_confound(self.cause, v)
    }

    fn is_amenable(self, graph: &MixedGraph) -> bool {
        self.first_steps(graph).into_iter().all(|v| self.is_visible(graph, v))
    }

    /// The parents and spouses of the outcome and of the mediators, but for effects of the cause.
    pub fn around_outcome(self, graph: &CausalGraph) -> Vec<usize> {
        let (above, below) = (graph.ancestors([self.outcome]), graph.descendants([self.cause, self.outcome]));
        let inner = above.intersection(&below).filter(|&v| v != self.cause);
        let around = inner.flat_map(|v| graph.parents(v).iter().chain(graph.spouses(v)));
        around.copied().filter(|&v| !below[v]).sorted().dedup().collect()
    }

    /// A shortest possibly directed path from the cause through its neighbour `first` to one of `ends`.
    pub fn path_through(self, graph: &MixedGraph, first: usize, ends: &[usize]) -> Option<Vec<usize>> {
        let onward = |v| graph.possible_children(v).filter(|&w| w != self.cause);
        Some(
            [vec![self.cause], shortest_path(graph.node_count(), first, onward, |v| ends.contains(&v))?]
                .concat(),
        )
    }

    /// A shortest non-causal walk that `set` leaves open, or may leave open once the circles are decided.
    pub fn open_walk(self, graph: &MixedGraph, set: &[usize]) -> Option<Vec<usize>> {
        let first_steps = self.first_steps(graph);
        let passes = |before: usize, v: usize, onward: &Neighbour| {
            let Some((behind, _)) = graph.marks(v, before) else {
                return !first_steps.contains(&onward.node);
            };
            let collider = (behind, onward.near) == (Arrow, Arrow);
            // Equivalent MAGs share their unshielded colliders, so those are all marked already.
            let shielded = before == onward.node || graph.adjacent(before, onward.node);
            let possible_collider = collider || (shielded && behind != Tail && onward.near != Tail);
            if set.contains(&v) { possible_collider } else { !collider }
        };
        // A state is a node and the one before it, as two digits to the base of their number.
        let n = graph.node_count();
        let onward = |state: usize| {
            let (before, v) = (state / n, state % n);
            let edges = graph.neighbours(v).iter().filter(|edge| edge.node != self.cause);
            edges.filter(move |edge| passes(before, v, edge)).map(move |edge| v * n + edge.node)
        };
        let walk =
            shortest_path(n * n, self.cause * n + self.cause, onward, |state| state % n == self.outcome)?;
        Some(walk.into_iter().map(|state| state % n).collect())
    }
}
