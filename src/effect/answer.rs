//! The answer to a question about an effect.

use serde::{Deserialize, Serialize};

use crate::remedy::Notes;

/// With less of a continuous cause's variance left than this, few rows of one kind differ much in their dose.
pub(crate) const LITTLE_VARIANCE: f64 = 0.1;

/// What can be said about a total effect. It prints as text for a terminal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-effect/1")]
pub struct Effect {
    /// The cause.
    pub of: String,
    /// The outcome.
    pub on: String,
    /// Whether the graph backs the estimate.
    pub identified: bool,
    /// How it does.
    pub verdict: Identifiability,
    /// The variables that are held fixed. It may be empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Vec<String>>,
    /// The instruments, if the estimate has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instruments: Vec<String>,
    /// The variables of the front door, if the estimate goes through one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mediators: Vec<String>,
    /// What the estimate takes for granted about causes, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assumes: Option<String>,
    /// The estimate of the first contrast, or zero if there can be no effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<f64>,
    /// Its 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<[f64; 2]>,
    /// Every estimate: discrete variables with more than two levels have several.
    pub contrasts: Vec<Contrast>,
    /// For the effect on the treated, their level of the cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub treated: Option<String>,
    /// The number of rows behind the estimates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    /// For a continuous cause, the share of its variance that the adjustment set leaves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub free_variance: Option<f64>,
    /// For a continuous cause, the outcome at each of its values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dose_response: Option<DoseResponse>,
    /// In a time series, the first contrast at each lag: the cause is set once, so many steps before the outcome.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub response: Vec<Response>,
    /// The hidden cause that would explain the first contrast away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sensitivity: Option<Sensitivity>,
    /// The share of the sampled graphs in which the estimate's method is valid, or in which the effect is zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_share: Option<f64>,
    /// The share of the sampled graphs in which the cause is an ancestor of the outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_cause: Option<f64>,
    /// If the effect is not identified, its first contrast under each of several assumptions, the likeliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub possible: Vec<Possibility>,
    /// What keeps the effect from being identified, or the asker's own set from being valid.
    pub obstacles: Vec<AdjustmentObstacle>,
    /// The experiment that would settle it, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub experiment: Option<String>,
    /// Those of the notes that the estimate must not be read without, or that say why there is none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// What else the reader should know, in words.
    #[serde(flatten)]
    pub notes: Notes,
}

crate::json::stored!(Effect, "bccd-effect/1");

/// What the graph says about an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Identifiability {
    /// The graph or the knowledge leaves no room for an effect.
    Zero,
    /// The graph has no path for an effect, though a weak one could be added. The estimate is of that one.
    NotDetected,
    /// One adjustment set is valid in every graph that the premises stand for.
    Adjustment,
    /// No set is, but an instrument identifies the effect.
    Instrument,
    /// No set is, but the front door identifies the effect.
    FrontDoor,
    /// The estimate uses the asker's own set, which the graph does not back.
    Assumed,
    /// Nothing identifies it.
    #[default]
    NotIdentified,
}

/// Marks that keep an adjustment set from being valid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdjustmentObstacle {
    /// A path, as in `A o-> B --> C`.
    pub marks: String,
    /// What is wrong with it.
    pub problem: String,
}

/// One number that describes the effect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// The interval without doubt about the graph, if there is such doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given_graph: Option<[f64; 2]>,
    /// Whom it is about, if some rows have no counterparts to be compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overlap: Option<Overlap>,
}

/// The part of the population in which two levels of the cause can be compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    /// Its rows.
    pub rows: usize,
    /// Those of the whole population.
    pub out_of: usize,
    /// How it differs from the rest, in words.
    pub about: String,
}

impl Overlap {
    /// Whether so many rows are left out that the estimate may differ much from the whole population's.
    pub fn is_poor(&self) -> bool {
        50 * self.rows < 49 * self.out_of
    }
}

/// The effect under one assumption.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Possibility {
    /// The estimate.
    #[serde(flatten)]
    pub contrast: Contrast,
    /// The share of the sampled graphs that it stands for, if any were sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
    /// The assumption, in words.
    pub assumes: String,
    /// The hidden cause that would explain it away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sensitivity: Option<Sensitivity>,
}

/// The effect after some steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response {
    /// The steps.
    pub lag: usize,
    /// Whether the graph backs the estimate. If not, it assumes what the effect's first possibility does.
    pub identified: bool,
    /// The change in the outcome.
    pub estimate: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// The share of the sampled graphs in which there is an effect after these steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_cause: Option<f64>,
}

/// Robustness values (Cinelli and Hazlett 2020): shares of the remaining variance of both the cause and the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sensitivity {
    /// The share that a hidden cause must explain to bring the estimate to zero.
    pub to_zero: f64,
    /// The share that brings its interval to zero.
    pub to_doubt: f64,
}

/// The outcome's mean, or the probability of the first contrast's level, if everyone were given each dose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DoseResponse {
    /// Whether it clearly departs from a straight line.
    pub bends: bool,
    /// Evenly spaced doses.
    pub points: Vec<Dose>,
}

/// A point of a [`DoseResponse`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dose {
    /// The value of the cause.
    pub dose: f64,
    /// The mean or the probability.
    pub mean: f64,
    /// Its 95% interval, given the graph.
    pub interval: [f64; 2],
}
