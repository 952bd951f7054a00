//! From a PAG to a causal graph, by experiments (after Kocaoglu, Shanmugam and Bareinboim 2017).
//!
//! Every call judges every candidate edge afresh from all the tables. Where the outcome contradicts the first
//! graph, more edges become candidates and the judging starts again.

mod arrows;
mod candidate;
mod confounders;
mod stored;

use itertools::Itertools;
use rustc_hash::FxHashSet;

pub use self::candidate::{Candidate, EdgeKind, Obstacle, Origin, Status};
pub(super) use self::candidate::{Envelope, kept_graph};
pub use self::stored::{Reopened, Resolution};
use super::check::{THINNEST, check_samples};
use super::hypothesis::Levels;
use super::limits::Feasible;
use super::plan::settle;
use super::samples::Samples;
use super::strata::Dependence;
use super::variable::names;
use super::{Against, Check, Error, ExperimentTable, Hypothesis, Limits, NamedGraph, Variable};
use crate::graph::GraphError;
use crate::stats::contingency::holm;
use crate::words::short_list;

/// With fewer rows than this, an edge that does not show is untested rather than not found.
const ENOUGH_ROWS: usize = 100;
/// An edge gets another round if its adjusted p-value is within this factor of alpha.
const SUGGESTIVE: f64 = 10.0;
/// Each pass can use more rows, as ruled-out edges no longer stand in the way.
const MOST_PASSES: usize = 4;

/// How to resolve a graph.
#[derive(Clone, Debug, PartialEq)]
pub struct ResolveOptions {
    /// The chance of finding any false arrow, of finding any false confounder, and of a false rejection.
    pub alpha: f64,
    /// The feasible experiments. An edge that they cannot settle is kept, and holds nothing up.
    pub limits: Limits,
}

impl Default for ResolveOptions {
    fn default() -> Self {
        Self { alpha: 0.01, limits: Limits::default() }
    }
}

/// Judges each edge that the graph may have. `tables` must hold every experiment so far.
pub fn resolve(
    hypothesis: &Hypothesis,
    tables: &[ExperimentTable],
    options: &ResolveOptions,
) -> Result<Resolution, Error> {
    Error::check_fraction("alpha", options.alpha)?;
    let variables = hypothesis.levels_up_to(Levels::Stored, &tables.iter().collect_vec())?;
    let nodes = variables.len();
    let limits = hypothesis.limits_or(&options.limits);
    let samples = Samples::new(&variables, tables)?;
    let had_a_verdict = |candidate: &&Candidate<usize>| match candidate.obstacle {
        Some(Obstacle::Suggestive) => samples.rows() > hypothesis.rows,
        obstacle => obstacle.is_none(),
    };
    let bench = Bench {
        samples: &samples,
        alpha: options.alpha,
        feasible: limits.bind(&variables)?,
        has_limits: !limits.is_unlimited(),
        reach: Feasible {
            max_targets: samples
                .regimes
                .iter()
                .map(|regime| regime.targets.count_ones(..))
                .max()
                .unwrap_or(0),
            settable: (0..nodes).map(|v| samples.regimes.iter().any(|regime| regime.targets[v])).collect(),
        },
        had_a_round: settle::due(nodes, &hypothesis.candidates).map(Candidate::key).collect(),
        had_a_verdict: hypothesis.candidates.iter().filter(had_a_verdict).map(Candidate::key).collect(),
    };
    let (mut candidates, mut reopened) = (hypothesis.candidates.clone(), hypothesis.reopened.clone());
    let (graph, check) = loop {
        bench.judge(&mut candidates);
        if add_reversals(&mut candidates) {
            continue;
        }
        let graph = kept_graph(nodes, &candidates);
        // Untested confounders make huge blocks, whose thin tables cost much and show little.
        let is_early = candidates.iter().any(|candidate| candidate.obstacle == Some(Obstacle::NoExperiment));
        let thinnest = if is_early { ENOUGH_ROWS } else { THINNEST };
        let check = graph
            .as_ref()
            .ok()
            .map(|graph| check_samples(&variables, graph, &samples, options.alpha, thinnest));
        let known = reopened.len();
        reopened.extend(contradictions(&variables, &candidates, check.as_ref()));
        reopened = reopened.into_iter().unique_by(|entry| entry.variable.clone()).collect();
        if reopened.len() <= known {
            break (graph, check);
        }
        reopen(&variables, &reopened, &mut candidates);
    };
    let cycle = |graph| {
        if let Err(GraphError::Cycle(nodes)) = graph { names(&variables, &nodes) } else { Vec::new() }
    };
    let found =
        candidates.iter().filter(|candidate| candidate.status == Status::Found).cloned().collect_vec();
    let mut repeat = cycle(kept_graph(nodes, &found));
    repeat.extend(check.iter().flat_map(|check| check.variables.clone()));
    let is_settled = settle::needs(&variables, &candidates, &[], &bench.feasible).is_empty();
    let edges = candidates
        .iter()
        .map(|f| f.with_ends(variables[f.a].name.clone(), variables[f.b].name.clone()))
        .collect_vec();
    let kept = |kind| {
        edges.iter().filter(|e| e.kind == kind && e.is_kept()).map(|e| (e.a.clone(), e.b.clone())).collect()
    };
    Ok(Resolution {
        format: stored::FORMAT.into(),
        resolved: is_settled && graph.is_ok() && repeat.is_empty() && samples.observed_rows() > 0,
        graph: NamedGraph { directed: kept(EdgeKind::Arrow), bidirected: kept(EdgeKind::Confounder) },
        edges,
        reopened,
        cycle: cycle(graph),
        repeat,
        check,
        rows: samples.rows(),
        alpha: options.alpha,
        limits: limits.clone(),
        notes: notes(hypothesis, &variables, &samples),
        variables,
    })
}

