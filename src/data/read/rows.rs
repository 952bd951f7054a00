//! Streaming a table's rows, block by block, into its columns.

use rayon::prelude::*;

use super::header::is_comment;
use super::layout::Layout;
use super::source::{HEAD_LINES, Source};
use super::split::{Grid, Record, Splitter};
use crate::data::infer::{Draft, Sheet};
use crate::data::limits::{MAX_CELLS, MAX_ROWS, check_shape};
use crate::data::notation::{Blanks, is_number};
use crate::data::notes::Skipped;
use crate::data::origin::{Lines, Origin};
use crate::data::{DataError, DataFault, ReadOptions};

/// Works out the file's layout, and reads all its cells.
pub(super) fn read(mut source: Source, options: &ReadOptions, as_text: bool) -> Result<Sheet, DataError> {
    let head = source.head()?;
    let layout = Layout::new(&head, source.separator, &options.file)?;
    let (width, row_bytes) = (layout.names.len(), head.len().div_ceil(HEAD_LINES).max(1));
    let expected_rows = (source.size as usize / row_bytes * 17 / 16).min(MAX_ROWS).min(MAX_CELLS / width);
    let mut drafts = Draft::for_each(&layout.names, &layout.notations, options, as_text, expected_rows)?;

    let threads = rayon::current_num_threads();
    // One thread keeps to one block, which stays in its cache; several need enough to share.
    let (batch, share) = if threads == 1 { (1, width) } else { (8 * threads, width.div_ceil(4 * threads)) };
    let (mut sieve, mut splitter) = (Sieve::new(&layout), Splitter::new(layout.separator));
    let mut next = || -> Result<Vec<Grid>, DataError> {
        let blocks = std::iter::from_fn(|| source.block(&mut splitter, 16 * row_bytes).transpose());
        blocks.take(batch).map(|grid| sieve.keep_data(grid?)).collect()
    };
    let mut store = |grids: &[Grid]| {
        drafts.par_chunks_mut(share).enumerate().try_for_each(|(chunk, drafts)| {
            grids.iter().try_for_each(|grid| {
                let mut columns = drafts.iter_mut().zip(chunk * share..);
                columns.try_for_each(|(draft, at)| {
                    draft.cells.as_mut().map_or(Ok(()), |cells| cells.extend(grid.column(at)))
                })
            })
        })
    };
    let mut grids = next()?;
    while !grids.is_empty() {
        let mut stored = Ok(());
        // The next blocks are read and split while these are parsed.
        let following = rayon::in_place_scope(|scope| {
            scope.spawn(|_| stored = store(&grids));
            next()
        });
        stored?;
        grids = following?;
    }

    let Sieve { lines, footer, .. } = sieve;
    if lines.rows() == 0 {
        return Err(DataFault::NoRows.into());
    }
    let Layout { notation, mut skipped, .. } = layout;
    skipped.extend(footer.map(Skipped::Remarks));
    let (blanks, reading) = (Blanks::new(&options.file.missing), options.reading());
    let is_partial = options.selection.is_some();
    Ok(Sheet { drafts, origin: Origin { name: None, lines, notation, blanks, reading, is_partial, skipped } })
}

/// Tells the rows of data from the headings, blank rows, comments and closing remarks.
struct Sieve<'a> {
    layout: &'a Layout,
    /// Whether a row that repeats the names is surely a header again, as in files joined end to end.
    has_telling_names: bool,
    lines: Lines,
    after_blank: bool,
    /// The line of a remark that no data have followed so far.
    footer: Option<u64>,
}

impl<'a> Sieve<'a> {
    fn new(layout: &'a Layout) -> Self {
        let has_telling_names = layout.names.iter().any(|name| name.len() > 2 && !is_number(name));
        Self { layout, has_telling_names, lines: Lines::default(), after_blank: false, footer: None }
    }

    fn keep_data(&mut self, mut grid: Grid) -> Result<Grid, DataError> {
        for record in std::mem::take(&mut grid.records) {
            if record.line > self.layout.top && self.is_data(&grid, record)? {
                self.lines.push(record.line);
                grid.records.push(record);
            }
        }
        check_shape(self.lines.rows(), self.layout.names.len())?;
        Ok(grid)
    }

    fn is_data(&mut self, grid: &Grid, record: Record) -> Result<bool, DataError> {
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
            self.footer.get_or_insert(record.line);
            return Ok(false);
        }
        if let Some(remark) = self.footer {
            return Err(DataFault::Remark.at(remark));
        }
        if !fits {
            let fault = if cells.len() < names.len() { DataFault::ShortRow } else { DataFault::LongRow };
            return Err(fault(cells.len(), names.len()).at(record.line));
        }
        Ok(!(self.has_telling_names
            && first == names[0]
            && cells.zip(names).all(|(cell, name)| cell == name)))
    }
}
