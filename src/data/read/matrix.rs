//! A covariance or correlation matrix: Tetrad's file, or a square table.

use itertools::Itertools;
use nalgebra::DMatrix;

use super::header::{Row, is_comment, rows};
use super::layout::{SEPARATORS, declared_separator};
use super::source::Source;
use super::split::{SPACES, Splitter};
use crate::data::limits::check_shape;
use crate::data::missing::{Blanks, is_missing_number};
use crate::data::names::tidy;
use crate::data::notation::{Notation, is_number};
use crate::data::notes::Skipped;
use crate::data::{Covariance, DataError, DataFault, ReadOptions};
use crate::remedy::Notes;

/// Reads the file as a matrix if it was given a sample size, or if it is in Tetrad's form.
pub(super) fn read(source: &mut Source, options: &ReadOptions) -> Result<Option<Covariance>, DataError> {
    let head = source.head()?;
    let first_word =
        head.split(|c: char| c.is_whitespace() || ",;\"".contains(c)).find(|word| !word.is_empty());
    let may_be_tetrad =
        first_word.is_some_and(|word| word.starts_with(['/', '#']) || word.parse::<usize>().is_ok());
    if options.rows.is_none() && !may_be_tetrad {
        return Ok(None);
    }
    let separator =
        source.separator.or_else(|| declared_separator(&head)).unwrap_or_else(|| separator(&head));
    let mut splitter = Splitter::new(separator);
    let grid = splitter.split(&head, 1);
    let top = rows(&grid).into_iter().filter(|row| !is_comment(row.cells[0])).collect_vec();
    let (sample_size, header) = match (tetrad_top(&top), options.rows) {
        (Some((stated, _)), Some(given)) if stated != given => {
            return Err(DataFault::OtherSampleSize(stated, given).into());
        }
        (Some(found), _) => found,
        (None, Some(given)) => (given, header(&top, options.file.header)?),
        (None, None) => return Ok(None),
    };
    let body = top.iter().filter(|row| row.line > header.line).collect_vec();
    let cells = || body.iter().flat_map(|row| row.cells.iter().copied());
    let has_commas = separator != b',' && cells().any(|cell| cell.contains(',') && is_number(cell));
    let notation = options.file.decimal.map(Notation::Known).or_else(|| Notation::shown_by(cells()));
    let notation = notation.unwrap_or(if has_commas { Notation::COMMA } else { Notation::POINT });

    let mut names = filled(&header.cells).iter().map(|name| tidy(name)).collect_vec();
    let label = body.first().map(|row| tidy(row.cells[0]));
    let has_corner = names[0].is_empty()
        || label.as_ref() == names.get(1) && label.as_ref().is_some_and(|label| !is_number(label));
    let has_labels =
        has_corner || label.as_ref().is_some_and(|label| *label == names[0] && !is_number(label));
    names.drain(..usize::from(has_corner));
    check_shape(0, names.len())?;
    let blanks = Blanks::new(&options.file);
    let mut entries = Entries { names, has_labels, notation, blanks, rows: Vec::new() };
    let skipped = entries.read(source, &mut splitter, header.line)?;
    let mut covariance = Covariance::screened(&entries.names, entries.matrix()?, sample_size, options)?;
    covariance.origin.skipped = skipped;
    covariance.origin.skipped.append(&source.skipped);
    Ok(Some(covariance))
}

/// A triangle's rows differ in length, so the separator is the one that the names have.
fn separator(head: &str) -> u8 {
    let lines = || head.lines().map(str::trim).filter(|line| !is_comment(line));
    let is_used =
        |&separator: &u8| lines().filter(|line| line.contains(char::from(separator))).nth(1).is_some();
    let names_have = |separator: u8| {
        lines().any(|line| line.contains(char::from(separator)) && line.contains(char::is_alphabetic))
    };
    SEPARATORS
        .into_iter()
        .find(|separator| is_used(separator) && (*separator != b',' || names_have(b',')))
        .unwrap_or(SPACES)
}

fn filled<'a, 'b>(cells: &'a [&'b str]) -> &'a [&'b str] {
    &cells[..cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)]
}

