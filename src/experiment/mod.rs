//! From a discovered graph to a causal model: plan experiments, resolve the graph, test and learn.
//!
//! The method follows Acharya, Bhattacharyya, Daskalakis and Kandasamy, *Learning and Testing Causal Models
//! with Interventions* (2018); numbered lemmas and theorems are theirs. Their tables need discrete variables; with any
//! continuous one, [`Equations`] take their place.
//!
//! An [`OpenGraph`] has every edge that discovery left possible. [`plan_open`] proposes the experiments that it
//! needs, and [`resolve()`] judges it by their [`Dataset`](crate::data::Dataset)s, until it is a [`Hypothesis`]:
//! one causal graph. [`plan()`] covers that, [`check()`] tests it, [`test()`] compares two systems, and [`learn()`]
//! gives a [`Model`] to query. [`study()`] runs that whole loop.
//! Every result is plain data, with a summary as its `Display`.
//!
//! ```
//! use bccd::experiment::{self, Hypothesis, Method, PlanOptions, Query};
//!
//! let beach = bccd::formats::bif::read(include_str!("../../datasets/beach.bif"))?.hide(&["heat"])?;
//! let graph = Hypothesis::of_network(&beach);
//! let plan = experiment::plan(&graph, &PlanOptions::default())?.plan;
//! let model = experiment::learn(&graph, &[beach.simulate(&plan, 1)?], Method::Pooled)?;
//! let answer = model.query(&Query::of(["rescues"]).set("ice_cream", "few"))?;
//! assert!((answer.distribution[1].p - 0.3).abs() < 0.02);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod equations;
mod error;
mod failure;
mod graph;
mod learn;
mod notes;
mod plan;
mod rehearse;
mod resolve;
mod simulate;
mod study;
mod tables;
mod test;

pub use check::{Check, CheckVerdict, check};
pub use equations::{Equations, Quantile, Quantity};
pub use error::{Error, Excess};
pub use failure::{Against, Failure};
pub use graph::candidate::{Candidate, EdgeKind, Obstacle, Origin, Reopened, Status};
pub use graph::hypothesis::{Belief, Hypothesis};
pub use graph::limits::{GraphBounds, Limits};
pub use graph::open::OpenGraph;
pub use graph::prior::Pair;
pub use graph::setup::{Setup, with_regimes};
pub use learn::{Answer, Learned, Model, Outcome, Query, Tables, Unseen, learn};
pub use plan::{Cover, Experiment, Goal, Plan, PlanOptions, Proposal, Target, plan, plan_open, top_up};
pub use rehearse::{GraphErrors, Rehearsal, WorstQuery, rehearse};
pub use resolve::{Resolution, ResolveOptions, resolve};
pub use simulate::Network;
pub use study::{Phase, Round, Study, StudyOptions, study};
pub use tables::axes::Assignment;
pub use tables::block::{Method, Starved};
pub use test::{
    Along, Change, Compared, Comparison, Difference, Moment, Reference, RowDifference, TestOptions,
    TestVerdict, test,
};
