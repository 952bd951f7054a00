//! A hidden discrete variable: latent classes, fitted by EM and then drawn for each row.

use std::sync::Arc;

use derive_more::{Deref, DerefMut};
use itertools::Itertools;
use multiversion::multiversion;
use rustc_hash::FxHashMap;

use crate::data::counting::{CodedRows, Counter};
use crate::score::cache::mix;
use crate::score::discrete::Multinomial;
use crate::score::set::{FactorModel, Family, SetScore};
use crate::stats::lanes;

const MOST_STATES: usize = 8;
/// EM visits about this many distinct rows in all, within the limits on its iterations.
const WORK: usize = 50_000;
const ITERATIONS: (usize, usize) = (6, 25);
const PSEUDO_COUNT: f64 = 0.02;

/// A number for each state, in one line of the processor's cache. Those past the last state are 0.
#[derive(Clone, Copy, Deref, DerefMut)]
#[repr(align(64))]
struct States([f64; MOST_STATES]);

/// The counts or probabilities of all the families, one after another.
struct Tables {
    /// For each of a family's contexts, the cells of its child's levels. The hidden variable's own has one.
    contexts: Vec<std::ops::Range<usize>>,
    /// For each distinct row in turn, its cell in each family.
    cells: Vec<u32>,
}

impl FactorModel for Multinomial<CodedRows<'_>> {
    /// Adds a variable of two states: the rows nearer to the group's commonest values, and those nearer to
    /// values that are common and unlike them.
    fn guess(&mut self, group: &[usize]) {
        let rows = &self.counter;
        // Before the first factor, every column is an observed one.
        self.row_keys.get_or_init(|| row_keys(rows));
        let (patterns, pattern_of) = distinct_rows(rows, group.iter().copied());
        let apart =
            |a: usize, b: usize| group.iter().filter(|&&v| rows.codes(v)[a] != rows.codes(v)[b]).count();
        let centre = |worth: &dyn Fn(usize) -> usize| {
            patterns.iter().max_by_key(|(row, weight)| worth(*row) * weight).map_or(0, |best| best.0)
        };
        let first = centre(&|_| 1);
        let second = centre(&|row| apart(first, row).pow(2));
        let states =
            patterns.iter().map(|&(row, _)| u16::from(apart(second, row) < apart(first, row))).collect_vec();
        let codes = pattern_of.iter().map(|&pattern| states[pattern as usize]).collect();
        let hidden = self.variables();
        Arc::make_mut(&mut self.counter).set_column(hidden, codes, 2);
    }

    fn has_states(&self) -> bool {
        true
    }

    /// Gives the last variable a new state, unless it has no room: the rows in which, within one state, two
    /// of the group's values go together most beyond chance.
    fn split(&mut self, group: &[usize]) -> bool {
        let (rows, hidden) = (&self.counter, self.variables() - 1);
        let states = rows.levels()[hidden];
        let of_pair = |[&a, &b]: [&usize; 2]| {
            let (counts, width) = (rows.cross_tabulate(&[hidden, a], &[b])?, rows.levels()[b]);
            let within = counts.chunks(rows.levels()[a] * width).map(|table| largest_residual(table, width));
            let ((residual, cell), state) = within.zip(0u16..).max_by(|x, y| x.0.0.total_cmp(&y.0.0))?;
            Some((residual, [(hidden, state), (a, (cell / width) as u16), (b, (cell % width) as u16)]))
        };
        let best = group.iter().array_combinations().filter_map(of_pair).max_by(|x, y| x.0.total_cmp(&y.0));
        let Some((_, marks)) = best.filter(|_| states < MOST_STATES) else { return false };
        let leaves = |row: usize| marks.iter().all(|&(v, code)| rows.codes(v)[row] == code);
        let codes = rows
            .codes(hidden)
            .iter()
            .enumerate()
            .map(|(row, &h)| if leaves(row) { states as u16 } else { h });
        let codes = codes.collect();
        Arc::make_mut(&mut self.counter).set_column(hidden, codes, states + 1);
        true
    }

    fn refit(&mut self, hidden: usize, families: &[Family], salt: u64) -> f64 {
        let rows = &self.counter;
        let states = rows.levels()[hidden];
        let members = families.iter().flat_map(|(child, parents)| parents.iter().chain([child])).copied();
        let (patterns, pattern_of) = distinct_rows(rows, members.filter(|&v| v != hidden).unique());
        let tables = Tables::new(rows, hidden, families, &patterns);
        // The present values are the start, blurred so that no probability begins at zero.
        let blur = |&(_, weight): &(usize, usize)| {
            States(std::array::from_fn(|h| if h < states { 0.01 * weight as f64 } else { 0.0 }))
        };
        let mut shares: Vec<States> = patterns.iter().map(blur).collect();
        pattern_of
            .iter()
            .zip(rows.codes(hidden))
            .for_each(|(&at, &h)| shares[at as usize][usize::from(h)] += 1.0);
        let mut likelihoods = vec![0.0; patterns.len()];
        for _ in 0..(WORK / patterns.len()).clamp(ITERATIONS.0, ITERATIONS.1) {
            iterate(&tables, states, &patterns, &mut shares, &mut likelihoods);
        }
        let draw = |(&at, &key): (&u32, &u64)| {
            let mut left = mix(key, salt) as f64 / u64::MAX as f64 * patterns[at as usize].1 as f64;
            let passed = shares[at as usize][..states - 1].iter().filter(|&&share| {
                left -= share;
                left > 0.0
            });
            passed.count() as u16
        };
        let codes = pattern_of.iter().zip(self.row_keys.wait()).map(draw).collect();
        Arc::make_mut(&mut self.counter).set_column(hidden, codes, states);
        let fit = |set: &[usize]| if set.is_empty() { 0.0 } else { self.fit(set).log_likelihood };
        let filled: f64 = families
            .iter()
            .map(|(child, parents)| fit(&[parents, &[*child][..]].concat()) - fit(parents))
            .sum();
        patterns.iter().zip(likelihoods).map(|(pattern, p)| pattern.1 as f64 * p.ln()).sum::<f64>() - filled
    }

    fn boxed<'a>(&self) -> Box<dyn FactorModel + 'a>
    where
        Self: 'a,
    {
        Box::new(self.clone())
    }
}

