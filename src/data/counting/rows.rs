//! Counting rows in memory: bit sets for small tables, a histogram for larger, hashing for the huge.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use multiversion::multiversion;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::dense::{BLOCK_ROWS, DENSE_CELLS, cells, number_cells};
use super::groups::Groups;

/// Up to this many cells, intersecting bit sets beats visiting every row, if candidates are counted together
/// or many cells are empty. For one full table it is about half as many: see `benches/kernels.rs`.
const BIT_SET_CELLS: usize = 512;
/// Past this many levels, a column's bit sets would be larger than its codes.
const BIT_SET_LEVELS: usize = 16;
const BLOCK_WORDS: usize = BLOCK_ROWS / 64;
/// More blocks than this are offered to idle threads.
const SERIAL_BLOCKS: usize = 8;

/// Counts the rows of a discrete table in each cell of a set of its columns.
pub trait Counter: Send + Sync {
    /// The number of levels of each column.
    fn levels(&self) -> &[usize];

    /// The number of rows.
    fn rows(&self) -> usize;

    /// Passes the cells' counts to `read`, in any order; empty cells may be left out.
    fn with_counts<T>(&self, set: &[usize], read: impl FnOnce(&[u32]) -> T) -> T;

    /// The tables of `set` with each of the `extras`, side by side, if that is quicker than one by one. There
    /// is a row for each cell of `set`, the last variable's level changing fastest, and a column for each
    /// level of each extra.
    fn cross_tabulate(&self, _set: &[usize], _extras: &[usize]) -> Option<Vec<u32>> {
        None
    }

    /// The rows themselves, in any order, if they are at hand.
    fn to_rows(&self) -> Option<CodedRows<'_>> {
        None
    }
}

/// Complete discrete columns in memory. Clones share them.
#[derive(Clone)]
pub struct CodedRows<'a> {
    codes: Vec<Arc<Cow<'a, [u16]>>>,
    levels: Vec<usize>,
    /// For each column, block and level, which rows of the block have that level.
    bits: Vec<Arc<Vec<u64>>>,
}

impl<'a> CodedRows<'a> {
    /// Takes equally long columns as (codes, number of levels), every code being below that number.
    pub(crate) fn new(columns: Vec<(Cow<'a, [u16]>, usize)>) -> Self {
        let bits = columns.par_iter().map(|(codes, levels)| bit_sets(codes, *levels).into()).collect();
        let (codes, levels) = columns.into_iter().map(|(codes, levels)| (codes.into(), levels)).unzip();
        Self { codes, levels, bits }
    }

    pub(crate) fn codes(&self, v: usize) -> &[u16] {
        &self.codes[v]
    }

    /// Replaces column `v`, or adds it after the last.
    pub(crate) fn set_column(&mut self, v: usize, codes: Vec<u16>, levels: usize) {
        let replaced = v..self.levels.len().min(v + 1);
        self.bits.splice(replaced.clone(), [bit_sets(&codes, levels).into()]);
        self.codes.splice(replaced.clone(), [Arc::new(codes.into())]);
        self.levels.splice(replaced, [levels]);
    }

    /// The dense table of `set` in the rows of all these parts together, unless it is too large for one.
    pub(crate) fn count_together<'p>(
        parts: impl Iterator<Item = &'p Self> + Clone,
        set: &[usize],
    ) -> Option<Vec<u32>>
    where
        'a: 'p,
    {
        let (cells, (&last, rest)) = (cells(&parts.clone().next()?.levels, set), set.split_last()?);
        let rows: usize = parts.clone().map(Self::rows).sum();
        (cells <= DENSE_CELLS.min(4 * rows)).then(|| {
            parts.fold(vec![0; cells], |sums, part| {
                let mut counts = vec![0; cells];
                part.count(rest, &[last], &mut counts);
                sums.into_iter().zip(counts).map(|(sum, count)| sum + count).collect()
            })
        })
    }

    fn fits_histogram(&self, cells: usize) -> bool {
        cells <= DENSE_CELLS.min(4 * self.rows())
    }

    /// Fills `counts` as [`Counter::cross_tabulate`] describes.
    fn count(&self, set: &[usize], extras: &[usize], counts: &mut [u32]) {
        self.count_blocks(0..self.rows().div_ceil(BLOCK_ROWS), set, extras, counts);
    }

