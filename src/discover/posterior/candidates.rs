//! Where local evidence says that edges may be: the guide for the search and for the sampler's proposals.

use itertools::Itertools;
use rayon::prelude::*;

use crate::discover::local::Skeleton;
use crate::graph::Window;
use crate::tuning;

/// A variable's candidate parents fit in one mask.
pub const MOST_CANDIDATES: usize = 64;

/// For each variable, the others that it may be adjacent to, the likeliest first: its neighbours in the
/// skeleton, then theirs, then those that it is most associated with. The past of a series has none.
pub fn candidates(skeleton: &Skeleton, window: Option<&Window>) -> Vec<Vec<usize>> {
    let of = |v: usize| {
        let strongest = |nodes: &mut dyn Iterator<Item = usize>, count: usize| {
            let ranked = nodes
                .filter(|&w| w != v && window.is_none_or(|own| own.lag(v) == 0 && own.may_link(v, w)))
                .map(|w| (skeleton.association(v, w), w));
            ranked
                .k_smallest_relaxed_by(count, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)))
                .map(|entry| entry.1)
                .collect_vec()
        };
        let first = strongest(&mut skeleton.neighbours(v).iter().copied(), MOST_CANDIDATES);
        let count = tuning::USUAL_CANDIDATES.max(2 * first.len()).min(MOST_CANDIDATES);
        let second =
            strongest(&mut first.iter().flat_map(|&w| skeleton.neighbours(w)).copied().unique(), count);
        let associated = strongest(&mut (0..skeleton.variables()), count);
        first.into_iter().chain(second.into_iter().interleave(associated)).unique().take(count).collect()
    };
    (0..skeleton.variables()).into_par_iter().map(of).collect()
}
