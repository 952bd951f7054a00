//! Columns that say nothing new: copies of another, and weighted sums of others.

mod algebra;
mod collinear;
mod copies;
mod matrix;
mod moments;
mod rounding;

use itertools::Itertools;
use statrs::function::factorial::ln_factorial;

use super::names::quote;
use super::{DataFault, MISSING, SetAside, Values};
pub(super) use matrix::{check_semi_definite, matrix};

/// A pattern counts only if chance would give it in fewer than one table in this many.
const ODDS: f64 = 100.0;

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

/// Any column seen as numbers, with NaN for a missing cell.
struct View<'a> {
    name: &'a str,
    values: &'a Values,
    /// The number that each category stands for, if each stands for one.
    amounts: Option<Vec<f64>>,
    observed: usize,
}

impl<'a> View<'a> {
    fn new(name: &'a str, values: &'a Values) -> Self {
        let amount = |level: &String| match level.to_ascii_lowercase().parse::<bool>() {
            Ok(truth) => Some(f64::from(truth)),
            Err(_) => level.parse().ok().filter(|number: &f64| number.is_finite()),
        };
        let amounts = match values {
            Values::Continuous(_) => None,
            Values::Discrete { levels, .. } => levels.iter().map(amount).collect(),
        };
        Self { name, values, amounts, observed: values.len() - values.missing() }
    }

    #[inline]
    fn get(&self, row: usize) -> f64 {
        match (self.values, &self.amounts) {
            (Values::Continuous(numbers), _) => numbers[row],
            (Values::Discrete { codes, .. }, _) if codes[row] == MISSING => f64::NAN,
            (Values::Discrete { codes, .. }, Some(amounts)) => amounts[usize::from(codes[row])],
            (Values::Discrete { codes, .. }, None) => codes[row].into(),
        }
    }

    /// The number of categories, if the column is discrete.
    fn levels(&self) -> Option<usize> {
        if let Values::Discrete { levels, .. } = self.values { Some(levels.len()) } else { None }
    }

    /// Whether sums of the cells mean anything.
    fn is_quantity(&self) -> bool {
        self.levels().is_none() || self.amounts.is_some()
    }

    fn copy_of(&self, original: &View, how: &str) -> SetAside {
        SetAside {
            name: self.name.to_owned(),
            reason: format!("a duplicate of {}{how}", quote(original.name)),
        }
    }
}

/// The sizes of the groups of equal values.
fn ties(values: impl Iterator<Item = f64>) -> Vec<usize> {
    values.map(f64::to_bits).sorted_unstable().dedup_with_count().map(|(count, _)| count).collect()
}

/// The log of the number of different orders of values with these ties: how unlikely it is that chance puts
/// them in any given one.
fn ln_orders(ties: &[usize]) -> f64 {
    let ln_factorial = |count: usize| ln_factorial(count as u64);
    ln_factorial(ties.iter().sum()) - ties.iter().copied().map(ln_factorial).sum::<f64>()
}
