//! Distinct rows with their counts: all that the score of a discrete table needs.

use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};

use super::dense::{BLOCK_ROWS, DENSE_CELLS, cells, number_cells};
use super::groups::Groups;
use super::rows::{CodedRows, Counter};

/// The distinct rows of a complete discrete table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DistinctRows {
    levels: Vec<usize>,
    columns: Vec<Vec<u16>>,
    /// How often each occurs.
    weights: Vec<u32>,
    rows: usize,
}

impl DistinctRows {
    /// Adds up the weights of equal rows. `column` gives a variable's codes.
    pub(crate) fn new<C: Iterator<Item = u16>>(
        levels: Vec<usize>,
        weights: &[u32],
        column: impl Fn(usize) -> C,
    ) -> Self {
        let groups = Groups::distinct(
            weights.len(),
            levels.iter().enumerate().map(|(v, &levels)| (column(v), levels)),
        );
        let mut sums = vec![0; groups.count];
        izip!(&groups.ids, weights).for_each(|(&id, weight)| sums[id as usize] += weight);
        let distinct = |v| {
            let mut codes = vec![0; groups.count];
            izip!(&groups.ids, column(v)).for_each(|(&id, code)| codes[id as usize] = code);
            codes
        };
        let rows = sums.iter().map(|&sum| sum as usize).sum();
        Self { columns: (0..levels.len()).map(distinct).collect(), levels, weights: sums, rows }
    }

    /// Of all their rows together. They must have the same variables.
    pub fn merge(parts: &[&Self]) -> Self {
        let levels = parts.first().map_or_else(Vec::new, |part| part.levels.clone());
        let weights = parts.iter().flat_map(|part| &part.weights).copied().collect_vec();
        Self::new(levels, &weights, |v| parts.iter().flat_map(move |part| &part.columns[v]).copied())
    }

    /// The number of codes that it holds, as a measure of its size.
    pub fn cells(&self) -> usize {
        self.weights.len() * self.columns.len()
    }

    /// The contingency table of a set of its variables.
    pub fn count(&self, set: &[usize]) -> Counts {
        let cells = cells(&self.levels, set);
        if cells > DENSE_CELLS {
            let levels = set.iter().map(|&v| self.levels[v]).collect();
            return Counts(Cells::Sparse(Self::new(levels, &self.weights, |at| {
                self.columns[set[at]].iter().copied()
            })));
        }
        let mut counts = vec![0; cells];
        for (block, weights) in self.weights.chunks(BLOCK_ROWS).enumerate() {
            let cells = &mut [0; BLOCK_ROWS][..weights.len()];
            number_cells(
                cells,
                set.iter().map(|&v| (&self.columns[v][block * BLOCK_ROWS..], self.levels[v])),
            );
            cells.iter().zip(weights).for_each(|(&cell, weight)| counts[usize::from(cell)] += weight);
        }
        Counts(Cells::Dense(counts))
    }
}

impl Counter for DistinctRows {
    fn levels(&self) -> &[usize] {
        &self.levels
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn with_counts<T>(&self, set: &[usize], read: impl FnOnce(&[u32]) -> T) -> T {
        read(self.count(set).cells())
    }

    fn to_rows(&self) -> Option<CodedRows<'_>> {
        let repeat = |(&code, &weight): (&u16, &u32)| std::iter::repeat_n(code, weight as usize);
        let columns =
            self.columns.iter().map(|column| column.iter().zip(&self.weights).flat_map(repeat).collect());
        Some(CodedRows::new(columns.zip(self.levels.iter().copied()).collect()))
    }
}

/// The contingency table of one set of variables, over some of the rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counts(Cells);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Cells {
    Dense(Vec<u32>),
    Sparse(DistinctRows),
}

impl Counts {
    /// That of both sets of rows. They must be of the same set of variables.
    pub fn merge(&self, other: &Self) -> Self {
        Self(match (&self.0, &other.0) {
            (Cells::Sparse(ours), Cells::Sparse(theirs)) => {
                Cells::Sparse(DistinctRows::merge(&[ours, theirs]))
            }
            _ => Cells::Dense(self.cells().iter().zip(other.cells()).map(|(a, b)| a + b).collect()),
        })
    }

    pub(crate) fn cells(&self) -> &[u32] {
        match &self.0 {
            Cells::Dense(counts) => counts,
            Cells::Sparse(distinct) => &distinct.weights,
        }
    }
}
