//! Tables as `bccd._tables` hands them over: a path, or columns in plain arrays.

use std::path::PathBuf;

use bccd::data::{self, Covariance, Data, DataError, DataFault, Dataset, RawCells, RawColumn, ReadOptions};
use nalgebra::DMatrix;
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::errors::{Outcome, Refusal};

/// One of the library's options, from the dict, dataclass or name that spells it.
pub struct Parsed<T>(pub T);

impl<T: DeserializeOwned> FromPyObject<'_, '_> for Parsed<T> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(pythonize::depythonize(&value)?))
    }
}

/// A copy of an array, which Python can then no longer change under the work.
pub fn array<T: Element>(array: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    // An empty array's address need not be aligned, as a buffer's must.
    if array.is_empty()? { Ok(Vec::new()) } else { PyBuffer::get(array)?.to_vec(array.py()) }
}

#[derive(Clone, FromPyObject)]
pub enum Column {
    Numbers {
        name: String,
        #[pyo3(from_py_with = array)]
        numbers: Vec<f64>,
    },
    Coded {
        name: String,
        texts: Vec<String>,
        /// Negative for a missing cell.
        #[pyo3(from_py_with = array)]
        codes: Vec<i32>,
        is_categorical: bool,
        is_ordered: bool,
    },
}

impl From<Column> for RawColumn {
    fn from(column: Column) -> Self {
        match column {
            Column::Numbers { name, numbers } => Self { name, cells: RawCells::Numbers(numbers) },
            Column::Coded { name, texts, codes, is_categorical, is_ordered } => {
                let codes = codes.into_iter().map(|code| code.try_into().ok()).collect();
                let cells = match is_categorical {
                    true => RawCells::Categories { levels: texts, codes, is_ordered },
                    false => RawCells::CodedText { texts, codes },
                };
                Self { name, cells }
            }
        }
    }
}

pub fn raw(columns: Vec<Column>) -> Vec<RawColumn> {
    columns.into_iter().map(Into::into).collect()
}

pub type Reading = Parsed<ReadOptions>;

#[derive(Clone, FromPyObject)]
pub enum Content {
    File(PathBuf),
    Columns(Vec<Column>),
}

/// A table and how to read it.
#[derive(FromPyObject)]
pub struct Source {
    /// What messages call it.
    pub label: String,
    pub content: Content,
    pub reading: Reading,
}

impl Source {
    /// Types and screens the columns.
    pub fn read(self) -> Outcome<Data> {
        let options = self.reading.0;
        Ok(match (self.content, options.rows) {
            (Content::File(path), _) => data::read(&path, &options)?,
            (Content::Columns(columns), None) => Data::Table(Dataset::infer(raw(columns), &options)?),
            (Content::Columns(columns), Some(rows)) => Data::Covariance(covariance(columns, rows, &options)?),
        })
    }

    /// Reads one table or matrix, or several tables as one.
    pub fn read_all(sources: Vec<Self>) -> Outcome<Data> {
        let sources = match <[Self; 1]>::try_from(sources) {
            Ok([only]) => return only.read(),
            Err(several) => several,
        };
        let options = sources.first().map(|source| source.reading.0.clone()).unwrap_or_default();
        // The options that name columns are about the tables together.
        let reading = || Parsed(ReadOptions { file: options.file.clone(), ..ReadOptions::default() });
        let tables = sources
            .into_iter()
            .map(|source| Self { reading: reading(), ..source }.read_text())
            .collect::<Outcome<Vec<_>>>()?;
        Ok(Data::Table(data::stack(&tables, &options)?))
    }

    /// Leaves the cells as text.
    pub fn read_text(self) -> Outcome<Dataset> {
        Ok(match self.content {
            Content::File(path) => data::read_text(&path, &self.reading.0.file)?,
            Content::Columns(columns) => Dataset::of_text(raw(columns), &self.reading.0)?.named(self.label),
        })
    }
}

fn covariance(columns: Vec<Column>, rows: usize, options: &ReadOptions) -> Outcome<Covariance> {
    let (size, mut names, mut cells) = (columns.len(), Vec::new(), Vec::new());
    for column in columns {
        match column {
            Column::Numbers { name, numbers } if numbers.len() == size => {
                names.push(name);
                cells.extend(numbers);
            }
            _ => return Err(DataError::from(DataFault::NotSquare).into()),
        }
    }
    Ok(Covariance::screened(&names, DMatrix::from_vec(size, size, cells), rows, options)?)
}

/// A name as the library spells it.
#[pyfunction]
pub fn tidy(name: &str) -> String {
    data::tidy(name)
}

/// Reads a text file: UTF-8, or what its byte-order mark says.
#[pyfunction]
pub fn read_text(path: PathBuf) -> Outcome<String> {
    bccd::file::read_text(&path, bccd::file::MAX_STORED_MEGABYTES)
        .map_err(|error| Refusal::of_file(&error, format!("cannot read {}: {error}", path.display())))
}

/// Writes a file whole or not at all.
#[pyfunction]
pub fn write_text(path: PathBuf, text: &str) -> Outcome<()> {
    bccd::file::write_whole(&[(&path, text)])
        .map_err(|(_, error)| Refusal::of_file(&error, format!("cannot write {}: {error}", path.display())))
}
