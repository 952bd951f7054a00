//! The paper's method: local evidence from small sets of variables, ranked logic, and a legal PAG.

mod classes;
mod completion;
mod logic;
mod posterior;
mod proposition;
mod skeleton;
mod support;
#[cfg(test)]
mod tests;

pub(super) use completion::complete;
pub(super) use logic::{Inference, Logic, Warrant};
pub(super) use posterior::Bayesian;
pub(super) use proposition::Proposition;
pub(super) use skeleton::Skeleton;
pub(super) use support::supported;
