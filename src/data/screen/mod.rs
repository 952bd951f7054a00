//! Columns that say nothing new: copies of another, and weighted sums of others.

mod algebra;
mod collinear;
mod copies;
mod matrix;
mod moments;
mod rounding;
mod view;

use itertools::Itertools;

use crate::data::{DataFault, SetAside, Values};
use view::View;

pub(super) use matrix::{check_semi_definite, matrix};
pub(crate) use rounding::Rounding;

/// Returns the copies among these columns, to be set aside, or refuses collinear ones.
pub(super) fn table(columns: &[(&str, &Values)]) -> Result<Vec<SetAside>, DataFault> {
    let mut views = columns.iter().map(|&(name, values)| View::new(name, values)).collect_vec();
    // Of two copies the first is kept: the first by name, unless most of it is missing.
    views.sort_by_key(|view| (2 * view.observed < view.values.len(), view.name));
    let mut set_aside = copies::take(&mut views);
    views.retain(View::is_quantity);
    set_aside.extend(collinear::take(&mut views)?);
    Ok(set_aside)
}
