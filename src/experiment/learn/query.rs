//! A question to a model, and its answer.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::model::Model;
use crate::data::{Variable, find_name};
use crate::experiment::tables::axes::assignments;
use crate::experiment::{Assignment, Error, Quantity};
use crate::remedy::Notes;

pub(crate) const MAX_OUTCOMES: usize = 1 << 16;

/// A question: the distribution of the outcomes when some variables are set and others are seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    /// The variables asked about.
    pub outcomes: Vec<String>,
    /// The intervention. For a binned variable, a number stands for its bin.
    #[serde(rename = "do")]
    pub set: Vec<Assignment>,
    /// What is then observed.
    pub given: Vec<Assignment>,
}

/// A query over nodes.
pub(crate) struct BoundQuery {
    pub outcomes: Vec<usize>,
    pub set: Vec<usize>,
    pub given: Vec<usize>,
    /// The number, or the position of the level, of each node that is set or given.
    pub fixed: Vec<Option<f64>>,
}

impl BoundQuery {
    pub fn levels(&self) -> Vec<Option<usize>> {
        self.fixed.iter().map(|cell| cell.map(|level| level as usize)).collect()
    }
}

impl Query {
    /// Asks about these variables.
    pub fn of(outcomes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { outcomes: outcomes.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Sets a variable.
    pub fn set(mut self, variable: &str, level: &str) -> Self {
        self.set.push(Assignment { variable: variable.into(), level: level.into() });
        self
    }

    /// Conditions on a variable.
    pub fn given(mut self, variable: &str, level: &str) -> Self {
        self.given.push(Assignment { variable: variable.into(), level: level.into() });
        self
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.outcomes.iter().chain(self.set.iter().chain(&self.given).map(|a| &a.variable))
    }

    pub(crate) fn bind(&self, variables: &[Variable]) -> Result<BoundQuery, Error> {
        if let Some(name) = self.names().duplicates().next() {
            return Err(Error::AskedTwice(name.clone()));
        }
        let mut fixed = vec![None; variables.len()];
        let mut fix = |assignment: &Assignment| {
            let v = find_name(&assignment.variable, variables)?;
            fixed[v] = Some(variables[v].cell(&assignment.level)?);
            Ok::<_, Error>(v)
        };
        let set = self.set.iter().map(&mut fix).try_collect()?;
        let given = self.given.iter().map(&mut fix).try_collect()?;
        let outcomes = self.outcomes.iter().map(|name| find_name(name, variables)).try_collect()?;
        Ok(BoundQuery { outcomes, set, given, fixed })
    }
}

/// The answer to a query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-answer/1")]
pub struct Answer {
    /// What was asked.
    pub query: Query,
    /// The continuous outcome, if there is just one. In JSON its fields are the answer's own.
    #[serde(flatten)]
    pub only: Option<Quantity>,
    /// Each continuous outcome.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<Quantity>,
    /// Each joint value of the discrete outcomes, the last changing fastest.
    pub distribution: Vec<Outcome>,
    /// The parts of the model that the answer uses and that had no data. They count as uniform.
    pub no_data: Vec<Unseen>,
    /// What else the reader should know.
    #[serde(flatten)]
    pub notes: Notes,
}

crate::json::stored!(Answer, "bccd-answer/1");

/// One joint value of the outcomes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Each outcome's level.
    pub values: BTreeMap<String, String>,
    /// Its probability.
    pub p: f64,
    /// A 95% posterior interval.
    pub interval: [f64; 2],
}

impl Outcome {
    /// The joint value of these nodes that has this index.
    pub(crate) fn new(
        variables: &[Variable],
        nodes: &[usize],
        index: usize,
        p: f64,
        interval: [f64; 2],
    ) -> Self {
        let values =
            assignments(variables, nodes, index).into_iter().map(|own| (own.variable, own.level)).collect();
        Self { values, p, interval }
    }
}

/// Rows of one local table that no sample reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unseen {
    /// The variable whose distribution is unknown.
    pub variable: String,
    /// The number of empty rows that the query can reach.
    pub rows: usize,
    /// The number of rows that it can reach.
    pub of: usize,
    /// The first empty one.
    pub example: Vec<Assignment>,
    /// The variables to set, with the rest of the table's variables free, to fill it.
    pub set_to_fill: Vec<String>,
}

impl Model {
    /// Reads `Y,Z`. A variable's own name may hold commas.
    pub fn parse_names(&self, text: &str) -> Vec<String> {
        match self.variables().iter().any(|variable| variable.name == text) {
            true => vec![text.into()],
            false => text.split(',').map(|name| name.trim().into()).collect(),
        }
    }

    /// Reads `X=x`, or `X=x,W=w`. Names and levels may themselves hold `=` and commas.
    pub fn parse_assignments(&self, text: &str) -> Result<Vec<Assignment>, Error> {
        let one = |text: &str| {
            let read = |(at, _): (usize, &str)| {
                let variable = &self.variables()[find_name(text[..at].trim(), self.variables())?];
                Ok::<_, Error>(variable.taking(variable.cell(text[at + 1..].trim())?))
            };
            let readings = text.match_indices('=').map(read);
            let best = readings
                .min_by_key(|reading| reading.as_ref().err().map(|error| matches!(error, Error::Names(_))));
            best.unwrap_or_else(|| Err(Error::NoAssignment(text.into())))
        };
        match one(text) {
            Err(_) if text.split(',').all(|part| part.contains('=')) => text.split(',').map(one).collect(),
            whole => Ok(vec![whole?]),
        }
    }
}

/// The central 95% of the draws or, when they are chances and too few for that, of a normal law fitted to their logits.
pub(crate) fn interval(mut draws: Vec<f64>) -> [f64; 2] {
    if draws.len() >= 200 {
        draws.sort_by(f64::total_cmp);
        let tail = draws.len() / 40;
        return [draws[tail - 1], draws[draws.len() - tail]];
    }
    let logits =
        draws.iter().map(|p| p.clamp(1e-12, 1.0 - 1e-12)).map(|p| (p / (1.0 - p)).ln()).collect_vec();
    let quantile =
        StudentsT::new(0.0, 1.0, draws.len() as f64 - 1.0).map_or(2.0, |law| law.inverse_cdf(0.975));
    [-1.0, 1.0].map(|side| 1.0 / (1.0 + (-(&logits).mean() - side * quantile * (&logits).std_dev()).exp()))
}
