//! A move between dense classes.
//!
//! Where nearly every pair is adjacent, a class holds thousands of graphs, and few of them are one edit from another
//! class. So the links among four such variables are also drawn all afresh, whatever they were.

use itertools::Itertools;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::chain::{Chain, passes};
use super::estimate::Edit;
use super::moves::{BOWS, Edits};
use crate::discover::draft::Link;

const LINKS: [Link; 6] = [Link::NONE, Link::FORWARD, Link::BACKWARD, Link::HIDDEN, BOWS[0], BOWS[1]];
/// The weight of each link for a pair that is adjacent in the skeleton, and for one that is not.
const IF_ADJACENT: [u32; 6] = [10, 10, 10, 7, 2, 2];
const IF_APART: [u32; 6] = [120, 10, 10, 7, 2, 2];

/// The pairs among four variables, each with the chances of its links.
pub struct DenseSet(Vec<(usize, usize, WeightedIndex<u32>)>);

impl DenseSet {
    /// Each variable with its three likeliest neighbours, if at most one pair among them is not `adjacent`.
    pub fn all(candidates: &[Vec<usize>], adjacent: impl Fn(usize, usize) -> bool) -> Vec<Self> {
        let pair = |[a, b]: [usize; 2]| {
            let weights = if adjacent(a, b) { IF_ADJACENT } else { IF_APART };
            (a, b, WeightedIndex::new(weights).expect("the weights are positive"))
        };
        let around =
            |(v, near): (usize, &Vec<usize>)| Some(near.get(..3)?.iter().copied().chain([v]).sorted());
        let dense = |members: Vec<usize>| {
            let pairs = members.into_iter().array_combinations();
            let gaps = pairs.clone().filter(|&[a, b]| !adjacent(a, b)).count();
            (gaps <= 1).then(|| Self(pairs.map(pair).collect()))
        };
        candidates
            .iter()
            .enumerate()
            .filter_map(around)
            .map(Vec::from_iter)
            .unique()
            .filter_map(dense)
            .collect()
    }

    /// One step of an independence sampler. The quick estimate is skipped: it is poor where districts are large.
    pub fn redraw(&self, chain: &mut Chain, random: &mut Xoshiro256PlusPlus) {
        let (mut edits, mut odds) = (Edits::new(), 1.0);
        for &(a, b, ref law) in &self.0 {
            let weight = |link| {
                LINKS
                    .into_iter()
                    .zip(law.weights())
                    .find(|entry| entry.0 == link)
                    .map_or(0.0, |entry| f64::from(entry.1))
            };
            let (old, new) = (chain.graph().link(a, b), LINKS[law.sample(random)]);
            odds *= weight(old) / weight(new);
            edits.extend((old != new).then_some(Edit { a, b, old, new }));
        }
        let first = chain.propose(&edits);
        let accepted = first.is_finite() && passes(first + chain.settle() + odds.ln(), 1.0, random);
        if accepted { chain.accept() } else { chain.reject() }
    }
}
