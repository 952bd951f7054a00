//! Each answer as text for a terminal.

mod comparison;
pub(super) mod discovery;
mod effect;
mod experiment;
mod explanation;
mod rules;
mod stability;

use super::text::Summary;
use crate::compare::GraphComparison;
use crate::discover::stability::Stability;
use crate::effect::Effect;
use crate::experiment::{Answer, Check, Comparison, Learned, Proposal, Rehearsal, Resolution, Study};
use crate::explain::Explanation;
use crate::rules::{Audit, Entailments};

macro_rules! display {
    ($($answer:ty),*) => {$(
        impl std::fmt::Display for $answer {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.to_text(&()))
            }
        }
    )*};
}

display!(Audit, Effect, Entailments, Explanation, GraphComparison, Stability);
display!(Answer, Check, Comparison, Learned, Proposal, Rehearsal, Resolution, Study);
