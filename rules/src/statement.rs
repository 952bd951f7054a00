//! Logical causal statements, and sets of them.

use derive_more::{BitAnd, BitOr, BitXor, Display};

use crate::graph::{MAX_NODES, NodeSet, PAIRS, Relabelling, SmallMag, letter, pair_index, pairs, set_bits};

/// A claim about the true MAG. "Cause" means ancestor, direct or not.
///
/// It prints in the short form of `table.txt`, with the nodes named A to E.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Statement {
    /// No edge joins the two nodes. The lower comes first.
    #[display("{}/{}", letter(*_0), letter(*_1))]
    NonAdjacent(u8, u8),
    /// The first node is no cause of the second.
    #[display("{}!>{}", letter(*_0), letter(*_1))]
    NotCause(u8, u8),
    /// The first node is a cause of the second.
    #[display("{}=>{}", letter(*_0), letter(*_1))]
    Cause(u8, u8),
    /// The first node is a cause of at least one of the other two. The lower of those comes first.
    #[display("{}=>{}|{}", letter(*_0), letter(*_1), letter(*_2))]
    CauseEither(u8, u8, u8),
}

use Statement::{Cause, CauseEither, NonAdjacent, NotCause};

/// The place of `node` among the nodes other than `from`.
#[inline]
fn rank(node: u8, from: u8) -> u8 {
    node - u8::from(node > from)
}

#[inline]
fn unrank(rank: u8, from: u8) -> u8 {
    rank + u8::from(rank >= from)
}

impl Statement {
    /// The number of statements on five nodes. Smaller graphs use the same numbering.
    pub const COUNT: usize = 80;

    /// `NonAdjacent` takes 0..10, `NotCause` 10..30, `Cause` 30..50 and `CauseEither` 50..80.
    ///
    /// The statement's nodes must be distinct and below five.
    #[inline]
    pub fn index(self) -> usize {
        match self {
            NonAdjacent(a, b) => pair_index(a, b),
            NotCause(from, to) => 10 + usize::from(4 * from + rank(to, from)),
            Cause(from, to) => 30 + usize::from(4 * from + rank(to, from)),
            CauseEither(from, a, b) => 50 + 6 * usize::from(from) + pair_index(rank(a, from), rank(b, from)),
        }
    }

    /// The inverse of [`Statement::index`].
    ///
    /// # Panics
    /// If the index is not below [`Statement::COUNT`].
    #[inline]
    pub fn from_index(index: usize) -> Statement {
        let ordered_pair = |place: usize| (place as u8 / 4, unrank(place as u8 % 4, place as u8 / 4));
        match index {
            0..10 => NonAdjacent(PAIRS[index].0, PAIRS[index].1),
            10..30 => NotCause(ordered_pair(index - 10).0, ordered_pair(index - 10).1),
            30..50 => Cause(ordered_pair(index - 30).0, ordered_pair(index - 30).1),
            50..Self::COUNT => {
                let (from, (a, b)) = ((index as u8 - 50) / 6, PAIRS[(index - 50) % 6]);
                CauseEither(from, unrank(a, from), unrank(b, from))
            }
            _ => panic!("there is no statement number {index}"),
        }
    }

    /// Whether the nodes are distinct and below five.
    #[inline]
    fn is_well_formed(self) -> bool {
        let distinct = |a: u8, b: u8| a != b && usize::from(a.max(b)) < MAX_NODES;
        match self {
            NonAdjacent(a, b) | NotCause(a, b) | Cause(a, b) => distinct(a, b),
            CauseEither(from, a, b) => distinct(from, a) && distinct(from, b) && distinct(a, b),
        }
    }

    /// "`from` causes some member of `effects`", if that set has one or two nodes.
    pub(crate) fn causes_some(from: u8, effects: NodeSet) -> Option<Self> {
        let mut effects = effects.iter();
        match (effects.next(), effects.next(), effects.next()) {
            (Some(to), None, _) => Some(Cause(from, to)),
            (Some(a), Some(b), None) => Some(CauseEither(from, a, b)),
            _ => None,
        }
    }

    /// The inverse of [`Statement::causes_some`].
    pub(crate) fn cause_and_effects(self) -> Option<(u8, NodeSet)> {
        match self {
            Cause(from, to) => Some((from, NodeSet::only(to))),
            CauseEither(from, a, b) => Some((from, NodeSet::only(a).with(b))),
            NonAdjacent(..) | NotCause(..) => None,
        }
    }

    pub(crate) fn relabelled(self, relabelling: Relabelling) -> Self {
        let new = |node| relabelling.of(node);
        match self {
            NonAdjacent(a, b) => NonAdjacent(new(a).min(new(b)), new(a).max(new(b))),
            NotCause(from, to) => NotCause(new(from), new(to)),
            Cause(from, to) => Cause(new(from), new(to)),
            CauseEither(from, a, b) => CauseEither(new(from), new(a).min(new(b)), new(a).max(new(b))),
        }
    }
}

/// A set of statements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BitAnd, BitOr, BitXor)]
pub struct StatementSet(pub(crate) u128);

impl StatementSet {
    /// A mask with the bit of each member's [`Statement::index`] set.
    #[inline]
    pub fn bits(self) -> u128 {
        self.0
    }

    /// Whether the statement is a member.
    #[inline]
    pub fn contains(self, statement: Statement) -> bool {
        statement.is_well_formed() && self.0 >> statement.index() & 1 == 1
    }

    /// The members, by rising index.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Statement> {
        set_bits(self.0).map(Statement::from_index)
    }

    /// Everything that is true of one MAG.
    pub(crate) fn true_of(mag: SmallMag) -> Self {
        let dag = mag.directed;
        let ancestors: [_; MAX_NODES] = std::array::from_fn(|v| dag.ancestors(dag.parents[v]));
        Self::given(dag.len(), |v| ancestors[usize::from(v)], |a, b| mag.adjacent(a, b))
    }

    /// Those that hold if each of so many nodes has these ancestors.
    pub(crate) fn given(
        nodes: usize,
        ancestors: impl Fn(u8) -> NodeSet,
        adjacent: impl Fn(u8, u8) -> bool,
    ) -> Self {
        let ancestry =
            |from, to| if ancestors(to).contains(from) { Cause(from, to) } else { NotCause(from, to) };
        let of_pair = |(a, b)| {
            let causes = (ancestors(a) | ancestors(b)).without(a).without(b).iter();
            let absence = (!adjacent(a, b)).then_some(NonAdjacent(a, b));
            causes
                .map(move |from| CauseEither(from, a, b))
                .chain(absence)
                .chain([ancestry(a, b), ancestry(b, a)])
        };
        pairs(nodes).flat_map(of_pair).collect()
    }
}

impl FromIterator<Statement> for StatementSet {
    fn from_iter<I: IntoIterator<Item = Statement>>(statements: I) -> Self {
        Self(statements.into_iter().fold(0, |bits, statement| bits | 1 << statement.index()))
    }
}
