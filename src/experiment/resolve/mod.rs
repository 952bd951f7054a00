//! From a PAG to a causal graph, by experiments (after Kocaoglu, Shanmugam and Bareinboim 2017).
//!
//! Every call judges every candidate edge afresh from all the tables. Where the outcome contradicts the first
//! graph, more edges become candidates and the judging starts again.

mod arrows;
mod bench;
mod confounders;
mod judge;
mod stored;

pub use judge::{ResolveOptions, resolve};
pub use stored::Resolution;
