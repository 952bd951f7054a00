//! Tables, column types and background knowledge.

mod knowledge;
mod table;

pub use knowledge::Constraints;
pub use table::{Column, Covariance, Data, MISSING, SetAside, Table, Values, Variable, VariableKind};
