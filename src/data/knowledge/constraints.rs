//! What knowledge means for a graph.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use crate::graph::{CausalGraph, Window};

/// Unordered pairs: each variable that is in one, with its partners.
pub type Partners = BTreeMap<usize, FixedBitSet>;

/// Consistent background knowledge about the variables `0..n`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Constraints {
    /// The number of those variables. Any further node of a graph is a hidden one.
    pub observed: usize,
    /// For each variable, those that may not be its ancestors. Closed under the required relations:
    /// if a causes b and a may not cause c, then b may not either.
    pub non_ancestors: Vec<FixedBitSet>,
    /// For each variable, those that may not be its direct causes, the non-ancestors included.
    pub non_parents: Vec<FixedBitSet>,
    /// The pairs (cause, effect) that a directed path must join, the required arrows included.
    pub required_ancestry: Vec<(usize, usize)>,
    /// The pairs (cause, effect) that an arrow must join.
    pub required_arrows: Vec<(usize, usize)>,
    /// The variables that share no hidden cause with any other.
    pub unconfounded: FixedBitSet,
    /// The further pairs that are not [confounded](CausalGraph::are_confounded).
    pub non_spouses: Partners,
    /// The pairs that some set separates.
    pub non_adjacent: Partners,
    /// The arrows of one DAG that obeys all of the above.
    pub witness: Vec<(usize, usize)>,
    /// If the variables are steps of some series: which are. Every edge then holds at every step.
    pub window: Option<Window>,
}

impl Constraints {
    /// No knowledge about so many variables.
    pub fn none(observed: usize) -> Self {
        let none = vec![FixedBitSet::with_capacity(observed); observed];
        Self { observed, non_ancestors: none.clone(), non_parents: none, ..Self::default() }
    }

    /// The same knowledge among so many variables, of which the `v`-th of these is `places[v]`. The places increase.
    pub(crate) fn among(&self, places: &[usize], variables: usize) -> Self {
        let moved = |set: &FixedBitSet| {
            let mut moved = FixedBitSet::with_capacity(variables);
            moved.extend(set.ones().map(|v| places[v]));
            moved
        };
        let pairs = |pairs: &[(usize, usize)]| pairs.iter().map(|&(a, b)| (places[a], places[b])).collect();
        let partners = |all: &Partners| all.iter().map(|(&v, others)| (places[v], moved(others))).collect();
        let mut known = Self {
            required_ancestry: pairs(&self.required_ancestry),
            required_arrows: pairs(&self.required_arrows),
            witness: pairs(&self.witness),
            unconfounded: moved(&self.unconfounded),
            non_spouses: partners(&self.non_spouses),
            non_adjacent: partners(&self.non_adjacent),
            ..Self::none(variables)
        };
        for (v, &place) in places.iter().enumerate() {
            (known.non_ancestors[place], known.non_parents[place]) =
                (moved(&self.non_ancestors[v]), moved(&self.non_parents[v]));
        }
        known
    }

    /// Forbids every path from `cause` to `effect`, without drawing the consequences.
    pub(crate) fn deny_ancestry(&mut self, cause: usize, effect: usize) {
        self.non_ancestors[effect].insert(cause);
        self.non_parents[effect].insert(cause);
    }

    /// What it still says of tails and arrowheads if any variable may cause the selection: it forbids no tail.
    pub(crate) fn allowing_selection(&self) -> Self {
        let Self { non_ancestors, non_parents, .. } = Self::none(self.observed);
        Self { non_ancestors, non_parents, ..self.clone() }
    }

    /// Whether the two may share a hidden cause.
    pub fn may_confound(&self, a: usize, b: usize) -> bool {
        !self.unconfounded.contains(a) && !self.unconfounded.contains(b) && !holds(&self.non_spouses, a, b)
    }

    /// Whether the two may be adjacent.
    pub fn may_join(&self, a: usize, b: usize) -> bool {
        !(holds(&self.non_adjacent, a, b) || self.is_randomised(a) && self.is_randomised(b))
    }

    /// Whether nothing causes the variable, hidden or not.
    pub fn is_randomised(&self, v: usize) -> bool {
        self.unconfounded.contains(v) && self.non_parents[v].count_ones(..) + 1 == self.observed
    }

    /// Whether a graph on the observed variables obeys it all.
    pub fn admit(&self, graph: &CausalGraph) -> bool {
        let ancestors = graph.ancestor_sets();
        ancestors.iter().zip(&self.non_ancestors).all(|(found, denied)| found.is_disjoint(denied))
            && graph.directed().all(|(a, b)| !self.non_parents[b][a])
            && self.required_ancestry.iter().all(|&(a, b)| ancestors[b][a])
            && self.required_arrows.iter().all(|(a, b)| graph.parents(*b).contains(a))
            && self.admit_hidden_causes(graph)
            && pairs(&self.non_adjacent).all(|(a, b)| graph.separator(a, b).is_some())
    }

    pub(crate) fn admit_hidden_causes(&self, graph: &CausalGraph) -> bool {
        self.unconfounded.ones().all(|v| graph.spouses(v).is_empty())
            && pairs(&self.non_spouses).all(|(a, b)| !graph.are_confounded(a, b))
    }
}

fn holds(partners: &Partners, a: usize, b: usize) -> bool {
    partners.get(&a).is_some_and(|others| others.contains(b))
}

/// Each pair once, the smaller variable first.
fn pairs(partners: &Partners) -> impl Iterator<Item = (usize, usize)> + '_ {
    partners.iter().flat_map(|(&a, others)| others.ones().filter(move |&b| a < b).map(move |b| (a, b)))
}
