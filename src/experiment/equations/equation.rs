//! One variable's distribution given some others.

use std::collections::BTreeMap;

use itertools::{Itertools, chain, izip};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use super::term::{Columns, Term, sum};
use crate::data::Variable;
use crate::stats::logistic::chance;

/// A table of noise spans the normal scores from minus this to this, evenly.
pub(super) const NOISE_REACH: f64 = 3.0;

/// The rows that are to count when a number is given.
const NEAREST: usize = 10;

/// A number is its mean plus its spread times noise. A category has log odds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Equation {
    pub variable: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mean: Vec<Term>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spread: Vec<Term>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub least_spread: Option<f64>,
    /// The noise's quantiles. Without any, it is standard normal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub noise: Vec<f64>,
    /// Of each level after the first, against all those before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub log_odds: Vec<Vec<Term>>,
    /// The rows that it was fitted to, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    /// What they showed of each other variable: the two ends of each stretch of its numbers, or the positions of its levels.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub seen: BTreeMap<String, Vec<f64>>,
    /// Sums of the causes that were 0 in all of them, in units of one cause's spread. Their effects were never apart.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ties: Vec<Vec<Term>>,
}

impl Equation {
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        chain!(&self.mean, &self.spread, self.log_odds.iter().chain(&self.ties).flatten())
    }

    /// The variables that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &String> {
        self.terms()
            .flat_map(|term| &term.of)
            .map(|factor| factor.variable())
            .chain(self.seen.keys())
            .unique()
    }

    /// Whether it has the parts that its variable needs, and no others.
    pub fn fits(&self, variable: &Variable) -> bool {
        if variable.is_continuous() {
            let has_numbers = !(self.mean.is_empty() && self.spread.is_empty());
            has_numbers && self.log_odds.is_empty() && self.noise.len() != 1 && self.noise.is_sorted()
        } else {
            self.log_odds.len() + 1 == variable.levels.len() && self.mean.is_empty() && self.spread.is_empty()
        }
    }

    /// The same with weights drawn from their errors.
    pub fn shaken(&self, random: &mut impl Rng) -> Self {
        let mut shaken = self.clone();
        for terms in chain!([&mut shaken.mean, &mut shaken.spread], &mut shaken.log_odds) {
            let errors = terms.iter().map(|term| term.error.len()).max().unwrap_or(0);
            let normals: Vec<f64> = (0..errors).map(|_| random.sample(StandardNormal)).collect();
            for term in terms {
                term.weight += izip!(&term.error, &normals).map(|(error, z)| error * z).sum::<f64>();
            }
        }
        shaken
    }

    /// The variable's value in each row, where its noise has these normal scores.
    pub fn draw(&self, variable: &Variable, scores: &[f64], columns: &Columns) -> Vec<f64> {
        let rows = scores.len();
        if variable.is_continuous() {
            let parts = izip!(sum(&self.mean, rows, columns), self.spreads(rows, columns), scores);
            return parts.map(|(mean, spread, &score)| mean + spread * self.noise_at(score)).collect();
        }
        let (below, normal) = (self.chances_up_to(rows, columns), Normal::standard());
        let level = |(row, &score): (usize, &f64)| {
            let uniform = normal.cdf(score);
            below.partition_point(|chances| chances[row] < uniform) as f64
        };
        scores.iter().enumerate().map(level).collect()
    }

    /// The density or the chance of this value in each row, up to a common factor.
    pub fn likelihood(&self, variable: &Variable, value: f64, rows: usize, columns: &Columns) -> Vec<f64> {
        if variable.is_continuous() {
            let means = sum(&self.mean, rows, columns);
            // Where the noise is so small that hardly a row would count, the nearest ones do.
            let is_within = means.iter().any(|&mean| mean < value) && means.iter().any(|&mean| mean > value);
            let nearest =
                means.iter().map(|mean| (mean - value).abs()).k_smallest_by(NEAREST, f64::total_cmp).last();
            let blur = nearest
                .filter(|_| is_within)
                .map_or(0.0, |distance| distance / 2.0 + f64::MIN_POSITIVE.sqrt());
            let density = |(mean, spread): (f64, f64)| match spread > blur {
                true => self.noise_density((value - mean) / spread) / spread,
                false if is_within => bell((value - mean) / blur) / blur,
                false => 0.0,
            };
            return izip!(means, self.spreads(rows, columns)).map(density).collect();
        }
        let (below, level) = (self.chances_up_to(rows, columns), value as usize);
        (0..rows)
            .map(|row| below[level][row] - level.checked_sub(1).map_or(0.0, |last| below[last][row]))
            .collect()
    }

    pub(super) fn spreads(&self, rows: usize, columns: &Columns) -> Vec<f64> {
        let floored = |spread: f64| self.least_spread.map_or(spread, |least| spread.max(least)).abs();
        sum(&self.spread, rows, columns).into_iter().map(floored).collect()
    }

    /// For each level and row, the chance of that level or an earlier one.
    fn chances_up_to(&self, rows: usize, columns: &Columns) -> Vec<Vec<f64>> {
        let mut chances = vec![vec![1.0; rows]];
        for terms in self.log_odds.iter().rev() {
            let earlier = izip!(&chances[chances.len() - 1], sum(terms, rows, columns));
            chances.push(earlier.map(|(up_to, odds)| up_to * chance(-odds)).collect());
        }
        chances.reverse();
        chances
    }

    pub(super) fn noise_at(&self, score: f64) -> f64 {
        let Some(pieces) = self.noise.len().checked_sub(1) else { return score };
        let place = (score + NOISE_REACH) / (2.0 * NOISE_REACH) * pieces as f64;
        let piece = (place as usize).min(pieces - 1);
        self.noise[piece] + (place - piece as f64) * (self.noise[piece + 1] - self.noise[piece])
    }

    fn noise_density(&self, noise: f64) -> f64 {
        let Some(pieces) = self.noise.len().checked_sub(1) else { return bell(noise) };
        let piece = self.noise.partition_point(|&knot| knot <= noise).clamp(1, pieces) - 1;
        // Ties make a piece of no width.
        let least = (self.noise[pieces] - self.noise[0]) / 1000.0 + f64::MIN_POSITIVE;
        let width = (self.noise[piece + 1] - self.noise[piece]).max(least);
        let place = piece as f64 + (noise - self.noise[piece]) / width;
        let score = (2.0 * place / pieces as f64 - 1.0) * NOISE_REACH;
        bell(score) * 2.0 * NOISE_REACH / (pieces as f64 * width)
    }
}

fn bell(score: f64) -> f64 {
    (-score * score / 2.0).exp()
}
