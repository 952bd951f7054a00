//! From a file's bytes to columns of cells: the one reader of tables.

mod header;
mod layout;
mod matrix;
mod rows;
mod source;
mod split;
mod stack;
mod summaries;
mod table;
mod workbook;

pub(super) use header::is_comment;
pub use stack::stack;
pub use table::{read, read_text};
