//! A graph whose nodes have names, and its edges as our files list them.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::causal::{CausalGraph, GraphError};
use super::mixed::MixedGraph;

/// A graph and the names of its nodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedGraph {
    /// Distinct names, in the order of the nodes.
    pub names: Vec<String>,
    /// The edges.
    pub graph: AnyGraph,
}

/// The two kinds of graph that files hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AnyGraph {
    /// Marks that may leave things open, as a PAG's do.
    Marked(MixedGraph),
    /// A full account of what causes what.
    Causal(CausalGraph),
}

impl NamedGraph {
    /// What is seen of a causal graph in rows that were chosen by the `selected` nodes, without those and the `latent`.
    pub(crate) fn seen(
        names: &[String],
        graph: &CausalGraph,
        latent: &[usize],
        selected: &[usize],
    ) -> Result<Self, GraphError> {
        let observed =
            (0..names.len()).filter(|v| !latent.contains(v) && !selected.contains(v)).collect_vec();
        let graph = graph.project(&[&observed, selected].concat())?;
        let graph = match selected {
            [] => AnyGraph::Causal(graph),
            _ => {
                let (mag, mut marks) = (
                    graph.selected_by(observed.len()..graph.node_count()).to_mag(),
                    MixedGraph::new(observed.len()),
                );
                mag.edges()
                    .filter(|edge| edge.1 < observed.len())
                    .for_each(|(a, b, x, y)| marks.set_edge(a, b, x, y));
                AnyGraph::Marked(marks)
            }
        };
        Ok(Self { names: observed.into_iter().map(|v| names[v].clone()).collect(), graph })
    }
}

/// Why some edges are no causal graph.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum NamedGraphError {
    #[error("an edge names {0:?}, which is no variable")]
    Stray(String),
    #[error("the graph has the cycle {}; remove or reverse one of these arrows", .0.iter().chain(.0.first()).join(" -> "))]
    Cycle(Vec<String>),
}

impl GraphError {
    /// The same error, with the nodes by name.
    pub(crate) fn named(self, names: &[impl AsRef<str>]) -> NamedGraphError {
        match self {
            Self::Cycle(nodes) => {
                NamedGraphError::Cycle(nodes.iter().map(|&v| names[v].as_ref().into()).collect())
            }
            Self::UnknownNode(v) => NamedGraphError::Stray(v.to_string()),
        }
    }
}

/// Some arrows and bidirected edges, by the names of their ends. They need not make a graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedEdges {
    /// The arrows, as (cause, effect).
    pub directed: Vec<(String, String)>,
    /// The pairs with a hidden common cause.
    pub bidirected: Vec<(String, String)>,
}

impl NamedEdges {
    /// The edges of a graph whose node `i` has the `i`-th name.
    pub fn new(names: &[impl AsRef<str>], graph: &CausalGraph) -> Self {
        let name = |(a, b): (usize, usize)| (names[a].as_ref().into(), names[b].as_ref().into());
        Self {
            directed: graph.directed().map(name).collect(),
            bidirected: graph.bidirected().map(name).collect(),
        }
    }

    /// The edges that the other list lacks.
    pub(crate) fn without(&self, other: &Self) -> Self {
        let only = |own: &[(String, String)], other: &[_]| {
            own.iter().filter(|edge| !other.contains(*edge)).cloned().collect()
        };
        Self {
            directed: only(&self.directed, &other.directed),
            bidirected: only(&self.bidirected, &other.bidirected),
        }
    }

    /// Each edge as dagitty writes it, such as `a -> b`.
    pub(crate) fn in_words(&self) -> Vec<String> {
        let arrows = self.directed.iter().map(|(a, b)| format!("{a} -> {b}"));
        arrows.chain(self.bidirected.iter().map(|(a, b)| format!("{a} <-> {b}"))).collect()
    }

    /// The graph that they make over these names.
    pub(crate) fn bind(&self, names: &[impl AsRef<str>]) -> Result<CausalGraph, NamedGraphError> {
        let node = node_finder(names);
        let edges = |edges: &[(String, String)]| {
            edges.iter().map(|(a, b)| Ok((node(a)?, node(b)?))).collect::<Result<Vec<_>, _>>()
        };
        CausalGraph::new(names.len(), edges(&self.directed)?, edges(&self.bidirected)?)
            .map_err(|error| error.named(names))
    }
}

/// Looks up names among many.
pub(crate) fn node_finder(names: &[impl AsRef<str>]) -> impl Fn(&str) -> Result<usize, NamedGraphError> {
    let nodes: FxHashMap<&str, usize> = names.iter().map(AsRef::as_ref).zip(0..).collect();
    move |name| nodes.get(name).copied().ok_or_else(|| NamedGraphError::Stray(name.into()))
}
