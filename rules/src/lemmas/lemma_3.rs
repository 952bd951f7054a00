//! Lemma 3: if X→Y is in G, and Z separates X and Y once that edge is deleted, then dep(X,Y|Z).
//!
//! The paper assumes only U, under which any edge may be superfluous. The lemma needs Min.

use crate::fact::Facts;
use crate::graph::{CiQuery, SmallDag};

pub(crate) fn sole_edge(dag: SmallDag) -> Facts {
    let is_sole = |&q: &CiQuery| dag.adjacent(q.x, q.y) && dag.without_edge(q.x, q.y).separates(q);
    Facts::dependences(CiQuery::all(dag.len()).filter(is_sole))
}
