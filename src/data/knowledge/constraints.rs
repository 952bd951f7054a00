//! What knowledge means for a graph.

use fixedbitset::FixedBitSet;

/// Consistent background knowledge about the variables `0..n`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraints {
    /// For each variable, those that may not be its ancestors. Closed under the required relations:
    /// if a causes b and a may not cause c, then b may not either.
    pub non_ancestors: Vec<FixedBitSet>,
    /// For each variable, those that may not be its direct causes, the non-ancestors included.
    pub non_parents: Vec<FixedBitSet>,
    /// The pairs (cause, effect) that a directed path must join, the required arrows included.
    pub required_ancestry: Vec<(usize, usize)>,
    /// The pairs (cause, effect) that an arrow must join.
    pub required_arrows: Vec<(usize, usize)>,
    /// The arrows of one DAG that obeys all of the above.
    pub witness: Vec<(usize, usize)>,
}
