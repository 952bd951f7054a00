//! Bayesian networks with hidden variables: the known systems that stand in for real ones.

use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::block::Blocks;
use super::factor::{Elimination, Factor, normalise_rows, slice};
use super::hypothesis::graph_error;
use super::variable::{self};
use super::{Error, ExperimentTable, Plan, Query, Variable};
use crate::data::counting::cells;
use crate::data::{UnknownNames, find_name};
use crate::graph::{CausalGraph, reach};

/// The most cells that one simulation may draw.
const MAX_SIMULATED_CELLS: usize = 500_000_000;

/// A causal Bayesian network, some of whose variables may be hidden.
#[derive(Clone, Debug)]
pub struct Network {
    variables: Vec<Variable>,
    /// Each variable's distribution given its parents, with the variable last in the scope.
    tables: Vec<Factor>,
    dag: CausalGraph,
    hidden: Vec<bool>,
}

impl Network {
    /// A network from each variable's parents and table. A table has a row for each joint value of the
    /// parents, the last changing fastest, and each row gives the variable's levels their probabilities.
    pub fn new(variables: Vec<Variable>, families: Vec<(Vec<usize>, Vec<f64>)>) -> Result<Self, Error> {
        if let Some(fault) = variable::fault(&variables) {
            return Err(Error::Levels(fault));
        }
        if families.len() != variables.len() || variables.is_empty() {
            return Err(Error::Graph("a network needs variables, and one table for each".into()));
        }
        let arrows =
            families.iter().enumerate().flat_map(|(v, family)| family.0.iter().map(move |&u| (u, v)));
        let dag =
            CausalGraph::dag(variables.len(), arrows).map_err(|error| graph_error(&variables, error))?;
        let sizes = variable::sizes(&variables);
        let table = |(v, (mut scope, mut values)): (usize, (Vec<usize>, Vec<f64>))| {
            scope.push(v);
            // Published tables round to as few as two places.
            let is_row =
                |row: &[f64]| row.iter().all(|&p| p >= 0.0) && (row.iter().sum::<f64>() - 1.0).abs() < 0.0201;
            if !scope.iter().all_unique()
                || values.len() != cells(&sizes, &scope)
                || !values.chunks(sizes[v]).all(is_row)
            {
                return Err(Error::Graph(format!(
                    "the table of {:?} needs distinct parents and, for each of their values, probabilities \
                     that sum to 1",
                    variables[v].name
                )));
            }
            normalise_rows(&mut values, sizes[v]);
            Ok(Factor { scope, values })
        };
        let tables = families.into_iter().enumerate().map(table).try_collect()?;
        Ok(Self { hidden: vec![false; variables.len()], variables, tables, dag })
    }

    /// Hides these variables too: they act as before, but cannot be seen or set.
    pub fn hide(mut self, names: &[impl AsRef<str>]) -> Result<Self, Error> {
        UnknownNames::check(names, &self.variables)?;
        for name in names {
            self.hidden[find_name(name.as_ref(), &self.variables)?] = true;
        }
        if !self.hidden.contains(&false) {
            return Err(Error::Options("--hide names every variable; leave at least one".into()));
        }
        Ok(self)
    }

    /// The variables that are not hidden.
    pub fn variables(&self) -> Vec<Variable> {
        self.observed().map(|v| self.variables[v].clone()).collect()
    }

    /// The semi-Markovian graph over [`Self::variables`] (Appendix I).
    pub fn graph(&self) -> CausalGraph {
        self.dag.project(&self.observed().collect_vec()).expect("the observed nodes are the network's own")
    }

    /// Observed rows, without a `do` column.
    pub fn observe(&self, rows: usize, seed: u64) -> Result<ExperimentTable, Error> {
        let mut table = self.simulate(&Plan::observe(self.variables(), rows), seed)?;
        table.has_do_column = false;
        Ok(table)
    }

    /// Runs a plan. Different plans draw independent rows, even with the same seed.
    pub fn simulate(&self, plan: &Plan, seed: u64) -> Result<ExperimentTable, Error> {
        let rows = plan.rows();
        if rows == 0 || rows.saturating_mul(self.variables.len()) > MAX_SIMULATED_CELLS {
            let most = MAX_SIMULATED_CELLS / self.variables.len();
            return Err(Error::TooLarge(format!(
                "{rows} rows were asked for; give 1 to {most} for this model"
            )));
        }
        let settings = self.settings(plan)?;
        let mut hasher = rustc_hash::FxHasher::default();
        (seed, &settings, rows).hash(&mut hasher);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(hasher.finish());
        let sizes = variable::sizes(&self.variables);
        let place = self
            .hidden
            .iter()
            .scan(0, |seen, &hidden| Some(std::mem::replace(seen, *seen + usize::from(!hidden))));
        let place = place.collect_vec();
        let mut columns = vec![Vec::<u32>::with_capacity(rows); sizes.len()];
        let (mut target_sets, mut targets) = (Vec::new(), Vec::with_capacity(rows));
        for (experiment, set) in plan.experiments.iter().zip(&settings) {
            let range = targets.len()..targets.len() + experiment.rows;
            for &v in self.dag.topological_order() {
                let mut column = std::mem::take(&mut columns[v]);
                match set.binary_search_by_key(&v, |target| target.0).map(|at| set[at].1) {
                    Ok(Some(level)) => column.resize(range.end, level as u32),
                    Ok(None) => column.extend(range.clone().map(|_| rng.random_range(0..sizes[v] as u32))),
                    Err(_) => column.extend(range.clone().map(|row| {
                        let Factor { scope, values } = &self.tables[v];
                        let parents = &scope[..scope.len() - 1];
                        let at = parents.iter().fold(0, |at, &u| at * sizes[u] + columns[u][row] as usize);
                        draw(&values[at * sizes[v]..][..sizes[v]], rng.random())
                    })),
                }
                columns[v] = column;
            }
            targets.resize(range.end, target_sets.len() as u32);
            target_sets.push(set.iter().map(|target| place[target.0]).collect());
        }
        let columns =
            self.observed().map(|v| (&self.variables[v], std::mem::take(&mut columns[v]))).collect();
        Ok(ExperimentTable::from_codes(columns, target_sets, targets))
    }

