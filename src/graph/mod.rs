//! Causal graphs, MAGs and PAGs over the nodes `0..n`.
//!
//! A [`CausalGraph`] says what causes what; a DAG is one without bidirected edges. Its [`Mag`] keeps
//! only its independences and ancestry, and that MAG's [`Pag`] only what the independences determine.

mod causal;
mod mag;
mod mixed;
mod named;
mod orient;
mod pag;
mod projection;
mod reach;
mod selection;
mod separation;
mod window;

pub(crate) use causal::components;
pub use causal::{CausalGraph, GraphError};
pub use mag::Mag;
pub use mixed::{Mark, MixedGraph, Neighbour};
pub(crate) use named::node_finder;
pub use named::{AnyGraph, NamedEdges, NamedGraph, NamedGraphError};
pub use pag::Pag;
pub(crate) use reach::{reach, shortest_path};
pub use selection::SelectedGraph;
pub use window::{Window, lagged_name, series_and_lag};
