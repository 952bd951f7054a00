//! Contingency tables: how many rows have each joint value of some discrete columns.
//!
//! A [`Counter`] gives the table of any set of complete columns. [`CodedRows`] holds every row and is the
//! fastest; [`DistinctRows`] holds each distinct row once with its weight, and merges with others. Both number
//! a small table's cells densely, and only the occupied cells of a large one. Where cells are missing, or rows
//! are classified by more than their columns, `Groups` gives each row its cell.

mod dense;
mod distinct;
mod groups;
mod rows;

pub(crate) use dense::{DENSE_CELLS, cells, projection, strides, sum_out, walk};
pub use distinct::{Counts, DistinctRows};
pub(crate) use groups::{Groups, LEFT_OUT, tabulate};
pub use rows::{CodedRows, Counter};
