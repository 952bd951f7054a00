//! Latent projection (Verma and Pearl; Appendix I of Acharya et al.).

use itertools::Itertools;

use super::reach::reach;
use super::{CausalGraph, GraphError};

impl CausalGraph {
    /// The graph over the `observed` nodes alone, node `i` of the result being `observed[i]`.
    ///
    /// `a -> b` stands for a directed path through hidden nodes, and `a <-> b` for a path into both
    /// ends whose inner nodes are hidden non-colliders.
    pub fn project(&self, observed: &[usize]) -> Result<CausalGraph, GraphError> {
        let nodes = self.node_count();
        let mut place = vec![None; nodes];
        for (i, &v) in observed.iter().enumerate() {
            *place.get_mut(v).ok_or(GraphError::UnknownNode(v))? = Some(i);
        }
        let first_observed = |start: &[usize]| -> Vec<usize> {
            let through_hidden = |v: usize| if place[v].is_none() { self.children(v) } else { &[] };
            let reached = reach(nodes, start.iter().copied(), |v| through_hidden(v).iter().copied());
            reached.ones().filter_map(|v| place[v]).collect()
        };
        let mut directed = Vec::new();
        let mut bidirected = Vec::new();
        for (v, place) in place.iter().enumerate() {
            let effects = first_observed(self.children(v));
            match *place {
                Some(cause) => directed.extend(effects.into_iter().map(|effect| (cause, effect))),
                None => bidirected.extend(effects.into_iter().array_combinations().map(|[a, b]| (a, b))),
            }
        }
        for (a, b) in self.bidirected() {
            let pairs = first_observed(&[a]).into_iter().cartesian_product(first_observed(&[b]));
            bidirected.extend(pairs.filter(|(x, y)| x != y));
        }
        CausalGraph::new(observed.len(), directed, bidirected)
    }
}
