//! Which score a complete table gets when no mechanisms are fitted.

use std::sync::Arc;

use super::discrete::{DiscreteScore, Multinomial};
use super::encoded::Encoded;
use super::family::Scores;
use super::scatter::Scatter;
use crate::data::counting::CodedRows;

/// Multinomial if all columns are categories, and otherwise Gaussian.
pub(crate) fn for_encoded(columns: Vec<Encoded>, discrete: DiscreteScore) -> Scores {
    if columns.iter().any(|column| matches!(column, Encoded::Continuous(_))) {
        return Scores::of_sets(Arc::new(Scatter::of(&columns).gaussian()));
    }
    Scores::of_sets(Arc::new(Multinomial::new(coded(columns), discrete)))
}

/// The columns of categories, ready to be counted.
pub(super) fn coded(columns: Vec<Encoded>) -> CodedRows {
    let coded = columns.into_iter().filter_map(|column| match column {
        Encoded::Discrete { codes, levels } => Some((codes, levels)),
        Encoded::Continuous(_) => None,
    });
    CodedRows::new(coded.collect())
}
