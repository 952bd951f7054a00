//! Finds the curves that straight lines measurably leave out. The other trials share its residuals.
//!
//! A term is only nominated here. Each family decides later whether it is worth its toll.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::neighbours::{PANEL, to_unit, unit_columns};
use super::term::{Source, Term};
use crate::progress::Steps;
use crate::score::encoded::Encoded;
use crate::score::moments::Moments;
use crate::stats::lanes;
use crate::stats::products::cross_products;
use crate::tuning;

/// The multiplications that trying curves may take. In a wide table only the smoothest are tried.
const CURVE_BUDGET: f64 = 2e10;
/// The coordinates that terms may add in all. The strongest are kept.
const MOST_COORDINATES: usize = 4096;

/// A term that helps to predict a column, by so many nats.
pub struct Hit {
    pub gain: f64,
    pub response: usize,
    pub term: Term,
}

pub struct Screen<'a> {
    pub(super) columns: &'a [Encoded<'a>],
    /// Those of the columns that may have terms.
    pub(super) sources: Vec<Option<Source>>,
    /// Those that need no explaining.
    given: &'a FixedBitSet,
    /// Each coordinate of each column, and after all of them what its neighbours leave of each.
    pub(super) responses: DMatrix<f32>,
    pub(super) owners: Vec<usize>,
    pub has_functions: bool,
}

impl<'a> Screen<'a> {
    pub fn new(
        columns: &'a [Encoded],
        neighbours: &[Vec<usize>],
        given: &'a FixedBitSet,
        may_bend: impl Fn(usize) -> bool + Sync,
    ) -> Self {
        let plain = columns.par_iter().flat_map_iter(Encoded::coordinates);
        let left =
            (0..columns.len()).into_par_iter().flat_map_iter(|v| residuals(columns, v, &neighbours[v]));
        let left: Vec<Vec<f32>> = left.collect();
        let is_slight = |left: &Vec<f32>| lanes::observed_mean(left, |x| x * x).1 < tuning::FUNCTION;
        let source = |v: usize| may_bend(v).then(|| Source::new(v, &columns[v]));
        Self {
            columns,
            given,
            sources: (0..columns.len()).into_par_iter().map(source).collect(),
            has_functions: left.iter().any(is_slight),
            responses: unit_columns(plain.chain(left), columns[0].rows()),
            owners: columns.iter().enumerate().flat_map(|(v, column)| vec![v; column.width()]).collect(),
        }
    }

    /// Whether terms are tried on this column.
    pub(super) fn is_response(&self, v: usize) -> bool {
        self.sources[v].is_some() && !self.given.contains(v)
    }

    /// Each curve that helps, at its best degree up to `most`.
    pub fn curves(&self, most: usize, steps: &Steps) -> Vec<Hit> {
        let is_number = |source: &&Source| matches!(self.columns[source.variable], Encoded::Continuous(_));
        let sources = self.sources.iter().flatten().filter(is_number).collect_vec();
        let affordable = CURVE_BUDGET / (self.responses.len() * sources.len().max(1)) as f64;
        let (degree, rows) = ((affordable as usize).clamp(2, most), self.responses.nrows());
        let needed = tuning::SCREEN_TOLL + ((sources.len() * self.owners.len()) as f64).ln();
        let of_panel = |panel: &[&Source]| {
            let bends: Vec<_> =
                panel.par_iter().flat_map_iter(|&&source| self.smooth(source, degree).split_off(1)).collect();
            let correlations = cross_products(self.responses.as_slice(), &end_to_end(&bends), rows);
            let tried = panel.iter().enumerate().cartesian_product(0..self.responses.ncols());
            let hit = |((at, &&source), row): ((usize, &&Source), usize)| {
                let response = self.owners[row % self.owners.len()];
                let gains = (0..degree).scan(0.0, |gain, k| {
                    *gain += rows as f64 / 2.0 * f64::from(correlations[(row, at * degree + k)]).powi(2)
                        - tuning::COORDINATE_TOLL;
                    Some((*gain, k + 1))
                });
                let (gain, best) = gains.max_by(|a, b| a.0.total_cmp(&b.0))?;
                // One more, since the screen sees a curve through other causes' noise.
                let term = Term::Curve(source, if degree < most { most } else { most.min(best + 1) });
                let is_hit = gain > needed && response != source.variable && self.is_response(response);
                is_hit.then_some((row >= self.owners.len(), (at, response), Hit { gain, response, term }))
            };
            // Any two series that wander seem to be curves of each other, until their own past is taken out.
            let hits = tried.filter_map(hit).collect_vec();
            let remaining = hits.iter().filter(|own| own.0).map(|own| own.1).collect_vec();
            let is_fair = |own: &(_, _, _)| self.given.is_clear() || remaining.contains(&own.1);
            hits.into_iter().filter(is_fair).map(|own| own.2).collect_vec()
        };
        sources.par_chunks(PANEL).filter(|_| !steps.should_stop()).flat_map_iter(of_panel).collect()
    }

