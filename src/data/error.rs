//! Why a table cannot be used.

use std::fmt;
use std::path::Path;

use itertools::Itertools;

use super::UnknownNames;
use super::names::quote;
use crate::remedy::Problem;

/// A fault in a table, with its place.
#[derive(Debug, thiserror::Error)]
pub struct DataError {
    /// The file, if the table came from one.
    pub file: Option<String>,
    /// The line, counted from 1; for a table in memory, the row.
    pub line: Option<u64>,
    /// What is wrong.
    pub fault: DataFault,
}

impl Problem for DataError {}

/// What can be wrong with a table. Each text names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DataFault {
    /// The file cannot be read.
    #[error("cannot read the file: {0}")]
    Io(std::io::Error),
    /// The file is not laid out as a table, or could be in more than one way.
    #[error("{0}")]
    Layout(String),
    /// A column of numbers holds something else.
    #[error("column {} holds numbers, but here it has {}; {remedy}", quote(column), quote(cell))]
    NotANumber {
        /// The column's name.
        column: String,
        /// The cell's text.
        cell: String,
        /// What to do.
        remedy: String,
    },
    /// An option names columns that do not exist.
    #[error("{option}: {names}")]
    Unknown {
        /// The option.
        option: &'static str,
        /// The names.
        names: UnknownNames,
    },
    /// In each of these groups, one column is a weighted sum of the others.
    #[error("{}", collinear(.0))]
    Collinear(Vec<Vec<String>>),
    /// The columns or the matrix cannot be analysed.
    #[error("{0}")]
    Invalid(String),
    /// The table is past a limit.
    #[error("{0}")]
    TooLarge(String),
}

fn collinear(groups: &[Vec<String>]) -> String {
    let group = |names: &Vec<String>| names.iter().map(|name| quote(name)).join(", ");
    format!(
        "the columns {} are collinear: up to rounding, each follows from the others, as a total does from its \
         parts; leave one{} out with --ignore",
        groups.iter().map(group).join(" and the columns "),
        if groups.len() > 1 { " of each group" } else { "" },
    )
}

impl DataFault {
    pub(super) fn at(self, line: u64) -> DataError {
        DataError { file: None, line: Some(line), fault: self }
    }
}

impl DataError {
    pub(super) fn in_file(self, path: &Path) -> Self {
        let file = if path == "-" { "standard input".to_owned() } else { path.display().to_string() };
        Self { file: Some(file), ..self }
    }
}

impl From<DataFault> for DataError {
    fn from(fault: DataFault) -> Self {
        Self { file: None, line: None, fault }
    }
}

impl fmt::Display for DataError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(row)) => write!(f, "row {row}: ")?,
            (None, None) => {}
        }
        self.fault.fmt(f)
    }
}
