//! Tables, column types and background knowledge.

mod error;
mod knowledge;
mod names;
mod options;
mod read;
mod table;
mod text;

pub use error::DataError;
pub use knowledge::{Constraints, Grounds, Knowledge, KnowledgeError, KnowledgeFault};
pub use names::{UnknownNames, find_name, nearest_name};
pub use options::{DecimalMark, FileOptions, ReadOptions};
pub use read::read;
pub use table::{Column, Covariance, Data, MISSING, SetAside, Table, Values, Variable, VariableKind};
pub use text::{TextColumn, TextTable, read_text};
