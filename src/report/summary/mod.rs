//! Each answer as text for a terminal.

mod comparison;
pub(super) mod discovery;
pub(super) mod effect;
mod experiment;
mod explanation;
mod rules;
pub(super) mod setting;
mod stability;
