//! Observations in memory.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Variable;
use super::limits::{MAX_LEVELS, check_shape, too_many_levels};
use super::names::{check_distinct, quote};
use super::{Covariance, DataError, DataFault};
use crate::remedy::Notes;

/// The code of a missing cell in a discrete column.
pub const MISSING: u16 = u16::MAX;

/// The cells of one column.
#[derive(Clone, Debug, Serialize, Deserialize)]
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

    pub(super) fn missing(&self) -> usize {
        match self {
            Self::Continuous(numbers) => numbers.iter().filter(|x| x.is_nan()).count(),
            Self::Discrete { codes, .. } => codes.iter().filter(|&&code| code == MISSING).count(),
        }
    }
}

/// A missing cell equals a missing cell.
impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Continuous(ours), Self::Continuous(theirs)) => {
                ours.len() == theirs.len()
                    && ours.iter().zip(theirs).all(|(a, b)| a == b || a.is_nan() && b.is_nan())
            }
            (
                Self::Discrete { levels, codes },
                Self::Discrete { levels: their_levels, codes: their_codes },
            ) => levels == their_levels && codes == their_codes,
            _ => false,
        }
    }
}

/// A named column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its name, unique in the table.
    pub name: String,
    /// Its cells.
    pub values: Values,
}

impl Column {
    /// The column's name and type.
    pub fn variable(&self) -> Variable {
        match &self.values {
            Values::Continuous(_) => Variable::continuous(&self.name),
            Values::Discrete { levels, .. } => Variable::new(&self.name, levels),
        }
    }

    /// The number of missing cells.
    pub fn missing(&self) -> usize {
        self.values.missing()
    }

    fn check(&self) -> Result<(), DataFault> {
        let fail = |problem: &str| Err(DataFault::Invalid(format!("column {} {problem}", quote(&self.name))));
        match &self.values {
            Values::Continuous(numbers) if numbers.iter().any(|x| x.is_infinite()) => {
                fail("holds an infinite number; use NaN for a missing cell")
            }
            Values::Discrete { levels, .. } if levels.len() > MAX_LEVELS => Err(too_many_levels(&self.name)),
            Values::Discrete { levels, .. } if !levels.iter().all_unique() => fail("lists a category twice"),
            Values::Discrete { levels, codes }
                if codes.iter().any(|&code| code != MISSING && usize::from(code) >= levels.len()) =>
            {
                Err(bad_code(&self.name))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn bad_code(column: &str) -> DataFault {
    DataFault::Invalid(format!("column {} has a code past its last category", quote(column)))
}

pub(super) fn check_names<'a>(names: impl IntoIterator<Item = &'a String> + Clone) -> Result<(), DataFault> {
    if let Some(bad) =
        names.clone().into_iter().find(|name| name.is_empty() || name.contains(char::is_control))
    {
        return Err(DataFault::Invalid(format!(
            "{} is no name: give each column a line of text",
            quote(bad)
        )));
    }
    check_distinct(names)
}

/// The number of rows that all of these columns have.
pub(super) fn common_length<'a>(
    mut columns: impl Iterator<Item = (&'a String, usize)>,
) -> Result<usize, DataFault> {
    let problem = match columns.next() {
        None => "the table has no columns".to_owned(),
        Some((first, rows)) => match columns.find(|&(_, len)| len != rows) {
            Some((other, len)) => {
                format!("column {} has {rows} cells, but {} has {len}", quote(first), quote(other))
            }
            None if rows == 0 => "the table has no rows".to_owned(),
            None => return Ok(rows),
        },
    };
    Err(DataFault::Invalid(problem))
}

/// A column that takes no part in the analysis.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetAside {
    /// Its name.
    pub name: String,
    /// Why, in words.
    pub reason: String,
}

impl SetAside {
    /// Whether the user asked for it to be left out.
    pub fn is_ignored(&self) -> bool {
        self.reason == super::infer::IGNORED
    }
}

/// Columns of equal length with distinct names.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    columns: Vec<Column>,
    rows: usize,
    set_aside: Vec<SetAside>,
    notes: Notes,
    file_notes: Vec<String>,
}

/// A dataset, where what matters is its columns.
pub type Table = Dataset;

impl Dataset {
    /// A table of exactly these columns: nothing is inferred or set aside.
    pub fn new(columns: Vec<Column>) -> Result<Self, DataError> {
        let rows = common_length(columns.iter().map(|column| (&column.name, column.values.len())))?;
        check_shape(rows, columns.len())?;
        check_names(columns.iter().map(|column| &column.name))?;
        columns.iter().try_for_each(Column::check)?;
        Ok(Self::screened(columns, Vec::new(), Notes::default(), Vec::new()))
    }

    pub(super) fn screened(
        columns: Vec<Column>,
        set_aside: Vec<SetAside>,
        notes: Notes,
        file_notes: Vec<String>,
    ) -> Self {
        let rows = columns.first().map_or(0, |column| column.values.len());
        Self { columns, rows, set_aside, notes, file_notes }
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
    pub fn notes(&self) -> &Notes {
        &self.notes
    }
}

/// What discovery starts from.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// One row per observation.
    Table(Dataset),
    /// Second moments alone.
    Covariance(Covariance),
}

impl Data {
    /// The lines and unnamed columns of the file that were passed over, in words. Unlike a table's
    /// [`notes`](Dataset::notes), these tell of the file and not of the data, so they belong in no result.
    pub fn file_notes(&self) -> &[String] {
        match self {
            Self::Table(table) => &table.file_notes,
            Self::Covariance(covariance) => &covariance.file_notes,
        }
    }
}
