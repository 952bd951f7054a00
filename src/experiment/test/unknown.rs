//! Testing two samples without a graph (Algorithm 2).
//!
//! Every small set of free variables is compared, experiment by experiment. The paper budgets its error for
//! fewer tests than it runs; here Holm's correction covers all of them.

use itertools::Itertools;
use rayon::prelude::*;
use statrs::function::factorial::binomial;

use super::comparison::{
    Comparison, Difference, Side, TestOptions, clearest_rows, outcome_labels, rows_needed,
};
use crate::data::counting::{Groups, cells, tabulate};
use crate::data::{Dataset, Variable};
use crate::experiment::notes::Note;
use crate::experiment::plan::cover::unknown_graph_needs;
use crate::experiment::tables::axes::names;
use crate::experiment::tables::bound::{intervals, row_distances, total_variation};
use crate::experiment::tables::samples::{Regime, Samples};
use crate::experiment::tables::strata::Rows;
use crate::experiment::{Assignment, Error, GraphBounds, Limits};
use crate::progress::{self, Stage};
use crate::stats::contingency::{Divergence, chi_square_tail, holm, homogeneity};

const MOST_SETS: f64 = 200_000.0;
/// Unless told otherwise, sets grow to three variables while there are at most this many.
const DEFAULT_SETS: f64 = 5_000.0;
const MOST_SET_CELLS: usize = 4096;
/// The bound is worked out if there are at most this many sets and parent sets.
const MOST_BOUNDED_NEEDS: usize = 2_000;
const MOST_DIFFERENCES: usize = 20;

/// The rows of both systems under one set of targets, by the targets' values.
struct Shared<'a> {
    rows: Rows<'a>,
    system: Groups,
    experiment: Groups,
}

pub(crate) fn compare(
    variables: &[Variable],
    first: &[Dataset],
    second: &[Dataset],
    options: &TestOptions,
    mut result: Comparison,
) -> Result<Comparison, Error> {
    let nodes = variables.len();
    let [first, second] = [Samples::new(variables, first)?, Samples::new(variables, second)?];
    result.rows = [first.rows(), second.rows()];
    [&first, &second].iter().for_each(|samples| result.notes.append(&samples.notes));
    let set_count = |size: usize| (1..=size).map(|size| binomial(nodes as u64, size as u64)).sum::<f64>();
    let default = || (2..=3).rfind(|&size| set_count(size) <= DEFAULT_SETS).unwrap_or(1);
    let bounds = GraphBounds {
        max_component: options.max_component.unwrap_or_else(default),
        max_parents: options.max_parents.unwrap_or(0),
    };
    let bounds = bounds.within(nodes)?;
    if set_count(bounds.max_component) > MOST_SETS {
        return Err(Error::ManySets(MOST_SETS));
    }
    let share = |(a, b)| {
        let (a, b): (&Regime, &Regime) = (a, b);
        let rows = Rows::new(&first, vec![a, b]);
        let system = Groups { ids: [vec![0; a.rows], vec![1; b.rows]].concat(), count: 2 };
        Shared { experiment: rows.values(a.targets.ones()), system, rows }
    };
    let shared = first.shared_with(&second).map(share).collect_vec();
    let tester = Tester { variables, sizes: &first.sizes, shared };
    let sets = (1..=bounds.max_component).flat_map(|size| (0..nodes).combinations(size));
    let sets = sets.filter(|set| cells(tester.sizes, set) <= MOST_SET_CELLS).collect_vec();
    let steps = progress::begin(Stage::Comparing, sets.len());
    let (sets, p_values): (Vec<_>, Vec<f64>) = sets
        .into_par_iter()
        .filter(|_| steps.proceed())
        .filter_map(|set| tester.p_value(&set, &[]).map(|p| (set, p)))
        .unzip();
    result.tests = sets.len();
    steps.take(0)?;
    result.notes.extend(sets.is_empty().then_some(Note::NothingShared));
    let rejected = sets.into_iter().zip(holm(&p_values)).filter(|test| test.1 <= options.alpha);
    let rejected =
        rejected.sorted_by(|a, b| a.0.len().cmp(&b.0.len()).then(a.1.total_cmp(&b.1))).collect_vec();
    let changed = tester.locate(&rejected, options.alpha);
    result.variables = names(variables, &changed);
    let shown =
        rejected.iter().filter(|test| test.0.iter().all(|v| changed.contains(v))).take(MOST_DIFFERENCES);
    result.differences = shown.map(|(set, p)| tester.difference(set, *p)).collect();
    if !rejected.is_empty() {
        result.notes.push(Note::PlaceWithoutGraph);
    } else if options.max_component.is_none() || options.max_parents.is_none() {
        result.notes.push(Note::NoBounds);
    } else if let Some(local) = largest_local_distance(variables, [&first, &second], bounds, options.alpha)? {
        let squared = bounds.subadditivity(tester.sizes) * local;
        result.bound = Some(total_variation(squared));
        result.rows_needed = rows_needed(result.rows, squared, options.epsilon).filter(|_| local < 1.0);
        result.notes.extend((local >= 1.0).then_some(Note::Uncovered));
    } else {
        result.notes.push(Note::TooManyToProve);
    }
    Ok(result)
}

struct Tester<'a> {
    variables: &'a [Variable],
    sizes: &'a [usize],
    shared: Vec<Shared<'a>>,
}

