//! The lemmas of BCCD: which causal statements an optimal uDAG entails, and why.
//!
//! A DAG fitted to data with hidden common causes may be unfaithful: it can hold edges that the true
//! MAG lacks. The supplement to Claassen and Heskes, *A Bayesian Approach to Constraint Based Causal
//! Inference* (UAI 2012), gives lemmas for what can still be read from it. Lemma numbers are theirs.
//!
//! - [`classes`] is the table from each DAG class on 2 to 5 nodes to its statements.
//! - [`rule_behind`] names the rule of one entry, and [`derive()`] gives the whole proof.
//! - [`audit`] checks every lemma against every MAG.
//!
//! ```
//! use bccd_rules::{Rule, SmallDag, Statement, derive, rule_behind};
//!
//! // A -> C <- B and C -> D, as a mask of parents for each node.
//! let dag = SmallDag::from_parents(&[0, 0, 0b0011, 0b0100]).unwrap();
//! assert_eq!(rule_behind(&dag, Statement::Cause(2, 3)), Some(Rule::Elimination));
//! // A hidden cause of A and C would explain the data as well as the arrow does.
//! assert_eq!(rule_behind(&dag, Statement::Cause(0, 2)), None);
//!
//! let proof = derive(&dag).explain(Statement::Cause(2, 3), &["A", "B", "C", "D"]).unwrap();
//! assert!(proof.last().unwrap().contains("C causes D"));
//! ```
#![warn(missing_docs)]
#![forbid(unsafe_code)]

pub mod audit;
mod derivation;
mod fact;
mod graph;
mod lemmas;
mod rule;
mod statement;
mod table;
mod words;

pub use derivation::{Derivations, ProofStep, derive};
pub use fact::{Fact, Premise};
pub use graph::{CiQuery, MAX_NODES, NodeSet, Path, SmallDag};
pub use rule::Rule;
pub use statement::{Statement, StatementSet};
pub use table::{Class, classes, may_cause_selection, optimal_udags, rule_behind};
