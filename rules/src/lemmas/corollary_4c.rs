//! Corollary 4c: a node that breaks an independence causes nothing in it. Needs U.
//!
//! sep(X,Y|Z), W ∉ Z, dep(X,W|Z) and dep(W,Y|Z) give dep(X,Y|Z∪{W}), and not_cause(W,V) for V in {X,Y}∪Z.

use crate::fact::{Fact, Facts};
use crate::graph::{CiQuery, DagClass};
use crate::statement::Statement::NotCause;

pub(crate) fn minimal_dependence(class: &DagClass, known: &Facts) -> Facts {
    breakers(class, known).map(|(q, w)| Fact::Dependent(q.given(q.given.with(w)))).collect()
}

pub(crate) fn non_ancestry(class: &DagClass, known: &Facts) -> Facts {
    let denials = |(q, w): (CiQuery, u8)| q.nodes().iter().map(move |v| Fact::Holds(NotCause(w, v)));
    breakers(class, known).flat_map(denials).collect()
}

/// Each separation with each W that depends on both of its ends.
fn breakers(class: &DagClass, known: &Facts) -> impl Iterator<Item = (CiQuery, u8)> {
    let outsiders =
        class.separations.iter().flat_map(|q| (class.dag.nodes() - q.nodes()).iter().map(move |w| (q, w)));
    outsiders.filter(|&(q, w)| q.legs(w).iter().all(|&leg| known.dependent(leg)))
}
