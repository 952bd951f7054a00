//! A study on a known model, scored against the truth.

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Assignment, Error, Limits, Model, Network, Plan, Query, Study, StudyOptions, study};
use crate::graph::NamedEdges;
use crate::progress::{self, Stage};
use crate::words::significant;

/// The most queries over which the worst error is sought.
const MOST_QUERIES: usize = 2000;

/// A study on a known model, scored against the truth.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-rehearsal/1")]
pub struct Rehearsal {
    /// The study.
    #[serde(flatten)]
    pub study: Study,
    /// The true graph over the visible variables.
    pub truth: NamedEdges,
    /// Where the study's graph departs from it.
    pub errors: GraphErrors,
    /// The model's worst answer about one variable, with one other set or none.
    pub worst_query: Option<WorstQuery>,
    /// The model's largest error over all interventions and joint distributions, if they can be enumerated.
    pub distance: Option<f64>,
}

crate::json::stored!(Rehearsal, "bccd-rehearsal/1");

/// How a graph departs from the truth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphErrors {
    /// The true edges that it lacks.
    pub missing: NamedEdges,
    /// Its edges that are not true.
    pub extra: NamedEdges,
}

impl GraphErrors {
    /// The number of wrong edges.
    pub fn count(&self) -> usize {
        [&self.missing, &self.extra].iter().map(|graph| graph.directed.len() + graph.bidirected.len()).sum()
    }
}

/// The query on which a model is furthest from the truth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorstQuery {
    /// The variable asked about.
    pub outcome: String,
    /// What was set, if anything.
    #[serde(rename = "do")]
    pub set: Option<Assignment>,
    /// The total variation distance between the answer and the truth or, for a number, the error of its mean as a share
    /// of its usual range.
    pub error: f64,
    /// The number of queries compared.
    pub queries: usize,
}

/// Runs a study on a network, and scores it.
pub fn rehearse(network: &Network, options: &StudyOptions) -> Result<Rehearsal, Error> {
    let mut seeds = (0u64..).map(|step| options.seed.wrapping_mul(1 << 20).wrapping_add(step));
    let system = |plan: &Plan| network.simulate(plan, seeds.next().unwrap_or(0));
    let study = study(system, &network.variables(), options)?;
    let variables = &study.resolution.variables;
    let truth = NamedEdges::new(variables, &network.graph_over(variables)?);
    let found = &study.resolution.graph;
    let errors = GraphErrors { missing: truth.without(found), extra: found.without(&truth) };
    let worst_query =
        study.model.as_ref().map(|model| worst_query(model, network, &options.limits)).transpose()?.flatten();
    let distance =
        study.model.as_ref().filter(|_| options.limits.is_unlimited()).map(|model| model.distance(network));
    Ok(Rehearsal { truth, errors, worst_query, distance: distance.transpose()?.flatten(), study })
}

fn worst_query(model: &Model, network: &Network, limits: &Limits) -> Result<Option<WorstQuery>, Error> {
    let variables = model.variables();
    let (truth, feasible) = (network.graph_over(variables)?, limits.bind(variables)?);
    let ranges = network
        .equations()
        .map(|own| own.usual_ranges().map(|all| own.variables.iter().zip(all).collect_vec()));
    let ranges = ranges.transpose()?.unwrap_or_default();
    let range = |v: usize| {
        ranges.iter().find(|(own, _)| own.is_continuous() && own.name == variables[v].name).map(|own| own.1)
    };
    // A number is set to a quarter and to three quarters of its usual range.
    let settings = |v: usize| match range(v) {
        Some([least, most]) => {
            let at = |share: f64| Assignment {
                variable: variables[v].name.clone(),
                level: significant(least + share * (most - least)),
            };
            vec![at(0.25), at(0.75)]
        }
        None => (0..variables[v].levels.len()).map(|level| variables[v].at(level)).collect(),
    };
    let (mut queries, found) =
        ((0..variables.len()).map(|v| (v, None)).collect_vec(), model.graph().bind(variables)?);
    for u in (0..variables.len()).filter(|&u| feasible.allows(&[u])) {
        let reached = &truth.descendants([u]) | &found.descendants([u]);
        queries
            .extend(reached.ones().filter(|&v| v != u).cartesian_product(settings(u).into_iter().map(Some)));
    }
    let step = queries.len().div_ceil(MOST_QUERIES);
    let count = queries.len().div_ceil(step);
    let steps = progress::begin(Stage::Querying, count);
    let score = |(v, set): (usize, Option<Assignment>)| {
        steps.take(1)?;
        let outcome = variables[v].name.clone();
        let query =
            Query { outcomes: vec![outcome.clone()], set: set.iter().cloned().collect(), given: Vec::new() };
        let pairs = model.distribution(&query)?.into_iter().zip(network.distribution(&query)?);
        let error = pairs.map(|(p, q)| (p - q).abs()).sum::<f64>()
            / range(v).map_or(2.0, |[least, most]| most - least);
        Ok(WorstQuery { outcome, set, error, queries: count })
    };
    // Under limits, some answers are beyond any feasible experiment.
    let is_answered = |scored: &Result<_, Error>| {
        !matches!(scored, Err(Error::Unanswerable(..) | Error::NeverSeen(..) | Error::NeverApart(..)))
    };
    let scored: Vec<WorstQuery> =
        queries.into_par_iter().step_by(step).map(score).filter(is_answered).collect::<Result<_, Error>>()?;
    Ok(scored.into_iter().max_by(|a, b| a.error.total_cmp(&b.error)))
}
