//! The answer to a question about an effect.

use serde::{Deserialize, Serialize};

use crate::remedy::Notes;

/// What can be said about a total effect. It prints as text for a terminal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    #[serde(flatten)]
    pub notes: Notes,
}

crate::json::stored!(Effect, "bccd-effect/1");

impl Effect {
    /// The cause, the outcome and the adjustment set: the columns that an estimate needs.
    pub(super) fn columns(&self) -> Vec<&str> {
        [&self.of, &self.on].into_iter().chain(self.adjustment.iter().flatten()).map(String::as_str).collect()
    }
}

/// What the graph says about an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Identifiability {
    /// The cause cannot be an ancestor of the outcome.
    Zero,
    /// One adjustment set is valid in every MAG that the result stands for.
    Adjustment,
    /// No set is.
    #[default]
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

/// One number that describes the effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contrast {
    /// For a discrete cause, the level that it is changed from and the level that it is changed to.
    /// A continuous cause is raised by one unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<[String; 2]>,
    /// For a discrete outcome, the level whose probability changes. Of a continuous one, the mean changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// The change in that mean or probability.
    pub estimate: f64,
    /// Its 95% confidence interval, given the adjustment set.
    pub interval: [f64; 2],
}
