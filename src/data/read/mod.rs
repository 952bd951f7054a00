//! From a file's bytes to rows of cells.

mod header;
mod layout;
pub(super) mod matrix;
mod rows;
mod source;
mod split;
mod table;
mod text;
mod workbook;

pub(super) use rows::{Lines, TableFile};
pub(super) use source::Source;
pub(super) use split::Grid;
pub use table::read;
pub use text::{TextColumn, TextTable, read_text};
