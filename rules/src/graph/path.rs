//! Paths, which repeat no node, and when a conditioning set leaves one open.

use super::dag::SmallDag;
use super::nodes::{MAX_NODES, NodeSet, pairs};
use super::separation::CiQuery;

/// A sequence of distinct nodes, each adjacent to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path {
    nodes: [u8; MAX_NODES],
    len: usize,
}

impl Path {
    /// The nodes, from one end to the other.
    pub fn nodes(&self) -> &[u8] {
        &self.nodes[..self.len]
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = (u8, u8)> {
        self.nodes().windows(2).map(|step| (step[0], step[1]))
    }

    /// Each inner node, between its two neighbours.
    pub(crate) fn triples(&self) -> impl Iterator<Item = (u8, u8, u8)> {
        self.nodes().windows(3).map(|triple| (triple[0], triple[1], triple[2]))
    }

    pub(crate) fn inner_nodes(&self) -> NodeSet {
        self.triples().map(|(_, v, _)| v).collect()
    }

    pub(crate) fn colliders(&self, dag: SmallDag) -> NodeSet {
        self.triples().filter(|&(a, v, b)| dag.is_collider(a, v, b)).map(|(_, v, _)| v).collect()
    }

    /// Whether every arrow points from the first node towards the last.
    pub(crate) fn is_directed(&self, dag: SmallDag) -> bool {
        self.steps().all(|(a, b)| dag.has_arrow(a, b))
    }

    /// Whether no non-collider is given, and each collider is given or has a given descendant.
    pub(crate) fn is_open(&self, dag: SmallDag, given: NodeSet) -> bool {
        self.triples().all(|(a, v, b)| {
            if dag.is_collider(a, v, b) { dag.ancestors(given).contains(v) } else { !given.contains(v) }
        })
    }
}

impl SmallDag {
    /// Every path between two distinct nodes, whichever way its edges point.
    pub(crate) fn paths(self, from: u8, to: u8) -> Vec<Path> {
        let mut finished = Vec::new();
        let mut growing = vec![Path { nodes: [from; MAX_NODES], len: 1 }];
        while let Some(path) = growing.pop() {
            let visited: NodeSet = path.nodes().iter().copied().collect();
            for next in (self.neighbours(path.nodes[path.len - 1]) - visited).iter() {
                let mut longer = Path { len: path.len + 1, ..path };
                longer.nodes[path.len] = next;
                if next == to { finished.push(longer) } else { growing.push(longer) }
            }
        }
        finished
    }

    /// Each query that leaves exactly one path open, with that path.
    pub(crate) fn single_open_paths(self) -> Vec<(CiQuery, Path)> {
        let mut found = Vec::new();
        for (x, y) in pairs(self.len()) {
            let paths = self.paths(x, y);
            for query in CiQuery::about(x, y, self.len()) {
                let mut open = paths.iter().filter(|path| path.is_open(self, query.given));
                if let (Some(&path), None) = (open.next(), open.next()) {
                    found.push((query, path));
                }
            }
        }
        found
    }
}
