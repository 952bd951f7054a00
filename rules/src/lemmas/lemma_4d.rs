//! Lemma 4d: an edge X→Y gives dep(X,Y|Z) if Z holds every node on a triangle detour and none on a collider
//! detour. Needs Min.

use crate::fact::Facts;
use crate::graph::{CiQuery, NodeSet, SmallDag};

type Detours = fn(SmallDag, u8, u8) -> NodeSet;

pub(crate) fn detours(dag: SmallDag) -> Facts {
    edges_with(dag, triangle_detours, collider_detours)
}

/// Unsound: the lemma without its indirect triangle detours.
pub(crate) fn without_indirect_triangles(dag: SmallDag) -> Facts {
    edges_with(dag, direct_triangle_detours, collider_detours)
}

/// Unsound under Min: the lemma without its indirect collider detours.
pub(crate) fn without_indirect_colliders(dag: SmallDag) -> Facts {
    edges_with(dag, triangle_detours, common_children)
}

fn edges_with(dag: SmallDag, required: Detours, forbidden: Detours) -> Facts {
    let of_edge = |(x, y)| {
        let (required, forbidden) = (required(dag, x, y), forbidden(dag, x, y));
        CiQuery::about(x, y, dag.len())
            .filter(move |q| required.is_subset(q.given) && (forbidden & q.given).is_empty())
    };
    Facts::dependences(dag.edges().flat_map(of_edge))
}

fn common_children(dag: SmallDag, x: u8, y: u8) -> NodeSet {
    dag.children(x) & dag.children(y)
}

/// The non-colliders that form a triangle with X→Y.
fn direct_triangle_detours(dag: SmallDag, x: u8, y: u8) -> NodeSet {
    dag.common_neighbours(x, y) - common_children(dag, x, y)
}

/// The direct ones, and each T with T→Y and T→V for some X→V→Y.
fn triangle_detours(dag: SmallDag, x: u8, y: u8) -> NodeSet {
    let mediators = dag.children(x) & dag.parents_of(y);
    let indirect = dag.parents_of(y).without(x).iter().filter(|&t| !(dag.children(t) & mediators).is_empty());
    direct_triangle_detours(dag, x, y) | indirect.collect()
}

/// The common children, and then each node that X and Y reach by disjoint directed paths through such nodes.
fn collider_detours(dag: SmallDag, x: u8, y: u8) -> NodeSet {
    let mut detours = NodeSet::EMPTY;
    loop {
        let routes = |from, to| -> Vec<NodeSet> {
            let directed = dag.paths(from, to).into_iter().filter(|path| path.is_directed(dag));
            directed.map(|path| path.inner_nodes()).filter(|inner| inner.is_subset(detours)).collect()
        };
        let is_detour = |&v: &u8| {
            let from_y = routes(y, v);
            routes(x, v).iter().any(|&left| from_y.iter().any(|&right| (left & right).is_empty()))
        };
        match (dag.nodes().without(x).without(y) - detours).iter().find(is_detour) {
            Some(v) => detours = detours.with(v),
            None => return detours,
        }
    }
}
