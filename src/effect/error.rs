//! Why an effect cannot be worked out.

use crate::data::VariableKind::{self, Continuous};
use crate::data::{DataError, SetAside};
use crate::discover::ResultError;
use crate::explain::QuestionError;
use crate::progress::Cancelled;
use crate::remedy::{Problem, Remedy, Setting};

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
    Cancelled(#[from] Cancelled),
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
            Self::OtherType { kind: Continuous, .. } => vec![Remedy::Give(Setting::Continuous)],
            Self::OtherType { .. } => vec![Remedy::Give(Setting::Discrete)],
            _ => Vec::new(),
        }
    }
}
