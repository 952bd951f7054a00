//! The ranks of a column that is held in parts, from histograms that merge exactly.
//!
//! A bucket holds the numbers whose sort keys agree but for their last bits, as few as the budget allows. So a
//! histogram depends only on the numbers, never on how they were split, and a column with few distinct values
//! gets its exact ranks. Buckets that blur too much are split by a further pass.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::data::sort_key;
use crate::score::{Encoded, normal_quantile, normal_score};

/// The variance that buckets may take from the normal scores, times their budget: 1e-6 for 65,536 of them.
/// A partial correlation is biased by about as much, and 100 million rows can only detect 4e-4.
const TOLERANCE: f64 = 0.065;
/// A bucket that is split gets at least this much of the budget.
const FEWEST_PIECES: usize = 16;

/// The least and the greatest key in a bucket, and how many there are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Bucket {
    low: u64,
    high: u64,
    count: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Histogram {
    buckets: Vec<Bucket>,
    /// The number of last bits in which a bucket's keys may differ.
    shift: u32,
    budget: usize,
}

impl Histogram {
    /// Joins sorted buckets, by the least shift from `least` up that keeps to the budget.
    fn new(sorted: impl Iterator<Item = Bucket> + Clone, least: u32, budget: usize) -> Self {
        // Neighbours stay apart under any shift below the length of their keys' difference.
        let mut gaps = [0; 65];
        sorted
            .clone()
            .tuple_windows()
            .for_each(|(a, b)| gaps[64 - (a.low ^ b.low).leading_zeros() as usize] += 1);
        let fits = |shift: &u32| gaps[*shift as usize + 1..].iter().sum::<usize>() < budget;
        let shift = (least..63).find(fits).unwrap_or(63);
        let join = |a: Bucket, b: Bucket| match a.low >> shift == b.low >> shift {
            true => Ok(Bucket { low: a.low, high: a.high.max(b.high), count: a.count + b.count }),
            false => Err((a, b)),
        };
        Self { buckets: sorted.coalesce(join).collect(), shift, budget }
    }

    pub fn merge(&self, other: &Self) -> Self {
        let sorted = self.buckets.iter().merge_by(&other.buckets, |a, b| a.low <= b.low);
        Self::new(sorted.copied(), self.shift.max(other.shift), self.budget)
    }
}

/// What is known of one column's ranks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ranks {
    buckets: Vec<Bucket>,
    /// The positions of the buckets to split next, in order.
    rough: Vec<usize>,
    /// Each bucket's normal score, once none is rough.
    scores: Vec<i16>,
    /// The most buckets that one pass may add.
    budget: usize,
}

impl Ranks {
    pub fn new(budget: usize) -> Self {
        let all = Bucket { low: 0, high: u64::MAX, count: 0 };
        Self { buckets: vec![all], rough: vec![0], scores: Vec::new(), budget: budget.max(FEWEST_PIECES) }
    }

    pub fn is_settled(&self) -> bool {
        self.rough.is_empty()
    }

    /// One part's histogram within each rough bucket.
    pub fn histograms(&self, numbers: &[f64]) -> Vec<Histogram> {
        let rough = self.rough.iter().map(|&at| self.buckets[at]).collect_vec();
        let is_rough =
            |key: &u64| rough.get(rough.partition_point(|b| b.high < *key)).is_some_and(|b| b.low <= *key);
        let keys = numbers.iter().filter(|x| !x.is_nan()).map(|&x| sort_key(x));
        let keys = keys.filter(is_rough).sorted_unstable().collect_vec();
        let within = |bucket: &Bucket| {
            let span = keys.partition_point(|&key| key < bucket.low)
                ..keys.partition_point(|&key| key <= bucket.high);
            let single = |&key: &u64| Bucket { low: key, high: key, count: 1 };
            Histogram::new(keys[span].iter().map(single), 0, self.budget / rough.len())
        };
        rough.iter().map(within).collect()
    }

    /// Splits the rough buckets by the whole column's histograms.
    pub fn refined(&self, histograms: &[Histogram]) -> Self {
        if self.is_settled() {
            return self.clone();
        }
        let pieces = |(at, bucket)| match self.rough.binary_search(&at) {
            Ok(found) => &histograms[found].buckets[..],
            Err(_) => std::slice::from_ref(bucket),
        };
        let buckets = self.buckets.iter().enumerate().flat_map(pieces).copied().collect_vec();
        let rough = roughest(&buckets, self.budget);
        let scores = if rough.is_empty() { normal_scores(&buckets) } else { Vec::new() };
        Self { buckets, rough, scores, budget: self.budget }
    }

    /// The normal scores of one part's numbers. The ranks must be settled.
    pub fn encode(&self, numbers: &[f64]) -> Vec<i16> {
        let lows = self.buckets.iter().skip(1).map(|bucket| bucket.low).collect_vec();
        let score = |&number: &f64| {
            let key = sort_key(number);
            let found = self.scores.get(lows.partition_point(|&low| low <= key)).filter(|_| !number.is_nan());
            found.copied().unwrap_or(Encoded::MISSING_NUMBER)
        };
        numbers.iter().map(score).collect()
    }
}

