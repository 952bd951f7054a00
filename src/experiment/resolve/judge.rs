//! From sampled graphs to a verdict on each edge.

use std::f64::consts::E;
use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use super::stored::Resolution;
use crate::data::{Dataset, Variable};
use crate::discover::DiscoverError;
use crate::experiment::check::{check_samples, p_of_pair};
use crate::experiment::graph::candidate::{Envelope, UNLIKELY, edges_of};
use crate::experiment::graph::prior::Pair;
use crate::experiment::graph::setup::Firmness;
use crate::experiment::notes::{Note, Overruled};
use crate::experiment::plan::settle::{self, Prospect};
use crate::experiment::tables::samples::{Regime, Samples};
use crate::experiment::{Candidate, EdgeKind, Error, Limits, Obstacle, OpenGraph, Origin, Reopened, Status};
use crate::graph::{CausalGraph, NamedEdges, reach};
use crate::progress::{self, Stage};
use crate::remedy::{Notes, Setting};

/// After its own experiments, an edge with such a probability gets one more round.
const DOUBTFUL: Range<f64> = 0.1..0.95;
/// A few hundred graphs cannot show more.
const SUREST: f64 = 0.999;
/// The odds of an edge that no test confirms. They keep it open until its own experiments have been run, and no longer.
const CONFIRMING_ODDS: f64 = 0.1;
/// An experiment with fewer rows has not been run.
const ENOUGH_ROWS: usize = 100;

/// How to resolve a graph.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(default)]
pub struct ResolveOptions {
    /// An edge with a probability of 1 - alpha needs no further round. It is also the level of the final check.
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
    let limits = open.setup.limits_or(&options.limits);
    let (samples, feasible) = (Samples::new(&variables, tables)?, limits.bind(&variables)?);
    let (graphs, sampling) = open.posterior(&variables, &samples)?;
    let mut candidates = weighed(open, &graphs);
    if samples.has_numbers() {
        confirm(&variables, &samples, &mut candidates)?;
    }
    for candidate in &mut candidates {
        // Noise in the sampling must not reopen an edge.
        let was_absent = open.verdict_on(candidate).is_some_and(|before| before.status == Status::NotFound);
        match candidate.probability.unwrap_or_default() {
            p if p <= UNLIKELY || was_absent && p < DOUBTFUL.start => candidate.decide(Status::NotFound),
            p if p >= (1.0 - options.alpha).clamp(0.5, SUREST) => candidate.decide(Status::Found),
            _ => {}
        }
    }
    let known = open.constraints().map_err(DiscoverError::from)?;
    let is_testable = |u: usize, v: usize| {
        feasible.allows(&[u]) && known.as_ref().is_none_or(|known| !known.non_parents[v][u])
    };
    ask_directions(&mut candidates, &samples, is_testable);
    let prospects = Prospect::of_each(&variables, &candidates, &feasible);
    for (candidate, prospect) in candidates.iter_mut().zip(prospects) {
        let was_warned = open.verdict_on(candidate).is_some_and(|before| match before.obstacle {
            Some(Obstacle::Suggestive) => samples.rows() > open.rows,
            None => before.probability.is_some_and(|p| DOUBTFUL.contains(&p)),
            _ => false,
        });
        judge(candidate, &prospect, &samples, was_warned);
    }
    let graph = likeliest_acyclic(variables.len(), &mut candidates);
    let is_settled = settle::needs(&variables, &candidates, &[], &feasible).is_empty();
    let check = is_settled.then(|| check_samples(&variables, &graph, &samples, options.alpha)).transpose()?;
    let repeat = check.as_ref().map_or_else(Vec::new, |check| check.variables.clone());
    let name = |v: usize| variables[v].name.clone();
    let edges = candidates.iter().map(|edge| edge.with_ends(name(edge.a), name(edge.b))).collect_vec();
    let mut notes = notes(open, &variables, &samples);
    notes.extend((!sampling.converged).then_some(Note::Unconverged));
    Ok(Resolution {
        resolved: is_settled && repeat.is_empty() && samples.observed_rows() > 0,
        graph: NamedEdges::new(&variables, &graph),
        reopened: edges.iter().flat_map(overruled).collect(),
        edges,
        cycle: Vec::new(),
        repeat,
        check,
        rows: samples.rows(),
        alpha: options.alpha,
        limits: limits.clone(),
        prior: open
            .priors
            .iter()
            .map(|(&(a, b), &chances)| Pair { a: name(a), b: name(b), chances })
            .collect(),
        knowledge: open.knowledge.clone(),
        notes,
        variables,
    })
}

