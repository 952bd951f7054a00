//! What is known about each edge that the graph may have.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::graph::{CausalGraph, GraphError, reach};

/// Up to this probability an edge is not found, whatever was run. The first graph's own edges start well above it.
pub(crate) const UNLIKELY: f64 = 0.03;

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
    /// The first graph denies this direction, and no other arrow explains the link.
    Reversal,
    /// The first graph does not allow it, and the experiments speak for it.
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
    /// The probability that the causal graph has it, once experiments have judged it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// In graphs from version 0.1.0, which have no probabilities: the adjusted p-value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub p: Option<f64>,
    /// The rows of its own experiments. All others count towards its probability too.
    pub rows: usize,
}

impl<V> Candidate<V> {
    /// Whether the graph has the edge. An untested one is kept, unless it is only being made sure of.
    pub fn is_kept(&self) -> bool {
        let is_plausible = self.probability.map_or(self.origin != Origin::Reversal, |p| p > UNLIKELY);
        self.status == Status::Found || (self.status == Status::Untested && is_plausible)
    }

    pub(crate) fn with_ends<W: Ord>(&self, a: W, b: W) -> Candidate<W> {
        let Self { kind, origin, status, obstacle, probability, p, rows, .. } = *self;
        let (a, b) = if kind == EdgeKind::Confounder && b < a { (b, a) } else { (a, b) };
        Candidate { kind, a, b, origin, status, obstacle, probability, p, rows }
    }
}

impl Candidate<usize> {
    pub(crate) fn open(kind: EdgeKind, a: usize, b: usize, origin: Origin) -> Self {
        let obstacle = Some(Obstacle::NoExperiment);
        Self { kind, a, b, origin, status: Status::Untested, obstacle, probability: None, p: None, rows: 0 }
            .with_ends(a, b)
    }

    pub(crate) fn decide(&mut self, status: Status) {
        (self.status, self.obstacle) = (status, None);
    }

    pub(crate) fn key(&self) -> (EdgeKind, usize, usize) {
        (self.kind, self.a, self.b)
    }
}

/// Each edge of a graph, as [`Candidate::key`] gives it.
pub(crate) fn edges_of(graph: &CausalGraph) -> impl Iterator<Item = (EdgeKind, usize, usize)> + '_ {
    let arrows = graph.directed().map(|(a, b)| (EdgeKind::Arrow, a, b));
    arrows.chain(graph.bidirected().map(|(a, b)| (EdgeKind::Confounder, a, b)))
}

pub(crate) fn kept_graph(nodes: usize, candidates: &[Candidate<usize>]) -> Result<CausalGraph, GraphError> {
    let edges = |kind| candidates.iter().filter(move |f| f.kind == kind && f.is_kept()).map(|f| (f.a, f.b));
    CausalGraph::new(nodes, edges(EdgeKind::Arrow), edges(EdgeKind::Confounder))
}

/// A variable at which the experiments overruled the first graph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reopened {
    /// Its name.
    pub variable: String,
    /// Why, in words.
    pub reason: String,
}

/// Some of the candidate arrows as a graph, which may have cycles.
pub(crate) struct Envelope {
    pub parents: Vec<Vec<usize>>,
}

impl Envelope {
    pub fn new(
        nodes: usize,
        candidates: &[Candidate<usize>],
        include: impl Fn(&Candidate<usize>) -> bool,
    ) -> Self {
        let mut parents = vec![Vec::new(); nodes];
        for arrow in candidates.iter().filter(|edge| edge.kind == EdgeKind::Arrow && include(edge)) {
            parents[arrow.b].push(arrow.a);
        }
        Self { parents }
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
