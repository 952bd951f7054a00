//! A quick estimate of what a proposal gains, made without touching the graph.
//!
//! It treats each bidirected edge as a district by itself, which is exact where there are none. Nearly all
//! proposals are hopeless, and a few cache look-ups say so.

use smallvec::SmallVec;

use super::prior::Tempered;
use crate::discover::draft::{Draft, Link};
use crate::score::{Scores, Set, sorted};

/// A pair's link before and after a proposal.
#[derive(Clone, Copy)]
pub struct Edit {
    pub a: usize,
    pub b: usize,
    pub old: Link,
    pub new: Link,
}

/// The xor of the keys of a variable's parents, and of its spouses.
#[derive(Clone, Copy, Default)]
pub struct Keys {
    pub parents: u64,
    pub spouses: u64,
}

impl Keys {
    /// After the edges `changed` between this variable and one with the key `other` are toggled.
    pub fn toggled(self, changed: Link, other: u64) -> Self {
        let toggle = |kind: Link| if changed.has(kind) { other } else { 0 };
        Self { parents: self.parents ^ toggle(Link::BACKWARD), spouses: self.spouses ^ toggle(Link::HIDDEN) }
    }
}

/// The variables whose parents or spouses some edits change, with their new keys.
pub type Touched = SmallVec<[(usize, Keys); 8]>;

/// A graph as it would be after some edits.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub graph: &'a Draft<'a>,
    pub scores: &'a Scores<'a>,
    pub keys: &'a [Keys],
    pub edits: &'a [Edit],
}

impl View<'_> {
    #[inline]
    pub fn touched(&self, touched: &mut Touched) {
        for edit in self.edits {
            let changed = edit.old.difference(edit.new);
            for (v, other, changed) in [(edit.a, edit.b, changed), (edit.b, edit.a, changed.reversed())] {
                if changed.has(Link::BACKWARD.with(Link::HIDDEN)) {
                    let other = self.scores.cache().keys[other];
                    match touched.iter_mut().find(|entry| entry.0 == v) {
                        Some(entry) => entry.1 = entry.1.toggled(changed, other),
                        None => touched.push((v, self.keys[v].toggled(changed, other))),
                    }
                }
            }
        }
    }

    /// The estimated log ratio, and whether it is exact for the districts that the edits touch.
    #[inline]
    pub fn gain(&self, touched: &[(usize, Keys)], target: &Tempered) -> (f64, bool) {
        let before = Self { edits: &[], ..*self };
        let count = |kind: Link| {
            let own = self.edits.iter().filter(|edit| self.graph.is_current(edit.a, edit.b));
            own.map(|edit| i32::from(edit.new.has(kind)) - i32::from(edit.old.has(kind))).sum()
        };
        let (mut evidence, mut exact) = (0.0, true);
        for (at, &(a, new)) in touched.iter().enumerate() {
            let old = self.keys[a];
            if new.parents != old.parents {
                evidence += self.family(a, new.parents) - before.family(a, old.parents);
            }
            if old.spouses | new.spouses == 0 {
                continue;
            }
            exact = false;
            let kept = self
                .graph
                .linked(a, Link::HIDDEN)
                .map(|b| (b, true, self.link(a, b).is_none_or(|link| link.has(Link::HIDDEN))));
            let added = self
                .edits_at(a)
                .filter(|(_, old, new)| new.without(*old).has(Link::HIDDEN))
                .map(|(b, ..)| (b, false, true));
            kept.chain(added).for_each(|(b, was, is)| {
                let place = touched.iter().position(|entry| entry.0 == b);
                let (old_b, new_b) =
                    (self.keys[b].parents, place.map_or(self.keys[b], |place| touched[place].1).parents);
                if place.is_none_or(|place| place > at)
                    && (was != is || (old.parents, old_b) != (new.parents, new_b))
                {
                    evidence += if is { self.pair((a, new.parents), (b, new_b)) } else { 0.0 };
                    evidence -= if was { before.pair((a, old.parents), (b, old_b)) } else { 0.0 };
                }
            });
        }
        (target.weight(evidence, count(Link::FORWARD.with(Link::BACKWARD)), count(Link::HIDDEN)), exact)
    }

    /// The evidence for `v` given its parents, whose key is `parents`.
    #[inline]
    pub fn family(&self, v: usize, parents: u64) -> f64 {
        self.scores.keyed_family(v, parents, || self.parents(v))
    }

    #[inline]
    fn pair(&self, first: (usize, u64), second: (usize, u64)) -> f64 {
        self.scores.pair(first, second, |v| self.parents(v))
    }

    fn parents(&self, v: usize) -> Set {
        let kept = self.graph.linked(v, Link::BACKWARD).filter(|&parent| self.link(v, parent).is_none());
        sorted(kept.chain(self.edits_at(v).filter(|edit| edit.2.has(Link::BACKWARD)).map(|edit| edit.0)))
    }

    /// The pair's new link, if it is edited.
    fn link(&self, a: usize, b: usize) -> Option<Link> {
        self.edits_at(a).find(|edit| edit.0 == b).map(|edit| edit.2)
    }

    /// The edits at `v`, as (other end, old link, new link) seen from there.
    fn edits_at(&self, v: usize) -> impl Iterator<Item = (usize, Link, Link)> + '_ {
        self.edits.iter().filter_map(move |edit| match v {
            _ if v == edit.a => Some((edit.b, edit.old, edit.new)),
            _ if v == edit.b => Some((edit.a, edit.old.reversed(), edit.new.reversed())),
            _ => None,
        })
    }
}
