//! The one place that tells graph files apart.

use super::dagitty::{self, GraphKind};
use super::{GraphFileError, tetrad};
use crate::data::Variable;
use crate::discover::Discovery;
use crate::effect::Premises;
use crate::experiment::{Belief, Hypothesis, OpenGraph, Resolution};
use crate::graph::{AnyGraph, Mark, MixedGraph, NamedGraph};
use crate::json::format_of;

/// Any file that holds a graph.
#[derive(Clone, Debug)]
pub enum GraphFile {
    /// A result of discovery.
    Discovery(Box<Discovery>),
    /// A result of resolving.
    Resolution(Box<Resolution>),
    /// A graph that is meant as it stands: dagitty's `dag`, or one with circles.
    Graph(NamedGraph),
    /// A graph whose arrows may only say what is an ancestor: dagitty's `mag`, or Tetrad's text, which does not tell.
    Ancestral(NamedGraph),
}

impl GraphFile {
    /// Reads one of our results, Tetrad's text or dagitty's, whichever the text is.
    pub fn parse(text: &str) -> Result<Self, GraphFileError> {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_start().starts_with('{') {
            return match format_of(text).as_deref().map(|format| format.split('/').next()) {
                Ok(Some("bccd-graph")) => Ok(Self::Resolution(Resolution::from_json(text)?.into())),
                Ok(Some("bccd-result")) | Err(_) => Ok(Self::Discovery(Discovery::from_json(text)?.into())),
                Ok(_) => Err(GraphFileError::Unknown),
            };
        }
        if tetrad::is_graph(text) {
            return Ok(Self::Ancestral(tetrad::read(text)?));
        }
        if !dagitty::may_be_graph(text) {
            return Err(GraphFileError::Unknown);
        }
        let file = dagitty::read(text)?;
        let is_oriented = file.edges.iter().all(|edge| [edge.2, edge.3] != [Mark::Tail; 2]);
        Ok(match file.kind {
            GraphKind::Dag if is_oriented => Self::Graph(file.seen()?),
            GraphKind::Mag if is_oriented => Self::Ancestral(file.seen()?),
            _ if file.latent.len() + file.selected.len() > 0 => return Err(GraphFileError::Latent),
            _ => Self::Graph(NamedGraph { graph: AnyGraph::Marked(file.mixed_graph()), names: file.names }),
        })
    }

    /// Its edges as they are shown.
    pub fn named(self) -> Result<NamedGraph, GraphFileError> {
        Ok(match self {
            Self::Discovery(result) => {
                NamedGraph { names: result.names(), graph: AnyGraph::Marked(result.graph()?) }
            }
            Self::Resolution(result) => NamedGraph {
                graph: AnyGraph::Causal(result.graph.bind(&result.variables)?),
                names: result.variables.into_iter().map(|variable| variable.name).collect(),
            },
            Self::Graph(graph) | Self::Ancestral(graph) => graph,
        })
    }

    /// What it gives a question about an effect to work on.
    pub fn premises(self) -> Result<Premises, GraphFileError> {
        Ok(match self {
            Self::Discovery(result) => Premises::of_result(&result)?,
            Self::Ancestral(NamedGraph { names, graph: AnyGraph::Causal(graph) }) => {
                let marks = AnyGraph::Marked(MixedGraph::clone(&graph.to_mag()));
                Premises::of_graph(NamedGraph { names, graph: marks })?
            }
            // An edge that is still open counts as present, which is safe unless such edges close a cycle.
            Self::Resolution(result) => {
                let Hypothesis { setup, graph } = Belief::from_resolution(&result)?.with_every_kept_edge()?;
                let names = setup.variables.into_iter().map(|variable| variable.name).collect();
                Premises::of_graph(NamedGraph { names, graph: AnyGraph::Causal(graph) })?
            }
            other => Premises::of_graph(other.named()?)?,
        })
    }

    /// What it gives experiments to work on.
    pub fn belief(self) -> Result<Belief, GraphFileError> {
        let variables =
            |names: Vec<String>| names.into_iter().map(|name| Variable::new(name, [""; 0])).collect();
        Ok(match self {
            Self::Discovery(result) => Belief::from_discovery(*result)?,
            Self::Resolution(result) => Belief::from_resolution(&result)?,
            Self::Graph(NamedGraph { names, graph: AnyGraph::Causal(graph) }) => {
                Belief::causal(variables(names), &graph)?
            }
            Self::Graph(NamedGraph { names, graph }) | Self::Ancestral(NamedGraph { names, graph }) => {
                let marks = match &graph {
                    AnyGraph::Causal(graph) => &*graph.to_mag(),
                    AnyGraph::Marked(graph) => graph,
                };
                OpenGraph::from_marks(variables(names), marks)?.into()
            }
        })
    }
}
