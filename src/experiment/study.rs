//! A whole study in one call: observe, discover, resolve, learn and test.

use itertools::Itertools;
use serde::Serialize;

use super::samples::Samples;
use super::{
    Comparison, Error, ExperimentTable, Hypothesis, Learned, Limits, Method, Model, Plan, PlanOptions,
    Reference, Resolution, ResolveOptions, Status, TestOptions, Variable,
};
use crate::data::{Column, Data, Dataset, Values};
use crate::discover::{self, Discovery};

/// Something to experiment on.
pub trait System {
    /// Runs the plan, and returns its rows with a column for each variable and a `do` column.
    fn run(&mut self, plan: &Plan) -> Result<ExperimentTable, Error>;
}

impl<F: FnMut(&Plan) -> Result<ExperimentTable, Error>> System for F {
    fn run(&mut self, plan: &Plan) -> Result<ExperimentTable, Error> {
        self(plan)
    }
}

/// How to run a study.
#[derive(Clone, Debug, PartialEq)]
pub struct StudyOptions {
    /// The rows of each step: the observation, each round, the cover, and the final test.
    pub rows: usize,
    /// The rows of the observation, if they are to differ.
    pub observed_rows: Option<usize>,
    /// The most rounds of resolving.
    pub max_rounds: usize,
    /// The feasible experiments.
    pub limits: Limits,
    /// The distance within which the final test counts the system as equal to the model.
    pub epsilon: f64,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for StudyOptions {
    fn default() -> Self {
        Self {
            rows: 80_000,
            observed_rows: None,
            max_rounds: 6,
            limits: Limits::default(),
            epsilon: 0.1,
            seed: 1,
        }
    }
}

/// One step of a study that took samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Round {
    /// `observe`, `resolve`, `learn` or `test`.
    pub step: &'static str,
    /// The number of experiments.
    pub experiments: usize,
    /// The rows that came back.
    pub rows: usize,
    /// The edges that were still untested afterwards.
    pub untested: usize,
}

/// What a study found.
#[derive(Clone, Debug, Serialize)]
pub struct Study {
    /// Its steps.
    pub rounds: Vec<Round>,
    /// The rows of all steps.
    pub rows: usize,
    /// The result of discovery. It has a file of its own, and is left out of this one.
    #[serde(skip)]
    pub discovery: Discovery,
    /// The graph after the last round.
    pub resolution: Resolution,
    /// The model, if the graph was resolved. It too has a file of its own.
    #[serde(skip)]
    pub model: Option<Model>,
    /// How well it was learned.
    pub learned: Option<Learned>,
    /// Fresh experiments on the system, compared with the model.
    pub test: Option<Comparison>,
}

