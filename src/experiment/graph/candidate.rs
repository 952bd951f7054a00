//! What is known about each edge that the graph may have.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::graph::{CausalGraph, GraphError, reach};

/// The two kinds of edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    /// `a` is a direct cause of `b`.
    Arrow,
    /// A hidden cause acts on both.
    Confounder,
}

/// Why an edge is a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The first graph has this arrow for certain.
    Expected,
    /// The first graph allows it.
    Possible,
    /// The first graph joins the pair but denies this direction, and no other arrow explains the link.
    Reversal,
    /// The experiments contradicted the first graph at one of its ends.
    Reopened,
}

/// What the experiments say about an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// They show it.
    Found,
    /// They could have shown it and do not. A weak edge may still be there.
    NotFound,
    /// They do not decide it.
    Untested,
}

/// Why an edge is undecided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// No experiment so far bears on it.
    NoExperiment,
    /// There are signs of it, too weak to count.
    Suggestive,
    /// The experiments within reach cannot tell it from an indirect link.
    Indirect,
}

/// A candidate edge, and what became of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, derive_more::Display)]
#[display("{a} {} {b}", if *kind == EdgeKind::Arrow { "->" } else { "<->" })]
pub struct Candidate<V = String> {
    /// Its kind.
    pub kind: EdgeKind,
    /// The cause, or one end of a confounder.
    pub a: V,
    /// The effect, or the other end.
    pub b: V,
    /// Why it is a candidate.
    pub origin: Origin,
    /// What the experiments say.
    pub status: Status,
    /// Why it is untested, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Obstacle>,
    /// The p-value, adjusted for all tests of its kind. An arrow ruled out by its reverse has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub p: Option<f64>,
    /// The rows behind the test.
    pub rows: usize,
}

impl<V> Candidate<V> {
    /// Whether the graph has the edge. An untested one is kept, unless the first graph denied it.
    pub fn is_kept(&self) -> bool {
        self.status == Status::Found || (self.status == Status::Untested && self.origin != Origin::Reversal)
    }

    pub(crate) fn with_ends<W: Ord>(&self, a: W, b: W) -> Candidate<W> {
        let Self { kind, origin, status, obstacle, p, rows, .. } = *self;
        let (a, b) = if kind == EdgeKind::Confounder && b < a { (b, a) } else { (a, b) };
        Candidate { kind, a, b, origin, status, obstacle, p, rows }
    }
}

impl Candidate<usize> {
    pub(crate) fn open(kind: EdgeKind, a: usize, b: usize, origin: Origin) -> Self {
        let obstacle = Some(Obstacle::NoExperiment);
        Self { kind, a, b, origin, status: Status::Untested, obstacle, p: None, rows: 0 }.with_ends(a, b)
    }

    pub(crate) fn key(&self) -> (EdgeKind, usize, usize) {
        (self.kind, self.a, self.b)
    }
}

pub(crate) fn kept_graph(nodes: usize, candidates: &[Candidate<usize>]) -> Result<CausalGraph, GraphError> {
    let edges = |kind| candidates.iter().filter(move |f| f.kind == kind && f.is_kept()).map(|f| (f.a, f.b));
    CausalGraph::new(nodes, edges(EdgeKind::Arrow), edges(EdgeKind::Confounder))
}

/// A variable all of whose possible parents and confounders became candidates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reopened {
    /// Its name.
    pub variable: String,
    /// Why, in words.
    pub reason: String,
}

/// Some of the candidates as a graph, which may have cycles.
pub(crate) struct Envelope {
    pub parents: Vec<Vec<usize>>,
    pub spouses: Vec<Vec<usize>>,
}

impl Envelope {
    pub fn new(
        nodes: usize,
        candidates: &[Candidate<usize>],
        include: impl Fn(&Candidate<usize>) -> bool,
    ) -> Self {
        let mut envelope = Self { parents: vec![Vec::new(); nodes], spouses: vec![Vec::new(); nodes] };
        for candidate in candidates.iter().filter(|candidate| include(candidate)) {
            if candidate.kind == EdgeKind::Arrow {
                envelope.parents[candidate.b].push(candidate.a);
            } else {
                envelope.spouses[candidate.a].push(candidate.b);
                envelope.spouses[candidate.b].push(candidate.a);
            }
        }
        envelope
    }

    /// These nodes and their possible ancestors, going no further up than a node that `is_cut`.
    pub fn ancestors(
        &self,
        of: impl IntoIterator<Item = usize>,
        is_cut: impl Fn(usize) -> bool,
    ) -> FixedBitSet {
        reach(self.parents.len(), of, |v| if is_cut(v) { &[][..] } else { &self.parents[v] }.iter().copied())
    }

    /// What to set in order to test the arrow `u -> v`.
    pub fn for_arrow(&self, u: usize, v: usize) -> Vec<usize> {
        self.parents[v].iter().copied().chain([u]).unique().collect()
    }

    /// What to set in order to see a hidden cause of `a` and `b`.
    pub fn for_confounder(&self, a: usize, b: usize) -> Vec<usize> {
        let parents = self.parents[a].iter().chain(&self.parents[b]).copied();
        parents.filter(|&u| u != a && u != b).unique().collect()
    }

    /// The arrows between `a` and `b`. Under one, a hidden cause shows only against runs that set its tail.
    pub fn arrows_between(&self, a: usize, b: usize) -> impl Iterator<Item = (usize, usize)> + '_ {
        [(a, b), (b, a)].into_iter().filter(|(u, v)| self.parents[*v].contains(u))
    }
}
