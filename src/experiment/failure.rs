//! How experiments can contradict a causal graph.

use serde::{Deserialize, Serialize};

/// A dependence that the graph rules out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// The variable that misbehaves.
    pub variable: String,
    /// What it depends on.
    pub against: Against,
    /// The variables that should have been enough.
    pub given: Vec<String>,
    /// The p-value, adjusted for all the tests.
    pub p: f64,
}

/// What a variable was tested against.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", content = "variable", rename_all = "snake_case")]
pub enum Against<V = String> {
    /// Which variables were set.
    Experiment,
    /// Whether this variable was set, or took its value by itself.
    Setting(V),
    /// This variable's value.
    Value(V),
}
