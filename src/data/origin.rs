//! Where a table's rows came from, for messages.

use std::collections::{BTreeMap, BTreeSet};

use super::error::{DataError, DataFault};
use super::missing::Blanks;
use super::notation::Notation;
use super::options::{ReadOptions, Reading};
use crate::remedy::Notes;

/// All that is known of a table besides its cells.
#[derive(Clone, Debug, Default)]
pub(super) struct Origin {
    /// The file, or what else the table is called.
    pub name: Option<String>,
    pub lines: Lines,
    /// The first line with nothing but separators that rows follow.
    pub first_blank: Option<u64>,
    pub columns: BTreeMap<String, Written>,
    pub blanks: Blanks,
    pub reading: Reading,
    /// Whether only the columns of an earlier result were read.
    pub is_partial: bool,
    /// The columns that are no variables, and may only give the groups or the time.
    pub index: Vec<String>,
    /// What was passed over.
    pub skipped: Notes,
}

/// How one column was written.
#[derive(Clone, Debug, Default)]
pub(super) struct Written {
    pub notation: Notation,
    /// The spellings of its missing cells.
    pub blanks: BTreeSet<String>,
    /// If a data frame declared its categories: whether they have an order.
    pub declared: Option<bool>,
}

impl Origin {
    pub fn new(options: &ReadOptions) -> Self {
        let (blanks, is_partial) = (Blanks::new(&options.file), options.selection.is_some());
        Self {
            blanks,
            reading: options.reading(),
            is_partial,
            index: options.index.clone(),
            ..Self::default()
        }
    }

    pub fn error(&self, row: Option<usize>, fault: DataFault) -> DataError {
        DataError { file: self.name.clone(), line: row.map(|row| self.lines.line(row)), fault }
    }
}

/// The same cells are the same data, wherever they came from.
impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The line on which each row starts. Without any, the rows are numbered from 1.
#[derive(Clone, Debug, Default)]
pub(super) struct Lines {
    /// The rows that are not on the line after that of the row before, with their lines.
    jumps: Vec<(usize, u64)>,
    rows: usize,
}

impl Lines {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn line(&self, row: usize) -> u64 {
        let (first, line) =
            self.jumps[..self.jumps.partition_point(|jump| jump.0 <= row)].last().unwrap_or(&(0, 1));
        line + (row - first) as u64
    }

    /// Adds a row.
    pub fn push(&mut self, line: u64) {
        if self.jumps.last().is_none_or(|&(first, start)| start + (self.rows - first) as u64 != line) {
            self.jumps.push((self.rows, line));
        }
        self.rows += 1;
    }
}
