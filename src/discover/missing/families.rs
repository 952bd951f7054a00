//! A Bayesian network fitted to a completed table, and Gibbs draws of its missing cells.
//!
//! The missing cells of one column lie in different rows, so all of them are drawn at once, column by column.

use itertools::{Itertools, chain, izip};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use crate::graph::CausalGraph;
use crate::score::{Encoded, Scatter, Term};
use crate::stats::lanes;
use crate::stats::regression::{Regression, precision};

/// Added to the diagonal of a scatter: a weak prior, which keeps it regular.
const RIDGE: f64 = 1.0;
/// The same for a number, whose residual may be far smaller than that.
const LINEAR_RIDGE: f64 = 0.01;
/// A cell that a child depends on by a curve or a product is proposed so many times a draw.
const TRIES: usize = 6;
/// The cells that are drawn at once: few enough for the processor's cache.
const BATCH: usize = 2048;

/// The distribution of one variable given its parents.
enum Family {
    /// A number: linear in the parents' coordinates, with Gaussian noise.
    Linear { intercept: f64, weights: DVector<f64>, variance: f64 },
    /// A category in a mixed table: the logits of linear discriminant analysis.
    Logits { intercepts: DVector<f64>, weights: DMatrix<f64> },
    /// A category in a discrete table: its log chances in each context, shrunk to the margin. The margin's own come
    /// first, for a context that was never seen.
    Table { starts: FxHashMap<u64, usize>, log_chances: Vec<f64> },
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
                Some(fit_table(&contexts(table, dag.parents(v), codes.len()), codes, *levels))
            }
            Encoded::Discrete { levels, .. } => {
                fit_logits(&sums(table, v, dag.parents(v), &terms[v]), *levels)
            }
            Encoded::Continuous(_) => fit_linear(&sums(table, v, dag.parents(v), &terms[v])),
        };
        let is_needed =
            |v: usize| is_incomplete(v) || dag.parents(v).iter().any(|&parent| is_incomplete(parent));
        Self { dag, terms, families: (0..table.len()).map(|v| is_needed(v).then(|| fit(v))?).collect() }
    }

    /// Draws the cells in each column's `holes`, each given the rest of its row.
    pub fn redraw(&self, table: &mut [Encoded], holes: &[Vec<usize>], random: &mut Xoshiro256PlusPlus) {
        // The rows of one batch. Only the columns that its draws depend on are up to date.
        let mut batch = table.iter().map(|column| column.select(&[])).collect_vec();
        for (v, holes) in holes.iter().enumerate() {
            let blanket = self.dag.children(v).iter().copied().chain([v]).collect_vec();
            let needed =
                blanket.iter().flat_map(|w| self.dag.parents(*w).iter().chain([w])).unique().collect_vec();
            for rows in holes.chunks(BATCH) {
                needed.iter().for_each(|&&w| batch[w] = table[w].select(rows));
                let drawn = match table[v] {
                    Encoded::Discrete { levels, .. } => {
                        self.draw_levels(&mut batch, v, levels, &blanket, random)
                    }
                    Encoded::Continuous(_) => self.draw_numbers(&mut batch, v, &blanket, random),
                };
                izip!(rows, drawn).for_each(|(&row, cell)| table[v].set_cell(row, cell));
            }
        }
    }

    fn draw_levels(
        &self,
        batch: &mut [Encoded],
        v: usize,
        levels: usize,
        blanket: &[usize],
        random: &mut Xoshiro256PlusPlus,
    ) -> Vec<i32> {
        let rows = batch[v].rows();
        let at_level = |level: usize| {
            batch[v] = Encoded::Discrete { codes: vec![level as u16; rows].into(), levels };
            self.log_densities(batch, blanket, rows)
        };
        let mut weights = (0..levels).map(at_level).collect_vec();
        let totals = exponentiate(&mut weights).1;
        let draw = |(row, total): (usize, f64)| {
            let mut left = random.random::<f64>() * total;
            let passed = weights[..levels - 1].iter().filter(|level| {
                left -= level[row];
                left > 0.0
            });
            passed.count() as i32
        };
        totals.into_iter().enumerate().map(draw).collect()
    }

    /// The families that are straight in `v` give a normal distribution. The others accept or refuse its draws.
    fn draw_numbers(
        &self,
        batch: &mut [Encoded],
        v: usize,
        blanket: &[usize],
        random: &mut Xoshiro256PlusPlus,
    ) -> Vec<i32> {
        let rows = batch[v].rows();
        let bends = |w: usize| self.terms[w].iter().flat_map(Term::variables).any(|source| source == v);
        let mut cells = (0..rows).map(|row| batch[v].cell(row)).collect_vec();
        let (mut others, mut pulls, mut precision) = (Vec::new(), vec![0.0; rows], 0.0);
        for &w in blanket {
            match &self.families[w] {
                Some(Family::Linear { intercept, weights, variance }) if !bends(w) => {
                    let before = self.dag.parents(w).iter().take_while(|&&parent| parent != v);
                    let slope =
                        if w == v { 1.0 } else { -weights[before.map(|&u| batch[u].width()).sum::<usize>()] };
                    let residuals = self.residuals(batch, w, *intercept, weights);
                    let weight = slope / variance;
                    lanes::update(&mut pulls, &residuals, |pull, residual| pull - weight * residual);
                    precision += weight * slope;
                }
                _ => others.push(w),
            }
        }
        if precision == 0.0 {
            return cells;
        }
        let means =
            izip!(&cells, pulls).map(|(&cell, pull)| f64::from(cell) + pull / precision * Encoded::SCALE);
        let (means, spread) = (means.collect_vec(), Encoded::SCALE / precision.sqrt());
        let mut current = self.log_densities(batch, &others, rows);
        for _ in 0..if others.iter().any(|&w| bends(w)) { TRIES } else { 1 } {
            let draw = |mean: &f64| Encoded::number(mean + spread * random.sample::<f64, _>(StandardNormal));
            batch[v] = Encoded::Continuous(means.iter().map(draw).collect());
            for (row, proposed) in self.log_densities(batch, &others, rows).into_iter().enumerate() {
                if proposed >= current[row] || random.random::<f64>() < (proposed - current[row]).exp() {
                    (cells[row], current[row]) = (batch[v].cell(row), proposed);
                }
            }
        }
        cells
    }

    /// That of these variables given their parents in each of the rows, up to a constant.
    fn log_densities(&self, batch: &[Encoded], variables: &[usize], rows: usize) -> Vec<f64> {
        let mut sums = vec![0.0; rows];
        for &v in variables {
            let level = |row: usize| batch[v].cell(row) as usize;
            match &self.families[v] {
                None => {}
                Some(Family::Linear { intercept, weights, variance }) => {
                    let (residuals, weight) = (self.residuals(batch, v, *intercept, weights), 0.5 / variance);
                    lanes::update(&mut sums, &residuals, |sum, residual| sum - weight * residual * residual);
                }
                Some(Family::Logits { intercepts, weights }) => {
                    let mut logits = intercepts.iter().map(|&intercept| vec![intercept; rows]).collect_vec();
                    for (weights, line) in izip!(weights.row_iter(), self.predictors(batch, v)) {
                        izip!(&mut logits, &weights).for_each(|(logits, &weight)| add(logits, &line, weight));
                    }
                    (0..rows).for_each(|row| sums[row] += logits[level(row)][row]);
                    let (tops, totals) = exponentiate(&mut logits);
                    izip!(&mut sums, tops, totals).for_each(|(sum, top, total)| *sum -= top + total.ln());
                }
                Some(Family::Table { starts, log_chances }) => {
                    for (row, context) in contexts(batch, self.dag.parents(v), rows).iter().enumerate() {
                        sums[row] += log_chances[starts.get(context).unwrap_or(&0) + level(row)];
                    }
                }
            }
        }
        sums
    }

    fn residuals(&self, batch: &[Encoded], v: usize, intercept: f64, weights: &DVector<f64>) -> Vec<f64> {
        let mut left = vec![-intercept; batch[v].rows()];
        let lines = batch[v].lines().chain(self.predictors(batch, v));
        izip!(lines, chain!([1.0], weights.iter().map(|weight| -weight)))
            .for_each(|(line, weight)| add(&mut left, &line, weight));
        left
    }

    /// Each coordinate of the parents of `v`, and then of its terms.
    fn predictors(&self, batch: &[Encoded], v: usize) -> impl Iterator<Item = Vec<f64>> {
        let terms = self.terms[v].iter().flat_map(move |term| term.columns(batch, 0..batch[v].rows()));
        let lines = self.dag.parents(v).iter().flat_map(|&parent| batch[parent].lines());
        lines.chain(terms.map(|column| column.line(0, 0..column.rows())))
    }
}

