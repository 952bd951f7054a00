//! What a result claims about a pair of variables, how likely that is, and why.
//!
//! [`explain`] answers for one pair; an [`Explainer`] answers for many.

mod absence;
mod answer;
mod error;
mod experiments;
mod lookup;
mod marks;
mod notes;
mod rival;
mod steps;

use crate::discover::Discovery;

pub use answer::{Assertion, Explanation, Reason, ReasonStep};
pub use error::QuestionError;
pub use experiments::{Randomisation, next_experiments};
pub use lookup::Explainer;
pub(crate) use lookup::{node_named, pair, path_in_symbols, share, stored_knowledge};

/// Explains what `result` says about the variables `a` and `b`.
pub fn explain(result: &Discovery, a: &str, b: &str) -> Result<Explanation, QuestionError> {
    Explainer::new(result)?.explain(a, b)
}

impl Explainer<'_> {
    /// Explains the pair with these names.
    pub fn explain(&self, a: &str, b: &str) -> Result<Explanation, QuestionError> {
        let (x, y) = pair(&self.names, &self.result.set_aside, a, b)?;
        // What holds of two steps of the past holds of the present too, and was found there.
        let (x, y) = self.window.as_ref().map_or((x, y), |window| window.current(x, y));
        Ok(match self.either_way(&self.edges, x, y).map(|edge| edge.forwards()) {
            Some(edge) if edge.a == self.names[x] => self.edge(&edge, x, y),
            Some(edge) => self.edge(&edge, y, x),
            None => self.absence(x, y),
        })
    }
}