    /// The straight line and the curves of a column, each of unit length and at right angles to the others.
    pub(super) fn smooth(&self, source: Source, degree: usize) -> Vec<DVector<f32>> {
        let line = self.owners.partition_point(|&v| v < source.variable);
        let mut basis = vec![self.response(line)];
        self.extend(&mut basis, &Term::Curve(source, degree));
        basis
    }

    /// Adds what is new in each coordinate of the term, and says where.
    pub(super) fn extend(&self, basis: &mut Vec<DVector<f32>>, term: &Term) -> Range<usize> {
        let first = basis.len();
        for column in term.columns(self.columns, 0..self.responses.nrows()) {
            column
                .coordinates()
                .into_iter()
                .for_each(|line| push_unit(basis, DVector::from_vec(to_unit(line))));
        }
        first..basis.len()
    }

    pub(super) fn response(&self, at: usize) -> DVector<f32> {
        self.responses.column(at).as_slice().to_vec().into()
    }

    pub(super) fn coordinates_of(&self, v: usize) -> Range<usize> {
        self.owners.partition_point(|&u| u < v)..self.owners.partition_point(|&u| u <= v)
    }
}

pub(super) fn end_to_end<'c>(columns: impl IntoIterator<Item = &'c DVector<f32>>) -> Vec<f32> {
    columns.into_iter().map(DVector::as_slice).collect_vec().concat()
}

/// The best few hits for each response.
pub(super) fn strongest(mut hits: Vec<Hit>, each: usize) -> Vec<Hit> {
    hits.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    let mut taken = FxHashMap::<usize, usize>::default();
    hits.retain(|hit| *taken.entry(hit.response).and_modify(|count| *count += 1).or_default() < each);
    hits
}

/// Adds what is new in a vector of unit length, again at unit length, or else zeros.
pub(super) fn push_unit(basis: &mut Vec<DVector<f32>>, mut vector: DVector<f32>) {
    for earlier in basis.iter() {
        let shared = lanes::dot(vector.as_slice(), earlier.as_slice());
        lanes::update(vector.as_mut_slice(), earlier.as_slice(), |x, earlier| x - shared * earlier);
    }
    let length = lanes::dot(vector.as_slice(), vector.as_slice()).sqrt();
    basis.push(vector * if length > 1e-3 { length.recip() } else { 0.0 });
}

/// What straight lines on its neighbours leave of each coordinate of `v`.
fn residuals(columns: &[Encoded], v: usize, neighbours: &[usize]) -> Vec<Vec<f32>> {
    let local = [&v].into_iter().chain(neighbours).map(|&u| &columns[u]).collect_vec();
    let moments = Moments::of_complete(&local);
    let values = moments.standardised(&local);
    let fit = moments.regression(0, 1..local.len());
    fit.response().map(|i| fit.residuals(i, &values)).collect()
}

/// The terms of these hits, each once and at its greatest degree, in the order in which families try them.
pub fn distinct_terms(hits: &[Hit], columns: &[Encoded]) -> Vec<Term> {
    let key = |term: &Term| {
        let kind = match *term {
            Term::Jump(_, threshold) => (0, threshold.to_bits()),
            Term::Curve(..) => (1, 0),
            Term::Waves(..) => (2, 0),
            Term::Product(_) => (3, 0),
            Term::Surface(..) => (4, 0),
        };
        (kind, term.variables().collect_vec())
    };
    let merged = hits.iter().into_group_map_by(|hit| key(&hit.term)).into_iter().filter_map(|(key, hits)| {
        let gain = hits.iter().map(|hit| hit.gain).fold(0.0, f64::max);
        Some((gain, key, hits.iter().map(|hit| &hit.term).max_by_key(|term| term.width(columns))?))
    });
    let mut used = 0;
    let strongest =
        merged.sorted_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))).take_while(|(.., term)| {
            used += term.width(columns);
            used <= MOST_COORDINATES
        });
    strongest.sorted_by(|a, b| a.1.cmp(&b.1)).map(|entry| entry.2.clone()).collect()
}
