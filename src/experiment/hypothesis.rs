//! What is believed about the causal graph, however it was found.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::resolve::kept_graph;
use super::samples::complete_levels;
use super::variable::{self, MAX_LEVELS, names};
use super::{Candidate, EdgeKind, Error, ExperimentTable, Limits, Network, Origin, Reopened, Variable};
use crate::data::find_name;
use crate::graph::{CausalGraph, GraphError};
use crate::words::short_list;

/// A causal graph's edges, by the names of their ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedGraph {
    /// The arrows, as (cause, effect).
    pub directed: Vec<(String, String)>,
    /// The pairs with a hidden common cause.
    pub bidirected: Vec<(String, String)>,
}

impl NamedGraph {
    pub(super) fn new(variables: &[Variable], graph: &CausalGraph) -> Self {
        let name = |(a, b): (usize, usize)| (variables[a].name.clone(), variables[b].name.clone());
        Self {
            directed: graph.directed().map(name).collect(),
            bidirected: graph.bidirected().map(name).collect(),
        }
    }

    /// The edges that the other graph lacks.
    pub(super) fn without(&self, other: &Self) -> Self {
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

    pub(crate) fn bind(&self, variables: &[Variable]) -> Result<CausalGraph, Error> {
        let node = node_finder(variables);
        let edges = |edges: &[(String, String)]| -> Result<Vec<_>, Error> {
            edges.iter().map(|(a, b)| Ok((node(a)?, node(b)?))).collect()
        };
        CausalGraph::new(variables.len(), edges(&self.directed)?, edges(&self.bidirected)?)
            .map_err(|error| graph_error(variables, error))
    }
}

pub(super) fn node_finder(variables: &[Variable]) -> impl Fn(&String) -> Result<usize, Error> {
    let nodes: FxHashMap<&String, usize> = variables.iter().map(|variable| &variable.name).zip(0..).collect();
    move |name| nodes.get(name).copied().map_or_else(|| Ok(find_name(name, variables)?), Ok)
}

pub(super) fn graph_error(variables: &[Variable], error: GraphError) -> Error {
    Error::Graph(match error {
        GraphError::Cycle(nodes) => {
            let path = names(variables, &nodes).into_iter().cycle().take(nodes.len() + 1).join(" -> ");
            format!("the graph has the cycle {path}; remove or reverse one of these arrows")
        }
        other => other.to_string(),
    })
}

/// How far a hypothesis has come.
#[derive(Clone, Debug)]
pub(super) enum State {
    /// A PAG or a MAG, which stands for many causal graphs.
    Class,
    /// `resolve` has more to settle. The experiments for these variables' causes are to be repeated.
    Unresolved { repeat: Vec<usize> },
    /// One causal graph.
    Causal(CausalGraph),
}

/// Whether a table may bring levels that are not yet known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Levels {
    /// They are only those that discovery happened to see.
    Provisional,
    /// Only `resolve` may add to them.
    Stored,
    /// They are a model's own.
    Declared,
}

/// A graph for experiments to work on: a causal graph, or a PAG with everything that it leaves open.
#[derive(Clone, Debug)]
pub struct Hypothesis {
    /// Sorted by name, so that the order of a file cannot matter.
    pub(super) variables: Vec<Variable>,
    pub(super) levels: Levels,
    /// The variables that discovery took as numbers.
    pub(super) continuous: Vec<String>,
    pub(super) bins: Option<usize>,
    /// Every edge that the graph may have.
    pub(super) candidates: Vec<Candidate<usize>>,
    pub(super) reopened: Vec<Reopened>,
    pub(super) state: State,
    pub(super) limits: Limits,
    /// The rows of experiments behind it.
    pub(super) rows: usize,
}

impl Hypothesis {
    /// A causal graph whose node `i` is the `i`-th variable. Levels may be left empty, for tables to give.
    pub fn causal(variables: Vec<Variable>, graph: &CausalGraph) -> Result<Self, Error> {
        let arrows = graph.directed().map(|(a, b)| Candidate::open(EdgeKind::Arrow, a, b, Origin::Expected));
        let confounders =
            graph.bidirected().map(|(a, b)| Candidate::open(EdgeKind::Confounder, a, b, Origin::Possible));
        let mut hypothesis = Self::new(variables, graph.node_count(), arrows.chain(confounders).collect())?;
        let graph = kept_graph(graph.node_count(), &hypothesis.candidates);
        hypothesis.state = State::Causal(graph.map_err(|error| graph_error(&hypothesis.variables, error))?);
        Ok(hypothesis)
    }

    /// The true graph over a network's visible variables.
    pub fn of_network(network: &Network) -> Self {
        let hypothesis = Self::causal(network.variables(), &network.graph());
        Self {
            levels: Levels::Declared,
            ..hypothesis.expect("a network has distinct variables and no cycle")
        }
    }

