//! Finds what no smooth curve can follow: a jump, as at a pension age, or many bends, as over several years.
//! Two effects of such a cause would share what their curves leave.

use itertools::Itertools;
use nalgebra::{DVector, DVectorView};
use rayon::prelude::*;

use super::screen::{Hit, Screen};
use super::term::Term;
use crate::progress::Steps;
use crate::score::encoded::Encoded;
use crate::tuning;

/// The cosines that waves may have: enough for a dozen cycles.
const MOST_WAVES: usize = 32;

impl Screen<'_> {
    /// For each of these `curves`, the jump or the waves that even its `most` flexible form leaves out.
    pub fn jumps_and_waves(&self, curves: &[Hit], most: usize, steps: &Steps) -> Vec<Hit> {
        let rows = self.responses.nrows() as f64;
        let needed =
            (tuning::SCREEN_TOLL + (rows * curves.len() as f64).ln()).max(tuning::LEAST_TERM_GAIN * rows);
        let of_source = |hits: &[Hit]| {
            let source = self.sources[hits[0].term.variables().next()?].filter(|_| !steps.should_stop())?;
            let (column, smooth) = (&self.columns[source.variable], self.smooth(source, most));
            let thresholds = Thresholds::new(column, &smooth);
            let stairs = thresholds.stairs();
            let knots = stairs
                .iter()
                .map(|&below| f64::from(column.cell(thresholds.order[below.min(thresholds.order.len() - 1)])))
                .dedup()
                .collect_vec();
            let count = stairs.len().checked_sub(2).filter(|&count| count > 0)?;
            let trials = |(response, at): (usize, usize)| {
                let sums = thresholds.running_sums(self.responses.column(at));
                let (share, threshold) = thresholds.best(&sums);
                let jump = Hit { gain: rows / 2.0 * share, response, term: Term::Jump(source, threshold) };
                let gain =
                    rows / 2.0 * (staircase(&stairs, &sums) - share) - tuning::COORDINATE_TOLL * count as f64;
                // Waves are many coordinates for every family to try, so they must gain twice as much.
                [jump, Hit { gain: gain / 2.0, response, term: Term::Waves(source, knots.clone(), count) }]
            };
            let of_response = |response: usize| {
                let tried = self.coordinates_of(response).flat_map(|at| [at, self.owners.len() + at]);
                let found = tried.flat_map(|at| trials((response, at))).filter(|hit| hit.gain > needed);
                let strongest = found.sorted_by(|a, b| b.gain.total_cmp(&a.gain));
                strongest.unique_by(|hit| std::mem::discriminant(&hit.term))
            };
            Some(hits.iter().map(|hit| hit.response).unique().flat_map(of_response).collect_vec())
        };
        let by_source = curves.par_chunk_by(|a, b| a.term.variables().eq(b.term.variables()));
        by_source.filter_map(of_source).flatten_iter().collect()
    }
}

/// The thresholds that one column offers.
struct Thresholds<'a> {
    /// The observed rows, from the least value.
    order: Vec<usize>,
    /// For each threshold: the rows below it, its value, and the squared length of what `smooth` leaves of its step.
    cuts: Vec<(usize, f64, f64)>,
    smooth: &'a [DVector<f32>],
}

impl<'a> Thresholds<'a> {
    /// `smooth` are the column's line and curves: centred, of unit length and at right angles.
    fn new(column: &Encoded, smooth: &'a [DVector<f32>]) -> Self {
        let observed = (0..column.rows()).filter(|&row| !column.is_missing(row));
        let order = observed.sorted_by_key(|&row| column.cell(row)).collect_vec();
        let (mut sums, mut cuts) = (vec![0.0; smooth.len()], Vec::new());
        for (below, (&row, &next)) in (1..).zip(order.iter().tuple_windows()) {
            sums.iter_mut().zip(smooth).for_each(|(sum, curve)| *sum += f64::from(curve[row]));
            let (above, cells) = (order.len() - below, [row, next].map(|row| f64::from(column.cell(row))));
            let whole = (below * above) as f64 / order.len() as f64;
            let left = whole - sums.iter().map(|sum| sum * sum).sum::<f64>();
            if cells[0] < cells[1] && left > 1e-3 * whole {
                cuts.push((below, cells[0].midpoint(cells[1]), left));
            }
        }
        Self { order, cuts, smooth }
    }

    /// What the curves leave of a unit `response`, centred, and summed up to each row in the column's order.
    fn running_sums(&self, response: DVectorView<f32>) -> Vec<f64> {
        let mut left = response.into_owned();
        self.smooth.iter().for_each(|curve| left.axpy(-response.dot(curve), curve, 1.0));
        let values = self.order.iter().map(|&row| f64::from(left[row]));
        let mean = values.clone().sum::<f64>() / self.order.len() as f64;
        let running = values.scan(0.0, |sum, x| {
            *sum += x - mean;
            Some(*sum)
        });
        [0.0].into_iter().chain(running).collect()
    }

    /// The largest share of the response that one step explains, and its threshold.
    fn best(&self, sums: &[f64]) -> (f64, f64) {
        let share =
            |&(below, threshold, length): &(usize, f64, f64)| (sums[below].powi(2) / length, threshold);
        self.cuts.iter().map(share).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }

    /// The rows below each of some thresholds that are evenly spread, from none to all.
    fn stairs(&self) -> Vec<usize> {
        let inner = self.cuts.iter().step_by(self.cuts.len().div_ceil(MOST_WAVES).max(1)).map(|cut| cut.0);
        [0].into_iter().chain(inner).chain([self.order.len()]).collect()
    }
}

/// The share of a response that a level for each stair explains, given its running sums.
fn staircase(stairs: &[usize], sums: &[f64]) -> f64 {
    stairs
        .iter()
        .tuple_windows()
        .map(|(&from, &to)| (sums[to] - sums[from]).powi(2) / (to - from) as f64)
        .sum()
}
