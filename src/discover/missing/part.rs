//! Filling the missing cells of one part of a large table.

use itertools::Itertools;

use super::{FIRST_STREAM, fill_from_observed, informative_rows_in_order, redraw, stream};
use crate::data::Constraints;
use crate::discover::watch::{Observer, Stage, Watch};
use crate::score::Encoded;

/// One completion of the columns, from a DAG that is learned on them alone. With many rows, one is enough.
pub(crate) fn complete_part(
    columns: &[Encoded],
    constraints: Option<&Constraints>,
    seed: u64,
    observer: &dyn Observer,
) -> Vec<Encoded<'static>> {
    let mut table = informative_rows_in_order(columns);
    let rows = table.first().map_or(0, Encoded::rows);
    let holes = table
        .iter()
        .map(|column| (0..rows).filter(|&row| column.is_missing(row)).collect_vec())
        .collect_vec();
    let Some(most @ 1..) = holes.iter().map(Vec::len).max() else { return table };
    let (rounds, mut random) = (3 + 12 * most / rows, stream(seed, FIRST_STREAM));
    table.iter_mut().zip(&holes).for_each(|(column, holes)| fill_from_observed(column, holes, &mut random));
    let watch = Watch::new(observer, None);
    let steps = watch.begin(Stage::Imputation, rounds);
    for _ in (0..rounds).take_while(|_| steps.proceed()) {
        redraw(&mut table, &holes, constraints, &mut random, &steps);
    }
    table
}
