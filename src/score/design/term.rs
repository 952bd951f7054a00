//! The curves, jumps, waves and products that a family may use beside its parents' straight lines.

use std::f64::consts::PI;
use std::ops::Range;

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use crate::score::encoded::Encoded;
use crate::stats::lanes;
use crate::tuning;

/// Products are kept in coarser steps than columns, to leave room for their long tails.
const PRODUCT_UNIT: f64 = Encoded::SCALE / 4.0;
/// The powers of two squashed columns whose products make a surface. Those are below 1, so they get finer steps.
pub(super) const SURFACE_POWERS: [(usize, usize); 6] = [(1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3)];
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

    fn line(&self, table: &[Encoded], within: usize, rows: Range<usize>) -> Vec<f64> {
        let unit = self.spread.recip();
        lanes::map(&table[self.variable].line(within, rows), |x| (x - self.centre) * unit)
    }

    /// The same of a number, flattened to between -1 and 1.
    fn squashed(&self, table: &[Encoded], rows: Range<usize>) -> Vec<f64> {
        lanes::map(&self.line(table, 0, rows), |z| z / (z * z + tuning::REACH * tuning::REACH).sqrt())
    }
}

/// So many Chebyshev polynomials of each x, from the first.
fn chebyshev(x: &[f64], count: usize) -> Vec<Encoded<'static>> {
    let (mut last, mut now) = (vec![1.0; x.len()], x.to_vec());
    let next = |_| {
        let column = Encoded::of_scaled_line(&now, Encoded::SCALE);
        lanes::update(&mut last, &times(x, &now), |last, product| 2.0 * product - last);
        std::mem::swap(&mut last, &mut now);
        column
    };
    (0..count).map(next).collect()
}

fn times(a: &[f64], b: &[f64]) -> Vec<f64> {
    let mut product = a.to_vec();
    lanes::update(&mut product, b, |a, b| a * b);
    product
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

    /// Its coordinates in these rows, as columns. A cell is missing if one that it needs is.
    pub fn columns(&self, table: &[Encoded], rows: Range<usize>) -> Vec<Encoded<'static>> {
        match self {
            Self::Curve(source, degree) => {
                let mut columns = chebyshev(&source.squashed(table, rows), (*degree).max(2));
                // Beside the straight line the first polynomial only adds an S, which is rarer than a U.
                columns.swap(0, 1);
                columns.truncate(*degree);
                columns
            }
            Self::Jump(source, threshold) => {
                let sides = lanes::map(&table[source.variable].line(0, rows), |x| (x - threshold).signum());
                vec![Encoded::of_scaled_line(&sides, Encoded::SCALE)]
            }
            Self::Waves(source, knots, count) => {
                let cosine = |x: f64| {
                    let below = knots.partition_point(|&knot| knot < x).clamp(1, knots.len() - 1) - 1;
                    let within = ((x - knots[below]) / (knots[below + 1] - knots[below])).clamp(0.0, 1.0);
                    (PI * (below as f64 + within) / (knots.len() - 1) as f64).cos()
                };
                chebyshev(&lanes::map(&table[source.variable].line(0, rows), cosine), *count)
            }
            Self::Surface(sources, count) => {
                let [a, b] = sources.map(|source| {
                    let x = source.squashed(table, rows.clone());
                    let (square, cube) = (times(&x, &x), lanes::map(&x, |x| x * x * x));
                    [x, square, cube]
                });
                let product = |&(i, j): &(usize, usize)| {
                    Encoded::of_scaled_line(&times(&a[i - 1], &b[j - 1]), SURFACE_UNIT)
                };
                SURFACE_POWERS[..*count].iter().map(product).collect()
            }
            Self::Product(sources) => {
                let [a, b] = sources.map(|source| {
                    let width = table[source.variable].width();
                    (0..width).map(|within| source.line(table, within, rows.clone())).collect_vec()
                });
                iproduct!(&a, &b).map(|(a, b)| Encoded::of_scaled_line(&times(a, b), PRODUCT_UNIT)).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cell_is_its_formula_and_a_missing_one_stays_missing() {
        let numbers = |step: i16| (-40..40).map(|at| at * step).chain([Encoded::MISSING_NUMBER]).collect();
        let table = [Encoded::Continuous(numbers(300)), Encoded::Continuous(numbers(-170))];
        let sources = [0, 1].map(|v| Source::new(v, &table[v]));
        let z =
            |v: usize, row: usize| (f64::from(table[v].cell(row)) - sources[v].centre) / sources[v].spread;
        let squashed = |v: usize, row: usize| z(v, row) / z(v, row).hypot(tuning::REACH);
        let check = |term: Term, formula: &dyn Fn(usize, usize) -> f64| {
            let columns = term.columns(&table, 5..81);
            assert_eq!(columns.len(), term.width(&table));
            for (at, column) in columns.iter().enumerate() {
                assert!(
                    (5..80).all(|row| (f64::from(column.cell(row - 5)) - formula(at, row)).abs() <= 0.501),
                    "{term:?}"
                );
                assert!(column.is_missing(75));
            }
        };
        let polynomial = |at: usize, row| ([2.0, 1.0, 3.0, 4.0, 5.0][at] * squashed(0, row).acos()).cos();
        check(Term::Curve(sources[0], 5), &|at, row| Encoded::SCALE * polynomial(at, row));
        check(Term::Jump(sources[0], 10.0), &|_, row| Encoded::SCALE * if row > 40 { 1.0 } else { -1.0 });
        let wave = |at: usize, row: usize| (PI * (at + 1) as f64 * row as f64 / 80.0).cos();
        check(Term::Waves(sources[0], vec![-12e3, 0.0, 12e3], 3), &|at, row| Encoded::SCALE * wave(at, row));
        check(Term::Product(sources), &|_, row| PRODUCT_UNIT * z(0, row) * z(1, row));
        check(Term::Surface(sources, 6), &|at, row| {
            let (i, j) = SURFACE_POWERS[at];
            SURFACE_UNIT * squashed(0, row).powi(i as i32) * squashed(1, row).powi(j as i32)
        });
    }
}
