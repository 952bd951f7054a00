//! Why a question about two variables has no answer.

use crate::data::{SetAside, UnknownNames};
use crate::discover::ResultError;
use crate::remedy::{Problem, Remedy};

/// Why a question about two variables has no answer.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum QuestionError {
    #[error(transparent)]
    UnknownVariable(#[from] UnknownNames),
    #[error("`{}` is not in the graph, since it was set aside: {}", .0.name, .0.reason)]
    SetAside(SetAside),
    #[error("`{0}` is named twice; give two different variables")]
    SameVariable(String),
    #[error(transparent)]
    Result(#[from] ResultError),
}

impl Problem for QuestionError {
    fn remedies(&self) -> Vec<Remedy> {
        if let Self::Result(error) = self { error.remedies() } else { Vec::new() }
    }
}
