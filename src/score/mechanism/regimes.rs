//! Straightening a table in which variables were set. Each mechanism is fitted where its variable was free, and
//! rebuilds it only there.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use nalgebra::DMatrix;

use super::linearise::Fitted;
use super::{CACHED_FAMILIES, Mechanisms};
use crate::score::design::Design;
use crate::score::family::ParentScore;
use crate::score::moments::Moments;
use crate::score::regimes::Settings;
use crate::score::scatter::Scatter;
use crate::score::set::{Set, sorted};

pub(crate) struct FreeMechanisms<'a> {
    /// One for each different set of regimes that leave some variable free.
    fits: Vec<Mechanisms<'a>>,
    /// Each variable's place among them. A source has none, nor has a variable that was always set.
    places: Vec<Option<usize>>,
    settings: &'a Settings,
    scatters: &'a [Scatter],
}

impl<'a> FreeMechanisms<'a> {
    /// `scatters` are those of [`Design::scatter`], for each regime.
    pub fn new(design: &'a Design, scatters: &'a [Scatter], settings: &'a Settings) -> Self {
        let (mut fits, mut known) = (Vec::new(), Vec::new());
        let place = |v: usize| {
            let regimes = Some(settings.leaving_free(v)).filter(|_| !settings.sources[v])?;
            known.iter().position(|other| *other == regimes).or_else(|| {
                let pooled =
                    regimes.iter().map(|&at| scatters[at].clone()).reduce(|sum, next| sum.merge(&next))?;
                fits.push(Mechanisms::of_moments(
                    design,
                    Moments::new(&pooled),
                    CACHED_FAMILIES / scatters.len(),
                ));
                known.push(regimes);
                Some(fits.len() - 1)
            })
        };
        let places = (0..design.scales.len()).map(place).collect();
        Self { fits, places, settings, scatters }
    }

    /// For each regime, the sums of products of the rebuilt variables and of a constant; and each variable's mechanism.
    /// The DAG's `order` has causes before effects.
    pub fn linearise(&self, parents: &[Set], order: &[usize]) -> (Vec<DMatrix<f64>>, Vec<Fitted>) {
        let mut fitted = vec![Fitted::default(); parents.len()];
        // For each coordinate that is rebuilt: its variable, its place, its residual, and its weights on its parents.
        let mut equations = Vec::new();
        for (v, all) in order.iter().filter_map(|&v| Some((v, &self.fits[self.places[v]?]))) {
            let own = all.fit(v, &sorted(parents[v].iter().copied()));
            fitted[v] = all.described(sorted(parents[v].iter().copied()), &own);
            for at in own.fit.response() {
                let (residual, weights, _) = all.straightened(&own, at);
                equations.push((v, at, &all.moments, residual, weights));
            }
        }
        let lines: usize = self.scatters[0].widths()[..parents.len()].iter().sum();
        let rebuild = |(scatter, targets): (&Scatter, &FixedBitSet)| {
            let sums = scatter.sums();
            let one = sums.nrows() - 1;
            // Its columns give the rebuilt coordinates, and then the constant, as sums of the recorded ones.
            let mut recipe =
                DMatrix::from_fn(one + 1, lines + 1, |i, j| f64::from(i == if j < lines { j } else { one }));
            for (_, at, moments, residual, weights) in
                equations.iter().filter(|equation| !targets[equation.0])
            {
                let mut sum = DMatrix::zeros(one + 1, 1);
                for &(recorded, weight) in residual {
                    sum[recorded] += weight / moments.spreads[recorded];
                    sum[one] -= weight * moments.means[recorded] / moments.spreads[recorded];
                }
                for &(parent, weight) in weights {
                    sum += recipe.column(parent) * (weight / moments.spreads[parent]);
                    sum[one] -= weight * moments.means[parent] / moments.spreads[parent];
                }
                if moments.spreads[*at].is_finite() {
                    sum *= moments.spreads[*at];
                    sum[one] += moments.means[*at];
                    recipe.column_mut(*at).copy_from(&sum);
                }
            }
            recipe.transpose() * sums * recipe
        };
        (self.scatters.iter().zip(&self.settings.targets).map(rebuild).collect_vec(), fitted)
    }
}

impl ParentScore for FreeMechanisms<'_> {
    fn of_parents(&self, child: usize, parents: &[usize]) -> f64 {
        let Some(at) = self.places[child] else { return 0.0 };
        let own = self.fits[at]
            .fit(child, &sorted(parents.iter().copied().filter(|&v| !self.settings.switches[v])));
        own.gain - own.cost
    }
}
