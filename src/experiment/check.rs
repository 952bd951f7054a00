//! Testing the graph itself against the experiments.
//!
//! If the graph is right, then within a row of a block's kernel its last variable depends neither on the
//! experiment nor on any other variable that is earlier or was set.

use std::collections::{BTreeMap, BTreeSet};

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
use super::tables::strata::{Rows, dependence};
use crate::data::counting::{Groups, LEFT_OUT};
use crate::data::{Dataset, Variable};
use crate::graph::CausalGraph;
use crate::progress::{self, Cancelled, Stage};
use crate::remedy::{Notes, Setting};
use crate::stats::contingency::holm;

/// The level at which `learn` and `test` check the graph in passing.
const GUARD_ALPHA: f64 = 0.005;
/// A table with fewer samples a row than this can show next to nothing.
pub(crate) const THINNEST: usize = 4;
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
    let mut check = check_samples(&variables, &hypothesis.graph, &samples, alpha, THINNEST)?;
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
) -> Result<Vec<String>, Cancelled> {
    Ok(check_samples(variables, graph, samples, GUARD_ALPHA, THINNEST)?.variables)
}

/// What a rejection means for results that rest on the graph.
pub(super) fn warning(rejected_at: &[String]) -> Option<Note<'_>> {
    (!rejected_at.is_empty()).then_some(Note::Rejected(rejected_at))
}

/// Tables with fewer than `thinnest` samples a row are not tested.
pub(crate) fn check_samples(
    variables: &[Variable],
    graph: &CausalGraph,
    samples: &Samples,
    alpha: f64,
    thinnest: usize,
) -> Result<Check, Cancelled> {
    let (order, steps) = (Ordered::new(graph), progress::begin(Stage::Checking, variables.len()));
    let at = |v| steps.take(1).map(|()| tests_at(v, &order, samples, thinnest));
    let at_each: Vec<_> = (0..variables.len()).into_par_iter().map(at).collect::<Result<_, _>>()?;
    let skipped = at_each.iter().positions(|found| found.too_sparse).collect_vec();
    let tests = at_each.into_iter().flat_map(|found| found.tests).collect_vec();
    let adjusted = holm(&tests.iter().map(|test| test.p).collect_vec());
    let failed = tests.iter().zip(adjusted).filter(|(_, p)| *p <= alpha);
    // Of p-values that underflow to 0, the test with the greater excess dependence comes first.
    let failed = failed.sorted_by(|a, b| a.0.p.total_cmp(&b.0.p).then(b.0.strength.total_cmp(&a.0.strength)));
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

struct Test {
    v: usize,
    against: Against<usize>,
    given: Vec<usize>,
    p: f64,
    strength: f64,
}

#[derive(Default)]
struct Tests {
    tests: Vec<Test>,
    too_sparse: bool,
}

fn tests_at(v: usize, order: &Ordered, samples: &Samples, thinnest: usize) -> Tests {
    let nodes = samples.sizes.len();
    // Only the blocks that the regimes use are built, so a large component costs nothing here.
    let mut own = BTreeMap::<Vec<usize>, Vec<&Regime>>::new();
    let mut blocks = BTreeSet::new();
    for regime in samples.regimes.iter().filter(|regime| !regime.targets[v]) {
        let members = order.component(v, |w| !regime.targets[w]);
        if members.len() > 1 {
            let ancestors = order.graph.free_ancestors([v], |u| regime.targets[u]);
            blocks.insert(order.component(v, |w| ancestors[w]));
        }
        blocks.insert(members.clone());
        own.entry(members).or_default().push(regime);
    }
    let mut found = Tests::default();
    for block in blocks.into_iter().map(|members| order.block(members)) {
        let given = block.context();
        let mut run = |rows: &Rows, trials: &mut dyn Iterator<Item = (Against<usize>, Groups)>| {
            let levels = given.iter().map(|&w| rows.level(w));
            let Some(strata) = rows.label(|_| ()).split_within(64.max(rows.len() / thinnest), levels) else {
                found.too_sparse = true;
                return;
            };
            let outcome = rows.level(v);
            for (against, groups) in trials {
                let evidence = dependence(&outcome, &groups, &strata);
                let test = |p| Test { v, against, given: given.to_vec(), p, strength: evidence.strength };
                found.tests.extend(evidence.p.map(test));
            }
        };
        let rows = Rows::new(samples, order.informing(&block, samples));
        // A hidden cause shared with a parent shows best when only that parent's setting is compared.
        let parents = block.parents.iter().filter(|_| rows.regimes.len() > 2);
        let settings = parents.map(|&u| (Against::Setting(u), rows.label(|regime| regime.targets[u])));
        run(&rows, &mut settings.chain([(Against::Experiment, rows.label(|regime| regime.targets.clone()))]));
        if let Some(regimes) = own.remove(&block.members) {
            let rows = Rows::new(samples, regimes);
            let usable = |w: usize, regime: &Regime| order.rank[w] < order.rank[v] || regime.targets[w];
            let others =
                (0..nodes).filter(|w| !block.scope.contains(w) && rows.regimes.iter().any(|r| usable(*w, r)));
            let values = |w| rows.level_or(w, |regime| (!usable(w, regime)).then_some(LEFT_OUT));
            run(&rows, &mut others.map(|w| (Against::Value(w), values(w))));
        }
    }
    found
}
