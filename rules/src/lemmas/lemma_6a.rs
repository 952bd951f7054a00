//! Lemma 6a: an edge X–Y gives dep(X,Y|Z) if each T adjacent to both passes a test. Needs CMin.
//!
//! | T | passes if |
//! | --- | --- |
//! | not in Z | (1) neither T→X nor T→Y is compelled |
//! | in Z | X→T and Y→T are both compelled, or neither is |
//!
//! The paper has no test for T in Z, but conditioning on such a node can separate the ends of the edge.

use crate::fact::{Inference, Premise};
use crate::graph::{DagClass, Query};

pub(crate) fn safe_edge(class: &DagClass) -> Vec<Inference> {
    edges_where(class, |q, t| passes(class, q, t))
}

fn passes(class: &DagClass, q: Query, t: u8) -> bool {
    if q.given.contains(t) {
        class.is_compelled(q.x, t) == class.is_compelled(q.y, t)
    } else {
        !class.is_compelled(t, q.x) && !class.is_compelled(t, q.y)
    }
}

fn edges_where(class: &DagClass, passes: impl Fn(Query, u8) -> bool) -> Vec<Inference> {
    Query::all(class.dag.len())
        .filter(|q| class.dag.adjacent(q.x, q.y))
        .filter(|&q| class.common_neighbours(q.x, q.y).iter().all(|t| passes(q, t)))
        .map(|q| Inference::dependent(q, [Premise::SafeEdge(q)]))
        .collect()
}
