//! What a result says about the model that was fitted, and about the shape of each edge's relation.

use serde::{Deserialize, Serialize};

/// How one variable entered the score.
///
/// Its curves and interactions are those of one DAG that fits well. They say which relations bend, and not which way
/// they run: that is for the edges to say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnModel {
    /// The variable.
    pub name: String,
    /// Its scale.
    pub scale: ColumnScale,
    /// The variables in which it was fitted with a curve.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub curves: Vec<String>,
    /// The pairs of variables whose product it was fitted with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interactions: Vec<[String; 2]>,
    /// The variables on which its spread depends, though its mean does not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spread_by: Vec<String>,
    /// The variables of which it is a product or a ratio to its last digit, if the digits show that it was computed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub computed_from: Vec<String>,
    /// The variables that together leave less than 1% of its variance, if some do and it is not known to be computed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub function_of: Vec<String>,
}

/// The scales on which a variable can be scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnScale {
    /// The normal scores of its ranks.
    Ranks,
    /// The numbers as they were recorded.
    Recorded,
    /// Their logarithms.
    Logarithm,
    /// Categories in the order that the data show, as normal scores.
    Grades,
    /// Thresholds on a hidden normal variable.
    Continuum,
    /// Categories without an order.
    Categories,
}

/// How one end of an edge varies with the other, with nothing held fixed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relation {
    /// The variable by which the rows are grouped.
    pub x: String,
    /// The variable that is averaged.
    pub y: String,
    /// If `y` is discrete, the level whose share is taken for its value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// If `x` is discrete, the level of each group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// For each group of at least ten rows: the mean of `x`, or else the group's position; then the mean and the
    /// standard deviation of `y`.
    pub groups: Vec<[f64; 3]>,
}
