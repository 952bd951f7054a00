//! Questions of conditional independence, and m-separation, of which d-separation is a special case.

use derive_more::{BitAnd, BitOr, BitXor};

use super::nodes::{NodeSet, PAIRS, pair_index, pairs, set_bits};

/// The question whether two nodes are independent given some of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CiQuery {
    /// The lower node.
    pub x: u8,
    /// The higher node.
    pub y: u8,
    /// The conditioning set, which holds neither.
    pub given: NodeSet,
}

impl CiQuery {
    /// Orders the two nodes, and leaves them out of the conditioning set.
    pub(crate) fn new(a: u8, b: u8, given: NodeSet) -> Self {
        Self { x: a.min(b), y: a.max(b), given: given.without(a).without(b) }
    }

    /// Every query about one pair.
    pub(crate) fn about(a: u8, b: u8, nodes: usize) -> impl Iterator<Item = Self> {
        NodeSet::all(nodes).without(a).without(b).subsets().map(move |given| Self::new(a, b, given))
    }

    pub(crate) fn all(nodes: usize) -> impl Iterator<Item = Self> {
        pairs(nodes).flat_map(move |(x, y)| Self::about(x, y, nodes))
    }

    /// The same pair, given another set.
    pub(crate) fn given(self, given: NodeSet) -> Self {
        Self::new(self.x, self.y, given)
    }

    /// The pair and the conditioning set together.
    pub(crate) fn nodes(self) -> NodeSet {
        self.given.with(self.x).with(self.y)
    }

    /// The same pair, with one node taken out of the conditioning set.
    pub(crate) fn without(self, node: u8) -> Self {
        self.given(self.given.without(node))
    }

    /// The queries from each of the pair to a third node, given the rest of the same set.
    pub(crate) fn legs(self, via: u8) -> [Self; 2] {
        [Self::new(self.x, via, self.given), Self::new(via, self.y, self.given)]
    }

    /// Eight numbers a pair: the conditioning set, with the pair's own two bits cut out.
    fn index(self) -> usize {
        let cut = |mask: u8, bit: u8| (mask & ((1 << bit) - 1)) | (mask >> (bit + 1) << bit);
        8 * pair_index(self.x, self.y) + usize::from(cut(cut(self.given.0, self.y), self.x))
    }

    fn from_index(index: usize) -> Self {
        let gap = |mask: u8, bit: u8| (mask & ((1 << bit) - 1)) | (mask >> bit << (bit + 1));
        let (x, y) = PAIRS[index / 8];
        Self { x, y, given: NodeSet(gap(gap(index as u8 % 8, x), y)) }
    }
}

/// A set of queries, such as those that a graph answers with "separated".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, BitAnd, BitOr, BitXor)]
pub(crate) struct QuerySet(u128);

impl QuerySet {
    pub(crate) fn contains(self, query: CiQuery) -> bool {
        self.0 >> query.index() & 1 == 1
    }

    pub(crate) fn is_subset(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// The other queries on this many nodes.
    pub(crate) fn complement(self, nodes: usize) -> Self {
        CiQuery::all(nodes).filter(|&query| !self.contains(query)).collect()
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = CiQuery> {
        set_bits(self.0).map(CiQuery::from_index)
    }
}

impl FromIterator<CiQuery> for QuerySet {
    fn from_iter<I: IntoIterator<Item = CiQuery>>(queries: I) -> Self {
        Self(queries.into_iter().fold(0, |bits, query| bits | 1 << query.index()))
    }
}

/// Whether no walk joins the pair on which exactly the colliders are given. Such a walk exists just when
/// an open path does: it goes down from a collider to its given descendant, and comes back. Undirected edges
/// lead to the `neighbours`.
pub(super) fn m_separated(
    parents: &[NodeSet],
    spouses: &[NodeSet],
    neighbours: &[NodeSet],
    query: CiQuery,
) -> bool {
    // The nodes that a walk has entered at an edge's tail, and at an arrowhead.
    let (mut at_tail, mut at_head) = (NodeSet::only(query.x), NodeSet::EMPTY);
    loop {
        let before = (at_tail, at_head);
        let leave_by_tail = (at_tail | at_head) - query.given;
        let leave_by_head = (at_tail - query.given) | (at_head & query.given);
        for (v, (&parents, &spouses)) in (0..).zip(parents.iter().zip(spouses)) {
            if leave_by_head.contains(v) {
                at_tail = at_tail | parents;
                at_head = at_head | spouses;
            }
            if !(parents & leave_by_tail).is_empty() {
                at_head = at_head.with(v);
            }
        }
        for (_, &neighbours) in (0..).zip(neighbours).filter(|&(v, _)| leave_by_tail.contains(v)) {
            at_tail = at_tail | neighbours;
        }
        if (at_tail | at_head).contains(query.y) {
            return false;
        }
        if before == (at_tail, at_head) {
            return true;
        }
    }
}
