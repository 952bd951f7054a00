//! Why an effect cannot be worked out.

use crate::data::VariableKind::{self, Continuous};
use crate::data::{DataError, KnowledgeError, SetAside};
use crate::discover::ResultError;
use crate::explain::QuestionError;
use crate::progress::Cancelled;
use crate::remedy::{Command, Problem, Remedy, Setting};

/// Why an effect cannot be worked out.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each is described by its text")]
pub enum EffectError {
    #[error(transparent)]
    Question(#[from] QuestionError),
    #[error(transparent)]
    Result(#[from] ResultError),
    #[error(transparent)]
    Data(#[from] DataError),
    #[error(transparent)]
    Knowledge(#[from] KnowledgeError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error(
        "the marks are those of no PAG; give a causal graph as dagitty text, such as `dag {{ A -> B  A <-> C }}`"
    )]
    NoPag,
    #[error(
        "the graph contradicts this knowledge; correct one of the two, or find a graph with the knowledge"
    )]
    Contradicted,
    #[error("`{0}` is the cause or the outcome, and cannot be adjusted for")]
    AdjustsForItself(String),
    #[error("`{0}` is continuous, so no rows are the treated ones")]
    NoTreated(String),
    #[error("`{0}` has more than two levels; name the one that counts as treated")]
    WhichTreated(String),
    #[error("the data have no column `{0}`; give the table that the result was found from")]
    MissingColumn(String),
    #[error("the column `{}` cannot be used: {}", .0.name, .0.reason)]
    SetAside(SetAside),
    #[error("`{name}` is {} in the result but not in the data", if *kind == Continuous { "continuous" } else { "discrete" })]
    OtherType { name: String, kind: VariableKind },
}

impl Problem for EffectError {
    fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::Question(error) => error.remedies(),
            Self::Result(error) => error.remedies(),
            Self::Data(error) => error.remedies(),
            Self::Contradicted => vec![Remedy::KnowledgeFor(Command::Discover)],
            Self::AdjustsForItself(_) => vec![Remedy::Correct(Setting::Adjust)],
            Self::NoTreated(_) => vec![Remedy::Omit(Setting::OnTreated)],
            Self::WhichTreated(_) => vec![Remedy::Correct(Setting::OnTreated)],
            Self::OtherType { kind: Continuous, .. } => vec![Remedy::Give(Setting::Continuous)],
            Self::OtherType { .. } => vec![Remedy::Give(Setting::Discrete)],
            _ => Vec::new(),
        }
    }
}
