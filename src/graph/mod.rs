//! Causal graphs, MAGs and PAGs over the nodes `0..n`, without selection bias.
//!
//! A [`CausalGraph`] says what causes what; a DAG is one without bidirected edges. Its [`Mag`] keeps
//! only its independences and ancestry, and that MAG's [`Pag`] only what the independences determine.

mod causal;
mod mag;
mod mixed;
mod orient;
mod pag;
mod projection;
mod separation;

pub(crate) use causal::components;
pub use causal::{CausalGraph, GraphError};
pub use mag::Mag;
pub use mixed::{Mark, MixedGraph, Neighbour};
pub use pag::Pag;

use fixedbitset::FixedBitSet;

/// The start nodes and every node that repeated steps lead to.
pub(crate) fn reach<I: IntoIterator<Item = usize>>(
    nodes: usize,
    start: impl IntoIterator<Item = usize>,
    mut step: impl FnMut(usize) -> I,
) -> FixedBitSet {
    let mut seen = FixedBitSet::with_capacity(nodes);
    let mut stack: Vec<usize> = start.into_iter().filter(|&v| !seen.put(v)).collect();
    while let Some(v) = stack.pop() {
        stack.extend(step(v).into_iter().filter(|&w| !seen.put(w)));
    }
    seen
}
