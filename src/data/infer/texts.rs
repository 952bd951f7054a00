//! What is kept of a column with too many different words for categories. It may still name groups, or give times.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::calendar::{self, NO_DATE, Readings};
use super::cells::Entry;

#[derive(Clone, Default)]
pub(super) struct Texts {
    /// A number that only equal cells share, or NaN for a missing one.
    pub keys: Vec<f64>,
    /// Each cell as a date, if most of the first different words were dates.
    pub dates: Option<Vec<Readings>>,
}

impl Texts {
    /// The cells with these entries, or else these numbers.
    pub fn new(entries: &[Entry], cells: impl Iterator<Item = Result<usize, f64>> + Clone) -> Self {
        let (keys, dates): (Vec<_>, Vec<_>) = entries.iter().map(|entry| (key(entry), date(entry))).unzip();
        let dated = dates.iter().filter(|both| both.iter().any(|moment| !moment.is_nan())).count();
        let dates = || cells.clone().map(|cell| cell.map_or(NO_DATE, |at| dates[at])).collect();
        Self {
            dates: (2 * dated >= entries.len()).then(dates),
            keys: cells.map(|cell| cell.map_or_else(|number| number, |at| keys[at])).collect(),
        }
    }

    /// The keys, with each standing for the empty cells below it if it is written only once, as in a pivot table.
    pub fn filled_down(&self) -> Vec<f64> {
        let written = self.keys.iter().filter(|key| !key.is_nan()).map(|key| key.to_bits());
        let are_headings = !self.keys[0].is_nan()
            && 2 * written.clone().count() < self.keys.len()
            && written.clone().all_unique();
        let mut keys = self.keys.clone();
        for row in (1..keys.len()).filter(|&row| are_headings && self.keys[row].is_nan()) {
            keys[row] = keys[row - 1];
        }
        keys
    }

    pub fn push(&mut self, cell: &Entry) {
        self.keys.push(key(cell));
        self.dates.iter_mut().for_each(|dates| dates.push(date(cell)));
    }
}

fn key(cell: &Entry) -> f64 {
    match cell {
        Entry::Missing => f64::NAN,
        Entry::Number(number) => *number,
        Entry::Word { text, .. } => {
            (FxBuildHasher.hash_one(text) >> (u64::BITS - f64::MANTISSA_DIGITS)) as f64
        }
    }
}

fn date(cell: &Entry) -> Readings {
    if let Entry::Word { text, .. } = cell { calendar::readings(text) } else { NO_DATE }
}
