//! A table as text, before any column is given a type.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{DataError, FileOptions};

/// A column of text, each distinct cell stored once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextColumn {
    /// Its name, unique in the table.
    pub name: String,
    /// The distinct cells, trimmed, in order of first appearance. An empty cell is the empty string.
    pub values: Vec<String>,
    /// Each row's index in `values`.
    pub codes: Vec<u32>,
}

impl TextColumn {
    /// The cell in this row.
    pub fn cell(&self, row: usize) -> &str {
        &self.values[self.codes[row] as usize]
    }
}

/// A file's cells as they were written.
#[derive(Clone, Debug)]
pub struct TextTable {
    /// The columns, all of one length.
    pub columns: Vec<TextColumn>,
    lines: Vec<u64>,
}

impl TextTable {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The file's line, counted from 1, on which this row starts.
    pub fn line(&self, row: usize) -> u64 {
        self.lines[row]
    }

    /// Whether this text stands for a missing cell.
    pub fn is_missing(&self, cell: &str) -> bool {
        matches!(cell, "" | "NA" | "NaN" | "*" | "?")
    }

    /// The finite number that this text writes in the file's locale.
    pub fn number(&self, cell: &str) -> Option<f64> {
        cell.parse().ok().filter(|x: &f64| x.is_finite())
    }
}

/// Reads a table's cells as text, with no types inferred and no column set aside. `-` is standard input.
pub fn read_text(path: &Path, options: &FileOptions) -> Result<TextTable, DataError> {
    let fail = |error: &dyn std::fmt::Display| DataError(format!("{}: {error}", path.display()));
    let text =
        if path == "-" { std::io::read_to_string(std::io::stdin()) } else { std::fs::read_to_string(path) };
    let text = text.map_err(|e| fail(&e))?;
    let tabs = text.lines().next().is_some_and(|line| line.contains('\t'));
    let separator = options.separator.unwrap_or(if tabs { '\t' } else { ',' });
    let mut reader = csv::ReaderBuilder::new().delimiter(separator as u8).from_reader(text.as_bytes());
    let column = |name: &str| TextColumn { name: name.to_owned(), values: Vec::new(), codes: Vec::new() };
    let mut columns: Vec<_> = reader.headers().map_err(|e| fail(&e))?.iter().map(column).collect();
    let mut seen = vec![FxHashMap::<String, u32>::default(); columns.len()];
    let mut lines = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|e| fail(&e))?;
        lines.push(record.position().map_or(0, csv::Position::line));
        for ((cell, column), seen) in record.iter().map(str::trim).zip(&mut columns).zip(&mut seen) {
            let code = *seen.entry(cell.to_owned()).or_insert_with(|| {
                column.values.push(cell.to_owned());
                column.values.len() as u32 - 1
            });
            column.codes.push(code);
        }
    }
    Ok(TextTable { columns, lines })
}
