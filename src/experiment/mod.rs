//! From a discovered graph to a causal model: plan experiments, resolve the graph, test and learn.
//!
//! The method follows Acharya, Bhattacharyya, Daskalakis and Kandasamy, *Learning and Testing Causal Models
//! with Interventions* (2018); numbered lemmas and theorems are theirs. Variables are discrete.
//!
//! A [`Hypothesis`] is what is believed about the graph. [`plan`] proposes the experiments that it needs, and
//! [`resolve`] updates it from their [`ExperimentTable`]s. Once it is a causal graph, [`check`] tests it,
//! [`test()`] compares two systems, and [`learn`] gives a [`Model`] to query. [`study()`] runs that whole loop.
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

mod block;
mod bound;
mod cell;
mod check;
mod distance;
mod envelope;
mod error;
mod factor;
mod hypothesis;
mod limits;
mod model;
mod network;
mod plan;
mod query;
mod rehearse;
mod resolve;
mod samples;
mod strata;
mod study;
mod table;
mod test;
mod variable;

pub use block::Starved;
pub use check::{Against, Check, CheckVerdict, Failure, check};
pub use error::Error;
pub(crate) use error::format_of;
pub use hypothesis::{Hypothesis, NamedGraph};
pub use limits::{GraphBounds, Limits};
pub use model::{Learned, Method, Model, learn};
pub use network::Network;
pub use plan::{Cover, Experiment, Goal, Plan, PlanOptions, Proposal, Target, plan, top_up};
pub use query::{Answer, Outcome, Query, Unseen};
pub use rehearse::{GraphErrors, Rehearsal, WorstQuery, rehearse};
pub use resolve::{
    Candidate, EdgeKind, Obstacle, Origin, Reopened, Resolution, ResolveOptions, Status, resolve,
};
pub use study::{Round, Study, StudyOptions, System, study};
pub use table::{DO_COLUMN, ExperimentTable};
pub use test::{Comparison, Difference, Reference, RowDifference, TestOptions, TestVerdict, test};
pub use variable::{Assignment, Variable};
