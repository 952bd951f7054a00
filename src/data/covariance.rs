//! Observations known only by their second moments.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::dataset::check_names;
use super::infer::{CONSTANT, Choice, IGNORED, check_enough, choices};
use super::limits::check_shape;
use super::names::{quote, tidy};
use super::{DataError, DataFault, ReadOptions, SetAside, screen};

/// The covariances or correlations of continuous variables, and the number of rows behind them.
#[derive(Clone, Debug, PartialEq)]
pub struct Covariance {
    names: Vec<String>,
    matrix: DMatrix<f64>,
    rows: usize,
    set_aside: Vec<SetAside>,
    pub(super) file_notes: Vec<String>,
}

impl Covariance {
    /// The covariances of exactly these variables, estimated from `rows` observations.
    pub fn new(names: Vec<String>, matrix: DMatrix<f64>, rows: usize) -> Result<Self, DataError> {
        check_size(&names, &matrix, rows)?;
        let matrix = symmetric(&names, matrix)?;
        screen::check_semi_definite(&names, &matrix)?;
        Ok(Self { names, matrix, rows, set_aside: Vec::new(), file_notes: Vec::new() })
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
        let mut set_aside = Vec::new();
        for (variable, (name, choice)) in names.iter().zip(choices(&names, options)?).enumerate() {
            // The correlations of a constant are undefined.
            let is_constant = matrix[(variable, variable)] == 0.0
                || matrix
                    .column(variable)
                    .iter()
                    .enumerate()
                    .all(|(other, entry)| entry.is_nan() || other == variable);
            let reason = match choice {
                Choice::Ignore => IGNORED,
                Choice::Discrete => {
                    let problem = "--discrete needs the observations: a covariance matrix has no categories";
                    return Err(DataFault::Invalid(problem.into()).into());
                }
                _ if is_constant => CONSTANT,
                _ => continue,
            };
            set_aside.push(SetAside { name: name.clone(), reason: reason.into() });
        }
        let (names, matrix) = without(names, matrix, &set_aside);
        check_enough(names.len(), &set_aside)?;
        let matrix = symmetric(&names, matrix)?;
        set_aside.extend(screen::matrix(&names, &matrix, rows)?);
        set_aside.sort_by(|a, b| a.name.cmp(&b.name));
        let (names, matrix) = without(names, matrix, &set_aside);
        check_enough(names.len(), &set_aside)?;
        Ok(Self { set_aside, ..Self::new(names, matrix, rows)? })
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
        return Err(DataFault::Invalid("the matrix needs a row and a column for each name".into()));
    }
    if rows < 2 {
        return Err(DataFault::Invalid(format!(
            "the sample size is {rows}, but covariances need at least 2 rows"
        )));
    }
    Ok(())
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
        let problem =
            format!("the variance of {} is not a positive number; correct the diagonal", quote(&names[bad]));
        return Err(DataFault::Invalid(problem));
    }
    for [i, j] in (0..names.len()).array_combinations() {
        let (upper, lower) = (matrix[(i, j)], matrix[(j, i)]);
        let problem = if !upper.is_finite() || !lower.is_finite() {
            "is missing; fill it in, or leave one of them out with --ignore".to_owned()
        } else if (upper - lower).abs() > 1e-4 * variances[i].sqrt() * variances[j].sqrt() {
            format!("is given as both {upper} and {lower}; make the matrix symmetric")
        } else {
            (matrix[(i, j)], matrix[(j, i)]) = (upper.midpoint(lower), upper.midpoint(lower));
            continue;
        };
        return Err(DataFault::Invalid(format!(
            "the entry for {} and {} {problem}",
            quote(&names[i]),
            quote(&names[j])
        )));
    }
    Ok(matrix)
}
