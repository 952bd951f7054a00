//! The scale on which a column enters the score.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sample::Extremes;
use crate::data::Values;
use crate::score::encoded::Encoded;
use crate::score::ranks::{Scratch, normal_quantiles, normal_scores};
use crate::tuning;

/// The fewest steps to a standard deviation at which rounding loses less than a millionth of the variance.
const COARSEST: f64 = 300.0;

/// How a column's cells become the whole numbers that are scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Scale {
    /// The normal scores of the ranks.
    Ranks,
    /// The numbers as recorded or, with a `shift`, the logarithms of their sums with it.
    Numbers {
        shift: Option<f64>,
        centre: f64,
        unit: f64,
    },
    /// Categories that have an order, with the normal score of each.
    Grades(Vec<i16>),
    Categories,
}

impl Scale {
    /// The recorded scale and the logarithmic one, as far as the column can take them.
    pub(super) fn of_numbers(sample: &[f64], extremes: Extremes, population: u64) -> Vec<Self> {
        let Extremes { least, least_positive, most } = extremes;
        let logarithm = (least >= 0.0).then_some(Some(if least > 0.0 { 0.0 } else { least_positive }));
        let scale = |shift: Option<f64>| {
            let values = sample.iter().filter(|x| !x.is_nan()).map(|&x| transformed(x, shift));
            let values: Vec<f64> = values.collect();
            let centre = values.iter().sum::<f64>() / values.len() as f64;
            let spread =
                (values.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / values.len() as f64).sqrt();
            let reach = (transformed(most, shift) - centre).max(centre - transformed(least, shift));
            let unit = (Encoded::SCALE / spread).min(f64::from(i16::MAX) / reach);
            let observed = population as f64 * values.len() as f64 / sample.len() as f64;
            let is_sound =
                unit * spread >= COARSEST && (reach / spread).powi(2) < tuning::MOST_LEVERAGE * observed;
            (is_sound && unit.is_finite()).then_some(Self::Numbers { shift, centre, unit })
        };
        [None].into_iter().chain(logarithm).filter_map(scale).collect()
    }

    pub fn is_logarithmic(&self) -> bool {
        matches!(self, Self::Numbers { shift: Some(_), .. })
    }

    /// The column on this scale. Ranks depend on all the rows, so the caller supplies them.
    pub fn apply<'a>(&self, values: &'a Values, ranks: impl FnOnce(&[f64]) -> Vec<i16>) -> Encoded<'a> {
        match (values, self) {
            (Values::Continuous(numbers), &Self::Numbers { shift, centre, unit }) => {
                let cell = |&x: &f64| match x.is_nan() {
                    true => Encoded::MISSING_NUMBER,
                    false => Encoded::number((transformed(x, shift) - centre) * unit),
                };
                Encoded::Continuous(numbers.iter().map(cell).collect())
            }
            (Values::Continuous(numbers), _) => Encoded::Continuous(ranks(numbers)),
            (Values::Discrete { codes, .. }, Self::Grades(scores)) => graded(codes, scores),
            (Values::Discrete { levels, codes }, _) => {
                Encoded::Discrete { codes: codes.into(), levels: levels.len() }
            }
        }
    }
}

/// Puts each column on its scale.
pub(crate) fn encode<'a>(columns: &[&'a Values], scales: &[Scale]) -> Vec<Encoded<'a>> {
    let is_ranked = |(column, scale): &(&&Values, &Scale)| {
        matches!((column, scale), (Values::Continuous(_), Scale::Ranks))
    };
    let shared =
        normal_quantiles(columns.iter().zip(scales).find(is_ranked).map_or(0, |(column, _)| column.len()));
    let encode_one = |scratch: &mut Scratch, (column, scale): (&&'a Values, &Scale)| {
        scale.apply(column, |numbers| normal_scores(numbers, &shared, scratch))
    };
    columns.par_iter().zip(scales).map_init(Scratch::default, encode_one).collect()
}

pub(super) fn graded(codes: &[u16], scores: &[i16]) -> Encoded<'static> {
    let score = |&code: &u16| scores.get(usize::from(code)).copied().unwrap_or(Encoded::MISSING_NUMBER);
    Encoded::Continuous(codes.iter().map(score).collect())
}

fn transformed(x: f64, shift: Option<f64>) -> f64 {
    shift.map_or(x, |shift| (x + shift).ln())
}
