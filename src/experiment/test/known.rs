//! Testing on a known graph (Algorithm 1), against a second sample or a model.

use itertools::Itertools;
use rayon::prelude::*;

use super::comparison::{
    Comparison, Difference, Side, TestOptions, clearest_rows, outcome_labels, rows_needed,
};
use super::distance::estimated_bound;
use crate::data::counting::cells;
use crate::data::{Dataset, Variable};
use crate::experiment::graph::limits::Feasible;
use crate::experiment::notes::Note;
use crate::experiment::tables::axes::{assignments, names};
use crate::experiment::tables::block::Blocks;
use crate::experiment::tables::bound::{self, Range, total_variation};
use crate::experiment::tables::factor::{draw_kernel, normalise_rows};
use crate::experiment::tables::samples::Samples;
use crate::experiment::{Error, GraphBounds, Hypothesis, Method, Network, Starved, check, learn};
use crate::graph::NamedEdges;
use crate::progress::{self, Cancelled, Stage};
use crate::stats::contingency::{Divergence, goodness_of_fit, homogeneity};

/// The second system's tables.
enum Second {
    Counts(Vec<Vec<u32>>),
    Exact(Vec<Vec<f64>>),
}

/// Both systems' tables, each a run of rows. A row is one of the kernel's, or for the paper's method the
/// members' joint distribution under one value of the parents.
struct Tables<'a> {
    variables: &'a [Variable],
    blocks: &'a Blocks,
    method: Method,
    first: Vec<Vec<u32>>,
    second: Second,
}

