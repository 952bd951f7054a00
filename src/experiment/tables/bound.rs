//! A guaranteed bound on how far two systems can differ under any intervention.
//!
//! Along the topological order, each variable lowers the Bhattacharyya coefficient by at most the squared
//! Hellinger distance between its kernels, weighted by the chances of the block's earlier members. That
//! takes the place of Theorem 3, and of its factor K^(l(d+1)).

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use statrs::function::beta::beta_reg;

use super::block::Blocks;
use crate::data::counting::projection;

/// The least and the greatest that a probability can be.
pub(crate) type Range = (f64, f64);

/// How many intervals a table needs. One serves both cells of a binary row.
pub(crate) fn interval_count(cells: usize, levels: usize) -> usize {
    if levels == 2 { cells / 2 } else { cells }
}

/// A Clopper–Pearson interval for each cell, which misses with probability at most `error`.
pub(crate) fn intervals(counts: &[u32], levels: usize, error: f64) -> Vec<Range> {
    let mut known = FxHashMap::default();
    let mut lower = |hits: u32, total: u32| {
        *known.entry((hits, total)).or_insert_with(|| lower_limit(hits, total, error / 2.0))
    };
    let mut ranges = Vec::with_capacity(counts.len());
    for row in counts.chunks(levels) {
        let total = row.iter().sum();
        let range = |&hits: &u32| {
            if levels == 1 { (1.0, 1.0) } else { (lower(hits, total), 1.0 - lower(total - hits, total)) }
        };
        ranges.extend(row.iter().map(range));
    }
    ranges
}

/// The probability under which so many hits or more have chance `tail`, rounded down.
fn lower_limit(hits: u32, total: u32, tail: f64) -> f64 {
    if hits == 0 {
        return 0.0;
    }
    let (k, n) = (f64::from(hits), f64::from(total));
    // Hoeffding's limit is further out, and brackets the search.
    let (mut low, mut high) = ((k / n - (-tail.ln() / (2.0 * n)).sqrt()).max(0.0), k / n);
    for _ in 0..24 {
        let middle = (low + high) / 2.0;
        *if beta_reg(k, n - k + 1.0, middle) > tail { &mut high } else { &mut low } = middle;
    }
    low
}

/// Probabilities that are known exactly. NaN marks a row that cannot occur.
pub(crate) fn points(probabilities: &[f64]) -> Vec<Range> {
    probabilities.iter().map(|&p| (p, p)).collect()
}

/// For each row, the largest squared Hellinger distance that the ranges allow.
pub(crate) fn row_distances(first: &[Range], second: &[Range], levels: usize) -> Vec<f64> {
    // A known system may take any kernel on a row that it cannot reach, so it takes the other's.
    let gap =
        |(p, q): (&Range, &Range)| (p.1.sqrt() - q.0.sqrt()).max(q.1.sqrt() - p.0.sqrt()).max(0.0).powi(2);
    let row = |(p, q): (&[Range], &[Range])| (p.iter().zip(q).map(gap).sum::<f64>() / 2.0).min(1.0);
    first.chunks(levels).zip(second.chunks(levels)).map(row).collect()
}

/// The ranges of every block's kernel, all of which hold together with probability 1 - `alpha`.
pub(crate) fn kernel_intervals(blocks: &Blocks, counts: &[Vec<u32>], alpha: f64) -> Vec<Vec<Range>> {
    let levels = |at: usize| blocks.sizes[blocks.list[at].last()];
    let total: usize =
        counts.iter().enumerate().map(|(at, table)| interval_count(table.len(), levels(at))).sum();
    counts
        .par_iter()
        .enumerate()
        .map(|(at, table)| intervals(table, levels(at), alpha / total as f64))
        .collect()
}

/// A bound on the squared Hellinger distance under any intervention that uses only the `used` blocks.
/// It is not capped at 1. Rows for which `skip(block, row)` holds are taken to agree.
pub(crate) fn squared_hellinger(
    blocks: &Blocks,
    [first, second]: [&[Vec<Range>]; 2],
    used: &[bool],
    skip: impl Fn(usize, usize) -> bool,
) -> f64 {
    let sizes = &blocks.sizes;
    let mut worst = vec![0.0f64; sizes.len()];
    for (at, block) in blocks.list.iter().enumerate().filter(|(at, _)| used[*at]) {
        let mut distances = row_distances(&first[at], &second[at], sizes[block.last()]);
        distances
            .iter_mut()
            .enumerate()
            .filter(|(row, _)| skip(at, *row))
            .for_each(|(_, distance)| *distance = 0.0);
        for (axis, &w) in block.context().iter().enumerate().rev() {
            let largest = distances.chunks(sizes[w]).map(|run| run.iter().copied().fold(0.0, f64::max));
            distances = if block.members.contains(&w) {
                let own = blocks.of(w, |u| block.members.contains(&u));
                let cells = projection(sizes, &block.scope[..=axis], &blocks.list[own].scope);
                let weight =
                    |cell: usize| (first[own][cell].1.min(1.0) * second[own][cell].1.min(1.0)).sqrt();
                let weighted =
                    distances.iter().zip(cells).map(|(distance, cell)| distance * weight(cell)).collect_vec();
                weighted
                    .chunks(sizes[w])
                    .zip(largest)
                    .map(|(run, largest)| largest.min(run.iter().sum()))
                    .collect()
            } else {
                largest.collect()
            };
        }
        worst[block.last()] = worst[block.last()].max(distances[0]);
    }
    worst.iter().sum()
}

/// The bound on the total variation distance under any intervention at all.
pub(crate) fn distance_bound(blocks: &Blocks, ranges: [&[Vec<Range>]; 2]) -> f64 {
    total_variation(squared_hellinger(blocks, ranges, &vec![true; blocks.list.len()], |_, _| false))
}

/// The largest total variation distance that a squared Hellinger distance allows.
pub(crate) fn total_variation(squared_hellinger: f64) -> f64 {
    let s = squared_hellinger.min(1.0);
    (s * (2.0 - s)).sqrt()
}
