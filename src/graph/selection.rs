//! Graphs of rows that were selected. Selection joins its causes by undirected edges (Richardson and Spirtes 2002).

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::Mark::{Arrow, Tail};
use super::causal::components;
use super::{CausalGraph, Mag, MixedGraph, reach};

/// A causal graph in which no edge points to a cause of the selection, and those are joined by undirected edges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SelectedGraph {
    /// The arrows and the bidirected edges.
    pub graph: CausalGraph,
    /// The other edges, each with its smaller node first.
    pub undirected: Vec<(usize, usize)>,
}

impl From<CausalGraph> for SelectedGraph {
    fn from(graph: CausalGraph) -> Self {
        Self { graph, undirected: Vec::new() }
    }
}

impl CausalGraph {
    /// What is seen of the graph if each of these nodes affects, on its own, whether a row is recorded.
    pub fn selected_by(&self, causes: impl IntoIterator<Item = usize>) -> SelectedGraph {
        let above = self.ancestors(causes);
        let (mut directed, mut bidirected, mut undirected) = (
            self.directed().filter(|&(_, b)| !above[b]).collect_vec(),
            self.bidirected().filter(|&(a, b)| !above[a] && !above[b]).collect_vec(),
            BTreeSet::new(),
        );
        // Every collider above the selection is open, which ties together all that point into one district.
        let inner = self.bidirected().filter(|&(a, b)| above[a] && above[b]);
        for district in components(self.node_count(), inner).into_iter().filter(|members| above[members[0]]) {
            let family = district.iter().flat_map(|&v| self.parents(v)).chain(&district).copied();
            let family = family.sorted_unstable().dedup().collect_vec();
            let outside =
                district.iter().flat_map(|&v| self.spouses(v)).copied().filter(|&v| !above[v]).unique();
            undirected.extend(family.iter().copied().array_combinations().map(|[a, b]| (a, b)));
            directed.extend(family.into_iter().cartesian_product(outside.clone()));
            bidirected.extend(outside.array_combinations().map(|[a, b]| (a, b)));
        }
        let graph = Self::new(self.node_count(), directed, bidirected)
            .expect("the new arrows leave an ancestral set");
        SelectedGraph { graph, undirected: undirected.into_iter().collect() }
    }
}

impl SelectedGraph {
    /// `None` if an undirected edge is no pair of its nodes, or has an arrowhead at one end.
    pub fn new(graph: CausalGraph, undirected: Vec<(usize, usize)>) -> Option<Self> {
        let is_root =
            |v: usize| v < graph.node_count() && graph.parents(v).is_empty() && graph.spouses(v).is_empty();
        undirected
            .iter()
            .all(|&(a, b)| a < b && is_root(a) && is_root(b))
            .then_some(Self { graph, undirected })
    }

    /// The MAG with the same separations.
    pub fn to_mag(&self) -> Mag {
        let mut marks = self.graph.to_mag().into_marks();
        self.undirected.iter().for_each(|&(a, b)| marks.set_edge(a, b, Tail, Tail));
        Mag::unchecked(marks)
    }

    /// For each node, itself and all from which arrows and undirected edges lead to it. Each of those causes it, or
    /// causes the selection, and no other node causes it.
    pub fn anterior_sets(&self) -> Vec<FixedBitSet> {
        let mut sets = self.graph.ancestor_sets();
        if !self.undirected.is_empty() {
            let joined = components(sets.len(), self.undirected.iter().copied());
            for (members, set) in joined.iter().filter(|own| own.len() > 1).cartesian_product(0..sets.len()) {
                if members.iter().any(|&v| sets[set][v]) {
                    sets[set].extend(members.iter().copied());
                }
            }
        }
        sets
    }

    /// A graph without selection that claims no separation that this one lacks. It has them all, unless undirected
    /// edges form a ring of four or more: that gets chords.
    pub fn to_causal(&self) -> CausalGraph {
        if self.undirected.is_empty() {
            return self.graph.clone();
        }
        let mut around = vec![BTreeSet::new(); self.graph.node_count()];
        for (a, b) in self.undirected.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
            around[a].insert(b);
        }
        let mut arrows = self.graph.directed().collect_vec();
        let gaps = |around: &[BTreeSet<usize>], v: usize| {
            around[v].iter().array_combinations().filter(|[a, b]| !around[**a].contains(b)).count()
        };
        while let Some(sink) =
            (0..around.len()).filter(|&v| !around[v].is_empty()).min_by_key(|&v| gaps(&around, v))
        {
            let parents = std::mem::take(&mut around[sink]);
            for &parent in &parents {
                around[parent].extend(&parents);
                around[parent].retain(|&v| v != parent && v != sink);
                arrows.push((parent, sink));
            }
        }
        CausalGraph::new(around.len(), arrows, self.graph.bidirected())
            .expect("each node was a sink of the rest")
    }
}

impl MixedGraph {
    /// Whether some edge has a tail and no arrowhead, which only selection explains.
    pub fn shows_selection(&self) -> bool {
        self.edges().any(|(_, _, at_a, at_b)| at_a.min(at_b) == Tail && ![at_a, at_b].contains(&Arrow))
    }

    /// Whether no arrowhead rules out that `v` causes the selection.
    pub fn may_cause_selection(&self, v: usize) -> bool {
        self.neighbours(v).iter().all(|edge| edge.near != Arrow)
    }

    /// A minimal set that separates two nodes which undirected edges connect.
    pub(crate) fn ring_separator(&self, a: usize, b: usize) -> Option<Vec<usize>> {
        let around = |v: usize| {
            self.neighbours(v)
                .iter()
                .filter(|edge| (edge.near, edge.far) == (Tail, Tail))
                .map(|edge| edge.node)
        };
        let beyond = reach(self.node_count(), [b], |v| around(v).filter(move |_| !self.adjacent(a, v)));
        Some(around(a).filter(|&v| beyond[v]).collect_vec())
            .filter(|set| !set.is_empty() && !self.adjacent(a, b))
    }
}
