//! Streaming a table's rows, block by block, to whatever stores each column.

use rayon::prelude::*;

use super::header::is_comment;
use super::layout::Layout;
use super::source::{HEAD_LINES, Source};
use super::split::{Grid, Record};
use crate::data::limits::{MAX_CELLS, MAX_ROWS, check_shape};
use crate::data::notation::is_number;
use crate::data::{DataError, DataFault, FileOptions};

/// A table whose layout is known and whose rows are still to be read.
pub(in crate::data) struct TableFile {
    source: Source,
    pub layout: Layout,
    row_bytes: usize,
}

/// The line on which each row starts.
#[derive(Clone, Debug, Default)]
pub(in crate::data) struct Lines {
    /// The rows that are not on the line after that of the row before, with their lines.
    jumps: Vec<(usize, u64)>,
    rows: usize,
}

impl Lines {
    /// Rows that are numbered from 1.
    pub fn counting(rows: usize) -> Self {
        Self { jumps: Vec::new(), rows }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn line(&self, row: usize) -> u64 {
        let (first, line) =
            self.jumps[..self.jumps.partition_point(|jump| jump.0 <= row)].last().unwrap_or(&(0, 1));
        line + (row - first) as u64
    }

    /// Adds rows on successive lines.
    fn extend(&mut self, line: u64, rows: usize) {
        if self.jumps.last().is_none_or(|&(first, start)| start + (self.rows - first) as u64 != line) {
            self.jumps.push((self.rows, line));
        }
        self.rows += rows;
    }
}

impl TableFile {
    pub fn new(mut source: Source, options: &FileOptions) -> Result<Self, DataError> {
        let head = source.head()?;
        let layout = Layout::new(&head, source.separator, options)?;
        Ok(Self { source, layout, row_bytes: head.len().div_ceil(HEAD_LINES).max(1) })
    }

    /// A guess at the number of rows, to make room for them at once.
    pub fn expected_rows(&self) -> usize {
        let rows = self.source.size as usize / self.row_bytes;
        (rows + rows / 16).min(MAX_ROWS).min(MAX_CELLS / self.layout.names.len())
    }

    /// Hands every block of rows to each of `columns`, in order.
    pub fn stream<C: Send>(
        &mut self,
        columns: &mut [C],
        extend: impl Fn(&mut C, &Grid) -> Result<(), DataFault> + Sync,
    ) -> Result<Lines, DataError> {
        let separator = self.layout.separator;
        let threads = rayon::current_num_threads();
        // One thread keeps to one block, which stays in its cache; several need enough to share.
        let (batch, share) =
            if threads == 1 { (1, columns.len()) } else { (8 * threads, columns.len() / (2 * threads)) };
        let mut sieve = Sieve::new(&self.layout);
        let mut read = || -> Result<Vec<Vec<u8>>, DataFault> {
            let blocks = std::iter::from_fn(|| self.source.block(separator, 16 * self.row_bytes).transpose());
            blocks.take(batch).collect()
        };
        let mut store = |blocks: Vec<Vec<u8>>| -> Result<(), DataError> {
            let split = |block| {
                let grid = Grid::new(block, separator);
                (is_all_data(&grid, &self.layout.names), grid)
            };
            let mut grids: Vec<_> = blocks.into_par_iter().map(split).collect();
            grids.iter_mut().try_for_each(|(is_all_data, grid)| sieve.keep_data(grid, *is_all_data))?;
            let fill = |columns: &mut [C]| {
                let mut grids = grids.iter().map(|(_, grid)| grid);
                grids.try_for_each(|grid| columns.iter_mut().try_for_each(|column| extend(column, grid)))
            };
            Ok(columns.par_chunks_mut(share.max(1)).try_for_each(fill)?)
        };
        let mut blocks = read()?;
        while !blocks.is_empty() {
            let mut stored = Ok(());
            // The next blocks are read, and decompressed, while these are parsed.
            let next = rayon::in_place_scope(|scope| {
                scope.spawn(|_| stored = store(blocks));
                read()
            });
            stored?;
            blocks = next?;
        }
        let Sieve { lines, footer, .. } = sieve;
        if lines.rows == 0 {
            return Err(DataFault::Layout("the table has a header and no rows".into()).into());
        }
        self.layout.notes.extend(footer.map(|line| format!("the remarks from line {line} on were skipped")));
        Ok(lines)
    }
}

/// Whether each line of the block is plainly a row of data, as nearly all are, so that none need be sifted.
fn is_all_data(grid: &Grid, names: &[String]) -> bool {
    let is_data = |(row, record): (usize, &Record)| {
        let first = grid.at(row, 0).text();
        let is_filled = |column| grid.at(row, column).text().starts_with(|c: char| c.is_ascii_graphic());
        (1..record.len as usize).any(is_filled) && (first.len() < names[0].len() || first.trim() != names[0])
    };
    grid.records.len() == grid.lines as usize
        && grid.records.iter().all(|record| record.len as usize == names.len())
        && grid.records.iter().enumerate().all(is_data)
}

/// Tells the rows of data from the headings, blank rows, comments and closing remarks.
struct Sieve<'a> {
    layout: &'a Layout,
    /// Whether a row that repeats the names is surely a header again, as in files joined end to end.
    has_telling_names: bool,
    lines: Lines,
    lines_before: u64,
    after_blank: bool,
    /// The line of a remark that no data have followed so far.
    footer: Option<u64>,
}

