//! What a result's graph says about a total effect, before any data.

use std::cmp::Reverse;

use itertools::Itertools;
use pathfinding::directed::bfs::bfs_reach;

use super::AdjustmentObstacle;
use super::criterion::{BackDoor, Query};
use super::obeying::ObeyingMags;
use crate::data::Constraints;
use crate::explain::path_in_symbols;
use crate::graph::{Mark, MixedGraph, Pag};
use crate::words::list;

/// A variable that the graph does not need stays in the set if it makes the set valid in this many more
/// of the sampled graphs.
const WORTH_KEEPING: f64 = 0.02;

pub(super) enum Identification {
    Zero,
    Adjustment(Vec<usize>),
    Blocked {
        /// Whether the search among the MAGs that obey the knowledge was cut short.
        gave_up: bool,
    },
}

/// `shown` is the PAG with the marks that `knowledge` adds.
pub(super) fn identify(
    query: Query,
    pag: &Pag,
    shown: &MixedGraph,
    knowledge: Option<&Constraints>,
    samples: &[BackDoor],
) -> Identification {
    if query.first_steps(shown).is_empty() {
        return Identification::Zero;
    }
    let mut obeying = knowledge.map(|knowledge| ObeyingMags::new(query, pag, shown, knowledge));
    if obeying.as_mut().is_some_and(ObeyingMags::rule_out_an_effect) {
        return Identification::Zero;
    }
    if let Some(door) = BackDoor::of_pag(pag, query).filter(|door| door.admits(&door.canonical())) {
        return Identification::Adjustment(prune(door.canonical(), query, shown, samples, |set| {
            door.admits(set)
        }));
    }
    let Some(mut obeying) = obeying else { return Identification::Blocked { gave_up: false } };
    match obeying.valid_set() {
        Some(set) => Identification::Adjustment(prune(set, query, shown, samples, |set| obeying.admit(set))),
        None => Identification::Blocked { gave_up: obeying.gave_up() },
    }
}

/// Drops variables from a valid set, those far from the outcome first: the near ones sharpen the estimate.
fn prune(
    mut set: Vec<usize>,
    query: Query,
    graph: &MixedGraph,
    samples: &[BackDoor],
    mut is_valid: impl FnMut(&[usize]) -> bool,
) -> Vec<usize> {
    let around = |&v: &usize| graph.neighbours(v).iter().map(|edge| edge.node).filter(|&w| w != query.cause);
    let by_distance = bfs_reach(query.outcome, around).collect_vec();
    set.sort_by_cached_key(|v| Reverse(by_distance.iter().position(|w| w == v).unwrap_or(usize::MAX)));
    let support = |set: &[usize]| samples.iter().filter(|sample| sample.admits(set)).count() as f64;
    let mut best = support(&set);
    loop {
        let before = set.clone();
        for &v in &before {
            let smaller = set.iter().copied().filter(|&w| w != v).collect_vec();
            let support = support(&smaller);
            if best - support <= WORTH_KEEPING * samples.len() as f64 && is_valid(&smaller) {
                (set, best) = (smaller, best.max(support));
            }
        }
        if set == before {
            return set.into_iter().sorted().collect();
        }
    }
}

/// The marks that keep every set from being valid, and the experiment that would settle them.
pub(super) fn obstacles(
    query: Query,
    graph: &MixedGraph,
    names: &[String],
) -> (Vec<AdjustmentObstacle>, String) {
    let (x, y) = (&names[query.cause], &names[query.outcome]);
    let (mut obstacles, mut open) = (Vec::new(), Vec::new());
    let first_steps = query.first_steps(graph);
    for &v in first_steps.iter().filter(|&&v| !graph.is_visible(query.cause, v)) {
        let (w, path) = (&names[v], query.path_through(graph, v, &[query.outcome]).unwrap_or_default());
        let problem = match graph.marks(query.cause, v) {
            Some((Mark::Tail, _)) => {
                format!(
                    "{x} causes {w}, but nothing in the graph rules out a hidden cause of both (the edge is \
                     not visible)."
                )
            }
            marks => {
                open.push(w);
                let reverse = if marks == Some((Mark::Circle, Mark::Circle)) {
                    format!(", {w} causes {x},")
                } else {
                    String::new()
                };
                format!(
                    "the circle at {x} leaves open whether it causes {w}{reverse} or they only share a \
                     hidden cause."
                )
            }
        };
        obstacles.push(AdjustmentObstacle { marks: path_in_symbols(graph, names, &path), problem });
    }
    if obstacles.is_empty() {
        let allowed = query
            .possible_ancestors(graph)
            .difference(&graph.possible_descendants(first_steps))
            .collect_vec();
        let walk = query.open_walk(graph, &allowed).unwrap_or_else(|| vec![query.cause]);
        let problem = "this path can carry an association that is no effect, and no set closes all such \
                       paths without blocking the effect or opening another.";
        obstacles.push(AdjustmentObstacle {
            marks: path_in_symbols(graph, names, &walk),
            problem: problem.into(),
        });
    }
    let mut experiment =
        format!("Randomise {x} and record {y}: that measures the effect, with no adjustment.");
    if !open.is_empty() {
        let watch = if let [only] = open[..] {
            format!("whether {only} responds")
        } else {
            format!("which of {} respond", list(open))
        };
        experiment += &format!(" It also settles the circles at {x}: see {watch}.");
    }
    (obstacles, experiment)
}