    /// Sorts the variables by name, and renumbers the edges to match.
    pub(super) fn new(
        variables: Vec<Variable>,
        nodes: usize,
        candidates: Vec<Candidate<usize>>,
    ) -> Result<Self, Error> {
        if variables.is_empty() || variables.len() != nodes || !variables.iter().map(|v| &v.name).all_unique()
        {
            return Err(Error::Graph(
                "the graph needs at least one variable, and a distinct name for each".into(),
            ));
        }
        let known = variables.iter().filter(|variable| !variable.levels.is_empty()).cloned().collect_vec();
        if let Some(fault) = variable::fault(&known) {
            return Err(Error::Levels(fault));
        }
        let sorted = variables.into_iter().enumerate().sorted_by(|a, b| a.1.name.cmp(&b.1.name));
        let (old, variables): (Vec<usize>, Vec<Variable>) = sorted.unzip();
        let new = (0..nodes).sorted_by_key(|&v| old[v]).collect_vec();
        let candidates =
            candidates.iter().map(|candidate| candidate.with_ends(new[candidate.a], new[candidate.b]));
        Ok(Self {
            variables,
            levels: Levels::Stored,
            continuous: Vec::new(),
            bins: None,
            candidates: candidates
                .sorted_by_key(Candidate::key)
                .dedup_by(|a, b| a.key() == b.key())
                .collect(),
            reopened: Vec::new(),
            state: State::Class,
            limits: Limits::default(),
            rows: 0,
        })
    }

    /// Cuts each continuous column into this many bins, at the quantiles of its observed rows.
    pub fn with_bins(self, bins: usize) -> Result<Self, Error> {
        if !(2..=MAX_LEVELS).contains(&bins) {
            return Err(Error::Options(format!("--bins is {bins}; give 2 to {MAX_LEVELS}")));
        }
        Ok(Self { bins: Some(bins), ..self })
    }

    /// Takes every variable's levels from this list, such as a model's.
    pub fn with_levels(mut self, source: &[Variable]) -> Result<Self, Error> {
        for variable in &mut self.variables {
            let found = find_name(&variable.name, source);
            let found = found
                .map_err(|error| Error::Levels(format!("the model lacks a variable of the graph: {error}")));
            variable.clone_from(&source[found?]);
        }
        variable::fault(&self.variables)
            .map_or(Ok(Self { levels: Levels::Declared, ..self }), |f| Err(Error::Levels(f)))
    }

    /// Adds the levels that a table shows, and takes the cuts of [`Self::with_bins`] from it.
    pub fn with_levels_of(self, table: &ExperimentTable) -> Result<Self, Error> {
        Ok(Self { variables: self.levels_up_to(Levels::Declared, &[table])?, ..self })
    }

    /// The variables, sorted by name.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Whether it is one causal graph, as `test` and `learn` need.
    pub fn is_resolved(&self) -> bool {
        matches!(self.state, State::Causal(_))
    }

    pub(super) fn causal_graph(&self) -> Result<&CausalGraph, Error> {
        Err(Error::Open(match &self.state {
            State::Causal(graph) => return Ok(graph),
            State::Class => {
                "the graph is still open: it stands for many causal graphs, and only experiments can choose"
                    .into()
            }
            State::Unresolved { repeat } if repeat.is_empty() => {
                "the graph is still open: it is not yet resolved".into()
            }
            State::Unresolved { repeat } => {
                format!(
                    "the graph is still open: the experiments contradict it at {}",
                    short_list(&names(&self.variables, repeat), 6)
                )
            }
        }))
    }

    /// The causal graph or, part of the way through `resolve`, the one with every edge that is still kept.
    pub(super) fn graph_to_check(&self) -> Result<CausalGraph, Error> {
        match (&self.state, kept_graph(self.variables.len(), &self.candidates)) {
            (State::Unresolved { .. }, Ok(graph)) => Ok(graph),
            _ => self.causal_graph().cloned(),
        }
    }

    /// The causal graph with any further edges that the network has, and those edges.
    pub(super) fn widened_for(&self, network: &Network) -> Result<(CausalGraph, NamedGraph), Error> {
        let (own, other) = (self.causal_graph()?, network.graph_over(&self.variables)?);
        let union = CausalGraph::new(
            own.node_count(),
            own.directed().chain(other.directed()),
            own.bidirected().chain(other.bidirected()),
        );
        let union = union.map_err(|error| {
            Error::Graph(format!(
                "the model contradicts the graph: together, {}",
                graph_error(&self.variables, error)
            ))
        })?;
        Ok((union, NamedGraph::new(&self.variables, &other).without(&NamedGraph::new(&self.variables, own))))
    }

    /// The variables, with levels from these tables where they were unknown or provisional.
    pub(super) fn variables_for(&self, tables: &[&ExperimentTable]) -> Result<Vec<Variable>, Error> {
        self.levels_up_to(Levels::Provisional, tables)
    }

    /// The same, adding to levels that are at most this firm.
    pub(super) fn levels_up_to(
        &self,
        firmest: Levels,
        tables: &[&ExperimentTable],
    ) -> Result<Vec<Variable>, Error> {
        if tables.is_empty() {
            return Err(Error::Options("there is no table; give at least one".into()));
        }
        let complete = |variable: &Variable| match variable.levels.is_empty() || self.levels <= firmest {
            true => complete_levels(variable, tables, self.bins),
            false => Ok(variable.clone()),
        };
        self.variables.iter().map(complete).collect()
    }

    /// The limits given now or, without any, those that the graph was resolved under.
    pub(super) fn limits_or<'a>(&'a self, given: &'a Limits) -> &'a Limits {
        if given.is_unlimited() { &self.limits } else { given }
    }
}

impl Network {
    /// The graph over just these variables, in their order. All others count as hidden.
    pub(super) fn graph_over(&self, variables: &[Variable]) -> Result<CausalGraph, Error> {
        let own = self.variables();
        let nodes: Vec<usize> =
            variables.iter().map(|variable| find_name(&variable.name, &own)).try_collect()?;
        self.graph().project(&nodes).map_err(|error| graph_error(&own, error))
    }
}
