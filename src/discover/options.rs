//! The settings of a run.

use std::time::{Duration, Instant};

use crate::data::Knowledge;
use crate::progress::Watch;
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
    /// Whether the variables may affect which rows were recorded.
    pub selection: bool,
    /// The seed of every random choice.
    pub seed: u64,
    /// After this long, return the best result so far, marked incomplete.
    pub time_limit: Option<Duration>,
}

impl Options {
    /// Starts the clock.
    pub(super) fn watch(&self) -> Watch {
        Watch::new(self.time_limit.and_then(|limit| Instant::now().checked_add(limit)))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            refine: true,
            discrete_score: DiscreteScore::default(),
            knowledge: Knowledge::default(),
            selection: false,
            seed: 1,
            time_limit: None,
        }
    }
}
