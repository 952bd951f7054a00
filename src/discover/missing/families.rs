//! A Bayesian network fitted to a completed table, and Gibbs draws of single cells from it.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graph::CausalGraph;
use crate::score::{Encoded, Term};
use crate::stats::regression::{Regression, precision};

/// Added to the diagonal of a scatter: a weak prior, which keeps it regular.
const RIDGE: f64 = 1.0;
/// The same for a number, whose residual may be far smaller than that.
const LINEAR_RIDGE: f64 = 0.01;
/// A cell that a child depends on by a curve or a product is proposed so many times a draw.
const TRIES: usize = 6;

/// The distribution of one variable given its parents.
enum Family {
    /// A number: linear in the parents' coordinates, with Gaussian noise.
    Linear { intercept: f64, weights: DVector<f64>, variance: f64 },
    /// A category in a mixed table: the logits of linear discriminant analysis.
    Logits { intercepts: DVector<f64>, weights: DMatrix<f64> },
    /// A category in a discrete table: counts for each value of the parents, shrunk to the margin.
    Table { counts: FxHashMap<u64, Vec<f64>>, margin: Vec<f64> },
}

pub struct Families<'a> {
    dag: &'a CausalGraph,
    /// Each variable's curves and products.
    terms: &'a [Vec<Term>],
    /// Only those that hold an incomplete variable are fitted.
    families: Vec<Option<Family>>,
}

impl<'a> Families<'a> {
    pub fn fit(
        table: &[Encoded],
        dag: &'a CausalGraph,
        terms: &'a [Vec<Term>],
        is_incomplete: impl Fn(usize) -> bool,
    ) -> Self {
        let discrete = table.iter().all(|column| matches!(column, Encoded::Discrete { .. }));
        let fit = |v: usize| match &table[v] {
            Encoded::Discrete { codes, levels } if discrete => {
                Some(fit_table(table, dag.parents(v), codes, *levels))
            }
            Encoded::Discrete { codes, levels } => {
                fit_logits(&design(table, dag.parents(v), &terms[v]), codes, *levels)
            }
            Encoded::Continuous(_) => fit_linear(&design(table, &[&[v], dag.parents(v)].concat(), &terms[v])),
        };
        let is_needed =
            |v: usize| is_incomplete(v) || dag.parents(v).iter().any(|&parent| is_incomplete(parent));
        Self { dag, terms, families: (0..table.len()).map(|v| is_needed(v).then(|| fit(v))?).collect() }
    }

    /// Draws these cells of `v`, each given the rest of its row.
    pub fn redraw(&self, table: &mut [Encoded], v: usize, rows: &[usize], random: &mut Xoshiro256PlusPlus) {
        let blanket: Vec<usize> = self.dag.children(v).iter().copied().chain([v]).collect();
        let bends = |w: usize| self.terms[w].iter().flat_map(Term::variables).any(|source| source == v);
        let (straight, others): (Vec<usize>, Vec<usize>) = blanket
            .iter()
            .partition(|&&w| matches!(self.families[w], Some(Family::Linear { .. })) && !bends(w));
        let tries = if others.iter().any(|&w| bends(w)) { TRIES } else { 1 };
        let levels = if let Encoded::Discrete { levels, .. } = table[v] { Some(levels as i32) } else { None };
        for &row in rows {
            let mut value = table[v].cell(row);
            let mut log_density = |value: i32, families: &[usize]| -> f64 {
                table[v].set_cell(row, value);
                families.iter().map(|&w| self.log_density(table, w, row)).sum()
            };
            if let Some(levels) = levels {
                // The largest of the log weights plus Gumbel noise is a draw from them.
                let noisy = (0..levels)
                    .map(|level| (log_density(level, &blanket) - (-random.random::<f64>().ln()).ln(), level));
                value = noisy.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1);
            } else {
                // The straight families give a parabola, so three points fix it. The others accept or refuse its draws.
                let unit = Encoded::SCALE as i32;
                let [low, middle, high] = [-unit, 0, unit].map(|value| log_density(value, &straight));
                let (precision, mut current) = (2.0 * middle - low - high, log_density(value, &others));
                for _ in 0..tries {
                    let drawn = (high - low) / 2.0 / precision
                        + random.sample::<f64, _>(StandardNormal) / precision.sqrt();
                    let new = Encoded::number(drawn * Encoded::SCALE).into();
                    let proposed = log_density(new, &others);
                    if random.random::<f64>() < (proposed - current).exp() {
                        (value, current) = (new, proposed);
                    }
                }
            }
            table[v].set_cell(row, value);
        }
    }

    /// Up to a constant.
    fn log_density(&self, table: &[Encoded], v: usize, row: usize) -> f64 {
        let (parents, cell) = (self.dag.parents(v), table[v].cell(row));
        let dot = |weights: &[f64]| {
            coordinates(table, parents, &self.terms[v], row).zip(weights).map(|(x, w)| x * w).sum::<f64>()
        };
        let Some(family) = &self.families[v] else { return 0.0 };
        match family {
            Family::Linear { intercept, weights, variance } => {
                -(f64::from(cell) / Encoded::SCALE - intercept - dot(weights.as_slice())).powi(2)
                    / (2.0 * variance)
            }
            Family::Logits { intercepts, weights } => {
                let logits: SmallVec<[f64; 8]> = intercepts
                    .iter()
                    .zip(weights.column_iter())
                    .map(|(b, w)| b + dot(w.as_slice()))
                    .collect();
                let top = logits.iter().copied().fold(f64::MIN, f64::max);
                logits[cell as usize] - top - logits.iter().map(|logit| (logit - top).exp()).sum::<f64>().ln()
            }
            Family::Table { counts, margin } => {
                let (count, total) = counts
                    .get(&context(table, parents, row))
                    .map_or((0.0, 0.0), |seen| (seen[cell as usize], seen.iter().sum()));
                ((count + margin[cell as usize]) / (total + 1.0)).ln()
            }
        }
    }
}

