//! m-separation, and the inducing paths that no set can block (Richardson and Spirtes 2002).

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::CausalGraph;
use super::reach::reach;

impl CausalGraph {
    /// Whether `given` m-separates `x` from `y`. In a DAG this is d-separation.
    pub fn separated(&self, x: usize, y: usize, given: &[usize]) -> bool {
        let nodes = self.node_count();
        let mut conditioned = FixedBitSet::with_capacity(nodes);
        conditioned.extend(given.iter().copied());
        // State 2v is "at v by a tail" and 2v + 1 "at v by an arrowhead". A walk may revisit nodes,
        // so it passes a collider only if that is itself conditioned on.
        let reached = reach(2 * nodes, [2 * x], |state| {
            let (v, by_arrowhead) = (state / 2, state % 2 == 1);
            let by_tail_open = !conditioned[v];
            let by_head_open = conditioned[v] == by_arrowhead;
            let down = self.children(v).iter().filter(move |_| by_tail_open).map(|&w| 2 * w + 1);
            let up = self.parents(v).iter().map(|&w| 2 * w);
            let across = self.spouses(v).iter().map(|&w| 2 * w + 1);
            down.chain(up.chain(across).filter(move |_| by_head_open))
        });
        !reached[2 * y] && !reached[2 * y + 1]
    }

    /// A minimal set that m-separates `x` from `y`, if any set does.
    pub fn separator(&self, x: usize, y: usize) -> Option<Vec<usize>> {
        let inside = self.ancestors([x, y]);
        // Among ancestors, separation is that of the augmented graph: one end's neighbours there suffice.
        let blanket = |of: usize| {
            let children = self.children(of).iter().copied().chain([of]).filter(|&v| inside[v]);
            let district = self.district_within(children, |v| inside[v]);
            let members =
                district.ones().chain(district.ones().flat_map(|v| self.parents(v).iter().copied()));
            members.filter(|&v| v != x && v != y).sorted_unstable().dedup().collect_vec()
        };
        let mut separator = blanket(x);
        if !self.separated(x, y, &separator) {
            return None;
        }
        for v in separator.clone() {
            let without = separator.iter().copied().filter(|&w| w != v).collect_vec();
            if self.separated(x, y, &without) {
                separator = without;
            }
        }
        Some(separator)
    }

    /// One that holds in a window of time too, where earlier steps are out of sight and their effects seem independent: the
    /// parents of both ends screen those off.
    pub(crate) fn screening_separator(&self, x: usize, y: usize) -> Option<Vec<usize>> {
        let others = |nodes: Vec<usize>| {
            nodes.into_iter().filter(|&v| v != x && v != y).sorted().dedup().collect_vec()
        };
        let with_parents = others([&self.separator(x, y)?, self.parents(x), self.parents(y)].concat());
        Some(if self.separated(x, y, &with_parents) {
            with_parents
        } else {
            others(self.ancestors([x, y]).ones().collect())
        })
    }

    /// Whether hidden causes join the two in a way that no set blocks: by an inducing path into both.
    pub fn are_confounded(&self, a: usize, b: usize) -> bool {
        let by_chain = || {
            let ancestors = self.ancestors([a, b]);
            self.district_within([a], |v| ancestors[v])[b]
        };
        !self.spouses(a).is_empty() && !self.spouses(b).is_empty() && by_chain()
    }

    fn district_within(
        &self,
        start: impl IntoIterator<Item = usize>,
        inside: impl Fn(usize) -> bool,
    ) -> FixedBitSet {
        reach(self.node_count(), start, |v| self.spouses(v).iter().copied().filter(|&w| inside(w)))
    }

    /// The pairs that share no edge and that no set separates, given [`Self::ancestor_sets`].
    pub(super) fn induced_pairs(&self, ancestors: &[FixedBitSet]) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        for district in self.districts().into_iter().filter(|district| district.len() > 1) {
            let parents = district.iter().flat_map(|&v| self.parents(v));
            let around = district.iter().chain(parents).copied().sorted_unstable().dedup().collect_vec();
            // An inducing path is all colliders, so it runs inside one district, where it ends.
            for (&end, &other) in district.iter().cartesian_product(&around) {
                let joined = self.parents(end).contains(&other)
                    || self.children(end).contains(&other)
                    || self.spouses(end).contains(&other);
                let inside = |v: usize| ancestors[end][v] || ancestors[other][v];
                if end == other || joined || !self.spouses(end).iter().any(|&v| inside(v)) {
                    continue;
                }
                let colliders = self.district_within([end], inside);
                if colliders[other] || self.children(other).iter().any(|&v| colliders[v]) {
                    pairs.push((end, other));
                }
            }
        }
        pairs
    }
}
