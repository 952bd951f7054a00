//! Each answer as text for a terminal.

mod comparison;
pub(super) mod discovery;
mod effect;
mod experiment;
mod explanation;
mod stability;

use super::text::Summary;
use crate::experiment::{Answer, Check, Comparison, Learned, Proposal, Rehearsal, Resolution, Study};

macro_rules! display {
    ($($answer:ty),*) => {$(
        impl std::fmt::Display for $answer {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.to_text(&()))
            }
        }
    )*};
}

display!(
    crate::compare::GraphComparison,
    crate::discover::stability::Stability,
    crate::effect::Effect,
    crate::explain::Explanation
);
display!(Answer, Check, Comparison, Learned, Proposal, Rehearsal, Resolution, Study);
