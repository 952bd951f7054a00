//! Adjustment by least squares, with splines for continuous covariates and robust errors.

use itertools::{Either, Itertools};
use nalgebra::DVector;

use super::estimate::{Cells, Fit};
use super::strata::number_strata;

type Vector = DVector<f64>;

/// A model is made richer only while it keeps this many rows for each term.
const ROWS_PER_TERM: usize = 20;
/// The most terms that such a model has, which bounds the time.
const MOST_TERMS: usize = 120;
/// A term is dropped if the others leave less than this share of it.
const COLLINEAR: f64 = 1e-7;

/// The terms that stand for the covariates, each with mean zero.
pub(super) struct Terms(Vec<Vector>);

impl Terms {
    /// The richest terms that `rows` rows can support.
    pub fn new(covariates: &[Cells], rows: usize) -> Self {
        let room = (rows / ROWS_PER_TERM).min(MOST_TERMS);
        let (numbers, categories): (Vec<&[f64]>, Vec<&[usize]>) =
            covariates.iter().partition_map(|cells| match cells {
                Cells::Numbers(numbers) => Either::Left(&numbers[..]),
                Cells::Categories(codes) => Either::Right(&codes[..]),
            });
        let joint = number_strata(&categories, rows);
        let mut terms = if joint.iter().all(|&stratum| stratum + numbers.len() <= room) {
            indicators(&joint)
        } else {
            categories.iter().flat_map(|codes| indicators(codes)).collect()
        };
        let each = (room.saturating_sub(terms.len()) / numbers.len().max(1)).clamp(1, 4);
        terms.extend(numbers.iter().flat_map(|numbers| natural_spline(numbers, each)));
        Self(terms.into_iter().map(|term| term.add_scalar(-term.mean())).collect())
    }

    /// The coefficient of a continuous cause in a partially linear model.
    pub fn slope(&self, cause: &[f64], outcomes: &[Vec<f64>]) -> Option<Vec<Fit>> {
        let design = Design::new(Vector::from_column_slice(cause), self.0.iter().cloned())?;
        Some(outcomes.iter().map(|outcome| design.fit(&Vector::from_column_slice(outcome))).collect())
    }

    /// The difference between two levels of the cause, averaged over the covariates of all rows.
    /// Where the rows allow it, each level has its own regression (Lin 2013).
    pub fn difference(
        &self,
        cause: &[usize],
        [from, to]: [usize; 2],
        outcomes: &[Vec<f64>],
    ) -> Option<Vec<Fit>> {
        let rows = cause.iter().positions(|&level| level == from || level == to).collect_vec();
        let treated = Vector::from_iterator(rows.len(), rows.iter().map(|&row| f64::from(cause[row] == to)));
        let terms = self.0.iter().map(|term| term.select_rows(&rows)).collect_vec();
        let smaller = treated.sum().min(rows.len() as f64 - treated.sum()) as usize;
        let common = Design::new(treated.clone(), terms.iter().cloned())?;
        let interactions = terms.iter().map(|term| term.component_mul(&treated));
        let own = (4 * smaller >= ROWS_PER_TERM * terms.len())
            .then(|| Design::new(treated.clone(), terms.iter().cloned().chain(interactions)))
            .flatten();
        let fit = |outcome: &Vec<f64>| {
            let outcome = Vector::from_column_slice(outcome);
            let Some(own) = &own else { return common.fit(&outcome.select_rows(&rows)) };
            // The covariates' means are estimates too, which matters as far as the effect varies with them.
            let [without, with] =
                [from, to].map(|level| self.predictions(&outcome, |row| cause[row] == level));
            let fit = own.fit(&outcome.select_rows(&rows));
            Fit { variance: fit.variance + (with - without).variance() / cause.len() as f64, ..fit }
        };
        Some(outcomes.iter().map(fit).collect())
    }