fn rounded(p: f64) -> f64 {
    ((p * 1e3).round() / 1e3).clamp(0.001, SUREST)
}

/// The candidates so far and any edge that has become plausible, each with its share of the graphs.
fn weighed(open: &OpenGraph, graphs: &[CausalGraph]) -> Vec<Candidate<usize>> {
    let counts = graphs.iter().flat_map(edges_of).counts();
    let share = |key| rounded(counts.get(&key).map_or(0.0, |&count| count as f64 / graphs.len() as f64));
    let plausible =
        counts.keys().filter(|&&key| share(key) >= DOUBTFUL.start).map(|&key| (key, Origin::Reopened));
    let all = open.candidates.iter().map(|old| (old.key(), old.origin)).chain(plausible);
    let weigh = |(key @ (kind, a, b), origin)| Candidate {
        probability: Some(share(key)),
        ..Candidate::open(kind, a, b, origin)
    };
    all.unique_by(|edge| edge.0).sorted_by_key(|edge| edge.0).map(weigh).collect()
}

/// With numbers, many rows make an edge of any misfit in the score's curves. So each likely edge is also tested as the
/// check would, had it been left out, and gets no more probability than that p-value allows (Sellke et al. 2001).
fn confirm(
    variables: &[Variable],
    samples: &Samples,
    candidates: &mut [Candidate<usize>],
) -> Result<(), Error> {
    Error::check_levels(variables)?;
    let mut likely = candidates.iter().filter(|edge| edge.probability > Some(0.5)).cloned().collect_vec();
    let graph = likeliest_acyclic(variables.len(), &mut likely);
    let steps = progress::begin(Stage::Checking, likely.len());
    candidates.par_iter_mut().filter(|edge| edge.probability > Some(0.5)).try_for_each(|edge| {
        steps.take(1)?;
        let key = edge.key();
        let is_other = |kind| move |a, b| key != (kind, a, b);
        let without = graph.keeping(is_other(EdgeKind::Arrow), is_other(EdgeKind::Confounder));
        let p = p_of_pair(variables, &without, samples, [edge.a, edge.b]).clamp(1e-300, 1.0 / E);
        let most = rounded(CONFIRMING_ODDS / (CONFIRMING_ODDS - E * p * p.ln()));
        edge.probability = edge.probability.map(|own| own.min(most));
        Ok(())
    })
}

/// Effects that cancel can make an arrow pass for a hidden cause, however many rows there are. So a pair with a hidden
/// cause alone stays open until each has been set with the other free, unless that could show nothing.
fn ask_directions(
    candidates: &mut Vec<Candidate<usize>>,
    samples: &Samples,
    is_testable: impl Fn(usize, usize) -> bool,
) {
    let kept = Envelope::new(samples.sizes.len(), candidates, Candidate::is_kept);
    let is_untried = |&(u, v): &(usize, usize)| {
        kept.arrows_between(u, v).next().is_none()
            && is_testable(u, v)
            && !kept.ancestors([u], |_| false)[v]
            && samples.regimes_that(&[u], &[v]).map(|regime| regime.rows).sum::<usize>() < ENOUGH_ROWS
    };
    let pairs =
        candidates.iter().filter(|edge| edge.kind == EdgeKind::Confounder && edge.probability > Some(0.5));
    for (u, v) in pairs.flat_map(|edge| [(edge.a, edge.b), (edge.b, edge.a)]).filter(is_untried).collect_vec()
    {
        let arrow = Candidate {
            probability: Some(rounded(0.0)),
            ..Candidate::open(EdgeKind::Arrow, u, v, Origin::Reversal)
        };
        match candidates.binary_search_by_key(&arrow.key(), Candidate::key) {
            Ok(at) => (candidates[at].status, candidates[at].obstacle) = (arrow.status, arrow.obstacle),
            Err(at) => candidates.insert(at, arrow),
        }
    }
}

