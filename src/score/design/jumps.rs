//! Finds where a relation jumps, as at a pension age. No smooth curve can follow that, and two effects of one
//! threshold would share what it leaves.

use itertools::Itertools;
use nalgebra::{DVector, DVectorView};

use crate::score::encoded::Encoded;

/// Each side of a threshold needs this many rows, or a few outliers would pass for a jump.
const FEWEST_BEYOND: usize = 20;

/// The thresholds that one column offers.
pub struct Thresholds<'a> {
    /// The observed rows, from the least value.
    order: Vec<usize>,
    /// For each threshold: the rows below it, its value, and the squared length of what `smooth` leaves of its step.
    cuts: Vec<(usize, f64, f64)>,
    smooth: &'a [DVector<f32>],
}

impl<'a> Thresholds<'a> {
    /// `smooth` are the column's line and curves: centred, of unit length and at right angles.
    pub fn new(column: &Encoded, smooth: &'a [DVector<f32>]) -> Self {
        let observed = (0..column.rows()).filter(|&row| !column.is_missing(row));
        let order = observed.sorted_by_key(|&row| column.cell(row)).collect_vec();
        let (mut sums, mut cuts) = (vec![0.0; smooth.len()], Vec::new());
        for (below, (&row, &next)) in (1..).zip(order.iter().tuple_windows()) {
            sums.iter_mut().zip(smooth).for_each(|(sum, curve)| *sum += f64::from(curve[row]));
            let (above, cells) = (order.len() - below, [row, next].map(|row| f64::from(column.cell(row))));
            let whole = (below * above) as f64 / order.len() as f64;
            let left = whole - sums.iter().map(|sum| sum * sum).sum::<f64>();
            if cells[0] < cells[1] && below.min(above) >= FEWEST_BEYOND && left > 1e-3 * whole {
                cuts.push((below, cells[0].midpoint(cells[1]), left));
            }
        }
        Self { order, cuts, smooth }
    }

    /// The largest share of a unit `response` that a step explains beyond the curves, and its threshold.
    pub fn best(&self, response: DVectorView<f32>) -> Option<(f64, f64)> {
        let mut left = response.into_owned();
        self.smooth.iter().for_each(|curve| left.axpy(-response.dot(curve), curve, 1.0));
        let sums = self.order.iter().scan(0.0, |sum, &row| {
            *sum += f64::from(left[row]);
            Some(*sum)
        });
        let sums = sums.collect_vec();
        let mean = sums.last()? / sums.len() as f64;
        let share = |&(below, threshold, length): &(usize, f64, f64)| {
            ((sums[below - 1] - mean * below as f64).powi(2) / length, threshold)
        };
        self.cuts.iter().map(share).max_by(|a, b| a.0.total_cmp(&b.0))
    }
}
