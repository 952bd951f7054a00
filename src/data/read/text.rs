//! A table as text, before any column is given a type.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Grid, Lines, Source, TableFile};
use crate::data::dataset::{bad_code, common_length};
use crate::data::limits::reserve;
use crate::data::names::{check_distinct, tidy};
use crate::data::notation::{Blanks, Notation};
use crate::data::{DataError, DataFault, FileOptions};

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
    /// The columns that have names, all of one length.
    pub columns: Vec<TextColumn>,
    /// The lines of the file that were passed over, in words.
    pub file_notes: Vec<String>,
    lines: Lines,
    notation: Notation,
    blanks: Blanks,
}

impl TextTable {
    /// A table from another program's memory, tidied as a file's cells are. Its lines are its rows.
    pub fn new(columns: Vec<TextColumn>, missing: &[String]) -> Result<Self, DataError> {
        let rows = common_length(columns.iter().map(|column| (&column.name, column.codes.len())))?;
        let tidied = |column: TextColumn| {
            let mut coder = Coder::new(0, &tidy(&column.name));
            let mut known = vec![None; column.values.len()];
            for code in column.codes.iter().map(|&code| code as usize) {
                let text = column.values.get(code).ok_or_else(|| bad_code(&column.name))?;
                let code = *known[code].get_or_insert_with(|| coder.learn(text));
                coder.column.codes.push(code);
            }
            Ok::<_, DataFault>(coder.column)
        };
        let columns: Vec<_> = columns.into_iter().map(tidied).try_collect()?;
        check_distinct(columns.iter().map(|column| &column.name))?;
        let (lines, blanks) = (Lines::counting(rows), Blanks::new(missing));
        Ok(Self { columns, file_notes: Vec::new(), lines, notation: Notation::POINT, blanks })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.rows()
    }

    /// The file's line, counted from 1, on which this row starts.
    pub fn line(&self, row: usize) -> u64 {
        self.lines.line(row)
    }

    /// Whether this text stands for a missing cell.
    pub fn is_missing(&self, cell: &str) -> bool {
        self.blanks.has_word(cell) || self.number(cell).is_some_and(|number| self.blanks.has_number(number))
    }

    /// The finite number that this text writes in the file's locale.
    pub fn number(&self, cell: &str) -> Option<f64> {
        self.notation.number(cell)
    }
}

/// Reads a table's cells as text, with no types inferred and no named column set aside. `-` is standard input.
pub fn read_text(path: &Path, options: &FileOptions) -> Result<TextTable, DataError> {
    read(path, options).map_err(|error| error.in_file(path))
}

fn read(path: &Path, options: &FileOptions) -> Result<TextTable, DataError> {
    let mut file = TableFile::new(Source::open(path, options)?, options)?;
    let named = file.layout.names.iter().enumerate().filter(|(_, name)| !name.is_empty());
    let mut coders = named.map(|(position, name)| Coder::new(position, name)).collect_vec();
    check_distinct(coders.iter().map(|coder| &coder.column.name))?;
    let lines = file.stream(&mut coders, Coder::extend)?;
    let columns = coders.into_iter().map(|coder| coder.column).collect();
    Ok(TextTable {
        columns,
        file_notes: file.layout.notes,
        lines,
        notation: file.layout.notation,
        blanks: Blanks::new(&options.missing),
    })
}

struct Coder {
    position: usize,
    column: TextColumn,
    /// The code of each spelling, tidy or not.
    codes: FxHashMap<String, u32>,
}

impl Coder {
    fn new(position: usize, name: &str) -> Self {
        let column = TextColumn { name: name.to_owned(), values: Vec::new(), codes: Vec::new() };
        Self { position, column, codes: FxHashMap::default() }
    }

    fn extend(&mut self, grid: &Grid) -> Result<(), DataFault> {
        reserve(&mut self.column.codes, grid.rows())?;
        for row in 0..grid.rows() {
            let cell = grid.at(row, self.position);
            let code = self.codes.get(cell.text()).copied().unwrap_or_else(|| self.learn(cell.text()));
            self.column.codes.push(code);
        }
        Ok(())
    }

    fn learn(&mut self, cell: &str) -> u32 {
        let values = &mut self.column.values;
        let code = *self.codes.entry(tidy(cell)).or_insert_with_key(|value| {
            values.push(value.clone());
            values.len() as u32 - 1
        });
        self.codes.insert(cell.to_owned(), code);
        code
    }
}
