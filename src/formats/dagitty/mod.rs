//! dagitty's text format for DAGs, MAGs and PAGs.

mod read;
mod write;

pub use read::{Dagitty, GraphKind, read};
pub use write::write_pag;