    fn count_blocks(&self, blocks: Range<usize>, set: &[usize], extras: &[usize], counts: &mut [u32]) {
        let has_bits = |&v: &usize| (2..=BIT_SET_LEVELS).contains(&self.levels[v]);
        if blocks.len() > SERIAL_BLOCKS.max(self.rows() / BLOCK_ROWS / rayon::current_num_threads() + 1) {
            let (middle, mut more) = (blocks.start.midpoint(blocks.end), vec![0; counts.len()]);
            rayon::join(
                || self.count_blocks(blocks.start..middle, set, extras, counts),
                || self.count_blocks(middle..blocks.end, set, extras, &mut more),
            );
            counts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
        } else if counts.len() <= BIT_SET_CELLS * extras.len() && set.iter().chain(extras).all(has_bits) {
            count_by_bit_sets(self, blocks, set, extras, counts);
        } else {
            count_by_histogram(self, blocks, set, extras, counts);
        }
    }
}

impl Counter for CodedRows<'_> {
    fn levels(&self) -> &[usize] {
        &self.levels
    }

    fn rows(&self) -> usize {
        self.codes.first().map_or(0, |codes| codes.len())
    }

    fn with_counts<T>(&self, set: &[usize], read: impl FnOnce(&[u32]) -> T) -> T {
        let cells = cells(&self.levels, set);
        let Some((&last, rest)) = set.split_last().filter(|_| self.fits_histogram(cells)) else {
            let columns = set.iter().map(|&v| (self.codes[v].iter().copied(), self.levels[v]));
            return read(&Groups::distinct(self.rows(), columns).sizes());
        };
        let mut counts: SmallVec<[u32; BIT_SET_CELLS]> = smallvec![0; cells];
        self.count(rest, &[last], &mut counts);
        read(&counts)
    }

    fn cross_tabulate(&self, set: &[usize], extras: &[usize]) -> Option<Vec<u32>> {
        let (cells, levels) = (cells(&self.levels, set), extras.iter().map(|&v| self.levels[v]));
        self.fits_histogram(cells.saturating_mul(levels.clone().max()?)).then(|| {
            let mut counts = vec![0; cells * levels.sum::<usize>()];
            self.count(set, extras, &mut counts);
            counts
        })
    }

    fn to_rows(&self) -> Option<CodedRows<'_>> {
        Some(self.clone())
    }
}

/// The words of one level in the first block of `rows` rows: whole 512-bit vectors.
fn block_words(rows: usize) -> usize {
    rows.min(BLOCK_ROWS).div_ceil(512) * 8
}

fn bit_sets(codes: &[u16], levels: usize) -> Vec<u64> {
    let mut bits = Vec::new();
    for block in codes.chunks(BLOCK_ROWS).filter(|_| levels <= BIT_SET_LEVELS) {
        let (start, words) = (bits.len(), block_words(block.len()));
        bits.resize(start + levels * words, 0);
        for (row, &code) in block.iter().enumerate() {
            bits[start + usize::from(code) * words + row / 64] |= 1 << (row % 64);
        }
    }
    bits
}

