//! The files from which experiments take a graph.

use itertools::Itertools;

use super::dagitty::{self, GraphKind};
use super::{AnyGraph, tetrad};
use crate::discover::Discovery;
use crate::experiment::{Error, Hypothesis, Resolution, Variable, format_of};

const NO_GRAPH: &str = "this is no graph; give the JSON file of `bccd discover` or `bccd resolve`, Tetrad's \
                        text, \
                        or dagitty text such as `dag { A -> B  A <-> C }`";

impl Hypothesis {
    /// Reads a result of `discover` or `resolve`, dagitty's text or Tetrad's.
    ///
    /// Tetrad's text does not say whether it is a causal graph, so it is always taken as open.
    pub fn from_text(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_start().starts_with('{') {
            return match format_of(text)?.split('/').next() {
                Some("bccd-result") => Self::from_discovery(&Discovery::from_json(text)?),
                Some("bccd-graph") => Self::from_resolution(&Resolution::from_json(text)?),
                _ => Err(Error::Stored(NO_GRAPH.into())),
            };
        }
        if tetrad::is_graph(text) {
            let file = tetrad::read(text).map_err(unreadable)?;
            return match file.graph {
                AnyGraph::Marked(graph) => Self::from_marks(variables(file.names), &graph),
                AnyGraph::Causal(graph) => Self::from_marks(variables(file.names), &graph.to_mag()),
            };
        }
        if !text.contains('{') {
            return Err(Error::Graph(NO_GRAPH.into()));
        }
        let file = dagitty::read(text).map_err(unreadable)?;
        let variables = variables(file.observed_names());
        match file.kind {
            GraphKind::Dag => Self::causal(variables, &file.causal_graph().map_err(unreadable)?),
            _ if file.latent.is_empty() => Self::from_marks(variables, &file.mixed_graph()),
            _ => Err(Error::Graph("only a `dag` may have latent nodes; remove them".into())),
        }
    }
}

fn variables(names: Vec<String>) -> Vec<Variable> {
    names.into_iter().map(Variable::without_levels).collect_vec()
}

fn unreadable(error: impl ToString) -> Error {
    Error::Graph(error.to_string())
}
