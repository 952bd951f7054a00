//! What `resolve` returns, and the JSON file that stores it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Candidate;
use crate::experiment::error::{damaged, parse_stored};
use crate::experiment::hypothesis::{State, node_finder};
use crate::experiment::{Check, Error, Hypothesis, Limits, NamedGraph, Variable, variable};

pub(super) const FORMAT: &str = "bccd-graph/1";

/// A graph as the experiments so far leave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolution {
    /// Always `bccd-graph/1`.
    pub format: String,
    /// Whether it is a causal graph that passed the check, with nothing left for another round to settle.
    pub resolved: bool,
    /// The variables, sorted by name.
    pub variables: Vec<Variable>,
    /// The edges that were found, and the untested ones that are kept.
    #[serde(flatten)]
    pub graph: NamedGraph,
    /// Every candidate edge.
    pub edges: Vec<Candidate>,
    /// The variables at which the experiments overruled the first graph.
    pub reopened: Vec<Reopened>,
    /// The variables on a cycle of kept arrows, if there is one.
    pub cycle: Vec<String>,
    /// The variables whose experiments are to be repeated: those on a cycle of found arrows, and those that
    /// fail the check although all their edges were reopened.
    pub repeat: Vec<String>,
    /// The check of the kept edges. A graph with a cycle has none.
    pub check: Option<Check>,
    /// The rows of all the tables.
    pub rows: usize,
    /// The chance of finding any false arrow, of finding any false confounder, and of a false rejection.
    pub alpha: f64,
    /// The experiments that were taken to be feasible.
    pub limits: Limits,
    /// What else the reader should know, in words.
    pub notes: Vec<String>,
}

/// A variable all of whose possible parents and confounders became candidates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reopened {
    /// Its name.
    pub variable: String,
    /// Why, in words.
    pub reason: String,
}

impl Resolution {
    /// The result as JSON.
    pub fn to_json(&self) -> String {
        crate::json::to_lines(self)
    }

    /// Reads a stored result, and checks that its parts fit together.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let result = parse_stored(text, FORMAT, "resolve")?;
        Hypothesis::from_resolution(&result).map_err(|error| damaged(error, "resolve"))?;
        Ok(result)
    }
}

impl Hypothesis {
    /// The graph to go on with after `resolve`.
    pub fn from_resolution(result: &Resolution) -> Result<Self, Error> {
        if let Some(fault) = variable::fault(&result.variables) {
            return Err(Error::Levels(fault));
        }
        let node = node_finder(&result.variables);
        let bind = |edge: &Candidate| match (node(&edge.a)?, node(&edge.b)?) {
            (a, b) if a != b => Ok(edge.with_ends(a, b)),
            _ => Err(Error::Graph(format!("an edge joins {:?} to itself", edge.a))),
        };
        let first = Self::new(
            result.variables.clone(),
            result.variables.len(),
            result.edges.iter().map(bind).try_collect()?,
        )?;
        result.limits.bind(&first.variables)?;
        let state = match result.resolved {
            true => State::Causal(result.graph.bind(&first.variables)?),
            false => State::Unresolved {
                repeat: result.repeat.iter().map(node_finder(&first.variables)).try_collect()?,
            },
        };
        Ok(Self {
            state,
            reopened: result.reopened.clone(),
            limits: result.limits.clone(),
            rows: result.rows,
            ..first
        })
    }
}
