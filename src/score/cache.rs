//! A fixed-size cache of scores that threads share without locks.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

const WAYS: usize = 4;
const MOST_ENTRIES: usize = 1 << 23;

/// One cache line of entries (key xor value, value). A torn write fails the key test and so is a miss.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([(AtomicU64, AtomicU64); WAYS]);

/// A set's key is the xor of random 64-bit keys of its members. Clones share the entries.
///
/// A value depends on its key alone, so what is cached, and by which thread, never changes an answer.
#[derive(Clone)]
pub(crate) struct Cache {
    pub keys: Vec<u64>,
    buckets: Arc<[Bucket]>,
}

impl Cache {
    pub fn new(variables: usize, entries_each: usize) -> Self {
        let mut random = SplitMix64::seed_from_u64(0);
        let keys = (0..variables).map(|_| random.next_u64()).collect();
        let entries = (variables * entries_each).next_power_of_two().clamp(WAYS, MOST_ENTRIES);
        Self { keys, buckets: (0..entries / WAYS).map(|_| Bucket::default()).collect() }
    }

    #[inline]
    pub fn set_key(&self, members: impl Iterator<Item = usize>) -> u64 {
        members.fold(0, |key, v| key ^ self.keys[v])
    }

    /// The key of the evidence for `child` given the parents whose key this is.
    #[inline]
    pub fn family_key(&self, child: usize, parents: u64) -> u64 {
        parents ^ self.keys[child].rotate_left(17)
    }

    /// Caches any number that a well-mixed, non-zero key determines.
    #[inline]
    pub fn remember(&self, key: u64, compute: impl FnOnce() -> f64) -> f64 {
        self.recall(key).unwrap_or_else(|| self.fill(key, compute))
    }

    #[inline]
    pub fn recall(&self, key: u64) -> Option<f64> {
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

/// A key for a pair of keys. It folds a 128-bit product, so that every bit of both reaches every bit of the result.
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15)
        * u128::from(b.wrapping_mul(0xd6e8_feb8_6659_fd93) ^ 0xa076_1d64_78bd_642f);
    (product >> 64) as u64 ^ product as u64
}