/// The sample size and the row of names, if the rows begin as Tetrad's covariance file does.
fn tetrad_top<'a, 'b>(top: &'a [Row<'b>]) -> Option<(usize, &'a Row<'b>)> {
    let is_marked = top.first()?.cells[0].eq_ignore_ascii_case("/covariance");
    let [size, names, first, rest @ ..] = &top[usize::from(is_marked)..] else { return None };
    let [size] = filled(&size.cells) else { return None };
    let (width, first) = (filled(&names.cells).len(), filled(&first.cells));
    let is_triangle = first.len() == 1 && width > 1;
    let is_square =
        first.len() == width && rest.first().is_some_and(|second| Some(&second.cells[0]) == first.get(1));
    (is_marked || is_number(first[0]) && (is_triangle || is_square)).then_some((size.parse().ok()?, names))
}

fn header<'a, 'b>(top: &'a [Row<'b>], line: Option<usize>) -> Result<&'a Row<'b>, DataFault> {
    let found = match line {
        Some(line) => top.iter().find(|row| row.line == line as u64),
        // The fullest row before the numbers begin; with names that are numbers, the first row.
        None => top
            .iter()
            .take_while(|row| {
                !row.cells.iter().filter(|cell| !is_missing_number(cell)).take(2).any(|cell| is_number(cell))
            })
            .max_by_key(|row| row.cells.iter().filter(|cell| !is_missing_number(cell)).count())
            .or(top.first()),
    };
    found.ok_or(DataFault::MatrixWithoutNames)
}

struct Entries {
    names: Vec<String>,
    has_labels: bool,
    notation: Notation,
    blanks: Blanks,
    rows: Vec<Vec<f64>>,
}

impl Entries {
    /// Takes the rows below line `top`, and returns a note if knowledge follows them.
    fn read(&mut self, source: &mut Source, splitter: &mut Splitter, top: u64) -> Result<Notes, DataError> {
        while let Some(grid) = source.block(splitter, 0)? {
            for Row { line, cells, .. } in rows(&grid) {
                if cells[0].eq_ignore_ascii_case("/knowledge") {
                    return Ok(Notes::from_iter([Skipped::Knowledge(line)]));
                }
                if line > top && !is_comment(cells[0]) {
                    // A row's own diagonal counts, even if it is empty.
                    let diagonal = usize::from(self.has_labels) + self.rows.len() + 1;
                    self.push(&cells[..filled(&cells).len().max(diagonal).min(cells.len())])
                        .map_err(|fault| fault.at(line))?;
                }
            }
        }
        Ok(Notes::default())
    }

    fn matrix(&self) -> Result<DMatrix<f64>, DataFault> {
        let size = self.names.len();
        if self.rows.len() < size {
            return Err(DataFault::FewMatrixRows(size, self.rows.len()));
        }
        let given =
            |row: usize, column: usize| self.rows[row].get(column).copied().filter(|entry| !entry.is_nan());
        Ok(DMatrix::from_fn(size, size, |i, j| given(i, j).or(given(j, i)).unwrap_or(f64::NAN)))
    }

    fn push(&mut self, cells: &[&str]) -> Result<(), DataFault> {
        let (size, position) = (self.names.len(), self.rows.len());
        let name = self.names.get(position).ok_or(DataFault::ExtraMatrixRow(size))?;
        let (label, cells) = cells.split_at(usize::from(self.has_labels));
        if let [label] = label
            && tidy(label) != *name
            && label.parse::<usize>().is_err()
        {
            return Err(DataFault::MisnamedRow(tidy(label), name.clone()));
        }
        if cells.len() > size || cells.len() <= position {
            let (name, found) = (name.clone(), cells.len());
            return Err(DataFault::MatrixRowLength { name, found, triangle: position + 1, square: size });
        }
        let entry = |cell: &&str| match self.notation.number(cell) {
            Some(number) => Ok(number),
            None if self.blanks.was_given(cell) || is_missing_number(cell) => Ok(f64::NAN),
            None => Err(DataFault::BadEntry(cell.to_string())),
        };
        self.rows.push(cells.iter().map(entry).try_collect()?);
        Ok(())
    }
}
