//! A table's separator, names and decimal marks, as its first lines show them.

use itertools::Itertools;

use super::header::{self, Header, Row};
use super::split::{Grid, SPACES, Splitter};
use crate::data::limits::check_shape;
use crate::data::notation::{Notation, are_long_labels, is_list, is_number};
use crate::data::{DataError, DataFault, FileOptions};
use crate::remedy::Notes;

/// In order of preference: a tab or a semicolon in every row is no accident, but a comma may be a decimal mark.
pub(super) const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];

const FEWEST_LISTS: usize = 5;

pub(super) struct Layout {
    pub separator: u8,
    /// The last line before the data.
    pub top: u64,
    /// A name for each cell of a row, empty where the file gives none.
    pub names: Vec<String>,
    /// How each column writes numbers.
    pub notations: Vec<Notation>,
    /// Whether so many rows start as comments do that they are data, as ranks such as `#1` are.
    pub has_hashed_labels: bool,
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
        let body = body.into_iter().filter(|row| row.cells.len() >= names.len()).collect_vec();
        let has_hashed_labels = 4 * body.iter().filter(|row| row.is_comment()).count() > body.len();
        let notations = match options.decimal {
            Some(mark) => vec![Notation::Known(mark); names.len()],
            None => notations(&body, names.len(), separator),
        };
        Ok(Self { separator, top, names, notations, has_hashed_labels, skipped })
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

/// Each column's notation, by its own cells and the separator. Another column can only cast doubt on that.
fn notations(body: &[&Row], width: usize, separator: u8) -> Vec<Notation> {
    let numbers =
        |column: usize| body.iter().map(move |row| row.cells[column]).filter(|cell| is_number(cell));
    let shown = |column: usize| {
        let marked = numbers(column).filter(|cell| cell.contains([',', '.'])).unique().collect_vec();
        // Between commas a decimal comma is the rarer reading. Between tabs, a few such cells may well be numbers.
        let fewest = if separator == b',' { 1 } else { FEWEST_LISTS };
        let are_lists =
            separator != b';' && marked.len() >= fewest && marked.iter().all(|cell| is_list(cell));
        let are_halves = marked.len() >= FEWEST_LISTS && marked.iter().all(|cell| cell.ends_with(",5"));
        if are_lists && !are_halves { Some(Notation::POINT) } else { Notation::shown_by(marked) }
    };
    let shown = (0..width).map(shown).collect_vec();
    let in_use = shown.iter().flatten().dedup().collect_vec();
    let likely = |column: usize| {
        let mut marks = numbers(column).map(|cell| cell.chars().find(|mark| ".,".contains(*mark)));
        let notation = match (separator, marks.clone().all_equal_value().ok().flatten()) {
            (b',', _) | (b';', Some('.')) => Notation::POINT,
            (b';', Some(_)) => Notation::COMMA,
            _ if separator == b';' || marks.contains(&Some(',')) => Notation::Unsettled,
            _ => Notation::POINT,
        };
        if in_use.iter().all(|other| **other == notation) { notation } else { Notation::Unsettled }
    };
    let notation = |column: usize| match are_long_labels(numbers(column)) {
        true => Notation::Labels,
        false => shown[column].unwrap_or_else(|| likely(column)),
    };
    (0..width).map(notation).collect()
}
