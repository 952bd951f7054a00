//! How commands read tables, background knowledge and other text files.

use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;

use super::failure::{Refusal, Result};
use super::progress;
use crate::data::{self, Data, Dataset, DecimalMark, FileOptions, Knowledge, ReadOptions};
use crate::discover::{CUT_SHORT, Discovery};
use crate::formats::{GraphFile, GraphFileError, dagitty};
use crate::remedy::Problem;

/// Reads a text file and parses it, naming the file in any error.
pub fn parse<T, E: Problem>(path: &Path, parse: impl Fn(&str) -> std::result::Result<T, E>) -> Result<T> {
    let text = crate::file::read_text(path, crate::file::MAX_STORED_MEGABYTES)
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    parse(&text).map_err(|problem| Refusal::from(problem).at(path.display()))
}

/// Reads a result of discovery.
pub fn read_result(path: &Path) -> Result<Discovery> {
    parse(path, Discovery::from_json).inspect(note_if_cut_short)
}

/// Reads the text of any file that holds a graph.
pub fn graph_file(text: &str) -> std::result::Result<GraphFile, GraphFileError> {
    let file = GraphFile::parse(text)?;
    if let GraphFile::Discovery(result) = &file {
        note_if_cut_short(result);
    }
    Ok(file)
}

/// Reads a graph from a file, or from dagitty text in place of the file's name.
pub fn read_graph<T>(
    path: &Path,
    take: fn(GraphFile) -> std::result::Result<T, GraphFileError>,
) -> Result<T> {
    let read = |text: &str| take(graph_file(text)?);
    match path.to_str().filter(|text| dagitty::may_be_graph(text) && !path.exists()) {
        Some(text) => read(text).map_err(|error| Refusal::from(error).at("the graph on the command line")),
        None => parse(path, read),
    }
}

pub fn note_if_cut_short(result: &Discovery) {
    if !result.complete {
        progress::note(&format!("{CUT_SHORT}."));
    }
}

/// Reads a table or a covariance matrix.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Data> {
    let data = data::read(path, options)?;
    progress::notes(data.skipped());
    Ok(data)
}

/// Reads one table or matrix, or several tables as one.
pub fn read_all(paths: &[PathBuf], options: &ReadOptions) -> Result<Data> {
    if let [path] = paths {
        return read(path, options);
    }
    let tables: Vec<_> = paths.iter().map(|path| data::read_text(path, &options.file)).try_collect()?;
    let table = data::stack(&tables, options)?;
    progress::notes(table.skipped());
    Ok(Data::Table(table))
}

/// Flags for a file whose layout cannot be worked out.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct FileArgs {
    /// The character between cells, or `tab` or `space` [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = separator, help_heading = "File layout")]
    separator: Option<char>,
    /// The decimal mark: `point` or `comma` [default: detected]
    #[arg(long, value_name = "MARK", value_parser = decimal_mark, help_heading = "File layout")]
    decimal: Option<DecimalMark>,
    /// The text encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME", help_heading = "File layout")]
    encoding: Option<String>,
    /// The sheet to read from a workbook that has several
    #[arg(long, value_name = "NAME", help_heading = "File layout")]
    sheet: Option<String>,
    /// The line that names the columns, or 0 if none does [default: detected]
    #[arg(long, value_name = "LINE", help_heading = "File layout")]
    header: Option<usize>,
    /// Further spellings of a missing cell, such as -999
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        allow_hyphen_values = true,
        help_heading = "File layout"
    )]
    missing: Vec<String>,
    /// Labels and numbers that are not missing cells, such as NA or -9
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        allow_hyphen_values = true,
        help_heading = "File layout"
    )]
    not_missing: Vec<String>,
}

impl FileArgs {
    /// The options that these flags set.
    pub fn options(&self) -> FileOptions {
        let Self { separator, decimal, encoding, sheet, header, missing, not_missing } = self.clone();
        FileOptions { separator, decimal, encoding, sheet, header, missing, not_missing }
    }

    /// Reads a table's cells as text.
    pub fn read_text(&self, path: &Path) -> Result<Dataset> {
        let table = data::read_text(path, &self.options())?;
        progress::notes(table.skipped());
        Ok(table)
    }
}

