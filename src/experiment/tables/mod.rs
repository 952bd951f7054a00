//! The rows of experiments as local tables: one for each block of a causal graph.

pub(super) mod axes;
pub(super) mod block;
pub(super) mod bound;
pub(super) mod factor;
pub(super) mod samples;
pub(super) mod strata;
mod wild;
