//! A hidden Gaussian variable. EM needs only covariances, and its expected ones stand in for its values.

use std::ops::Range;

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use crate::score::gaussian::Gaussian;
use crate::score::set::{FactorModel, Family, SetScore, sorted};

const MOST_ITERATIONS: usize = 60;
/// EM stops once no correlation moves by more than this many standard errors.
const TOLERANCE: f64 = 0.01;
/// Keeps every matrix regular, and a hidden variable from becoming a copy of an observed one.
const RIDGE: f64 = 1e-6;

impl FactorModel for Gaussian {
    /// Adds a noisy first principal component of the group.
    fn guess(&mut self, group: &[usize]) {
        let picked = self.coordinates_of(group);
        let eigen = self.block(&picked).symmetric_eigen();
        let (first, variance) = eigen.eigenvalues.argmax();
        let weights = eigen.eigenvectors.column(first) * (0.8 / variance.max(RIDGE)).sqrt();
        self.set_variable(self.variables(), &picked.into_iter().zip(weights.iter().copied()).collect_vec());
    }

    fn refit(&mut self, hidden: usize, families: &[Family], _salt: u64) -> f64 {
        let members = families.iter().flat_map(|(child, parents)| parents.iter().chain([child]));
        let blanket = [&hidden].into_iter().chain(members).copied().unique().collect_vec();
        let picked = self.coordinates_of(&blanket);
        // The hidden variable's row of the DAG's precision matrix is a signed sum over these sets, itself first.
        let local = |members: &[usize]| {
            let coordinates = self.coordinates_of(members);
            (0..picked.len()).filter(|&at| coordinates.contains(&picked[at])).collect_vec()
        };
        let terms = families.iter().flat_map(|(child, parents)| {
            [(1.0, local(&[parents, &[*child][..]].concat())), (-1.0, local(parents))]
        });
        let terms = terms.filter(|term| term.1.first() == Some(&0)).collect_vec();

        let mut covariance = self.block(&picked);
        let (mut weights, mut noise) = (DVector::zeros(picked.len()), 1.0f64);
        for _ in 0..MOST_ITERATIONS {
            let mut row = DVector::<f64>::zeros(picked.len());
            for (sign, set) in &terms {
                let part = DMatrix::from_fn(set.len(), set.len(), |i, j| {
                    covariance[(set[i], set[j])] + RIDGE * f64::from(i == j)
                });
                let unit = DVector::from_fn(set.len(), |i, _| f64::from(i == 0));
                let Some(factor) = part.cholesky() else { continue };
                set.iter().zip(&factor.solve(&unit)).for_each(|(&at, value)| row[at] += sign * value);
            }
            let unexplained = std::mem::take(&mut row[0]).max(1.0).recip();
            weights = row * -unexplained;
            let shared = &covariance * &weights;
            let variance = shared.dot(&weights) + unexplained;
            let mut shared = shared / variance.sqrt();
            shared[0] = 1.0;
            (weights, noise) = (weights / variance.sqrt(), unexplained / variance);
            let change = (&shared - covariance.column(0)).amax();
            covariance.set_column(0, &shared);
            covariance.set_row(0, &shared.transpose());
            if change < TOLERANCE / (self.rows() as f64).sqrt() {
                break;
            }
        }
        self.set_variable(hidden, &picked.iter().copied().zip(weights.iter().copied()).skip(1).collect_vec());
        // The filled data share this much information with the hidden variable, which the observed data never had.
        self.rows() as f64 / 2.0 * noise.ln() - self.log_evidence(&[hidden])
    }

    /// Each correction is a factor's entropy given the others. Their joint entropy is greater than the sum of those.
    fn joint_correction(&self, factors: Range<usize>, effects: &[usize]) -> f64 {
        let fit = |kept: &dyn Fn(&usize) -> bool| {
            self.fit(&sorted(effects.iter().copied().chain(factors.clone().filter(kept)))).log_likelihood
        };
        let all = fit(&|_| true);
        factors.clone().map(|factor| all - fit(&|&other| other != factor)).sum::<f64>()
            - (all - fit(&|_| false))
    }

    fn boxed<'a>(&self) -> Box<dyn FactorModel + 'a>
    where
        Self: 'a,
    {
        Box::new(self.clone())
    }
}
