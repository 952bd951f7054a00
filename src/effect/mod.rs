//! The total effect of one variable on another: whether the graph identifies it, and its size.
//!
//! [`identify`] needs only a result. [`effect`] adds the estimate from data.

mod criterion;
mod estimate;
mod file;
mod identify;
mod obeying;
mod regression;
mod strata;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::data::{Column, Data, DataError, SetAside, Variable, VariableKind};
use crate::discover::Discovery;
use crate::explain::{QuestionError, pair, share, stored_knowledge};
use crate::remedy::Problem;
use criterion::{BackDoor, Query};
use estimate::Estimates;
use identify::Identification;

pub use estimate::Contrast;
pub use file::reading;

/// What can be said about a total effect. It prints as text for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-effect/1")]
pub struct Effect {
    /// The cause.
    pub of: String,
    /// The outcome.
    pub on: String,
    /// Whether the effect is zero or can be had by adjustment.
    pub identified: bool,
    /// Which of the two, if either.
    pub verdict: Identifiability,
    /// The variables to adjust for. It may be empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Vec<String>>,
    /// The estimate of the first contrast, or zero if there can be no effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<f64>,
    /// Its 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// Every estimate: discrete variables with more than two levels have several.
    pub contrasts: Vec<Contrast>,
    /// The number of rows behind the estimates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    /// The share of the sampled graphs in which the adjustment is valid, or in which the effect is zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_share: Option<f64>,
    /// The share of the sampled graphs in which the cause is an ancestor of the outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_cause: Option<f64>,
    /// What keeps the effect from being identified.
    pub obstacles: Vec<AdjustmentObstacle>,
    /// The experiment that would settle it, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub experiment: Option<String>,
    /// What the estimates mean and take for granted, in words.
    pub notes: Vec<String>,
}

crate::json::stored!(Effect, "bccd-effect/1");

/// What the graph says about an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Identifiability {
    /// The cause cannot be an ancestor of the outcome.
    Zero,
    /// One adjustment set is valid in every MAG that the result stands for.
    Adjustment,
    /// No set is.
    NotIdentified,
}

/// Marks that keep every adjustment set from being valid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdjustmentObstacle {
    /// A path from the cause to the outcome, as in `A o-> B --> C`.
    pub marks: String,
    /// What is wrong with it.
    pub problem: String,
}

