//! From a table to a PAG.

mod result;

pub use result::*;
