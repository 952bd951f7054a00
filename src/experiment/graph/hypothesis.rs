//! One causal graph, and a graph that may or may not be one.

use super::candidate::{Candidate, EdgeKind, Origin, kept_graph};
use super::open::OpenGraph;
use super::setup::Setup;
use crate::data::Variable;
use crate::discover::Discovery;
use crate::experiment::Error;
use crate::experiment::tables::axes::names;
use crate::graph::CausalGraph;

/// A causal graph over the variables of a study. Checking, testing and learning need one.
#[derive(Clone, Debug)]
pub struct Hypothesis {
    /// Its variables.
    pub setup: Setup,
    pub(crate) graph: CausalGraph,
}

impl Hypothesis {
    /// The graph whose node `i` is the `i`-th variable. Levels may be left empty, for tables to give.
    pub fn causal(variables: Vec<Variable>, graph: &CausalGraph) -> Result<Self, Error> {
        Belief::causal(variables, graph)?.hypothesis()
    }
}

/// A graph from a file, of which only reading tells whether it is settled.
#[derive(Clone, Debug)]
pub struct Belief {
    /// Every edge that it may have. Even a settled graph can be judged anew.
    pub open: OpenGraph,
    pub(crate) settled: Option<CausalGraph>,
    /// The result that it was made from, if any.
    pub(crate) discovery: Option<Box<Discovery>>,
}

impl From<OpenGraph> for Belief {
    fn from(open: OpenGraph) -> Self {
        Self { open, settled: None, discovery: None }
    }
}

impl Belief {
    /// What discovery left open, with its probabilities.
    pub fn from_discovery(result: Discovery) -> Result<Self, Error> {
        Ok(Self { open: OpenGraph::from_discovery(&result)?, settled: None, discovery: Some(result.into()) })
    }

    /// The belief in the graph whose node `i` is the `i`-th variable.
    pub fn causal(variables: Vec<Variable>, graph: &CausalGraph) -> Result<Self, Error> {
        let arrows = graph.directed().map(|(a, b)| Candidate::open(EdgeKind::Arrow, a, b, Origin::Expected));
        let confounders =
            graph.bidirected().map(|(a, b)| Candidate::open(EdgeKind::Confounder, a, b, Origin::Possible));
        let open = OpenGraph::new(variables, graph.node_count(), arrows.chain(confounders).collect())?;
        Ok(Self { settled: kept_graph(graph.node_count(), &open.candidates).ok(), open, discovery: None })
    }

    /// The causal graph, unless experiments have yet to settle it.
    pub fn hypothesis(&self) -> Result<Hypothesis, Error> {
        match (&self.settled, self.open.repeat.as_deref()) {
            (Some(graph), _) => Ok(self.with(graph.clone())),
            (None, None) => Err(Error::Class),
            (None, Some([])) => Err(Error::Unresolved),
            (None, Some(repeat)) => Err(Error::Contradicted(names(&self.open.setup.variables, repeat))),
        }
    }

    /// The causal graph or, part of the way through resolving, the one with every edge that is still kept.
    pub fn so_far(&self) -> Result<Hypothesis, Error> {
        self.hypothesis()
            .or_else(|open| self.open.repeat.as_ref().and(self.with_every_kept_edge().ok()).ok_or(open))
    }

    /// The graph with every edge that is kept, unless some directions are open.
    pub(crate) fn with_every_kept_edge(&self) -> Result<Hypothesis, Error> {
        let graph = kept_graph(self.open.setup.variables.len(), &self.open.candidates);
        graph.map(|graph| self.with(graph)).map_err(|_| Error::Unresolved)
    }

    /// The variables without any edge, for the methods that take the graph as unknown.
    pub fn without_edges(&self) -> Hypothesis {
        self.with(CausalGraph::dag(self.open.setup.variables.len(), []).expect("no edges make no cycle"))
    }

    fn with(&self, graph: CausalGraph) -> Hypothesis {
        Hypothesis { setup: self.open.setup.clone(), graph }
    }
}
