//! Other tools' files.

pub mod bif;
pub mod dagitty;
pub(crate) mod edge_table;
mod hypothesis;
pub(crate) mod markup;
pub(crate) mod matrix;
mod named;
pub mod tetrad;

pub use named::{AnyGraph, GraphFileError, NamedGraph};
