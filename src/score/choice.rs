//! Which score a table gets.

use std::sync::Arc;

use super::discrete::{DiscreteScore, Multinomial};
use super::encoded::Encoded;
use super::family::Scores;
use super::ranks::encode;
use super::scatter::Scatter;
use crate::data::Column;
use crate::data::counting::CodedRows;

/// The scores of the columns or, if cells are missing, of each table that `complete` makes of them.
pub(crate) fn for_columns<'a>(
    columns: &[&'a Column],
    discrete: DiscreteScore,
    complete: impl FnOnce(&[Encoded]) -> Vec<Vec<Encoded<'static>>>,
) -> Vec<Scores<'a>> {
    let encoded = encode(columns);
    let is_complete = columns.iter().all(|column| column.missing() == 0);
    let tables = if is_complete { vec![encoded] } else { complete(&encoded) };
    tables.into_iter().map(|table| for_encoded(table, discrete)).collect()
}

/// The scores that suit these complete columns: multinomial if all are discrete, and otherwise Gaussian.
pub(crate) fn for_encoded(columns: Vec<Encoded>, discrete: DiscreteScore) -> Scores {
    if columns.iter().any(|column| matches!(column, Encoded::Continuous(_))) {
        return Scores::of_sets(Arc::new(Scatter::of(&columns).gaussian()));
    }
    let coded = columns.into_iter().filter_map(|column| match column {
        Encoded::Discrete { codes, levels } => Some((codes, levels)),
        Encoded::Continuous(_) => None,
    });
    Scores::of_sets(Arc::new(Multinomial::new(CodedRows::new(coded.collect()), discrete)))
}
