//! Columns as the screening sees them, and how unlikely a pattern in them is.

use itertools::Itertools;
use statrs::function::factorial::ln_factorial;

use crate::data::{MISSING, Values};

/// A pattern counts only if chance would give it in fewer than one table in this many.
pub(super) const ODDS: f64 = 100.0;

/// Any column seen as numbers, with NaN for a missing cell.
pub(super) struct View<'a> {
    pub name: &'a str,
    pub values: &'a Values,
    /// The number that each category stands for, if each stands for one.
    amounts: Option<Vec<f64>>,
    pub observed: usize,
}

impl<'a> View<'a> {
    pub fn new(name: &'a str, values: &'a Values) -> Self {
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
    pub fn get(&self, row: usize) -> f64 {
        match (self.values, &self.amounts) {
            (Values::Continuous(numbers), _) => numbers[row],
            (Values::Discrete { codes, .. }, _) if codes[row] == MISSING => f64::NAN,
            (Values::Discrete { codes, .. }, Some(amounts)) => amounts[usize::from(codes[row])],
            (Values::Discrete { codes, .. }, None) => codes[row].into(),
        }
    }

    /// The number of categories, if the column is discrete.
    pub fn levels(&self) -> Option<usize> {
        if let Values::Discrete { levels, .. } = self.values { Some(levels.len()) } else { None }
    }

    /// Whether sums of the cells mean anything.
    pub fn is_quantity(&self) -> bool {
        self.levels().is_none() || self.amounts.is_some()
    }
}

/// The sizes of the groups of equal values.
pub(super) fn ties(values: impl Iterator<Item = f64>) -> Vec<usize> {
    values.map(f64::to_bits).sorted_unstable().dedup_with_count().map(|(count, _)| count).collect()
}

/// The log of the number of different orders of values with these ties: how unlikely it is that chance puts
/// them in any given one.
pub(super) fn ln_orders(ties: &[usize]) -> f64 {
    let ln_factorial = |count: usize| ln_factorial(count as u64);
    ln_factorial(ties.iter().sum()) - ties.iter().copied().map(ln_factorial).sum::<f64>()
}
