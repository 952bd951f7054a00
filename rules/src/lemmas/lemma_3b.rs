//! Lemma 3b: if X–W–Y is in G with W ∉ Z, Lemma 3 holds for both edges given Z, and sep(X,Y|Z∪{W}), then
//! dep(X,Y|Z). Needs Min.

use super::lemma_3;
use crate::fact::Facts;
use crate::graph::{CiQuery, SmallDag};

pub(crate) fn two_edges(dag: SmallDag) -> Facts {
    let edges = lemma_3::sole_edge(dag);
    let joins = |q: CiQuery, w| {
        q.legs(w).iter().all(|&leg| edges.dependent(leg)) && dag.separates(q.given(q.given.with(w)))
    };
    let is_joined = |&q: &CiQuery| (dag.nodes() - q.nodes()).iter().any(|w| joins(q, w));
    Facts::dependences(CiQuery::all(dag.len()).filter(is_joined))
}
