//! The paper's method: local evidence from small sets of variables, ranked logic, and a legal PAG.

mod classes;
mod completion;
mod findings;
mod logic;
mod posterior;
mod skeleton;
#[cfg(test)]
mod tests;

pub(super) use completion::complete;
pub(super) use findings::findings;
pub(super) use logic::{Logic, Origin, Proposition};
pub(super) use posterior::{Bayesian, LocalModel};
pub(super) use skeleton::Skeleton;