/// Adds a weighted line, which is in the units of a cell.
fn add(sums: &mut [f64], line: &[f64], weight: f64) {
    let weight = weight / Encoded::SCALE;
    lanes::update(sums, line, |sum, x| sum + weight * x);
}

/// Turns each level's log weights into weights. Returns for each row what was taken off those first, and their sum.
fn exponentiate(levels: &mut [Vec<f64>]) -> (Vec<f64>, Vec<f64>) {
    let (mut tops, mut totals) = (levels[0].clone(), vec![0.0; levels[0].len()]);
    levels.iter().for_each(|level| lanes::update(&mut tops, level, f64::max));
    for level in levels {
        lanes::update(level, &tops, |x, top| (x - top).exp());
        lanes::update(&mut totals, level, |total, x| total + x);
    }
    (tops, totals)
}

/// The sums of products of the coordinates of `v`, its parents, its terms and a constant, with numbers in standard units.
fn sums(table: &[Encoded], v: usize, parents: &[usize], terms: &[Term]) -> DMatrix<f64> {
    let terms = terms.iter().flat_map(|term| term.columns(table, 0..table[v].rows())).collect_vec();
    let columns = chain!([&v], parents).map(|&u| &table[u]).chain(&terms).collect_vec();
    let unit = |column: &Encoded| if matches!(column, Encoded::Continuous(_)) { Encoded::SCALE } else { 1.0 };
    let units =
        columns.iter().flat_map(|column| vec![unit(column); column.width()]).chain([1.0]).collect_vec();
    Scatter::of(&columns).sums().map_with_location(|i, j, sum| sum / (units[i] * units[j]))
}