/// What the first system is compared with.
pub(super) enum Other<'a> {
    Rows(&'a [Dataset]),
    Learned(&'a learn::Tables),
    Exact(&'a Network),
}

pub(super) fn compare(
    hypothesis: &Hypothesis,
    variables: &[Variable],
    first: &[Dataset],
    other: Other,
    options: &TestOptions,
    mut result: Comparison,
) -> Result<Comparison, Error> {
    let (graph, method) = (&hypothesis.graph, options.method);
    let blocks = &Blocks::tabulated(variables, graph)?;
    let samples = Samples::new(variables, first)?;
    let mut rejected_at = check::guard(variables, graph, &samples)?;
    let mut ran_alike = true;
    result.rows[0] = samples.rows();
    result.notes.append(&samples.notes);
    let second = match other {
        Other::Rows(second) => {
            let second = Samples::new(variables, second)?;
            rejected_at.extend(check::guard(variables, graph, &second)?);
            result.rows[1] = second.rows();
            result.notes.append(&second.notes);
            ran_alike = rejected_at.is_empty() || samples.has_plan_of(&second);
            Second::Counts(blocks.count(&second, method)?)
        }
        Other::Learned(model) => {
            result.rows[1] = model.rows;
            rejected_at.extend_from_slice(&model.rejected_at);
            ran_alike = model.rejected_at.is_empty();
            Second::Counts(model.counts.clone())
        }
        Other::Exact(network) => Second::Exact(network.local_joints(variables, blocks)?),
    };
    let first = blocks.count(&samples, method)?;
    let feasible = hypothesis.setup.feasible(&options.limits)?;
    // An intervention uses a block only if it sets every earlier variable that shares a hidden cause with it.
    let used =
        blocks.list.iter().map(|block| feasible.allows(&blocks.order.earlier_spouses(block))).collect_vec();
    for (at, block) in blocks.list.iter().enumerate().filter(|(at, _)| used[*at]) {
        let starved = |counts: &[Vec<u32>]| Starved::find(variables, &blocks.sizes, block, &counts[at]);
        result.starved.extend(
            starved(&first).or_else(|| if let Second::Counts(c) = &second { starved(c) } else { None }),
        );
    }
    let mut tables = Tables { variables, blocks, method, first, second };
    tables.arrange();
    tables.find_differences(&mut result)?;
    result.graph = Some(NamedEdges::new(variables, graph));
    if rejected_at.is_empty() {
        tables.bound(options, &used, &feasible, &mut result);
        result.notes.extend(feasible.is_limited.then_some(Note::FeasibleOnly));
    } else {
        result.doubt_graph(rejected_at, ran_alike);
    }
    Ok(result)
}

impl Tables<'_> {
    /// Puts the blocks' tables in the method's rows, and makes each exact row a distribution.
    fn arrange(&mut self) {
        let Blocks { list, sizes, .. } = self.blocks;
        for (at, block) in list.iter().enumerate() {
            if self.method == Method::Paper {
                self.first[at] = block.by_parents(sizes, &self.first[at]);
                match &mut self.second {
                    Second::Counts(counts) => counts[at] = block.by_parents(sizes, &counts[at]),
                    Second::Exact(joints) => joints[at] = block.by_parents(sizes, &joints[at]),
                }
            }
            let levels = self.levels(at);
            if let Second::Exact(joints) = &mut self.second {
                normalise_rows(&mut joints[at], levels);
            }
        }
    }

    /// The variables that choose a row of this block's table, and those that choose a cell in it.
    fn axes(&self, at: usize) -> (&[usize], &[usize]) {
        let block = &self.blocks.list[at];
        match self.method {
            Method::Pooled => block.scope.split_at(block.scope.len() - 1),
            Method::Paper => (&block.parents, &block.members),
        }
    }

    fn levels(&self, at: usize) -> usize {
        cells(&self.blocks.sizes, self.axes(at).1)
    }

    fn side(&self, at: usize) -> Side<'_> {
        match &self.second {
            Second::Counts(counts) => Side::Counts(&counts[at]),
            Second::Exact(laws) => Side::Exact(&laws[at]),
        }
    }

    /// One G test over all of a block's rows, or the paper's Hellinger test for each row.
    fn p_values(&self, at: usize) -> Vec<f64> {
        let (first, levels) = (&self.first[at], self.levels(at));
        let (span, divergence) = match self.method {
            Method::Pooled => (first.len(), Divergence::G),
            Method::Paper => (levels, Divergence::Hellinger),
        };
        let test = |start: usize| match self.side(at) {
            Side::Exact(law) => {
                goodness_of_fit(&first[start..][..span], &law[start..][..span], levels, divergence)
            }
            Side::Counts(second) => {
                let rows =
                    first[start..][..span].chunks(levels).interleave(second[start..][..span].chunks(levels));
                homogeneity(&rows.flatten().copied().collect_vec(), 2, levels, divergence)
            }
        };
        (0..first.len()).step_by(span).filter_map(test).collect()
    }

    fn find_differences(&self, result: &mut Comparison) -> Result<(), Cancelled> {
        let (list, steps) = (&self.blocks.list, progress::begin(Stage::Comparing, self.blocks.list.len()));
        let tests = (0..list.len())
            .into_par_iter()
            .filter(|_| steps.proceed())
            .flat_map_iter(|at| self.p_values(at).into_iter().map(move |p| (at, p)));
        let rejected = result.reject(tests.collect(), self.variables, |at| &list[at]);
        result.differences = rejected.iter().map(|&(at, p)| self.difference(at, p)).collect();
        steps.take(0)
    }

    fn difference(&self, at: usize, p: f64) -> Difference {
        let (block, (context, outcome)) = (&self.blocks.list[at], self.axes(at));
        let given = |row| assignments(self.variables, context, row);
        let rows = clearest_rows(&self.first[at], self.side(at), self.levels(at), given);
        let members = names(self.variables, &block.members);
        let given = rows.first().map_or(&[][..], |row| &row.given).iter();
        Difference {
            variable: self.variables[block.last()].name.clone(),
            experiment: given.filter(|value| !members.contains(&value.variable)).cloned().collect(),
            block: members,
            p,
            outcomes: outcome_labels(self.variables, outcome),
            rows,
            ..Difference::default()
        }
    }

    fn bound(&self, options: &TestOptions, used: &[bool], feasible: &Feasible, result: &mut Comparison) {
        let all = 0..self.first.len();
        let systems = if matches!(self.second, Second::Counts(_)) { 2 } else { 1 };
        let intervals: usize =
            all.clone().map(|at| bound::interval_count(self.first[at].len(), self.levels(at))).sum();
        let ranges = |at: usize, side: Side| match side {
            Side::Counts(counts) => {
                bound::intervals(counts, self.levels(at), options.alpha / (systems * intervals) as f64)
            }
            Side::Exact(law) => bound::points(law),
        };
        let both = |at: usize| (ranges(at, Side::Counts(&self.first[at])), ranges(at, self.side(at)));
        let (first, second): (Vec<Vec<Range>>, Vec<Vec<Range>>) =
            all.clone().into_par_iter().map(both).unzip();
        let is_empty = |at: usize, row: usize| {
            let none = |counts: &[u32]| {
                counts[row * self.levels(at)..][..self.levels(at)].iter().all(|&count| count == 0)
            };
            none(&self.first[at]) || matches!(self.side(at), Side::Counts(counts) if none(counts))
        };
        let squared = |skip: &dyn Fn(usize, usize) -> bool| match self.method {
            Method::Pooled => bound::squared_hellinger(self.blocks, [&first, &second], used, skip),
            Method::Paper => {
                let rows = |at: usize| {
                    bound::row_distances(&first[at], &second[at], self.levels(at)).into_iter().enumerate()
                };
                let local = all
                    .clone()
                    .filter(|&at| used[at])
                    .flat_map(|at| rows(at).filter(move |row| !skip(at, row.0)));
                let growth = GraphBounds::of(&self.blocks.order.graph).subadditivity(&self.blocks.sizes);
                growth * local.map(|row| row.1).fold(0.0, f64::max)
            }
        };
        result.bound = Some(total_variation(squared(&|_, _| false)));
        result.rows_needed = rows_needed(result.rows, squared(&is_empty), options.epsilon);
        if options.estimate && self.method == Method::Pooled {
            result.estimated_bound = estimated_bound(self.blocks, feasible, options.alpha, |rng| {
                let first =
                    all.clone().map(|at| draw_kernel(&self.first[at], self.levels(at), rng)).collect();
                let draw = |at: usize| match self.side(at) {
                    Side::Counts(counts) => draw_kernel(counts, self.levels(at), rng),
                    Side::Exact(law) => law.to_vec(),
                };
                [first, all.clone().map(draw).collect()]
            });
        }
    }
}
