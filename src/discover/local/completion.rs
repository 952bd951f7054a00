//! From the marks that the logic gives to a causal graph, whose PAG is legal by construction.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::logic::Logic;
use super::proposition::Proposition::{Cause, NotCause};
use super::skeleton::Skeleton;
use crate::data::Constraints;
use crate::discover::draft::{Draft, Link};
use crate::graph::CausalGraph;

/// Inserts the edges by falling reliability, so that a cycle costs the weakest of them its direction.
pub fn complete(skeleton: &Skeleton, logic: &Logic, constraints: Option<&Constraints>) -> CausalGraph {
    let weight = |proposition| logic.step_for(proposition).map(|step| logic.steps[step].weight);
    let mut decided = Vec::new();
    let mut undecided = vec![Vec::new(); skeleton.variables()];
    let mut arrowheads = vec![0; skeleton.variables()];
    for (a, b) in skeleton.edges() {
        let mut point = |from: usize, to: usize, head: f64| {
            arrowheads[to] += 1;
            decided.push((head.max(weight(Cause(from, to)).unwrap_or(0.0)), from, to, Link::FORWARD));
        };
        match (weight(NotCause(a, b)), weight(NotCause(b, a))) {
            (None, Some(head)) => point(a, b, head),
            (Some(head), None) => point(b, a, head),
            (Some(first), Some(second)) => {
                arrowheads[a] += 1;
                arrowheads[b] += 1;
                decided.push((first.min(second), a, b, Link::HIDDEN));
            }
            (None, None) => {
                undecided[a].push(b);
                undecided[b].push(a);
            }
        }
    }
    let ranked =
        decided.into_iter().sorted_by(|x, y| y.0.total_cmp(&x.0)).map(|(_, a, b, link)| (a, b, link));
    let rest =
        orient_without_colliders(&undecided, arrowheads).into_iter().map(|(a, b)| (a, b, Link::FORWARD));
    Draft::nearest(skeleton.variables(), ranked.chain(rest), constraints).to_causal()
}

/// Points edges away from the variables that have the most arrowheads already (maximum cardinality search).
fn orient_without_colliders(undecided: &[Vec<usize>], mut arrowheads: Vec<usize>) -> Vec<(usize, usize)> {
    let mut queue: BinaryHeap<_> = arrowheads.iter().copied().zip((0..).map(Reverse)).collect();
    let mut done = vec![false; undecided.len()];
    let mut arrows = Vec::new();
    while let Some((_, Reverse(v))) = queue.pop() {
        if !std::mem::replace(&mut done[v], true) {
            for &next in undecided[v].iter().filter(|&&next| !done[next]) {
                arrows.push((v, next));
                arrowheads[next] += 1;
                queue.push((arrowheads[next], Reverse(next)));
            }
        }
    }
    arrows
}
