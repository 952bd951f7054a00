//! Directed acyclic graphs.

use std::fmt;

use super::nodes::{MAX_NODES, NodeSet, Relabelling, letter, pair_index, pairs};
use super::separation::{CiQuery, QuerySet, m_separated};

/// A DAG on the nodes `0..len()`, at most [`MAX_NODES`] of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SmallDag {
    pub(crate) len: u8,
    /// Empty from `len` on.
    pub(crate) parents: [NodeSet; MAX_NODES],
}

impl SmallDag {
    /// The DAG in which bit `u` of `parents[v]` is the arrow `u -> v`.
    ///
    /// `None` if that has a cycle, more than five nodes, or a parent that is no node.
    pub fn from_parents(parents: &[u8]) -> Option<SmallDag> {
        let into = |(&mask, to): (&u8, u8)| NodeSet(mask).iter().map(move |from| (from, to));
        Self::from_edges(parents.len(), parents.iter().zip(0..).flat_map(into))
    }

    /// The DAG with these arrows, each as (parent, child). `None` in the same cases.
    pub fn from_edges(nodes: usize, edges: impl IntoIterator<Item = (u8, u8)>) -> Option<SmallDag> {
        let add =
            |dag: Self, (from, to): (u8, u8)| (from.max(to) < dag.len).then(|| dag.with_edge(from, to))?;
        edges.into_iter().try_fold((nodes <= MAX_NODES).then(|| Self::empty(nodes))?, add)
    }

    /// The number of nodes.
    #[inline]
    pub fn len(&self) -> usize {
        self.len.into()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The parents of `v`, as a bit mask.
    #[inline]
    pub fn parents(&self, v: usize) -> u8 {
        self.parents.get(v).map_or(0, |parents| parents.0)
    }

    /// The number of edges.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.parents.iter().map(|parents| parents.len()).sum()
    }

    /// The edges, as (parent, child), sorted.
    pub fn edges(self) -> impl Iterator<Item = (u8, u8)> {
        self.nodes().iter().flat_map(move |from| self.children(from).iter().map(move |to| (from, to)))
    }

    /// Whether the nodes in the mask `given` d-separate `x` and `y`.
    ///
    /// # Panics
    /// If `x` or `y` is not a node.
    pub fn separated(&self, x: usize, y: usize, given: u8) -> bool {
        assert!(x < self.len() && y < self.len(), "{x} and {y} must be nodes of the DAG");
        self.separates(CiQuery::new(x as u8, y as u8, NodeSet(given)))
    }

    /// The free parameters of a discrete model in which node `v` has `levels[v]` levels.
    ///
    /// # Panics
    /// If there are fewer levels than nodes.
    pub fn parameters(&self, levels: &[u64]) -> u64 {
        let levels_of = |v: u8| levels[usize::from(v)];
        let rows = |v| self.parents_of(v).iter().map(levels_of).product::<u64>();
        self.nodes().iter().map(|v| levels_of(v).saturating_sub(1) * rows(v)).sum()
    }

    pub(crate) fn empty(nodes: usize) -> Self {
        Self { len: nodes as u8, parents: [NodeSet::EMPTY; MAX_NODES] }
    }

    /// Every DAG on this many nodes.
    pub(crate) fn all(nodes: usize) -> Vec<Self> {
        let mut dags = vec![Self::empty(nodes)];
        for (a, b) in pairs(nodes) {
            let choices = |dag: Self| [Some(dag), dag.with_edge(a, b), dag.with_edge(b, a)];
            dags = dags.into_iter().flat_map(choices).flatten().collect();
        }
        dags
    }

    /// `None` if the edge would close a cycle.
    pub(crate) fn with_edge(mut self, from: u8, to: u8) -> Option<Self> {
        if self.ancestors(NodeSet::only(from)).contains(to) {
            return None;
        }
        self.parents[usize::from(to)] = self.parents_of(to).with(from);
        Some(self)
    }

    /// Deletes the edge between two nodes, whichever way it points.
    pub(crate) fn without_edge(mut self, a: u8, b: u8) -> Self {
        self.parents[usize::from(a)] = self.parents_of(a).without(b);
        self.parents[usize::from(b)] = self.parents_of(b).without(a);
        self
    }

    pub(crate) fn relabelled(self, relabelling: Relabelling) -> Self {
        let mut dag = Self::empty(self.len());
        for v in self.nodes().iter() {
            let parents = self.parents_of(v).iter().map(|parent| relabelling.of(parent));
            dag.parents[usize::from(relabelling.of(v))] = parents.collect();
        }
        dag
    }

    pub(crate) fn nodes(self) -> NodeSet {
        NodeSet::all(self.len())
    }

    pub(crate) fn parents_of(self, v: u8) -> NodeSet {
        self.parents[usize::from(v)]
    }

    pub(crate) fn children(self, v: u8) -> NodeSet {
        self.nodes().iter().filter(|&child| self.has_arrow(v, child)).collect()
    }

    pub(crate) fn neighbours(self, v: u8) -> NodeSet {
        self.parents_of(v) | self.children(v)
    }

    /// For an edge, the nodes that form a triangle with it.
    pub(crate) fn common_neighbours(self, a: u8, b: u8) -> NodeSet {
        self.neighbours(a) & self.neighbours(b)
    }

    pub(crate) fn has_arrow(self, from: u8, to: u8) -> bool {
        self.parents_of(to).contains(from)
    }

    pub(crate) fn adjacent(self, a: u8, b: u8) -> bool {
        self.has_arrow(a, b) || self.has_arrow(b, a)
    }

    pub(crate) fn is_collider(self, before: u8, middle: u8, after: u8) -> bool {
        self.has_arrow(before, middle) && self.has_arrow(after, middle)
    }

    /// The given nodes and all their ancestors.
    pub(crate) fn ancestors(self, mut of: NodeSet) -> NodeSet {
        loop {
            let grown = of.iter().fold(of, |set, v| set | self.parents_of(v));
            if grown == of {
                return of;
            }
            of = grown;
        }
    }

    pub(crate) fn separates(self, query: CiQuery) -> bool {
        m_separated(&self.parents, &[NodeSet::EMPTY; MAX_NODES], &[], query)
    }

    /// I(G): every d-separation.
    pub(crate) fn separations(self) -> QuerySet {
        CiQuery::all(self.len()).filter(|&q| !self.adjacent(q.x, q.y) && self.separates(q)).collect()
    }

    /// A number that two DAGs share exactly when they are Markov equivalent: their size, skeleton and
    /// unshielded colliders. A pair has six bits: one for its edge, or else one for each common child.
    pub(crate) fn class_key(self) -> u64 {
        let of_pair = |(a, b)| {
            let common_children = self.nodes().iter().filter(|&v| self.is_collider(a, v, b));
            let bits =
                if self.adjacent(a, b) { 1 << MAX_NODES } else { common_children.collect::<NodeSet>().0 };
            u64::from(bits) << (6 * pair_index(a, b))
        };
        u64::from(self.len) << 60 | pairs(self.len()).map(of_pair).sum::<u64>()
    }
}

/// The edges, with the nodes named A to E: `A->C B->C`.
impl fmt::Display for SmallDag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let edges: Vec<_> = self.edges().map(|(a, b)| format!("{}->{}", letter(a), letter(b))).collect();
        if edges.is_empty() { f.pad("no edges") } else { f.pad(&edges.join(" ")) }
    }
}