impl Tester<'_> {
    /// The counts by experiment, system and value of `set`, wherever it is free and all of `held` are set.
    fn tables<'s>(
        &'s self,
        set: &'s [usize],
        held: &'s [usize],
    ) -> impl Iterator<Item = (&'s Shared<'s>, Vec<u32>)> {
        let applies = |regime: &Regime| set.iter().all(|&v| !regime.targets[v]) && regime.sets_all(held);
        let shared = self.shared.iter().filter(move |shared| applies(shared.rows.regimes[0]));
        shared.filter_map(|shared| {
            Some((shared, tabulate(&shared.rows.every_value(set), &shared.system, &shared.experiment)?))
        })
    }

    /// Half the error goes to any difference in any experiment, half to a shift that the experiments share.
    fn p_value(&self, set: &[usize], held: &[usize]) -> Option<f64> {
        let counts = self.tables(set, held).flat_map(|(_, counts)| counts).collect_vec();
        let levels = cells(self.sizes, set);
        let anywhere = homogeneity(&counts, 2, levels, Divergence::G)?;
        let distinct = if levels == 2 { 1 } else { levels };
        let shift = (0..distinct)
            .map(|cell| common_shift(&counts, levels, cell) * distinct as f64)
            .fold(anywhere, f64::min);
        Some((2.0 * shift).min(1.0))
    }

    /// The variables that still differ when the other changed ones are set.
    fn locate(&self, rejected: &[(Vec<usize>, f64)], alpha: f64) -> Vec<usize> {
        let mut changed: Vec<usize> = Vec::new();
        for (set, _) in rejected {
            if set.len() == 1 || set.iter().all(|v| !changed.contains(v)) {
                changed.extend(set);
            }
        }
        let singles = rejected.iter().filter(|test| test.0.len() == 1).map(|test| test.0[0]).collect_vec();
        for &v in singles.iter().rev() {
            let explains = |&w: &usize| w != v && self.p_value(&[v], &[w]).is_some_and(|p| p > alpha);
            if changed.iter().any(explains) {
                changed.retain(|&w| w != v);
            }
        }
        changed
    }

    fn difference(&self, set: &[usize], p: f64) -> Difference {
        let levels = cells(self.sizes, set);
        let (mut experiments, mut first, mut second) = (Vec::new(), Vec::new(), Vec::new());
        for (shared, counts) in self.tables(set, &[]) {
            for (id, table) in counts.chunks(2 * levels).enumerate() {
                experiments.push((shared, id as u32));
                first.extend_from_slice(&table[..levels]);
                second.extend_from_slice(&table[levels..]);
            }
        }
        let setting = |(shared, id): (&Shared, u32)| -> Vec<Assignment> {
            let (regime, row) =
                (shared.rows.regimes[0], shared.experiment.ids.iter().position(|&other| other == id));
            let value = |v: usize| Some(self.variables[v].at(usize::from(*regime.codes(v).get(row?)?)));
            regime.targets.ones().filter_map(value).collect()
        };
        let rows = clearest_rows(&first, Side::Counts(&second), levels, |row| setting(experiments[row]));
        Difference {
            given: Vec::new(),
            changes: Vec::new(),
            variable: self.variables[set[set.len() - 1]].name.clone(),
            block: names(self.variables, set),
            p,
            outcomes: outcome_labels(self.variables, set),
            experiment: rows.first().map(|row| row.given.clone()).unwrap_or_default(),
            rows,
        }
    }
}

/// The Cochran–Mantel–Haenszel test that one cell is no more likely in either system, over all experiments.
fn common_shift(counts: &[u32], levels: usize, cell: usize) -> f64 {
    let (mut excess, mut variance) = (0.0, 0.0);
    for (first, second) in counts.chunks(levels).tuples() {
        let [m, n] = [first, second].map(|row| f64::from(row.iter().sum::<u32>()));
        let (total, hits) = (m + n, f64::from(first[cell] + second[cell]));
        if m > 0.0 && n > 0.0 {
            excess += f64::from(first[cell]) - m * hits / total;
            variance += m * n * hits * (total - hits) / (total * total * (total - 1.0));
        }
    }
    // The normal law needs some spread to hold in the tail.
    if variance < 10.0 {
        1.0
    } else {
        chi_square_tail((f64::abs(excess) - 0.5).max(0.0).powi(2) / variance, 1.0)
    }
}

/// Theorem 3's gamma: a bound on the squared Hellinger distance under every local intervention of every graph
/// within the bounds. One that was never run counts as 1.
fn largest_local_distance(
    variables: &[Variable],
    systems: [&Samples; 2],
    bounds: GraphBounds,
    alpha: f64,
) -> Result<Option<f64>, Error> {
    let sizes = &systems[0].sizes;
    let Some(needs) =
        unknown_graph_needs(variables, bounds, &Limits::default().bind(variables)?, MOST_BOUNDED_NEEDS)
    else {
        return Ok(None);
    };
    let table_cells =
        needs.iter().map(|need| cells(sizes, &need.set).saturating_mul(cells(sizes, &need.free)));
    let total = table_cells.fold(0, usize::saturating_add);
    if total > 1 << 22 {
        return Ok(None);
    }
    let distances = needs.par_iter().map(|need| {
        let levels = cells(sizes, &need.free);
        let [first, second] = systems.map(|samples| {
            let rows = Rows::of(samples, |regime| {
                regime.sets_all(&need.set) && need.free.iter().all(|&v| !regime.targets[v])
            });
            let counts = rows.every_value(&[&need.set[..], &need.free].concat()).sizes();
            intervals(&counts, levels, alpha / (2 * total) as f64)
        });
        row_distances(&first, &second, levels).into_iter().fold(0.0, f64::max)
    });
    Ok(Some(distances.reduce(|| 0.0, f64::max)))
}
