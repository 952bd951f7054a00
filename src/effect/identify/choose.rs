//! Choosing among the valid adjustment sets.
//!
//! The other causes of the outcome give the narrowest interval (Henckel, Perković and Maathuis 2022). Other causes of
//! the cause only widen it, unless a weak edge to the outcome was missed: so they go into a variant.

use std::cmp::Reverse;

use itertools::Itertools;

use super::criterion::Query;
use super::judge::{Criterion, Judge};
use super::rivals::World;
use super::route::{Route, minimal};
use crate::effect::premises::Structure;
use crate::graph::CausalGraph;

/// The most variables that the data are asked about, the nearest to the outcome first.
const MOST_CANDIDATES: usize = 60;

/// A set without spare members, and the further variables that sharpen the estimate: by the graph, or as `predictors`
/// in the data.
pub(super) fn adjustment(judge: &mut Judge, worlds: &[World], predictors: &[usize]) -> Option<Route> {
    let query = judge.query;
    let nearness = judge.shown.nearness(query.outcome, |v| v != query.cause);
    let set =
        judge.valid_set()?.into_iter().sorted_by_key(|&v| (is_harmless(v, judge), Reverse(nearness[v])));
    let needed = minimal(set.collect(), |set| judge.admits(set)).into_iter().sorted().collect_vec();
    let mut sharpening = neighbours(judge, worlds, |graph| query.around_outcome(graph));
    sharpening.retain(|&v| is_harmless(v, judge));
    let spare = additions(&needed, &[&sharpening, predictors].concat(), judge);
    Some(Route::Adjust { needed, spare })
}

/// The variables that may join the route's set if the data ask for them. A graph that is given needs no such help.
pub(super) fn candidates(route: &Route, judge: &Judge) -> Vec<usize> {
    let (Route::Adjust { .. }, Structure::Class { .. }) = (route, judge.structure) else {
        return Vec::new();
    };
    let Query { cause, outcome, .. } = judge.query;
    let nearness = judge.shown.nearness(outcome, |_| true);
    let others = (0..nearness.len()).filter(|v| ![cause, outcome].contains(v));
    let nearest =
        others.filter(|&v| is_harmless(v, judge)).sorted_by_key(|&v| nearness[v]).take(MOST_CANDIDATES);
    nearest.sorted().collect()
}

/// The sets that would be right had discovery erred on weak evidence. One takes in the causes of the cause, and the
/// `predictors` that the graph rejects as colliders. The other leaves out what the cause may affect after all.
pub(super) fn variants(
    route: &Route,
    judge: &mut Judge,
    worlds: &[World],
    predictors: &[usize],
) -> Vec<Route> {
    let (Route::Adjust { needed, spare }, Structure::Class { .. }) = (route, judge.structure) else {
        return Vec::new();
    };
    let Query { cause, known, .. } = judge.query;
    let mut causes = neighbours(judge, worlds, |graph| graph.parents(cause).to_vec());
    causes.retain(|&v| is_harmless(v, judge));
    let more = itertools::chain!(spare, &causes, predictors).copied().filter(|v| !needed.contains(v));
    let earlier =
        spare.iter().copied().filter(|&v| known.non_ancestors[v][cause]).chain(causes.clone()).collect_vec();
    let sets = [more.sorted().dedup().collect(), additions(needed, &earlier, judge)];
    let variants = sets.into_iter().map(|spare| Route::Adjust { needed: needed.clone(), spare });
    variants.filter(|other| other != route).dedup().collect()
}

/// Whether the cause does not affect `v`. A trial needs no graph, so there only the knowledge can say so; nor is a
/// discovered graph trusted with a variable that is known to come later.
fn is_harmless(v: usize, judge: &Judge) -> bool {
    let Query { cause, known, .. } = judge.query;
    let is_trusted = !known.non_ancestors[cause][v] || matches!(judge.structure, Structure::Causal(_));
    known.non_ancestors[v][cause] || is_trusted && !judge.may_follow(v)
}

/// The variables that `of` gives in most of the samples or, without any, in the graph.
fn neighbours(judge: &Judge, worlds: &[World], of: impl Fn(&CausalGraph) -> Vec<usize>) -> Vec<usize> {
    let own = match &judge.criterion {
        _ if !worlds.is_empty() => None,
        Criterion::Graph(graph, _) => Some(graph.clone()),
        _ => judge.member_with_effect(),
    };
    let counts = worlds.iter().map(|world| world.graph).chain(&own).flat_map(of).counts();
    let likely = counts.into_iter().filter(|&(_, count)| 2 * count > worlds.len());
    likely.sorted_by_key(|&(v, count)| (Reverse(count), v)).map(|(v, _)| v).collect()
}

/// Those of the candidates that can join a valid set, one after the other.
fn additions(valid: &[usize], candidates: &[usize], judge: &mut Judge) -> Vec<usize> {
    let mut set = valid.to_vec();
    // One that opens a path may be let in by a later one that closes it again.
    for &v in candidates.iter().chain(candidates) {
        if !set.contains(&v) && judge.admits(&[&set[..], &[v]].concat()) {
            set.push(v);
        }
    }
    set.drain(valid.len()..).sorted().collect()
}