/// Runs a study on a system with these variables. Levels left empty are taken from what it returns.
pub fn study(
    system: &mut dyn System,
    variables: &[Variable],
    options: &StudyOptions,
) -> Result<Study, Error> {
    Error::check_fraction("epsilon", options.epsilon)?;
    options.limits.bind(variables)?;
    if options.max_rounds == 0 {
        return Err(Error::Options("--max-rounds is 0; give at least 1".into()));
    }
    let mut rounds = Vec::new();
    let mut run = |step: &'static str, plan: &Plan, rounds: &mut Vec<Round>| {
        let table = if crate::progress::Watch::new(None).should_stop() {
            Err(Error::Cancelled)
        } else {
            system.run(plan)
        }?;
        if !table.has_do_column() && plan.experiments.iter().any(|experiment| !experiment.set.is_empty()) {
            return Err(Error::table(
                &table.source,
                "the system returned no `do` column; list in it what each row set",
            ));
        }
        rounds.push(Round { step, experiments: plan.experiments.len(), rows: table.rows(), untested: 0 });
        Ok(table)
    };
    let observation = Plan::observe(variables.to_vec(), options.observed_rows.unwrap_or(options.rows));
    let observed = run("observe", &observation, &mut rounds)?;
    let (discovery, mut hypothesis) = discover_from(variables, &observed, options.seed)?;
    rounds[0].untested = hypothesis.candidates.len();
    let limits = || options.limits.clone();
    let planning = PlanOptions {
        rows: Some(options.rows),
        limits: limits(),
        seed: options.seed,
        ..PlanOptions::default()
    };
    // The observed rows chose the graph, so they take no part in judging it.
    let mut tables = Vec::new();
    let resolution = loop {
        tables.push(run("resolve", &super::plan(&hypothesis, &planning)?.plan, &mut rounds)?);
        let resolution = super::resolve(
            &hypothesis,
            &tables,
            &ResolveOptions { limits: limits(), ..ResolveOptions::default() },
        )?;
        hypothesis = Hypothesis::from_resolution(&resolution)?;
        rounds[tables.len()].untested =
            resolution.edges.iter().filter(|edge| edge.status == Status::Untested).count();
        if resolution.resolved || tables.len() == options.max_rounds {
            break resolution;
        }
    };
    let (mut model, mut test) = (None, None);
    if resolution.resolved {
        let cover = super::plan(&hypothesis, &planning)?.plan;
        tables.extend([observed, run("learn", &cover, &mut rounds)?]);
        let learned = model.insert(super::learn(&hypothesis, &tables, Method::Pooled)?);
        let testing = TestOptions { epsilon: options.epsilon, ..TestOptions::default() };
        test = Some(super::test(
            &hypothesis,
            &[run("test", &cover, &mut rounds)?],
            Reference::Model(learned),
            &testing,
        )?);
    }
    let (rows, learned) = (rounds.iter().map(|round| round.rows).sum(), model.as_ref().map(Model::summary));
    Ok(Study { rounds, rows, discovery, resolution, model, learned, test })
}

fn discover_from(
    variables: &[Variable],
    observed: &ExperimentTable,
    seed: u64,
) -> Result<(Discovery, Hypothesis), Error> {
    let variables =
        Hypothesis::new(variables.to_vec(), variables.len(), Vec::new())?.with_levels_of(observed)?.variables;
    let samples = Samples::new(&variables, std::slice::from_ref(observed))?;
    if samples.observed_rows() < samples.rows() {
        return Err(Error::table(&observed.source, "the system set variables when asked only to observe"));
    }
    let column = |(v, variable): (usize, &Variable)| {
        let codes = samples.regimes[0].column(v);
        let seen =
            codes.iter().copied().filter(|&code| code != crate::data::MISSING).sorted().dedup().collect_vec();
        let levels = seen.iter().map(|&code| variable.levels[usize::from(code)].clone()).collect();
        let codes = codes.iter().map(|code| seen.binary_search(code).map_or(*code, |at| at as u16)).collect();
        // A variable that never varied tells discovery nothing. It joins the graph without edges.
        (seen.len() > 1)
            .then(|| Column { name: variable.name.clone(), values: Values::Discrete { levels, codes } })
    };
    let columns = variables.iter().enumerate().filter_map(column).collect_vec();
    if columns.len() < 2 {
        return Err(Error::Options(
            "fewer than two variables varied in the observed rows; give more --rows".into(),
        ));
    }
    let data = Data::Table(Dataset::new(columns).map_err(|error| Error::System(error.into()))?);
    let options = discover::Options { seed, ..discover::Options::default() };
    let discovery = discover::discover(&data, &options).map_err(|e| Error::System(e.into()))?;
    let partial = Hypothesis::from_discovery(&discovery)?;
    let node: Vec<usize> =
        partial.variables.iter().map(|v| crate::data::find_name(&v.name, &variables)).try_collect()?;
    let candidates = partial
        .candidates
        .iter()
        .map(|candidate| candidate.with_ends(node[candidate.a], node[candidate.b]))
        .collect();
    let nodes = variables.len();
    Ok((discovery, Hypothesis::new(variables, nodes, candidates)?))
}
