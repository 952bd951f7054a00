//! Graphs with named nodes, read from any file that holds one.

use super::dagitty::{self, DagittyError, GraphKind};
use super::tetrad::{self, TetradError};
use crate::discover::{Discovery, ResultError};
use crate::experiment::{self, Resolution, format_of};
use crate::graph::{CausalGraph, MixedGraph};
use crate::remedy::Problem;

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

/// Why a text holds no usable graph.
#[derive(Debug, thiserror::Error)]
pub enum GraphFileError {
    /// It is a faulty result.
    #[error(transparent)]
    Result(#[from] ResultError),
    /// It is faulty JSON.
    #[error(transparent)]
    Json(#[from] crate::json::JsonError),
    /// It is faulty Tetrad text.
    #[error(transparent)]
    Tetrad(#[from] TetradError),
    /// It is faulty dagitty text.
    #[error(transparent)]
    Dagitty(#[from] DagittyError),
    /// It is a result of `resolve` that is faulty, or still has a cycle.
    #[error(transparent)]
    Resolved(#[from] experiment::Error),
    /// It is none of these.
    #[error(
        "this is no graph that bccd reads; give a result of `discover` or `resolve`, Tetrad's text, or \
         dagitty's"
    )]
    Unknown,
}

impl Problem for GraphFileError {}

impl NamedGraph {
    /// Reads a result of `discover` or `resolve`, Tetrad's text or dagitty's, whichever the text is.
    pub fn parse(text: &str) -> Result<Self, GraphFileError> {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_start().starts_with('{') {
            return match format_of(text) {
                Ok(format) if format.starts_with("bccd-graph/") => Self::from_resolution(text),
                _ => Ok(Self::from_result(&Discovery::from_json(text)?)?),
            };
        }
        if tetrad::is_graph(text) {
            return Ok(tetrad::read(text)?);
        }
        if !text.contains('{') {
            return Err(GraphFileError::Unknown);
        }
        let file = dagitty::read(text)?;
        Ok(match file.kind {
            GraphKind::Dag | GraphKind::Mag
                if file.edges.iter().all(|edge| [edge.2, edge.3] != [crate::graph::Mark::Tail; 2]) =>
            {
                Self { names: file.observed_names(), graph: AnyGraph::Causal(file.causal_graph()?) }
            }
            _ => Self { graph: AnyGraph::Marked(file.mixed_graph()), names: file.names },
        })
    }

    /// A result's edges as they are shown, with any marks that knowledge decides.
    pub fn from_result(result: &Discovery) -> Result<Self, ResultError> {
        Ok(Self { names: result.names(), graph: AnyGraph::Marked(result.graph()?) })
    }

    fn from_resolution(text: &str) -> Result<Self, GraphFileError> {
        let Resolution { variables, graph, .. } = Resolution::from_json(text)?;
        let graph = AnyGraph::Causal(graph.bind(&variables)?);
        Ok(Self { names: variables.into_iter().map(|variable| variable.name).collect(), graph })
    }
}
