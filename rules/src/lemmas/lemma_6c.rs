//! Lemma 6c: for single nodes, dep(X,Y|{W}), sep(X,V|{W}) and dep(X,V|∅) give dep(X,Y|{V}).
//!
//! The paper asks for an optimal uDAG in which X and Y are adjacent. The lemma needs only U.

use crate::fact::{Fact, Facts};
use crate::graph::{CiQuery, DagClass, NodeSet};

/// As printed.
pub(crate) fn exchange_on_edges(class: &DagClass, known: &Facts) -> Facts {
    let all = exchange(class, known).dependences.iter();
    Facts::dependences(all.filter(|q| class.dag.adjacent(q.x, q.y)))
}

/// For any X and Y.
pub(crate) fn exchange(class: &DagClass, known: &Facts) -> Facts {
    let exchanged = |(q, x, v): (CiQuery, u8, u8)| {
        let others = (class.dag.nodes() - q.nodes()).iter();
        let dependent = others.filter(move |&y| known.dependent(CiQuery::new(x, y, q.given)));
        dependent.map(move |y| Fact::Dependent(CiQuery::new(x, y, NodeSet::only(v))))
    };
    let is_minimal = |q: &CiQuery| q.given.len() == 1 && known.dependent(q.given(NodeSet::EMPTY));
    let separations = class.separations.iter().filter(is_minimal);
    separations.flat_map(|q| [(q, q.x, q.y), (q, q.y, q.x)]).flat_map(exchanged).collect()
}
