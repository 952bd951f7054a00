//! Lemma 5: if the PAG has no potentially directed path from X to Y, then not_cause(X,Y). Needs CMin.
//!
//! A path is potentially directed unless one of its arrowheads points back towards X, and the PAG's
//! arrowheads are the compelled arrows.

use crate::fact::{Inference, Premise};
use crate::graph::{DagClass, Path, pairs};
use crate::statement::Statement::NotCause;

pub(crate) fn non_ancestry(class: &DagClass) -> Vec<Inference> {
    let potentially_directed = |path: &Path| path.steps().all(|(a, b)| !class.is_compelled(b, a));
    pairs(class.dag.len())
        .flat_map(|(a, b)| [(a, b), (b, a)])
        .filter(|&(x, y)| !class.dag.paths(x, y).iter().any(potentially_directed))
        .map(|(x, y)| Inference::holds(NotCause(x, y), [Premise::NoPotentiallyDirectedPath(x, y)]))
        .collect()
}
