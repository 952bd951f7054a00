//! Quadratic B-splines with knots at the quantiles of some values.

use itertools::Itertools;

use super::least_squares::Vector;

/// With a constant, its terms span every piecewise polynomial of its degree that is smooth at the knots.
pub(crate) struct Spline {
    degree: usize,
    /// Each end is repeated once for each degree.
    knots: Vec<f64>,
}

impl Spline {
    /// One term is a line, and two a parabola. Ties among the values leave fewer terms.
    pub fn new(values: &Vector, terms: usize) -> Self {
        let sorted = values.iter().copied().sorted_by(f64::total_cmp).collect_vec();
        let terms = terms.min(sorted.iter().dedup().count() - 1);
        let (degree, pieces) = (terms.min(2), terms.max(2) - 1);
        let quantiles = (0..=pieces).map(|k| sorted[k * (sorted.len() - 1) / pieces]).dedup();
        let [first, last] = [0, sorted.len() - 1].map(|at| std::iter::repeat_n(sorted[at], degree));
        Self { degree, knots: itertools::chain!(first, quantiles, last).collect() }
    }

    /// Each term at a point within the values' range, by the recursion of Cox and de Boor.
    pub fn at(&self, x: f64) -> Vec<f64> {
        let (knots, count) = (&self.knots, self.knots.len() - self.degree - 1);
        if self.degree == 0 {
            return Vec::new();
        }
        let piece = (knots.partition_point(|&knot| knot <= x) - 1).min(count - 1);
        let mut values = vec![0.0; count + 1];
        values[piece] = 1.0;
        for degree in 1..=self.degree {
            let rise = |at: usize, value: f64| {
                if value == 0.0 { 0.0 } else { value * (x - knots[at]) / (knots[at + degree] - knots[at]) }
            };
            for at in piece - degree..=piece {
                values[at] = rise(at, values[at]) + values[at + 1] - rise(at + 1, values[at + 1]);
            }
        }
        values[1..count].into()
    }

    /// Each term at all of these points.
    pub fn columns(&self, points: &Vector) -> Vec<Vector> {
        let mut columns = vec![Vector::zeros(points.len()); self.at(points[0]).len()];
        for (row, &x) in points.iter().enumerate() {
            columns.iter_mut().zip(self.at(x)).for_each(|(column, value)| column[row] = value);
        }
        columns
    }
}

#[cfg(test)]
mod tests {
    use super::super::least_squares::LeastSquares;
    use super::*;

    #[test]
    fn the_terms_span_parabolas_that_bend_anew_at_each_knot() {
        let values = Vector::from_fn(101, |row, _| (row as f64 / 20.0).exp());
        let model = LeastSquares::new(101, Spline::new(&values, 5).columns(&values));
        let misfit = |knot: f64| model.residuals(&values.map(|x| x + (x - knot).max(0.0).powi(2))).amax();
        assert!([0, 25, 50, 75].iter().all(|&row| misfit(values[row]) < 1e-6));
        assert!(misfit(values[90]) > 1.0);
    }

    #[test]
    fn few_distinct_values_get_no_more_terms_than_they_can_use() {
        for distinct in 1..5 {
            let values = Vector::from_fn(40, |row, _| (row % distinct) as f64);
            assert!(Spline::new(&values, 8).columns(&values).len() < distinct);
        }
    }
}
