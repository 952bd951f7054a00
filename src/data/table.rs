//! Observations in memory: typed columns, or their covariances.

use itertools::Itertools;
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::DataError;

/// The code of a missing cell in a discrete column.
pub const MISSING: u16 = u16::MAX;

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Finite numbers, with NaN for a missing cell.
    Continuous(Vec<f64>),
    /// Unordered categories.
    Discrete {
        /// The categories that occur, in an order that does not depend on that of the rows.
        levels: Vec<String>,
        /// Each cell's index in `levels`, or [`MISSING`].
        codes: Vec<u16>,
    },
}

impl Values {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Continuous(numbers) => numbers.len(),
            Self::Discrete { codes, .. } => codes.len(),
        }
    }
}

/// A named column.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name, unique in the table.
    pub name: String,
    /// Its cells.
    pub values: Values,
}

impl Column {
    /// The column's name and type.
    pub fn variable(&self) -> Variable {
        let kind = match &self.values {
            Values::Continuous(_) => VariableKind::Continuous,
            Values::Discrete { levels, .. } => VariableKind::Discrete { levels: levels.clone() },
        };
        Variable { name: self.name.clone(), kind }
    }

    /// The number of missing cells.
    pub fn missing(&self) -> usize {
        match &self.values {
            Values::Continuous(numbers) => numbers.iter().filter(|x| x.is_nan()).count(),
            Values::Discrete { codes, .. } => codes.iter().filter(|&&code| code == MISSING).count(),
        }
    }
}

/// A variable's name and type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its type.
    #[serde(flatten)]
    pub kind: VariableKind,
}

/// Whether a variable is a number or a category.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum VariableKind {
    /// A number, or a scale of which only the order is used.
    Continuous,
    /// A category.
    Discrete {
        /// Its values.
        levels: Vec<String>,
    },
}

/// A column that takes no part in the analysis.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetAside {
    /// Its name.
    pub name: String,
    /// Why, in words.
    pub reason: String,
}

/// Columns of equal length with distinct names.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
    rows: usize,
    set_aside: Vec<SetAside>,
    notes: Vec<String>,
}

impl Table {
    /// A table of exactly these columns: nothing is inferred or set aside.
    pub fn new(columns: Vec<Column>) -> Result<Self, DataError> {
        let lengths = columns.iter().map(|column| column.values.len());
        let rows =
            lengths.dedup().exactly_one().map_err(|_| DataError("the columns differ in length".into()))?;
        Ok(Self { columns, rows, set_aside: Vec::new(), notes: Vec::new() })
    }

    /// The columns that take part.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns that were left out, with the reasons.
    pub fn set_aside(&self) -> &[SetAside] {
        &self.set_aside
    }

    /// Choices about the columns that the user should know of, in words.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// The covariances or correlations of continuous variables, and the number of rows behind them.
#[derive(Clone, Debug, PartialEq)]
pub struct Covariance {
    names: Vec<String>,
    matrix: DMatrix<f64>,
    rows: usize,
    set_aside: Vec<SetAside>,
}

impl Covariance {
    /// The covariances of exactly these variables, estimated from `rows` observations.
    pub fn new(names: Vec<String>, matrix: DMatrix<f64>, rows: usize) -> Result<Self, DataError> {
        if matrix.shape() != (names.len(), names.len()) {
            return Err(DataError("the matrix needs a row and a column for each name".into()));
        }
        Ok(Self { names, matrix, rows, set_aside: Vec::new() })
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

/// What discovery starts from.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// One row per observation.
    Table(Table),
    /// Second moments alone.
    Covariance(Covariance),
}
