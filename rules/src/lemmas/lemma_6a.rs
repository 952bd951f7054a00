//! Lemma 6a: an edge X–Y gives dep(X,Y|Z) if each T adjacent to both passes a test. Needs CMin.
//!
//! | T | passes if |
//! | --- | --- |
//! | not in Z | (1) neither T→X nor T→Y is compelled, or (2) the PAG has a tail at T on T–X or T–Y |
//! | in Z | X→T and Y→T are both compelled, or neither is |
//!
//! The paper has no test for T in Z, but conditioning on such a node can separate the ends of the edge.
//! Test (2) adds no statement, so the table does without it and needs no PAG tails.

use crate::fact::{Facts, Inference, Premise};
use crate::graph::{CiQuery, DagClass};
use crate::statement::{Statement::Cause, StatementSet};

/// The lemma without test (2).
pub(crate) fn safe_edge(class: &DagClass) -> Vec<Inference> {
    edges_where(class, |q, t| passes(class, q, t))
}

/// The whole lemma. `faithful` is what holds in all MAGs equivalent to G, which gives the PAG's tails.
pub(crate) fn safe_edge_with_tails(class: &DagClass, faithful: StatementSet) -> Facts {
    edges_where(class, |q, t| passes(class, q, t) || !q.given.contains(t) && has_tail(faithful, q, t)).into()
}

/// Unsound: as printed, the same tests whether or not T is in Z.
pub(crate) fn ignoring_the_given(class: &DagClass, faithful: StatementSet) -> Facts {
    edges_where(class, |q, t| arrows_out(class, q, t) == 0 || has_tail(faithful, q, t)).into()
}

/// Unsound: as printed, with the "and/or" of test (1) read as "at least one arrowhead is absent".
pub(crate) fn one_arrowhead_absent(class: &DagClass, faithful: StatementSet) -> Facts {
    edges_where(class, |q, t| arrows_out(class, q, t) < 2 || has_tail(faithful, q, t)).into()
}

fn passes(class: &DagClass, q: CiQuery, t: u8) -> bool {
    if q.given.contains(t) {
        class.is_compelled(q.x, t) == class.is_compelled(q.y, t)
    } else {
        arrows_out(class, q, t) == 0
    }
}

/// How many of T→X and T→Y are compelled.
fn arrows_out(class: &DagClass, q: CiQuery, t: u8) -> usize {
    [q.x, q.y].into_iter().filter(|&end| class.is_compelled(t, end)).count()
}

fn has_tail(faithful: StatementSet, q: CiQuery, t: u8) -> bool {
    faithful.contains(Cause(t, q.x)) || faithful.contains(Cause(t, q.y))
}

fn edges_where(class: &DagClass, passes: impl Fn(CiQuery, u8) -> bool) -> Vec<Inference> {
    CiQuery::all(class.dag.len())
        .filter(|q| class.dag.adjacent(q.x, q.y))
        .filter(|&q| class.dag.common_neighbours(q.x, q.y).iter().all(|t| passes(q, t)))
        .map(|q| Inference::dependent(q, [Premise::SafeEdge(q)]))
        .collect()
}
