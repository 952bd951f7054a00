//! Distinct rows with their counts: all that the score of a discrete table needs.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Part;
use crate::score::{Counter, Rows};

/// Up to this many cells, a set's rows are counted in a histogram.
pub(super) const DENSE_CELLS: usize = 1 << 16;
/// Rows are counted this many at a time, so that their cells' numbers stay in the fastest cache.
const BLOCK_ROWS: usize = 4096;

/// The distinct rows of a complete discrete table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tally {
    levels: Vec<usize>,
    columns: Vec<Vec<u16>>,
    /// How often each occurs.
    weights: Vec<u32>,
    rows: usize,
}

impl Tally {
    /// Of one part, whose variables have these [levels](super::Encoding::levels).
    pub fn of(part: &Part, levels: &[usize]) -> Self {
        let mut cells = Vec::with_capacity(part.rows() * levels.len());
        (0..part.rows()).for_each(|row| cells.extend(part.0.iter().map(|column| column[row] as u16)));
        Self::distinct(levels.to_vec(), &cells, std::iter::repeat(1))
    }

    /// Of all their rows together. They must have the same variables.
    pub fn merge(tallies: &[&Self]) -> Self {
        let variables = tallies.first().map_or(0, |tally| tally.levels.len());
        Self::project(tallies, &(0..variables).collect_vec())
    }

    /// The number of codes that it holds, as a measure of its size.
    pub fn cells(&self) -> usize {
        self.weights.len() * self.columns.len()
    }

    /// The contingency table of a set of its variables.
    pub fn count(&self, set: &[usize]) -> Counts {
        let cells = cell_count(set, &self.levels);
        Counts(match cells {
            ..=DENSE_CELLS => Cells::Dense(self.histogram(set, cells)),
            _ => Cells::Sparse(Self::project(&[self], set)),
        })
    }

    fn project(tallies: &[&Self], set: &[usize]) -> Self {
        let mut cells = Vec::new();
        for tally in tallies {
            (0..tally.weights.len()).for_each(|row| cells.extend(set.iter().map(|&v| tally.columns[v][row])));
        }
        let levels = set.iter().map(|&v| tallies[0].levels[v]).collect();
        Self::distinct(levels, &cells, tallies.iter().flat_map(|tally| tally.weights.iter().copied()))
    }

    /// `cells` holds one row after another.
    fn distinct(levels: Vec<usize>, cells: &[u16], weights: impl Iterator<Item = u32>) -> Self {
        let mut tally =
            Self { columns: vec![Vec::new(); levels.len()], levels, weights: Vec::new(), rows: 0 };
        let mut positions = FxHashMap::default();
        for (row, weight) in cells.chunks(tally.levels.len().max(1)).zip(weights) {
            let at = *positions.entry(row).or_insert_with(|| {
                tally.columns.iter_mut().zip(row).for_each(|(column, &code)| column.push(code));
                tally.weights.push(0);
                tally.weights.len() - 1
            });
            tally.weights[at] += weight;
            tally.rows += weight as usize;
        }
        tally
    }

    /// The last variable of `set` changes fastest.
    fn histogram(&self, set: &[usize], cells: usize) -> Vec<u32> {
        let mut counts = vec![0; cells];
        for (block, weights) in self.weights.chunks(BLOCK_ROWS).enumerate() {
            let cells = &mut [0u16; BLOCK_ROWS][..weights.len()];
            for &v in set {
                let (levels, codes) = (self.levels[v] as u16, &self.columns[v][block * BLOCK_ROWS..]);
                cells
                    .iter_mut()
                    .zip(codes)
                    .for_each(|(cell, &code)| *cell = cell.wrapping_mul(levels).wrapping_add(code));
            }
            cells.iter().zip(weights).for_each(|(&cell, weight)| counts[usize::from(cell)] += weight);
        }
        counts
    }
}

pub(super) fn cell_count(set: &[usize], levels: &[usize]) -> usize {
    set.iter().fold(1, |cells, &v| cells.saturating_mul(levels[v]))
}

impl Counter for Tally {
    fn levels(&self) -> &[usize] {
        &self.levels
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn with_counts<T>(&self, set: &[usize], read: impl FnOnce(&[u32]) -> T) -> T {
        read(self.count(set).cells())
    }

    fn to_rows(&self) -> Option<Rows<'_>> {
        let repeat = |(&code, &weight): (&u16, &u32)| std::iter::repeat_n(code, weight as usize);
        let columns =
            self.columns.iter().map(|column| column.iter().zip(&self.weights).flat_map(repeat).collect());
        Some(Rows::new(columns.zip(self.levels.iter().copied()).collect()))
    }
}

/// The contingency table of one set of variables, over some of the rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counts(Cells);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Cells {
    Dense(Vec<u32>),
    Sparse(Tally),
}

impl Counts {
    /// That of both sets of rows. They must be of the same set of variables.
    pub fn merge(&self, other: &Self) -> Self {
        Self(match (&self.0, &other.0) {
            (Cells::Sparse(ours), Cells::Sparse(theirs)) => Cells::Sparse(Tally::merge(&[ours, theirs])),
            _ => Cells::Dense(self.cells().iter().zip(other.cells()).map(|(a, b)| a + b).collect()),
        })
    }

    pub(super) fn cells(&self) -> &[u32] {
        match &self.0 {
            Cells::Dense(counts) => counts,
            Cells::Sparse(tally) => &tally.weights,
        }
    }
}
