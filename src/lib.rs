//! Bayesian causal discovery with hidden common causes.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
pub mod compare;
pub mod data;
pub mod discover;
pub mod effect;
pub mod experiment;
pub mod explain;
pub mod file;
pub mod formats;
pub mod graph;
pub mod json;
pub mod parts;
pub mod score;
pub mod stability;
mod words;
