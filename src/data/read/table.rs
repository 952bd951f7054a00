//! From a file to what discovery starts from.

use std::path::Path;

use itertools::Itertools;

use super::source::Source;
use super::{matrix, rows};
use crate::data::infer::{Cells, Draft, Sheet};
use crate::data::notes::Skipped;
use crate::data::{Data, DataError, DataFault, Dataset, FileOptions, ReadOptions};

/// The labels of a closing row that sums up the others.
const SUMMARIES: [&str; 7] = ["total", "totals", "grand total", "sum", "mean", "average", "median"];
/// Those that count only after one of the above, since they could also be a row's name.
const FURTHER_SUMMARIES: [&str; 8] = ["sd", "std", "stdev", "se", "min", "max", "n", "count"];

/// Reads a table or a covariance matrix, infers the columns' types, and sets aside those that cannot take part.
///
/// The file may be text, gzip or xlsx, and `-` is standard input.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Data, DataError> {
    let read = || {
        let mut source = Source::open(path, &options.file)?;
        match matrix::read(&mut source, options)? {
            Some(covariance) => Ok(Data::Covariance(covariance)),
            None => Ok(Data::Table(typed(rows::read(source, options, false)?)?.named(name(path)))),
        }
    };
    read().map_err(|error: DataError| DataError { file: Some(name(path)), ..error })
}

/// Reads a table whose cells stay as they were written, for whoever knows what they mean: see [`Dataset::of_text`].
pub fn read_text(path: &Path, options: &FileOptions) -> Result<Dataset, DataError> {
    let options = ReadOptions { file: options.clone(), ..ReadOptions::default() };
    let read = || rows::read(Source::open(path, &options.file)?, &options, true)?.into_text();
    Ok(read().map_err(|error| DataError { file: Some(name(path)), ..error })?.named(name(path)))
}

fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

fn typed(mut sheet: Sheet) -> Result<Dataset, DataError> {
    let Sheet { drafts, origin } = &mut sheet;
    let rows = origin.lines.rows();
    let summaries = drafts[0].cells.as_ref().map_or(0, summary_rows).min(rows - 1);
    for row in rows - summaries..rows {
        drafts.iter_mut().filter_map(|draft| draft.cells.as_mut()).for_each(Cells::pop);
        origin.skipped.push(Skipped::Total(origin.lines.line(row)));
    }
    if is_symmetric(drafts, rows) { Err(DataFault::LooksLikeMatrix.into()) } else { sheet.infer() }
}

/// How many rows at the end sum up the others, by their labels in the first column.
fn summary_rows(first: &Cells) -> usize {
    let labels = first.closing_words().into_iter().map(|label| label.trim_end_matches(':').to_lowercase());
    let is_summary = |label: &String| SUMMARIES.contains(&label.as_str());
    let run = labels.take_while(|label| is_summary(label) || FURTHER_SUMMARIES.contains(&label.as_str()));
    run.positions(|label| is_summary(&label)).last().map_or(0, |furthest| furthest + 1)
}

/// Whether the columns, after any row names, make a symmetric matrix with a positive diagonal, as far as they were read.
fn is_symmetric(drafts: &[Draft], rows: usize) -> bool {
    let Some(labels @ (0 | 1)) = drafts.len().checked_sub(rows).filter(|_| rows > 1) else { return false };
    let read =
        drafts[labels..].iter().enumerate().filter_map(|(at, draft)| Some((at, draft.cells.as_ref()?)));
    let whole =
        |(at, cells): (usize, &Cells)| Some((at, cells.to_numbers().filter(|cells| cells.len() == rows)?));
    let Some(columns) = read.map(whole).collect::<Option<Vec<_>>>().filter(|columns| columns.len() > 1)
    else {
        return false;
    };
    let mirror = |a: f64, b: f64| a.is_nan() != b.is_nan() || (a - b).abs() <= 1e-4 * a.abs();
    columns.iter().all(|(at, column)| column[*at] > 0.0)
        && columns
            .iter()
            .array_combinations()
            .all(|[(j, earlier), (i, later)]| mirror(later[*j], earlier[*i]))
}
