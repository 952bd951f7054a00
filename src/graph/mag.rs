//! Maximal ancestral graphs.

use fixedbitset::FixedBitSet;

use super::{CausalGraph, Mark, MixedGraph, SelectedGraph};

/// A maximal ancestral graph: two nodes are adjacent when no set separates them, and a tail marks an
/// ancestor of the other end or of the selection, an arrowhead an ancestor of neither.
#[derive(Clone, Debug, PartialEq, Eq, Hash, derive_more::Deref)]
pub struct Mag(MixedGraph);

impl CausalGraph {
    /// The MAG with the same separations and the same ancestry.
    pub fn to_mag(&self) -> Mag {
        self.mag_from_ancestors(&self.ancestor_sets())
    }

    pub(crate) fn mag_from_ancestors(&self, ancestors: &[FixedBitSet]) -> Mag {
        let mut graph = MixedGraph::new(self.node_count());
        let mark = |at: usize, other: usize| if ancestors[other][at] { Mark::Tail } else { Mark::Arrow };
        for (a, b) in self.directed().chain(self.bidirected()).chain(self.induced_pairs(ancestors)) {
            graph.set_edge(a, b, mark(a, b), mark(b, a));
        }
        Mag(graph)
    }
}

impl Mag {
    /// The graph as a MAG, if it is ancestral and maximal and has no circles.
    pub fn new(graph: &MixedGraph) -> Option<Mag> {
        Some(literal(graph)?.to_mag()).filter(|mag| mag.0 == *graph)
    }

    pub(super) fn unchecked(graph: MixedGraph) -> Mag {
        Mag(graph)
    }

    pub(super) fn into_marks(self) -> MixedGraph {
        self.0
    }

    /// The causal graph with exactly these edges, which is one of many that have this MAG. Undirected edges become
    /// arrows, as [`SelectedGraph::to_causal`] says.
    pub fn to_causal(&self) -> CausalGraph {
        literal(self).expect("a MAG is ancestral").to_causal()
    }

    /// The MAG without the edges of some nodes.
    pub(crate) fn keeping(mut self, is_kept: impl Fn(usize) -> bool) -> Mag {
        let dropped: Vec<_> = self.edges().filter(|edge| !is_kept(edge.0) || !is_kept(edge.1)).collect();
        dropped.into_iter().for_each(|(a, b, ..)| self.0.remove_edge(a, b));
        self
    }
}

fn literal(graph: &MixedGraph) -> Option<SelectedGraph> {
    let undirected =
        graph.edges().filter(|edge| [edge.2, edge.3] == [Mark::Tail; 2]).map(|edge| (edge.0, edge.1));
    SelectedGraph::new(CausalGraph::of_edges(graph.node_count(), graph.edges()).ok()?, undirected.collect())
}
