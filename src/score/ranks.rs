//! The normal scores of a column's ranks, in time proportional to its length.

use std::borrow::Cow;

use itertools::Itertools;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::encoded::Encoded;
use crate::data::sort_key;

/// A long column is dealt into ranges of about this many values, each of which is sorted within the cache.
const RANGE_LENGTH: usize = 1 << 15;
const MOST_RANGES: usize = 1 << 10;
const SAMPLES_PER_RANGE: usize = 16;
/// The radix sort looks at this many leading bits. The few values that share them are then compared.
const RADIX_BITS: u32 = 24;

/// The standard normal's quantile at the middle of one of `count` equally likely slices.
pub fn normal_quantile(rank: u64, count: u64) -> f64 {
    Normal::standard().inverse_cdf((rank as f64 + 0.5) / count as f64)
}

/// The same as an [`Encoded`] cell.
pub fn normal_score(rank: u64, count: u64) -> i16 {
    (normal_quantile(rank, count) * Encoded::SCALE).round() as i16
}

/// The scores of one column by itself, in which NaN is missing.
pub(crate) fn ranked(numbers: &[f64]) -> Vec<i16> {
    normal_scores(numbers, &[], &mut Scratch::default())
}

pub(super) fn normal_quantiles(count: usize) -> Vec<i16> {
    (0..count)
        .into_par_iter()
        .with_min_len(4096)
        .map(|rank| normal_score(rank as u64, count as u64))
        .collect()
}

/// Memory that serves one column after another: fresh pages cost as much as the sorting.
#[derive(Default)]
pub(super) struct Scratch {
    range_of: Vec<u16>,
    keys: Vec<u64>,
    dealt: Vec<i16>,
}

/// The scores of a column in which NaN is missing, given the quantiles for a `complete` one.
pub(super) fn normal_scores(numbers: &[f64], complete: &[i16], scratch: &mut Scratch) -> Vec<i16> {
    let Scratch { range_of, keys, dealt } = scratch;
    let observed = || numbers.iter().filter(|x| !x.is_nan()).map(|&x| sort_key(x));
    let count = observed().count();
    let quantiles =
        if count == complete.len() { Cow::from(complete) } else { normal_quantiles(count).into() };
    let ranges = count.div_ceil(RANGE_LENGTH).clamp(1, MOST_RANGES);
    let sample = observed().step_by(count / (ranges * SAMPLES_PER_RANGE) + 1).sorted_unstable().collect_vec();
    let limits = (1..ranges).map(|range| sample[range * sample.len() / ranges]).collect_vec();
    range_of.clear();
    range_of.extend(observed().map(|key| limits.partition_point(|&limit| limit <= key) as u16));

    let mut next = vec![0; ranges + 1];
    range_of.iter().for_each(|&range| next[usize::from(range) + 1] += 1);
    (1..=ranges).for_each(|range| next[range] += next[range - 1]);
    let starts = next.clone();
    let take = |next: &mut [usize], range: u16| {
        next[usize::from(range)] += 1;
        next[usize::from(range)] - 1
    };
    keys.resize(count, 0);
    observed().zip(&*range_of).for_each(|(key, &range)| keys[take(&mut next, range)] = key);
    dealt.resize(count, 0);
    for (&start, &end) in starts.iter().tuple_windows() {
        rank(&keys[start..end], &quantiles[start..end], &mut dealt[start..end]);
    }
    next.copy_from_slice(&starts);
    let mut gathered = range_of.iter().map(|&range| dealt[take(&mut next, range)]);
    let score = |x: &f64| if x.is_nan() { None } else { gathered.next() };
    numbers.iter().map(score).map(|score| score.unwrap_or(Encoded::MISSING_NUMBER)).collect()
}

/// Hands out the quantiles in the keys' order. Tied values share the mean of theirs, which is what a normal
/// variable cut into those groups has as its mean in each.
fn rank(keys: &[u64], quantiles: &[i16], scores: &mut [i16]) {
    let (least, most) =
        keys.iter().fold((u64::MAX, 0), |(least, most), &key| (key.min(least), key.max(most)));
    let shift = (u64::BITS - most.saturating_sub(least).leading_zeros()).saturating_sub(RADIX_BITS);
    let mut order = keys.iter().map(|key| ((key - least) >> shift) as u32).zip(0u32..).collect_vec();
    radsort::sort_by_key(&mut order, |entry| entry.0);
    let (key, mut rank) = (|entry: &(u32, u32)| keys[entry.1 as usize], 0);
    for close in order.chunk_by_mut(|a, b| a.0 == b.0) {
        if let [(_, only)] = close {
            scores[*only as usize] = quantiles[rank];
            rank += 1;
            continue;
        }
        close.sort_unstable_by_key(key);
        for tied in close.chunk_by(|a, b| key(a) == key(b)) {
            let sum: i64 = quantiles[rank..][..tied.len()].iter().map(|&quantile| i64::from(quantile)).sum();
            tied.iter().for_each(|entry| scores[entry.1 as usize] = (sum / tied.len() as i64) as i16);
            rank += tied.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn scores_follow_the_ranks_and_ties_share_their_mean() {
        let (quantiles, scratch) = (normal_quantiles(5), &mut Scratch::default());
        assert_eq!(quantiles, [-5249, -2148, 0, 2148, 5249]);
        let scores =
            normal_scores(&[1e300, -0.0, f64::NAN, -7.0, 0.0, -1e-300], &normal_quantiles(6), scratch);
        assert_eq!(scores, [5249, 1074, Encoded::MISSING_NUMBER, -5249, 1074, -2148]);
        let close = [1f64.next_up().next_up(), 1.0, 1f64.next_up(), 1.0, 1f64.next_down()];
        assert_eq!(normal_scores(&close, &quantiles, scratch), [5249, -1074, 2148, -1074, -5249]);
    }

    #[test]
    fn a_long_column_gets_the_scores_of_a_plain_sort() {
        let mut random = rand_xoshiro::SplitMix64::seed_from_u64(1);
        let mut draw = |row: usize| match (row % 7, random.random_range(-5.0..5.0f64)) {
            (0, _) => f64::NAN,
            (1 | 2, _) => 0.0,
            (3, x) => (100.0 * x).round(),
            (4, x) => 1e9 + x * 1e-4,
            (_, x) => x.powi(9),
        };
        let numbers = (0..4 * RANGE_LENGTH).map(&mut draw).collect_vec();
        let sorted =
            numbers.iter().map(|x| x + 0.0).filter(|x| !x.is_nan()).sorted_by(f64::total_cmp).collect_vec();
        let sums = normal_quantiles(sorted.len())
            .into_iter()
            .scan(0, |sum, q| Some(*sum + i64::from(q)).inspect(|new| *sum = *new));
        let sums = [0].into_iter().chain(sums).collect_vec();
        let plain = |x: &f64| {
            let (below, through) = (sorted.partition_point(|y| y < x), sorted.partition_point(|y| y <= x));
            (sums[through] - sums[below])
                .checked_div((through - below) as i64)
                .map_or(Encoded::MISSING_NUMBER, |q| q as i16)
        };
        assert!(
            normal_scores(&numbers, &[], &mut Scratch::default()) == numbers.iter().map(plain).collect_vec()
        );
    }
}
