//! From a PAG to a causal graph, by experiments.
//!
//! Every call samples causal graphs afresh from all the tables, with the first graph as the prior. An edge is decided
//! once it is all but sure either way, or once the experiments that were planned for it have been run.

mod judge;
mod stored;

pub use judge::{ResolveOptions, resolve};
pub use stored::Resolution;
