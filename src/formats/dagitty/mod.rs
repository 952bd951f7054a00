//! dagitty's text format for DAGs, MAGs and PAGs.

mod read;

pub use read::{Dagitty, DagittyError, GraphKind, read};
