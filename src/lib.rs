//! Bayesian causal discovery with hidden common causes.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
pub mod data;
pub mod discover;
pub mod file;
pub mod formats;
pub mod graph;
mod json;
mod words;
