//! dagitty's text format for DAGs, MAGs and PAGs.

mod read;
mod write;

pub(crate) use read::may_be_graph;
pub use read::{Dagitty, GraphKind, read};
pub use write::{legal_names, write_pag};
