//! Partial ancestral graphs: the marks that all Markov-equivalent MAGs share.

use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::Mark::{Arrow, Circle, Tail};
use super::reach::reach;
use super::{Mag, MixedGraph, orient};

/// The PAG of some MAG. A value of this type is always legal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, derive_more::Deref)]
pub struct Pag(MixedGraph);

impl Mag {
    /// The PAG of this MAG's Markov equivalence class.
    pub fn to_pag(&self) -> Pag {
        Pag(orient::invariant_marks(self))
    }
}

impl Pag {
    /// Its marks.
    pub fn into_marks(self) -> MixedGraph {
        self.0
    }

    /// The graph as a PAG, if it is the PAG of some MAG.
    pub fn new(graph: &MixedGraph) -> Option<Pag> {
        Self::around(graph).filter(|pag| pag.0 == *graph)
    }

    /// The PAG that has the graph's marks or circles in their place, if Zhang's construction finds one.
    pub(crate) fn around(graph: &MixedGraph) -> Option<Pag> {
        let fits = |(a, b, at_a, at_b)| {
            graph.marks(a, b).is_some_and(|(x, y)| [Circle, x].contains(&at_a) && [Circle, y].contains(&at_b))
        };
        Some(Mag::new(&without_circles(graph))?.to_pag()).filter(|pag| pag.edges().all(fits))
    }

    /// One MAG of the class, with no more bidirected edges than the PAG has. Others fit as well.
    pub fn to_mag(&self) -> Mag {
        Mag::new(&without_circles(self)).expect("Zhang's construction turns a legal PAG into a MAG")
    }
}

impl MixedGraph {
    /// These nodes and all that a potentially directed path leads to from them.
    pub fn possible_descendants(&self, of: impl IntoIterator<Item = usize>) -> FixedBitSet {
        reach(self.node_count(), of, |v| self.possible_children(v))
    }

    /// The neighbours whose edge may turn out to be an arrow from `v`.
    pub(crate) fn possible_children(&self, v: usize) -> impl Iterator<Item = usize> {
        self.neighbours(v).iter().filter(|edge| edge.near != Arrow && edge.far != Tail).map(|edge| edge.node)
    }

    /// Each node's place in the order of their distance from `start`, by paths that pass only these nodes.
    pub(crate) fn nearness(&self, start: usize, passes: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut places, mut next) = (vec![usize::MAX; self.node_count()], 0);
        reach(self.node_count(), [start], |v| {
            (places[v], next) = (next, next + 1);
            self.neighbours(v).iter().map(|edge| edge.node).filter(|&w| passes(w))
        });
        places
    }

    /// Whether `a --> b` is present and visible (Zhang 2008), so that no hidden cause joins its ends:
    /// some node not adjacent to `b` has an edge into `a`, or a collider path into `a` through parents of `b`.
    pub fn is_visible(&self, a: usize, b: usize) -> bool {
        self.is_directed(a, b) && orient::collider_path_leaves(self, [a], b)
    }
}

/// Zhang's (2008) Theorem 2: turn `o->` and `--o` into `-->`, and orient the `o-o` part without new colliders,
/// here by maximum cardinality search.
pub(super) fn without_circles(graph: &MixedGraph) -> MixedGraph {
    let mut oriented = graph.clone();
    let mut visited = FixedBitSet::with_capacity(graph.node_count());
    let mut visited_neighbours = vec![0; graph.node_count()];
    let mut queue: BinaryHeap<(usize, usize)> = (0..graph.node_count()).map(|v| (0, v)).collect();
    while let Some((_, v)) = queue.pop() {
        if visited.put(v) {
            continue;
        }
        for edge in graph.neighbours(v).iter().filter(|edge| edge.near == Circle) {
            let undecided = edge.far == Circle && !visited[edge.node];
            if undecided {
                visited_neighbours[edge.node] += 1;
                queue.push((visited_neighbours[edge.node], edge.node));
            }
            if undecided || edge.far == Arrow {
                oriented.set_edge(v, edge.node, Tail, Arrow);
            } else if edge.far == Tail {
                oriented.set_edge(v, edge.node, Arrow, Tail);
            }
        }
    }
    oriented
}
