//! The curves, jumps, waves and products that a family may use beside its parents' straight lines.

use std::f64::consts::PI;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::score::encoded::Encoded;
use crate::tuning;

/// Products are kept in coarser steps than columns, to leave room for their long tails.
const PRODUCT_UNIT: f64 = Encoded::SCALE / 4.0;
/// The powers of two squashed columns whose products make a surface. Those are below 1, so they get finer steps.
pub(super) const SURFACE_POWERS: [(i32, i32); 6] = [(1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3)];
const SURFACE_UNIT: f64 = Encoded::SCALE * 7.0;

/// A column as terms see it: centred on its median, in units of the spread of its middle rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub variable: usize,
    centre: f64,
    spread: f64,
}

impl Source {
    pub(super) fn new(variable: usize, column: &Encoded) -> Self {
        let Encoded::Continuous(cells) = column else { return Self { variable, centre: 0.0, spread: 0.5 } };
        let mut observed = cells.iter().copied().filter(|&x| x != Encoded::MISSING_NUMBER).collect_vec();
        radsort::sort(&mut observed);
        let at = |tenths: usize| observed.get(observed.len() * tenths / 10).map_or(0.0, |&x| f64::from(x));
        // A normal variable has 2.56 standard deviations between its first and last deciles.
        let spread = if at(9) > at(1) { (at(9) - at(1)) / 2.56 } else { Encoded::SCALE };
        Self { variable, centre: at(5), spread }
    }

    fn coordinate(&self, table: &[Encoded], within: usize, row: usize) -> f64 {
        (table[self.variable].coordinate(within, row) - self.centre) / self.spread
    }
}

fn squashed(z: f64) -> f64 {
    z / (z * z + tuning::REACH * tuning::REACH).sqrt()
}

/// The Chebyshev polynomials of x, from the first.
fn chebyshev(x: f64) -> impl Iterator<Item = f64> {
    std::iter::successors(Some((1.0, x)), move |&(last, now)| Some((now, 2.0 * x * now - last)))
        .map(|pair| pair.1)
}

/// Some coordinates that are functions of one column, or of two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Term {
    /// So many Chebyshev polynomials of the squashed column. Any first few of them are a smoother curve.
    Curve(Source, usize),
    /// Whether the column's cell is above a threshold.
    Jump(Source, f64),
    /// So many cosines of the cell's place among some evenly filled knots, for more bends than a curve has.
    Waves(Source, Vec<f64>, usize),
    /// The product of each coordinate of one column with each of another.
    Product([Source; 2]),
    /// So many products of powers of two squashed numbers, the smoothest first.
    Surface([Source; 2], usize),
}

impl Term {
    pub fn variables(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        let sources = match self {
            Self::Curve(source, _) | Self::Jump(source, _) | Self::Waves(source, ..) => {
                std::slice::from_ref(source)
            }
            Self::Product(sources) | Self::Surface(sources, _) => sources,
        };
        sources.iter().map(|source| source.variable)
    }

    pub fn width(&self, table: &[Encoded]) -> usize {
        match self {
            Self::Curve(_, count) | Self::Waves(.., count) | Self::Surface(_, count) => *count,
            Self::Jump(..) => 1,
            Self::Product(_) => self.variables().map(|v| table[v].width()).product(),
        }
    }

    /// The same with only its first coordinates, if it is a term that can be cut short.
    pub fn cut_to(&self, count: usize) -> Self {
        let mut cut = self.clone();
        if let Self::Curve(_, own) | Self::Waves(.., own) | Self::Surface(_, own) = &mut cut {
            *own = count;
        }
        cut
    }

    /// Its coordinates in one row, in the units of a cell. NaN if a cell that it needs is missing.
    #[inline]
    pub fn in_row(&self, table: &[Encoded], row: usize) -> SmallVec<[f64; 12]> {
        let mut values = SmallVec::new();
        match self {
            Self::Curve(source, degree) => {
                let polynomials = chebyshev(squashed(source.coordinate(table, 0, row)));
                values.extend(polynomials.take((*degree).max(2)).map(|x| x * Encoded::SCALE));
                // Beside the straight line the first polynomial only adds an S, which is rarer than a U.
                values.swap(0, 1);
                values.truncate(*degree);
            }
            Self::Jump(source, threshold) => {
                values
                    .push((table[source.variable].coordinate(0, row) - threshold).signum() * Encoded::SCALE);
            }
            Self::Waves(source, knots, count) => {
                let x = table[source.variable].coordinate(0, row);
                let below = knots.partition_point(|&knot| knot < x).clamp(1, knots.len() - 1) - 1;
                let within = ((x - knots[below]) / (knots[below + 1] - knots[below])).clamp(0.0, 1.0);
                let place = (below as f64 + within) / (knots.len() - 1) as f64;
                values.extend(chebyshev((PI * place).cos()).take(*count).map(|x| x * Encoded::SCALE));
            }
            Self::Surface(sources, count) => {
                let [a, b] = sources.map(|source| squashed(source.coordinate(table, 0, row)));
                let powers = SURFACE_POWERS[..*count].iter();
                values.extend(powers.map(|&(i, j)| a.powi(i) * b.powi(j) * SURFACE_UNIT));
            }
            Self::Product([a, b]) => {
                for i in 0..table[a.variable].width() {
                    let first = a.coordinate(table, i, row) * PRODUCT_UNIT;
                    values
                        .extend((0..table[b.variable].width()).map(|j| first * b.coordinate(table, j, row)));
                }
            }
        }
        values
    }

    /// Its coordinates in these rows, as columns.
    pub fn columns(&self, table: &[Encoded], rows: std::ops::Range<usize>) -> Vec<Encoded<'static>> {
        let mut columns = vec![Vec::with_capacity(rows.len()); self.width(table)];
        for row in rows {
            for (column, x) in columns.iter_mut().zip(self.in_row(table, row)) {
                column.push(if x.is_nan() { Encoded::MISSING_NUMBER } else { Encoded::number(x) });
            }
        }
        columns.into_iter().map(Encoded::Continuous).collect()
    }
}
