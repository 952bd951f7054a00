//! Tables over a few variables, and sums of their products by variable elimination.

use itertools::Itertools;
use rand_distr::{Distribution, Gamma};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::data::counting::{cells, projection, strides, walk};
use crate::experiment::Error;
use crate::graph::CausalGraph;

/// The most cells that one step of an elimination may visit.
const MAX_STEP_CELLS: usize = 1 << 26;

/// A number for each joint value of `scope`, the last variable changing fastest.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Factor {
    pub scope: Vec<usize>,
    pub values: Vec<f64>,
}

/// The variables of `scope` that are not fixed, and the cells of its table that agree with those that are.
pub(crate) fn slice(sizes: &[usize], scope: &[usize], fixed: &[Option<usize>]) -> (Vec<usize>, Vec<usize>) {
    let offset = scope.iter().fold(0, |index, &v| index * sizes[v] + fixed[v].unwrap_or(0));
    let rest = scope.iter().copied().filter(|&v| fixed[v].is_none()).collect_vec();
    let cells = projection(sizes, &rest, scope).into_iter().map(|cell| cell + offset).collect();
    (rest, cells)
}

/// Scales each run of `levels` numbers to sum to 1. A run of zeros becomes NaN.
pub(crate) fn normalise_rows(values: &mut [f64], levels: usize) {
    for row in values.chunks_mut(levels) {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|value| *value /= total);
    }
}

/// A kernel drawn from its posterior, Dirichlet(counts + ½) in each row.
pub(crate) fn draw_kernel(counts: &[u32], levels: usize, rng: &mut Xoshiro256PlusPlus) -> Vec<f64> {
    let gamma = |&count: &u32| Gamma::new(f64::from(count) + 0.5, 1.0).map_or(1.0, |gamma| gamma.sample(rng));
    let mut kernel = counts.iter().map(gamma).collect_vec();
    normalise_rows(&mut kernel, levels);
    kernel
}

/// An order of summation for tables with given scopes, to be run on any numbers.
pub(crate) struct Elimination<'a> {
    sizes: &'a [usize],
    /// The scopes of the inputs, followed by those of the steps' results.
    scopes: Vec<Vec<usize>>,
    /// The tables that each step multiplies, and the variable that it sums out. The last sums none.
    steps: Vec<(Vec<usize>, Option<usize>)>,
    /// The multiplications in one run.
    pub work: usize,
}

impl<'a> Elimination<'a> {
    /// Plans to sum out all but `keep`. Always making the smallest table is best for most graphs, but leaves wide
    /// seams in a lattice, which is better swept from its roots.
    pub fn new(
        sizes: &'a [usize],
        scopes: Vec<Vec<usize>>,
        keep: &[usize],
        graph: &CausalGraph,
    ) -> Result<Self, Error> {
        let mut depths = vec![0; sizes.len()];
        let greedy = Self::by_rank(sizes, scopes.clone(), keep, &depths);
        for &v in graph.topological_order() {
            depths[v] = graph.parents(v).iter().map(|&parent| depths[parent] + 1).max().unwrap_or(0);
        }
        let swept = Self::by_rank(sizes, scopes, keep, &depths);
        std::cmp::min_by_key(greedy, swept, |plan| plan.as_ref().map_or(usize::MAX, |plan| plan.work))
    }

    /// Of the variables of the lowest rank, it takes the one that makes the smallest table.
    fn by_rank(
        sizes: &'a [usize],
        mut scopes: Vec<Vec<usize>>,
        keep: &[usize],
        ranks: &[usize],
    ) -> Result<Self, Error> {
        let mut holders = vec![Vec::new(); sizes.len()];
        for (table, scope) in scopes.iter().enumerate() {
            scope.iter().for_each(|&v| holders[v].push(table));
        }
        let around = |v: usize, holders: &[Vec<usize>], scopes: &[Vec<usize>]| {
            let others = holders[v].iter().flat_map(|&t| &scopes[t]).filter(|&&w| w != v);
            others.copied().sorted().dedup().collect_vec()
        };
        let mut cost = (0..sizes.len()).map(|v| cells(sizes, &around(v, &holders, &scopes))).collect_vec();
        let mut pending =
            (0..sizes.len()).filter(|v| !holders[*v].is_empty() && !keep.contains(v)).collect_vec();
        let mut unused = vec![true; scopes.len()];
        let mut steps = Vec::new();
        while let Some(at) = pending.iter().map(|&v| (ranks[v], cost[v])).position_min() {
            let v = pending.remove(at);
            let scope = around(v, &holders, &scopes);
            let tables = std::mem::take(&mut holders[v]);
            tables.iter().for_each(|&table| unused[table] = false);
            unused.push(true);
            scopes.push(scope.clone());
            for &w in &scope {
                holders[w].retain(|&table| unused[table]);
                holders[w].push(scopes.len() - 1);
                cost[w] = cells(sizes, &around(w, &holders, &scopes));
            }
            Self::check_size(cells(sizes, &scope).saturating_mul(sizes[v]))?;
            steps.push((tables, Some(v)));
        }
        Self::check_size(cells(sizes, keep))?;
        steps.push((unused.into_iter().positions(|unused| unused).collect(), None));
        scopes.push(keep.to_vec());
        let results = &scopes[scopes.len() - steps.len()..];
        let step_work = |((tables, v), scope): (&(Vec<usize>, Option<usize>), &Vec<usize>)| {
            cells(sizes, scope) * v.map_or(1, |v| sizes[v]) * tables.len()
        };
        let work = steps.iter().zip(results).map(step_work).sum();
        Ok(Self { sizes, scopes, steps, work })
    }

    fn check_size(cells: usize) -> Result<(), Error> {
        if cells <= MAX_STEP_CELLS { Ok(()) } else { Err(Error::DenseQuery(MAX_STEP_CELLS)) }
    }

    /// The table over `keep`, up to a positive factor: each step is rescaled against underflow.
    pub fn run(&self, mut tables: Vec<Vec<f64>>) -> Vec<f64> {
        for (inputs, summed) in &self.steps {
            let scope = &self.scopes[tables.len()];
            let scopes = inputs.iter().map(|&table| &self.scopes[table][..]).collect_vec();
            let values = inputs.iter().map(|&table| std::mem::take(&mut tables[table])).collect_vec();
            let strides = strides(self.sizes, &scopes, *summed);
            let levels = summed.map_or(1, |v| self.sizes[v]);
            let mut result = Vec::with_capacity(cells(self.sizes, scope));
            walk(self.sizes, scope, &scopes, |indices| {
                let terms = itertools::izip!(&values, indices, &strides);
                let product = |level| {
                    terms.clone().map(|(table, at, stride)| table[at + level * stride]).product::<f64>()
                };
                result.push((0..levels).map(product).sum::<f64>());
            });
            let largest = result.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            result.iter_mut().for_each(|value| *value /= largest);
            tables.push(result);
        }
        tables.pop().unwrap_or_default()
    }
}
