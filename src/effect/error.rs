//! Why an effect cannot be worked out.

use crate::data::VariableKind::{self, Continuous};
use crate::data::{DataError, KnowledgeError, SetAside};
use crate::discover::ResultError;
use crate::explain::QuestionError;
use crate::progress::Cancelled;
use crate::remedy::{Command, Problem, Remedy, Setting};
use crate::words::short_list;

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
        "the graph has an edge or a path that this knowledge forbids, or lacks one that it requires; correct one of the two"
    )]
    Contradicted { is_class: bool },
    #[error("`{0}` is the cause or the outcome, and cannot be adjusted for")]
    AdjustsForItself(String),
    #[error("`{0}` is continuous, and has no levels")]
    NoLevels(String, Setting),
    #[error("name the level of `{0}` that counts as treated, other than the baseline; it has {levels}", levels = short_list(.1, 12))]
    WhichTreated(String, Vec<String>),
    #[error("the data have no column `{0}`; give the table that the result was found from")]
    MissingColumn(String),
    #[error(
        "something was set in every row; give rows that were only observed, or keep one experiment's rows without the column that lists its targets"
    )]
    NoObservations,
    #[error("the graph is of a time series, and the rows were not read as one")]
    NoTimes,
    #[error("the lag is past the limit of {0} steps")]
    LongLag(usize),
    #[error("`{0}` comes after the cause, and cannot be adjusted for; name columns at the cause's own step")]
    AdjustsForLater(String),
    #[error("the column `{}` cannot be used: {}; leave it out of the question", .0.name, .0.reason)]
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
            Self::Contradicted { is_class: true } => vec![Remedy::KnowledgeFor(Command::Discover)],
            Self::NoTimes => vec![Remedy::Omit(Setting::IndependentRows)],
            Self::AdjustsForItself(_) | Self::AdjustsForLater(_) => vec![Remedy::Correct(Setting::Adjust)],
            Self::NoLevels(_, setting) => vec![Remedy::Omit(*setting)],
            Self::WhichTreated(..) => vec![Remedy::Correct(Setting::OnTreated)],
            Self::OtherType { kind: Continuous, .. } => vec![Remedy::Give(Setting::Continuous)],
            Self::OtherType { .. } => vec![Remedy::Give(Setting::Discrete)],
            _ => Vec::new(),
        }
    }
}
