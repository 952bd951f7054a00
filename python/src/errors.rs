//! The library's errors as the exceptions of `bccd._errors`, with their remedies in Python's words.

use std::io::ErrorKind;

use bccd::data::{DataError, DataFault, KnowledgeError, KnowledgeFault};
use bccd::discover::DiscoverError;
use bccd::effect::EffectError;
use bccd::remedy::Problem;
use bccd::report::Dialect;
use pyo3::prelude::*;

use crate::dialect::Keywords;

pub mod exception {
    pyo3::import_exception!(bccd._errors, Error);
    pyo3::import_exception!(bccd._errors, DataError);
    pyo3::import_exception!(bccd._errors, ExperimentError);
    pyo3::import_exception!(bccd._errors, GraphError);
    pyo3::import_exception!(bccd._errors, KnowledgeError);
    pyo3::import_exception!(bccd._errors, MissingFileError);
}

/// An exception that is yet to be raised. Unlike `PyErr`, it can be made from the library's errors by `?`.
pub struct Refusal(PyErr);

pub type Outcome<T> = Result<T, Refusal>;

impl Refusal {
    pub fn new(message: impl ToString) -> Self {
        Self(exception::Error::new_err(message.to_string()))
    }

    /// A file that cannot be read or written.
    pub fn of_file(cause: &std::io::Error, message: impl ToString) -> Self {
        match cause.kind() {
            ErrorKind::NotFound => Self(exception::MissingFileError::new_err(message.to_string())),
            _ => Self::new(message),
        }
    }
}

impl From<Refusal> for PyErr {
    fn from(refusal: Refusal) -> Self {
        refusal.0
    }
}

impl From<PyErr> for Refusal {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

fn message(problem: &impl Problem) -> String {
    match <dyn Dialect>::advice(&Keywords, &problem.remedies()) {
        Some(advice) => format!("{problem}\nHelp: {advice}"),
        None => problem.to_string(),
    }
}

/// Raises each error as its exception, unless it matches one of the patterns after it.
macro_rules! raise_as {
    ($($error:ty => $exception:ident $(, or $pattern:pat $(if $guard:expr)? => $refusal:expr)*;)*) => {$(
        impl From<$error> for Refusal {
            fn from(error: $error) -> Self {
                let message = message(&error);
                match error {
                    $($pattern $(if $guard)? => $refusal(message),)*
                    _ => Self(exception::$exception::new_err(message)),
                }
            }
        }
    )*};
}

raise_as! {
    DataError => DataError,
        or DataError { fault: DataFault::Io(cause), .. } if cause.kind() == ErrorKind::NotFound => |text| Self::of_file(&cause, text);
    KnowledgeError => KnowledgeError,
        or KnowledgeError { fault: KnowledgeFault::Io(cause), .. } => |text| Self::of_file(&cause, text);
    DiscoverError => DataError,
        or DiscoverError::Data(error) => |_| error.into(),
        or DiscoverError::Knowledge(error) => |_| error.into();
    EffectError => DataError,
        or EffectError::Question(error) => |_| error.into(),
        or EffectError::Knowledge(error) => |_| error.into(),
        or EffectError::Contradicted { .. } => |text| Self(exception::KnowledgeError::new_err(text)),
        or EffectError::Result(error) => |_| error.into();
    bccd::experiment::Error => ExperimentError;
    bccd::compare::CompareError => GraphError;
    bccd::discover::ResultError => GraphError;
    bccd::explain::QuestionError => GraphError;
    bccd::formats::GraphFileError => GraphError;
    bccd::json::JsonError => GraphError;
}
