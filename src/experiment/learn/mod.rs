//! Learning a model of a system, and asking it what an intervention does.

mod eliminate;
mod model;
pub(super) mod query;
mod tables;

pub use model::{Learned, Model, learn};
pub use query::{Answer, Outcome, Query, Unseen};
pub use tables::Tables;
