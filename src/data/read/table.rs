//! From a file to what discovery starts from.

use std::path::Path;

use super::source::Source;
use super::{matrix, rows};
use crate::data::{Data, DataError, Dataset, FileOptions, ReadOptions};

/// Reads a table or a covariance matrix, infers the columns' types, and sets aside those that cannot take part.
///
/// The file may be text, gzip or xlsx, and `-` is standard input.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Data, DataError> {
    let read = || {
        let mut source = Source::open(path, &options.file)?;
        match matrix::read(&mut source, options)? {
            Some(covariance) => Ok(Data::Covariance(covariance)),
            None => Ok(Data::Table(rows::read(source, options, false)?.infer()?.named(name(path)))),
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
