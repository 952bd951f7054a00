//! Lemma 4: if exactly one X–Y path is open given Z, then dep(X,Y|Z).
//!
//! The paper assumes only U. The lemma needs CMin.

use crate::fact::{Facts, Inference, Premise};
use crate::graph::SmallDag;

pub(crate) fn single_path(dag: SmallDag) -> Vec<Inference> {
    let infer = |(q, path)| Inference::dependent(q, [Premise::OnlyOpenPath(dag, path, q)]);
    dag.single_open_paths().into_iter().map(infer).collect()
}

/// Min is enough if no collider is open through a descendant alone.
pub(crate) fn single_path_with_given_colliders(dag: SmallDag) -> Facts {
    let paths = dag.single_open_paths().into_iter();
    Facts::dependences(paths.filter(|(q, path)| path.colliders(dag).is_subset(q.given)).map(|(q, _)| q))
}
