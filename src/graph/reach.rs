//! The one traversal, for graphs that are given by a rule for the next step.

use std::collections::VecDeque;
use std::iter::successors;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The start nodes and every node that repeated steps lead to. `step` is called once for each, nearest first.
pub(crate) fn reach<I: IntoIterator<Item = usize>>(
    nodes: usize,
    start: impl IntoIterator<Item = usize>,
    mut step: impl FnMut(usize) -> I,
) -> FixedBitSet {
    let mut seen = FixedBitSet::with_capacity(nodes);
    let mut queue: VecDeque<usize> = start.into_iter().filter(|&v| !seen.put(v)).collect();
    while let Some(v) = queue.pop_front() {
        queue.extend(step(v).into_iter().filter(|&w| !seen.put(w)));
    }
    seen
}

/// A shortest path from `start` to a node that `is_end` accepts. Of several, it takes the earliest steps.
pub(crate) fn shortest_path<I: IntoIterator<Item = usize>>(
    nodes: usize,
    start: usize,
    step: impl Fn(usize) -> I,
    is_end: impl Fn(usize) -> bool,
) -> Option<Vec<usize>> {
    let (mut before, mut end) = (FxHashMap::default(), None);
    reach(nodes, [start], |v| {
        end = end.or(is_end(v).then_some(v));
        let onward = end.is_none().then(|| step(v)).into_iter().flatten();
        onward.filter(|&w| *before.entry(w).or_insert(v) == v).collect_vec()
    });
    let back = successors(Some(end?), |&v| (v != start).then(|| before[&v])).collect_vec();
    Some(back.into_iter().rev().collect())
}