impl Tables {
    fn new(rows: &CodedRows, hidden: usize, families: &[Family], patterns: &[(usize, usize)]) -> Self {
        let mut tables = Self { contexts: Vec::new(), cells: vec![0; patterns.len() * families.len()] };
        for (family, (child, parents)) in families.iter().enumerate() {
            let levels = if *child == hidden { 1 } else { rows.levels()[*child] };
            let mut starts = FxHashMap::default();
            for (at, &(row, _)) in patterns.iter().enumerate() {
                let context = parents
                    .iter()
                    .filter(|&&v| v != hidden)
                    .fold(0, |hash, &v| mix(hash, rows.codes(v)[row].into()));
                let start = *starts.entry(context).or_insert_with(|| {
                    let start = tables.size();
                    tables.contexts.push(start..start + levels);
                    start
                });
                tables.cells[at * families.len() + family] =
                    (start + usize::from(rows.codes(*child)[row]) % levels) as u32;
            }
        }
        tables
    }

    fn size(&self) -> usize {
        self.contexts.last().map_or(0, |last| last.end)
    }
}

/// One step of EM: from each distinct row's shares of the states to the tables, and back.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn iterate(
    tables: &Tables,
    states: usize,
    patterns: &[(usize, usize)],
    shares: &mut [States],
    likelihoods: &mut [f64],
) {
    let mut table = vec![States([PSEUDO_COUNT; MOST_STATES]); tables.size()];
    let cells = || tables.cells.chunks_exact(tables.cells.len() / patterns.len());
    for (cells, &shares) in cells().zip(&*shares) {
        for &cell in cells {
            table[cell as usize] = table[cell as usize].with(shares, |count, share| count + share);
        }
    }
    let is_state = States(std::array::from_fn(|h| f64::from(h < states)));
    for context in &tables.contexts {
        let counts = &mut table[context.clone()];
        let totals = match counts {
            [own] => States([own[..states].iter().sum(); MOST_STATES]),
            _ => counts[1..].iter().fold(counts[0], |sums, &cell| sums.with(cell, |a, b| a + b)),
        };
        let scales = is_state.with(totals, |is_state, total| is_state / total);
        counts.iter_mut().for_each(|cell| *cell = cell.with(scales, |count, scale| count * scale));
    }
    for (at, cells) in cells().enumerate() {
        let joint =
            cells.iter().fold(is_state, |joint, &cell| joint.with(table[cell as usize], |a, b| a * b));
        likelihoods[at] = lanes::total(joint.0).max(1e-300);
        let scale = patterns[at].1 as f64 / likelihoods[at];
        shares[at] = joint.with(joint, |joint, _| joint * scale);
    }
}

impl States {
    #[inline(always)]
    fn with(mut self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        for h in 0..MOST_STATES {
            self.0[h] = combine(self.0[h], other.0[h]);
        }
        self
    }
}

/// The largest Pearson residual of a two-way table, and its cell.
fn largest_residual(table: &[u32], width: usize) -> (f64, usize) {
    let total = f64::from(table.iter().sum::<u32>().max(1));
    let rows = table.chunks(width).map(|row| f64::from(row.iter().sum::<u32>())).collect_vec();
    let columns =
        (0..width).map(|at| f64::from(table[at..].iter().step_by(width).sum::<u32>())).collect_vec();
    let expected = rows.iter().cartesian_product(&columns).map(|(row, column)| row * column / total);
    let residuals = table
        .iter()
        .zip(expected)
        .map(|(&count, expected)| (f64::from(count) - expected) / (expected + 1.0).sqrt());
    residuals.zip(0..).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}

fn row_keys(rows: &CodedRows) -> Vec<u64> {
    let mut repeats = FxHashMap::default();
    let distinct = |hash: u64| mix(hash, *repeats.entry(hash).and_modify(|seen| *seen += 1).or_insert(0));
    hashes(rows, 0..rows.levels().len()).into_iter().map(distinct).collect()
}

fn hashes(rows: &CodedRows, variables: impl Iterator<Item = usize>) -> Vec<u64> {
    let mut hashes = vec![0; rows.rows()];
    for v in variables {
        hashes.iter_mut().zip(rows.codes(v)).for_each(|(hash, &code)| *hash = mix(*hash, code.into()));
    }
    hashes
}

/// The distinct values of some variables, as (a row that has them, how many do), and each row's number
/// among them. Their order does not depend on that of the rows.
fn distinct_rows(
    rows: &CodedRows,
    variables: impl Iterator<Item = usize>,
) -> (Vec<(usize, usize)>, Vec<u32>) {
    let mut order: Vec<(u64, usize)> = hashes(rows, variables).into_iter().zip(0..).collect();
    order.sort_unstable_by_key(|entry| entry.0);
    let mut numbers = vec![0; order.len()];
    let pattern = |(same, number): (&[(u64, usize)], u32)| {
        same.iter().for_each(|&(_, row)| numbers[row] = number);
        (same[0].1, same.len())
    };
    (order.chunk_by(|a, b| a.0 == b.0).zip(0..).map(pattern).collect(), numbers)
}
