//! The total effect of one variable on another: whether the graph identifies it, and its size.
//!
//! [`identify()`] needs only a result. [`effect`] adds the estimate from data.

mod answer;
mod criterion;
mod error;
mod estimate;
mod file;
mod identify;
mod notes;
mod obeying;
mod strata;
mod terms;

use crate::data::Data;
use crate::discover::Discovery;

pub use answer::{AdjustmentObstacle, Contrast, Effect, Identifiability};
pub use error::EffectError;
pub use file::reading;
pub use identify::identify;

/// The total effect of `of` on `on`, estimated from `data` if `result` identifies it.
///
/// The data need only the two variables and the adjustment set, with the types that they have in the result.
pub fn effect(result: &Discovery, data: &Data, of: &str, on: &str) -> Result<Effect, EffectError> {
    data.check_observed()?;
    identify(result, of, on)?.estimated_from(result, data)
}
