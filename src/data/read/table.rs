//! From a file to what discovery starts from.

use std::path::Path;

use itertools::{Itertools, izip};

use super::{Source, TableFile, matrix};
use crate::data::infer::{Cells, Choice, Draft, assemble, choices};
use crate::data::{Covariance, Data, DataError, DataFault, Dataset, ReadOptions};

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
        let Some(file) = matrix::read(&mut source, options)? else {
            return read_table(source, options).map(Data::Table);
        };
        let mut covariance = Covariance::screened(&file.names, file.matrix, file.rows, options)?;
        covariance.file_notes = file.notes;
        Ok(Data::Covariance(covariance))
    };
    read().map_err(|error: DataError| error.in_file(path))
}

fn read_table(source: Source, options: &ReadOptions) -> Result<Dataset, DataError> {
    let mut file = TableFile::new(source, &options.file)?;
    let (names, expected_rows) = (&file.layout.names, file.expected_rows());
    let draft = |(name, choice, &notation): (&String, Choice, _)| Draft {
        name: name.clone(),
        choice,
        cells: choice.cells(notation, options, expected_rows),
    };
    let mut drafts = izip!(names, choices(names, options)?, &file.layout.notations).map(draft).collect_vec();
    let stores =
        drafts.iter_mut().enumerate().filter_map(|(position, draft)| Some((position, draft.cells.as_mut()?)));
    let lines =
        file.stream(&mut stores.collect_vec(), |(position, cells), grid| cells.extend(grid, *position))?;

    let mut notes = file.layout.notes;
    let summaries = drafts[0].cells.as_ref().map_or(0, summary_rows).min(lines.rows() - 1);
    for row in lines.rows() - summaries..lines.rows() {
        drafts.iter_mut().filter_map(|draft| draft.cells.as_mut()).for_each(Cells::pop);
        notes.push(format!("line {} was skipped as a summary of the rows above it", lines.line(row)));
    }
    if is_symmetric(&drafts, lines.rows()) {
        let problem = "this looks like a covariance or correlation matrix; give its sample size with --rows";
        return Err(DataFault::Layout(problem.into()).into());
    }
    assemble(drafts, |row| lines.line(row), notes)
}

/// How many rows at the end sum up the others, by their labels in the first column.
fn summary_rows(first: &Cells) -> usize {
    let labels = first.closing_words().into_iter().map(|label| label.trim_end_matches(':').to_lowercase());
    let is_summary = |label: &String| SUMMARIES.contains(&label.as_str());
    let run = labels.take_while(|label| is_summary(label) || FURTHER_SUMMARIES.contains(&label.as_str()));
    run.positions(|label| is_summary(&label)).last().map_or(0, |furthest| furthest + 1)
}

/// Whether the columns, after any row names, make a symmetric matrix with a positive diagonal.
fn is_symmetric(drafts: &[Draft], rows: usize) -> bool {
    let Some(labels @ (0 | 1)) = drafts.len().checked_sub(rows).filter(|_| rows > 1) else { return false };
    let columns: Option<Vec<_>> =
        drafts[labels..].iter().map(|draft| draft.cells.as_ref()?.to_numbers()).collect();
    let Some(columns) = columns.filter(|columns| columns.iter().all(|column| column.len() == rows)) else {
        return false;
    };
    let mirror = |a: f64, b: f64| a.is_nan() != b.is_nan() || (a - b).abs() <= 1e-4 * a.abs();
    (0..rows).all(|i| columns[i][i] > 0.0 && (0..i).all(|j| mirror(columns[i][j], columns[j][i])))
}
