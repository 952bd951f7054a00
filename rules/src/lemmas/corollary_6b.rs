//! Corollary 6b: an open "base path" whose edges are all real dependences gives dep(X,Y|Z). Needs CMin.
//!
//! The paper leaves "base path" open. Here every triple on it is unshielded, its colliders are in Z, and each
//! edge P–Q has dep(P,Q|Z∖{P,Q}) derived by the other lemmas: arbitrary true dependences are not enough.
//! Soundness that hangs on where the premises came from is fragile, so the table does not use this corollary.

use crate::fact::Facts;
use crate::graph::{CiQuery, DagClass, Path, SmallDag, pairs};

pub(crate) fn base_path(class: &DagClass, derived: &Facts) -> Facts {
    let dag = class.dag;
    paths_where(dag, derived, |path, q| {
        let passes = |(a, v, b)| !dag.adjacent(a, b) && dag.is_collider(a, v, b) == q.given.contains(v);
        path.nodes().len() > 2 && path.triples().all(passes)
    })
}

/// Unsound: any open path as a base path.
pub(crate) fn any_open_path(class: &DagClass, derived: &Facts) -> Facts {
    paths_where(class.dag, derived, |path, q| path.is_open(class.dag, q.given))
}

/// Unsound: any open path without a shielded non-collider as a base path.
pub(crate) fn no_shielded_non_collider(class: &DagClass, derived: &Facts) -> Facts {
    let dag = class.dag;
    paths_where(dag, derived, |path, q| {
        path.is_open(dag, q.given)
            && path.triples().all(|(a, v, b)| !dag.adjacent(a, b) || dag.is_collider(a, v, b))
    })
}

fn paths_where(dag: SmallDag, known: &Facts, is_base: impl Fn(&Path, CiQuery) -> bool) -> Facts {
    let verified =
        |path: &Path, q: CiQuery| path.steps().all(|(a, b)| known.dependent(CiQuery::new(a, b, q.given)));
    let of_pair = |(x, y)| {
        let (paths, is_base) = (dag.paths(x, y), &is_base);
        CiQuery::about(x, y, dag.len())
            .filter(move |&q| paths.iter().any(|p| is_base(p, q) && verified(p, q)))
    };
    Facts::dependences(pairs(dag.len()).flat_map(of_pair))
}
