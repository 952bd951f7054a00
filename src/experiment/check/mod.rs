//! Testing the graph itself against the experiments.
//!
//! If the graph is right, then within a row of a block's kernel its last variable depends neither on the
//! experiment nor on any other variable that is earlier or was set.

mod trial;

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::error::Error;
use super::failure::{Against, Failure};
use super::graph::hypothesis::Hypothesis;
use super::notes::Note;
use super::tables::axes::names;
use super::tables::block::Ordered;
use super::tables::samples::{Regime, Samples};
use crate::data::{Dataset, Variable};
use crate::graph::CausalGraph;
use crate::progress::{self, Stage};
use crate::remedy::{Notes, Setting};
use crate::stats::contingency::holm;
use trial::{Test, Trial, precedes};

/// The level at which `learn` and `test` check the graph in passing.
const GUARD_ALPHA: f64 = 0.005;
/// The most failures that are kept for one variable.
const KEPT_FAILURES: usize = 5;

/// Whether the experiments contradict the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckVerdict {
    /// They do.
    Rejected,
    /// They do not, which is no proof that it is right.
    NotRejected,
}

/// The result of checking a graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "format", rename = "bccd-check/1")]
pub struct Check {
    /// The verdict.
    pub verdict: CheckVerdict,
    /// The variables that do not behave as the graph says, the clearest first.
    pub variables: Vec<String>,
    /// The clearest few failures at each of them.
    pub failures: Vec<Failure>,
    /// The chance of rejecting a correct graph.
    pub alpha: f64,
    /// The number of tests.
    pub tests: usize,
    /// The number of rows.
    pub rows: usize,
    /// What else the reader should know.
    #[serde(flatten)]
    pub notes: Notes,
}

crate::json::stored!(Check, "bccd-check/1");

/// Tests a graph, erring on a correct one with chance `alpha`. Use data that did not choose the graph.
pub fn check(hypothesis: &Hypothesis, tables: &[Dataset], alpha: f64) -> Result<Check, Error> {
    Error::check_fraction(Setting::Alpha, alpha)?;
    let variables = hypothesis.setup.variables_for(tables)?;
    let samples = Samples::new(&variables, tables)?;
    let mut check = check_samples(&variables, &hypothesis.graph, &samples, alpha)?;
    check.notes.extend((samples.observed_rows() == 0).then_some(Note::NoObservation));
    check.notes.extend((samples.observed_rows() == samples.rows()).then_some(Note::NoExperiment));
    check.notes.append(&samples.notes);
    Ok(check)
}

/// The variables at which the samples clearly reject the graph.
pub(super) fn guard(
    variables: &[Variable],
    graph: &CausalGraph,
    samples: &Samples,
) -> Result<Vec<String>, Error> {
    Ok(check_samples(variables, graph, samples, GUARD_ALPHA)?.variables)
}

/// What a rejection means for results that rest on the graph.
pub(super) fn warning(rejected_at: &[String]) -> Option<Note<'_>> {
    (!rejected_at.is_empty()).then_some(Note::Rejected(rejected_at))
}

