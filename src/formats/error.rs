//! Why a text holds no usable graph or network.

use crate::discover::ResultError;
use crate::effect::EffectError;
use crate::experiment;
use crate::graph::NamedGraphError;
use crate::json::JsonError;
use crate::remedy::{Command, Problem, Remedy};

/// A refusal.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum GraphFileError {
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error(transparent)]
    Result(#[from] ResultError),
    #[error("line {line}: {problem}")]
    Syntax { line: usize, problem: String },
    #[error(transparent)]
    Graph(#[from] NamedGraphError),
    #[error(transparent)]
    Experiment(#[from] experiment::Error),
    #[error(transparent)]
    Effect(#[from] EffectError),
    #[error("only a `dag` or a `mag` may have latent or selected nodes; remove them")]
    Latent,
    #[error(
        "this is no graph that bccd reads; give Tetrad's text, or dagitty's such as `dag {{ A -> B  A <-> C }}`"
    )]
    Unknown,
}

impl Problem for GraphFileError {
    fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::Json(error) => error.remedies(),
            Self::Result(error) => error.remedies(),
            Self::Experiment(error) => error.remedies(),
            Self::Unknown => vec![Remedy::ResultOf(Command::Discover), Remedy::ResultOf(Command::Resolve)],
            _ => Vec::new(),
        }
    }
}
