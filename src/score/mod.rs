//! The evidence for the parts of a causal graph.
//!
//! The search and the sampler ask a `FamilyScore` about a child given its parents, and about a district. A
//! [`SetScore`] is one way to answer: it gives f(S), the log evidence of the saturated model on a set S, and a
//! family then scores f(child and parents) - f(parents), so that equivalent graphs tie. The local evidence and
//! the fitting of hidden factors rest on such ties, so every table has a score of sets too. `Scores` holds both.
//!
//! A new score gets a file here. It implements [`SetScore`] if equivalent graphs tie, and otherwise
//! `FamilyScore`. It is chosen and built in `choice.rs`, which sees the columns as they were recorded.

mod additive;
mod cache;
mod cached;
mod choice;
mod design;
mod discrete;
mod encoded;
mod family;
mod gaussian;
mod heads;
mod hidden;
mod levels;
mod mechanism;
mod moments;
mod present;
mod ranks;
mod regimes;
mod scatter;
mod set;

pub(crate) use additive::{Link, held_out};
pub(crate) use cache::mix;
pub(crate) use cached::SetScores;
pub(crate) use choice::for_encoded;
pub(crate) use design::{Design, Roles, RowSample, Scale, Term, Walk, encode};
pub use discrete::{DiscreteScore, Multinomial};
pub(crate) use encoded::{Encoded, spans};
pub(crate) use family::{FamilyScore, MOST_MEMBERS, Member, ParentScore, Scores};
pub use gaussian::Gaussian;
pub(crate) use levels::Levels;
pub(crate) use mechanism::{Fitted, FreeMechanisms, Mechanisms};
#[cfg(test)]
pub(crate) use ranks::ranked;
pub(crate) use ranks::{normal_quantile, normal_score};
pub(crate) use regimes::{RegimeCounts, RegimeMoments, Settings};
pub use scatter::Scatter;
pub use set::{Augmented, Fit, SetScore};
pub(crate) use set::{Set, bits, sorted};
