//! The correlation of two normal variables, from that of the grades into which they were cut.
//!
//! By Mehler's formula, functions of two standard normals with correlation ρ have the covariance Σ aₖ bₖ ρᵏ,
//! where a and b are their coefficients in the Hermite polynomials.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Continuous, ContinuousCDF, Normal};

/// The series is cut here, which is exact to 0.001 up to a correlation of 0.9.
const TERMS: usize = 40;
const LARGEST: f64 = 0.99;

/// A standardised column as a function of a normal variable: its Hermite coefficients, from the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hermite(Vec<f64>);

impl Hermite {
    /// The normal variable itself.
    pub fn uncut() -> Self {
        Self(vec![1.0])
    }

    /// A step function, given as each grade's count and value, from the lowest. There must be two grades.
    pub fn of_grades(grades: &[(usize, f64)]) -> Self {
        let total = grades.iter().map(|grade| grade.0).sum::<usize>() as f64;
        let moment = |power: i32| grades.iter().map(|&(n, x)| n as f64 * x.powi(power)).sum::<f64>() / total;
        let spread = (moment(2) - moment(1).powi(2)).sqrt();
        let (mut below, mut coefficients) = (0, vec![0.0; TERMS]);
        for (&(count, low), &(_, high)) in grades.iter().tuple_windows() {
            below += count;
            let cut = Normal::standard().inverse_cdf(below as f64 / total);
            let step = (high - low) / spread * Normal::standard().pdf(cut);
            let (mut last, mut polynomial) = (0.0, 1.0);
            for (k, coefficient) in coefficients.iter_mut().enumerate() {
                let (root, next_root) = ((k as f64).sqrt(), (k as f64 + 1.0).sqrt());
                *coefficient += step * polynomial / next_root;
                (last, polynomial) = (polynomial, (cut * polynomial - root * last) / next_root);
            }
        }
        Self(coefficients)
    }

    /// The share of the normal variable's variance that the column keeps.
    pub fn reliability(&self) -> f64 {
        self.0[0].powi(2)
    }

    /// The ρ at which the two columns would have this correlation, by bisection.
    pub fn polychoric(&self, other: &Self, correlation: f64) -> f64 {
        if self.0.len() == 1 && other.0.len() == 1 {
            return correlation;
        }
        let implied =
            |rho: f64| self.0.iter().zip(&other.0).rev().fold(0.0, |sum, (a, b)| (sum + a * b) * rho);
        let halve = |(low, high): (f64, f64), _| {
            let middle = low.midpoint(high);
            if implied(middle) < correlation { (middle, high) } else { (low, middle) }
        };
        (0..24).fold((-LARGEST, LARGEST), halve).0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_inverts_the_correlation_found_by_integration() {
        let (normal, rho) = (Normal::standard(), 0.8f64);
        let grades = [[(20, 0.0), (50, 1.0), (30, 4.0)], [(70, -1.0), (20, 0.0), (10, 1.0)]];
        let cuts = [[0.2, 0.7], [0.7, 0.9]].map(|shares| shares.map(|share| normal.inverse_cdf(share)));
        let mean_of_second = |x: f64| {
            -1.0 + cuts[1]
                .iter()
                .map(|cut| normal.sf((cut - rho * x) / (1.0 - rho * rho).sqrt()))
                .sum::<f64>()
        };
        let first = |x: f64| grades[0][cuts[0].partition_point(|&cut| cut < x)].1;
        let slices = (0..20_000).map(|i| normal.inverse_cdf((f64::from(i) + 0.5) / 20_000.0));
        let product = slices.map(|x| first(x) * mean_of_second(x)).sum::<f64>() / 20_000.0;
        let correlation = (product + 1.7 * 0.6) / ((5.3 - 1.7 * 1.7) * (0.8 - 0.6 * 0.6f64)).sqrt();
        let [a, b] = grades.map(|grades| Hermite::of_grades(&grades));
        assert!((a.polychoric(&b, correlation) - rho).abs() < 1e-3);
    }
}
