//! Reading tables, matrices and background knowledge.

mod columns;
mod files;
mod knowledge;
mod matrices;
mod misreads;
mod screening;

use bccd::data::{self, Data, DataError, Dataset, FileOptions, RawCells, RawColumn, ReadOptions, Values};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{Desk, said};

fn read_with(contents: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Data, DataError> {
    let desk = Desk::new();
    desk.write("data", contents);
    data::read(&desk.path("data"), options)
}

fn text_with(contents: impl AsRef<[u8]>, options: &FileOptions) -> Result<Dataset, DataError> {
    let desk = Desk::new();
    desk.write("data", contents);
    data::read_text(&desk.path("data"), options)
}

#[track_caller]
fn table_with(contents: impl AsRef<[u8]>, options: &ReadOptions) -> Dataset {
    match read_with(contents, options) {
        Ok(Data::Table(table)) => table,
        other => panic!("expected a table: {other:?}"),
    }
}

#[track_caller]
fn table(contents: impl AsRef<[u8]>) -> Dataset {
    table_with(contents, &ReadOptions::default())
}

#[track_caller]
fn assert_says(error: impl ToString, parts: &[&str]) {
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

#[track_caller]
fn assert_refused(contents: impl AsRef<[u8]>, parts: &[&str]) {
    assert_says(said(read_with(contents, &ReadOptions::default()).unwrap_err()), parts);
}

fn file_options(file: FileOptions) -> ReadOptions {
    ReadOptions { file, ..ReadOptions::default() }
}

fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

#[track_caller]
fn values<'a>(table: &'a Dataset, name: &str) -> &'a Values {
    &table.columns().iter().find(|column| column.name == name).expect(name).values
}

/// A column's categories, or `None` if it is continuous.
#[track_caller]
fn levels(table: &Dataset, name: &str) -> Option<Vec<String>> {
    if let Values::Discrete { levels, .. } = values(table, name) { Some(levels.clone()) } else { None }
}

fn set_aside(table: &Dataset) -> Vec<&str> {
    table.set_aside().iter().map(|column| column.name.as_str()).collect()
}

fn numbers(name: &str, cells: impl IntoIterator<Item = f64>) -> RawColumn {
    RawColumn { name: name.into(), cells: RawCells::Numbers(cells.into_iter().collect()) }
}

fn words(name: &str, cells: impl IntoIterator<Item = impl ToString>) -> RawColumn {
    let cells = cells.into_iter().map(|cell| Some(cell.to_string())).collect();
    RawColumn { name: name.into(), cells: RawCells::Text(cells) }
}

fn infer(columns: impl Into<Vec<RawColumn>>) -> Result<Dataset, DataError> {
    Dataset::infer(columns.into(), &ReadOptions::default())
}

fn normal(seed: u64, rows: usize) -> Vec<f64> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..rows).map(|_| random.sample(StandardNormal)).collect()
}

/// Whole numbers from 0 to `below - 1`.
fn draws(seed: u64, rows: usize, below: usize) -> Vec<usize> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..rows).map(|_| random.random_range(0..below)).collect()
}
