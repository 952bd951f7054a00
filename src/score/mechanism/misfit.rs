//! What a family's residual still owes to its parents, because no term on offer has the right shape.
//!
//! Any variable that is related to those parents can pick some of that up, and more rows only make it surer.

use itertools::Itertools;

use super::{Mechanism, Mechanisms};

/// The rows are halved up to so many times, while each cell keeps so many of them.
const MOST_SPLITS: usize = 6;
const FEWEST_IN_CELL: usize = 25;

impl Mechanisms<'_> {
    /// The share of the variance of the residual `at` that a partition of the rows by its parents plainly explains.
    pub(super) fn misfit(&self, own: &Mechanism, parents: &[usize], at: usize) -> f64 {
        if parents.is_empty() {
            return 0.0;
        }
        let values = &self.more_rows.values;
        let residuals = own.fit.residuals(at - own.fit.response().start, values);
        let fitted = values[at].iter().zip(&residuals).map(|(y, e)| y - e).collect_vec();
        let lines = parents.iter().flat_map(|&v| self.moments.span(v)).map(|line| &values[line][..]);
        let axes = [&fitted[..]].into_iter().chain(lines).collect_vec();
        explained_by_cells(&residuals, &axes)
    }
}

/// Splits the rows at the median of each of the `axes` in turn. Each cell's own variance says what its mean would be by
/// chance, so uneven spread is no misfit. Two standard errors are taken off.
fn explained_by_cells(residuals: &[f32], axes: &[&[f32]]) -> f64 {
    let mut cells = vec![residuals.iter().positions(|e| !e.is_nan()).collect_vec()];
    for axis in axes.iter().cycle().take(MOST_SPLITS) {
        let halves = |mut rows: Vec<usize>| {
            let middle = rows.len() / 2;
            if middle < FEWEST_IN_CELL {
                return vec![rows];
            }
            let median = *rows.select_nth_unstable_by(middle, |&a, &b| axis[a].total_cmp(&axis[b])).1;
            // Tied rows stay together, on the side that leaves the halves more even.
            let count = |test: &dyn Fn(f32) -> bool| rows.iter().filter(|&&row| test(axis[row])).count();
            let (below, above) = (count(&|x| x < axis[median]), count(&|x| x > axis[median]));
            if below.max(above) < FEWEST_IN_CELL {
                return vec![rows];
            }
            let is_apart = |&row: &usize| {
                if below > above { axis[row] < axis[median] } else { axis[row] > axis[median] }
            };
            <[Vec<usize>; 2]>::from(rows.into_iter().partition(is_apart)).into()
        };
        cells = cells.into_iter().flat_map(halves).collect();
    }
    let (mut excess, mut chance, mut total) = (0.0, 0.0, f64::MIN_POSITIVE);
    for rows in cells.iter().filter(|rows| rows.len() > 1) {
        let (count, own) = (rows.len() as f64, rows.iter().map(|&row| f64::from(residuals[row])));
        let (between, squares) = (own.clone().sum::<f64>().powi(2) / count, own.map(|e| e * e).sum::<f64>());
        let variance = (squares - between) / (count - 1.0);
        (excess, chance, total) =
            (excess + between - variance, chance + 2.0 * variance * variance, total + squares);
    }
    ((excess - 2.0 * f64::sqrt(chance)) / total).max(0.0)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_distr::StandardNormal;
    use rand_xoshiro::SplitMix64;

    use super::*;

    #[test]
    fn a_chequerboard_is_a_misfit_and_uneven_spread_is_none() {
        let mut random = SplitMix64::seed_from_u64(1);
        let [a, b, noise] =
            [(); 3].map(|()| (0..8000).map(|_| random.sample(StandardNormal)).collect::<Vec<f32>>());
        // Each quadrant gets a quarter of the rows, so that the medians are the board's lines.
        let signed = |axis: Vec<f32>, bit: usize| {
            (0..8000).map(|row| axis[row].copysign((row & bit) as f32 - 0.5)).collect_vec()
        };
        let (a, b) = (signed(a, 1), signed(b, 2));
        let share =
            |of: &dyn Fn(usize) -> f32| explained_by_cells(&(0..8000).map(of).collect_vec(), &[&a, &b]);
        assert!((share(&|row| (a[row] * b[row]).signum() + noise[row]) - 0.5).abs() < 0.03);
        assert_eq!(share(&|row| a[row].exp() * noise[row]), 0.0);
    }
}
