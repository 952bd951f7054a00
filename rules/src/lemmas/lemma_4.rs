//! Lemma 4: if exactly one X–Y path is open given Z, then dep(X,Y|Z).
//!
//! The paper assumes only U. The lemma needs CMin; Min is enough if the path's colliders are themselves in Z.

use crate::fact::{Inference, Premise};
use crate::graph::{Path, Query, SmallDag};

pub(crate) fn single_path(dag: SmallDag) -> Vec<Inference> {
    single_path_where(dag, |_, _| true)
}

/// The lemma, for the paths that meet a further condition.
pub(super) fn single_path_where(dag: SmallDag, condition: impl Fn(&Path, Query) -> bool) -> Vec<Inference> {
    dag.single_open_paths()
        .into_iter()
        .filter(|(query, path)| condition(path, *query))
        .map(|(query, path)| Inference::dependent(query, [Premise::OnlyOpenPath(dag, path, query)]))
        .collect()
}
