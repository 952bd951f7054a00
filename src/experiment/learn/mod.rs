//! Learning a model of a system, and asking it what an intervention does.

mod model;
mod query;

pub use model::{Learned, Model, learn};
pub use query::{Answer, Outcome, Query, Unseen};
