//! Why a step of a study cannot be taken.

use crate::data::UnknownNames;
use crate::discover::ResultError;
use crate::remedy::Problem;

/// A refusal. Each message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A table or a plan has a fault.
    #[error("{place}: {problem}")]
    Table {
        /// The file, and the line if one is at fault.
        place: String,
        /// What is wrong.
        problem: String,
    },
    /// A name matches no variable.
    #[error(transparent)]
    Names(#[from] UnknownNames),
    /// A variable's levels are unknown, or a value is none of them.
    #[error("{0}")]
    Levels(String),
    /// The graph cannot be read, or is not one that the method covers.
    #[error("{0}")]
    Graph(String),
    /// The step needs a causal graph, and experiments have yet to settle this one.
    #[error(
        "{0}. Next: `bccd plan GRAPH -o PLAN.csv`, run those experiments, and give every table so far to \
         `bccd resolve GRAPH EXPERIMENTS.csv... -o GRAPH.json`"
    )]
    Open(String),
    /// The job is past a stated limit.
    #[error("{0}")]
    TooLarge(String),
    /// An option is out of range, or does not fit the others.
    #[error("{0}")]
    Options(String),
    /// A stored file is of another kind, or its parts do not fit together.
    #[error("{0}")]
    Stored(String),
    /// The system under experiment, or discovery, failed.
    #[error(transparent)]
    System(Box<dyn std::error::Error + Send + Sync>),
    /// The caller asked to stop.
    #[error("the study was cancelled")]
    Cancelled,
}

impl Problem for Error {}

impl From<ResultError> for Error {
    fn from(error: ResultError) -> Self {
        Self::Stored(error.to_string())
    }
}

impl From<crate::json::JsonError> for Error {
    fn from(error: crate::json::JsonError) -> Self {
        Self::Stored(error.to_string())
    }
}

impl Error {
    pub(super) fn table(place: impl ToString, problem: impl ToString) -> Self {
        Self::Table { place: place.to_string(), problem: problem.to_string() }
    }

    /// Refuses an alpha or epsilon that is not strictly between 0 and 1.
    pub(super) fn check_fraction(name: &str, value: f64) -> Result<(), Self> {
        if value > 0.0 && value < 1.0 {
            return Ok(());
        }
        Err(Self::Options(format!("--{name} is {value}; give a number between 0 and 1, such as 0.05")))
    }
}

/// The `format` field of one of our JSON files.
pub(crate) fn format_of(text: &str) -> Result<String, Error> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: String,
    }
    let header = serde_json::from_str::<Header>(text.trim_start_matches('\u{feff}'));
    header.map(|header| header.format).map_err(|e| Error::Stored(format!("not a JSON file of bccd ({e})")))
}

/// Parses a file that `command` wrote in this format.
pub(super) fn parse_stored<T: serde::de::DeserializeOwned>(
    text: &str,
    format: &str,
    command: &str,
) -> Result<T, Error> {
    let found = format_of(text)?;
    if found != format {
        let problem = format!("the format is {found:?}, not {format:?}; give a result of `bccd {command}`");
        return Err(Error::Stored(problem));
    }
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| damaged(error, command))
}

pub(super) fn damaged(problem: impl std::fmt::Display, command: &str) -> Error {
    Error::Stored(format!("the file is damaged: {problem}; run `bccd {command}` again"))
}
