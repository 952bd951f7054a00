//! A regression from second moments that gains and loses one predictor at a time.

use std::ops::Range;

use nalgebra::DMatrix;
use smallvec::SmallVec;

use super::lanes;

/// A share of a variance that is only rounding: cells are kept to 1/4096 of their spread.
const ROUNDING: f64 = 1e-7;
/// The predictors that are solved side by side.
const TOGETHER: usize = 8;

/// A Cholesky factorisation that grows by a row for each predictor. The response may have several coordinates.
pub(crate) struct Stepwise<'a> {
    correlation: &'a DMatrix<f64>,
    response: Range<usize>,
    predictors: Vec<usize>,
    /// The factor's rows, packed. A predictor that the earlier ones determine has an infinite diagonal.
    lower: Vec<f64>,
    /// For each predictor, the covariance of its new part with each coordinate of the response.
    loadings: Vec<f64>,
    unexplained_at_first: f64,
}

impl<'a> Stepwise<'a> {
    pub fn new(correlation: &'a DMatrix<f64>, response: Range<usize>) -> Self {
        let (predictors, lower, loadings) =
            (Vec::with_capacity(32), Vec::with_capacity(120), Vec::with_capacity(32));
        let mut this = Self { correlation, response, predictors, lower, loadings, unexplained_at_first: 0.0 };
        this.unexplained_at_first = this.ln_unexplained(0);
        this
    }

    pub fn predictors(&self) -> &[usize] {
        &self.predictors
    }

    pub fn response(&self) -> Range<usize> {
        self.response.clone()
    }

    /// Adds predictors in turn. Their parts along the earlier ones are solved side by side, since each step of one
    /// solution has to wait for the last.
    pub fn push(&mut self, predictors: impl IntoIterator<Item = usize>) {
        let predictors: SmallVec<[usize; 32]> = predictors.into_iter().collect();
        for few in predictors.chunks(TOGETHER) {
            let mut solved: SmallVec<[[f64; TOGETHER]; 48]> = SmallVec::new();
            for (j, &earlier) in self.predictors.iter().enumerate().filter(|_| few.len() > 1) {
                let (row, mut shared) = (&self.lower[j * (j + 1) / 2..][..=j], [0.0; TOGETHER]);
                for (parts, factor) in solved.iter().zip(row) {
                    shared.iter_mut().zip(parts).for_each(|(shared, part)| *shared += part * factor);
                }
                let with = |lane: usize| self.correlation[(earlier, few[lane.min(few.len() - 1)])];
                solved.push(std::array::from_fn(|lane| (with(lane) - shared[lane]) / row[j]));
            }
            for (lane, &predictor) in few.iter().enumerate() {
                self.lower.extend(solved.iter().map(|parts| parts[lane]));
                self.finish_row(predictor, solved.len());
            }
        }
    }

    /// Completes the factor's row for a new predictor, of which so many entries are `known`.
    fn finish_row(&mut self, predictor: usize, known: usize) {
        let (start, width) = (self.lower.len() - known, self.response.len());
        let with = self.correlation.column(predictor);
        for (j, &earlier) in self.predictors.iter().enumerate().skip(known) {
            let row = &self.lower[j * (j + 1) / 2..][..=j];
            let shared: f64 = self.lower[start..].iter().zip(row).map(|(a, b)| a * b).sum();
            self.lower.push((with[earlier] - shared) / row[j]);
        }
        let row = &self.lower[start..];
        let left = with[predictor] - row.iter().map(|x| x * x).sum::<f64>();
        let diagonal = if left > ROUNDING { left.sqrt() } else { f64::INFINITY };
        for (i, coordinate) in self.response.clone().enumerate() {
            let shared: f64 = row.iter().zip(self.loadings.chunks(width)).map(|(a, b)| a * b[i]).sum();
            self.loadings.push((with[coordinate] - shared) / diagonal);
        }
        self.lower.push(diagonal);
        self.predictors.push(predictor);
    }

    /// Adds predictors, and returns the information that they add.
    pub fn extend(&mut self, predictors: impl IntoIterator<Item = usize>) -> f64 {
        let before = self.ln_unexplained(self.predictors.len());
        self.push(predictors);
        (before - self.ln_unexplained(self.predictors.len())) / 2.0
    }

    /// The same, with the information that the first adds, the first two, and so on.
    pub fn extend_by_steps(&mut self, predictors: Range<usize>) -> impl Iterator<Item = f64> {
        let (count, before) = (self.predictors.len(), self.ln_unexplained(self.predictors.len()));
        self.push(predictors);
        (count + 1..=self.predictors.len()).map(move |count| (before - self.ln_unexplained(count)) / 2.0)
    }

