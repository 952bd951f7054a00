//! Sums of weighted products: the right-hand sides of equations.

use serde::{Deserialize, Serialize};

use crate::data::Variable;

/// One variable's part in a product.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a factor must be a name, or have `variable` and one of `minus`, `bend`, `at` and `is`"
)]
pub(crate) enum Factor {
    Value(String),
    Line {
        variable: String,
        minus: f64,
    },
    /// 0 up to the first number, a line of slope 1 from the second, and a parabola between. So a curve goes on straight.
    Bend {
        variable: String,
        bend: [f64; 2],
    },
    /// 1 at exactly this number, and else 0.
    Point {
        variable: String,
        at: f64,
    },
    Level {
        variable: String,
        is: String,
    },
}

pub(crate) type Product = Vec<Factor>;

/// Finds a variable by name, with its numbers or the positions of its levels.
pub(crate) type Columns<'a> = dyn Fn(&str) -> (&'a Variable, &'a [f64]) + 'a;

impl Factor {
    pub fn variable(&self) -> &String {
        match self {
            Self::Value(variable)
            | Self::Line { variable, .. }
            | Self::Bend { variable, .. }
            | Self::Point { variable, .. }
            | Self::Level { variable, .. } => variable,
        }
    }

    /// Whether it makes sense of its variable.
    pub fn fits(&self, variable: &Variable) -> bool {
        match self {
            Self::Level { is, .. } => variable.levels.contains(is),
            Self::Bend { bend: [from, to], .. } => variable.is_continuous() && from <= to,
            _ => variable.is_continuous(),
        }
    }

    fn multiply(&self, product: &mut [f64], columns: &Columns) {
        let (variable, cells) = columns(self.variable());
        let pairs = product.iter_mut().zip(cells);
        match *self {
            Self::Value(_) => pairs.for_each(|(product, x)| *product *= x),
            Self::Line { minus, .. } => pairs.for_each(|(product, x)| *product *= x - minus),
            Self::Bend { bend: [from, to], .. } => pairs.for_each(|(product, &x)| {
                *product *= match x {
                    _ if x <= from => 0.0,
                    _ if x >= to => x - from.midpoint(to),
                    _ => (x - from) / (to - from) * (x - from) / 2.0,
                }
            }),
            Self::Point { at, .. } => pairs.for_each(|(product, &x)| *product *= f64::from(x == at)),
            Self::Level { ref is, .. } => {
                let level = variable.levels.iter().position(|level| level == is).map(|level| level as f64);
                pairs.for_each(|(product, &x)| *product *= f64::from(Some(x) == level));
            }
        }
    }
}

pub(crate) fn evaluate(product: &[Factor], rows: usize, columns: &Columns) -> Vec<f64> {
    let mut values = vec![1.0; rows];
    product.iter().for_each(|factor| factor.multiply(&mut values, columns));
    values
}

/// A weighted product. One without factors is a constant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Term {
    pub weight: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub of: Product,
    /// The weight's error is the sum of these times standard normal numbers, which the terms of a sum share.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub error: Vec<f64>,
}

pub(crate) fn sum(terms: &[Term], rows: usize, columns: &Columns) -> Vec<f64> {
    let mut total = vec![0.0; rows];
    for Term { weight, of, .. } in terms.iter().filter(|term| term.weight != 0.0) {
        total.iter_mut().zip(evaluate(of, rows, columns)).for_each(|(total, value)| *total += weight * value);
    }
    total
}