/// A hash of the parents' values in each row.
fn contexts(table: &[Encoded], parents: &[usize], rows: usize) -> Vec<u64> {
    let mut hashes = vec![0u64; rows];
    for &v in parents {
        if let Encoded::Discrete { codes, .. } = &table[v] {
            lanes::update(&mut hashes, codes, |hash, code| {
                hash.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(code.into())
            });
        }
    }
    hashes
}

fn smoothed_margin(sizes: &[f64]) -> Vec<f64> {
    let total = sizes.iter().sum::<f64>() + sizes.len() as f64 / 2.0;
    sizes.iter().map(|size| (size + 0.5) / total).collect()
}

fn fit_table(contexts: &[u64], codes: &[u16], levels: usize) -> Family {
    let (mut starts, mut counts) = (FxHashMap::default(), vec![0u32; levels]);
    for (&context, &code) in izip!(contexts, codes) {
        let start = *starts.entry(context).or_insert_with(|| {
            counts.resize(counts.len() + levels, 0);
            counts.len() - levels
        });
        counts[start + usize::from(code)] += 1;
    }
    let size = |level: usize| f64::from(counts[level..].iter().step_by(levels).sum::<u32>());
    let margin = smoothed_margin(&(0..levels).map(size).collect_vec());
    let log_chances = counts.chunks(levels).flat_map(|seen| {
        let total = f64::from(seen.iter().sum::<u32>()) + 1.0;
        izip!(seen, &margin).map(move |(&count, share)| ((f64::from(count) + share) / total).ln())
    });
    Family::Table { starts, log_chances: log_chances.collect() }
}

/// The first coordinate on the others, from their [`sums`].
fn fit_linear(sums: &DMatrix<f64>) -> Option<Family> {
    let size = sums.nrows() - 1;
    let (rows, totals) = (sums[(size, size)], sums.column(size).rows(0, size).into_owned());
    let scatter = sums.view((0, 0), (size, size)) - &totals * totals.transpose() / rows;
    let Regression { weights, residual, .. } = Regression::new(&scatter, (0..size).collect(), LINEAR_RIDGE)?;
    let (intercept, variance) = (weights.dot(&totals) / rows, residual / (rows + 1.0));
    Some(Family::Linear { intercept, weights: -weights.remove_row(0), variance })
}

