//! Tables as `bccd._tables` hands them over: a path, or columns in plain arrays.

use std::path::PathBuf;

use bccd::data::{
    self, Covariance, Data, Dataset, DecimalMark, FileOptions, RawCells, RawColumn, ReadOptions, TextColumn,
    TextTable,
};
use nalgebra::DMatrix;
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;

use crate::errors::{Outcome, Refusal};

/// The largest stored result, graph or network, as for the command.
const MAX_MEGABYTES: u64 = 1_000;

/// A copy of an array, which Python can then no longer change under the work.
pub fn array<T: Element>(array: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    // An empty array's address need not be aligned, as a buffer's must.
    if array.is_empty()? { Ok(Vec::new()) } else { PyBuffer::get(array)?.to_vec(array.py()) }
}

#[derive(FromPyObject)]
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
    },
}

impl From<Column> for RawColumn {
    fn from(column: Column) -> Self {
        match column {
            Column::Numbers { name, numbers } => Self { name, cells: RawCells::Numbers(numbers) },
            Column::Coded { name, texts, codes, is_categorical } => {
                let codes = codes.into_iter().map(|code| code.try_into().ok()).collect();
                let cells = match is_categorical {
                    true => RawCells::Categories { levels: texts, codes },
                    false => RawCells::CodedText { texts, codes },
                };
                Self { name, cells }
            }
        }
    }
}

impl From<Column> for TextColumn {
    fn from(column: Column) -> Self {
        match column {
            Column::Numbers { name, numbers } => {
                let text = |number: &f64| if number.is_nan() { String::new() } else { number.to_string() };
                Self {
                    name,
                    values: numbers.iter().map(text).collect(),
                    codes: (0..numbers.len() as u32).collect(),
                }
            }
            Column::Coded { name, mut texts, codes, .. } => {
                let blank = texts.len() as u32;
                texts.push(String::new());
                Self {
                    name,
                    values: texts,
                    codes: codes.iter().map(|&code| code.try_into().unwrap_or(blank)).collect(),
                }
            }
        }
    }
}

pub fn raw(columns: Vec<Column>) -> Vec<RawColumn> {
    columns.into_iter().map(Into::into).collect()
}

#[derive(Clone, FromPyObject)]
pub struct Reading {
    ignore: Vec<String>,
    discrete: Vec<String>,
    continuous: Vec<String>,
    rows: Option<usize>,
    separator: Option<char>,
    decimal: Option<char>,
    encoding: Option<String>,
    sheet: Option<String>,
    header: Option<usize>,
    missing: Vec<String>,
}

impl From<Reading> for ReadOptions {
    fn from(reading: Reading) -> Self {
        let Reading {
            ignore,
            discrete,
            continuous,
            rows,
            separator,
            decimal,
            encoding,
            sheet,
            header,
            missing,
        } = reading;
        let decimal = decimal.map(|mark| if mark == ',' { DecimalMark::Comma } else { DecimalMark::Point });
        let file = FileOptions { separator, decimal, encoding, sheet, header, missing };
        Self { ignore, discrete, continuous, rows, file }
    }
}

#[derive(FromPyObject)]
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
        let options = ReadOptions::from(self.reading);
        Ok(match (self.content, options.rows) {
            (Content::File(path), _) => data::read(&path, &options)?,
            (Content::Columns(columns), None) => Data::Table(Dataset::infer(raw(columns), &options)?),
            (Content::Columns(columns), Some(rows)) => Data::Covariance(covariance(columns, rows, &options)?),
        })
    }

    /// Leaves the cells as text.
    pub fn read_text(self) -> Outcome<TextTable> {
        let options = ReadOptions::from(self.reading).file;
        Ok(match self.content {
            Content::File(path) => data::read_text(&path, &options)?,
            Content::Columns(columns) => {
                TextTable::new(columns.into_iter().map(Into::into).collect(), &options.missing)?
            }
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
            _ => {
                let problem = "`rows` marks the data as a covariance matrix, and they are no square of numbers; \
                               leave `rows` out for a table of observations";
                return Err(Refusal::new(problem));
            }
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
    bccd::file::read_text(&path, MAX_MEGABYTES)
        .map_err(|error| Refusal::of_file(&error, format!("cannot read {}: {error}", path.display())))
}

/// Writes a file whole or not at all.
#[pyfunction]
pub fn write_text(path: PathBuf, text: &str) -> Outcome<()> {
    bccd::file::write_whole(&path, text.as_bytes())
        .map_err(|error| Refusal::of_file(&error, format!("cannot write {}: {error}", path.display())))
}
