//! Parallel tempering, region by region.
//!
//! Two large graphs never trade places whole, since some part of the hotter one is always bad. So
//! neighbouring chains trade each connected region in which they differ on its own. The regions are the
//! same after a trade as before, which makes it reversible.

use petgraph::unionfind::UnionFind;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::chain::{Chain, passes};
use super::estimate::Edit;
use super::moves::{Edits, redraw_triangles, step};
use super::prior::{Prior, Tempered};
use crate::discover::draft::{Draft, Link};
use crate::score::Scores;

const TEMPERATURES: [f64; 2] = [1.0, 1.5];
const CLEARLY_BETTER: f64 = 3.0;
/// From this many variables, or this many cells to count, a sweep is long enough to hand to another thread.
const PARALLEL_VARIABLES: usize = 100;
const PARALLEL_CELLS: usize = 1_000_000;

/// Chains from the coldest, whose graphs are the samples, to the hottest.
pub struct Ladder<'a> {
    chains: Vec<(Chain<'a>, Xoshiro256PlusPlus)>,
    candidates: &'a [Vec<usize>],
    is_parallel: bool,
}

impl<'a> Ladder<'a> {
    pub fn new(
        starts: impl Iterator<Item = Draft<'a>>,
        scores: &'a Scores<'a>,
        candidates: &'a [Vec<usize>],
        prior: Prior,
        mut random: Xoshiro256PlusPlus,
    ) -> Self {
        let chains = starts.zip(TEMPERATURES).map(|(start, temperature)| {
            (Chain::new(start, scores, Tempered::new(prior, temperature)), random.fork())
        });
        let is_parallel =
            candidates.len() >= PARALLEL_VARIABLES || scores.rows() * candidates.len() >= PARALLEL_CELLS;
        Self { chains: chains.collect(), candidates, is_parallel }
    }

    pub fn coldest(&self) -> &Chain<'a> {
        &self.chains[0].0
    }

    pub fn set_prior(&mut self, prior: Prior) {
        for ((chain, _), temperature) in self.chains.iter_mut().zip(TEMPERATURES) {
            chain.retarget(Tempered::new(prior, temperature));
        }
    }

    /// Takes `steps` steps around each variable in each chain, then lets neighbouring chains trade.
    pub fn sweep(&mut self, steps: usize) {
        let candidates = self.candidates;
        let sweep = |(chain, random): &mut (Chain, Xoshiro256PlusPlus)| {
            for (v, candidates) in candidates.iter().enumerate() {
                (0..steps).for_each(|_| step(chain, v, candidates, random));
            }
        };
        if self.is_parallel {
            self.chains.par_iter_mut().for_each(sweep);
        } else {
            self.chains.iter_mut().for_each(sweep);
        }
        for rung in (1..self.chains.len()).rev() {
            let (colder, hotter) = self.chains.split_at_mut(rung);
            let (cold, random) = &mut colder[rung - 1];
            trade(cold, &mut hotter[0].0, random);
        }
    }

    /// Offers the coldest chain a way out of each triangle. This is search, not sampling.
    pub fn redraw_triangles(&mut self) {
        let (chain, random) = &mut self.chains[0];
        (0..chain.graph().variables()).for_each(|v| redraw_triangles(chain, v, random));
    }

    /// Takes over each region in which `other` is clearly better. This is search, not sampling.
    pub fn adopt(&mut self, other: &Draft) {
        let chain = &mut self.chains[0].0;
        for region in differences(chain.graph(), other).chunk_by(|p, q| p.0 == q.0) {
            let first = chain.propose(&region.iter().map(|entry| entry.1).collect::<Edits>());
            if first.is_finite() && first + chain.settle() > CLEARLY_BETTER {
                chain.accept();
            } else {
                chain.reject();
            }
        }
    }
}

fn trade(cold: &mut Chain, hot: &mut Chain, random: &mut Xoshiro256PlusPlus) {
    for region in differences(cold.graph(), hot.graph()).chunk_by(|p, q| p.0 == q.0) {
        let forth: Edits = region.iter().map(|entry| entry.1).collect();
        let back: Edits = forth.iter().map(|edit| Edit { old: edit.new, new: edit.old, ..*edit }).collect();
        if passes(cold.propose(&forth) + hot.propose(&back), 1.0, random)
            && passes(cold.settle() + hot.settle(), 1.0, random)
        {
            cold.accept();
            hot.accept();
        } else {
            cold.reject();
            hot.reject();
        }
    }
}

/// The edits that turn one graph into another, sorted by the number of their region. Two pairs are in
/// one region if both change the edges into some variable.
fn differences(first: &Draft, second: &Draft) -> Vec<(usize, Edit)> {
    let mut regions = UnionFind::new(first.variables());
    let mut pairs = Vec::new();
    for a in 0..first.variables() {
        let later = |entry: &(usize, Link)| a < entry.0;
        let changed = first
            .links(a)
            .filter(later)
            .map(|(b, link)| (b, link, second.link(a, b)))
            .filter(|(_, x, y)| x != y);
        let added = second.links(a).filter(later).filter(|entry| first.link(a, entry.0) == Link::NONE);
        for (b, x, y) in changed.chain(added.map(|(b, link)| (b, Link::NONE, link))) {
            let head = if x.difference(y) == Link::FORWARD { b } else { a };
            if x.difference(y) != Link::BACKWARD {
                regions.union(head, b);
            }
            pairs.push((head, Edit { a, b, old: x, new: y }));
        }
    }
    pairs.iter_mut().for_each(|pair| pair.0 = regions.find_mut(pair.0));
    pairs.sort_by_key(|pair| pair.0);
    pairs
}
