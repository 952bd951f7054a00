//! Maximal ancestral graphs, without selection bias (Richardson and Spirtes 2002).

use std::fmt;

use super::dag::SmallDag;
use super::nodes::{MAX_NODES, NodeSet, letter, pairs};
use super::separation::{CiQuery, QuerySet, m_separated};

/// A MAG on at most five nodes: a DAG, and bidirected edges between nodes that are not each other's
/// ancestors, such that some set m-separates each non-adjacent pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SmallMag {
    pub(crate) directed: SmallDag,
    spouses: [NodeSet; MAX_NODES],
}

impl SmallMag {
    /// Every MAG whose directed edges are those of the DAG, with its m-separations.
    pub(crate) fn all_over(directed: SmallDag) -> impl Iterator<Item = (Self, QuerySet)> {
        let is_ancestor = |a, b| directed.ancestors(NodeSet::only(b)).contains(a);
        let mut ancestral = vec![Self { directed, spouses: [NodeSet::EMPTY; MAX_NODES] }];
        for (a, b) in pairs(directed.len()).filter(|&(a, b)| !is_ancestor(a, b) && !is_ancestor(b, a)) {
            ancestral = ancestral.into_iter().flat_map(|graph| [graph, graph.with_spouses(a, b)]).collect();
        }
        ancestral.into_iter().filter_map(|graph| Some((graph, graph.separations_if_maximal()?)))
    }

    fn with_spouses(mut self, a: u8, b: u8) -> Self {
        self.spouses[usize::from(a)] = self.spouses[usize::from(a)].with(b);
        self.spouses[usize::from(b)] = self.spouses[usize::from(b)].with(a);
        self
    }

    fn separations_if_maximal(self) -> Option<QuerySet> {
        let (nodes, none) = (self.directed.len(), QuerySet::default());
        let separates = |&query: &CiQuery| m_separated(&self.directed.parents, &self.spouses, &[], query);
        pairs(nodes).filter(|&(x, y)| !self.adjacent(x, y)).try_fold(none, |all, (x, y)| {
            let of_pair: QuerySet = CiQuery::about(x, y, nodes).filter(separates).collect();
            (of_pair != none).then(|| all | of_pair)
        })
    }

    /// Whether no edge has an arrowhead at `v`.
    pub(crate) fn is_root(self, v: u8) -> bool {
        (self.directed.parents[usize::from(v)] | self.spouses[usize::from(v)]).is_empty()
    }

    /// The separations once undirected edges join each root to its `neighbours`.
    pub(crate) fn separations_with(self, neighbours: &[NodeSet; MAX_NODES]) -> QuerySet {
        let separates =
            |&query: &CiQuery| m_separated(&self.directed.parents, &self.spouses, neighbours, query);
        CiQuery::all(self.directed.len()).filter(separates).collect()
    }

    pub(crate) fn are_spouses(self, a: u8, b: u8) -> bool {
        self.spouses[usize::from(a)].contains(b)
    }

    pub(crate) fn adjacent(self, a: u8, b: u8) -> bool {
        self.directed.adjacent(a, b) || self.are_spouses(a, b)
    }

    /// The number of edges, of both kinds.
    pub fn edge_count(&self) -> usize {
        pairs(self.directed.len()).filter(|&(a, b)| self.adjacent(a, b)).count()
    }
}

/// The edges, with the nodes named A to E: `B->C A<->C`.
impl fmt::Display for SmallMag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let directed = self.directed.edges().map(|(a, b)| (a, "->", b));
        let spouses = pairs(self.directed.len()).filter(|&(a, b)| self.are_spouses(a, b));
        let edges = directed.chain(spouses.map(|(a, b)| (a, "<->", b)));
        let edges: Vec<_> = edges.map(|(a, arrow, b)| format!("{}{arrow}{}", letter(a), letter(b))).collect();
        if edges.is_empty() { f.pad("no edges") } else { f.pad(&edges.join(" ")) }
    }
}
