//! The columns as standardised ranks, by which rows are judged alike.

use std::sync::OnceLock;

use itertools::Itertools;

use super::Columns;
use crate::data::{MISSING, Values};

/// A wide table is judged by so many of its columns, evenly spread over their names.
const MOST_COLUMNS: usize = 48;

/// Each is worked out when it is first asked for: most tables have no column that needs judging.
pub(super) struct Views<'a>(Vec<(&'a String, &'a Values, OnceLock<Vec<f32>>)>);

impl<'a> Views<'a> {
    pub fn new(columns: &Columns<'a>) -> Self {
        let measured = columns.typed.iter().filter(|column| column.1.label.is_none());
        let by_name = measured.sorted_by_key(|column| &column.0);
        let step = by_name.len().div_ceil(MOST_COLUMNS).max(1);
        Self(by_name.step_by(step).map(|(name, typed)| (name, &typed.values, OnceLock::new())).collect())
    }

    /// The columns but those `left_out`. A missing cell is NaN.
    pub fn without(&self, left_out: &[&String]) -> Vec<&[f32]> {
        let kept = self.0.iter().filter(|view| !left_out.contains(&view.0));
        kept.map(|(_, values, view)| &view.get_or_init(|| standardised(values))[..]).collect()
    }
}

/// Of categories, whether each cell is the commonest.
fn standardised(values: &Values) -> Vec<f32> {
    let mut view = vec![f64::NAN; values.len()];
    match values {
        Values::Discrete { codes, .. } => {
            let counts = codes.iter().filter(|&&code| code != MISSING).counts();
            let commonest = counts.into_iter().max_by_key(|&(code, count)| (count, code)).map(|most| most.0);
            let cells = view.iter_mut().zip(codes).filter(|cell| *cell.1 != MISSING);
            cells.for_each(|(cell, code)| *cell = f64::from(Some(code) == commonest));
        }
        Values::Continuous(numbers) => {
            let mut rows = numbers.iter().positions(|x| !x.is_nan()).collect_vec();
            radsort::sort_by_cached_key(&mut rows, |&row| numbers[row]);
            let mut below = 0;
            for tied in rows.chunk_by(|&a, &b| numbers[a] == numbers[b]) {
                tied.iter().for_each(|&row| view[row] = below as f64 + tied.len() as f64 / 2.0);
                below += tied.len();
            }
        }
    }
    let observed = || view.iter().filter(|x| !x.is_nan());
    let (count, mean) = (observed().count() as f64, observed().sum::<f64>() / observed().count() as f64);
    let spread = (observed().map(|x| (x - mean).powi(2)).sum::<f64>() / count).sqrt();
    view.iter().map(|x| ((x - mean) / spread) as f32).collect()
}