/// Walks the tree of cells depth first, keeping the rows of each prefix and skipping the empty ones.
#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512vpopcntdq+popcnt",
    "x86_64+avx2+popcnt",
    "x86_64+popcnt"
))]
fn count_by_bit_sets(
    table: &CodedRows,
    blocks: Range<usize>,
    set: &[usize],
    extras: &[usize],
    counts: &mut [u32],
) {
    const DEPTH: usize = BIT_SET_CELLS.ilog2() as usize;
    let width = extras.iter().map(|&v| table.levels[v]).sum::<usize>();
    let words = block_words(table.rows());
    let mut prefixes: SmallVec<[u64; 512]> = smallvec![u64::MAX; (set.len() + 1) * words];
    for block in blocks {
        let rows = (table.rows() - block * BLOCK_ROWS).min(BLOCK_ROWS);
        let words = block_words(rows);
        let bits = |v: usize| &table.bits[v][block * table.levels[v] * BLOCK_WORDS..];
        let (mut next_level, mut cell, mut size) = ([0; DEPTH], [0; DEPTH], [rows as u32; DEPTH]);
        let mut depth = 0;
        loop {
            let (prefix, below) = prefixes[depth * words..].split_at_mut(words);
            match set.get(depth) {
                None => {
                    let mut at = cell[depth] * width;
                    for &v in extras {
                        let (bits, mut rest) = (bits(v), size[depth]);
                        for level in 1..table.levels[v] {
                            let found = count_common(prefix, &bits[level * words..]);
                            counts[at + level] += found;
                            rest -= found;
                        }
                        counts[at] += rest;
                        at += table.levels[v];
                    }
                }
                Some(&v) if next_level[depth] < table.levels[v] => {
                    let level = next_level[depth];
                    next_level[depth] += 1;
                    let found = intersect(prefix, &bits(v)[level * words..], below);
                    if found > 0 {
                        depth += 1;
                        (next_level[depth], cell[depth], size[depth]) =
                            (0, cell[depth - 1] * table.levels[v] + level, found);
                    }
                    continue;
                }
                Some(_) => {}
            }
            let Some(above) = depth.checked_sub(1) else { break };
            depth = above;
        }
    }
}

/// Plain loops over words: given loops over whole vectors, the compiler gathers across them instead.
#[inline(always)]
fn count_common(a: &[u64], b: &[u64]) -> u32 {
    let mut total = 0;
    for (a, b) in a.iter().zip(b) {
        total += u64::from((a & b).count_ones());
    }
    total as u32
}

#[inline(always)]
fn intersect(a: &[u64], b: &[u64], both: &mut [u64]) -> u32 {
    let mut total = 0;
    for ((a, b), both) in a.iter().zip(b).zip(both) {
        *both = a & b;
        total += u64::from(both.count_ones());
    }
    total as u32
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512bw", "x86_64+avx2"))]
fn count_by_histogram(
    table: &CodedRows,
    blocks: Range<usize>,
    set: &[usize],
    extras: &[usize],
    counts: &mut [u32],
) {
    let width = extras.iter().map(|&v| table.levels[v]).sum::<usize>();
    let mut cells = [0u16; BLOCK_ROWS];
    for first_row in blocks.map(|block| block * BLOCK_ROWS) {
        let cells = &mut cells[..(table.rows() - first_row).min(BLOCK_ROWS)];
        number_cells(cells, set.iter().map(|&v| (&table.codes[v][first_row..], table.levels[v])));
        let mut column = 0;
        for &v in extras {
            for (&cell, &code) in cells.iter().zip(&table.codes[v][first_row..]) {
                counts[usize::from(cell) * width + column + usize::from(code)] += 1;
            }
            column += table.levels[v];
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn every_path_agrees_with_counting_distinct_rows() {
        let mut random = rand_xoshiro::SplitMix64::seed_from_u64(1);
        let levels = [2, 3, 2, 4, 1, 5, 17, 300, 60_000, 60_000, 60_000, 60_000, 2, 2, 2, 2, 2, 2];
        let sets: [&[usize]; 9] = [
            &[1],
            &[0, 1, 2, 3],
            &[0, 2, 12, 13, 14, 15, 16, 17],
            &[0, 4],
            &[0, 1, 2, 3, 5, 12],
            &[1, 6],
            &[3, 6, 7],
            &[0, 8],
            &[1, 8, 9, 10, 11, 12],
        ];
        for rows in [1, 65, BLOCK_ROWS, SERIAL_BLOCKS * BLOCK_ROWS + 700] {
            let mut column = |levels: usize| {
                (0..rows).map(|_| (random.random_range(0..7usize).pow(5) % levels) as u16).collect_vec()
            };
            let table =
                CodedRows::new(levels.iter().map(|&levels| (column(levels).into(), levels)).collect());
            for set in sets {
                let distinct =
                    (0..rows).map(|row| set.iter().map(|&v| table.codes[v][row]).collect_vec()).counts();
                let found = table.with_counts(set, |counts| {
                    counts.iter().map(|&n| n as usize).filter(|&n| n > 0).sorted().collect_vec()
                });
                assert_eq!(found, distinct.into_values().sorted().collect_vec(), "{rows} rows, {set:?}");
            }
        }
    }
}