/// Why an effect cannot be worked out.
#[derive(Debug, thiserror::Error)]
pub enum EffectError {
    /// The names or the result are at fault.
    #[error(transparent)]
    Question(#[from] QuestionError),
    /// The file cannot be read.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The data lack a variable.
    #[error("the data have no column `{0}`; give the table that the result was found from")]
    MissingColumn(String),
    /// The data have the column, but it cannot be used.
    #[error("the column `{}` cannot be used: {}", .0.name, .0.reason)]
    SetAside(SetAside),
    /// A column is continuous in the data and discrete in the result, or the reverse.
    #[error("`{name}` is {kind} in the result but not in the data; read it as {kind}")]
    OtherType {
        /// The column.
        name: String,
        /// Its type in the result.
        kind: &'static str,
    },
}

impl Problem for EffectError {}

/// Whether `result` identifies the total effect of `of` on `on`, and how. An adjustment gets no estimate.
pub fn identify(result: &Discovery, of: &str, on: &str) -> Result<Effect, QuestionError> {
    let (cause, outcome) = pair(result, of, on)?;
    let (query, names, shown) = (Query { cause, outcome }, result.names(), result.graph()?);
    let knowledge = stored_knowledge(result, |knowledge| knowledge.resolve(&names, &result.set_aside))?;
    let samples = result.sampled_graphs()?;
    let doors = samples.iter().map(|sample| BackDoor::new(sample, query)).collect_vec();
    let p_cause = share(&samples, |sample| sample.ancestors([outcome])[cause]);
    let mut effect = Effect {
        of: of.into(),
        on: on.into(),
        identified: true,
        verdict: Identifiability::Zero,
        adjustment: None,
        estimate: None,
        interval: None,
        contrasts: Vec::new(),
        rows: None,
        valid_share: None,
        p_cause,
        obstacles: Vec::new(),
        experiment: None,
        notes: Vec::new(),
    };
    match identify::identify(query, &result.pag()?, &shown, knowledge.as_ref(), &doors) {
        Identification::Zero => {
            (effect.estimate, effect.interval) = (Some(0.0), Some([0.0; 2]));
            effect.valid_share = share(&samples, |sample| !sample.ancestors([outcome])[cause]);
        }
        Identification::Adjustment(set) => {
            effect.verdict = Identifiability::Adjustment;
            effect.valid_share = share(&doors, |door| door.admits(&set));
            effect.adjustment = Some(set.iter().map(|&v| names[v].clone()).collect());
        }
        Identification::Blocked { gave_up } => {
            let (obstacles, experiment) = identify::obstacles(query, &shown, &names);
            (effect.identified, effect.verdict) = (false, Identifiability::NotIdentified);
            (effect.obstacles, effect.experiment) = (obstacles, Some(experiment));
            let note =
                "Too many graphs obey the knowledge to check them all, so a valid set may have been missed.";
            effect.notes.extend(gave_up.then(|| note.into()));
        }
    }
    if effect.valid_share.is_some_and(|share| share < TRUSTED_SHARE) {
        effect.notes.push(
            "Many sampled graphs disagree with this answer, so do not rely on it without an experiment."
                .into(),
        );
    }
    if !result.complete {
        effect.notes.push("The result is incomplete: its run was cut short.".into());
    }
    Ok(effect)
}

/// An answer that holds in fewer of the sampled graphs gets a warning.
const TRUSTED_SHARE: f64 = 0.8;

/// The total effect of `of` on `on`, estimated from `data` if `result` identifies it.
///
/// The data need only the two variables and the adjustment set, with the types that they have in the result.
pub fn effect(result: &Discovery, data: &Data, of: &str, on: &str) -> Result<Effect, EffectError> {
    data.check_observed()?;
    identify(result, of, on)?.estimated_from(result, data)
}

impl Effect {
    /// The cause, the outcome and the adjustment set: the columns that an estimate needs.
    fn columns(&self) -> Vec<&str> {
        [&self.of, &self.on].into_iter().chain(self.adjustment.iter().flatten()).map(String::as_str).collect()
    }

    fn estimated_from(mut self, result: &Discovery, data: &Data) -> Result<Self, EffectError> {
        let (variables, set_aside) = match data {
            Data::Table(table) => {
                (table.columns().iter().map(Column::variable).collect_vec(), table.set_aside())
            }
            Data::Covariance(matrix) => {
                let variable = |name: &String| Variable::continuous(name);
                (matrix.names().iter().map(variable).collect(), matrix.set_aside())
            }
        };
        let position = |name: &str| {
            let Some(at) = variables.iter().position(|variable| variable.name == name) else {
                let aside = set_aside.iter().find(|column| column.name == name).cloned();
                return Err(aside.map_or(EffectError::MissingColumn(name.into()), EffectError::SetAside));
            };
            let continuous =
                result.variables.iter().any(|v| v.name == name && v.kind == VariableKind::Continuous);
            if continuous != (variables[at].kind == VariableKind::Continuous) {
                let kind = if continuous { "continuous" } else { "discrete" };
                return Err(EffectError::OtherType { name: name.into(), kind });
            }
            Ok(at)
        };
        let positions: Vec<usize> = self.columns().into_iter().map(position).try_collect()?;
        let Estimates { contrasts, rows, notes } = match data {
            _ if self.verdict != Identifiability::Adjustment => return Ok(self),
            Data::Covariance(matrix) => Estimates::from_covariance(matrix, &positions),
            Data::Table(table) => {
                let columns = positions.iter().map(|&at| &table.columns()[at]).collect_vec();
                Estimates::from_table(columns[0], columns[1], &columns[2..], table.rows())
            }
        };
        self.notes.extend(notes);
        if let Some(first) = contrasts.first() {
            (self.estimate, self.interval) = (Some(first.estimate), Some(first.interval));
            self.notes.push(
                "The interval takes the graph as right: it does not include doubt about the adjustment set."
                    .into(),
            );
        }
        Ok(Self { contrasts, rows: Some(rows), ..self })
    }
}