/// The same for the first coordinates, which indicate each level but the first.
fn fit_logits(sums: &DMatrix<f64>, levels: usize) -> Option<Family> {
    let (constant, first) = (sums.nrows() - 1, levels - 1);
    let in_level = |i: usize, level: usize| match level {
        0 => sums[(i, constant)] - (0..first).map(|other| sums[(i, other)]).sum::<f64>(),
        _ => sums[(i, level - 1)],
    };
    let (sizes, width) = ((0..levels).map(|level| in_level(constant, level)).collect_vec(), constant - first);
    let totals = DMatrix::from_fn(width, levels, |i, level| in_level(first + i, level));
    let means = totals.map_with_location(|_, level, total| total / sizes[level].max(1.0));
    let within = sums.view((first, first), (width, width)) - totals * means.transpose();
    let (weights, margin) =
        (precision(within, RIDGE)? * &means * sums[(constant, constant)], smoothed_margin(&sizes));
    let intercepts = DVector::from_fn(levels, |level, _| {
        margin[level].ln() - weights.column(level).dot(&means.column(level)) / 2.0
    });
    Some(Family::Logits { intercepts, weights })
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    const ROWS: usize = 40_000;

    /// Blots out every other cell of a column of complete rows, draws them again, and returns the new column.
    fn redrawn(mut table: Vec<Encoded<'static>>, arrows: &[(usize, usize)], v: usize) -> Encoded<'static> {
        let (dag, terms) = (CausalGraph::dag(3, arrows.iter().copied()).unwrap(), vec![Vec::new(); 3]);
        let (network, mut holes) = (Families::fit(&table, &dag, &terms, |_| true), vec![Vec::new(); 3]);
        holes[v] = (0..ROWS).step_by(2).collect();
        holes[v].iter().for_each(|&row| table[v].set_cell(row, 0));
        (0..20).for_each(|seed| {
            network.redraw(&mut table, &holes, &mut Xoshiro256PlusPlus::seed_from_u64(seed))
        });
        table.swap_remove(v)
    }

    #[test]
    fn drawn_cells_have_the_moments_of_the_true_ones_in_every_kind_of_family() {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(1);
        let mut coins = |chance: &dyn Fn(usize) -> f64| {
            (0..ROWS).map(|row| u16::from(random.random_bool(chance(row)))).collect_vec()
        };
        let a = coins(&|_| 0.3);
        let b = coins(&|row| 0.2 + 0.5 * f64::from(a[row]));
        let c = coins(&|row| 0.1 + 0.3 * f64::from(a[row] + b[row]));
        let mut noisy = |mean: &dyn Fn(usize) -> f64| {
            (0..ROWS).map(|row| mean(row) + random.sample::<f64, _>(StandardNormal)).collect_vec()
        };
        let x = noisy(&|row| f64::from(a[row]));
        let y = noisy(&|row| 0.5 + f64::from(a[row]) - 0.7 * x[row]);
        let [a, b, c] = [a, b, c].map(|codes| Encoded::Discrete { codes: codes.into(), levels: 2 });
        let [x, y] =
            [x, y].map(|own| Encoded::of_line(&own.iter().map(|x| x * Encoded::SCALE).collect_vec()));
        // Against the arrow from a to x, a is a logistic regression on it.
        let (forward, backward) = ([(0, 1), (0, 2), (1, 2)], [(1, 0), (0, 2), (1, 2)]);
        for (table, arrows) in [
            (vec![a.clone(), b, c], forward),
            (vec![a.clone(), x.clone(), y.clone()], forward),
            (vec![a, x, y], backward),
        ] {
            for v in 0..3 {
                let mut new = table.clone();
                new[v] = redrawn(table.clone(), &arrows, v);
                let gap = (sums(&new, 0, &[1, 2], &[]) - sums(&table, 0, &[1, 2], &[])).amax() / ROWS as f64;
                assert!(gap < 0.025, "{arrows:?} {v}: {gap}");
                assert!((0..ROWS).filter(|&row| new[v].cell(row) != table[v].cell(row)).count() > ROWS / 10);
            }
        }
    }
}
