//! A causal graph that can be edited cheaply, keeps its ancestry up to date, and obeys background knowledge.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use itertools::Either;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::inducing;
use crate::data::Constraints;
use crate::graph::{CausalGraph, Window};

/// The edges between two variables, as seen from the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Link(u8);

impl Link {
    pub const NONE: Self = Self(0);
    /// The first causes the second.
    pub const FORWARD: Self = Self(1);
    pub const BACKWARD: Self = Self(2);
    /// A hidden common cause.
    pub const HIDDEN: Self = Self(4);

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The edges that one has and the other lacks.
    pub const fn difference(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }

    pub const fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    /// The same edges as seen from the second variable.
    pub const fn reversed(self) -> Self {
        Self(self.0 & 4 | (self.0 & 1) << 1 | (self.0 & 2) >> 1)
    }
}

/// A pair of variables and its new link.
pub type Change = (usize, usize, Link);

/// A set of variables that empties in constant time.
#[derive(Clone, Default)]
pub struct Visited {
    stamps: Vec<u64>,
    now: u64,
}

impl Visited {
    pub fn new(variables: usize) -> Self {
        Self { stamps: vec![0; variables], now: 1 }
    }

    pub fn clear(&mut self) {
        self.now += 1;
    }

    /// Whether `v` is new.
    pub fn insert(&mut self, v: usize) -> bool {
        std::mem::replace(&mut self.stamps[v], self.now) != self.now
    }
}

#[derive(Clone)]
pub struct Draft<'a> {
    links: Vec<SmallVec<[(u32, Link); 7]>>,
    /// Each variable's ancestors, itself included, as of the last [`Self::update_ancestry`].
    ancestors: Vec<FixedBitSet>,
    constraints: Option<&'a Constraints>,
    visited: Visited,
    queued: FixedBitSet,
    queue: VecDeque<usize>,
    scratch: FixedBitSet,
}

impl<'a> Draft<'a> {
    /// A graph that obeys the knowledge and joins the `wanted` pairs. In their order, each gets the link
    /// that it asks for or, failing that, the reverse arrow or else a hidden cause.
    pub fn nearest(
        variables: usize,
        wanted: impl IntoIterator<Item = Change>,
        constraints: Option<&'a Constraints>,
    ) -> Self {
        let empty = FixedBitSet::with_capacity(variables);
        let only = |v: usize| {
            let mut set = empty.clone();
            set.insert(v);
            set
        };
        let mut draft = Self {
            links: vec![SmallVec::new(); variables],
            ancestors: (0..variables).map(only).collect(),
            constraints,
            visited: Visited::new(variables),
            queued: empty.clone(),
            queue: VecDeque::new(),
            scratch: empty,
        };
        let witness = constraints.map_or(&[][..], |known| &known.witness);
        witness.iter().for_each(|&(a, b)| drop(draft.relink(a, b, Link::FORWARD)));
        let mut joined = FxHashSet::default();
        for (a, b, link) in wanted {
            joined.extend([(a, b), (b, a)]);
            let _placed = draft.link(a, b) != Link::NONE
                || [link, link.reversed(), Link::HIDDEN].into_iter().any(|link| draft.try_link(a, b, link));
        }
        // The witness only held the required paths open; other edges may do so now.
        for &(a, b) in witness.iter().filter(|arrow| !joined.contains(arrow)) {
            draft.try_link(a, b, Link::NONE);
        }
        draft
    }

    pub fn variables(&self) -> usize {
        self.links.len()
    }

