//! The ways to an effect in one causal graph.

use itertools::Itertools;

use super::criterion::{BackDoor, Query};
use crate::graph::CausalGraph;

/// A way to estimate an effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::effect) enum Route {
    /// There is none to estimate.
    Zero,
    /// The `needed` variables are a valid set, and remain one with the `spare` ones.
    Adjust {
        needed: Vec<usize>,
        spare: Vec<usize>,
    },
    Instrument {
        by: Vec<usize>,
        given: Vec<usize>,
    },
    FrontDoor {
        through: Vec<usize>,
        given: Vec<usize>,
    },
}

impl Route {
    /// The variables that it holds fixed.
    pub fn given(&self) -> Vec<usize> {
        match self {
            Self::Zero => Vec::new(),
            Self::Adjust { needed, spare } => [&needed[..], spare].concat(),
            Self::Instrument { given, .. } | Self::FrontDoor { given, .. } => given.clone(),
        }
    }

    /// All that it uses, besides the cause and the outcome.
    pub fn variables(&self) -> Vec<usize> {
        match self {
            Self::Instrument { by: own, given } | Self::FrontDoor { through: own, given } => {
                [&own[..], given].concat()
            }
            _ => self.given(),
        }
    }

    /// Some valid adjustments, the most efficient first. They keep what they can of the `usual` covariates.
    pub(super) fn adjustments(
        graph: &CausalGraph,
        door: &BackDoor,
        query: Query,
        usual: &[usize],
    ) -> Vec<Self> {
        let Some(largest) = door.valid_set() else { return Vec::new() };
        let (near, causes) = (query.around_outcome(graph), graph.parents(query.cause).to_vec());
        let valid = [near, causes].into_iter().filter(|set| door.admits(set)).chain([largest]);
        let route = |set| {
            let needed = minimal(set, |set| door.admits(set));
            let mut spare =
                usual.iter().copied().filter(|&v| !door.forbidden[v] && !needed.contains(&v)).collect_vec();
            if !door.admits(&[&needed[..], &spare].concat()) {
                spare.clear();
            }
            Self::Adjust { needed, spare }
        };
        valid.map(route).unique().collect()
    }

    /// A way round a hidden cause. The front door comes first, since it gives the effect in everyone.
    pub(super) fn round(graph: &CausalGraph, query: Query) -> Option<Self> {
        let route = front_door(graph, query).or_else(|| instrument(graph, query))?;
        let sharpened = |route: &Self, v: usize| {
            let mut more = route.clone();
            let (Self::Instrument { given, .. } | Self::FrontDoor { given, .. }) = &mut more else {
                return None;
            };
            given.push(v);
            given.sort_unstable();
            (!route.variables().contains(&v) && more.goes_round(graph, query)).then_some(more)
        };
        Some(
            query
                .around_outcome(graph)
                .into_iter()
                .fold(route, |route, v| sharpened(&route, v).unwrap_or(route)),
        )
    }

    /// Whether it is a way round a hidden cause, and is valid in this graph.
    pub(super) fn goes_round(&self, graph: &CausalGraph, query: Query) -> bool {
        match self {
            Self::Instrument { by, given } => are_instruments(graph, query, by, given),
            Self::FrontDoor { through, given } => is_front_door(graph, query, through, given),
            Self::Zero | Self::Adjust { .. } => false,
        }
    }
}

/// The set without the members that it can do without, which are tried in its order.
pub(super) fn minimal(mut set: Vec<usize>, mut is_valid: impl FnMut(&[usize]) -> bool) -> Vec<usize> {
    let before = set.clone();
    for &v in &before {
        let smaller = set.iter().copied().filter(|&w| w != v).collect_vec();
        if is_valid(&smaller) {
            set = smaller;
        }
    }
    if set == before { set } else { minimal(set, is_valid) }
}

fn without_arrows_from(graph: &CausalGraph, nodes: &[usize]) -> CausalGraph {
    graph.keeping(|from, _| !nodes.contains(&from), |_, _| true)
}

/// Pearl's front-door criterion, with covariates that the cause does not affect.
fn is_front_door(graph: &CausalGraph, query: Query, through: &[usize], given: &[usize]) -> bool {
    let Query { cause, outcome, .. } = query;
    let (first, second) = (without_arrows_from(graph, &[cause]), without_arrows_from(graph, through));
    let (below, with_cause) = (graph.descendants([cause, outcome]), [given, &[cause]].concat());
    given.iter().all(|&v| !below[v])
        && !second.descendants([cause])[outcome]
        && !graph.descendants([outcome])[cause]
        && through
            .iter()
            .all(|&m| first.separated(cause, m, given) && second.separated(m, outcome, &with_cause))
}

fn front_door(graph: &CausalGraph, query: Query) -> Option<Route> {
    let Query { cause, outcome, .. } = query;
    let (below, above) = (graph.descendants([cause]), graph.ancestors([outcome]));
    let is_between = |&v: &usize| below[v] && above[v] && v != cause && v != outcome;
    let given = above.difference(&below).collect_vec();
    let layers = [graph.children(cause), graph.parents(outcome)].map(|layer| layer.to_vec());
    let singles = above.ones().filter(is_between).map(|v| vec![v]);
    let layers = layers.into_iter().map(|layer| layer.into_iter().filter(is_between).collect_vec());
    layers.chain(singles).find_map(|through| {
        let is_valid = |given: &[usize]| is_front_door(graph, query, &through, given);
        let given = minimal([&given[..], &[]].into_iter().find(|given| is_valid(given))?.into(), is_valid);
        Some(Route::FrontDoor { through, given })
    })
}

/// Given the covariates, an instrument tells of the cause, and of the outcome only by the cause's effect.
fn are_instruments(graph: &CausalGraph, query: Query, by: &[usize], given: &[usize]) -> bool {
    let Query { cause, outcome, .. } = query;
    let (cut, below) = (without_arrows_from(graph, &[cause]), graph.descendants([cause, outcome]));
    by.iter().chain(given).all(|&v| !below[v])
        && by.iter().all(|&z| cut.separated(z, outcome, given))
        && by.iter().any(|&z| !cut.separated(z, cause, given))
}

/// The separator nearest to the outcome makes a variable an instrument if any set of ancestors does (van der Zander,
/// Textor and Liśkiewicz 2015). Further variables that it makes instruments too add strength.
fn instrument(graph: &CausalGraph, query: Query) -> Option<Route> {
    let Query { cause, outcome, .. } = query;
    let below = graph.descendants([cause, outcome]);
    let usable = (0..graph.node_count()).filter(|&v| !below[v] || v == outcome).collect_vec();
    let projected = without_arrows_from(graph, &[cause]).project(&usable).ok()?;
    let place = |v: usize| usable.partition_point(|&w| w < v);
    let (near, above) = ([graph.parents(cause), graph.spouses(cause)].concat(), graph.ancestors([cause]));
    let mut candidates = near.iter().copied().chain(above.ones()).unique().filter(|&z| !below[z]);
    candidates.find_map(|z| {
        let given =
            projected.separator(place(outcome), place(z))?.into_iter().map(|at| usable[at]).collect_vec();
        let is_valid = |&z: &usize| !given.contains(&z) && are_instruments(graph, query, &[z], &given);
        let by = is_valid(&z)
            .then(|| near.iter().copied().filter(is_valid).chain([z]).sorted().dedup().collect())?;
        Some(Route::Instrument { by, given })
    })
}
