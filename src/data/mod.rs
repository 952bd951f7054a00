//! Tables, column types and background knowledge.
//!
//! A file becomes rows of cells in `file`, its columns get their types in `infer`, and `screen` finds those that
//! repeat others.

pub mod counting;
mod covariance;
mod dataset;
mod error;
mod infer;
mod knowledge;
pub mod limits;
mod names;
mod notation;
mod options;
mod read;
mod screen;
mod select;
mod variable;

pub use covariance::Covariance;
pub use dataset::{Column, Data, Dataset, MISSING, SetAside, Table, Values};
pub use error::{DataError, DataFault};
pub use infer::{RawCells, RawColumn};
pub use knowledge::{
    Constraints, Grounds, Knowledge, KnowledgeError, KnowledgeFault, MagSearch, find_mag, shared_marks,
};
pub(crate) use names::usual_spellings;
pub use names::{UnknownNames, find_name, nearest_name, tidy};
pub use options::{DecimalMark, FileOptions, ReadOptions};
pub use read::read;
pub use read::{TextColumn, TextTable, read_text};
pub use variable::{Variable, VariableKind};
