//! Drawing rows from a network, under a plan.

use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::network::{Mechanisms, Network};
use crate::data::{Column, Dataset, Regimes, UnknownNames, Values, Variable, find_name};
use crate::experiment::notes::SIMULATED;
use crate::experiment::tables::axes;
use crate::experiment::tables::factor::Factor;
use crate::experiment::{Equations, Error, Plan, Target};
use crate::progress::{self, Stage, Steps};

/// The most cells that one simulation may draw: from tables, and from equations.
const MAX_SIMULATED_CELLS: [usize; 2] = [500_000_000, 100_000_000];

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
        let most = MAX_SIMULATED_CELLS[usize::from(self.equations().is_some())] / self.variables.len();
        if rows == 0 || rows > most {
            return Err(Error::LargeSample { rows, most });
        }
        let settings = self.settings(plan)?;
        let bits = |&(v, cell): &(usize, Option<f64>)| {
            (v, cell.map(|cell| if self.variables[v].is_continuous() { cell.to_bits() } else { cell as u64 }))
        };
        let mut hasher = rustc_hash::FxHasher::default();
        (seed, settings.iter().map(|set| set.iter().map(bits).collect_vec()).collect_vec(), rows)
            .hash(&mut hasher);
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(hasher.finish());
        let experiments =
            plan.experiments.iter().map(|experiment| experiment.rows).zip(&settings).collect_vec();
        let steps = progress::begin(Stage::Simulating, rows * self.variables.len());
        let columns = match &self.mechanisms {
            Mechanisms::Tables(tables) => self.draw_tables(tables, &experiments, rng, &steps)?,
            Mechanisms::Equations(equations) => self.draw_equations(equations, &experiments, rng, &steps)?,
        };
        let observed = self.observed().collect_vec();
        let places =
            |set: &Settings| set.iter().map(|target| observed.partition_point(|&v| v < target.0)).collect();
        let regimes = has_regimes.then(|| Regimes {
            targets: settings.iter().map(places).collect(),
            of_row: experiments.iter().zip(0..).flat_map(|(own, at)| vec![at; own.0]).collect(),
        });
        let visible = columns.into_iter().zip(&self.hidden).filter(|(_, hidden)| !**hidden);
        Ok(Dataset::unchecked(visible.map(|(column, _)| column).collect(), regimes).named(SIMULATED))
    }

    fn draw_tables(
        &self,
        tables: &[Factor],
        experiments: &[(usize, &Settings)],
        rng: &mut Xoshiro256PlusPlus,
        steps: &Steps,
    ) -> Result<Vec<Column>, Error> {
        let sizes = axes::sizes(&self.variables);
        let mut columns = vec![Vec::<u16>::new(); sizes.len()];
        for &(rows, set) in experiments {
            let range = columns[0].len()..columns[0].len() + rows;
            for &v in self.dag.topological_order() {
                steps.take(rows)?;
                let mut column = std::mem::take(&mut columns[v]);
                match set.binary_search_by_key(&v, |target| target.0).map(|at| set[at].1) {
                    Ok(Some(level)) => column.resize(range.end, level as u16),
                    Ok(None) => {
                        column.extend(range.clone().map(|_| rng.random_range(0..sizes[v] as u32) as u16))
                    }
                    Err(_) => column.extend(range.clone().map(|row| {
                        let Factor { scope, values } = &tables[v];
                        let parents = &scope[..scope.len() - 1];
                        let at = parents.iter().fold(0, |at, &u| at * sizes[u] + columns[u][row] as usize);
                        draw(&values[at * sizes[v]..][..sizes[v]], rng.random())
                    })),
                }
                columns[v] = column;
            }
        }
        let column = |(variable, codes): (&Variable, Vec<u16>)| Column {
            name: variable.name.clone(),
            values: Values::Discrete { levels: variable.levels.clone(), codes },
        };
        Ok(self.variables.iter().zip(columns).map(column).collect())
    }

    /// A randomised number is uniform over its usual range. Numbers are recorded to five digits of that range.
    fn draw_equations(
        &self,
        equations: &Equations,
        experiments: &[(usize, &Settings)],
        rng: &mut Xoshiro256PlusPlus,
        steps: &Steps,
    ) -> Result<Vec<Column>, Error> {
        let (ranges, mut columns) = (equations.usual_ranges()?, vec![Vec::new(); self.variables.len()]);
        let recorded = |v: usize| {
            let scale = 10f64.powf((4.0 - (ranges[v][1] - ranges[v][0]).log10().floor()).max(0.0));
            move |x: f64| Some((x * scale).round() / scale + 0.0).filter(|x| x.is_finite()).unwrap_or(x)
        };
        for &(rows, set) in experiments {
            steps.take(rows * columns.len())?;
            let mut settings = vec![None; columns.len()];
            for &(v, cell) in set {
                let ([least, most], levels, record) =
                    (ranges[v], self.variables[v].levels.len(), recorded(v));
                let mut random = || match levels {
                    0 => record(least + (most - least) * rng.random::<f64>()),
                    _ => rng.random_range(0..levels as u32).into(),
                };
                settings[v] = Some((0..rows).map(|_| cell.unwrap_or_else(&mut random)).collect());
            }
            for (v, mut cells) in equations.sample(rows, settings, rng)?.into_iter().enumerate() {
                if set.iter().all(|target| target.0 != v) {
                    cells = cells.into_iter().map(recorded(v)).collect();
                }
                columns[v].extend(cells);
            }
        }
        Ok(self
            .variables
            .iter()
            .zip(columns)
            .map(|(variable, cells)| variable.column(cells.into_iter()))
            .collect())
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
            let planned = &plan.variables[target.variable];
            let cell = target.cell().map(|cell| self.variables[v].cell(&planned.taking(cell).level));
            Ok::<_, Error>((v, cell.transpose()?))
        };
        plan.experiments
            .iter()
            .map(|e| {
                e.set
                    .iter()
                    .map(setting)
                    .process_results(|set| set.sorted_by_key(|target| target.0).collect())
            })
            .collect()
    }
}

/// The nodes that an experiment sets, each to a number, to a level or at random.
type Settings = Vec<(usize, Option<f64>)>;

/// The level on which a uniform number falls. It is never one of probability 0, whatever the rounding.
fn draw(probabilities: &[f64], uniform: f64) -> u16 {
    let (mut level, mut below) = (0, 0.0);
    for (at, &p) in probabilities.iter().enumerate() {
        level = if uniform >= below && p > 0.0 { at } else { level };
        below += p;
    }
    level as u16
}
