//! The loop that judges the candidates, and reopens what the experiments contradict.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::bench::{Bench, ENOUGH_ROWS, Indirect, Reading};
use super::stored::Resolution;
use crate::data::{Dataset, Variable};
use crate::experiment::check::{THINNEST, check_samples};
use crate::experiment::graph::candidate::kept_graph;
use crate::experiment::graph::limits::Feasible;
use crate::experiment::graph::setup::Firmness;
use crate::experiment::notes::{Contradiction, Note};
use crate::experiment::plan::settle;
use crate::experiment::tables::axes::names;
use crate::experiment::tables::samples::Samples;
use crate::experiment::{
    Against, Candidate, Check, EdgeKind, Error, Limits, Obstacle, OpenGraph, Origin, Reopened, Status,
};
use crate::graph::{GraphError, NamedEdges};
use crate::progress::{Cancelled, Watch};
use crate::remedy::{Notes, Setting};
use crate::stats::contingency::holm;

/// An edge gets another round if its adjusted p-value is within this factor of alpha.
const SUGGESTIVE: f64 = 10.0;
/// Each pass can use more rows, as ruled-out edges no longer stand in the way.
const MOST_PASSES: usize = 4;

/// How to resolve a graph.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(default)]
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
pub fn resolve(open: &OpenGraph, tables: &[Dataset], options: &ResolveOptions) -> Result<Resolution, Error> {
    Error::check_fraction(Setting::Alpha, options.alpha)?;
    let variables = open.setup.completed(Firmness::Stored, tables)?;
    let nodes = variables.len();
    let limits = open.setup.limits_or(&options.limits);
    let samples = Samples::new(&variables, tables)?;
    let had_a_verdict = |candidate: &&Candidate<usize>| match candidate.obstacle {
        Some(Obstacle::Suggestive) => samples.rows() > open.rows,
        obstacle => obstacle.is_none(),
    };
    let targets = || samples.regimes.iter().map(|regime| &regime.targets);
    let bench = Bench {
        samples: &samples,
        alpha: options.alpha,
        feasible: limits.bind(&variables)?,
        watch: Watch::new(None),
        reach: Feasible {
            is_limited: true,
            max_targets: targets().map(|targets| targets.count_ones(..)).max().unwrap_or(0),
            settable: (0..nodes).map(|v| targets().any(|targets| targets[v])).collect(),
        },
        had_a_round: settle::due(nodes, &open.candidates).map(Candidate::key).collect(),
        had_a_verdict: open.candidates.iter().filter(had_a_verdict).map(Candidate::key).collect(),
    };
    let (mut candidates, mut reopened) = (open.candidates.clone(), open.reopened.clone());
    let (graph, check) = loop {
        bench.judge(&mut candidates);
        if bench.watch.was_stopped() {
            return Err(Cancelled.into());
        }
        if add_reversals(&mut candidates) {
            continue;
        }
        let graph = kept_graph(nodes, &candidates);
        // Untested confounders make huge blocks, whose thin tables cost much and show little.
        let is_early = candidates.iter().any(|candidate| candidate.obstacle == Some(Obstacle::NoExperiment));
        let thinnest = if is_early { ENOUGH_ROWS } else { THINNEST };
        let check = |graph| check_samples(&variables, graph, &samples, options.alpha, thinnest);
        let check = graph.as_ref().ok().map(check).transpose()?;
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
        resolved: is_settled && graph.is_ok() && repeat.is_empty() && samples.observed_rows() > 0,
        graph: NamedEdges { directed: kept(EdgeKind::Arrow), bidirected: kept(EdgeKind::Confounder) },
        edges,
        reopened,
        cycle: cycle(graph),
        repeat,
        check,
        rows: samples.rows(),
        alpha: options.alpha,
        limits: limits.clone(),
        notes: notes(open, &variables, &samples),
        variables,
    })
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
        let tests = readings.iter().filter_map(|(_, reading)| Some(reading.decisive?.p_or_one()));
        let mut adjusted = holm(&tests.collect_vec()).into_iter();
        let doubt = (SUGGESTIVE * self.alpha).min(0.1).max(self.alpha);
        for (at, reading) in &readings {
            let decisive = reading.decisive.and_then(|evidence| Some((adjusted.next()?, evidence.rows)));
            let indirect = reading
                .indirect
                .and_then(Indirect::made)
                .map(|e| ((e.p_or_one() * readings.len() as f64).min(1.0), e.rows));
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
                _ if reading.indirect.is_some() => (Status::Untested, Some(Obstacle::Indirect), None),
                _ => (Status::Untested, Some(Obstacle::NoExperiment), None),
            };
            let (p, rows) = test.unzip();
            candidates[*at] = Candidate { status, obstacle, p, rows: rows.unwrap_or(0), ..candidates[*at] };
        }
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
    let mut add = |variable: &String, reason: &Contradiction| {
        found.push(Reopened { variable: variable.clone(), reason: reason.to_string() })
    };
    for candidate in
        candidates.iter().filter(|f| f.origin == Origin::Expected && f.status == Status::NotFound)
    {
        let (a, b) = (&variables[candidate.a].name, &variables[candidate.b].name);
        let reason = Contradiction::Absent(a, b);
        [a, b].into_iter().for_each(|end| add(end, &reason));
    }
    // One missing edge makes a variable depend on many others, so only its clearest failure counts.
    for failure in check.iter().flat_map(|check| &check.failures).unique_by(|failure| &failure.variable) {
        let reason = Contradiction::Failed(failure);
        add(&failure.variable, &reason);
        if let Against::Value(other) = &failure.against {
            add(other, &reason);
        }
    }
    found
}

fn notes(before: &OpenGraph, variables: &[Variable], samples: &Samples) -> Notes {
    let mut notes = samples.notes.clone();
    notes.extend((samples.rows() < before.rows).then_some(Note::FewerRows(before.rows, samples.rows())));
    notes.extend((samples.observed_rows() == 0).then_some(Note::NoBaseline));
    for (old, new) in before.setup.variables.iter().zip(variables).filter(|(old, _)| !old.levels.is_empty()) {
        let added = &new.levels[old.levels.len()..];
        notes.extend((!added.is_empty()).then_some(Note::NewLevels(&new.name, added)));
    }
    notes
}
