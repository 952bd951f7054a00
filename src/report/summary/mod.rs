//! Each answer as text for a terminal.

mod comparison;
pub(super) mod discovery;
pub(super) mod effect;
mod experiment;
mod explanation;
pub(super) mod rows;
mod rules;
mod stability;
