//! Observations known only by their second moments.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::choices::choices;
use super::dataset::{Dataset, check_enough, check_names};
use super::error::{DataError, DataFault};
use super::limits::check_shape;
use super::names::tidy;
use super::notes::{SetAside, Unusable};
use super::options::{Choice, ReadOptions, Reading};
use super::origin::Origin;
use super::screen;
use crate::remedy::Notes;

/// The covariances or correlations of continuous variables, and the number of rows behind them.
#[derive(Clone, Debug, PartialEq)]
pub struct Covariance {
    names: Vec<String>,
    matrix: DMatrix<f64>,
    rows: usize,
    set_aside: Vec<SetAside>,
    /// All that is known of it besides its entries.
    pub(super) origin: Origin,
}

impl Covariance {
    /// The covariances of exactly these variables, estimated from `rows` observations.
    pub fn new(names: Vec<String>, matrix: DMatrix<f64>, rows: usize) -> Result<Self, DataError> {
        check_size(&names, &matrix, rows)?;
        let matrix = symmetric(&names, matrix)?;
        screen::check_semi_definite(&names, &matrix)?;
        Ok(Self { names, matrix, rows, set_aside: Vec::new(), origin: Origin::default() })
    }

    /// As [`new`](Self::new), but follows the options and screens the variables, exactly as
    /// [`read`](super::read) does for a file.
    pub fn screened(
        names: &[String],
        matrix: DMatrix<f64>,
        rows: usize,
        options: &ReadOptions,
    ) -> Result<Self, DataError> {
        let names = names.iter().map(|name| tidy(name)).collect_vec();
        check_size(&names, &matrix, rows)?;
        if options.reading().says_dependent() {
            return Err(DataFault::MatrixOfSeries.into());
        }
        let mut set_aside = Vec::new();
        for (variable, (name, choice)) in names.iter().zip(choices(&names, options)?).enumerate() {
            // The correlations of a constant are undefined.
            let is_undefined = |other| other == variable || matrix[(other, variable)].is_nan();
            let is_constant = matrix[(variable, variable)] == 0.0 || (0..names.len()).all(is_undefined);
            let reason = match choice {
                Choice::Ignore => Unusable::Ignored,
                Choice::Discrete => return Err(DataFault::MatrixOfCategories.into()),
                _ if is_constant => Unusable::Constant,
                _ => continue,
            };
            set_aside.push(reason.of(name));
        }
        let (names, matrix) = without(names, matrix, &set_aside);
        check_enough(names.len(), &set_aside)?;
        let matrix = symmetric(&names, matrix)?;
        set_aside.extend(screen::matrix(&names, &matrix, rows)?);
        set_aside.sort_by(|a, b| a.name.cmp(&b.name));
        let (names, matrix) = without(names, matrix, &set_aside);
        check_enough(names.len(), &set_aside)?;
        let origin = Origin { reading: options.reading(), ..Origin::default() };
        Ok(Self { set_aside, origin, ..Self::new(names, matrix, rows)? })
    }

    /// The variables' names, in the order of the matrix.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The matrix: symmetric and positive semi-definite, with a positive diagonal.
    pub fn matrix(&self) -> &DMatrix<f64> {
        &self.matrix
    }

    /// The sample size.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The variables that were left out, with the reasons.
    pub fn set_aside(&self) -> &[SetAside] {
        &self.set_aside
    }
}

fn check_size(names: &[String], matrix: &DMatrix<f64>, rows: usize) -> Result<(), DataFault> {
    check_shape(0, names.len())?;
    check_names(names)?;
    if matrix.shape() != (names.len(), names.len()) {
        return Err(DataFault::NotSquare);
    }
    if rows < 2 { Err(DataFault::TinySample(rows)) } else { Ok(()) }
}

fn without(names: Vec<String>, matrix: DMatrix<f64>, set_aside: &[SetAside]) -> (Vec<String>, DMatrix<f64>) {
    let kept = names.iter().positions(|name| set_aside.iter().all(|other| other.name != *name)).collect_vec();
    if kept.len() == names.len() {
        return (names, matrix);
    }
    (
        kept.iter().map(|&variable| names[variable].clone()).collect(),
        matrix.select_rows(&kept).select_columns(&kept),
    )
}

/// Checks the entries, and evens out the last digits in which the two triangles may differ.
fn symmetric(names: &[String], mut matrix: DMatrix<f64>) -> Result<DMatrix<f64>, DataFault> {
    let variances = matrix.diagonal();
    if let Some(bad) = variances.iter().position(|variance| !(variance.is_finite() && *variance > 0.0)) {
        return Err(DataFault::BadVariance(names[bad].clone()));
    }
    for [i, j] in (0..names.len()).array_combinations() {
        let (upper, lower) = (matrix[(i, j)], matrix[(j, i)]);
        if !upper.is_finite() || !lower.is_finite() {
            return Err(DataFault::MissingEntry(names[i].clone(), names[j].clone()));
        }
        if (upper - lower).abs() > 1e-4 * variances[i].sqrt() * variances[j].sqrt() {
            return Err(DataFault::Asymmetric(names[i].clone(), names[j].clone(), upper, lower));
        }
        (matrix[(i, j)], matrix[(j, i)]) = (upper.midpoint(lower), upper.midpoint(lower));
    }
    Ok(matrix)
}

/// What discovery starts from.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Data {
    /// One row per observation.
    Table(Dataset),
    /// Second moments alone.
    Covariance(Covariance),
}

impl Data {
    /// See [`Dataset::skipped`].
    pub fn skipped(&self) -> &Notes {
        &self.origin().skipped
    }

    /// What the user said about its layout.
    pub fn reading(&self) -> &Reading {
        &self.origin().reading
    }

    /// The number of observations.
    pub fn rows(&self) -> usize {
        match self {
            Self::Table(table) => table.rows(),
            Self::Covariance(covariance) => covariance.rows,
        }
    }

    /// The columns that were left out, with the reasons.
    pub fn set_aside(&self) -> &[SetAside] {
        match self {
            Self::Table(table) => table.set_aside(),
            Self::Covariance(covariance) => covariance.set_aside(),
        }
    }

    /// The place of the variable with this name.
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        match self {
            Self::Table(table) => table.names().position(|own| own == name),
            Self::Covariance(covariance) => covariance.names.iter().position(|own| own == name),
        }
    }

    fn origin(&self) -> &Origin {
        match self {
            Self::Table(table) => &table.origin,
            Self::Covariance(covariance) => &covariance.origin,
        }
    }
}
