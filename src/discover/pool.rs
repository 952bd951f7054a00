//! The one rule by which the samples and the lemmas give a statement its probability: a weighted mean.
//!
//! The samples weigh whole graphs, but trust their scores and can all miss the same mode. The lemmas assume less, and
//! fail in other places. So a statement is sure only if they back it too.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::local::Logic;
use super::local::Proposition::{self, Cause, CauseEither, NotCause};
use super::posterior::{Draw, MarkCounts, OptimalDag};
use super::result::Opinions;
use crate::tuning;

impl Opinions {
    /// The probability that they give together.
    pub fn pooled(&self) -> f64 {
        self.samples
            + tuning::LOCAL_WEIGHT * (self.local - self.samples)
            + tuning::GLOBAL_WEIGHT * (self.global - self.samples)
    }
}

/// The three sources.
pub(super) struct Pool<'a> {
    pub draws: &'a [Draw],
    /// The marks of the draws.
    pub counts: &'a MarkCounts,
    pub logic: &'a Logic<'a>,
    pub udags: &'a [OptimalDag],
}

/// The weights for a cause and against it. What they leave is undecided.
type Verdict = [f64; 2];

fn chance([cause, no_cause]: Verdict) -> f64 {
    (1.0 + cause - no_cause) / 2.0
}

impl Pool<'_> {
    /// What each source makes of each proposition.
    pub fn opinions(&self, asked: &[Proposition]) -> Vec<Opinions> {
        let pair = |proposition: &Proposition| match *proposition {
            Cause(a, b) | NotCause(a, b) | CauseEither(a, b, _) => (a, b),
        };
        let read = self.read_udags(&asked.iter().map(pair).collect_vec());
        let opinions = |(proposition, count, read): (&Proposition, u32, Verdict)| {
            // Laplace's rule: a few hundred draws cannot show certainty.
            let samples = f64::from(count + 1) / (self.draws.len() + 2) as f64;
            let ((a, b), global) = (pair(proposition), chance(read));
            let verdict = self.local(a, b);
            // Local evidence is sought only about adjacent pairs, so elsewhere its silence says nothing.
            let sought = if verdict == [0.0; 2] { self.counts.p_adjacent(a, b) } else { 1.0 };
            let local = sought * chance(verdict) + (1.0 - sought) * global;
            match proposition {
                Cause(..) => Opinions { samples, local, global },
                NotCause(..) => Opinions { samples, local: 1.0 - local, global: 1.0 - global },
                CauseEither(..) => {
                    Opinions { samples, local: chance([self.weight(*proposition), 0.0]), global: samples }
                }
            }
        };
        izip!(asked, self.draws_with(asked), read).map(opinions).collect()
    }

    /// The shares of the marks, pooled by the same weights. Whether a pair is adjacent stays as it was sampled.
    pub fn marks(&self) -> MarkCounts {
        let ends = self.counts.pairs().flat_map(|(a, b)| [(a, b), (b, a)]).collect_vec();
        let mut pooled = self.counts.clone();
        for (&(at, other), read) in izip!(&ends, self.read_udags(&ends)) {
            let local = self.local(at, other);
            let [tail, arrow] =
                [0, 1].map(|mark| tuning::LOCAL_WEIGHT * local[mark] + tuning::GLOBAL_WEIGHT * read[mark]);
            pooled.blend(
                at,
                other,
                [tail, arrow, tuning::LOCAL_WEIGHT + tuning::GLOBAL_WEIGHT - tail - arrow],
            );
        }
        pooled
    }

    fn weight(&self, proposition: Proposition) -> f64 {
        self.logic.step_for(proposition).map_or(0.0, |step| self.logic.steps[step].weight)
    }

    fn local(&self, a: usize, b: usize) -> Verdict {
        [self.weight(Cause(a, b)), self.weight(NotCause(a, b)).max(self.weight(Cause(b, a)))]
    }

    /// For each pair, the shares of the uDAGs that show the first to cause the second, and not to.
    fn read_udags(&self, pairs: &[(usize, usize)]) -> Vec<Verdict> {
        let places = (0..pairs.len()).sorted_by_key(|&at| pairs[at]).collect_vec();
        let of_cause = |places: &[usize]| {
            let cause = pairs[places[0]].0;
            let read =
                self.udags.iter().map(|dag| (dag.effects(cause), dag.possible_effects(cause))).collect_vec();
            let verdict = |effect: usize| {
                let shown = read.iter().filter(|own| own.0[effect]).count();
                let refuted = read.iter().filter(|own| !own.1[effect]).count();
                [shown, refuted].map(|count| count as f64 / read.len().max(1) as f64)
            };
            places.iter().map(|&at| (at, verdict(pairs[at].1))).collect_vec()
        };
        let found: Vec<_> =
            places.par_chunk_by(|&x, &y| pairs[x].0 == pairs[y].0).flat_map_iter(of_cause).collect();
        found.into_iter().sorted_by_key(|entry| entry.0).map(|entry| entry.1).collect()
    }

    /// The number of draws in which each proposition holds.
    fn draws_with(&self, asked: &[Proposition]) -> Vec<u32> {
        let count = |mut counts: Vec<u32>, draw: &Draw| {
            let ancestors = draw.causes.anterior_sets();
            for (count, proposition) in counts.iter_mut().zip(asked) {
                *count += u32::from(proposition.holds(&ancestors));
            }
            counts
        };
        let zeros = || vec![0; asked.len()];
        self.draws
            .par_iter()
            .fold(zeros, count)
            .reduce(zeros, |a, b| a.iter().zip(b).map(|(x, y)| x + y).collect())
    }
}