    /// The information that these predictors would add.
    pub fn gain(&mut self, predictors: impl IntoIterator<Item = usize>) -> f64 {
        let (count, gain) = (self.predictors.len(), self.extend(predictors));
        self.truncate(count);
        gain
    }

    pub fn truncate(&mut self, count: usize) {
        self.predictors.truncate(count);
        self.lower.truncate(count * (count + 1) / 2);
        self.loadings.truncate(count * self.response.len());
    }

    /// The Gaussian mutual information of the response and the predictors, in nats a row.
    pub fn information(&self) -> f64 {
        (self.unexplained_at_first - self.ln_unexplained(self.predictors.len())) / 2.0
    }

    /// The covariance of the response's fitted values.
    pub fn explained(&self) -> DMatrix<f64> {
        let loadings = DMatrix::from_column_slice(self.response.len(), self.predictors.len(), &self.loadings);
        &loadings * loadings.transpose()
    }

    /// The predictors' weights for the `i`-th coordinate of the response.
    pub fn coefficients(&self, i: usize) -> Vec<f64> {
        let mut weights: Vec<f64> = self.loadings.chunks(self.response.len()).map(|each| each[i]).collect();
        for j in (0..weights.len()).rev() {
            let row = &self.lower[j * (j + 1) / 2..][..=j];
            weights[j] /= row[j];
            (0..j).for_each(|k| weights[k] -= row[k] * weights[j]);
        }
        weights
    }

    /// What the predictors leave of that coordinate, given the standardised `values` of every coordinate.
    pub fn residuals(&self, i: usize, values: &[Vec<f32>]) -> Vec<f32> {
        let mut left = values[self.response.start + i].clone();
        for (&predictor, weight) in self.predictors.iter().zip(self.coefficients(i)) {
            lanes::update(&mut left, &values[predictor], |left, x| left - weight as f32 * x);
        }
        left
    }

    /// The log determinant of the covariance that the first so many predictors leave, by elimination.
    fn ln_unexplained(&self, count: usize) -> f64 {
        let (first, width) = (self.response.start, self.response.len());
        let loadings = &self.loadings[..count * width];
        if width == 1 {
            let explained: f64 = loadings.iter().map(|x| x * x).sum();
            return (self.correlation[(first, first)] - explained).max(ROUNDING).ln();
        }
        let entry = |at: usize| {
            let (i, j) = (at / width, at % width);
            let explained: f64 = loadings.chunks(width).map(|each| each[i] * each[j]).sum();
            self.correlation[(first + i, first + j)] - explained
        };
        let mut left: SmallVec<[f64; 16]> = (0..width * width).map(entry).collect();
        let eliminate = |k: usize| {
            let pivot = left[k * width + k];
            for i in (k + 1..width).filter(|_| pivot > ROUNDING) {
                (k + 1..=i)
                    .for_each(|j| left[i * width + j] -= left[i * width + k] * left[j * width + k] / pivot);
            }
            pivot.max(ROUNDING).ln()
        };
        (0..width).map(eliminate).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_regression_by_an_inverse() {
        let factors = DMatrix::from_fn(7, 12, |i, j| ((i * 7 + j * j * (i + 1)) % 13) as f64 - 5.0);
        let mut moments = &factors * factors.transpose();
        // Coordinate 6 repeats 4, and so must add nothing.
        let copy = [0, 1, 2, 3, 4, 5, 4];
        moments = moments.select_rows(&copy).select_columns(&copy);
        let mut fit = Stepwise::new(&moments, 0..2);
        fit.extend([4, 3]);
        fit.truncate(1);
        fit.extend([6, 2, 5]);

        let block = |rows: &[usize], columns: &[usize]| moments.select_rows(rows).select_columns(columns);
        let (x, y) = ([4, 2, 5], [0, 1]);
        let weights = block(&x, &x).try_inverse().unwrap() * block(&x, &y);
        let explained = block(&y, &x) * &weights;
        let ratio = block(&y, &y).determinant() / (block(&y, &y) - &explained).determinant();
        assert!((fit.information() - ratio.ln() / 2.0).abs() < 1e-9);
        assert!((fit.explained() - explained).amax() < 1e-9);
        let expected = [weights[(0, 1)], 0.0, weights[(1, 1)], weights[(2, 1)]];
        assert!(fit.coefficients(1).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9));
    }
}
