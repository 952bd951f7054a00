//! The first graph as a prior, which experiments can overrule.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, EdgeKind, Origin};
use crate::discover::{Links, PairPriors};
use crate::graph::CausalGraph;

/// The weight of an edge that the first graph denies, beside 1 for an arrow that it allows.
const DENIED: f64 = 0.02;
/// That of a hidden cause that it allows: alone, and beside an arrow.
const HIDDEN: [f64; 2] = [0.5, 0.25];
/// The chance that a pair which is adjacent has no edge. A path of colliders can join it too.
const INDUCED: f64 = 0.1;

/// What the first graph says of two variables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    /// The one whose name sorts first.
    pub a: String,
    /// The other.
    pub b: String,
    /// The chances of no arrow, `a -> b` and `b -> a`: first without a hidden cause, and then with one.
    pub chances: [[f64; 3]; 2],
}

/// The prior of each pair that the first graph's own candidates join.
pub(super) fn of_envelope(candidates: &[Candidate<usize>]) -> PairPriors {
    let own = candidates.iter().filter(|edge| matches!(edge.origin, Origin::Expected | Origin::Possible));
    let chances = |((a, b), edges): ((usize, usize), Vec<&Candidate<usize>>)| {
        let allowed = |key| if edges.iter().any(|edge| edge.key() == key) { 1.0 } else { DENIED };
        let [forward, backward] = [(a, b), (b, a)].map(|(u, v)| allowed((EdgeKind::Arrow, u, v)));
        let [alone, beside] = HIDDEN.map(|weight| weight * allowed((EdgeKind::Confounder, a, b)));
        let mut weights = [[0.0, forward, backward], [alone, forward * beside, backward * beside]];
        let total: f64 = weights.as_flattened().iter().sum();
        weights.as_flattened_mut().iter_mut().for_each(|weight| *weight *= (1.0 - INDUCED) / total);
        weights[0][0] = INDUCED;
        ((a, b), weights)
    };
    own.into_group_map_by(|edge| (edge.a.min(edge.b), edge.a.max(edge.b))).into_iter().map(chances).collect()
}

/// Gives half of each pair's prior to the sampled graphs of discovery. The other half leaves room for discovery to be wrong.
pub(super) fn blend(priors: &mut PairPriors, graphs: &[CausalGraph]) {
    for (&(a, b), chances) in priors.iter_mut().filter(|_| !graphs.is_empty()) {
        let mut counts = Links::default();
        for graph in graphs {
            let arrow = if graph.parents(b).contains(&a) {
                1
            } else {
                2 * usize::from(graph.parents(a).contains(&b))
            };
            counts[usize::from(graph.spouses(a).contains(&b))][arrow] += 1.0;
        }
        for (chance, count) in chances.as_flattened_mut().iter_mut().zip(counts.as_flattened()) {
            *chance = (*chance + count / graphs.len() as f64) / 2.0;
        }
    }
}
