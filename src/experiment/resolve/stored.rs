//! What `resolve` returns, and the JSON file that stores it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::data::Variable;
use crate::discover::DiscoverError;
use crate::experiment::{Belief, Candidate, Check, Error, Limits, OpenGraph, Pair, Reopened};
use crate::graph::{NamedEdges, node_finder};
use crate::remedy::Notes;

/// A graph as the experiments so far leave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-graph/1")]
pub struct Resolution {
    /// Whether it is a causal graph that passed the check, with nothing left for another round to settle.
    pub resolved: bool,
    /// The variables, sorted by name.
    pub variables: Vec<Variable>,
    /// The edges that were found, and the untested ones. Where those would close a cycle, the likelier are taken.
    #[serde(flatten)]
    pub graph: NamedEdges,
    /// Every candidate edge.
    pub edges: Vec<Candidate>,
    /// The variables at which the experiments overruled the first graph.
    pub reopened: Vec<Reopened>,
    /// In graphs from version 0.1.0, the variables on a cycle of kept arrows. Later ones have no cycle.
    pub cycle: Vec<String>,
    /// The variables that fail the check, whose experiments are to be repeated.
    pub repeat: Vec<String>,
    /// The check of the graph, once nothing else is left to settle.
    pub check: Option<Check>,
    /// The rows of all the tables.
    pub rows: usize,
    /// See [`ResolveOptions::alpha`](super::ResolveOptions::alpha).
    pub alpha: f64,
    /// The experiments that were taken to be feasible.
    pub limits: Limits,
    /// What the first graph says of each pair that it joins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prior: Vec<Pair>,
    /// The knowledge that was given to discovery, as the text of its file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub knowledge: Option<String>,
    /// What else the reader should know.
    #[serde(flatten)]
    pub notes: Notes,
}

crate::json::stored!(Resolution, "bccd-graph/1", Resolve, Belief::from_resolution);

impl Belief {
    /// The graph to go on with after `resolve`.
    pub fn from_resolution(result: &Resolution) -> Result<Self, Error> {
        Variable::check_all(&result.variables)?;
        let node = node_finder(&result.variables);
        // An open graph may have cycles, so nothing else looks at its kept edges.
        let kept = result.graph.directed.iter().chain(&result.graph.bidirected).map(|(a, b)| (a, b));
        let mut ends = result.edges.iter().map(|edge| (&edge.a, &edge.b)).chain(kept);
        if let Some((a, _)) = ends.find(|(a, b)| a == b) {
            return Err(Error::Loop(a.clone()));
        }
        let bind = |edge: &Candidate| Ok::<_, Error>(edge.with_ends(node(&edge.a)?, node(&edge.b)?));
        let candidates = result.edges.iter().map(bind).try_collect()?;
        let mut open = OpenGraph::new(result.variables.clone(), result.variables.len(), candidates)?;
        let variables = &open.setup.variables;
        result.limits.bind(variables)?;
        let settled = result.resolved.then(|| result.graph.bind(variables)).transpose()?;
        open.repeat =
            Some(result.repeat.iter().map(String::as_str).map(node_finder(variables)).try_collect()?);
        for Pair { a, b, chances } in &result.prior {
            let ends = [a, b].map(|end| variables.binary_search_by(|variable| variable.name.cmp(end)).ok());
            let is_sound = chances.as_flattened().iter().all(|&chance| chance > 0.0 && chance < 1.0);
            let pair = ends[0].zip(ends[1]).filter(|(a, b)| a < b && is_sound);
            open.priors.insert(pair.ok_or_else(|| Error::BadPrior(a.clone(), b.clone()))?, *chances);
        }
        (open.knowledge, open.setup.limits, open.rows) =
            (result.knowledge.clone(), result.limits.clone(), result.rows);
        open.constraints().map_err(DiscoverError::from)?;
        Ok(Self { discovery: None, open, settled })
    }
}
