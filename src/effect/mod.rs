//! The total effect of one variable on another: whether the graph identifies it, and its size.
//!
//! [`effect`] and [`identify()`] put the plain question to a result. An [`Inquiry`] takes any graph and any
//! [`Question`].

mod answer;
mod confounded;
mod error;
mod estimate;
mod identify;
mod inquiry;
mod notes;
mod premises;
mod series;

use crate::data::Data;
use crate::discover::Discovery;

pub(crate) use answer::LITTLE_VARIANCE;
pub use answer::{
    AdjustmentObstacle, Contrast, Dose, DoseResponse, Effect, Identifiability, Overlap, Possibility,
    Response, Sensitivity,
};
pub use confounded::most_confounded;
pub use error::EffectError;
pub use inquiry::{Inquiry, Population, Question};
pub use premises::Premises;

/// The total effect of `of` on `on`, estimated from `data`.
pub fn effect(result: &Discovery, data: &Data, of: &str, on: &str) -> Result<Effect, EffectError> {
    Inquiry::new(Premises::of_result(result)?, Question::new(of, on))?.answer(data)
}

/// Whether `result` identifies the total effect of `of` on `on`, and how. It has no estimate, unless that is zero.
pub fn identify(result: &Discovery, of: &str, on: &str) -> Result<Effect, EffectError> {
    Ok(Inquiry::new(Premises::of_result(result)?, Question::new(of, on))?.identified())
}
