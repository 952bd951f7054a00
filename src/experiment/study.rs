//! A whole study in one call: observe, discover, resolve, learn and test.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::graph::setup::Firmness;
use super::{
    Belief, Comparison, Error, Learned, Limits, Method, Model, OpenGraph, Plan, PlanOptions, Reference,
    Resolution, ResolveOptions, Setup, Status, TestOptions,
};
use crate::data::{Column, Data, Dataset, Variable};
use crate::discover::{self, Discovery};
use crate::graph::node_finder;
use crate::progress::{Cancelled, Watch};
use crate::remedy::Setting;

/// How to run a study.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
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

/// What a study takes samples for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "each is the step of that name")]
pub enum Phase {
    Observe,
    Resolve,
    Learn,
    Test,
}

/// One step of a study that took samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// What for.
    pub step: Phase,
    /// The number of experiments.
    pub experiments: usize,
    /// The rows that came back.
    pub rows: usize,
    /// The edges that were still untested afterwards.
    pub untested: usize,
}

/// What a study found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Study {
    /// Its steps.
    pub rounds: Vec<Round>,
    /// The rows of all steps.
    pub rows: usize,
    /// The result of discovery. It has a file of its own, and is left out of this one.
    #[serde(skip)]
    pub discovery: Option<Discovery>,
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

/// Runs a study on a `system`, which returns the rows of a plan with their regimes. Levels that its `variables`
/// leave empty are taken from those rows.
pub fn study(
    mut system: impl FnMut(&Plan) -> Result<Dataset, Error>,
    variables: &[Variable],
    options: &StudyOptions,
) -> Result<Study, Error> {
    Error::check_fraction(Setting::Epsilon, options.epsilon)?;
    options.limits.bind(variables)?;
    if options.max_rounds == 0 {
        return Err(Error::OutOfRange(Setting::MaxRounds, 0.0));
    }
    let mut rounds = Vec::new();
    let mut run = |step: Phase, plan: &Plan, rounds: &mut Vec<Round>| {
        let table = if Watch::new(None).should_stop() { Err(Cancelled.into()) } else { system(plan) }?;
        if table.regimes().is_none() && plan.experiments.iter().any(|experiment| !experiment.set.is_empty()) {
            return Err(Error::UnrecordedRegimes.within(table.name(), None));
        }
        rounds.push(Round { step, experiments: plan.experiments.len(), rows: table.rows(), untested: 0 });
        Ok(table)
    };
    let observation = Plan::observe(variables.to_vec(), options.observed_rows.unwrap_or(options.rows));
    let observed = run(Phase::Observe, &observation, &mut rounds)?;
    let (discovery, open) = discover_from(variables, &observed, options.seed)?;
    rounds[0].untested = open.candidates.len();
    let mut belief = Belief::from(open);
    let limits = || options.limits.clone();
    let planning = PlanOptions {
        rows: Some(options.rows),
        limits: limits(),
        seed: options.seed,
        ..PlanOptions::default()
    };
    let resolving = ResolveOptions { limits: limits(), ..ResolveOptions::default() };
    // The observed rows chose the graph, so they take no part in judging it.
    let mut tables = Vec::new();
    let resolution = loop {
        tables.push(run(Phase::Resolve, &super::plan_open(&belief.open, &planning)?.plan, &mut rounds)?);
        let resolution = super::resolve(&belief.open, &tables, &resolving)?;
        belief = Belief::from_resolution(&resolution)?;
        rounds[tables.len()].untested =
            resolution.edges.iter().filter(|edge| edge.status == Status::Untested).count();
        if resolution.resolved || tables.len() == options.max_rounds {
            break resolution;
        }
    };
    let (mut model, mut test) = (None, None);
    if let Ok(hypothesis) = belief.hypothesis() {
        let cover = super::plan(&hypothesis, &planning)?.plan;
        tables.extend([observed, run(Phase::Learn, &cover, &mut rounds)?]);
        let learned = model.insert(super::learn(&hypothesis, &tables, Method::Pooled)?);
        let testing = TestOptions { epsilon: options.epsilon, ..TestOptions::default() };
        let fresh = run(Phase::Test, &cover, &mut rounds)?;
        test = Some(super::test(&hypothesis, &[fresh], Reference::Model(learned), &testing)?);
    }
    let (rows, learned) = (rounds.iter().map(|round| round.rows).sum(), model.as_ref().map(Model::summary));
    Ok(Study { rounds, rows, discovery: Some(discovery), resolution, model, learned, test })
}

fn discover_from(
    variables: &[Variable],
    observed: &Dataset,
    seed: u64,
) -> Result<(Discovery, OpenGraph), Error> {
    let variables =
        Setup::new(variables.to_vec(), variables.len())?.0.completed(Firmness::Declared, [observed])?;
    observed.check_observed().map_err(|_| Error::NotObserved.within(observed.name(), None))?;
    let all = (0..observed.rows()).collect_vec();
    let column = |variable: &Variable| {
        let values = observed.values_of(variable)?;
        Ok::<_, Error>(Column { name: variable.name.clone(), values }.select(&all))
    };
    // A variable that never varied tells discovery nothing. It joins the graph without edges.
    let varying =
        variables.iter().map(column).process_results(|columns| Dataset::of_varying(columns, Vec::new()))?;
    if varying.columns().len() < 2 {
        return Err(Error::NothingVaried);
    }
    let discovery = discover::discover(
        &Data::Table(varying),
        &discover::Options { seed, ..discover::Options::default() },
    )?;
    let partial = OpenGraph::from_discovery(&discovery)?;
    let node: Vec<usize> =
        partial.setup.variables.iter().map(AsRef::as_ref).map(node_finder(&variables)).try_collect()?;
    let candidates =
        partial.candidates.iter().map(|candidate| candidate.with_ends(node[candidate.a], node[candidate.b]));
    let priors = partial.priors.iter().map(|(&(a, b), &chances)| ((node[a], node[b]), chances)).collect();
    Ok((
        discovery,
        OpenGraph { priors, ..OpenGraph::new(variables.clone(), variables.len(), candidates.collect())? },
    ))
}
