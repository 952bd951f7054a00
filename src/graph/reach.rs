//! The one traversal.

use fixedbitset::FixedBitSet;

/// The start nodes and every node that repeated steps lead to.
pub(crate) fn reach<I: IntoIterator<Item = usize>>(
    nodes: usize,
    start: impl IntoIterator<Item = usize>,
    mut step: impl FnMut(usize) -> I,
) -> FixedBitSet {
    let mut seen = FixedBitSet::with_capacity(nodes);
    let mut stack: Vec<usize> = start.into_iter().filter(|&v| !seen.put(v)).collect();
    while let Some(v) = stack.pop() {
        stack.extend(step(v).into_iter().filter(|&w| !seen.put(w)));
    }
    seen
}
