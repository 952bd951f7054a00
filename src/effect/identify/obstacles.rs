//! The paths that keep a set, or every set, from being valid.

use itertools::Itertools;

use super::criterion::Query;
use super::judge::{Criterion, Judge};
use crate::effect::answer::{AdjustmentObstacle, Effect};
use crate::effect::notes::{self, Flaw};
use crate::explain::path_in_symbols;
use crate::graph::Mark::{Circle, Tail};
use crate::graph::shortest_path;

pub(super) fn obstacle(marks: String, flaw: Flaw) -> AdjustmentObstacle {
    AdjustmentObstacle { marks, problem: flaw.to_string() }
}

/// Adds what keeps every set from being valid, and the experiment that would settle it.
pub(super) fn add(effect: &mut Effect, judge: &Judge, names: &[String]) {
    let (query, graph) = (judge.query, &*judge.shown);
    effect.obstacles = at_the_cause(judge, names);
    if effect.obstacles.is_empty() {
        let forbidden = graph.possible_descendants(query.first_steps(graph));
        let ancestors = query.possible_ancestors(graph);
        let set = ancestors.difference(&forbidden).filter(|v| ![query.cause, query.outcome].contains(v));
        let path = open_path(&set.collect_vec(), judge, names);
        effect.obstacles.push(obstacle(path.unwrap_or_else(|| effect.of.clone()), Flaw::Unblockable));
    }
    let is_open = |&v: &usize| graph.marks(query.cause, v).is_some_and(|marks| marks.0 == Circle);
    let open = query.first_steps(graph).into_iter().filter(is_open).map(|v| names[v].as_str()).collect_vec();
    effect.experiment = Some(notes::experiment(&effect.of, &effect.on, &open));
}

/// What keeps this set from being valid.
pub(super) fn against(set: &[usize], judge: &Judge, names: &[String]) -> Vec<AdjustmentObstacle> {
    let (Query { cause, outcome, .. }, graph) = (judge.query, &*judge.shown);
    let path = |from: usize, to: usize| {
        let path = shortest_path(names.len(), from, |v| graph.possible_children(v), |v| v == to)?;
        Some(path_in_symbols(graph, names, &path))
    };
    let forbidden = graph.possible_descendants(judge.query.first_steps(graph).into_iter().chain([outcome]));
    let descendant = |&v: &usize| {
        let (from, path) = [cause, outcome].into_iter().find_map(|from| Some((from, path(from, v)?)))?;
        Some(obstacle(path, Flaw::Descendant(&names[from], &names[v])))
    };
    let follows =
        |v: usize| judge.may_follow(v) && (forbidden[v] || matches!(judge.criterion, Criterion::Randomised));
    let mut found = set.iter().filter(|&&v| follows(v)).filter_map(descendant).collect_vec();
    match judge.criterion {
        Criterion::Denied => {
            let marks = path(outcome, cause).unwrap_or_else(|| names[cause].clone());
            return vec![obstacle(marks, Flaw::Denied(&names[cause], &names[outcome]))];
        }
        Criterion::Randomised => {}
        _ => {
            found.extend(at_the_cause(judge, names));
            found.extend(open_path(set, judge, names).map(|path| obstacle(path, Flaw::Open)));
        }
    }
    found
}

/// The edges of a class by which an effect may leave the cause, and which may be something else.
fn at_the_cause(judge: &Judge, names: &[String]) -> Vec<AdjustmentObstacle> {
    let (query, graph) = (judge.query, &*judge.shown);
    let describe = |v: usize| {
        let (cause, next) = (&names[query.cause], &names[v]);
        let flaw = match graph.marks(query.cause, v) {
            Some((Tail, _)) => Flaw::Invisible(cause, next),
            _ if !query.known.may_confound(query.cause, v) => Flaw::EitherWay(cause, next),
            Some((Circle, Circle)) => Flaw::TwoCircles(cause, next),
            _ => Flaw::Circle(cause, next),
        };
        let path = query.path_through(graph, v, &[query.outcome]).unwrap_or_default();
        obstacle(path_in_symbols(graph, names, &path), flaw)
    };
    let is_doubtful =
        |&v: &usize| matches!(judge.criterion, Criterion::Class(_)) && !query.is_visible(graph, v);
    query.first_steps(graph).into_iter().filter(is_doubtful).map(describe).collect()
}

fn open_path(set: &[usize], judge: &Judge, names: &[String]) -> Option<String> {
    match &judge.criterion {
        Criterion::Graph(_, door) => {
            let steps = door.open_walk(set)?.into_iter().map(|(symbol, v)| format!(" {symbol} {}", names[v]));
            Some(names[judge.query.cause].clone() + &steps.collect::<String>())
        }
        _ => Some(path_in_symbols(&judge.shown, names, &judge.query.open_walk(&judge.shown, set)?)),
    }
}
