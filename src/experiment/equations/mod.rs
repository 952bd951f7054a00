//! Mechanisms as equations, for systems with continuous variables and for graphs that are still open.
//!
//! The blocks and their pooling rule are those of the tables. Only each kernel differs: it is a regression, with the
//! curves and products that its rows call for.

mod beyond;
pub(super) mod dependence;
pub(super) mod equation;
mod fit;
pub(super) mod frame;
mod learn;
mod model;
mod query;
mod run;
mod select;
pub(super) mod term;

pub(super) use learn::{SMALL_DISTRICT, learn, useful_blocks};
pub use model::Equations;
pub use query::{Quantile, Quantity};