    /// What a regression on some rows predicts for all, up to a constant.
    fn predictions(&self, outcome: &Vector, is_fitted: impl Fn(usize) -> bool) -> Vector {
        let rows = (0..outcome.len()).filter(|&row| is_fitted(row)).collect_vec();
        let mut basis = vec![Vector::repeat(outcome.len(), 1.0 / (rows.len() as f64).sqrt())];
        let product = |x: &Vector, y: &Vector| rows.iter().map(|&row| x[row] * y[row]).sum::<f64>();
        for term in &self.0 {
            let rest = basis.iter().fold(term.clone(), |rest, unit| &rest - unit * product(unit, &rest));
            let length = product(&rest, &rest).sqrt();
            basis.extend((length > COLLINEAR * term.norm()).then(|| rest / length));
        }
        basis.iter().map(|unit| unit * product(unit, outcome)).sum()
    }
}

/// An orthonormal basis of a regression's terms, of which the last is what they leave of the cause.
struct Design {
    basis: Vec<Vector>,
    /// The coefficient of the cause is the outcome's product with these.
    weights: Vector,
    leverages: Vector,
}

impl Design {
    /// `None` if the other terms determine the cause, or leave no rows to estimate the error from.
    fn new(cause: Vector, others: impl Iterator<Item = Vector>) -> Option<Self> {
        let rows = cause.len();
        let mut basis = vec![Vector::repeat(rows, 1.0).normalize()];
        let new_part = |basis: &[Vector], term: Vector| {
            let centred = term.add_scalar(-term.mean());
            Some(remainder(basis, &centred)).filter(|rest| rest.norm() > COLLINEAR * centred.norm())
        };
        for term in others {
            basis.extend(new_part(&basis, term).map(|rest| rest.normalize()));
        }
        let rest = new_part(&basis, cause)?;
        basis.push(rest.normalize());
        let leverages = basis.iter().map(|unit| unit.component_mul(unit)).sum();
        (rows > basis.len() + 1).then(|| Self { weights: &rest / rest.norm_squared(), basis, leverages })
    }

    /// The coefficient with its HC3 variance (MacKinnon and White 1985).
    fn fit(&self, outcome: &Vector) -> Fit {
        let outcome = outcome.add_scalar(-outcome.mean());
        let (residuals, freedom) =
            (remainder(&self.basis, &outcome), (outcome.len() - self.basis.len()) as f64);
        // A row that the model fits exactly says nothing of its own error, and gets the average.
        let typical = (residuals.norm_squared() / freedom).sqrt();
        let errors =
            residuals.zip_map(&self.leverages, |e, h| if h < 1.0 - 1e-8 { e / (1.0 - h) } else { typical });
        Fit {
            estimate: self.weights.dot(&outcome),
            variance: errors.component_mul(&self.weights).norm_squared(),
            freedom,
        }
    }
}

/// What is left of a vector outside the span of an orthonormal basis.
fn remainder(basis: &[Vector], vector: &Vector) -> Vector {
    let mut rest = vector.clone();
    for unit in basis {
        rest.axpy(-unit.dot(&rest), unit, 1.0);
    }
    rest
}

/// An indicator of each code but the first.
fn indicators(codes: &[usize]) -> Vec<Vector> {
    let indicator =
        |level| Vector::from_iterator(codes.len(), codes.iter().map(|code| f64::from(code == level)));
    codes.iter().unique().sorted().skip(1).map(indicator).collect()
}

/// The variable and up to `terms - 1` bends of a natural cubic spline with knots at its quantiles.
fn natural_spline(numbers: &[f64], terms: usize) -> Vec<Vector> {
    let sorted = numbers.iter().copied().sorted_by(f64::total_cmp).collect_vec();
    let quantile = |k: usize| sorted[((0.05 + 0.9 * k as f64 / terms as f64) * sorted.len() as f64) as usize];
    let knots = (0..=terms).map(quantile).dedup().collect_vec();
    let line = Vector::from_column_slice(numbers);
    let [inner @ .., penultimate, last] = &knots[..] else { return vec![line] };
    let span = last - knots[0];
    let cubed = |x: f64, knot: f64| ((x - knot) / span).max(0.0).powi(3);
    let part = |x: f64, knot: f64| (cubed(x, knot) - cubed(x, *last)) * span / (last - knot);
    let bends = inner.iter().map(|&knot| line.map(|x| part(x, knot) - part(x, *penultimate)));
    [line.clone()].into_iter().chain(bends).collect()
}