pub(crate) fn check_samples(
    variables: &[Variable],
    graph: &CausalGraph,
    samples: &Samples,
    alpha: f64,
) -> Result<Check, Error> {
    if samples.has_numbers() {
        Error::check_levels(variables)?;
    }
    let (order, steps) = (Ordered::new(graph), progress::begin(Stage::Checking, variables.len()));
    let at = |v| steps.take(1).map(|()| trials_at(v, None, variables, &order, samples));
    let at_each: Vec<_> = (0..variables.len()).into_par_iter().map(at).collect::<Result<_, _>>()?;
    let skipped = at_each.iter().positions(|trials| trials.iter().any(Option::is_none)).collect_vec();
    let tests = at_each.into_iter().flatten().flatten().flatten().collect_vec();
    let adjusted = holm(&tests.iter().map(|test| test.p).collect_vec());
    let failed = tests.iter().zip(adjusted).filter(|(_, p)| *p <= alpha);
    // Of p-values that underflow to 0, the test with the greater excess dependence comes first.
    let failed = failed.sorted_by(|a, b| a.0.p.total_cmp(&b.0.p).then(b.0.strength.total_cmp(&a.0.strength)));
    let failed = failed.unique_by(|(test, _)| (test.v, &test.against, &test.given));
    let (name, mut kept) = (|v: usize| variables[v].name.clone(), vec![0; variables.len()]);
    let mut failures = Vec::new();
    for (test, p) in failed {
        kept[test.v] += 1;
        let against = match test.against {
            Against::Experiment => Against::Experiment,
            Against::Setting(w) => Against::Setting(name(w)),
            Against::Value(w) => Against::Value(name(w)),
        };
        let failure = Failure { variable: name(test.v), against, given: names(variables, &test.given), p };
        failures.extend((kept[test.v] <= KEPT_FAILURES).then_some(failure));
    }
    Ok(Check {
        verdict: if failures.is_empty() { CheckVerdict::NotRejected } else { CheckVerdict::Rejected },
        variables: failures.iter().map(|failure| failure.variable.clone()).unique().collect(),
        failures,
        alpha,
        tests: tests.len(),
        rows: samples.rows(),
        notes: Notes::from_iter((!skipped.is_empty()).then_some(Note::Sparse(&names(variables, &skipped)))),
    })
}

/// The adjusted p-value of the hypothesis that the graph lacks nothing between a pair. It is 1 if no rows can test that.
pub(super) fn p_of_pair(
    variables: &[Variable],
    graph: &CausalGraph,
    samples: &Samples,
    [a, b]: [usize; 2],
) -> f64 {
    let order = Ordered::new(graph);
    let trials = [(a, b), (b, a)]
        .into_iter()
        .flat_map(|(v, other)| trials_at(v, Some(other), variables, &order, samples));
    holm(&trials.flatten().flatten().map(|test| test.p).collect_vec()).into_iter().fold(1.0, f64::min)
}

/// The trials of each block that ends in `v`: against everything, or more closely against one `suspect`.
fn trials_at(
    v: usize,
    suspect: Option<usize>,
    variables: &[Variable],
    order: &Ordered,
    samples: &Samples,
) -> Vec<Option<Vec<Test>>> {
    // Only the blocks that the regimes use are built, so a large component costs nothing here.
    let mut own = BTreeMap::<Vec<usize>, Vec<&Regime>>::new();
    for regime in samples.regimes.iter().filter(|regime| !regime.targets[v]) {
        let members = order.component(v, |w| !regime.targets[w]);
        if members.len() > 1 {
            let ancestors = order.graph.free_ancestors([v], |u| regime.targets[u]);
            own.entry(order.component(v, |w| ancestors[w])).or_default();
        }
        own.entry(members).or_default().push(regime);
    }
    let mut trials = Vec::new();
    for (members, own) in own {
        let block = order.block(members);
        let mut run = |regimes, against| {
            let (given, is_close) = (block.context(), suspect.is_some());
            trials.push(Trial { variables, samples, order, v, given, regimes, against, is_close }.run());
        };
        let informing = order.informing(&block, samples);
        // A hidden cause shared with a parent shows best when only that parent's setting is compared.
        let is_apart = informing.len() > 2 || samples.has_numbers();
        let parents = block.parents.iter().filter(|_| is_apart);
        let settings = match suspect {
            Some(w) => vec![Against::Setting(w)],
            None => parents.map(|&u| Against::Setting(u)).chain([Against::Experiment]).collect(),
        };
        let is_other = |w: &usize| !block.scope.contains(w) && own.iter().any(|r| precedes(order, *w, v, r));
        let others = suspect
            .map_or(0..variables.len(), |w| w..w + 1)
            .filter(is_other)
            .map(Against::Value)
            .collect_vec();
        if own.len() == informing.len() {
            run(own, [settings, others].concat());
        } else {
            run(informing, settings);
            run(own, others);
        }
    }
    trials
}
