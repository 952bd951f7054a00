//! A fixed-size cache of set scores that threads share without locks.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::{Augmented, Fit, Set, SetScore};

const WAYS: usize = 4;
/// Entries per variable. A cheap score does better with a cache that the processor's own can hold, while
/// the more rows a count takes, the more it pays to keep it.
const CHEAP_ENTRIES: usize = 1024;
const COSTLY_ENTRIES: (usize, usize) = (2048, 32768);
const MOST_ENTRIES: usize = 1 << 23;

/// One cache line of entries (key xor value, value). A torn write fails the key test and so is a miss.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([(AtomicU64, AtomicU64); WAYS]);

/// A [`SetScore`] with its cache. A set's key is the xor of random 64-bit keys of its members.
///
/// A value depends on its key alone, so what is cached, and by which thread, never changes an answer.
#[derive(Clone)]
pub(crate) struct Scores<'a> {
    score: Arc<dyn SetScore + 'a>,
    keys: Vec<u64>,
    buckets: Arc<[Bucket]>,
}

impl<'a> Scores<'a> {
    pub fn new(score: Arc<dyn SetScore + 'a>) -> Self {
        let mut random = SplitMix64::seed_from_u64(0);
        let keys = (0..score.variables()).map(|_| random.next_u64()).collect();
        let each = if score.is_cheap() {
            CHEAP_ENTRIES
        } else {
            score.rows().clamp(COSTLY_ENTRIES.0, COSTLY_ENTRIES.1)
        };
        let entries = (score.variables() * each).next_power_of_two().clamp(WAYS, MOST_ENTRIES);
        Self { score, keys, buckets: (0..entries / WAYS).map(|_| Bucket::default()).collect() }
    }

    pub fn augmented(&self) -> Option<Augmented<'_>> {
        self.score.augmented()
    }

    /// The scores with the hidden variables that were added to [`Self::augmented`]. They share this cache.
    pub fn with_hidden<'b>(&self, augmented: &Augmented<'b>) -> Scores<'b> {
        let keys = [&self.keys, augmented.keys()].concat();
        Scores { score: augmented.score(), keys, buckets: self.buckets.clone() }
    }

    pub fn variables(&self) -> usize {
        self.keys.len()
    }

    pub fn rows(&self) -> usize {
        self.score.rows()
    }

    pub fn key(&self, v: usize) -> u64 {
        self.keys[v]
    }

    /// f of these distinct variables, in any order.
    #[inline]
    pub fn of(&self, members: impl Iterator<Item = usize> + Clone) -> f64 {
        self.keyed(members.clone().fold(0, |key, v| key ^ self.keys[v]), members)
    }

    /// The same, for a caller that already has the set's key.
    #[inline]
    pub fn keyed(&self, key: u64, members: impl Iterator<Item = usize>) -> f64 {
        if key == 0 { 0.0 } else { self.remember(key, || self.score.log_evidence(&sorted(members))) }
    }

    /// f of a sorted set that is unlikely to be wanted again.
    pub fn uncached(&self, set: &[usize]) -> f64 {
        self.score.log_evidence(set)
    }

    /// The evidence for `child` given `parents` and one of the `candidates`, for each of them in turn.
    pub fn with_each(&self, child: usize, parents: &[usize], candidates: &[usize]) -> Vec<f64> {
        let compute = |candidates: &[usize]| {
            let grown = |&candidate: &usize| {
                let members = parents.iter().copied().chain([candidate]);
                self.of(members.clone().chain([child])) - self.of(members)
            };
            let together = self.score.with_each(child, parents, candidates);
            together.unwrap_or_else(|| candidates.iter().map(grown).collect())
        };
        if self.score.is_cheap() {
            return compute(candidates);
        }
        let shared = parents.iter().fold(0, |key, &v| key ^ self.keys[v]);
        let key = |candidate: usize| self.family_key(child, shared ^ self.keys[candidate]);
        let mut found: Vec<f64> =
            candidates.iter().map(|&v| self.recall(key(v)).unwrap_or(f64::NAN)).collect();
        let unknown: Vec<usize> = (0..found.len()).filter(|&at| found[at].is_nan()).collect();
        let missing: Vec<usize> = unknown.iter().map(|&at| candidates[at]).collect();
        for (at, value) in unknown.into_iter().zip(compute(&missing)) {
            found[at] = self.remember(key(candidates[at]), || value);
        }
        found
    }

    /// The key of the evidence for `child` given the parents whose key this is.
    #[inline]
    pub fn family_key(&self, child: usize, parents: u64) -> u64 {
        parents ^ self.keys[child].rotate_left(17)
    }

    /// The log Bayes factor for an edge between `x` and `y`, given the other parents.
    pub fn dependence(&self, x: usize, y: usize, given: &[usize]) -> f64 {
        let with = |extra: &[usize]| self.of(given.iter().chain(extra).copied());
        with(&[x, y]) - with(&[x]) - with(&[y]) + with(&[])
    }

    /// The likelihood-ratio statistic for that edge, and its degrees of freedom.
    pub fn likelihood_ratio(&self, x: usize, y: usize, given: &[usize]) -> (f64, f64) {
        let signed = [(&[x, y][..], 1.0), (&[x], -1.0), (&[y], -1.0), (&[], 1.0)];
        signed.into_iter().fold((0.0, 0.0), |(statistic, freedom), (extra, sign)| {
            let fit = self.fit(given.iter().chain(extra).copied());
            (statistic + sign * 2.0 * fit.log_likelihood, freedom + sign * fit.parameters)
        })
    }

    /// The evidence for `child` given `parents`.
    pub fn family(&self, child: usize, parents: impl Iterator<Item = usize> + Clone) -> f64 {
        self.of(parents.clone().chain([child])) - self.of(parents)
    }

    fn fit(&self, members: impl Iterator<Item = usize>) -> Fit {
        let set = sorted(members);
        if set.is_empty() { Fit::default() } else { self.score.fit(&set) }
    }

    /// Caches any number that a well-mixed, non-zero key determines.
    #[inline]
    pub fn remember(&self, key: u64, compute: impl FnOnce() -> f64) -> f64 {
        self.recall(key).unwrap_or_else(|| self.fill(key, compute))
    }

    #[inline]
    fn recall(&self, key: u64) -> Option<f64> {
        self.bucket(key).iter().find_map(|(check, value)| {
            let bits = value.load(Relaxed);
            (check.load(Relaxed) ^ bits == key).then(|| f64::from_bits(bits))
        })
    }

    #[inline]
    fn bucket(&self, key: u64) -> &[(AtomicU64, AtomicU64); WAYS] {
        &self.buckets[key as usize & (self.buckets.len() - 1)].0
    }

    #[inline(never)]
    fn fill(&self, key: u64, compute: impl FnOnce() -> f64) -> f64 {
        let entries = self.bucket(key);
        let found = compute();
        let free = entries.iter().find(|(check, _)| check.load(Relaxed) == 0);
        let (check, value) = free.unwrap_or(&entries[(key >> 32) as usize % WAYS]);
        check.store(key ^ found.to_bits(), Relaxed);
        value.store(found.to_bits(), Relaxed);
        found
    }
}

fn sorted(members: impl Iterator<Item = usize>) -> Set {
    let mut set: Set = members.collect();
    set.sort_unstable();
    set
}

/// A key for a pair of keys. It folds a 128-bit product, so that every bit of both words reaches every bit of the result.
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15)
        * u128::from(b.wrapping_mul(0xd6e8_feb8_6659_fd93) ^ 0xa076_1d64_78bd_642f);
    (product >> 64) as u64 ^ product as u64
}
