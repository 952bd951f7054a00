//! What the user brings: variables, their rows, and background knowledge.
//!
//! `read` turns a file into columns of cells, `infer` gives them their types, and `screen` finds those that repeat
//! others. The outcome is a [`Dataset`], which discovery and the experiments both work on.

pub(crate) mod cell;
mod choices;
mod column;
pub mod counting;
mod covariance;
mod dataset;
mod error;
mod infer;
mod knowledge;
mod levels;
pub mod limits;
mod missing;
pub(crate) mod names;
mod notation;
mod notes;
mod options;
mod origin;
mod panel;
mod read;
mod regimes;
mod screen;
mod variable;

pub(crate) use choices::rejoin;
pub(crate) use column::sort_key;
pub use column::{Column, MISSING, Values};
pub use covariance::{Covariance, Data};
pub use dataset::{Dataset, Table};
pub use error::{DataError, DataFault};
pub use infer::{RawCells, RawColumn};
pub use knowledge::{
    Constraints, Grounds, Knowledge, KnowledgeError, KnowledgeFault, KnowledgeSyntax, Partners, Pieces,
    shared_marks,
};
pub(crate) use knowledge::{MagSearch, find_mag};
pub use missing::MissingCells;
pub use names::{UnknownNames, find_name, tidy};
pub use notes::SetAside;
pub(crate) use notes::Unusable;
pub use options::{Choice, DecimalMark, FileOptions, ReadOptions, Reading, Selection};
pub use panel::{Panel, Times};
pub use read::{read, read_text, stack};
pub use regimes::{DO_COLUMN, Regimes};
pub(crate) use screen::Rounding;
pub use variable::{Variable, VariableKind};
