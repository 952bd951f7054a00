//! Lemma 3c: if the only X–Y path that is open given Z is directed, then dep(X,Y|Z). Needs Min.

use crate::fact::Facts;
use crate::graph::{Path, SmallDag};

pub(crate) fn single_directed_path(dag: SmallDag) -> Facts {
    let runs_one_way = |path: &Path| path.is_directed(dag) || path.steps().all(|(a, b)| dag.has_arrow(b, a));
    Facts::dependences(
        dag.single_open_paths().into_iter().filter(|(_, path)| runs_one_way(path)).map(|(q, _)| q),
    )
}