    pub fn constraints(&self) -> Option<&'a Constraints> {
        self.constraints
    }

    pub fn window(&self) -> Option<&'a Window> {
        self.constraints?.window.as_ref()
    }

    /// Whether the pair has a link of its own, and not a copy of a later pair's.
    pub fn is_current(&self, a: usize, b: usize) -> bool {
        self.window().is_none_or(|window| window.is_current(a, b))
    }

    /// Whether it is a variable's past, whose causes only repeat those of its present.
    pub fn is_past(&self, v: usize) -> bool {
        !self.is_current(v, v)
    }

    /// The pairs that must have the same link, this one among them.
    pub fn copies(&self, a: usize, b: usize) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        self.window().map_or(Either::Left([(a, b)].into_iter()), |window| Either::Right(window.copies(a, b)))
    }

    pub fn links(&self, v: usize) -> impl ExactSizeIterator<Item = (usize, Link)> + Clone + '_ {
        self.links[v].iter().map(|&(node, link)| (node as usize, link))
    }

    /// The variables joined to `v` by an edge of this kind.
    pub fn linked(&self, v: usize, kind: Link) -> impl Iterator<Item = usize> + Clone + '_ {
        self.links(v).filter(move |entry| entry.1.has(kind)).map(|entry| entry.0)
    }

    pub fn degree(&self, v: usize) -> usize {
        self.links[v].len()
    }

    /// The neighbour at this place in `v`'s list, with its link.
    pub fn neighbour(&self, v: usize, place: usize) -> (usize, Link) {
        (self.links[v][place].0 as usize, self.links[v][place].1)
    }

    pub fn link(&self, a: usize, b: usize) -> Link {
        self.links(a).find(|entry| entry.0 == b).map_or(Link::NONE, |entry| entry.1)
    }

    pub fn ancestors(&self, v: usize) -> &FixedBitSet {
        &self.ancestors[v]
    }

    /// Changes the edges alone: nothing is checked, and ancestry is not updated.
    pub fn set_link(&mut self, a: usize, b: usize, link: Link) {
        for (v, other, link) in [(a, b as u32, link), (b, a as u32, link.reversed())] {
            let list = &mut self.links[v];
            match list.iter().position(|entry| entry.0 == other) {
                Some(at) if link == Link::NONE => drop(list.swap_remove(at)),
                Some(at) => list[at].1 = link,
                None if link == Link::NONE => {}
                None => list.push((other, link)),
            }
        }
    }

    /// Whether the knowledge allows this pair this link, whatever the rest of the graph.
    pub fn permits(&self, a: usize, b: usize, link: Link) -> bool {
        let allowed = |known: &Constraints, from: usize, to: usize, present: bool| match present {
            true if from >= known.observed && known.unconfounded.contains(to) => false,
            true => !known.non_parents[to][from],
            false => !known.required_arrows.contains(&(from, to)),
        };
        self.constraints.is_none_or(|known| {
            allowed(known, a, b, link.has(Link::FORWARD))
                && allowed(known, b, a, link.has(Link::BACKWARD))
                && (!link.has(Link::HIDDEN) || known.may_confound(a, b))
                && known.window.as_ref().is_none_or(|window| window.may_link(a, b))
        })
    }

    /// Whether the current edges lead from `v` back to itself.
    pub fn has_cycle_through(&mut self, v: usize) -> bool {
        self.visited.clear();
        self.queue.clear();
        self.queue.push_back(v);
        while let Some(child) = self.queue.pop_back() {
            for &(parent, _) in self.links[child].iter().filter(|entry| entry.1.has(Link::BACKWARD)) {
                if parent as usize == v {
                    return true;
                }
                if self.visited.insert(parent as usize) {
                    self.queue.push_back(parent as usize);
                }
            }
        }
        false
    }

    /// Brings ancestry up to date after the parents of `heads` changed, reporting each variable whose
    /// ancestors change. The graph must be acyclic.
    pub fn update_ancestry(
        &mut self,
        heads: impl IntoIterator<Item = usize>,
        mut changed: impl FnMut(usize),
    ) {
        self.queue.clear();
        self.queue.extend(heads.into_iter().filter(|&v| !self.queued.put(v)));
        while let Some(v) = self.queue.pop_front() {
            self.queued.remove(v);
            self.scratch.clear();
            self.scratch.insert(v);
            for &(parent, _) in self.links[v].iter().filter(|entry| entry.1.has(Link::BACKWARD)) {
                self.scratch.union_with(&self.ancestors[parent as usize]);
            }
            if self.scratch.as_slice() != self.ancestors[v].as_slice() {
                std::mem::swap(&mut self.scratch, &mut self.ancestors[v]);
                changed(v);
                let children = self.links[v].iter().filter(|entry| entry.1.has(Link::FORWARD));
                self.queue
                    .extend(children.map(|entry| entry.0 as usize).filter(|&child| !self.queued.put(child)));
            }
        }
    }

    /// Whether the paths still obey the knowledge, given the variables whose ancestors changed.
    pub fn obeys(&self, changed: &[usize]) -> bool {
        self.constraints.is_none_or(|known| {
            changed.iter().all(|&v| self.ancestors[v].is_disjoint(&known.non_ancestors[v]))
                && known.required_ancestry.iter().all(|&(a, b)| self.ancestors[b][a])
                && !inducing::joins_any(self, known)
        })
    }

    /// Gives a pair a new link, unless that closes a cycle or disobeys the knowledge.
    fn try_link(&mut self, a: usize, b: usize, link: Link) -> bool {
        let closes_cycle = link.has(Link::FORWARD) && self.ancestors[a][b]
            || link.has(Link::BACKWARD) && self.ancestors[b][a];
        if closes_cycle || !self.permits(a, b, link) {
            return false;
        }
        let old = self.link(a, b);
        let changed = self.relink(a, b, link);
        let obeys = self.obeys(&changed);
        if !obeys {
            self.relink(a, b, old);
        }
        obeys
    }

    /// Gives a pair and its copies a link that closes no cycle, and returns the variables whose ancestors change.
    fn relink(&mut self, a: usize, b: usize, link: Link) -> Vec<usize> {
        let mut changed = Vec::new();
        self.copies(a, b).for_each(|(a, b)| self.set_link(a, b, link));
        self.update_ancestry(self.copies(a, b).flat_map(<[usize; 2]>::from), |v| changed.push(v));
        changed
    }

    pub fn to_causal(&self) -> CausalGraph {
        let pairs = |kind| (0..self.variables()).flat_map(move |a| self.linked(a, kind).map(move |b| (a, b)));
        CausalGraph::new(self.variables(), pairs(Link::FORWARD), pairs(Link::HIDDEN).filter(|(a, b)| a < b))
            .expect("no edit that closes a cycle is kept")
    }
}
