//! Which layer each node is in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::model::Link;
use crate::graph::Mark;

/// For each node, a layer below those of its causes. Only the order of the numbers matters.
///
/// They make the edges as short as can be. That linear program has a whole-numbered optimum (Gansner et al., 1993).
pub(super) fn ranks(nodes: usize, links: &[Link]) -> Vec<usize> {
    let order = causal_order(nodes, links);
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let ranks = (0..nodes).map(|_| problem.add_var(0.0, (0.0, f64::INFINITY))).collect_vec();
    for link in links {
        let [a, b] = link.nodes;
        let [upper, lower] = if order[a] < order[b] { [a, b] } else { [b, a] }.map(|v| ranks[v]);
        // The ends of `<->` are best level, and either may be the higher.
        let (weight, least) = if link.is_bidirected() { (1.0, 0.0) } else { (2.0, 1.0) };
        let length = problem.add_var(weight, (least, f64::INFINITY));
        let rise = link.is_bidirected().then(|| (problem.add_var(weight, (0.0, f64::INFINITY)), 1.0));
        problem.add_constraint(
            [(lower, 1.0), (upper, -1.0), (length, -1.0)].into_iter().chain(rise),
            ComparisonOp::Eq,
            0.0,
        );
    }
    let solution = problem.solve().ok().and_then(|outcome| outcome.into_solution().ok());
    solution.map_or(order, |solution| {
        ranks.iter().map(|&rank| solution.var_value(rank).round() as usize).collect()
    })
}

/// Each node's position in an order that puts the plain end of an edge before its arrowhead.
/// Among the nodes that may come next it takes one with the most neighbours placed, which keeps chains
/// of `o-o` edges in line.
fn causal_order(nodes: usize, links: &[Link]) -> Vec<usize> {
    let (mut waiting, mut neighbours) = (vec![0; nodes], vec![Vec::new(); nodes]);
    for link in links.iter().filter(|link| !link.is_bidirected()) {
        let ([a, b], points) = (link.nodes, link.style.marks[1] == Mark::Arrow);
        waiting[b] += usize::from(points);
        neighbours[a].push((b, points));
        neighbours[b].push((a, false));
    }
    let (mut placed_neighbours, mut rank) = (vec![0; nodes], vec![usize::MAX; nodes]);
    let mut queue: BinaryHeap<_> =
        (0..nodes).map(|v| (waiting[v] == 0, 0, neighbours[v].len(), Reverse(v))).collect();
    let mut next = 0;
    while let Some((.., Reverse(v))) = queue.pop() {
        if rank[v] == usize::MAX {
            (rank[v], next) = (next, next + 1);
            for &(w, points) in &neighbours[v] {
                waiting[w] -= usize::from(points);
                placed_neighbours[w] += 1;
                queue.push((waiting[w] == 0, placed_neighbours[w], neighbours[w].len(), Reverse(w)));
            }
        }
    }
    rank
}
