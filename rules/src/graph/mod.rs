//! Graphs on at most five nodes, as bit masks, so that all of them can be enumerated in moments.

mod class;
mod dag;
mod mag;
mod nodes;
mod path;
mod separation;

pub(crate) use class::DagClass;
pub use dag::SmallDag;
pub(crate) use mag::SmallMag;
pub use nodes::{MAX_NODES, NodeSet};
pub(crate) use nodes::{PAIRS, Relabelling, letter, pair_index, pairs, set_bits};
pub use path::Path;
pub use separation::CiQuery;
pub(crate) use separation::QuerySet;