impl<'a> Sieve<'a> {
    fn new(layout: &'a Layout) -> Self {
        let has_telling_names = layout.names.iter().any(|name| name.len() > 2 && !is_number(name));
        Self {
            layout,
            has_telling_names,
            lines: Lines::default(),
            lines_before: 0,
            after_blank: false,
            footer: None,
        }
    }

    fn keep_data(&mut self, grid: &mut Grid, is_all_data: bool) -> Result<(), DataError> {
        if is_all_data && self.lines_before >= self.layout.top && self.footer.is_none() {
            self.lines.extend(self.lines_before + 1, grid.rows());
            self.after_blank = false;
        } else {
            self.sift(grid)?;
        }
        if let Some((line, fault)) = grid.fault.take() {
            return Err(fault.at(self.lines_before + u64::from(line)));
        }
        self.lines_before += u64::from(grid.lines);
        // Blank lines count too, past a generous allowance, or a file of nothing else would never end.
        Ok(check_shape(self.lines.rows.max(self.lines_before as usize / 4), self.layout.names.len())?)
    }

    fn sift(&mut self, grid: &mut Grid) -> Result<(), DataError> {
        let mut kept = 0;
        for index in 0..grid.records.len() {
            let record = grid.records[index];
            let line = self.lines_before + u64::from(record.line);
            if line > self.layout.top && self.is_data(grid, record, line)? {
                self.lines.extend(line, 1);
                grid.records[kept] = record;
                kept += 1;
            }
        }
        grid.records.truncate(kept);
        Ok(())
    }

    fn is_data(&mut self, grid: &Grid, record: Record, line: u64) -> Result<bool, DataError> {
        let (names, cells) = (&self.layout.names, grid.cells(record));
        let reach = cells.clone().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let after_blank = std::mem::replace(&mut self.after_blank, reach == 0);
        let Some(first) = cells.clone().next().filter(|_| reach > 0) else { return Ok(false) };
        let fits = cells.len() >= names.len() && reach <= names.len();
        if (!fits || reach == 1 && names.len() > 1) && is_comment(first) {
            return Ok(false);
        }
        let is_set_apart = (after_blank || self.footer.is_some()) && first.contains(' ');
        if reach == 1 && names.len() > 1 && (!fits || is_set_apart) && !is_number(first) {
            self.footer.get_or_insert(line);
            return Ok(false);
        }
        if let Some(remark) = self.footer {
            let problem = "this row holds only a remark, with data after it; delete it, or start it with #";
            return Err(DataFault::Layout(problem.into()).at(remark));
        }
        if !fits {
            let remedy = if cells.len() < names.len() {
                "write NA for each missing cell, or give the right --separator or --header"
            } else {
                "put quotes around a cell that holds the separator, or give the right --separator or --header"
            };
            let problem =
                format!("the row has {} cells and the header {}; {remedy}", cells.len(), names.len());
            return Err(DataFault::Layout(problem).at(line));
        }
        Ok(!(self.has_telling_names
            && first == names[0]
            && cells.zip(names).all(|(cell, name)| cell == name)))
    }
}