/// Flags for a table of observations.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct TableArgs {
    /// Leave these columns out
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Columns")]
    ignore: Vec<String>,
    /// Take these columns as categories
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Columns")]
    discrete: Vec<String>,
    /// Take these columns as numbers or ordered scales
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Columns")]
    continuous: Vec<String>,
    /// The column that lists the variables set in each row [default: do]
    #[arg(long, value_name = "NAME", help_heading = "Columns")]
    do_column: Option<String>,
    /// The column that names conditions whose targets are unknown or inexact, such as drugs or sites
    #[arg(long, value_name = "COLUMN", help_heading = "Columns")]
    context: Option<String>,
    /// The column that groups the rows, such as a patient, or several such as site,plot [default: detected]
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', help_heading = "Rows")]
    group: Vec<String>,
    /// The column of times, or several such as year,month [default: detected]
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', help_heading = "Rows")]
    time: Vec<String>,
    /// The longest delay, in steps, after which a cause acts; without a column of times, the rows are in order [default: from the data]
    #[arg(long, value_name = "N", help_heading = "Rows")]
    lags: Option<usize>,
    /// Look for no groups and no time
    #[arg(long, help_heading = "Rows")]
    independent_rows: bool,
    /// Read the file as a covariance or correlation matrix with this sample size
    #[arg(long, value_name = "N", help_heading = "File layout")]
    rows: Option<usize>,
    #[command(flatten)]
    file: FileArgs,
}

impl TableArgs {
    /// The options that these flags set.
    pub fn options(&self) -> ReadOptions {
        let Self {
            ignore,
            discrete,
            continuous,
            do_column,
            context,
            group,
            time,
            lags,
            independent_rows,
            rows,
            file,
        } = self.clone();
        ReadOptions {
            ignore,
            discrete,
            continuous,
            do_column,
            context,
            group,
            time,
            lags,
            independent_rows,
            rows,
            file: file.options(),
            ..ReadOptions::default()
        }
    }
}

/// Flags for background knowledge.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct KnowledgeArgs {
    /// A file of background knowledge: Tetrad's format, or sentences such as `A causes B`
    #[arg(long, value_name = "FILE", help_heading = "Background knowledge")]
    pub knowledge: Option<PathBuf>,
    /// A causes B, directly or through others
    #[arg(long, num_args = 2, value_names = ["A", "B"], help_heading = "Background knowledge")]
    causes: Vec<String>,
    /// A does not cause B, directly or through others
    #[arg(long, num_args = 2, value_names = ["A", "B"], help_heading = "Background knowledge")]
    does_not_cause: Vec<String>,
    /// No other column causes these
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Background knowledge")]
    nothing_causes: Vec<String>,
    /// These were assigned at random: nothing causes them, hidden or not
    #[arg(
        long,
        alias = "randomized",
        value_name = "A,B",
        value_delimiter = ',',
        help_heading = "Background knowledge"
    )]
    randomised: Vec<String>,
    /// No hidden cause confounds A and B
    #[arg(long, num_args = 2, value_names = ["A", "B"], help_heading = "Background knowledge")]
    no_hidden_cause: Vec<String>,
    /// No edge joins A and B
    #[arg(long, num_args = 2, value_names = ["A", "B"], help_heading = "Background knowledge")]
    not_adjacent: Vec<String>,
}

impl KnowledgeArgs {
    /// The knowledge in the file and the flags together.
    pub fn read(&self) -> Result<Knowledge> {
        let mut known = self.knowledge.as_deref().map(Knowledge::read).transpose()?.unwrap_or_default();
        type Add = fn(Knowledge, String, String) -> Knowledge;
        let relations: [(_, Add); 4] = [
            (&self.causes, Knowledge::causes),
            (&self.does_not_cause, Knowledge::does_not_cause),
            (&self.no_hidden_cause, Knowledge::no_hidden_cause),
            (&self.not_adjacent, Knowledge::not_adjacent),
        ];
        for (names, add) in relations {
            known = names.iter().cloned().tuples().fold(known, |known, (a, b)| add(known, a, b));
        }
        known = trimmed(&self.nothing_causes).into_iter().fold(known, Knowledge::nothing_causes);
        Ok(trimmed(&self.randomised).into_iter().fold(known, Knowledge::randomised))
    }
}

/// The names in a list that was typed with commas.
pub fn trimmed(names: &[String]) -> Vec<String> {
    names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
}

fn separator(text: &str) -> std::result::Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        "comma" => Ok(','),
        "semicolon" => Ok(';'),
        _ => text.parse().map_err(|_| "give one character, `tab` or `space`"),
    }
}

fn decimal_mark(text: &str) -> std::result::Result<DecimalMark, &'static str> {
    match text {
        "point" | "." => Ok(DecimalMark::Point),
        "comma" | "," => Ok(DecimalMark::Comma),
        _ => Err("give `point` or `comma`"),
    }
}
