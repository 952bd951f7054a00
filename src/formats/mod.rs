//! Other tools' files.

pub mod bif;
mod cursor;
pub mod dagitty;
pub(crate) mod edge_table;
mod error;
pub mod gml;
mod graph_file;
pub(crate) mod markup;
pub mod matrix;
pub mod tetrad;

pub use error::GraphFileError;
pub use graph_file::GraphFile;
