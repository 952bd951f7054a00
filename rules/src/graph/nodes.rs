//! Nodes, which are the numbers 0 to 4, with their sets, pairs and relabellings.

use std::ops::Sub;

use derive_more::{BitAnd, BitOr};

/// The largest graph for which the rules are established.
pub const MAX_NODES: usize = 5;

/// The unordered pairs, listed so that those of a smaller graph come first.
pub(crate) const PAIRS: [(u8, u8); 10] =
    [(0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3), (0, 4), (1, 4), (2, 4), (3, 4)];

/// The place in [`PAIRS`] of two distinct nodes, given in either order.
#[inline]
pub(crate) fn pair_index(a: u8, b: u8) -> usize {
    let (low, high) = (usize::from(a.min(b)), usize::from(a.max(b)));
    high * (high - 1) / 2 + low
}

/// The unordered pairs of a graph with this many nodes.
pub(crate) fn pairs(nodes: usize) -> impl Iterator<Item = (u8, u8)> {
    PAIRS.into_iter().take_while(move |&(_, high)| usize::from(high) < nodes)
}

/// The default name of a node.
pub(crate) fn letter(node: u8) -> char {
    char::from(b'A'.wrapping_add(node))
}

/// The positions of the ones in a mask, rising.
#[inline]
pub(crate) fn set_bits(mut mask: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// A set of nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, BitAnd, BitOr)]
pub struct NodeSet(pub(crate) u8);

impl NodeSet {
    pub(crate) const EMPTY: Self = Self(0);

    pub(crate) fn all(nodes: usize) -> Self {
        Self((1 << nodes) - 1)
    }

    pub(crate) fn only(node: u8) -> Self {
        Self(1 << node)
    }

    /// The members, rising.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        set_bits(self.0.into()).map(|node| node as u8)
    }

    pub(crate) fn contains(self, node: u8) -> bool {
        self.0 >> node & 1 == 1
    }

    pub(crate) fn with(self, node: u8) -> Self {
        self | Self::only(node)
    }

    pub(crate) fn without(self, node: u8) -> Self {
        self - Self::only(node)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(crate) fn is_subset(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    pub(crate) fn subsets(self) -> impl Iterator<Item = Self> {
        let next =
            move |subset: &Self| (*subset != self).then(|| Self(subset.0.wrapping_sub(self.0) & self.0));
        std::iter::successors(Some(Self::EMPTY), next)
    }
}

impl FromIterator<u8> for NodeSet {
    fn from_iter<I: IntoIterator<Item = u8>>(nodes: I) -> Self {
        nodes.into_iter().fold(Self::EMPTY, Self::with)
    }
}

impl Sub for NodeSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// A permutation of the nodes: entry `v` is the new name of `v`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relabelling(pub(crate) [u8; MAX_NODES]);

impl Relabelling {
    /// Every permutation of the first `nodes` nodes, the identity first.
    pub(crate) fn all(nodes: usize) -> Vec<Self> {
        let mut found = vec![Self([0, 1, 2, 3, 4])];
        for last in 1..nodes {
            for index in 0..found.len() {
                for other in 0..last {
                    let mut swapped = found[index];
                    swapped.0.swap(other, last);
                    found.push(swapped);
                }
            }
        }
        found
    }

    pub(crate) fn of(self, node: u8) -> u8 {
        self.0[usize::from(node)]
    }
}
