//! Regression on rows that have groups or times, for discovery and for effects alike.

mod autoregression;
mod cycles;
mod nuisance;
mod stretches;

pub(crate) use autoregression::{Blocks, Sums};
pub(crate) use cycles::Cycles;
pub(crate) use nuisance::Nuisance;
pub(crate) use stretches::Stretches;
