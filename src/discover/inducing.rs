//! Inducing paths in a draft: they make two variables adjacent, or confounded, although no edge joins them.

use fixedbitset::FixedBitSet;

use super::draft::{Draft, Link};
use crate::data::Constraints;
use crate::graph::reach;

/// Whether one joins a pair that is known not to be adjacent, or runs into both of a pair that is not confounded.
pub fn joins_any(draft: &Draft, known: &Constraints) -> bool {
    let is_hidden = |v: usize| v >= known.observed;
    // An inducing path that is no mere arrow leaves one of its ends for a hidden cause.
    let leaves = |a: usize| {
        draft.links(a).any(|(v, link)| link.has(Link::HIDDEN) || link.has(Link::BACKWARD) && is_hidden(v))
    };
    let joins = |a: usize, others: &FixedBitSet, by_tail: bool| {
        let ends_at = |ends: &FixedBitSet, b: usize| ends[2 * b + 1] || by_tail && ends[2 * b];
        let is_induced = |b: usize| {
            ends_at(
                &collider_walks(draft, a, is_hidden, |v| draft.ancestors(a)[v] || draft.ancestors(b)[v]),
                b,
            )
        };
        let near = collider_walks(draft, a, is_hidden, |_| true);
        others.ones().any(|b| ends_at(&near, b) && is_induced(b))
    };
    [(&known.non_spouses, false), (&known.non_adjacent, true)]
        .into_iter()
        .any(|(pairs, by_tail)| pairs.iter().any(|(&a, others)| leaves(a) && joins(a, others, by_tail)))
}

/// The ends of the walks that start with an arrowhead at `start`, and on which every observed node is a collider.
/// State 2v is "at v by a tail", and 2v + 1 "at v by an arrowhead".
fn collider_walks(
    draft: &Draft,
    start: usize,
    is_hidden: impl Fn(usize) -> bool,
    may_collide: impl Fn(usize) -> bool,
) -> FixedBitSet {
    reach(2 * draft.variables(), [2 * start + 1], |state| {
        let (v, by_arrowhead) = (state / 2, state % 2 == 1);
        let (by_tail_open, by_head_open) =
            (is_hidden(v), if by_arrowhead { may_collide(v) } else { is_hidden(v) });
        let along = move |is_open: bool, kind: Link, arrowhead: usize| {
            draft.linked(v, kind).filter(move |_| is_open).map(move |w| 2 * w + arrowhead)
        };
        along(by_tail_open, Link::FORWARD, 1).chain(along(by_head_open, Link::BACKWARD, 0)).chain(along(
            by_head_open,
            Link::HIDDEN,
            1,
        ))
    })
}
