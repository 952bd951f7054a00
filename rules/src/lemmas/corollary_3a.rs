//! Corollary 3a, which restates the first half of Lemma 3: what G separates, M separates.
//!
//! sep(X,Y|Z) for some Z gives non_adjacent(X,Y). Needs U.

use crate::fact::{Inference, Premise};
use crate::graph::{CiQuery, DagClass};
use crate::statement::Statement::NonAdjacent;

pub(crate) fn non_adjacency(class: &DagClass) -> Vec<Inference> {
    let infer = |q: CiQuery| Inference::holds(NonAdjacent(q.x, q.y), [Premise::Separated(q)]);
    class.separations.iter().map(infer).collect()
}
