//! Finds the columns on which another's spread may depend. Such a cause need not move the mean at all.

use itertools::Itertools;
use rayon::prelude::*;

use super::neighbours::{PANEL, unit_columns};
use super::screen::{Hit, Screen, end_to_end};
use super::term::{Source, Term};
use crate::progress::Steps;
use crate::score::encoded::Encoded;
use crate::stats::information::log_sizes;
use crate::stats::products::cross_products;
use crate::tuning;

impl Screen<'_> {
    /// For each number, the best few columns whose line or U shape predicts the size of what its neighbours leave.
    /// A hit's term is a curve, which has no coordinates for a category.
    pub fn spreads(&self, steps: &Steps) -> Vec<Hit> {
        let (rows, sources) = (self.responses.nrows(), self.sources.iter().flatten().collect_vec());
        let is_number = |source: &Source| matches!(self.columns[source.variable], Encoded::Continuous(_));
        let numbers = sources
            .iter()
            .filter(|source| is_number(source))
            .map(|source| source.variable)
            .filter(|&v| self.is_response(v))
            .collect_vec();
        let sizes = |&v: &usize| {
            // A row with a missing cell was set to 0.
            let left = self.responses.column(self.owners.len() + self.coordinates_of(v).start);
            log_sizes(&left.iter().map(|&e| if e == 0.0 { f32::NAN } else { e }).collect_vec())
        };
        let sizes = unit_columns(numbers.par_iter().map(sizes), rows);
        let needed = tuning::SCREEN_TOLL + ((sources.len() * numbers.len()) as f64).ln();
        let of_panel = |panel: &[&Source]| {
            let directions = |&&source: &&Source| match is_number(&source) {
                true => self.smooth(source, 1),
                false => self.coordinates_of(source.variable).map(|at| self.response(at)).collect(),
            };
            let directions = panel.iter().map(directions).collect_vec();
            let correlations =
                cross_products(sizes.as_slice(), &end_to_end(directions.iter().flatten()), rows);
            let (mut hits, mut first) = (Vec::new(), 0);
            for (&&source, own) in panel.iter().zip(&directions) {
                for (row, &response) in correlations.columns(first, own.len()).row_iter().zip(&numbers) {
                    let gain = rows as f64 / 2.0 * f64::from(row.norm_squared())
                        - tuning::COORDINATE_TOLL * own.len() as f64;
                    let term = Term::Curve(source, if is_number(&source) { tuning::SPREAD_BENDS } else { 0 });
                    hits.extend((gain > needed && response != source.variable).then_some(Hit {
                        gain,
                        response,
                        term,
                    }));
                }
                first += own.len();
            }
            hits
        };
        let panels = sources.par_chunks(PANEL).filter(|_| !steps.should_stop());
        super::screen::strongest(panels.flat_map_iter(of_panel).collect(), tuning::SPREADS_EACH)
    }
}
