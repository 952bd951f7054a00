//! The "standard causal inference rules", which hold in every acyclic graph.
//!
//! Z⇒S says that Z causes some member of S, a set of one or two nodes.

use crate::fact::{Facts, Inference, Premise};
use crate::graph::{DagClass, NodeSet};
use crate::statement::Statement::{self, Cause, CauseEither, NotCause};

/// Z⇒{X,Y} and not_cause(Z,X) give Z⇒{Y}.
pub(crate) fn eliminate(known: &Facts) -> Vec<Inference> {
    let mut found = Vec::new();
    for either in known.statements.iter() {
        let CauseEither(z, a, b) = either else { continue };
        for (x, y) in [(a, b), (b, a)].into_iter().filter(|&(x, _)| known.holds(NotCause(z, x))) {
            found.push(Inference::holds(Cause(z, y), [either, NotCause(z, x)].map(Premise::holds)));
        }
    }
    found
}

/// Z⇒S, X ∈ S and X⇒T give Z⇒(S∖{X})∪(T∖{Z}), if that set has at most two nodes.
pub(crate) fn substitute(known: &Facts) -> Vec<Inference> {
    let mut found = Vec::new();
    for (first, z, s) in causal_claims(known) {
        for (second, x, t) in causal_claims(known).filter(|&(_, x, _)| s.contains(x)) {
            let conclusion = Statement::causes_some(z, s.without(x) | t.without(z));
            found
                .extend(conclusion.map(|claim| Inference::holds(claim, [first, second].map(Premise::holds))));
        }
    }
    found
}

/// Z⇒{X} gives Z⇒{X,Y} for every other Y.
pub(crate) fn weaken(class: &DagClass, known: &Facts) -> Vec<Inference> {
    let mut found = Vec::new();
    for cause in known.statements.iter() {
        let Cause(z, x) = cause else { continue };
        for y in class.dag.nodes().without(z).without(x).iter() {
            found.push(Inference::holds(CauseEither(z, x.min(y), x.max(y)), [Premise::holds(cause)]));
        }
    }
    found
}

/// Each known Z⇒S, with its Z and S.
fn causal_claims(known: &Facts) -> impl Iterator<Item = (Statement, u8, NodeSet)> {
    known.statements.iter().filter_map(|claim| claim.cause_and_effects().map(|(z, s)| (claim, z, s)))
}