/// The data, and what could have been asked of the experimenter.
struct Bench<'a> {
    samples: &'a Samples,
    alpha: f64,
    feasible: Feasible,
    has_limits: bool,
    /// The limits that the tables keep to.
    reach: Feasible,
    /// The edges that the last plan was meant to settle.
    had_a_round: FxHashSet<(EdgeKind, usize, usize)>,
    /// The edges that were judged before. Weak signs earn an edge one more round, and only once.
    had_a_verdict: FxHashSet<(EdgeKind, usize, usize)>,
}

/// What the data say about one edge.
#[derive(Default)]
struct Reading {
    /// A test in which only this edge could cause dependence.
    decisive: Option<Dependence>,
    /// Whether that test had enough rows to rule the edge out.
    is_enough: bool,
    /// A test that can only rule it out, made when the proper experiment is beyond reach.
    indirect: Option<Dependence>,
}

impl Bench<'_> {
    fn judge(&self, candidates: &mut [Candidate<usize>]) {
        candidates.iter_mut().for_each(|f| *f = Candidate::open(f.kind, f.a, f.b, f.origin));
        let until_stable = |candidates: &mut [Candidate<usize>], pass: &dyn Fn(&mut [Candidate<usize>])| {
            for _ in 0..MOST_PASSES {
                let before = candidates.iter().map(Candidate::is_kept).collect_vec();
                pass(candidates);
                if candidates.iter().map(Candidate::is_kept).eq(before) {
                    break;
                }
            }
        };
        until_stable(candidates, &|candidates| {
            self.record(self.read_arrows(candidates), candidates);
            self.forbid_cycles(candidates);
        });
        until_stable(candidates, &|candidates| self.record(self.read_confounders(candidates), candidates));
    }

    /// Turns the readings of one kind of edge into verdicts, with Holm's correction.
    fn record(&self, readings: Vec<(usize, Reading)>, candidates: &mut [Candidate<usize>]) {
        let tests = readings
            .iter()
            .filter_map(|(_, reading)| reading.decisive)
            .map(Dependence::p_or_one)
            .collect_vec();
        let mut adjusted = holm(&tests).into_iter();
        let doubt = (SUGGESTIVE * self.alpha).min(0.1).max(self.alpha);
        for (at, reading) in &readings {
            let decisive = reading.decisive.and_then(|evidence| Some((adjusted.next()?, evidence.rows)));
            let indirect =
                reading.indirect.map(|e| ((e.p_or_one() * readings.len() as f64).min(1.0), e.rows));
            let is_first = !self.had_a_verdict.contains(&candidates[*at].key());
            let (status, obstacle, test) = match (decisive, indirect) {
                (Some((p, _)), _) if p <= self.alpha => (Status::Found, None, decisive),
                (Some((p, _)), _) if reading.is_enough && p <= doubt && is_first => {
                    (Status::Untested, Some(Obstacle::Suggestive), decisive)
                }
                (Some(_), _) if reading.is_enough => (Status::NotFound, None, decisive),
                (_, Some((p, _))) if p > doubt => (Status::NotFound, None, indirect),
                // What an earlier pass ruled out stays so, unless a test now speaks for it.
                _ if candidates[*at].status == Status::NotFound => continue,
                (_, Some(_)) => (Status::Untested, Some(Obstacle::Indirect), None),
                _ => (Status::Untested, Some(Obstacle::NoExperiment), None),
            };
            let (p, rows) = test.unzip();
            candidates[*at] = Candidate { status, obstacle, p, rows: rows.unwrap_or(0), ..candidates[*at] };
        }
    }

    /// Whether these experiments are infeasible, or the tables stop short of them although they had their turn.
    fn is_beyond_reach(&self, candidate: &Candidate<usize>, experiments: &[Vec<usize>]) -> bool {
        let allows = |limits: &Feasible| experiments.iter().all(|targets| limits.allows(targets));
        !allows(&self.feasible) || (!allows(&self.reach) && self.had_a_round.contains(&candidate.key()))
    }
}

