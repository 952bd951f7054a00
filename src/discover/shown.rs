//! The edges as every table, picture and explanation shows them, so that a mark has one probability.

use rustc_hash::FxHashMap;

use super::result::{Basis, Claim, Discovery, Edge, Kind, MarkProbabilities};
use crate::graph::Mark;

/// What every export and command says of a run that was cut short.
pub(crate) const CUT_SHORT: &str = "Incomplete: the run was cut short";

impl Discovery {
    /// Each edge pointing forwards, with the probability of each mark. For a tail or an arrowhead that is its
    /// statement's, and for a circle that of a circle. A mark that knowledge decides has none.
    pub(crate) fn shown_edges(&self) -> impl Iterator<Item = (Edge, [Option<f64>; 2])> {
        let stated = self
            .statements
            .iter()
            .filter_map(|s| Some(((s.claim.kind, &*s.claim.from, &**s.claim.to.first()?), s.p)));
        let stated: FxHashMap<_, _> = stated.collect();
        self.edges.iter().map(Edge::forwards).map(move |edge| {
            let end =
                |at: &str, other: &str, mark: Mark, basis: Basis, chances: Option<MarkProbabilities>| {
                    match mark {
                        _ if basis == Basis::Knowledge => None,
                        Mark::Tail => stated.get(&(Kind::Cause, at, other)).copied(),
                        Mark::Arrow => stated.get(&(Kind::NotCause, at, other)).copied(),
                        Mark::Circle => chances.map(|chances| chances.circle),
                    }
                };
            let chances = [
                end(&edge.a, &edge.b, edge.mark_a, edge.basis_a, edge.p_mark_a),
                end(&edge.b, &edge.a, edge.mark_b, edge.basis_b, edge.p_mark_b),
            ];
            (edge, chances)
        })
    }

    /// The same without the copies in the past of a series.
    pub(crate) fn current_edges(&self) -> impl Iterator<Item = (Edge, [Option<f64>; 2])> {
        self.shown_edges().filter(|(edge, _)| self.is_current(&edge.a, &edge.b))
    }

    /// A claim, with the selection among its alternatives unless an arrowhead rules that out.
    pub(crate) fn in_words(&self, claim: &Claim) -> String {
        let points_to = |edge: &Edge| {
            [(&edge.a, edge.mark_a), (&edge.b, edge.mark_b)].contains(&(&claim.from, Mark::Arrow))
        };
        let may_select = self.selection && claim.kind != Kind::NotCause && !self.edges.iter().any(points_to);
        format!("{claim}{}", if may_select { " or the selection" } else { "" })
    }
}

impl Edge {
    /// The same edge with its ends in reading order, so that it points to the right if it points at all.
    pub(crate) fn forwards(&self) -> Edge {
        if !Mark::points_back(self.mark_a, self.mark_b) {
            return self.clone();
        }
        let mut edge = self.clone();
        std::mem::swap(&mut edge.a, &mut edge.b);
        std::mem::swap(&mut edge.mark_a, &mut edge.mark_b);
        std::mem::swap(&mut edge.p_mark_a, &mut edge.p_mark_b);
        std::mem::swap(&mut edge.basis_a, &mut edge.basis_b);
        edge
    }
}