fn coordinates<'a>(
    table: &'a [Encoded],
    variables: &'a [usize],
    terms: &'a [Term],
    row: usize,
) -> impl Iterator<Item = f64> + 'a {
    let lines = variables.iter().flat_map(move |&v| {
        (1..=table[v].width()).map(move |level| match &table[v] {
            Encoded::Continuous(scores) => f64::from(scores[row]) / Encoded::SCALE,
            Encoded::Discrete { codes, .. } => f64::from(usize::from(codes[row]) == level),
        })
    });
    lines.chain(terms.iter().flat_map(move |term| term.in_row(table, row)).map(|x| x / Encoded::SCALE))
}

/// The coordinates of the variables and the terms, a column for each row of the table.
fn design(table: &[Encoded], variables: &[usize], terms: &[Term]) -> DMatrix<f64> {
    let width =
        variables.iter().map(|&v| table[v].width()).chain(terms.iter().map(|term| term.width(table))).sum();
    let mut cells = Vec::with_capacity(width * table[0].rows());
    (0..table[0].rows())
        .for_each(|row| coordinates(table, variables, terms, row).for_each(|cell| cells.push(cell)));
    DMatrix::from_vec(width, table[0].rows(), cells)
}

/// A hash of the parents' values.
fn context(table: &[Encoded], parents: &[usize], row: usize) -> u64 {
    parents.iter().fold(0, |hash: u64, &v| {
        hash.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(table[v].cell(row) as u64)
    })
}

fn smoothed_margin(codes: &[u16], levels: usize) -> Vec<f64> {
    let mut counts = vec![0.5; levels];
    codes.iter().for_each(|&code| counts[usize::from(code)] += 1.0);
    counts.into_iter().map(|count| count / (codes.len() as f64 + levels as f64 / 2.0)).collect()
}

fn fit_table(table: &[Encoded], parents: &[usize], codes: &[u16], levels: usize) -> Family {
    let mut counts: FxHashMap<u64, Vec<f64>> = FxHashMap::default();
    for (row, &code) in codes.iter().enumerate() {
        counts.entry(context(table, parents, row)).or_insert_with(|| vec![0.0; levels])[usize::from(code)] +=
            1.0;
    }
    Family::Table { counts, margin: smoothed_margin(codes, levels) }
}

/// The first coordinate on the others.
fn fit_linear(x: &DMatrix<f64>) -> Option<Family> {
    let (rows, means) = (x.ncols() as f64, x.column_mean());
    let scatter = x * x.transpose() - &means * means.transpose() * rows;
    let Regression { weights, residual, .. } =
        Regression::new(&scatter, (0..x.nrows()).collect(), LINEAR_RIDGE)?;
    let (intercept, variance) = (weights.dot(&means), residual / (rows + 1.0));
    Some(Family::Linear { intercept, weights: -weights.remove_row(0), variance })
}

fn fit_logits(x: &DMatrix<f64>, codes: &[u16], levels: usize) -> Option<Family> {
    let (rows, margin) = (codes.len() as f64, smoothed_margin(codes, levels));
    let mut sums = DMatrix::zeros(x.nrows(), levels);
    let mut sizes = vec![0.0f64; levels];
    for (values, &code) in x.column_iter().zip(codes) {
        sums.column_mut(code.into()).axpy(1.0, &values, 1.0);
        sizes[usize::from(code)] += 1.0;
    }
    let means = DMatrix::from_fn(x.nrows(), levels, |i, level| sums[(i, level)] / sizes[level].max(1.0));
    let weights = precision(x * x.transpose() - sums * means.transpose(), RIDGE)? * &means * rows;
    let intercepts = DVector::from_fn(levels, |level, _| {
        margin[level].ln() - weights.column(level).dot(&means.column(level)) / 2.0
    });
    Some(Family::Logits { intercepts, weights })
}
