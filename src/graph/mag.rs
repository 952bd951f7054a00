//! Maximal ancestral graphs.

use fixedbitset::FixedBitSet;

use super::{CausalGraph, Mark, MixedGraph};

/// A maximal ancestral graph: two nodes are adjacent when no set separates them, and a tail marks an
/// ancestor of the other end, an arrowhead a non-ancestor.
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
        Some(CausalGraph::of_edges(graph.node_count(), graph.edges()).ok()?.to_mag())
            .filter(|mag| mag.0 == *graph)
    }

    /// The causal graph with exactly these edges. It is one of many that have this MAG.
    pub fn to_causal(&self) -> CausalGraph {
        CausalGraph::of_edges(self.node_count(), self.edges()).expect("a MAG is acyclic")
    }
}