    /// The exact probability of each joint value of the query's outcomes, the last changing fastest.
    pub fn distribution(&self, query: &Query) -> Result<Vec<f64>, Error> {
        UnknownNames::check(query.names(), &self.variables())?;
        let query = query.bind(&self.variables)?;
        let asked = query.outcomes.iter().chain(&query.given).copied().collect_vec();
        let mut joint = self.marginal(&query.outcomes, &asked, &query.set, &query.fixed)?;
        let levels = joint.len();
        normalise_rows(&mut joint, levels);
        if joint[0].is_nan() {
            return Err(Error::Options("what is given has probability 0 in the model".into()));
        }
        Ok(joint)
    }

    /// The kernel of each block over `variables`, in their order of levels. An impossible row is NaN.
    pub(super) fn kernels(&self, variables: &[Variable], blocks: &Blocks) -> Result<Vec<Vec<f64>>, Error> {
        let joints = self.local_joints(variables, blocks)?;
        let kernel = |(mut joint, block): (Vec<f64>, &super::block::Block)| {
            normalise_rows(&mut joint, blocks.sizes[block.last()]);
            joint
        };
        Ok(joints.into_iter().zip(&blocks.list).map(kernel).collect())
    }

    /// For each block, its members' distribution with its parents set, up to a factor.
    pub(super) fn local_joints(
        &self,
        variables: &[Variable],
        blocks: &Blocks,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let node: Vec<usize> = variables.iter().map(|v| find_name(&v.name, &self.variables)).try_collect()?;
        if let Some((other, _)) =
            variables.iter().zip(&node).find(|(v, at)| v.levels != self.variables[**at].levels)
        {
            return Err(Error::Levels(format!(
                "{:?} has other levels in the model; give both the same",
                other.name
            )));
        }
        let own = |nodes: &[usize]| nodes.iter().map(|&v| node[v]).collect_vec();
        let free = vec![None; self.variables.len()];
        let joints = blocks
            .list
            .iter()
            .map(|b| self.marginal(&own(&b.scope), &own(&b.members), &own(&b.parents), &free));
        joints.collect()
    }

    /// The table over `keep`, up to a factor, from the tables of the ancestors of `asked` once `set` is cut off.
    fn marginal(
        &self,
        keep: &[usize],
        asked: &[usize],
        set: &[usize],
        fixed: &[Option<usize>],
    ) -> Result<Vec<f64>, Error> {
        let sizes = variable::sizes(&self.variables);
        let free_parents = |v: usize| self.dag.parents(v).iter().copied().filter(|u| !set.contains(u));
        let ancestors = reach(sizes.len(), asked.iter().copied(), free_parents);
        let restrict = |v: usize| {
            let (scope, cells) = slice(&sizes, &self.tables[v].scope, fixed);
            (scope, cells.into_iter().map(|cell| self.tables[v].values[cell]).collect_vec())
        };
        let (scopes, tables) = ancestors.ones().map(restrict).unzip();
        Ok(Elimination::new(&sizes, scopes, keep)?.run(tables))
    }

    /// Each experiment's targets as this network's nodes and levels, sorted.
    fn settings(&self, plan: &Plan) -> Result<Vec<Settings>, Error> {
        plan.validate()?;
        let observed = self.variables();
        let used = plan.experiments.iter().flat_map(|e| &e.set).map(|target| target.variable).unique();
        for name in used.map(|v| &plan.variables[v].name) {
            if find_name(name, &self.variables).is_ok_and(|v| self.hidden[v]) {
                return Err(Error::Options(format!(
                    "the plan sets {name:?}, which is hidden; free it, or do not hide it"
                )));
            }
            find_name(name, &observed)?;
        }
        UnknownNames::check(&plan.variables, &self.variables)?;
        let node: Vec<usize> =
            plan.variables.iter().map(|v| find_name(&v.name, &self.variables)).try_collect()?;
        let setting = |target: &super::Target| {
            let v = node[target.variable];
            let level = target
                .level
                .map(|level| self.variables[v].level(&plan.variables[target.variable].levels[level]));
            Ok::<_, Error>((v, level.transpose()?))
        };
        plan.experiments
            .iter()
            .map(|e| e.set.iter().map(setting).process_results(|set| set.sorted().collect()))
            .collect()
    }

    fn observed(&self) -> impl Iterator<Item = usize> + '_ {
        self.hidden.iter().positions(|hidden| !hidden)
    }
}

/// The nodes that an experiment sets, each to a level or at random.
type Settings = Vec<(usize, Option<usize>)>;

/// The level on which a uniform number falls. It is never one of probability 0, whatever the rounding.
fn draw(probabilities: &[f64], uniform: f64) -> u32 {
    let (mut level, mut below) = (0, 0.0);
    for (at, &p) in probabilities.iter().enumerate() {
        level = if uniform >= below && p > 0.0 { at } else { level };
        below += p;
    }
    level as u32
}
