//! Corollary 4e: dependences can be strung together.
//!
//! Repaired: W ∉ Z, dep(X,W|Z), dep(W,Y|Z) and sep(X,Y|Z∪{W}) give dep(X,Y|Z). Needs U.

use crate::fact::{Facts, Inference, Premise};
use crate::graph::{CiQuery, DagClass};

pub(crate) fn chain(class: &DagClass, known: &Facts) -> Vec<Inference> {
    let mut found = Vec::new();
    for separation in class.separations.iter() {
        for w in separation.given.iter() {
            let [left, right] = separation.legs(w);
            if known.dependent(left) && known.dependent(right) {
                let premises =
                    [Premise::dependent(left), Premise::dependent(right), Premise::Separated(separation)];
                found.push(Inference::dependent(separation.without(w), premises));
            }
        }
    }
    found
}

/// Unsound on arbitrary true inputs: as printed, W need only be a non-collider between non-adjacent X and Y.
pub(crate) fn through_non_collider(class: &DagClass, known: &Facts) -> Facts {
    let dag = class.dag;
    let joins =
        |q: CiQuery, w| !dag.is_collider(q.x, w, q.y) && q.legs(w).iter().all(|&leg| known.dependent(leg));
    let is_joined = |&q: &CiQuery| (dag.common_neighbours(q.x, q.y) - q.given).iter().any(|w| joins(q, w));
    Facts::dependences(CiQuery::all(dag.len()).filter(|q| !dag.adjacent(q.x, q.y)).filter(is_joined))
}
