//! Rare events. One coincidence of two rare flags is a large correlation, but little evidence.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use crate::score::encoded::Encoded;
use crate::tuning;

/// For each coordinate of the variables, the root of its excess kurtosis and whether it is sparse.
pub struct Tails {
    weights: Vec<(f64, bool)>,
    rows: f64,
}

impl Tails {
    pub fn of(sample: &[Encoded], rows: f64) -> Self {
        let weight = |values: Vec<f32>| {
            let values = values.into_iter().filter(|x| !x.is_nan()).map(f64::from).collect_vec();
            let count = values.len() as f64;
            let mean = values.iter().sum::<f64>() / count;
            let moment = |power: i32| values.iter().map(|x| (x - mean).powi(power)).sum::<f64>() / count;
            // A value that holds most rows survives Boyer and Moore's vote.
            let vote = |(lead, votes): (f64, usize), &x: &f64| match votes {
                0 => (x, 1),
                _ => (lead, if x == lead { votes + 1 } else { votes - 1 }),
            };
            let commonest = values.iter().fold((0.0, 0), vote).0;
            let is_sparse =
                values.iter().filter(|&&x| x == commonest).count() as f64 >= tuning::SPARSE * count;
            // What the sample never shows is rarer than one in its rows.
            let kurtosis = if moment(2) > 0.0 { moment(4) / moment(2).powi(2) } else { count };
            ((kurtosis - 3.0).max(0.0).sqrt(), is_sparse)
        };
        Self { weights: sample.par_iter().flat_map_iter(Encoded::coordinates).map(weight).collect(), rows }
    }

    /// Whether any pair of coordinates is discounted.
    pub fn matter(&self) -> bool {
        let heaviest = |among: &dyn Fn(usize) -> bool| {
            (0..self.weights.len())
                .filter(|&at| among(at))
                .max_by(|&a, &b| self.weights[a].0.total_cmp(&self.weights[b].0))
        };
        let sparse = heaviest(&|at| self.weights[at].1);
        sparse
            .and_then(|i| Some(self.skewness(i, heaviest(&|at| at != i)?)))
            .is_some_and(|skewness| skewness > 0.0)
    }

    /// The skewness of two coordinates' correlation if they are independent.
    fn skewness(&self, i: usize, j: usize) -> f64 {
        let ((a, a_is_sparse), (b, b_is_sparse)) = (self.weights[i], self.weights[j]);
        if a_is_sparse || b_is_sparse { a * b / self.rows.sqrt() } else { 0.0 }
    }

    /// What a normal log-likelihood ratio between two variables is worth, by their best-filled coordinates.
    pub fn discounted(&self, gain: f64, first: Range<usize>, second: Range<usize>) -> f64 {
        let skewness =
            first.cartesian_product(second).map(|(i, j)| self.skewness(i, j)).fold(f64::MAX, f64::min);
        poisson(gain, skewness)
    }

    /// The factor that takes a coefficient between two coordinates, which gains this much, down to its evidence.
    /// Unless one is sparse, that is the gain over the `inflation` of its variance.
    pub fn shrinkage(&self, gain: f64, i: usize, j: usize, inflation: f32) -> f64 {
        let skewness = self.skewness(i, j);
        let worth = if skewness > 0.0 { poisson(gain, skewness) } else { gain / f64::from(inflation) };
        if worth < gain && worth < tuning::CERTAIN { (worth / gain).sqrt() } else { 1.0 }
    }
}

/// The log-likelihood ratio of a Poisson count with this skewness, that lies as many standard deviations from its
/// mean as a normal one would for this `gain`. For two flags that is the count of their coincidences.
fn poisson(gain: f64, skewness: f64) -> f64 {
    let excess = skewness * (2.0 * gain.max(0.0)).sqrt();
    if excess > 1e-4 { ((1.0 + excess) * excess.ln_1p() - excess) / (skewness * skewness) } else { gain }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_flags_are_worth_about_what_their_table_is() {
        let flag = |rows: [usize; 5]| Encoded::Discrete {
            codes: (0..1000).map(|row| u16::from(rows.contains(&row))).collect(),
            levels: 2,
        };
        let tails = Tails::of(&[flag([0, 1, 2, 3, 4]), flag([4, 5, 6, 7, 8])], 1000.0);
        let cells = [(1.0, 5.0 * 5.0), (4.0, 5.0 * 995.0), (4.0, 5.0 * 995.0), (991.0, 995.0 * 995.0f64)];
        let exact: f64 = cells.iter().map(|(count, margins)| count * (count * 1000.0 / margins).ln()).sum();
        let normal = 500.0 * ((1000.0 - 25.0) / (5.0 * 995.0f64)).powi(2);
        assert!(tails.matter() && normal > 6.0 * exact);
        assert!((tails.discounted(normal, 0..1, 1..2) - exact).abs() < 0.3);
    }
}
