//! Graphs with at most one edge per pair and a mark at each end: the storage of MAGs and PAGs.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// What one end of an edge says about the variable there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// It is a cause (an ancestor) of the other end.
    Tail,
    /// It is no cause of the other end.
    Arrow,
    /// Either may hold.
    Circle,
}

impl Mark {
    /// An edge as Tetrad writes it, such as `o->`.
    pub fn edge_symbol(left: Mark, right: Mark) -> String {
        let symbol = |mark: Mark, arrow: char| ['-', arrow, 'o'][mark as usize];
        String::from_iter([symbol(left, '<'), '-', symbol(right, '>')])
    }

    /// Whether an edge reads better from its second end, as `B --> A` does for `A <-- B`.
    pub(crate) fn points_back(first: Mark, second: Mark) -> bool {
        let rank = |mark: Mark| [0, 2, 1][mark as usize];
        rank(first) > rank(second)
    }
}

/// An edge as seen from one of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Neighbour {
    /// The other end.
    pub node: usize,
    /// The mark at this end.
    pub near: Mark,
    /// The mark at the other end.
    pub far: Mark,
}

/// A graph with a [`Mark`] at each end of each edge, and no promise that the marks make sense.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MixedGraph {
    /// Sorted by node; each edge is stored at both ends.
    neighbours: Vec<SmallVec<[Neighbour; 4]>>,
}

impl MixedGraph {
    /// The graph on `0..nodes` without edges.
    pub fn new(nodes: usize) -> Self {
        Self { neighbours: vec![SmallVec::new(); nodes] }
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.neighbours.len()
    }

    /// The edges at `v`, sorted by their other end.
    pub fn neighbours(&self, v: usize) -> &[Neighbour] {
        &self.neighbours[v]
    }

    /// Every edge once, as (a, b, mark at a, mark at b) with a < b.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, Mark, Mark)> + '_ {
        self.neighbours.iter().enumerate().flat_map(|(a, list)| {
            list.iter().filter(move |edge| a < edge.node).map(move |edge| (a, edge.node, edge.near, edge.far))
        })
    }

    /// The marks at `a` and at `b`, if they are adjacent.
    pub fn marks(&self, a: usize, b: usize) -> Option<(Mark, Mark)> {
        self.find(a, b).ok().map(|at| (self.neighbours[a][at].near, self.neighbours[a][at].far))
    }

    /// Whether `a` and `b` share an edge.
    pub fn adjacent(&self, a: usize, b: usize) -> bool {
        self.find(a, b).is_ok()
    }

    /// Whether the edge `a --> b` is present.
    pub fn is_directed(&self, a: usize, b: usize) -> bool {
        self.marks(a, b) == Some((Mark::Tail, Mark::Arrow))
    }

    /// Adds the edge between two distinct nodes, or replaces its marks.
    pub fn set_edge(&mut self, a: usize, b: usize, mark_a: Mark, mark_b: Mark) {
        for (v, node, near, far) in [(a, b, mark_a, mark_b), (b, a, mark_b, mark_a)] {
            let edge = Neighbour { node, near, far };
            match self.find(v, node) {
                Ok(at) => self.neighbours[v][at] = edge,
                Err(at) => self.neighbours[v].insert(at, edge),
            }
        }
    }

    /// Removes the edge, if there is one.
    pub fn remove_edge(&mut self, a: usize, b: usize) {
        self.neighbours[a].retain(|edge| edge.node != b);
        self.neighbours[b].retain(|edge| edge.node != a);
    }

    fn find(&self, a: usize, b: usize) -> Result<usize, usize> {
        self.neighbours[a].binary_search_by_key(&b, |edge| edge.node)
    }
}
