//! The settings of a run.

use std::time::Duration;

use crate::data::Knowledge;
use crate::score::DiscreteScore;

/// How to run discovery.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to sample graphs over all variables. Without it, the result is that of the paper's method.
    pub refine: bool,
    /// The score, if every column is discrete.
    pub discrete_score: DiscreteScore,
    /// What is known beforehand. It is obeyed in every stage.
    pub knowledge: Knowledge,
    /// The seed of every random choice.
    pub seed: u64,
    /// After this long, return the best result so far, marked incomplete.
    pub time_limit: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            refine: true,
            discrete_score: DiscreteScore::default(),
            knowledge: Knowledge::default(),
            seed: 1,
            time_limit: None,
        }
    }
}
