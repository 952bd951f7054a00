//! Each answer as text for a terminal.

mod comparison;
pub(super) mod discovery;
mod effect;
mod experiment;
mod explanation;
mod rules;
mod stability;
