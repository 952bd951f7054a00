//! Parallel tempering, region by region.
//!
//! Two large graphs never trade places whole, since some part of the hotter one is always bad. So
//! the chains trade each connected region in which they differ on its own. The regions are the
//! same after a trade as before, which makes it reversible.

use petgraph::unionfind::UnionFind;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::chain::{Chain, HOPELESS, passes};
use super::dense::DenseSet;
use super::estimate::Edit;
use super::moves::{Edits, step};
use super::prior::{Prior, Tempered};
use crate::discover::draft::{Draft, Link};
use crate::score::Scores;
use crate::tuning;

/// From this many variables, or this many cells to count, a sweep is long enough to hand to another thread.
const PARALLEL_VARIABLES: usize = 100;
const PARALLEL_CELLS: usize = 1_000_000;
/// Log weights that differ by less than this are equal.
pub const ROUNDING: f64 = 1e-6;

/// A cold chain, whose graphs are the samples, and a hot one.
pub struct Ladder<'a> {
    chains: [(Chain<'a>, Xoshiro256PlusPlus); 2],
    candidates: &'a [Vec<usize>],
    dense: &'a [DenseSet],
    prior: Prior,
    is_parallel: bool,
}

impl<'a> Ladder<'a> {
    pub fn new(
        starts: &[Draft<'a>],
        scores: &'a Scores<'a>,
        candidates: &'a [Vec<usize>],
        dense: &'a [DenseSet],
        prior: Prior,
        mut random: Xoshiro256PlusPlus,
    ) -> Self {
        let chains = [0, 1].map(|rung| {
            let (start, target) =
                (starts[rung % starts.len()].clone(), Tempered::new(prior, tuning::TEMPERATURES[rung]));
            (Chain::new(start, scores, target), random.fork())
        });
        let is_parallel =
            candidates.len() >= PARALLEL_VARIABLES || scores.rows() * candidates.len() >= PARALLEL_CELLS;
        Self { chains, candidates, dense, prior, is_parallel }
    }

    pub fn coldest(&self) -> &Chain<'a> {
        &self.chains[0].0
    }

    pub fn prior(&self) -> Prior {
        self.prior
    }

    /// Fits the prior to this ladder's own graph, so that no ladder learns from another.
    pub fn fit_prior(&mut self) {
        self.prior = Prior::from_graph(self.coldest().graph());
        for ((chain, _), temperature) in self.chains.iter_mut().zip(tuning::TEMPERATURES) {
            chain.retarget(Tempered::new(self.prior, temperature));
        }
    }

    /// Each chain takes its `steps` around each variable and one in each dense set. Then they trade.
    pub fn sweep(&mut self, steps: [usize; 2]) {
        let (candidates, dense) = (self.candidates, self.dense);
        let sweep = |((chain, random), steps): (&mut (Chain, Xoshiro256PlusPlus), usize)| {
            for (v, candidates) in candidates.iter().enumerate() {
                let steps = if chain.graph().is_past(v) { 0 } else { steps };
                (0..steps).for_each(|_| step(chain, v, candidates, random));
            }
            dense.iter().for_each(|set| set.redraw(chain, random));
        };
        if self.is_parallel {
            self.chains.par_iter_mut().zip(steps).for_each(sweep);
        } else {
            self.chains.iter_mut().zip(steps).for_each(sweep);
        }
        let [(cold, random), (hot, _)] = &mut self.chains;
        trade(cold, hot, random);
    }

    /// Takes over each region in which `other` is better. This is search, not sampling.
    pub fn adopt(&mut self, other: &Draft) {
        adopt(&mut self.chains[0].0, other);
    }
}

/// Takes over each region in which `other` is better.
pub fn adopt(chain: &mut Chain, other: &Draft) {
    regions(chain.graph(), other).iter().for_each(|region| improve(chain, region));
}

/// Makes the edits if the graph gains by them.
pub fn improve(chain: &mut Chain, edits: &[Edit]) {
    let first = chain.propose(edits);
    if first > HOPELESS && first + chain.settle() > ROUNDING { chain.accept() } else { chain.reject() }
}

fn trade(cold: &mut Chain, hot: &mut Chain, random: &mut Xoshiro256PlusPlus) {
    for forth in regions(cold.graph(), hot.graph()) {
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

/// The edits that turn one graph into another, region by region. Two pairs are in
/// one region if both change the edges into some variable.
pub fn regions(first: &Draft, second: &Draft) -> Vec<Edits> {
    let mut regions = UnionFind::new(first.variables());
    let mut pairs = Vec::new();
    for a in 0..first.variables() {
        let later = |entry: &(usize, Link)| a < entry.0 && first.is_current(a, entry.0);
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
    pairs.chunk_by(|p, q| p.0 == q.0).map(|region| region.iter().map(|pair| pair.1).collect()).collect()
}
