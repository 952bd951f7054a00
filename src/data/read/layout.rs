//! A table's separator, names and decimal marks, as its first lines show them.

use itertools::Itertools;

use super::header::{self, Header, Row};
use super::split::{Grid, SPACES, Splitter};
use crate::data::limits::check_shape;
use crate::data::notation::{Notation, is_number, readings};
use crate::data::{DataError, DataFault, FileOptions};
use crate::remedy::Notes;

/// In order of preference: a tab or a semicolon in every row is no accident, but a comma may be a decimal mark.
pub(super) const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];

pub(super) struct Layout {
    pub separator: u8,
    /// The last line before the data.
    pub top: u64,
    /// A name for each cell of a row, empty where the file gives none.
    pub names: Vec<String>,
    /// How each column writes numbers.
    pub notations: Vec<Notation>,
    /// How the file as a whole does.
    pub notation: Notation,
    pub skipped: Notes,
}

impl Layout {
    pub fn new(head: &str, separator: Option<u8>, options: &FileOptions) -> Result<Self, DataError> {
        let separator =
            separator.or_else(|| declared_separator(head)).unwrap_or_else(|| likeliest_separator(head));
        let grid = Splitter::new(separator).split(head, 1);
        let rows = header::rows(&grid);
        if rows.is_empty() {
            return Err(if grid.taken < head.len() {
                DataFault::OpenQuote.at(grid.next_line)
            } else {
                DataFault::Empty.into()
            });
        }
        let Header { names, top, skipped } = header::find(&rows, options.header)?;
        check_shape(0, names.len())?;
        let body = rows.iter().filter(|row| row.line > top).collect_vec();
        let (notation, notations) = match options.decimal.map(Notation::Known) {
            Some(notation) => (notation, vec![notation; names.len()]),
            None => notations(&body, names.len(), separator),
        };
        Ok(Self { separator, top, names, notations, notation, skipped })
    }
}

/// The line `sep=;` that tells Excel the separator.
pub(super) fn declared_separator(head: &str) -> Option<u8> {
    match head.lines().next()?.trim_matches('"').as_bytes() {
        [b's', b'e', b'p', b'=', separator] => SEPARATORS.contains(separator).then_some(*separator),
        _ => None,
    }
}

/// The separator that cuts the most rows into one and the same number of cells.
fn likeliest_separator(head: &str) -> u8 {
    let split = |separator| Splitter::new(separator).split(head, 1);
    let is_present = |&separator: &u8| memchr::memchr(separator, head.as_bytes()).is_some();
    let agreement = |grid: &Grid| header::usual_width(&header::rows(grid)).map_or(0, |(_, rows)| rows);
    let present = SEPARATORS.into_iter().filter(is_present).collect_vec();
    if present.len() == 1 && !is_present(&SPACES) {
        return present[0];
    }
    let scored = present.into_iter().rev().map(|separator| (agreement(&split(separator)), separator));
    let (rows, best) = scored.max_by_key(|&(rows, _)| rows).unwrap_or((0, b','));

    // Spaces also stand in names and in text, so they must do far better, or the commas be decimal marks.
    let spaced = split(SPACES);
    let commas_are_decimal = || {
        let cells = spaced.records.iter().flat_map(|&record| spaced.cells(record));
        best == b',' && cells.filter(|cell| cell.contains(',')).all(is_number)
    };
    match agreement(&spaced) {
        spaced_rows if spaced_rows > 2 * rows.max(1) || spaced_rows > rows.max(1) && commas_are_decimal() => {
            SPACES
        }
        _ => best,
    }
}

/// The file's notation and each column's: its own where its cells show one, and otherwise the file's.
fn notations(body: &[&Row], width: usize, separator: u8) -> (Notation, Vec<Notation>) {
    let column = |column: usize| body.iter().filter_map(move |row| row.cells.get(column).copied());
    let with_commas =
        body.iter().flat_map(|row| &row.cells).any(|cell| cell.contains(',') && is_number(cell));
    if !with_commas && separator != b';' {
        return (Notation::POINT, vec![Notation::POINT; width]);
    }
    let shown = (0..width).map(|index| Notation::shown_by(column(index))).collect_vec();
    let is_ambiguous = |cell: &str| matches!(readings(cell), [Some(point), Some(comma)] if point != comma);
    let file = match shown.iter().flatten().all_equal_value() {
        Ok(&notation) => notation,
        // Where commas part the cells, they group thousands unless something shows otherwise.
        Err(_) if separator == b',' && !shown.contains(&Some(Notation::COMMA)) => Notation::POINT,
        Err(_) => Notation::Unsettled,
    };
    // Points in every cell with no comma in sight are decimal points, even between semicolons.
    let is_plain = |index| {
        !with_commas && column(index).filter(|cell| is_number(cell)).map(is_ambiguous).dedup().eq([true])
    };
    let settle = |(index, shown): (usize, Option<Notation>)| match shown {
        Some(notation) => notation,
        None if file == Notation::Unsettled && is_plain(index) => Notation::POINT,
        None => file,
    };
    (file, shown.into_iter().enumerate().map(settle).collect())
}
