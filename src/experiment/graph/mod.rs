//! What is believed about the causal graph: an open graph that experiments must settle, or one causal graph.

pub(super) mod candidate;
pub(super) mod hypothesis;
pub(super) mod limits;
pub(super) mod open;
pub(super) mod prior;
pub(super) mod setup;
