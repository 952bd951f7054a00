//! Lemma 4b: each member of a minimal separator causes one of the separated pair. Needs U.
//!
//! sep(X,Y|Z), and dep(X,Y|Z∖{W}) for every W in Z, give cause_either(W;X,Y) for every W in Z. The paper's
//! other way to certify W, by its dependence on X and on Y, is Corollary 4e followed by this lemma.

use crate::fact::{Facts, Inference, Premise};
use crate::graph::{CiQuery, DagClass};
use crate::statement::Statement::{CauseEither, NotCause};

pub(crate) fn minimal_separator(class: &DagClass, known: &Facts) -> Vec<Inference> {
    let mut found = Vec::new();
    for q in minimal_separations(class, known) {
        let needed = || q.given.iter().map(|w| Premise::dependent(q.without(w)));
        let premises = || [Premise::Separated(q)].into_iter().chain(needed());
        found.extend(q.given.iter().map(|w| Inference::holds(CauseEither(w, q.x, q.y), premises())));
    }
    found
}

/// The lemma's other conclusion: such a Z is minimal in M, so dep(X,Y|Z′) for every proper subset Z′.
pub(crate) fn minimality(class: &DagClass, known: &Facts) -> Facts {
    let smaller = |q: CiQuery| {
        q.given.subsets().filter(move |&subset| subset != q.given).map(move |subset| q.given(subset))
    };
    Facts::dependences(minimal_separations(class, known).flat_map(smaller))
}

/// The lemma for one member W, which the paper lacks: sep(X,Y|Z) and dep(X,Y|Z∖{W}) give cause_either(W;X,Y)
/// if each other V in Z has not_cause(W,V) or cause_either(V;X,Y).
///
/// W is a non-collider on an open path, so it causes X, Y or another member of Z. The test of V either rules
/// V out or leads on from V to the pair.
pub(crate) fn needed_member(class: &DagClass, known: &Facts) -> Vec<Inference> {
    let infer = |(q, w): (CiQuery, u8)| {
        let mut premises = vec![Premise::Separated(q), Premise::dependent(q.without(w))];
        for v in q.given.without(w).iter() {
            let harmless =
                [NotCause(w, v), CauseEither(v, q.x, q.y)].into_iter().find(|&s| known.holds(s))?;
            premises.push(Premise::holds(harmless));
        }
        Some(Inference::holds(CauseEither(w, q.x, q.y), premises))
    };
    needed_members(class, known).filter_map(infer).collect()
}

/// Unsound: the lemma with only W certified.
pub(crate) fn one_member_unguarded(class: &DagClass, known: &Facts) -> Vec<Inference> {
    let infer = |(q, w): (CiQuery, u8)| {
        Inference::holds(CauseEither(w, q.x, q.y), [Premise::Separated(q), Premise::dependent(q.without(w))])
    };
    needed_members(class, known).map(infer).collect()
}

fn minimal_separations(class: &DagClass, known: &Facts) -> impl Iterator<Item = CiQuery> {
    class.separations.iter().filter(|q| q.given.iter().all(|w| known.dependent(q.without(w))))
}

/// Each separation with each member that it is known not to hold without.
fn needed_members(class: &DagClass, known: &Facts) -> impl Iterator<Item = (CiQuery, u8)> {
    let members = class.separations.iter().flat_map(|q| q.given.iter().map(move |w| (q, w)));
    members.filter(|&(q, w)| known.dependent(q.without(w)))
}
