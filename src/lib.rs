//! Bayesian causal discovery with hidden common causes.
//!
//! [`data::read`] reads a table, and [`discover::discover`] finds its PAG with a probability for every edge, mark
//! and causal statement. [`explain`], [`effect`] and [`formats`] start from that result, and [`experiment`] takes
//! it on to a causal graph and a model.
//!
//! ```
//! use std::path::Path;
//!
//! use bccd::data::{ReadOptions, read};
//! use bccd::discover::{Options, discover};
//! use bccd::graph::Mark;
//!
//! let data = read(Path::new("datasets/beach.csv"), &ReadOptions::default())?;
//! let result = discover(&data, &Options::default())?;
//! let confounded = result.edges.iter().find(|edge| (edge.mark_a, edge.mark_b) == (Mark::Arrow, Mark::Arrow));
//! assert!(confounded.is_some_and(|edge| edge.a == "ice_cream" && edge.b == "swimmers"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The library neither prints nor exits. It works on the threads of the current rayon pool.
#![warn(missing_docs)]

#[cfg(feature = "cli")]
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
pub mod progress;
pub mod remedy;
pub mod report;
pub mod rules;
pub mod score;
mod series;
mod stats;
mod tuning;
mod words;
