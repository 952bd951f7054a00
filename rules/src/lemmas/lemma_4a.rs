//! Lemma 4a: a dependence survives the removal of given nodes that cannot have created it. Needs U.
//!
//! dep(X,Y|Z) and Z′ ⊆ Z give dep(X,Y|Z∖Z′), if each W in Z′ has sep(X,W|Z∖{W}) or sep(Y,W|Z∖{W}).

use crate::fact::Facts;
use crate::graph::{CiQuery, DagClass, NodeSet, SmallDag};

pub(crate) fn shrink(class: &DagClass, known: &Facts) -> Facts {
    shrink_where(known, |q, w| q.legs(w).iter().any(|&leg| class.separates(leg)))
}

/// Unsound: the paper's "(disjoint)" paths from W to X and to Y, read as sharing no node but W.
pub(crate) fn shrink_unless_disjoint_paths(dag: SmallDag, known: &Facts) -> Facts {
    shrink_where(known, |q, w| {
        let open_paths_to = |end| -> Vec<NodeSet> {
            let open = dag.paths(w, end).into_iter().filter(|path| path.is_open(dag, q.given.without(w)));
            open.map(|path| path.inner_nodes().with(end)).collect()
        };
        let (to_x, to_y) = (open_paths_to(q.x), open_paths_to(q.y));
        !to_x.iter().any(|&left| to_y.iter().any(|&right| (left & right).is_empty()))
    })
}

fn shrink_where(known: &Facts, removable: impl Fn(CiQuery, u8) -> bool) -> Facts {
    let shrunk = |q: CiQuery| {
        let removable: NodeSet = q.given.iter().filter(|&w| removable(q, w)).collect();
        removable.subsets().skip(1).map(move |removed| q.given(q.given - removed))
    };
    Facts::dependences(known.dependences.iter().flat_map(shrunk))
}
