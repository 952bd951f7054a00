//! Checks against the definition, by enumerating every MAG.

mod table_text;
mod universe;

pub use table_text::table_text;
