//! Columns as the scores see them: category codes, and the normal scores of ranks.

use std::borrow::Cow;

use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::data::{Column, MISSING, Values};

/// A column ready for scoring.
#[derive(Clone, Debug)]
pub(crate) enum Encoded<'a> {
    /// Normal scores in units of 1/[`Encoded::SCALE`]. Sums of products of whole numbers are exact, so
    /// the order of the rows, the threads and the processor cannot change a score.
    Continuous(Vec<i16>),
    Discrete {
        codes: Cow<'a, [u16]>,
        levels: usize,
    },
}

impl Encoded<'_> {
    pub const SCALE: f64 = 4096.0;
    pub const MISSING_NUMBER: i16 = i16::MIN;

    pub fn rows(&self) -> usize {
        match self {
            Self::Continuous(scores) => scores.len(),
            Self::Discrete { codes, .. } => codes.len(),
        }
    }

    /// A cell's normal score or code.
    pub fn cell(&self, row: usize) -> i32 {
        match self {
            Self::Continuous(scores) => scores[row].into(),
            Self::Discrete { codes, .. } => codes[row].into(),
        }
    }

    pub fn set_cell(&mut self, row: usize, cell: i32) {
        match self {
            Self::Continuous(scores) => scores[row] = cell as i16,
            Self::Discrete { codes, .. } => codes.to_mut()[row] = cell as u16,
        }
    }

    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Continuous(scores) => scores[row] == Self::MISSING_NUMBER,
            Self::Discrete { codes, .. } => codes[row] == MISSING,
        }
    }

    /// The number of Gaussian coordinates: one, or an indicator for every level but the first.
    pub fn width(&self) -> usize {
        match self {
            Self::Continuous(_) => 1,
            Self::Discrete { levels, .. } => levels.saturating_sub(1),
        }
    }
}

pub(crate) fn encode<'a>(columns: &[&'a Column]) -> Vec<Encoded<'a>> {
    let longest = columns.iter().find_map(|column| match &column.values {
        Values::Continuous(numbers) => Some(numbers.len()),
        Values::Discrete { .. } => None,
    });
    let shared = normal_quantiles(longest.unwrap_or(0));
    let encode_one = |column: &&'a Column| match &column.values {
        Values::Continuous(numbers) => Encoded::Continuous(normal_scores(numbers, &shared)),
        Values::Discrete { levels, codes } => Encoded::Discrete { codes: codes.into(), levels: levels.len() },
    };
    columns.par_iter().map(encode_one).collect()
}

/// The standard normal's quantiles at the middles of `count` equally likely slices.
fn normal_quantiles(count: usize) -> Vec<i16> {
    let quantile = |rank: usize| Normal::standard().inverse_cdf((rank as f64 + 0.5) / count as f64);
    (0..count)
        .into_par_iter()
        .with_min_len(4096)
        .map(|rank| (quantile(rank) * Encoded::SCALE).round() as i16)
        .collect()
}

/// Tied values share the mean of their ranks' scores, which is what a normal variable cut into those
/// groups has as its mean in each.
fn normal_scores(numbers: &[f64], complete: &[i16]) -> Vec<i16> {
    let order = rank_order(numbers);
    let quantiles = if order.len() == complete.len() {
        Cow::from(complete)
    } else {
        normal_quantiles(order.len()).into()
    };
    let mut scores = vec![Encoded::MISSING_NUMBER; numbers.len()];
    let mut rank = 0;
    let row_bits = row_bits(numbers.len());
    let row = |entry: u64| (entry & row_bits) as usize;
    for tied in order.chunk_by(|&a, &b| a ^ b <= row_bits && numbers[row(a)] == numbers[row(b)]) {
        let score = match &quantiles[rank..rank + tied.len()] {
            &[only] => only,
            several => (several.iter().map(|&q| i64::from(q)).sum::<i64>() / tied.len() as i64) as i16,
        };
        tied.iter().for_each(|&entry| scores[row(entry)] = score);
        rank += tied.len();
    }
    scores
}

/// The low bits that hold a row. With 24 of them, the radix sort has five bytes left to pass over.
fn row_bits(rows: usize) -> u64 {
    (rows.next_power_of_two() as u64 - 1).max(u64::from(u32::MAX >> 8))
}

/// The observed cells in rising order. Each is one word, which sorts fastest: the leading bits of its
/// number, then its row.
fn rank_order(numbers: &[f64]) -> Vec<u64> {
    // Adding zero turns -0 into 0. Flipping bits makes integer order agree with the numbers'.
    let key = |x: f64| match (x + 0.0).to_bits() {
        negative if negative >> 63 == 1 => !negative,
        positive => positive | 1 << 63,
    };
    let row_bits = row_bits(numbers.len());
    let mut order = Vec::with_capacity(numbers.len());
    order.extend(
        numbers.iter().zip(0..).filter(|(x, _)| !x.is_nan()).map(|(&x, row)| key(x) & !row_bits | row),
    );
    radsort::sort_by_key(&mut order, |entry| entry >> row_bits.count_ones());
    for close in order.chunk_by_mut(|a, b| a ^ b <= row_bits).filter(|close| close.len() > 1) {
        close.sort_unstable_by_key(|entry| key(numbers[(entry & row_bits) as usize]));
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_follow_the_ranks_and_ties_share_their_mean() {
        let quantiles = normal_quantiles(5);
        assert_eq!(quantiles, [-5249, -2148, 0, 2148, 5249]);
        let scores = normal_scores(&[1e300, -0.0, f64::NAN, -7.0, 0.0, -1e-300], &normal_quantiles(6));
        assert_eq!(scores, [5249, 1074, Encoded::MISSING_NUMBER, -5249, 1074, -2148]);
        let close = [1f64.next_up().next_up(), 1.0, 1f64.next_up(), 1.0, 1f64.next_down()];
        assert_eq!(normal_scores(&close, &quantiles), [5249, -1074, 2148, -1074, -5249]);
    }
}
