//! Drawing rows from a network, under a plan.

use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::network::Network;
use crate::data::{Column, Dataset, Regimes, UnknownNames, Values, find_name};
use crate::experiment::notes::SIMULATED;
use crate::experiment::tables::axes;
use crate::experiment::tables::factor::Factor;
use crate::experiment::{Error, Plan, Target};
use crate::progress::{self, Stage};

/// The most cells that one simulation may draw.
const MAX_SIMULATED_CELLS: usize = 500_000_000;

impl Network {
    /// Observed rows, without a `do` column.
    pub fn observe(&self, rows: usize, seed: u64) -> Result<Dataset, Error> {
        self.sample(&Plan::observe(self.variables(), rows), seed, false)
    }

    /// Runs a plan. Different plans draw independent rows, even with the same seed.
    pub fn simulate(&self, plan: &Plan, seed: u64) -> Result<Dataset, Error> {
        self.sample(plan, seed, true)
    }

    fn sample(&self, plan: &Plan, seed: u64, has_regimes: bool) -> Result<Dataset, Error> {
        let rows = plan.rows();
        if rows == 0 || rows.saturating_mul(self.variables.len()) > MAX_SIMULATED_CELLS {
            return Err(Error::LargeSample { rows, most: MAX_SIMULATED_CELLS / self.variables.len() });
        }
        let settings = self.settings(plan)?;
        let mut hasher = rustc_hash::FxHasher::default();
        (seed, &settings, rows).hash(&mut hasher);
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(hasher.finish());
        let sizes = axes::sizes(&self.variables);
        let observed = self.observed().collect_vec();
        let mut columns = vec![Vec::<u16>::with_capacity(rows); sizes.len()];
        let (mut target_sets, mut targets) = (Vec::new(), Vec::with_capacity(rows));
        let steps = progress::begin(Stage::Simulating, rows * sizes.len());
        for (experiment, set) in plan.experiments.iter().zip(&settings) {
            let range = targets.len()..targets.len() + experiment.rows;
            for &v in self.dag.topological_order() {
                steps.take(experiment.rows)?;
                let mut column = std::mem::take(&mut columns[v]);
                match set.binary_search_by_key(&v, |target| target.0).map(|at| set[at].1) {
                    Ok(Some(level)) => column.resize(range.end, level as u16),
                    Ok(None) => {
                        column.extend(range.clone().map(|_| rng.random_range(0..sizes[v] as u32) as u16))
                    }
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
            target_sets.push(set.iter().map(|target| observed.partition_point(|&v| v < target.0)).collect());
        }
        let column = |v: usize| {
            let (variable, codes) = (&self.variables[v], std::mem::take(&mut columns[v]));
            Column {
                name: variable.name.clone(),
                values: Values::Discrete { levels: variable.levels.clone(), codes },
            }
        };
        let regimes = has_regimes.then_some(Regimes { targets: target_sets, of_row: targets });
        Ok(Dataset::unchecked(self.observed().map(column).collect(), regimes).named(SIMULATED))
    }

    /// Each experiment's targets as this network's nodes and levels, sorted.
    fn settings(&self, plan: &Plan) -> Result<Vec<Settings>, Error> {
        plan.validate()?;
        let observed = self.variables();
        let used = plan.experiments.iter().flat_map(|e| &e.set).map(|target| target.variable).unique();
        for name in used.map(|v| &plan.variables[v].name) {
            if find_name(name, &self.variables).is_ok_and(|v| self.hidden[v]) {
                return Err(Error::HiddenTarget(name.clone()));
            }
            find_name(name, &observed)?;
        }
        UnknownNames::check(&plan.variables, &self.variables)?;
        let node: Vec<usize> =
            plan.variables.iter().map(|v| find_name(&v.name, &self.variables)).try_collect()?;
        let setting = |target: &Target| {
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
}

/// The nodes that an experiment sets, each to a level or at random.
type Settings = Vec<(usize, Option<usize>)>;

/// The level on which a uniform number falls. It is never one of probability 0, whatever the rounding.
fn draw(probabilities: &[f64], uniform: f64) -> u16 {
    let (mut level, mut below) = (0, 0.0);
    for (at, &p) in probabilities.iter().enumerate() {
        level = if uniform >= below && p > 0.0 { at } else { level };
        below += p;
    }
    level as u16
}