/// An edge that `was_warned` has had its further round.
fn judge(candidate: &mut Candidate<usize>, prospect: &Prospect, samples: &Samples, was_warned: bool) {
    // A number that was set to one value, as in a knock-out, may lie far from all that was seen.
    let varies = |regime: &Regime, v: usize| {
        samples.sizes[v] > 0 || !(0..regime.rows).map(|row| regime.cell(v, row)).all_equal()
    };
    let rows = prospect.needs.iter().map(|need| {
        let serving = samples
            .regimes_that(&need.set, &need.free)
            .filter(|regime| need.set.iter().all(|&v| varies(regime, v)));
        serving.map(|regime| regime.rows).sum()
    });
    candidate.rows = rows.min().unwrap_or(0);
    match candidate.probability.unwrap_or_default() {
        _ if candidate.status != Status::Untested || candidate.rows < ENOUGH_ROWS => {}
        _ if !prospect.is_decisive => candidate.obstacle = Some(Obstacle::Indirect),
        p if DOUBTFUL.contains(&p) && !was_warned => candidate.obstacle = Some(Obstacle::Suggestive),
        p => candidate.decide(if p > 0.5 { Status::Found } else { Status::NotFound }),
    }
}

/// The kept edges, the likeliest first, but for those that their own experiments leave unlikely, and for any arrow that
/// would close a cycle. Such a one stays untested.
fn likeliest_acyclic(nodes: usize, candidates: &mut [Candidate<usize>]) -> CausalGraph {
    let (mut children, mut confounders) = (vec![Vec::new(); nodes], Vec::new());
    let is_unlikely =
        |edge: &Candidate<usize>| edge.obstacle == Some(Obstacle::Suggestive) && edge.probability < Some(0.5);
    let kept = candidates.iter_mut().filter(|edge| edge.is_kept() && !is_unlikely(edge));
    for edge in kept.sorted_by(|a, b| b.probability.unwrap_or(0.0).total_cmp(&a.probability.unwrap_or(0.0))) {
        if edge.kind == EdgeKind::Confounder {
            confounders.push((edge.a, edge.b));
        } else if !reach(nodes, [edge.b], |v| children[v].iter().copied())[edge.a] {
            children[edge.a].push(edge.b);
        } else if edge.status == Status::Found {
            (edge.status, edge.obstacle) = (Status::Untested, Some(Obstacle::Suggestive));
        }
    }
    let arrows = children.iter().enumerate().flat_map(|(a, own)| own.iter().map(move |&b| (a, b)));
    CausalGraph::new(nodes, arrows, confounders).expect("no arrow that closes a cycle was added")
}

/// Both ends of an edge on which the experiments and the first graph disagree.
fn overruled(edge: &Candidate) -> Vec<Reopened> {
    let reason = match (edge.origin, edge.status) {
        (Origin::Expected, Status::NotFound) => Overruled::Absent(edge),
        (Origin::Reopened | Origin::Reversal, Status::Found) => Overruled::Present(edge),
        _ => return Vec::new(),
    };
    [&edge.a, &edge.b].map(|end| Reopened { variable: end.clone(), reason: reason.to_string() }).into()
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
