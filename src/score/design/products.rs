//! Finds the pairs of columns that act together: by their product, or by a smooth surface.

use itertools::Itertools;
use nalgebra::DVector;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::screen::{Hit, Screen, push_unit, strongest};
use super::term::{SURFACE_POWERS, Term};
use crate::progress::Steps;
use crate::score::encoded::Encoded;
use crate::stats::lanes;
use crate::tuning;

const WIDEST_PRODUCT: usize = 6;
/// Up to this many columns, every product is tried on every column. Beyond, those of a column's neighbours are.
const FEW_COLUMNS: usize = 32;
const FACTORS_EACH: usize = 6;
/// A surface must gain beyond its two columns' curves of this degree.
const SURFACE_RIM: usize = 4;

impl Screen<'_> {
    /// The best few products for each column. `near` are its neighbours, by lines or by curves.
    pub fn products(&self, near: &[Vec<usize>], curves: &[Hit], steps: &Steps) -> Vec<Hit> {
        let (count, rows) = (self.columns.len(), self.responses.nrows());
        let factors = |v: usize| match count <= FEW_COLUMNS {
            true => (0..count).filter(|&u| u != v).collect_vec(),
            false => near[v].iter().copied().take(FACTORS_EACH).sorted().collect(),
        };
        let responses = (0..count).filter(|&v| self.is_response(v));
        let trials =
            responses.flat_map(|v| factors(v).into_iter().array_combinations().map(move |pair| (pair, v)));
        let trials = trials.sorted_unstable().collect_vec();
        let needed =
            (tuning::SCREEN_TOLL + (trials.len() as f64).ln()).max(tuning::LEAST_TERM_GAIN * rows as f64);
        let is_bent: FxHashSet<_> =
            curves.iter().flat_map(|hit| hit.term.variables().map(|u| (u, hit.response))).collect();
        let of_pair = |trials: &[([usize; 2], usize)]| {
            let [a, b] = trials[0].0;
            let sources = [self.sources[a]?, self.sources[b]?];
            let product = Term::Product(sources);
            if product.width(self.columns) > WIDEST_PRODUCT || steps.should_stop() {
                return None;
            }
            let mut basis = Vec::new();
            for at in [a, b].into_iter().flat_map(|v| self.coordinates_of(v)) {
                push_unit(&mut basis, self.response(at));
            }
            let added = self.extend(&mut basis, &product);
            let gain = |response: usize, directions: &[DVector<f32>]| {
                let left =
                    self.coordinates_of(response).map(|at| self.responses.column(self.owners.len() + at));
                let correlations = left
                    .cartesian_product(directions)
                    .map(|(y, x)| f64::from(lanes::dot(y.as_slice(), x.as_slice())));
                correlations.map(|r| rows as f64 / 2.0 * r * r - tuning::COORDINATE_TOLL).sum::<f64>()
            };
            let hit = |response: usize, term: &Term, directions: &[DVector<f32>]| {
                let gain = gain(response, directions);
                (gain > needed).then(|| Hit { gain, response, term: term.clone() })
            };
            let mut hits =
                trials.iter().filter_map(|trial| hit(trial.1, &product, &basis[added.clone()])).collect_vec();
            // A surface is tried only where the relation is already known not to be flat.
            let is_rough = |&v: &usize| {
                hits.iter().any(|hit| hit.response == v)
                    || is_bent.contains(&(a, v)) && is_bent.contains(&(b, v))
            };
            let rough = trials.iter().map(|trial| trial.1).filter(is_rough).collect_vec();
            if !rough.is_empty() && [a, b].iter().all(|&v| matches!(self.columns[v], Encoded::Continuous(_)))
            {
                for source in sources {
                    self.extend(&mut basis, &Term::Curve(source, SURFACE_RIM));
                }
                let surface = Term::Surface(sources, SURFACE_POWERS.len());
                let added = self.extend(&mut basis, &surface);
                hits.extend(rough.into_iter().filter_map(|v| hit(v, &surface, &basis[added.clone()])));
            }
            Some(hits)
        };
        let hits = trials.par_chunk_by(|a, b| a.0 == b.0).filter_map(of_pair).flatten_iter();
        strongest(hits.collect(), tuning::PRODUCTS_EACH)
    }
}
