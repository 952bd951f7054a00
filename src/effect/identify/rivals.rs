//! The ways to an effect in the sampled graphs, gathered into a few.

use itertools::Itertools;

use super::criterion::{BackDoor, Query};
use super::judge::Judge;
use super::route::Route;
use crate::graph::CausalGraph;

/// Each way costs an estimate, and a line for the reader.
const MOST_RIVALS: usize = 8;
/// A possibility with a smaller share is one stray graph.
const LEAST_LISTED: f64 = 0.02;

/// A way to the effect, and the share of the sampled graphs that it stands for.
#[derive(Clone, Debug)]
pub(in crate::effect) struct Rival {
    pub route: Route,
    pub share: Option<f64>,
}

/// One sampled graph.
pub(super) struct World<'a> {
    pub graph: &'a CausalGraph,
    pub door: BackDoor,
    pub has_effect: bool,
}

impl<'a> World<'a> {
    pub fn new(graph: &'a CausalGraph, query: Query) -> Self {
        Self {
            graph,
            door: BackDoor::new(graph, query),
            has_effect: graph.ancestors([query.outcome])[query.cause],
        }
    }

    pub fn allows(&self, route: &Route, query: Query) -> bool {
        match route {
            Route::Zero => !self.has_effect,
            Route::Adjust { .. } => self.door.admits(&route.given()),
            _ => route.goes_round(self.graph, query),
        }
    }

    pub fn routes(&self, query: Query, usual: &[usize]) -> Vec<Route> {
        if !self.has_effect {
            return vec![Route::Zero];
        }
        let adjustments = Route::adjustments(self.graph, &self.door, query, usual);
        if adjustments.is_empty() {
            Route::round(self.graph, query).into_iter().collect()
        } else {
            adjustments
        }
    }
}

/// Few ways that serve most of the graphs which `taken` does not. Each graph counts for one, the commonest first.
pub(super) fn cover(worlds: &[World], taken: Option<&Route>, query: Query) -> Vec<Rival> {
    let mut left =
        worlds.iter().filter(|world| taken.is_none_or(|route| !world.allows(route, query))).collect_vec();
    let usual = taken.map(Route::given).unwrap_or_default();
    let routes = left.iter().flat_map(|world| world.routes(query, &usual)).unique().collect_vec();
    // A graph without the effect says that it is zero, whatever else would estimate that.
    let serves = |route: &Route, world: &World| {
        (*route == Route::Zero) != world.has_effect && world.allows(route, query)
    };
    let next = || {
        let count = |route: &Route| left.iter().filter(|world| serves(route, world)).count();
        let counted = routes.iter().rev().map(|route| (count(route), route));
        let (count, route) = counted.max_by_key(|entry| entry.0).filter(|entry| entry.0 > 0)?;
        left.retain(|world| !serves(route, world));
        Some(Rival { route: route.clone(), share: Some(count as f64 / worlds.len() as f64) })
    };
    std::iter::from_fn(next).take(MOST_RIVALS).collect()
}

/// The ways to an effect that is not identified. If the samples offer no adjustment, the list gets the one that would
/// be right without hidden causes: for the pair's neighbours in one of the graphs, but for their effects.
pub(super) fn possible(worlds: &[World], judge: &Judge) -> Vec<Rival> {
    let query = judge.query;
    let mut rivals = cover(worlds, None, query);
    rivals.retain(|rival| rival.share >= Some(LEAST_LISTED));
    let share = (!worlds.is_empty()).then_some(0.0);
    if !rivals.iter().any(|rival| matches!(rival.route, Route::Adjust { .. }))
        && let Some(member) =
            judge.member_with_effect().or_else(|| judge.member_without(query.outcome, query.cause))
    {
        let below = member.descendants([query.cause, query.outcome]);
        let around =
            [query.cause, query.outcome].map(|v| [member.parents(v), member.spouses(v)].concat()).concat();
        let needed = around.into_iter().filter(|&v| !below[v]).sorted().dedup().collect();
        rivals.push(Rival { route: Route::Adjust { needed, spare: Vec::new() }, share });
    }
    let may_be_zero = worlds.is_empty() && judge.member_without(query.cause, query.outcome).is_some();
    rivals.extend(may_be_zero.then_some(Rival { route: Route::Zero, share }));
    rivals
}
