//! A sample of the rows that depends neither on their order nor on how the table is split.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::{MISSING, Values};
use crate::score::cache::mix;

/// A misfit too slight to show in this many rows makes no false edge below tens of millions of them.
const MOST_ROWS: usize = 1 << 14;
/// A wide table gets fewer, down to the second number.
const CELLS: (usize, usize) = (1 << 21, 1 << 10);

/// The distinct rows with the least hashes, and the extremes of each column in all rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RowSample {
    /// By hash: how often the row occurs, and the bits of its numbers and codes.
    rows: BTreeMap<u64, (u64, Vec<u64>)>,
    pub extremes: Vec<Extremes>,
    /// The number of rows that it was drawn from.
    pub population: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extremes {
    pub least: f64,
    pub least_positive: f64,
    pub most: f64,
}

impl Extremes {
    const NONE: Self = Self { least: f64::MAX, least_positive: f64::MAX, most: f64::MIN };

    fn of(x: f64) -> Self {
        Self { least: x, least_positive: if x > 0.0 { x } else { f64::MAX }, most: x }
    }

    /// NaN never wins.
    fn merge(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            least_positive: self.least_positive.min(other.least_positive),
            most: self.most.max(other.most),
        }
    }
}

impl RowSample {
    /// Rows with nothing observed do not count.
    pub fn of(columns: &[&Values]) -> Self {
        let capacity = capacity(columns.len());
        let (mut hashes, mut empty) = (vec![0; columns.first().map_or(0, |column| column.len())], 0);
        for column in columns {
            hashes.iter_mut().enumerate().for_each(|(row, hash)| *hash = mix(*hash, bits(column, row)));
            empty = mix(empty, f64::NAN.to_bits());
        }
        let (mut kept, mut population, mut bound) = (BTreeMap::new(), 0, u64::MAX);
        for (row, &hash) in hashes.iter().enumerate().filter(|(_, hash)| **hash != empty) {
            population += 1;
            if hash <= bound {
                kept.entry(hash).or_insert((0, row)).0 += 1;
                if kept.len() > capacity {
                    bound = kept.pop_last().map_or(bound, |(hash, _)| hash - 1);
                }
            }
        }
        let cells = |(hash, (count, row))| (hash, (count, columns.iter().map(|c| bits(c, row)).collect()));
        let extremes = |column: &&Values| match column {
            Values::Continuous(numbers) => {
                numbers.iter().fold(Extremes::NONE, |all, &x| all.merge(Extremes::of(x)))
            }
            Values::Discrete { .. } => Extremes::NONE,
        };
        Self {
            rows: kept.into_iter().map(cells).collect(),
            extremes: columns.par_iter().map(extremes).collect(),
            population,
        }
    }

    /// That of both sets of rows.
    pub fn merge(&self, other: &Self) -> Self {
        let mut rows = self.rows.clone();
        for (&hash, (count, cells)) in &other.rows {
            rows.entry(hash).or_insert_with(|| (0, cells.clone())).0 += count;
        }
        Self {
            rows: rows.into_iter().take(capacity(self.extremes.len())).collect(),
            extremes: izip!(&self.extremes, &other.extremes).map(|(a, b)| a.merge(*b)).collect(),
            population: self.population + other.population,
        }
    }

    /// The sampled numbers and codes of each column, NaN where missing. Repeated rows recur in proportion.
    pub fn columns(&self) -> Vec<Vec<f64>> {
        let total: u64 = self.rows.values().map(|row| row.0).sum();
        let (wanted, mut passed) = (total.min(capacity(self.extremes.len()) as u64), 0);
        let repeated = self.rows.values().flat_map(|(count, cells)| {
            passed += count;
            std::iter::repeat_n(cells, (passed * wanted / total - (passed - count) * wanted / total) as usize)
        });
        let rows = repeated.collect_vec();
        let column = |v: usize| rows.iter().map(|cells| f64::from_bits(cells[v])).collect();
        (0..self.extremes.len()).into_par_iter().map(column).collect()
    }
}

fn capacity(columns: usize) -> usize {
    (CELLS.0 / columns.max(1)).clamp(CELLS.1, MOST_ROWS)
}

/// Equal cells have equal bits: there is one zero, and one NaN.
fn bits(column: &Values, row: usize) -> u64 {
    match column {
        Values::Continuous(numbers) if !numbers[row].is_nan() => numbers[row] + 0.0,
        Values::Discrete { codes, .. } if codes[row] != MISSING => codes[row].into(),
        _ => f64::NAN,
    }
    .to_bits()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(rows: impl Iterator<Item = usize> + Clone, distinct: usize) -> RowSample {
        let numbers = Values::Continuous(rows.clone().map(|row| (row % distinct) as f64 - 5.0).collect());
        let codes = rows.map(|row| u16::from(row % 10 == 0)).collect();
        RowSample::of(&[&numbers, &Values::Discrete { levels: vec!["a".into(), "b".into()], codes }])
    }

    #[test]
    fn it_is_the_same_however_the_rows_come_and_keeps_their_shares() {
        for distinct in [20, 100_000] {
            let whole = sample(0..100_000, distinct);
            assert!(whole == sample((30_000..100_000).rev(), distinct).merge(&sample(0..30_000, distinct)));
            let flags = &whole.columns()[1];
            assert_eq!(flags.len(), MOST_ROWS);
            assert!((flags.iter().sum::<f64>() / MOST_ROWS as f64 - 0.1).abs() < 0.01);
        }
    }
}