/// Each bucket's span of ranks.
fn spans(buckets: &[Bucket]) -> impl Iterator<Item = std::ops::Range<u64>> {
    buckets.iter().scan(0, |next, bucket| Some(std::mem::replace(next, *next + bucket.count)..*next))
}

/// The buckets that lose the most variance, if together they lose too much.
fn roughest(buckets: &[Bucket], budget: usize) -> Vec<usize> {
    let total: u64 = buckets.iter().map(|bucket| bucket.count).sum();
    let loss = |(at, (bucket, ranks)): (usize, (&Bucket, std::ops::Range<u64>))| {
        let width = || normal_quantile(ranks.end - 1, total) - normal_quantile(ranks.start, total);
        (bucket.low < bucket.high).then(|| (bucket.count as f64 / total as f64 * width().powi(2) / 12.0, at))
    };
    let losses = buckets.iter().zip(spans(buckets)).enumerate().filter_map(loss).collect_vec();
    let tolerance = TOLERANCE / budget as f64;
    if losses.iter().map(|loss| loss.0).sum::<f64>() <= tolerance {
        return Vec::new();
    }
    let worst = losses.iter().sorted_by(|a, b| b.0.total_cmp(&a.0)).take(budget / FEWEST_PIECES);
    worst.filter(|loss| loss.0 > tolerance / losses.len() as f64 / 2.0).map(|loss| loss.1).sorted().collect()
}

/// Each bucket gets the mean of its ranks' scores, as tied values do in memory. The scores are whole numbers
/// that rise with the rank, so the sums go by runs of equal ones, however many rows there are.
fn normal_scores(buckets: &[Bucket]) -> Vec<i16> {
    let total: u64 = buckets.iter().map(|bucket| bucket.count).sum();
    let score = |rank: u64| i64::from(normal_score(rank, total));
    let mean = |mut ranks: std::ops::Range<u64>| {
        let (count, last, mut sum) = (ranks.end - ranks.start, score(ranks.end - 1), 0);
        while !ranks.is_empty() {
            let (first, mut within, mut past) = (score(ranks.start), ranks.start, ranks.end);
            while first != last && past - within > 1 {
                let middle = within.midpoint(past);
                *(if score(middle) == first { &mut within } else { &mut past }) = middle;
            }
            sum += first * (past - ranks.start) as i64;
            ranks.start = past;
        }
        (sum / count as i64) as i16
    };
    spans(buckets).map(mean).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;

    use super::*;
    use crate::score::ranked as in_memory;

    fn in_parts(numbers: &[f64], part: usize, budget: usize) -> Vec<i16> {
        let mut ranks = Ranks::new(budget);
        while !ranks.is_settled() {
            let merge =
                |a: Vec<Histogram>, b: Vec<Histogram>| a.iter().zip(&b).map(|(a, b)| a.merge(b)).collect();
            ranks = ranks
                .refined(&numbers.chunks(part).map(|part| ranks.histograms(part)).reduce(merge).unwrap());
        }
        ranks.encode(numbers)
    }

    fn normal(count: usize) -> Vec<f64> {
        let mut random = rand_xoshiro::SplitMix64::seed_from_u64(1);
        (0..count).map(|_| random.sample(StandardNormal)).collect()
    }

    #[test]
    fn few_distinct_values_get_exactly_the_scores_in_memory() {
        let mut numbers = normal(50_000).iter().map(|x| (x * 100.0).round().max(-50.0)).collect_vec();
        numbers.extend([f64::NAN, -0.0, 1e300, -1e300]);
        assert_eq!(in_parts(&numbers, 777, 1024), in_memory(&numbers));
    }

    #[test]
    fn any_shape_stays_within_the_tolerance_however_it_is_split() {
        let shapes: [fn(f64) -> f64; 5] = [
            |x| x,
            |x| x.tanh(),
            |x| (30.0 * x).exp(),
            |x| x.max(0.0),
            |x| if x.abs() < 1.5 { 1e9 + x } else { x.signum() * (150.0 * x.abs()).exp() },
        ];
        for (at, shape) in shapes.into_iter().enumerate() {
            let (numbers, budget) = (normal(40_000).into_iter().map(shape).collect_vec(), 2048);
            let found = in_parts(&numbers, 3001, budget);
            assert_eq!(found, in_parts(&numbers, 40_000, budget), "shape {at}");
            let errors =
                found.iter().zip(in_memory(&numbers)).map(|(&a, b)| f64::from(a - b) / Encoded::SCALE);
            let variance = errors.map(|error| error * error).sum::<f64>() / numbers.len() as f64;
            assert!(variance < 2.0 * TOLERANCE / budget as f64, "shape {at}: {variance}");
        }
    }
}