/// Where the first graph joins a pair and no arrow remains, asks about both directions. A reversed arrow would
/// otherwise pass for a confounder. Returns whether anything was added.
fn add_reversals(candidates: &mut Vec<Candidate<usize>>) -> bool {
    let arrows = candidates.iter().filter(|f| f.kind == EdgeKind::Arrow && f.is_kept());
    let joined: FxHashSet<_> = arrows.flat_map(|f| [(f.a, f.b), (f.b, f.a)]).collect();
    let unexplained =
        candidates.iter().filter(|f| !joined.contains(&(f.a, f.b)) && f.origin != Origin::Reopened);
    let both_ways = unexplained.flat_map(|f| [(f.a, f.b), (f.b, f.a)]);
    let added = both_ways.map(|(a, b)| Candidate::open(EdgeKind::Arrow, a, b, Origin::Reversal)).collect();
    merge(candidates, added)
}

fn reopen(variables: &[Variable], reopened: &[Reopened], candidates: &mut Vec<Candidate<usize>>) {
    let is_reopened = |v: usize| reopened.iter().any(|entry| entry.variable == variables[v].name);
    candidates.retain(|candidate| candidate.origin != Origin::Reversal || !is_reopened(candidate.b));
    let pairs = (0..variables.len()).filter(|&v| is_reopened(v)).cartesian_product(0..variables.len());
    let edges = pairs.filter(|(v, u)| u != v).cartesian_product([EdgeKind::Arrow, EdgeKind::Confounder]);
    merge(candidates, edges.map(|((v, u), kind)| Candidate::open(kind, u, v, Origin::Reopened)).collect());
}

/// Adds the edges that are new, and returns whether any was.
fn merge(candidates: &mut Vec<Candidate<usize>>, added: Vec<Candidate<usize>>) -> bool {
    let before = candidates.len();
    candidates.extend(added);
    candidates.sort_by_key(Candidate::key);
    candidates.dedup_by_key(|candidate| candidate.key());
    candidates.len() > before
}

/// The variables at which the experiments contradict the first graph.
fn contradictions(
    variables: &[Variable],
    candidates: &[Candidate<usize>],
    check: Option<&Check>,
) -> Vec<Reopened> {
    let mut found = Vec::new();
    let mut add = |variable: &String, reason: &String| {
        found.push(Reopened { variable: variable.clone(), reason: reason.clone() })
    };
    for candidate in
        candidates.iter().filter(|f| f.origin == Origin::Expected && f.status == Status::NotFound)
    {
        let (a, b) = (&variables[candidate.a].name, &variables[candidate.b].name);
        let reason = format!("the expected arrow {a} -> {b} was not found");
        [a, b].into_iter().for_each(|end| add(end, &reason));
    }
    // One missing edge makes a variable depend on many others, so only its clearest failure counts.
    for failure in check.iter().flat_map(|check| &check.failures).unique_by(|failure| &failure.variable) {
        let reason = format!("the check found that {failure}");
        add(&failure.variable, &reason);
        if let Against::Value(other) = &failure.against {
            add(other, &reason);
        }
    }
    found
}

fn notes(before: &Hypothesis, variables: &[Variable], samples: &Samples) -> Vec<String> {
    let mut notes = samples.notes.clone();
    if samples.rows() < before.rows {
        notes.push(format!(
            "The graph was resolved from {} rows, and these tables have only {}. Give `resolve` every table \
             so far.",
            before.rows,
            samples.rows()
        ));
    }
    if samples.observed_rows() == 0 {
        notes.push("No row is purely observed, and the check needs such a run.".into());
    }
    for (old, new) in before.variables.iter().zip(variables).filter(|(old, _)| !old.levels.is_empty()) {
        if let added @ [_, ..] = &new.levels[old.levels.len()..] {
            notes.push(format!(
                "{} has levels that were not seen before: {}.",
                new.name,
                short_list(added, 6)
            ));
        }
    }
    notes
}
