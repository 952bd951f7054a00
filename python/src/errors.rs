//! The library's errors as the exceptions of `bccd._errors`, with the same messages.

use std::io::ErrorKind;

use bccd::data::{DataError, DataFault, KnowledgeError, KnowledgeFault};
use bccd::discover::DiscoverError;
use bccd::effect::EffectError;
use pyo3::prelude::*;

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

impl From<DataError> for Refusal {
    fn from(error: DataError) -> Self {
        match &error.fault {
            DataFault::Io(cause) if cause.kind() == ErrorKind::NotFound => Self::of_file(cause, &error),
            _ => Self(exception::DataError::new_err(error.to_string())),
        }
    }
}

impl From<KnowledgeError> for Refusal {
    fn from(error: KnowledgeError) -> Self {
        match &error.fault {
            KnowledgeFault::Io(cause) => Self::of_file(cause, &error),
            _ => Self(exception::KnowledgeError::new_err(error.to_string())),
        }
    }
}

impl From<DiscoverError> for Refusal {
    fn from(error: DiscoverError) -> Self {
        match error {
            DiscoverError::Data(error) => error.into(),
            DiscoverError::Knowledge(error) => error.into(),
            _ => Self(exception::DataError::new_err(error.to_string())),
        }
    }
}

impl From<EffectError> for Refusal {
    fn from(error: EffectError) -> Self {
        match error {
            EffectError::Question(error) => error.into(),
            EffectError::Data(error) => error.into(),
            _ => Self(exception::DataError::new_err(error.to_string())),
        }
    }
}

macro_rules! raise_as {
    ($exception:ident: $($error:ty),*) => {$(
        impl From<$error> for Refusal {
            fn from(error: $error) -> Self {
                Self(exception::$exception::new_err(error.to_string()))
            }
        }
    )*};
}

raise_as!(ExperimentError: bccd::experiment::Error);
raise_as!(GraphError:
    bccd::compare::CompareError,
    bccd::discover::ResultError,
    bccd::json::JsonError,
    bccd::explain::QuestionError,
    bccd::formats::GraphFileError,
    bccd::formats::bif::BifError
);

/// The variant with this name, as the command's `--option` takes it.
pub fn choice<T: clap::ValueEnum>(option: &str, name: &str) -> Outcome<T> {
    T::from_str(&name.replace('_', "-"), true).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<_> = values.map(|value| format!("{:?}", value.get_name())).collect();
        Refusal::new(format!("{option} is {name:?}; give one of {}", names.join(", ")))
    })
}
