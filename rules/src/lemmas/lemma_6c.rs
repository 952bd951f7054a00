//! Lemma 6c: for single nodes, dep(X,Y|{W}), sep(X,V|{W}) and dep(X,V|∅) give dep(X,Y|{V}).
//!
//! The paper asks for an optimal uDAG in which X and Y are adjacent. The lemma needs only U.

use crate::fact::{Fact, Facts};
use crate::graph::{CiQuery, DagClass, NodeSet};

/// As printed.
pub(crate) fn exchange_on_edges(class: &DagClass, known: &Facts) -> Facts {
    let all = exchange(class, known).dependences.iter();
    all.filter(|q| class.dag.adjacent(q.x, q.y)).map(Fact::Dependent).collect()
}

/// For any X and Y.
pub(crate) fn exchange(class: &DagClass, known: &Facts) -> Facts {
    let mut found = Facts::default();
    for q in
        class.separations.iter().filter(|q| q.given.len() == 1 && known.dependent(q.given(NodeSet::EMPTY)))
    {
        for (x, v) in [(q.x, q.y), (q.y, q.x)] {
            for y in (class.dag.nodes() - q.nodes())
                .iter()
                .filter(|&y| known.dependent(CiQuery::new(x, y, q.given)))
            {
                found.insert(Fact::Dependent(CiQuery::new(x, y, NodeSet::only(v))));
            }
        }
    }
    found
}
