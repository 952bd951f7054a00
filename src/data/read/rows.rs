//! Streaming a table's rows, block by block, into its columns.

use rayon::prelude::*;

use super::header::is_comment;
use super::layout::Layout;
use super::source::{HEAD_LINES, Source};
use super::split::{Grid, Record, SPACES, Splitter};
use super::summaries::{self, Totals};
use crate::data::infer::{Draft, Sheet};
use crate::data::limits::{MAX_CELLS, MAX_ROWS, check_shape};
use crate::data::notation::is_number;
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

    let Sieve { lines, footer, mut blank, commented, summaries, .. } = sieve;
    let last = lines.rows().checked_sub(1).ok_or(DataFault::NoRows)?;
    blank.retain(|&line| line < lines.line(last));
    let mut skipped = source.skipped;
    skipped.append(&layout.skipped);
    skipped.extend(commented.first().map(|&line| Skipped::Comments(commented.len(), line)));
    skipped.extend(blank.first().map(|&line| Skipped::Empty(blank.len(), line)));
    skipped.extend(footer.map(Skipped::Remarks));
    skipped.extend(summaries.iter().min().map(|&line| Skipped::Totals(summaries.len(), line)));
    Ok(Sheet {
        drafts,
        origin: Origin { lines, first_blank: blank.first().copied(), skipped, ..Origin::new(options) },
    })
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
    /// The lines that have as many cells as a row, but no value or the start of a comment.
    blank: Vec<u64>,
    commented: Vec<u64>,
    /// The lines that sum up others.
    summaries: Vec<u64>,
    totals: Totals,
}

impl<'a> Sieve<'a> {
    fn new(layout: &'a Layout) -> Self {
        let has_telling_names = layout.names.iter().any(|name| name.len() > 2 && !is_number(name));
        let (lines, after_blank, footer, blank, commented, summaries, totals) = Default::default();
        Self { layout, has_telling_names, lines, after_blank, footer, blank, commented, summaries, totals }
    }

    fn keep_data(&mut self, mut grid: Grid) -> Result<Grid, DataError> {
        let mut data = Vec::with_capacity(grid.records.len());
        for &record in &grid.records {
            data.extend((record.line > self.layout.top && self.is_data(&grid, record)?).then_some(record));
        }
        grid.records.clear();
        let observed = data.len() - if grid.is_last { summaries::closing(&grid, &data) } else { 0 };
        for (at, record) in data.into_iter().enumerate() {
            if at >= observed || self.totals.next_is_one(grid.cells(record), &self.layout.notations) {
                self.summaries.push(record.line);
            } else {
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
        let fits = cells.len() >= names.len() && reach <= names.len();
        self.blank.extend((reach == 0 && fits && names.len() > 1).then_some(record.line));
        let Some(first) = cells.clone().next().filter(|_| reach > 0) else { return Ok(false) };
        if is_comment(first) {
            let is_row = fits && (reach > 1 || names.len() == 1);
            if !(is_row && (record.is_quoted || self.layout.has_hashed_labels)) {
                self.commented.extend(is_row.then_some(record.line));
                return Ok(false);
            }
        }
        if record.breaks > 0 && grid.raw(record).any(|cell| self.holds_rows(cell)) {
            return Err(DataFault::QuotedRows(record.line + record.breaks).at(record.line));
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

    /// Whether a cell has a row's separators for each of its line breaks, as what lies between two stray quotes does.
    /// Prose has a space after each comma.
    fn holds_rows(&self, cell: &str) -> bool {
        let separator = char::from(self.layout.separator);
        let breaks = cell.split('\n').filter(|line| !line.is_empty()).count().saturating_sub(1).max(1);
        let bare = cell.split(separator).skip(1).filter(|after| !after.starts_with(' ')).count();
        let is_ditto = cell.starts_with([separator, '\n']);
        let separators = if is_ditto { cell.matches(separator).count() } else { bare };
        cell.contains('\n')
            && (is_ditto || self.layout.separator != SPACES)
            && separators >= breaks * (self.layout.names.len() - 1).max(1)
    }
}
