//! Colliders that no row can show.
//!
//! If no row has both A and B, then A -> X <- B fits the rows as well as a chain or a fork does. The first cells are
//! drawn blindly, which leaves A and B independent. So the collider would always win, and its cells would confirm it.

use crate::data::Constraints;
use crate::graph::CausalGraph;

/// A DAG with the same adjacencies and the same colliders between columns that `meet`, and without the others where
/// that is possible and the knowledge lets an arrow turn. It removes one sink after another,
/// as Dor and Tarsi (1992) do.
pub(super) fn without_unseen(
    dag: &CausalGraph,
    meet: impl Fn(usize, usize) -> bool,
    constraints: Option<&Constraints>,
) -> Option<CausalGraph> {
    let adjacent = |a: usize, b: usize| dag.parents(a).contains(&b) || dag.parents(b).contains(&a);
    let collides = |a: usize, x: usize, is_seen: bool| {
        dag.parents(x).iter().any(|&b| a != b && !adjacent(a, b) && meet(a, b) == is_seen)
    };
    if !dag.directed().any(|(a, x)| collides(a, x, false)) {
        return Some(dag.clone());
    }
    let is_known = |a: usize, x: usize| constraints.is_some_and(|known| known.non_parents[a][x]);
    let kept = dag.directed().filter(|&(a, x)| collides(a, x, true) || is_known(a, x));
    let kept = CausalGraph::dag(dag.node_count(), kept).ok()?;
    let (mut left, mut arrows) = (vec![true; dag.node_count()], Vec::new());
    for _ in 0..dag.node_count() {
        let around = |x: usize| dag.parents(x).iter().chain(dag.children(x)).copied().filter(|&v| left[v]);
        let is_sink = |graph: &CausalGraph, x: usize| left[x] && !graph.children(x).iter().any(|&v| left[v]);
        let makes_no_collider = |x: usize| {
            let mut free = around(x).filter(|a| !kept.parents(x).contains(a));
            free.all(|a| around(x).all(|b| a == b || adjacent(a, b)))
        };
        let sink = (0..left.len())
            .find(|&x| is_sink(&kept, x) && makes_no_collider(x))
            .or_else(|| (0..left.len()).find(|&x| is_sink(dag, x)))?;
        arrows.extend(around(sink).map(|parent| (parent, sink)));
        left[sink] = false;
    }
    CausalGraph::dag(dag.node_count(), arrows).ok()
}
