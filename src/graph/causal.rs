//! Acyclic graphs with directed and bidirected edges (ADMGs, or semi-Markovian graphs).

use fixedbitset::FixedBitSet;
use petgraph::algo::{astar, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use smallvec::SmallVec;

use super::mixed::Mark;
use super::reach::reach;

type Nodes = SmallVec<[usize; 4]>;

/// Why a list of edges is no causal graph.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GraphError {
    /// An edge names a node past the last.
    #[error("an edge names node {0}, which the graph does not have")]
    UnknownNode(usize),
    /// The nodes of a directed cycle in order, or the one node of a loop.
    #[error("the nodes {0:?} form a cycle")]
    Cycle(Vec<usize>),
}

/// An acyclic graph in which `a -> b` is a direct cause and `a <-> b` a hidden common cause.
///
/// A pair may have both. Every list of nodes that a method returns is sorted, unless it is an order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CausalGraph {
    parents: Vec<Nodes>,
    children: Vec<Nodes>,
    spouses: Vec<Nodes>,
    order: Vec<usize>,
}

impl CausalGraph {
    /// The graph on `0..nodes` with these arrows (cause, effect) and bidirected edges. Repeats count once.
    pub fn new(
        nodes: usize,
        directed: impl IntoIterator<Item = (usize, usize)>,
        bidirected: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, GraphError> {
        let check = |a: usize, b: usize| match a.max(b) {
            last if last >= nodes => Err(GraphError::UnknownNode(last)),
            _ if a == b => Err(GraphError::Cycle(vec![a])),
            _ => Ok(()),
        };
        let lists = || vec![Nodes::new(); nodes];
        let (mut parents, mut children, mut spouses) = (lists(), lists(), lists());
        for (a, b) in directed {
            check(a, b)?;
            children[a].push(b);
            parents[b].push(a);
        }
        for (a, b) in bidirected {
            check(a, b)?;
            spouses[a].push(b);
            spouses[b].push(a);
        }
        for list in parents.iter_mut().chain(&mut children).chain(&mut spouses) {
            list.sort_unstable();
            list.dedup();
        }
        let order = topological_order(&children)?;
        Ok(Self { parents, children, spouses, order })
    }

    /// The DAG with these arrows.
    pub fn dag(nodes: usize, arrows: impl IntoIterator<Item = (usize, usize)>) -> Result<Self, GraphError> {
        Self::new(nodes, arrows, [])
    }

    /// The graph of those marked edges that are `-->` or `<->`.
    pub(crate) fn of_edges(
        nodes: usize,
        edges: impl IntoIterator<Item = (usize, usize, Mark, Mark)>,
    ) -> Result<Self, GraphError> {
        let (mut directed, mut bidirected) = (Vec::new(), Vec::new());
        for edge in edges {
            match edge {
                (a, b, Mark::Tail, Mark::Arrow) | (b, a, Mark::Arrow, Mark::Tail) => directed.push((a, b)),
                (a, b, Mark::Arrow, Mark::Arrow) => bidirected.push((a, b)),
                _ => {}
            }
        }
        Self::new(nodes, directed, bidirected)
    }

    /// The graph with only those arrows and bidirected edges that pass these tests.
    pub(crate) fn keeping(
        &self,
        arrow: impl Fn(usize, usize) -> bool,
        bidirected: impl Fn(usize, usize) -> bool,
    ) -> Self {
        let (arrows, pairs) = (
            self.directed().filter(|&(a, b)| arrow(a, b)),
            self.bidirected().filter(|&(a, b)| bidirected(a, b)),
        );
        Self::new(self.node_count(), arrows, pairs).expect("removing edges closes no cycle")
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.parents.len()
    }

    /// The direct causes of `v`.
    pub fn parents(&self, v: usize) -> &[usize] {
        &self.parents[v]
    }

    /// The direct effects of `v`.
    pub fn children(&self, v: usize) -> &[usize] {
        &self.children[v]
    }

    /// The nodes that share a bidirected edge with `v`.
    pub fn spouses(&self, v: usize) -> &[usize] {
        &self.spouses[v]
    }

    /// Every arrow, as (cause, effect).
    pub fn directed(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.children.iter().enumerate().flat_map(|(a, list)| list.iter().map(move |&b| (a, b)))
    }

    /// Every bidirected edge once, the smaller node first.
    pub fn bidirected(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let ends = self.spouses.iter().enumerate().flat_map(|(a, list)| list.iter().map(move |&b| (a, b)));
        ends.filter(|(a, b)| a < b)
    }

    /// The nodes with causes before effects. Equal graphs have the same order.
    pub fn topological_order(&self) -> &[usize] {
        &self.order
    }

    /// These nodes and their ancestors.
    pub fn ancestors(&self, of: impl IntoIterator<Item = usize>) -> FixedBitSet {
        self.free_ancestors(of, |_| false)
    }

    /// The same under an intervention: no variable that `is_set` counts, nor any that acts only through those.
    pub(crate) fn free_ancestors(
        &self,
        of: impl IntoIterator<Item = usize>,
        is_set: impl Fn(usize) -> bool,
    ) -> FixedBitSet {
        reach(self.node_count(), of, |v| self.parents[v].iter().copied().filter(|&u| !is_set(u)))
    }

    /// These nodes and their descendants.
    pub fn descendants(&self, of: impl IntoIterator<Item = usize>) -> FixedBitSet {
        reach(self.node_count(), of, |v| self.children[v].iter().copied())
    }

    /// Each node's ancestors, itself included.
    pub fn ancestor_sets(&self) -> Vec<FixedBitSet> {
        let mut sets = vec![FixedBitSet::new(); self.node_count()];
        for &v in &self.order {
            let mut set = FixedBitSet::with_capacity(self.node_count());
            set.insert(v);
            self.parents[v].iter().for_each(|&parent| set.union_with(&sets[parent]));
            sets[v] = set;
        }
        sets
    }

    /// The bidirected components (districts, or c-components), ordered by their first node.
    pub fn districts(&self) -> Vec<Vec<usize>> {
        components(self.node_count(), self.bidirected())
    }
}

/// The connected components of an undirected graph, ordered by their first node.
pub(crate) fn components(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::<usize>::new(nodes);
    for (a, b) in edges {
        sets.union(a, b);
    }
    let mut place = vec![None; nodes];
    let mut found: Vec<Vec<usize>> = Vec::new();
    for (v, root) in sets.into_labeling().into_iter().enumerate() {
        let at = *place[root].get_or_insert_with(|| {
            found.push(Vec::new());
            found.len() - 1
        });
        found[at].push(v);
    }
    found
}

fn topological_order(children: &[Nodes]) -> Result<Vec<usize>, GraphError> {
    let mut graph = DiGraph::<(), (), usize>::with_capacity(children.len(), 2 * children.len());
    for _ in children {
        graph.add_node(());
    }
    for (a, list) in children.iter().enumerate() {
        graph.extend_with_edges(list.iter().map(|&b| (a, b)));
    }
    let indices = |nodes: Vec<NodeIndex<usize>>| nodes.into_iter().map(NodeIndex::index).collect();
    toposort(&graph, None).map(indices).map_err(|_| {
        let components = petgraph::algo::kosaraju_scc(&graph);
        let cycle = components
            .iter()
            .find(|nodes| nodes.len() > 1)
            .and_then(|nodes| astar(&graph, nodes[0], |v| graph.contains_edge(v, nodes[0]), |_| 1, |_| 0));
        GraphError::Cycle(cycle.map(|(_, path)| indices(path)).unwrap_or_default())
    })
}
