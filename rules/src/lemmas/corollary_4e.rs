//! Corollary 4e: dependences can be strung together.
//!
//! Repaired: W ∉ Z, dep(X,W|Z), dep(W,Y|Z) and sep(X,Y|Z∪{W}) give dep(X,Y|Z). Needs U.

use crate::fact::{Facts, Inference, Premise};
use crate::graph::{DagClass, Query};

pub(crate) fn chain(class: &DagClass, known: &Facts) -> Vec<Inference> {
    let mut found = Vec::new();
    for separation in class.separations.iter() {
        for w in separation.given.iter() {
            let q = separation.given(separation.given.without(w));
            let (left, right) = (Query::new(q.x, w, q.given), Query::new(w, q.y, q.given));
            if known.dependent(left) && known.dependent(right) {
                let premises =
                    [Premise::dependent(left), Premise::dependent(right), Premise::Separated(separation)];
                found.push(Inference::dependent(q, premises));
            }
        }
    }
    found
}
